"""A run's records into a table: each finds its row again, and people's work survives."""

import hashlib
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sheaf.errors import Message, SheafError
from sheaf.records.record import Fields, Record, Source, Status
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value
from sheaf.tables import reading, rows, twins
from sheaf.tables.change import SOURCES, Change
from sheaf.tables.entry import converted
from sheaf.tables.model import (
    NO_ROW,
    Cell,
    Detail,
    Hidden,
    Row,
    Ruling,
    Table,
    TableColumn,
    Writer,
    identity_of,
    widen,
)

_CHANGED = Message(
    "cell.file_changed",
    "The file changed after this value was corrected. Check that the correction still holds.",
    "此值更正之后文件已有变动。请确认更正是否仍然适用。",
)
_DELETED = Message(
    "row.deleted",
    "A person deleted its row. Restore it from the table's deleted rows to count it again.",
    "该行已被人工删除。如需重新计入，请在表格的已删除行中恢复。",
)


class Arrival(NamedTuple):
    record: Record
    step: str  # The same whenever this record is written again within its run.
    origin: str | None = None  # For a record with no file: what it is known by in every run.


def write(
    change: Change, name: str, schema: Schema, arrivals: Sequence[Arrival], run: str
) -> list[Record]:
    """The records as the table now has them. One that it leaves as it was is returned itself."""
    table = change.hold(change.catalog.find(name) or change.catalog.create(name))
    if table.parent:
        raise SheafError(
            "table.of_items",
            f"{name} holds another table's line items. Write to a table of another name.",
            f"“{name}”是另一个表格的明细。请换一个表名。",
        )
    writing = _Writing(change, table, schema, run)
    writing.make_columns([arrival.record for arrival in arrivals])
    ids = [writing.write(arrival) for arrival in arrivals]
    change.settle()
    return writing.outcomes([arrival.record for arrival in arrivals], ids)


def fill(
    change: Change, row: Row, fields: Fields, lines: Sequence[Fields] | None, writer: Writer
) -> None:
    table = change.table(row.table)
    for name in fields.keys() & table.by_name.keys():
        column = table.by_name[name]
        row.put(column, replace(reread(row, column, fields[name]), writer=writer))
    change.save(row)
    if lines is not None and (found := change.catalog.items(table)):
        known = rows.children(change.connection, [row.id])
        _fill_items(change, change.table(found.id), row, known, lines, (), False)


def reread(row: Row, column: TableColumn, value: Value, changed: bool = False) -> Cell:
    """The cell after a new reading, which never replaces a person's edit."""
    if column.retyped and value.kind is not column.kind:
        value = converted(value, column)
    old = row.detail.cells.get(column.id)
    if old is None or not old.value.edited:
        return Cell(value)
    kept = old.value
    if changed:  # The old evidence points into a file that is gone.
        agrees = twins.canonical(value.data, column.kind) == twins.canonical(kept.data, column.kind)
        evidence = value.evidence if agrees else None
        kept = replace(kept, flag=None if agrees else _CHANGED, evidence=evidence)
    return Cell(kept, reading=value)


