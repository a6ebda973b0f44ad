"""Draw a page of a stored original. It runs in a worker, as PDFium is not thread-safe."""

from sheaf.documents.model import Page
from sheaf.storage.originals import Originals


def picture(
    originals: Originals, content: str, name: str, page: Page, scale: float, password: str | None
) -> bytes:
    from sheaf.documents.render import render_page

    return render_page(originals.read(content, name), name, page, scale, password=password)
