"""QR codes and bar codes in pixels."""

import numpy as np

from sheaf.documents.model import Code
from sheaf.records.value import Box


def find_codes(grey: np.ndarray, page: int, place: Box) -> list[Code]:
    """`place` is where the pixels lie on the page."""
    import zxingcpp

    across = (place.x1 - place.x0) / grey.shape[1]
    down = (place.bottom - place.top) / grey.shape[0]
    codes = []
    for found in zxingcpp.read_barcodes(
        np.ascontiguousarray(grey),
        formats=zxingcpp.barcode_formats_from_str("QRCode,Code128"),
        text_mode=zxingcpp.TextMode.Plain,
    ):
        at = found.position
        corners = at.top_left, at.top_right, at.bottom_left, at.bottom_right
        xs = [round(place.x0 + corner.x * across, 1) for corner in corners]
        ys = [round(place.top + corner.y * down, 1) for corner in corners]
        codes.append(Code(found.text, page, Box(min(xs), min(ys), max(xs), max(ys))))
    return codes