class _Writing:
    def __init__(self, change: Change, table: Table, schema: Schema, run: str) -> None:
        self.change = change
        self.connection = change.connection
        self.table = table
        self.schema = schema
        self.run = run
        self.salt = hashlib.blake2b(msgspec.json.encode(schema), digest_size=12)
        items = change.catalog.items(table)
        self.items = change.hold(items) if items else None

    def make_columns(self, records: Sequence[Record]) -> None:
        catalog, schema, old = self.change.catalog, self.schema, self.table.layout
        self._adopt(self.table, schema.columns, [record.fields for record in records])
        layout = replace(
            self.table.layout,
            key=schema.key or old.key,
            same=schema.same if schema.key else old.same,
            links=old.links | schema.links,
            template=schema.template or old.template,
            balance=schema.balance or old.balance,
        )
        catalog.arrange(self.table, layout)
        if (layout.key, layout.same, layout.links) != (old.key, old.same, old.links):
            self.change.save_all(self.table)
        lines = [item for record in records for item in record.items]
        if schema.items or lines:
            if self.items is None:
                self.items = self.change.table(catalog.create(self.table.name, self.table.id).id)
            self._adopt(self.items, schema.items, lines)

    def _adopt(self, table: Table, declared: Sequence[Column], lines: Sequence[Fields]) -> None:
        before, columns = table.by_name, {column.name: column for column in declared}
        for fields in lines:
            widen(columns, fields)
        typed = {column.name for column in declared if column.kind is not Kind.ANY}
        for name in (columns.keys() - typed) & before.keys():
            if before[name].kind is not Kind.ANY:  # Only a declared kind replaces a known one.
                columns[name] = replace(columns[name], kind=Kind.ANY)
        self.change.catalog.adopt(table, columns.values())
        changed = [old for name, old in before.items() if table.by_name[name].kind is not old.kind]
        for batch in self.change.batches(table) if changed else ():
            for row in batch:
                for old in changed:  # A value that is already there keeps its own kind.
                    row.put(table.by_name[old.name], row.cell(old))
                self.change.save(row)

    def write(self, arrival: Arrival) -> int:
        record = arrival.record
        identity = self._identity(arrival)
        hashed = self.salt.copy()
        hashed.update(msgspec.json.encode(record))
        known = self.connection.execute(
            "SELECT id, digest, hidden FROM table_rows WHERE table_id = ? AND identity = ?",
            (self.table.id, identity),
        ).fetchone()
        if known and known[1] == hashed.hexdigest() and known[2] in (0, Hidden.DELETED):
            return int(known[0])
        if known:
            row = rows.one(self.connection, known[0])
            if _is_passing_fault(record, row):
                return row.id
        else:
            row = Row(self.table.id, [], Detail(), identity=identity)
        row.digest = hashed.hexdigest()
        self._update(row, record, Writer(self.run, arrival.step))
        return row.id

    def _identity(self, arrival: Arrival) -> str:
        if source := arrival.record.source:
            return identity_of(source)
        data = {name: value.data for name, value in arrival.record.fields.items()}
        origin = arrival.origin or twins.digest(sorted(data.items()))
        claim = (self.table.id, self.run, origin, arrival.step)
        # Equal records in one run are separate rows, so each takes the next number.
        claimed = (
            self.connection.execute(
                "SELECT origin, number FROM table_claims INDEXED BY table_claims_by_step"
                " WHERE table_id = ?1 AND run = ?2 AND step = ?4",
                claim,
            ).fetchall()
            or self.connection.execute(
                "INSERT INTO table_claims SELECT ?1, ?2, ?3, coalesce(max(number), 0) + 1, ?4"
                " FROM table_claims WHERE table_id = ?1 AND run = ?2 AND origin = ?3"
                " RETURNING origin, number",
                claim,
            ).fetchall()
        )
        return "{}#{}".format(*claimed[0])

    def _update(self, row: Row, record: Record, writer: Writer) -> None:
        old, new, is_new = row.detail.source, record.source, not row.id
        changed = bool(old and new and (old.content, old.pages) != (new.content, new.pages))
        row.hidden = 0 if changed else row.hidden & Hidden.DELETED
        unread = record.verdict in NO_ROW
        if changed:
            typed = unread and any(cell.value.edited for cell in row.detail.cells.values())
            row.detail.ruling = row.detail.ruling if typed else Ruling()
            row.detail.approval_announced = False
        self.change.counters[row.table, SOURCES] += not is_new and old != new
        row.detail.source = new
        row.detail.verdict, row.detail.reason = record.verdict, record.reason
        if unread and not changed and row.detail.ruling.status is Status.DONE:
            self.change.save(row)  # A person made it count, and this record has nothing to add.
            return
        _fill(self.table, row, record.fields, self.schema.columns, writer, changed)
        self.change.save(row)
        if self.items is not None and (self.schema.items or record.items):
            known = [] if is_new else rows.children(self.connection, [row.id])
            _fill_items(
                self.change, self.items, row, known, record.items, self.schema.items, changed
            )
        if new is not None:
            self._retire_other_parts(row, new)

    def _retire_other_parts(self, row: Row, source: Source) -> None:
        """Those from the file's earlier content, or from another way of splitting it."""
        first, last = source.pages or (1, 1 << 30)
        others = self.connection.execute(
            "SELECT id FROM table_rows INDEXED BY table_rows_by_file WHERE file_id = ?"
            " AND table_id = ? AND id != ? AND NOT hidden & ? AND (content IS NOT ?"
            " OR CAST(substr(identity, instr(identity, ':') + 1) AS INTEGER) BETWEEN ? AND ?)"
            " AND identity IS NOT NULL AND file_id",
            (source.file_id, row.table, row.id, int(Hidden.STALE), source.content, first, last),
        )
        for other in rows.by_ids(self.connection, [other for (other,) in others]):
            other.hidden |= Hidden.STALE
            self.change.save(other)

    def outcomes(self, records: Sequence[Record], ids: Sequence[int]) -> list[Record]:
        linked = "".join(
            f" OR json_extract(data, '$[{self.table.by_name[name].id}]') IS NOT NULL"
            for name in self.table.layout.links
            if name in self.table.by_name
        )
        where = f"id {rows.AMONG} AND (touched OR hidden OR twin{linked})"
        special = rows.select(self.connection, where, rows.as_json(ids))
        read = reading.records(self.connection, self.table, self.items, special)
        stored = {row.id: (row, record) for row, record in zip(special, read, strict=True)}
        return [
            self._outcome(record, *stored[row_id]) if row_id in stored else record
            for record, row_id in zip(records, ids, strict=True)
        ]

    def _outcome(self, record: Record, row: Row, stored: Record) -> Record:
        if record.verdict is Status.FAILED and row.detail.verdict is not Status.FAILED:
            return record
        if row.hidden & Hidden.DELETED:
            return replace(record, verdict=Status.SKIPPED, reason=_DELETED)
        names = [*record.fields, *(column.name for column in self.schema.columns)]
        kept = {name: stored.fields[name] for name in names if name in stored.fields}
        items = stored.items if self.schema.items or record.items else ()
        return replace(stored, fields=record.fields | kept, items=items, source=record.source)


