"""One transaction on rows. Every write passes through it, so what follows from rows stays true:
counts, twins, line items, the versions of views and the feed of events."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from sqlite3 import Connection
from typing import Literal

import msgspec

from sheaf.records.record import Status
from sheaf.storage.database import Database
from sheaf.tables import rows, twins
from sheaf.tables.catalog import Catalog
from sheaf.tables.model import COUNTED, NO_ROW, Hidden, Row, Table

# Counters that a view can depend on, beside one for each column's id.
ADDED = "v:added"
MEMBERS = "v:members"
STATUSES = "v:statuses"
CELL_STATES = "v:cells"  # Whether cells are flagged or edited.
SOURCES = "v:sources"
MERGED = "merged"  # Not 0 once the table has had a merge.

EventKind = Literal["added", "approved"]


def column_version(column_id: int) -> str:
    return f"v:{column_id}"


@contextmanager
def changing(database: Database, run: str | None = None) -> Iterator["Change"]:
    with database.write() as connection:
        change = Change(database, connection, run)
        yield change
        change.finish()


class Change:
    def __init__(self, database: Database, connection: Connection, run: str | None) -> None:
        self.catalog = Catalog(database)
        self.connection = connection
        self.counters: Counter[tuple[int, str]] = Counter()
        self._database = database
        self._run = run
        self._tables: dict[int, Table] = {}
        self._prints: set[str] = set()
        self._twinned: set[int] = set()
        self._parents: set[int] = set()
        self._unannounced: dict[int, Row] = {}

    def table(self, table: int | str) -> Table:
        if isinstance(table, int) and table in self._tables:
            return self._tables[table]
        return self.hold(self.catalog.get(table))

    def hold(self, table: Table) -> Table:
        """The one object for this table within the transaction, so that all see its changes."""
        return self._tables.setdefault(table.id, table)

    def save(self, row: Row) -> None:
        table = self.table(row.table)
        status = row.status(table)
        old = self._withdraw(row) if row.id else None
        key, copy, _ = rows.store(self.connection, table, row, status)
        self._prints.update(filter(None, (key, copy)))
        if row.twin:
            self._twinned.add(row.id)
        if not row.hidden:
            self.counters[table.id, status] += 1
        if row.parent and (old or row.touched or row.flagged(table)):
            self._parents.add(row.parent)
        if not row.parent and not row.detail.announced:
            self._unannounced[row.id] = row
        self._index_handles(table, row)
        if old is None:
            self.counters[table.id, ADDED] += 1
            return
        was, hidden, data = old
        self.counters[table.id, CELL_STATES] += 1
        if status != was:
            self.counters[table.id, STATUSES] += 1
        if row.hidden != hidden or (status in NO_ROW) != (was in NO_ROW):
            self.counters[table.id, MEMBERS] += 1
        for place, (before, after) in enumerate(zip_longest(msgspec.json.decode(data), row.data)):
            if before != after:
                self.counters[table.id, column_version(place)] += 1
        if row.hidden != hidden or _inherited(status) != _inherited(was):
            for item in rows.children(self.connection, [row.id]):
                self.save_item(row, item)

    def save_item(self, parent: Row, item: Row) -> None:
        """A line item counts, and is shown, only while its document is."""
        item.detail.source = parent.detail.source
        item.detail.verdict = _inherited(parent.status(self.table(parent.table)))
        item.hidden &= ~int(Hidden.WITH_PARENT)
        item.hidden |= Hidden.WITH_PARENT if parent.hidden else 0
        self.save(item)

    def save_all(self, table: Table, where: str = "1") -> None:
        """Work out every row's status and twin again, after the table's rules have changed."""
        for batch in self.batches(table, where):
            for row in batch:
                self.save(row)

    def batches(self, table: Table, where: str = "1") -> Iterator[list[Row]]:
        query = f"SELECT id FROM table_rows WHERE table_id = ? AND {where} ORDER BY id"
        ids = array("q", (row_id for (row_id,) in self.connection.execute(query, (table.id,))))
        return rows.batches(self.connection, ids)

    def erase(self, doomed: Iterable[Row]) -> None:
        """For good, with their history."""
        for row in doomed:
            self._withdraw(row)
            self._unannounced.pop(row.id, None)
            self.counters[row.table, MEMBERS] += 1
            self.connection.execute("DELETE FROM table_rows WHERE id = ?", (row.id,))
            if row.parent:
                self._parents.add(row.parent)

    def announce(self, row: Row, kind: EventKind) -> None:
        self.connection.execute(
            "INSERT INTO table_events (table_id, row, kind, run) VALUES (?, ?, ?, ?)",
            (row.table, row.id, kind, self._run),
        )

    def settle(self) -> None:
        """Bring twins and parents up to date with the rows saved so far."""
        for row_id, match in list(twins.settle(self.connection, self._prints, self._twinned)):
            row = rows.one(self.connection, row_id)
            row.twin, row.likeness = match
            self.save(row)
        for batch in rows.batches(self.connection, sorted(self._parents)):
            self._follow_items(batch)
        self._prints, self._twinned, self._parents = set(), set(), set()

    def finish(self) -> None:
        self.settle()
        for row in self._unannounced.values():
            if not row.hidden and row.status(self.table(row.table)) in COUNTED:
                row.detail.announced = True
                self.announce(row, "added")
                self.connection.execute(
                    "UPDATE table_rows SET detail = ? WHERE id = ?",
                    (msgspec.json.encode(row.detail), row.id),
                )
        if topics := {f"table:{table}" for table, _ in self.counters}:
            with self._database.write("tables", *topics):
                self.connection.executemany(
                    "INSERT INTO table_counters VALUES (?1, ?2, ?3)"
                    " ON CONFLICT DO UPDATE SET count = count + ?3",
                    [(table, str(name), count) for (table, name), count in self.counters.items()],
                )

    def _withdraw(self, row: Row) -> tuple[Status, int, str]:
        """Take the stored row out of the counts, and give its status, hiding and data."""
        [(status, hidden, data, *prints)] = self.connection.execute(
            "SELECT status, hidden, data, key, copy FROM table_rows WHERE id = ?", (row.id,)
        )
        self._prints.update(filter(None, prints))
        self.counters[row.table, status] -= not hidden
        return Status(status), hidden, data

    def _follow_items(self, parents: list[Row]) -> None:
        flagged, touched = set(), set()
        for item in rows.children(self.connection, (parent.id for parent in parents)):
            if item.hidden in (0, Hidden.WITH_PARENT) and item.flagged(self.table(item.table)):
                flagged.add(item.parent)
            if item.touched:
                touched.add(item.parent)
        for parent in parents:
            state = parent.id in flagged, parent.touched or parent.id in touched
            if state != (parent.detail.flagged_items, parent.touched):
                parent.detail.flagged_items, parent.touched = state
                self.save(parent)

    def _index_handles(self, table: Table, row: Row) -> None:
        if not table.layout.links:
            return
        self.connection.execute("DELETE FROM table_handles WHERE row = ?", (row.id,))
        for name in set(table.layout.links.values()) & table.by_name.keys():
            if (data := row.at(table.by_name[name])) is not None:
                self.connection.execute(
                    "INSERT INTO table_handles VALUES (?, ?)",
                    (row.id, twins.handle(table, name, data)),
                )


def _inherited(status: Status) -> Status | None:
    return None if status in COUNTED else status
