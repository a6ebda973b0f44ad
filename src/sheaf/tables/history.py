"""What a person does to a table, as steps that can be undone and redone after any restart."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sheaf.records.record import Source, Status
from sheaf.records.value import Value
from sheaf.tables import rows
from sheaf.tables.change import CELL_STATES, MERGED, Change
from sheaf.tables.model import Cell, Hidden, Row, Ruling, Span, Table, TableColumn

ACTIONS_KEPT = 1000  # For each table.
RESTORABLE = Hidden.DELETED | Hidden.STALE

Part = Literal["cell", "hidden", "ruling", "spans", "column"]


class Correction(Struct, frozen=True):
    """A person typed or confirmed a value. If `value.edited` is false, that was undone."""

    table: int
    row: int
    source: Source | None
    template: str | None
    column: str
    value: Value
    item: bool  # It is in a line item.


class Action:
    """One step of history. A table and its line items share theirs."""

    def __init__(self, change: Change, table: Table, label: str) -> None:
        self.change = change
        self.table = table
        self.corrections: list[Correction] = []
        self._connection = change.connection
        self._root = change.table(table.parent or table.id)
        self._label = label
        self._id: int | None = None
        self._waiting: set[int] = set()

    def row(self, row_id: int) -> Row:
        row = rows.one(self._connection, row_id, self.table)
        self._waiting.update(
            waiting
            for (waiting,) in self._connection.execute(
                "SELECT id FROM table_rows WHERE id = ? AND status = 'review'",
                (row.parent or row.id,),
            )
        )
        return row

    def save(self, row: Row) -> None:
        row.touched = True
        self.change.save(row)

    def set_cell(self, row: Row, column: TableColumn, cell: Cell, old: Cell | None = None) -> None:
        old = old or row.cell(column)
        if cell != old:
            self._log(row.table, row, "cell", column.id, old)
            self._put(row, column, cell, old)

    def set_hidden(self, row: Row, hidden: int) -> None:
        self._log(row.table, row, "hidden", 0, int(row.hidden & RESTORABLE))
        row.hidden = row.hidden & ~int(RESTORABLE) | hidden

    def set_ruling(self, row: Row, ruling: Ruling) -> None:
        if ruling != row.detail.ruling:
            self._log(row.table, row, "ruling", 0, row.detail.ruling)
            row.detail.ruling = ruling

    def set_spans(self, row: Row, spans: tuple[Span, ...]) -> None:
        self._log(row.table, row, "spans", 0, row.detail.spans)
        row.detail.spans = spans
        self.change.counters[row.table, MERGED] += 1

    def set_column(self, column: TableColumn) -> None:
        known = self.table.layout.columns
        old = known[column.id] if column.id < len(known) else replace(column, removed=True)
        if column != old:
            self._log(self.table.id, None, "column", column.id, old)
            self._place(self.table, column, old)

    def announce_approvals(self, approved: Iterable[int] = ()) -> None:
        """Tell once of each row that was approved outright, or whose last doubt was settled."""
        self.change.settle()
        for row in rows.by_ids(self._connection, sorted({*self._waiting, *approved})):
            if row.status(self._root) is Status.DONE and not row.detail.approval_announced:
                row.detail.approval_announced = True
                self.change.save(row)
                self.change.announce(row, "approved")

    def revert(self, *, redo: bool) -> str | None:
        """Undo the latest action, or redo the earliest undone one. Gives its label."""
        found = self._connection.execute(
            "SELECT id, label FROM table_actions WHERE table_id = ? AND undone = ?"
            f" ORDER BY id {'ASC' if redo else 'DESC'} LIMIT 1",
            (self._root.id, redo),
        ).fetchone()
        if found is None:
            return None
        query = "SELECT id FROM table_changes WHERE action = ? ORDER BY id"
        steps = [step for (step,) in self._connection.execute(query, (found[0],))]
        for step in steps if redo else reversed(steps):
            self._swap(step)
        update = "UPDATE table_actions SET undone = ? WHERE id = ?"
        self._connection.execute(update, (not redo, found[0]))
        self.change.counters[self._root.id, CELL_STATES] += 1
        return str(found[1])

    def _swap(self, step: int) -> None:
        [(table_id, row_id, part, target, state)] = self._connection.execute(
            "SELECT table_id, row, kind, target, state FROM table_changes WHERE id = ?", (step,)
        )
        table, content = self.change.table(table_id), None
        current: object
        if part == "column":
            current = column = table.layout.columns[target]
            self._place(table, msgspec.json.decode(state, type=TableColumn), column)
        else:
            row = rows.one(self._connection, row_id)
            current, content = self._swap_in_row(table, row, part, target, state), _content(row)
            self.save(row)
        self._connection.execute(
            "UPDATE table_changes SET state = ?, content = ? WHERE id = ?",
            (msgspec.json.encode(current), content, step),
        )

    def _swap_in_row(self, table: Table, row: Row, part: Part, target: int, state: bytes) -> object:
        decode, current = msgspec.json.decode, object()
        if part == "hidden":
            current = int(row.hidden & RESTORABLE)
            row.hidden = row.hidden & ~int(RESTORABLE) | int(state)
        elif part == "ruling":
            current, row.detail.ruling = row.detail.ruling, decode(state, type=Ruling)
        elif part == "spans":
            current, row.detail.spans = row.detail.spans, decode(state, type=tuple[Span, ...])
        else:
            column = table.layout.columns[target]
            now, cell = row.cell(column), decode(state, type=Cell)
            if now.value.edited or cell.value.edited:  # A run may have read it again since.
                reading = now.reading if now.value.edited else now.value
                if cell.value.edited:
                    cell = replace(cell, reading=reading)
                elif reading is not None:
                    cell = Cell(reading, writer=now.writer)
            self._put(row, column, cell, now)
            current = now
        return current

    def _put(self, row: Row, column: TableColumn, cell: Cell, old: Cell) -> None:
        row.put(column, cell)
        source, template = row.detail.source, self._root.layout.template
        if cell.value.edited or old.value.edited:
            self.corrections.append(
                Correction(
                    row.table, row.id, source, template, column.name, cell.value, bool(row.parent)
                )
            )

    def _place(self, table: Table, column: TableColumn, old: TableColumn) -> None:
        known = table.layout.columns
        self.change.catalog.place(table, column)
        if column.kind != old.kind and column.name in (*table.layout.key, *table.layout.same):
            self.change.save_all(table)
        elif column.removed != old.removed and column.id < len(known):
            # A flag in a removed column no longer holds its row back.
            flag = f"json_extract(CAST(detail AS TEXT), '$.cells.\"{column.id}\".value.flag')"
            self.change.save_all(table, f"{flag} IS NOT NULL")

    def _log(self, table: int, row: Row | None, part: Part, target: int, state: object) -> None:
        self._id = self._id or self._open()
        self._connection.execute(
            "INSERT INTO table_changes (action, table_id, row, content, kind, target, state)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                self._id,
                table,
                row and row.id,
                _content(row),
                part,
                target,
                msgspec.json.encode(state),
            ),
        )

    def _open(self) -> int:
        names = {"table": self._root.id, "label": self._label, "kept": ACTIONS_KEPT}
        for statement in (
            "DELETE FROM table_actions WHERE table_id = :table AND undone = 1",
            "DELETE FROM table_actions WHERE id IN (SELECT id FROM table_actions WHERE"
            " table_id = :table AND undone = 0 ORDER BY id DESC LIMIT -1 OFFSET :kept - 1)",
        ):
            self._connection.execute(statement, names)
        insert = "INSERT INTO table_actions (table_id, label) VALUES (:table, :label)"
        return self._connection.execute(insert, names).lastrowid or 0


def _content(row: Row | None) -> str | None:
    return row.detail.source.content if row and row.detail.source else None
