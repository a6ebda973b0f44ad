"""What a flow format says, before it is given a place on a page."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

from sheaf.documents.model import BlockKind
from sheaf.documents.reading import Extras

BODY_SIZE = 10.5
HEADING_SIZES = 18.0, 15.0, 13.0, 12.0, 11.0, 11.0

Alignment = Literal["left", "center", "right"]


class Span(Struct, frozen=True, gc=False):
    """Text of one style. It may hold tabs and line breaks."""

    text: str
    bold: bool = False
    size: float = BODY_SIZE


class Paragraph(Struct, frozen=True):
    spans: tuple[Span, ...]
    kind: BlockKind = "paragraph"
    level: int = 0
    align: Alignment = "left"
    indent: float = 0.0
    tabs: tuple[float, ...] = ()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


class GridCell(Struct, frozen=True):
    row: int
    col: int
    items: "tuple[Item, ...]"
    rowspan: int = 1
    colspan: int = 1


class Grid(Struct, frozen=True):
    """Cells in row order. With `is_table` false they only place text, as around a sheet's table."""

    cells: tuple[GridCell, ...]
    header_rows: int = 0
    is_table: bool = True


class TextBox(Struct, frozen=True):
    x: float  # From the page's edge.
    y: float
    width: float
    items: "tuple[Item, ...]"
    on_page: bool = False  # `y` is from the top of the page, not from the text that follows.


class PageBreak(Struct, frozen=True):
    pass


Item: TypeAlias = Paragraph | Grid | TextBox | PageBreak


class Content(Struct, frozen=True):
    items: tuple[Item, ...]
    extras: Extras = Extras()
    pictures: tuple[bytes, ...] = ()  # Scans pasted into a document that says little else.


def paragraph(text: str, *, bold: bool = False) -> Paragraph:
    return Paragraph((Span(text, bold),))


def heading(text: str, level: int) -> Paragraph:
    return Paragraph((Span(text, True, HEADING_SIZES[level - 1]),), "heading", level)


def paragraphs(items: Iterable[Item]) -> Iterator[Paragraph]:
    """All of them, at any depth."""
    for item in items:
        if isinstance(item, Paragraph):
            yield item
        elif isinstance(item, TextBox):
            yield from paragraphs(item.items)
        elif isinstance(item, Grid):
            for cell in item.cells:
                yield from paragraphs(cell.items)
