"""PDFium's functions for the inner loops, with handles as plain integers.

pypdfium2's typed bindings build a pointer object for each result. These don't, and `fill` has
`map` drive the calls straight into one array, so no Python code runs for a character.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable
from ctypes import c_double, c_int, c_uint, c_void_p
from typing import Any, TypeAlias

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Indexes: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]


def _bind(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    address = ctypes.cast(getattr(pdfium, name), c_void_p).value or 0
    return ctypes.PYFUNCTYPE(result, *arguments)(address)


_P = c_void_p
char_box = _bind("FPDFText_GetLooseCharBox", c_int, _P, c_int, _P)
char_code = _bind("FPDFText_GetUnicode", c_uint, _P, c_int)
char_matrix = _bind("FPDFText_GetMatrix", c_int, _P, c_int, _P)
char_object = _bind("FPDFText_GetTextObject", _P, _P, c_int)
char_size = _bind("FPDFText_GetFontSize", c_double, _P, c_int)
char_unmapped = _bind("FPDFText_HasUnicodeMapError", c_int, _P, c_int)
clip_count = _bind("FPDFClipPath_CountPaths", c_int, _P)
clip_segment = _bind("FPDFClipPath_GetPathSegment", _P, _P, c_int, c_int)
clip_segment_count = _bind("FPDFClipPath_CountPathSegments", c_int, _P, c_int)
font_name = _bind("FPDFFont_GetBaseFontName", ctypes.c_size_t, _P, _P, ctypes.c_size_t)
font_flags = _bind("FPDFFont_GetFlags", c_int, _P)
form_count = _bind("FPDFFormObj_CountObjects", c_int, _P)
form_object = _bind("FPDFFormObj_GetObject", _P, _P, ctypes.c_ulong)
mark_count = _bind("FPDFPageObj_CountMarks", c_int, _P)
mark_name = _bind("FPDFPageObjMark_GetName", c_int, _P, _P, ctypes.c_ulong, _P)
mark_text = _bind("FPDFPageObjMark_GetParamStringValue", c_int, _P, _P, _P, ctypes.c_ulong, _P)
object_clip = _bind("FPDFPageObj_GetClipPath", _P, _P)
object_mark = _bind("FPDFPageObj_GetMark", _P, _P, ctypes.c_ulong)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, _P, _P, _P, _P, _P)
object_fill = _bind("FPDFPageObj_GetFillColor", c_int, _P, _P, _P, _P, _P)
object_stroke = _bind("FPDFPageObj_GetStrokeColor", c_int, _P, _P, _P, _P, _P)
object_matrix = _bind("FPDFPageObj_GetMatrix", c_int, _P, _P)
object_type = _bind("FPDFPageObj_GetType", c_int, _P)
page_object = _bind("FPDFPage_GetObject", _P, _P, c_int)
path_count = _bind("FPDFPath_CountSegments", c_int, _P)
path_mode = _bind("FPDFPath_GetDrawMode", c_int, _P, _P, _P)
path_segment = _bind("FPDFPath_GetPathSegment", _P, _P, c_int)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, _P, _P, _P)
segment_type = _bind("FPDFPathSegment_GetType", c_int, _P)
set_active = _bind("FPDFPageObj_SetIsActive", c_int, _P, c_int)
text_font = _bind("FPDFTextObj_GetFont", _P, _P)
text_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, _P)


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def fill(
    function: Callable[..., Any],
    shape: tuple[int, int],
    *inputs: Iterable[int],
    dtype: type[np.generic] = np.float32,
    apart: bool = False,
) -> NDArray[Any]:
    """One row a call. The function takes a pointer to the row or, if `apart`, to each item."""
    rows: NDArray[Any] = np.zeros(shape, dtype)
    first, item = rows.ctypes.data, rows.itemsize
    outputs = [
        range(first + column * item, first + rows.nbytes, shape[1] * item)
        for column in range(shape[1] if apart else 1)
    ]
    deque(map(function, *inputs, *outputs), maxlen=0)
    return rows


def colours(function: Callable[..., Any], handles: list[int]) -> Floats:
    """Red, green, blue and opacity, from 0 to 255."""
    return fill(function, (len(handles), 4), handles, dtype=np.uint32, apart=True).astype(float)