def _fill_items(
    change: Change,
    table: Table,
    parent: Row,
    known: list[Row],
    lines: Sequence[Fields],
    expected: Sequence[Column],
    changed: bool,
) -> None:
    """Lines are matched by place. A corrected line that is no longer read stays, flagged."""
    read = [item for item in known if item.identity is not None]
    shifted = changed or sum(item.digest is not None for item in read) != len(lines)
    for item, line in zip_longest(read, lines):
        if line is None and (item.hidden or not item.touched):
            change.erase([item])
            continue
        item = item or Row(table.id, [], Detail(), parent=parent.id, identity="item")
        item.digest = None if line is None else "read"
        item.hidden = 0 if shifted else item.hidden
        _fill(table, item, line or {}, expected, parent.detail.writer, shifted)
        change.save_item(parent, item)
    for item in known:
        if item.identity is None:  # A person added it.
            _fill(table, item, {}, expected, None, changed or (shifted and bool(lines)))
            change.save_item(parent, item)


def _fill(
    table: Table,
    row: Row,
    fields: Fields,
    expected: Sequence[Column],
    writer: Writer | None,
    changed: bool,
) -> None:
    given = fields.keys() | {column.name for column in expected}
    for column in table.layout.columns:
        if column.name in given or (changed and column.ask):
            value = fields.get(column.name) or Value(None, column.kind)
            row.put(column, reread(row, column, value, changed))
        elif row.at(column) is not None:  # Another job wrote it, and stays its writer.
            cell = row.cell(column)
            row.put(column, replace(cell, writer=cell.writer or row.detail.writer))
    row.detail.writer = writer


def _is_passing_fault(record: Record, row: Row) -> bool:
    """A file that was read before, and has not changed, keeps its values if a later try fails."""
    if record.verdict is not Status.FAILED or row.detail.verdict is Status.FAILED:
        return False
    old, new = row.detail.source, record.source
    return old is None or new is None or new.content in ("", old.content)
