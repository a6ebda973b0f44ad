"""A page as a picture that matches its coordinates, for the viewer."""

import io
import math
from contextlib import closing
from typing import TYPE_CHECKING

from sheaf.documents.formats import PAGED, open_paged, pasted_scans, read_flow
from sheaf.documents.identify import identify
from sheaf.documents.model import Page

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 25_000_000


def render_page(
    data: bytes, name: str, page: Page, scale: float, *, password: str | None = None
) -> bytes:
    """A PNG of `scale` pixels a point, or fewer if that would be huge."""
    encoded = io.BytesIO()
    page_image(data, name, page, scale, password=password).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def page_image(
    data: bytes, name: str, page: Page, scale: float, *, password: str | None = None
) -> "Image":
    scale = min(scale, math.sqrt(MOST_PIXELS / (page.width * page.height)))
    size = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
    image = _stored(data, name, page, scale, password)
    if page.warp:
        return _warped(image, page, scale, size)
    if page.rotation:
        image = image.rotate(-page.rotation, expand=True)
    return image if image.size == size else image.resize(size)


def _stored(data: bytes, name: str, page: Page, scale: float, password: str | None) -> "Image":
    if page.kind == "flow":
        from sheaf.documents.flow.preview import as_pdf

        with closing(open_paged(as_pdf(page), name, "pdf", None)) as file:
            return file.draw(1, scale)
    format = identify(data, name)
    if format in PAGED:
        with closing(open_paged(data, name, format, password)) as file:
            return file.draw(page.number, scale)
    from sheaf.documents.flow.layout import lay_out
    from sheaf.documents.scan.file import resized

    content = read_flow(data, name, format)
    scans = pasted_scans(content, name, len(lay_out(content.items, name)) + 1)
    return resized(next(scan for scan in scans if scan.number == page.number), scale)


def _warped(image: "Image", page: Page, scale: float, size: tuple[int, int]) -> "Image":
    import numpy as np
    from PIL import Image

    to_pixels = np.diag((scale, scale, 1.0))
    back = to_pixels @ np.linalg.inv(np.reshape(page.warp, (3, 3))) @ np.linalg.inv(to_pixels)
    coefficients = (back / back[2, 2]).ravel()[:8].tolist()
    return image.transform(
        size,
        Image.Transform.PERSPECTIVE,
        coefficients,
        Image.Resampling.BILINEAR,
        fillcolor="white",
    )
