"""A parsed document.

Coordinates are points from the top left of the upright page, and pages count from 1. Flow formats
(Word, sheets, HTML) are given nominal coordinates, so that one reader serves every format; their
evidence cites a block and a character range instead of a box.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Message
from sheaf.records.value import Box, Evidence, Method

PageKind = Literal["text", "scan", "flow"]
BlockKind = Literal["paragraph", "heading", "list_item", "table", "header", "footer"]


class Word(Struct, frozen=True, array_like=True, gc=False):
    """Characters with no space or gap between them. A run of Chinese is one word."""

    text: str
    x0: float
    top: float
    x1: float
    bottom: float
    size: float
    bold: bool = False
    confidence: float = 1.0


class Rule(Struct, frozen=True, array_like=True, gc=False):
    """A horizontal (top == bottom) or vertical (x0 == x1) line."""

    x0: float
    top: float
    x1: float
    bottom: float


class Line(Struct, frozen=True, array_like=True, gc=False):
    """Words side by side. A line ends at a wide gap and never crosses a cell's border.

    `text` holds each word's text in order, joined by one space or by nothing.
    """

    text: str
    box: Box
    words: tuple[Word, ...]

    def box_of(self, start: int, end: int) -> Box:
        """The box of `text[start:end]`. Within a word, a wide character counts double."""
        x0, top, x1, bottom = self.box
        offset = 0
        for word in self.words:
            offset = self.text.find(word.text, offset)
            if offset <= start < offset + len(word.text):
                x0 = _x_at(word, start - offset)
            if offset < end <= offset + len(word.text):
                x1 = _x_at(word, end - offset)
                break
            offset += len(word.text)
        return Box(round(x0, 1), round(top, 1), round(x1, 1), round(bottom, 1))


def _x_at(word: Word, index: int) -> float:
    if index in (0, len(word.text)):
        return word.x1 if index else word.x0
    widths = [2 if character >= "\u2e80" else 1 for character in word.text]
    return word.x0 + (word.x1 - word.x0) * sum(widths[:index]) / sum(widths)


class Cell(Struct, frozen=True, array_like=True, gc=False):
    row: int
    col: int
    rowspan: int
    colspan: int
    text: str
    box: Box
    lines: tuple[int, ...] = ()  # Indexes into the page's lines.


class Table(Struct, frozen=True, omit_defaults=True):
    """One page's part of a table."""

    box: Box
    cells: tuple[Cell, ...]
    continues: bool = False  # It goes on from the last table of the page before.
    header_rows: int = 0


class Block(Struct, frozen=True, omit_defaults=True):
    """The page's lines from `start` up to `stop`."""

    kind: BlockKind
    box: Box
    start: int
    stop: int
    level: int = 0  # Of a heading or list item.
    table: int | None = None  # Index into the page's tables.


class Code(Struct, frozen=True, omit_defaults=True):
    """A QR code or bar code."""

    text: str
    page: int
    box: Box


class RawPage(Struct, frozen=True, omit_defaults=True):
    """What reading finds on a page, before any structure is known."""

    number: int
    width: float
    height: float
    kind: PageKind
    words: tuple[Word, ...]
    rules: tuple[Rule, ...] = ()
    fills: tuple[Box, ...] = ()  # Shaded rectangles, such as banded rows.
    figures: tuple[Box, ...] = ()  # Pictures, curves and slanted lines, as in charts.
    rotation: float = 0.0  # Degrees clockwise that turned the stored page upright.
    # For a straightened scan: the 3 x 3 matrix, by rows, from stored points to upright points.
    warp: tuple[float, ...] = ()


class Page(Struct, frozen=True, omit_defaults=True):
    """`lines` holds all visible text once, in reading order; `blocks` partition it."""

    number: int
    width: float
    height: float
    kind: PageKind
    lines: tuple[Line, ...]
    blocks: tuple[Block, ...]
    tables: tuple[Table, ...] = ()
    rules: tuple[Rule, ...] = ()
    rotation: float = 0.0
    warp: tuple[float, ...] = ()

    def block_text(self, block: Block) -> str:
        return "\n".join(line.text for line in self.lines[block.start : block.stop])

    def evidence(self, line: int, start: int, end: int, method: Method = "reader") -> Evidence:
        """Cite `lines[line].text[start:end]`."""
        text = self.lines[line].text[start:end]
        if self.kind != "flow":
            return Evidence(text, method, self.number, self.lines[line].box_of(start, end))
        index, block = next((i, b) for i, b in enumerate(self.blocks) if b.start <= line < b.stop)
        offset = sum(len(before.text) + 1 for before in self.lines[block.start : line])
        return Evidence(text, method, self.number, block=index, span=(offset + start, offset + end))


class Attachment(Struct, frozen=True):
    """Machine-readable data that came with the document, such as an e-invoice's XML."""

    name: str
    data: bytes


class Entry(Struct, frozen=True, omit_defaults=True):
    """A value that the file itself names: a PDF form field or an OFD tag."""

    name: str
    value: str
    page: int | None = None
    box: Box | None = None


class Document(Struct, frozen=True, omit_defaults=True):
    format: str
    pages: tuple[Page, ...]
    codes: tuple[Code, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    entries: tuple[Entry, ...] = ()
    warnings: tuple[Message, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(line.text for page in self.pages for line in page.lines)

    def part(self, first: int, last: int) -> "Document":
        """Pages `first` to `last`, which keep their numbers."""
        wanted = range(first, last + 1)
        return replace(
            self,
            pages=tuple(page for page in self.pages if page.number in wanted),
            codes=tuple(code for code in self.codes if code.page in wanted),
            entries=tuple(e for e in self.entries if e.page is None or e.page in wanted),
        )
