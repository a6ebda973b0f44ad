"""A workspace's tables, as runs, triggers and the rest of the workspace use them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from sheaf.records.record import Fields, Record, Source
from sheaf.records.schema import Schema
from sheaf.storage.database import Database
from sheaf.tables import rows, writing
from sheaf.tables.catalog import Catalog
from sheaf.tables.change import Change, EventKind, changing
from sheaf.tables.model import NO_ROW, Hidden, Row, Table, TableColumn, Writer, identity_of

if TYPE_CHECKING:
    from sheaf.tables.views import Views


class RowEvent(Struct, frozen=True):
    """A row first counted, or a person approved it. Numbers rise in the order of commit."""

    number: int
    table: int
    row: int
    kind: EventKind
    run: str | None  # The run that added it, so that a trigger can tell its own work.


class Tables:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.catalog = Catalog(database)

    @cached_property
    def views(self) -> "Views":
        from sheaf.tables.views import Views

        return Views(self.database)

    @contextmanager
    def changing(self, run: str | None = None) -> Iterator[Change]:
        self.follow_bin()
        with changing(self.database, run) as change:
            yield change

    def write(
        self, name: str, schema: Schema, arrivals: Sequence[writing.Arrival], run: str
    ) -> list[Record]:
        """Store a run's records in one transaction, and return them as the table has them."""
        with self.changing(run) as change:
            return writing.write(change, name, schema, arrivals, run)

    def fill(
        self,
        row_id: int,
        fields: Fields,
        run: str,
        step: str,
        items: Sequence[Fields] | None = None,
        *,
        only_doubted: bool = False,
    ) -> None:
        """A new reading of some of a row's cells. People's edits stay.

        With `only_doubted`, it replaces only flagged cells, and those that a layout now reads.
        """
        with self.changing(run) as change:
            for row in rows.by_ids(change.connection, [row_id]):
                table = change.table(row.table)
                doubted = {column.name for column in row.flagged(table)}
                taken = {
                    name: value
                    for name, value in fields.items()
                    if not only_doubted
                    or name in doubted
                    or (value.evidence and value.evidence.method == "layout")
                }
                writing.fill(change, row, taken, items, Writer(run, step))

    def waiting(self, table: int | str) -> list[tuple[int, Source]]:
        """The documents whose rows need review."""
        where = "table_id = ? AND hidden = 0 AND status = 'review' ORDER BY id"
        found = rows.select(self.database.connection, where, self.catalog.get(table).id)
        return [(row.id, row.detail.source) for row in found if row.detail.source]

    def row_of(self, table: Table, source: Source) -> Row | None:
        where = "table_id = ? AND identity = ?"
        found = rows.select(self.database.connection, where, table.id, identity_of(source))
        return found[0] if found else None

    def unanswered(self, table: Table, source: Source) -> list[tuple[int, TableColumn]]:
        """The "ask" cells that this document has yet to fill."""
        row = self.row_of(table, source)
        if row is None or row.hidden or row.verdict in NO_ROW:
            return []
        return [(row.id, c) for c in table.columns if c.ask and row.cell(c).writer is None]

    def events(self, after: int = 0, table: int | None = None, limit: int = 1000) -> list[RowEvent]:
        found = self.database.connection.execute(
            "SELECT id, table_id, row, kind, run FROM table_events WHERE id > ?"
            f" AND {'table_id = ?' if table is not None else '? IS NULL'} ORDER BY id LIMIT ?",
            (after, table, limit),
        )
        return [RowEvent(*event) for event in found]

    def last_event(self) -> int:
        [(number,)] = self.database.connection.execute("SELECT max(id) FROM table_events")
        return int(number or 0)

    def follow_bin(self) -> None:
        """Hide the rows of files that went to the bin, and show those of files that came back."""
        if not self.database.connection.execute("SELECT 1 FROM table_bin_moves").fetchone():
            return
        with changing(self.database) as change:
            moves = "SELECT file_id, binned FROM table_bin_moves"
            for file_id, binned in change.connection.execute(moves).fetchall():
                for row in rows.select(
                    change.connection, "file_id = ? AND +parent IS NULL", file_id
                ):
                    row.hidden = row.hidden & ~int(Hidden.BINNED) | Hidden.BINNED * binned
                    change.save(row)
            change.connection.execute("DELETE FROM table_bin_moves")

    def forget(self, content: str) -> None:
        """Erase the rows and history that hold this content's values."""
        with self.changing() as change:
            change.erase(rows.select(change.connection, "content = ?", content))
            change.connection.execute("DELETE FROM table_changes WHERE content = ?", (content,))

    def forget_file(self, file_id: int) -> None:
        """Erase a file's rows, line items and history in every table, binned ones too."""
        with self.changing() as change:
            change.erase(rows.select(change.connection, "file_id = ?", file_id))
