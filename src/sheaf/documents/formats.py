"""Which reader opens which format. Each is imported only when a file needs it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sheaf.documents import limits, problems
from sheaf.documents.identify import Format
from sheaf.documents.reading import Paged, Picture
from sheaf.errors import SheafError

if TYPE_CHECKING:
    from sheaf.documents.flow.content import Content

PAGED: tuple[Format, ...] = ("pdf", "image", "ofd", "slides")


def open_paged(source: bytes | Path, name: str, format: Format, password: str | None) -> Paged:
    from sheaf.documents.pdf.file import PdfFile

    if format == "pdf":
        return PdfFile(source, name, password)
    data = source.read_bytes() if isinstance(source, Path) else source
    if format == "image":
        from sheaf.documents.scan.file import ImageFile

        return ImageFile(data, name)
    if format == "ofd":
        from sheaf.documents.ofd.file import OfdFile

        return OfdFile(data, name)
    from sheaf.documents.convert import convert

    return PdfFile(convert(data, name, "pdf"), name)


def read_flow(data: bytes, name: str, format: Format) -> "Content":
    if format == "zip":
        raise problems.unsupported_archive(name)
    with problems.blame_file(name):
        if format in ("docx", "doc", "rtf", "odt"):
            from sheaf.documents.convert import convert
            from sheaf.documents.flow.word import read_word

            return read_word(data if format == "docx" else convert(data, name, "docx"), name)
        if format in ("xlsx", "xls", "ods"):
            from sheaf.documents.flow.sheets import read_workbook

            return read_workbook(data, name, merged=format != "ods")
        from sheaf.documents.flow.texts import READERS

        limits.check_bytes(len(data), limits.TEXT_BYTES, name)
        return READERS[format](data, name)


def pasted_scans(content: "Content", name: str, number: int) -> Iterator[Picture]:
    """They follow the text as pages of their own, from `number`."""
    for data in content.pictures:
        from sheaf.documents.scan.file import ImageFile

        with suppress(SheafError):  # Such as a drawing in a Windows metafile.
            yield replace(ImageFile(data, name).picture(1), number=number)
            number += 1
