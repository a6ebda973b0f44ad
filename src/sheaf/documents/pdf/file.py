"""An open PDF."""

import threading
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec.structs import replace

from sheaf.documents import limits, problems
from sheaf.documents.model import Attachment, Entry
from sheaf.documents.pdf.forms import read_annotations
from sheaf.documents.pdf.page import PdfPage
from sheaf.documents.reading import Extras, PictureReader, Reading

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium is not thread-safe, even across documents, so a process has one open at a time.
_PDFIUM = threading.RLock()


class PdfFile:
    def __init__(
        self, source: bytes | Path, name: str, password: str | None = None, *, first_page: int = 1
    ) -> None:
        self._name, self._first_page = name, first_page
        _PDFIUM.acquire()
        try:
            self._pdf = _open(source, name, password)
        except BaseException:
            _PDFIUM.release()
            raise

    @property
    def count(self) -> int:
        return len(self._pdf)

    def extras(self) -> Extras:
        attachments = []
        for index in range(self._pdf.count_attachments()):
            attachment = self._pdf.get_attachment(index)
            name = attachment.get_name()
            if name.lower().endswith((".xml", ".xbrl")):
                try:
                    data = bytes(attachment.get_data())
                except pdfium.PdfiumError:  # The pages can be read without it.
                    continue
                limits.check_bytes(len(data), limits.TEXT_BYTES, self._name)
                attachments.append(Attachment(name, data))
        return Extras(attachments=tuple(attachments))

    def read(self, number: int, read_picture: PictureReader) -> Reading:
        try:
            return self._read(number, read_picture)
        except pdfium.PdfiumError as error:
            raise problems.damaged(self._name) from error

    def _read(self, number: int, read_picture: PictureReader) -> Reading:
        entries: list[Entry] = []
        writes = False
        with closing(self._page(number)) as page:
            side = round(max(page.get_size()))
            limits.check(
                side, limits.PAGE_SIDE, self._name, "points to a page's side", "磅的页边长"
            )
            reader = PdfPage(page, number)
            if raw.FPDFPage_GetAnnotCount(page):
                entries, writes = read_annotations(page, self._pdf.formenv, number, reader.frame)
            if not writes:
                return reader.read(read_picture)
            # What was typed into a form becomes part of the page, in memory only.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(self._page(number)) as page:
            found = PdfPage(page, number).read(read_picture)
        return Reading(found.page, replace(found.extras, entries=tuple(entries)))

    def draw(self, number: int, scale: float) -> "Image":
        with closing(self._page(number)) as page:
            image: Image = PdfPage(page, number).bitmap(scale).to_pil().copy()
        return image

    def _page(self, number: int) -> pdfium.PdfPage:
        with problems.blame_file(self._name):
            return self._pdf[number - self._first_page]

    def close(self) -> None:
        try:
            self._pdf.close()
        finally:
            _PDFIUM.release()


def _open(source: bytes | Path, name: str, password: str | None) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(source, password=password)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise problems.locked(name) from error
        if error.err_code != raw.FPDF_ERR_PASSWORD:
            raise problems.damaged(name) from error
        if not password:
            raise problems.needs_password(name, tried=False) from error
        try:  # A batch has one password, and a file that only forbids editing needs none.
            pdf = pdfium.PdfDocument(source)
        except pdfium.PdfiumError:
            raise problems.needs_password(name, tried=True) from error
    # PDFium pieces together what it can of a file that was cut short, and says nothing.
    if isinstance(source, bytes) and not raw.FPDF_DocumentHasValidCrossReferenceTable(pdf):
        ending = source[source.rfind(b"%%EOF") + 1 :]
        if b"endobj" in ending or b"%%EOF" not in source:
            pdf.close()
            raise problems.damaged(name)
    if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()
    return pdf
