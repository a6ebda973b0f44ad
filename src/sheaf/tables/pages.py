"""What a grid shows: a table's outline, a page of its rows, one cell, and the next doubt."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain
from sqlite3 import Connection

from msgspec import Struct

from sheaf.errors import Message
from sheaf.records.record import Fields, Source, Status
from sheaf.records.value import Value
from sheaf.tables import reading, rows
from sheaf.tables.export.text import guarded
from sheaf.tables.merges import drawn
from sheaf.tables.model import Row, Table, TableColumn
from sheaf.tables.query import Sort
from sheaf.tables.sheet import text_of

MAX_PAGE = 10_000


class TableInfo(Struct, frozen=True):
    id: int
    name: str
    rows: int  # Those in the default view.
    counts: dict[Status, int]
    columns: list[TableColumn]
    removed_columns: list[TableColumn]
    parent: int | None  # For line items: the table that they belong to.
    items: int | None  # The table of its line items.
    template: str | None
    exports: dict[str, dict[str, str | None]]
    has_balances: bool
    order: tuple[Sort, ...]  # How it is first shown: by its rank, if a job has ranked it.
    undo: str | None  # What would be undone, such as "edit" or "paste".
    redo: str | None


class RowView(Struct, frozen=True):
    id: int
    table: int
    status: Status
    reason: Message | None
    source: Source | None
    cells: Fields
    parent: int | None
    twin: int | None
    links: dict[str, int]  # By column, the row that its value names.
    overruled: bool


class MergeView(Struct, frozen=True):
    row: int  # Its place in the view.
    col: int
    rowspan: int
    colspan: int
    texts: list[str]  # Every different value that it covers.


class Page(Struct, frozen=True):
    total: int
    offset: int
    rows: list[RowView]
    merges: list[MergeView]  # Cut at the page's edges.


class CellView(Struct, frozen=True):
    value: Value
    reading: Value | None  # Under an edit: what was last read.
    source: Source | None
    run: str | None
    step: str | None


class Doubt(Struct, frozen=True):
    table: int  # The line items' table, if it is in one.
    row: int
    column: str | None  # None if the row as a whole waits for approval.
    parent: int | None
    position: int  # In the view: of the row, or of the row that a line item belongs to.
    value: Value | None
    reason: Message | None
    source: Source | None
    remaining: int  # Rows of the table that need review.


def row_view(connection: Connection, table: Table, row: Row) -> RowView:
    record = reading.record(connection, table, row)
    return RowView(
        id=row.id,
        table=table.id,
        status=row.status(table),
        reason=record.reason,
        source=record.source,
        cells=record.fields,
        parent=row.parent,
        twin=row.twin,
        links=reading.links(connection, table, row),
        overruled=row.detail.ruling.status is not None,
    )


def page(connection: Connection, table: Table, ids: Sequence[int], offset: int, limit: int) -> Page:
    offset = max(offset, 0)
    batch = rows.by_ids(connection, ids[offset : offset + min(max(limit, 0), MAX_PAGE)])
    views = [row_view(connection, table, row) for row in batch]
    merges = []
    spans = enumerate(row.detail.spans for row in batch)
    for top, left, height, width in drawn(spans, [column.id for column in table.columns]):
        names = [column.name for column in table.columns[left : left + width]]
        texts = (text_of(v.cells[name].data) for v in views[top : top + height] for name in names)
        different = list(dict.fromkeys(filter(None, texts)))
        merges.append(MergeView(offset + top, left, height, width, different))
    return Page(len(ids), offset, views, merges)


def cell_view(connection: Connection, table: Table, row: Row, column: TableColumn) -> CellView:
    cell, value = row.cell(column), reading.record(connection, table, row).fields[column.name]
    writer = None if column.formula else cell.writer or row.detail.writer
    run, step = (writer.run, writer.step) if writer else (None, None)
    return CellView(value, cell.reading, row.detail.source, run, step)


def to_clipboard(
    connection: Connection, table: Table, ids: Sequence[int], names: Sequence[str]
) -> str:
    columns, out = [table.column(name).name for name in names], io.StringIO()
    for batch in rows.batches(connection, ids):
        for fields in (reading.fields(table, row) for row in batch):
            line = [guarded(text_of(fields[name].data)) for name in columns]
            csv.writer(out, "excel-tab").writerow(line if line != [""] else [])
    return out.getvalue()


def next_doubt(
    connection: Connection,
    table: Table,
    items: Table | None,
    ids: Sequence[int],
    after: tuple[Row, str | None] | None,
    backwards: bool,
) -> Doubt | None:
    """The first one past `after`, going round the view once."""
    query = "SELECT id FROM table_rows WHERE table_id = ? AND hidden = 0 AND status = 'review'"
    waiting = {row_id for (row_id,) in connection.execute(query, (table.id,))}
    start, place = (len(ids) - 1 if backwards else 0), None
    if after and (owner := after[0].id if after[0].table == table.id else after[0].parent) in ids:
        start = ids.index(owner)
        place = _place(table if after[0].id == owner else items or table, *after, owner)
    if backwards:
        positions = chain(range(start, -1, -1), range(len(ids) - 1, start - 1, -1))
    else:
        positions = chain(range(start, len(ids)), range(start + 1))
    for turn, position in enumerate(positions if waiting and ids else ()):
        if ids[position] not in waiting:
            continue
        found = list(_doubts(connection, table, items, ids[position], position, len(waiting)))
        for where, doubt in reversed(found) if backwards else found:
            if turn or place is None or (where < place if backwards else where > place):
                return doubt
    return None


def _place(table: Table, row: Row, column: str | None, owner: int | None) -> tuple[int, float]:
    position = table.column(column).position if column else float("inf")
    return (0 if row.id == owner and column else row.id if column else 1 << 63), position


def _doubts(
    connection: Connection, table: Table, items: Table | None, row_id: int, position: int, left: int
) -> Iterator[tuple[tuple[int, float], Doubt]]:
    row = rows.one(connection, row_id)
    record = reading.record(connection, table, row)
    parts = [(table, row, record.fields)]
    if items and row.detail.flagged_items:
        lines = (item for item in rows.children(connection, [row_id]) if not item.hidden)
        parts += [(items, item, reading.fields(items, item)) for item in lines]
    for owner, part, fields in parts:
        for name, value in fields.items():
            if value.flag and not owner.by_name[name].formula:
                yield (
                    _place(owner, part, name, row_id),
                    Doubt(
                        owner.id,
                        part.id,
                        name,
                        part.parent,
                        position,
                        value,
                        value.flag,
                        record.source,
                        left,
                    ),
                )
    if row.verdict is Status.REVIEW:
        doubt = Doubt(
            table.id, row_id, None, None, position, None, record.reason, record.source, left
        )
        yield _place(table, row, None, row_id), doubt
