"""QR codes on a born-digital page, found without drawing the whole page."""

import ctypes
from collections.abc import Callable

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from sheaf.documents.codes import find_codes
from sheaf.documents.model import Code
from sheaf.documents.pdf.calls import Floats, Indexes, Mask
from sheaf.records.value import Box

SIDES = 20, 300  # In points. Smaller is an icon, and larger is a picture.
MOST_PIXELS = 1500  # On a side. A code needs far fewer, and a photograph is slow to unpack.
MOST_CODES = 12  # Candidates on a page. More square pictures than this are a gallery.
ENOUGH_PIXELS = 240  # On a side: several for each square of a dense code.
QUIET = 12  # Pixels of white to put around it.


def _square(boxes: Floats) -> Mask:
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    square: Mask = (np.abs(width - height) < 0.2 * width) & (SIDES[0] < width) & (width < SIDES[1])
    return square


def read_codes(
    number: int,
    images: Indexes,
    image_boxes: Floats,
    mosaics: Floats,
    draw: Callable[[float, Box], np.ndarray],
) -> tuple[Code, ...]:
    """`images` are the handles of the page's pictures. `draw` gives a part of the page."""
    square = _square(image_boxes)
    patches = [
        (_pixels(handle), Box(*box))
        for handle, box in zip(
            images[square][:MOST_CODES].tolist(),
            image_boxes[square].round(1).tolist(),
            strict=False,
        )
    ]
    for box in map(Box._make, mosaics[:MOST_CODES].round(1).tolist()):
        patches.append((draw(ENOUGH_PIXELS / (box.x1 - box.x0), box)[..., 1], box))
    codes = []
    for grey, box in patches:
        if grey is not None:
            zoom = -(-ENOUGH_PIXELS // (2 * len(grey)))
            grey = np.pad(grey.repeat(zoom, 0).repeat(zoom, 1), QUIET, constant_values=255)
            found = find_codes(grey, number, box) or find_codes(_inverted(grey), number, box)
            codes += [Code(code.text, number, box) for code in found]
    return tuple(codes)


def _inverted(grey: np.ndarray) -> np.ndarray:
    """A stencil stores its ink as white."""
    return np.pad(255 - grey[QUIET:-QUIET, QUIET:-QUIET], QUIET, constant_values=255)


def _pixels(handle: int) -> np.ndarray | None:
    image = ctypes.cast(handle, raw.FPDF_PAGEOBJECT)
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(image, width, height)
    if not 21 <= min(width.value, height.value) <= max(width.value, height.value) <= MOST_PIXELS:
        return None
    stored = raw.FPDFImageObj_GetBitmap(image)
    if not stored:
        return None
    pixels = pdfium.PdfBitmap.from_raw(stored).to_numpy()
    grey: np.ndarray = (
        pixels if pixels.ndim == 2 else pixels[..., min(1, pixels.shape[2] - 1)]
    ).copy()
    return grey
