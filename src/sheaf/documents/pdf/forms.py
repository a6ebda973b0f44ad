"""The values in a PDF's form fields."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
import pypdfium2.raw as raw

from sheaf.documents.model import Entry
from sheaf.documents.pdf.frame import Frame
from sheaf.records.value import Box

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
_NO_VALUE = raw.FPDF_FORMFIELD_PUSHBUTTON, raw.FPDF_FORMFIELD_SIGNATURE
_WRITTEN = raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT


def read_annotations(page: Any, form: Any, number: int, frame: Frame) -> tuple[list[Entry], bool]:
    """The filled fields, and whether any annotation writes on the page."""
    entries, writes = [], False
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in _WRITTEN and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            if kind != raw.FPDF_ANNOT_WIDGET or form is None:
                writes = True
            elif entry := _entry(form, annotation, number, frame):
                writes = True
                entries.append(entry)
        raw.FPDFPage_CloseAnnot(annotation)
    return entries, writes


def _entry(form: Any, widget: Any, number: int, frame: Frame) -> Entry | None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _NO_VALUE or (kind in _TICKED and not raw.FPDFAnnot_IsChecked(form, widget)):
        return None
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, widget).strip()
    if not value:
        return None
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(widget, rect)
    box = frame.boxes(np.array([(rect.left, rect.top, rect.right, rect.bottom)]))[0]
    name = _text(raw.FPDFAnnot_GetFormFieldName, form, widget)
    return Entry(name, value, number, Box(*box.round(1).tolist()))


def _text(function: Callable[..., int], *handles: Any) -> str:
    size = function(*handles, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*handles, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
