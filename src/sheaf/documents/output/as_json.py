"""A document as JSON, with names where the stored form has positions."""

import msgspec
from msgspec import Struct

from sheaf.documents.model import Block, Code, Document, Entry, Line, Page, Table
from sheaf.errors import Message

Corners = tuple[float, float, float, float]


class _Word(Struct, omit_defaults=True, gc=False):
    text: str
    box: Corners
    size: float
    bold: bool = False
    confidence: float = 1.0


class _Line(Struct, gc=False):
    text: str
    box: Corners
    words: list[_Word]


class _Block(Struct, omit_defaults=True, gc=False):
    kind: str
    box: Corners
    lines: list[_Line]
    level: int = 0
    table: int | None = None


class _Page(Struct, gc=False):
    number: int
    width: float
    height: float
    kind: str
    rotation: float
    blocks: list[_Block]


class _Cell(Struct, gc=False):
    row: int
    col: int
    rowspan: int
    colspan: int
    text: str
    box: Corners


class _Table(Struct, gc=False):
    page: int
    box: Corners
    continues: bool
    header_rows: int
    cells: list[_Cell]


class _Document(Struct):
    file: str
    format: str
    warnings: tuple[Message, ...]
    text: str
    tables: list[_Table]
    codes: tuple[Code, ...]
    entries: tuple[Entry, ...]
    pages: list[msgspec.Raw]  # Encoded one by one, so that no second copy of every word is held.


def to_json(document: Document, file: str) -> bytes:
    tables: list[_Table] = []
    pages = []
    for page in document.pages:
        blocks = [_block(page, block, len(tables)) for block in page.blocks]
        view = _Page(page.number, page.width, page.height, page.kind, page.rotation, blocks)
        pages.append(msgspec.Raw(msgspec.json.encode(view)))
        tables += (_table(page, table) for table in page.tables)
    whole = _Document(
        file,
        document.format,
        document.warnings,
        document.text,
        tables,
        document.codes,
        document.entries,
        pages,
    )
    return msgspec.json.encode(whole)


def _rounded(box: Corners) -> Corners:
    return round(box[0], 2), round(box[1], 2), round(box[2], 2), round(box[3], 2)


def _block(page: Page, block: Block, earlier_tables: int) -> _Block:
    lines = list(map(_line, page.lines[block.start : block.stop]))
    table = None if block.table is None else earlier_tables + block.table
    return _Block(block.kind, _rounded(block.box), lines, block.level, table)


def _line(line: Line) -> _Line:
    words = [
        _Word(w.text, (w.x0, w.top, w.x1, w.bottom), w.size, w.bold, w.confidence)
        for w in line.words
    ]
    return _Line(line.text, line.box, words)


def _table(page: Page, table: Table) -> _Table:
    cells = [_Cell(c.row, c.col, c.rowspan, c.colspan, c.text, c.box) for c in table.cells]
    return _Table(page.number, _rounded(table.box), table.continues, table.header_rows, cells)
