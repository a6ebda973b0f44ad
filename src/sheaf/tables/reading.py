"""Stored rows as records: with edits, formulas, twins and links worked in."""

from collections import defaultdict
from collections.abc import Sequence
from sqlite3 import Connection

from msgspec.structs import replace

from sheaf.errors import Message
from sheaf.records.record import Fields, Record, Status
from sheaf.records.value import Alternative, Value
from sheaf.tables import rows, twins
from sheaf.tables.formulas import value_of
from sheaf.tables.model import COUNTED, Cell, Hidden, Row, Table

_RULED = {
    Status.DONE: Message("row.kept", "A person chose to count it.", "已由人工确认计入。"),
    Status.DUPLICATE: Message("row.ruled", "A person marked it a duplicate.", "已由人工标为重复。"),
    Status.SKIPPED: Message("row.ruled", "A person set it aside.", "已由人工排除。"),
}


def records(
    connection: Connection, table: Table, items: Table | None, batch: Sequence[Row]
) -> list[Record]:
    lines: dict[int | None, list[Fields]] = defaultdict(list)
    if items is not None:
        for item in rows.children(connection, (row.id for row in batch)):
            if item.hidden in (0, Hidden.WITH_PARENT):
                lines[item.parent].append(fields(items, item))
    return [record(connection, table, row, tuple(lines.get(row.id, ()))) for row in batch]


def record(
    connection: Connection, table: Table, row: Row, items: tuple[Fields, ...] = ()
) -> Record:
    values = fields(table, row)
    detail, verdict = row.detail, row.verdict
    reason = detail.reason if verdict or not detail.verdict else None
    if detail.ruling.status:
        reason = reason if verdict is Status.REVIEW else _RULED[detail.ruling.status]
    if row.twin and row.likeness and (row.likeness == "duplicate" or row.doubted_twin):
        reason = twins.reason(row.likeness, called(rows.one(connection, row.twin)))
        verdict = Status.DUPLICATE if row.likeness == "duplicate" else Status.REVIEW
        if row.doubted_twin and (key := table.layout.key[0]) in values:
            values[key] = replace(values[key], flag=values[key].flag or reason)
    elif reason is None and table.layout.links:
        for target in links(connection, table, row).values():
            name = called(rows.one(connection, target))
            reason = Message("row.linked", f"It refers to {name}.", f"对应的原单据为 {name}。")
    if verdict is None and detail.flagged_items and not items:
        verdict = Status.REVIEW
    return Record(values, items, detail.source, verdict, reason)


def fields(table: Table, row: Row) -> Fields:
    cells, data, width = row.detail.cells, row.data, len(row.data)
    return {
        column.name: value_of(table, row, column)
        if column.formula
        else shown(cells[column.id])
        if column.id in cells
        else Value(data[column.id] if column.id < width else None, column.kind)
        for column in table.columns
    }


def shown(cell: Cell) -> Value:
    """An edited value comes with the latest reading, where that differs, as its first other."""
    value, reading = cell.value, cell.reading
    if reading is None:
        return value
    offered = (Alternative(reading.data, reading.evidence), *reading.alternatives)
    others = tuple(other for other in offered if other.data not in (value.data, None))
    return replace(value, alternatives=others)


def links(connection: Connection, table: Table, row: Row) -> dict[str, int]:
    """The rows that this one names, by the column that names them."""
    found = {}
    for name, target in table.layout.links.items():
        if name in table.by_name and (data := row.at(table.by_name[name])) is not None:
            for (other,) in connection.execute(
                "SELECT id FROM table_handles CROSS JOIN table_rows ON id = row WHERE handle = ?"
                " AND id != ? AND NOT hidden AND status IN (?, ?) ORDER BY row LIMIT 1",
                (twins.handle(table, target, data), row.id, *COUNTED),
            ):
                found[name] = other
    return found


def called(row: Row) -> str:
    source = row.detail.source
    if source is None:
        return f"#{row.id}"
    return f"{source.file} ({source.part})" if source.part else source.file
