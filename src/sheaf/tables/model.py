"""A table, its columns and its rows, as they are stored."""

from enum import IntFlag
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Message, NotFoundError
from sheaf.records.record import Fields, Source, Status
from sheaf.records.schema import Balance, Column
from sheaf.records.value import Data, Kind, Value

Likeness = Literal["duplicate", "clash", "similar"]

COUNTED = (Status.DONE, Status.REVIEW)
LISTED = (*COUNTED, Status.DUPLICATE)
NO_ROW = (Status.SKIPPED, Status.FAILED)

# The "@" keeps these apart from any field's name.
FILE = Column("@file", Kind.TEXT, {"en": "File", "zh": "文件"})
PART = Column("@part", Kind.TEXT, {"en": "Part", "zh": "文件内位置"})
STATUS = Column("@status", Kind.TEXT, {"en": "Status", "zh": "状态"})
NOTES = Column("@notes", Kind.TEXT, {"en": "Notes", "zh": "说明"})


class TableColumn(Column, frozen=True, omit_defaults=True, kw_only=True):
    """`name` never changes, so runs and formulas find it; renaming changes `titles`."""

    id: int
    position: float
    formula: str | None = None
    ask: str | None = None  # The description from which it is filled out of each document.
    width: int | None = None
    removed: bool = False
    renamed: bool = False  # By a person, so a run leaves the titles alone.
    retyped: bool = False
    former: tuple[str, ...] = ()  # Earlier headings, which a formula still uses.


class Layout(Struct, frozen=True, omit_defaults=True):
    columns: tuple[TableColumn, ...] = ()  # By id. A removed column keeps its place and values.
    key: tuple[str, ...] = ()
    same: tuple[str, ...] = ()
    links: dict[str, str] = {}
    template: str | None = None
    balance: Balance | None = None
    exports: dict[str, dict[str, str | None]] = {}  # Saved choices: headings by column, in order.


class Table:
    def __init__(self, id: int, name: str, parent: int | None, layout: Layout) -> None:
        self.id = id
        self.name = name
        self.parent = parent
        self.arrange(layout)

    def arrange(self, layout: Layout) -> None:
        self.layout = layout
        self.by_name = {column.name: column for column in layout.columns}
        shown = (column for column in layout.columns if not column.removed)
        self.columns = sorted(shown, key=lambda column: column.position)

    def find(self, name: str) -> TableColumn | None:
        """By its name, or by its heading in either language."""
        column = self.by_name.get(name)
        if column is not None and not column.removed:
            return column
        return next((column for column in self.columns if name in column.titles.values()), None)

    def column(self, name: str) -> TableColumn:
        if column := self.find(name):
            return column
        names = ", ".join(column.name for column in self.columns)
        raise NotFoundError(
            "table.no_column",
            f"The table {self.name} has no column {name}. It has: {names}.",
            f"表格“{self.name}”中没有“{name}”列。现有的列：{names}。",
        )


class Hidden(IntFlag):
    """Why a row is in no view. Its values stay, so each of these can be reversed."""

    DELETED = 1
    BINNED = 2  # Its file is in the bin.
    STALE = 4  # Its file no longer holds this document or line item.
    WITH_PARENT = 8


class Writer(Struct, frozen=True, array_like=True):
    run: str
    step: str


class Cell(Struct, frozen=True, omit_defaults=True):
    value: Value
    reading: Value | None = None  # Under a person's edit: what was last read.
    writer: Writer | None = None  # If it is not the row's.


class Ruling(Struct, frozen=True, omit_defaults=True):
    """What a person decided about a whole row."""

    status: Status | None = None  # DONE: it counts, whatever Sheaf found.
    accepted: int | None = None  # The row whose likeness was looked at and found harmless.
    approved: bool = False  # A step's request for review was answered.


class Span(Struct, frozen=True, array_like=True):
    """A row's share in a merge. Each cell keeps its own value beneath it."""

    merge: str
    columns: tuple[int, ...]


class Detail(Struct, omit_defaults=True):
    source: Source | None = None
    writer: Writer | None = None
    verdict: Status | None = None
    reason: Message | None = None
    ruling: Ruling = Ruling()
    cells: dict[int, Cell] = {}  # Only those that have more than their data.
    spans: tuple[Span, ...] = ()
    flagged_items: bool = False
    announced: bool = False
    approval_announced: bool = False


class Row(Struct):
    table: int
    data: list[Data]
    detail: Detail
    id: int = 0
    parent: int | None = None
    identity: str | None = None
    digest: str | None = None
    hidden: int = 0
    touched: bool = False
    twin: int | None = None
    likeness: Likeness | None = None

    def at(self, column: TableColumn) -> Data:
        return self.data[column.id] if column.id < len(self.data) else None

    def cell(self, column: TableColumn) -> Cell:
        return self.detail.cells.get(column.id) or Cell(Value(self.at(column), column.kind))

    def put(self, column: TableColumn, cell: Cell) -> None:
        data = cell.value.data
        self.data.extend([None] * (column.id + 1 - len(self.data)))
        self.data[column.id] = data
        if cell.value.evidence is None and cell in (Cell(Value(data, column.kind)), _EMPTY):
            self.detail.cells.pop(column.id, None)
        else:
            self.detail.cells[column.id] = cell

    @property
    def doubted_twin(self) -> int | None:
        """The row that shares this one's key, until a person has looked at the two."""
        in_doubt = (
            self.likeness in ("clash", "similar") and self.twin != self.detail.ruling.accepted
        )
        return self.twin if in_doubt else None

    @property
    def verdict(self) -> Status | None:
        """What a step or a person decided, before twins and flags are considered."""
        ruling, verdict = self.detail.ruling, self.detail.verdict
        if ruling.status not in (None, Status.DONE):
            return ruling.status
        if verdict is Status.REVIEW:
            return None if ruling.approved else verdict
        return None if ruling.status or verdict is Status.DONE else verdict

    def status(self, table: Table) -> Status:
        verdict = self.verdict
        if verdict not in (None, Status.REVIEW):
            return verdict
        if self.likeness == "duplicate":
            return Status.DUPLICATE
        if verdict or self.doubted_twin or self.detail.flagged_items or self.flagged(table):
            return Status.REVIEW
        return Status.DONE

    def flagged(self, table: Table) -> list[TableColumn]:
        cells = self.detail.cells
        return [c for c in table.columns if c.id in cells and cells[c.id].value.flag is not None]


_EMPTY = Cell(Value(None, Kind.ANY))


def identity_of(source: Source) -> str:
    """By its first page, so a file that comes to be split keeps its row for the first part."""
    return f"{source.file_id or source.file}:{source.pages[0] if source.pages else 1}"


def widen(columns: dict[str, Column], fields: Fields) -> None:
    """Give each field a column, and a column of no known kind that of its values."""
    for name, value in fields.items():
        known = columns.get(name)
        if known is None:
            columns[name] = Column(name, value.kind)
        elif known.kind is Kind.ANY and value.kind is not Kind.ANY:
            columns[name] = replace(known, kind=value.kind)
