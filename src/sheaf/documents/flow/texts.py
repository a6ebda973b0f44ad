"""The formats that are stored as text."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from sheaf.documents import limits
from sheaf.documents.flow.content import (
    Content,
    Item,
    PageBreak,
    Paragraph,
    Span,
    heading,
    paragraph,
)
from sheaf.documents.flow.html import read_html
from sheaf.documents.flow.sheets import read_csv, read_workbook
from sheaf.documents.model import Attachment
from sheaf.documents.package import Element, local, parse_xml
from sheaf.documents.reading import Extras
from sheaf.records.text import decode

XML_INDENT = 10.0
XML_VALUES = 260.0  # Where values begin, beside their tags.
LONGEST_VALUE = 2_000  # A longer one with no space in it is an embedded file or a signature.

_EXCEL_2003 = "{urn:schemas-microsoft-com:office:spreadsheet}Workbook"


def _text(data: bytes, name: str) -> str:
    return re.sub(r"\r\n?", "\n", decode(data, name).lstrip("\ufeff"))


def read_text(data: bytes, name: str) -> Content:
    """Each line is a paragraph, as Notepad shows it."""
    items: list[Item] = []
    for page in _text(data, name).split("\f"):
        items += [*map(paragraph, page.split("\n")), PageBreak()]
    return Content(tuple(items))


def read_web_page(data: bytes, name: str) -> Content:
    return read_html(_text(data, name), name)


def read_markdown(data: bytes, name: str) -> Content:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"breaks": True}).enable("table")
    return read_html(markdown.render(_text(data, name)), name)


def read_xml(data: bytes, name: str) -> Content:
    """An outline of tags and values. The XML itself goes along, for the exact readers."""
    root = parse_xml(data.lstrip())
    if root.tag == _EXCEL_2003:
        from sheaf.documents.convert import convert

        return read_workbook(convert(data, name, "xlsx"), name)
    limits.check_cells(sum(1 for _ in root.iter()), name)
    source = Attachment(PurePosixPath(name).with_suffix(".xml").name, data.lstrip())
    return Content(tuple(_outline(root, 0)), Extras(attachments=(source,)))


def _outline(element: Element, depth: int) -> Iterator[Paragraph]:
    tag, indent = local(element), XML_INDENT * min(depth, 12)
    if not tag or tag == "Signature":
        return
    own = [element.text or "", *(child.tail or "" for child in element)]
    words = [word for word in " ".join(own).split() if len(word) < LONGEST_VALUE]
    words += [
        f"{key.rpartition('}')[2]}={value}"
        for key, value in element.items()
        if not words and "schemaLocation" not in key
    ]
    if words:
        yield Paragraph((Span(f"{tag}:\t{' '.join(words)}"),), indent=indent, tabs=(XML_VALUES,))
    elif len(element):
        yield replace(heading(tag, min(depth + 3, 6)), level=min(depth + 1, 6), indent=indent)
    for child in element:
        yield from _outline(child, depth + 1)


def read_mail(data: bytes, name: str) -> Content:
    """The headers and the body. Attachments are members: see `containers`."""
    from sheaf.documents.mail import body_of, parse_mail

    suffix, body = body_of(parse_mail(data))
    return READERS["html" if suffix == ".html" else "text"](body, name)


READERS: dict[str, Callable[[bytes, str], Content]] = {
    "csv": read_csv,
    "eml": read_mail,
    "html": read_web_page,
    "markdown": read_markdown,
    "text": read_text,
    "xml": read_xml,
}
