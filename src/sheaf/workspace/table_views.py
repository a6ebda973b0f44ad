"""The part of `Workspace.tables` that only looks."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from sheaf.engine.store import storable
from sheaf.errors import Message, SheafError
from sheaf.records.record import Record, Status
from sheaf.tables import pages, rows
from sheaf.tables.balances import Balances, balances
from sheaf.tables.editing import check_size
from sheaf.tables.model import COUNTED, LISTED, Table
from sheaf.tables.pages import CellView, Doubt, Page, RowView, TableInfo
from sheaf.tables.query import Sort, View
from sheaf.tables.reading import record, records
from sheaf.tables.store import RowEvent
from sheaf.tables.totals import Totals, totals

if TYPE_CHECKING:
    from sqlite3 import Connection

    from sheaf.workspace.workspace import Workspace

TableRef = int | str
EVERYTHING = View()


class Range(Struct, frozen=True):
    """Cells of a view, from a row and not a place, as rows may arrive during a selection."""

    row: int | None  # None: below the last row.
    rows: int = 1
    columns: tuple[str, ...] = ()
    view: View = EVERYTHING


class FileRow(Struct, frozen=True):
    table: int
    row: int
    status: Status
    reason: Message | None
    part: str | None


class TableViews:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._store = workspace.services.tables

    def all(self, *, binned: bool = False) -> list[TableInfo]:
        """Each table is followed by that of its line items."""
        self._store.follow_bin()
        return [self._info(table) for table in self._store.catalog.all(binned=binned)]

    def info(self, table: TableRef) -> TableInfo:
        return self._info(self._table(table))

    def page(
        self, table: TableRef, offset: int = 0, limit: int = 100, view: View = EVERYTHING
    ) -> Page:
        found = self._table(table)
        return pages.page(
            self._connection, found, self._store.views.ids(found, view), offset, limit
        )

    def row_ids(self, table: TableRef, view: View = EVERYTHING) -> Sequence[int]:
        return self._store.views.ids(self._table(table), view)

    def position(self, table: TableRef, row: int, view: View = EVERYTHING) -> int | None:
        ids = self.row_ids(table, view)
        return ids.index(row) if row in ids else None

    def row(self, table: TableRef, row: int) -> RowView:
        found = self._table(table)
        return pages.row_view(self._connection, found, rows.one(self._connection, row, found))

    def cell(self, table: TableRef, row: int, column: str) -> CellView:
        found = self._table(table)
        stored = rows.one(self._connection, row, found)
        return pages.cell_view(self._connection, found, stored, found.column(column))

    def records(self, table: TableRef, view: View = EVERYTHING) -> Iterator[Record]:
        """The view's rows with their line items, as a run can take them."""
        found = self._table(table)
        items = self._store.catalog.items(found)
        for batch in rows.batches(self._connection, self._store.views.ids(found, view)):
            yield from records(self._connection, found, items, batch)

    def totals(
        self,
        table: TableRef,
        by: Sequence[str] = (),
        of: Sequence[str] | None = None,
        view: View = EVERYTHING,
    ) -> Totals:
        """`by` may name "DATE:month" or "DATE:year", and line items their row's columns."""
        found = self._table(table)
        parent = self._table(found.parent) if found.parent else None
        return totals(self._store.views, found, parent, view, by, of)

    def balances(self, table: TableRef) -> Balances | None:
        """None unless the job that wrote the table keeps balances."""
        found = self._whole(table)
        items = self._store.catalog.items(found)
        if found.layout.balance is None:
            return None
        counted = self.records(found.id, View(statuses=COUNTED))
        return balances(
            counted, found.layout.balance, [*found.columns, *(items.columns if items else ())]
        )

    def next_flagged(
        self,
        table: TableRef,
        row: int | None = None,
        column: str | None = None,
        view: View = EVERYTHING,
        *,
        backwards: bool = False,
    ) -> Doubt | None:
        """The doubt after the one at `row` and `column`, which may be a line item's."""
        found, connection = self._whole(table), self._connection
        after = None if row is None else (rows.one(connection, row), column)
        ids = self._store.views.ids(
            found, view if self._table(table).id == found.id else EVERYTHING
        )
        return pages.next_doubt(
            connection, found, self._store.catalog.items(found), ids, after, backwards
        )

    def copy(self, table: TableRef, cells: Range) -> str:
        found = self._table(table)
        row_ids = self._ids(found, cells)
        check_size(len(row_ids) * len(cells.columns))
        return pages.to_clipboard(self._connection, found, row_ids, cells.columns)

    def rows_of(self, file_id: int) -> list[FileRow]:
        self._store.follow_bin()
        live = {table.id: table for table in self._store.catalog.all()}
        where = "file_id = ? AND +parent IS NULL AND +hidden = 0 ORDER BY id"
        return [
            FileRow(
                row.table,
                row.id,
                read.status,
                read.reason,
                read.source.part if read.source else None,
            )
            for row in rows.select(self._connection, where, file_id)
            if row.table in live
            for read in [record(self._connection, live[row.table], row)]
        ]

    def file_statuses(self) -> dict[int, Status]:
        """For each file that has rows, the status that most needs a person."""
        self._store.follow_bin()
        urgency = [Status.SKIPPED, Status.DUPLICATE, Status.FAILED, Status.DONE, Status.REVIEW]
        found = self._connection.execute(
            "SELECT DISTINCT file_id, status FROM table_rows INDEXED BY table_rows_by_file"
            " WHERE file_id IS NOT NULL AND hidden = 0"
            " AND table_id IN (SELECT id FROM tables WHERE parent IS NULL AND NOT binned)"
        )
        ranked = sorted(found, key=lambda pair: urgency.index(pair[1]))
        return {file_id: Status(status) for file_id, status in ranked}

    def events(
        self, after: int = 0, table: TableRef | None = None, limit: int = 1000
    ) -> list[RowEvent]:
        """Rows added and approved, oldest first. Pass the last `number` seen as `after`."""
        return self._store.events(after, None if table is None else self._table(table).id, limit)

    @property
    def _connection(self) -> "Connection":
        return self._store.database.connection

    def _table(self, table: TableRef) -> Table:
        self._store.follow_bin()
        with storable():
            return self._store.catalog.get(table)

    def _whole(self, table: TableRef) -> Table:
        """The table, or the one that these line items belong to."""
        found = self._table(table)
        return self._table(found.parent) if found.parent else found

    def _ids(self, table: Table, cells: Range) -> Sequence[int]:
        ids = self._store.views.ids(table, cells.view)
        if cells.row is None:
            return ()
        try:
            start = ids.index(cells.row)
        except ValueError:
            raise SheafError(
                "table.row_moved",
                "The selected row is no longer in this view. Select the cells again.",
                "所选的行已不在当前视图中。请重新选择单元格。",
            ) from None
        return ids[start : start + max(cells.rows, 0)]

    def _documents(self, table: Table) -> list[Record]:
        listed = rows.batches(self._connection, self._store.views.ids(table, EVERYTHING))
        sources = (row.detail.source for batch in listed for row in batch)
        return [Record(source=source) for source in sources if source and source.content]

    def _info(self, table: Table) -> TableInfo:
        counters, items = self._store.views.counters(table), self._store.catalog.items(table)
        counts = {status: counters.get(status, 0) for status in Status}
        [(undo, redo)] = self._connection.execute(
            "SELECT (SELECT label FROM table_actions WHERE table_id = ?1 AND undone = 0"
            " ORDER BY id DESC), (SELECT label FROM table_actions WHERE table_id = ?1"
            " AND undone = 1 ORDER BY id)",
            (table.parent or table.id,),
        )
        return TableInfo(
            id=table.id,
            name=table.name,
            rows=sum(counts[status] for status in LISTED),
            counts=counts,
            columns=table.columns,
            removed_columns=[column for column in table.layout.columns if column.removed],
            parent=table.parent,
            items=items.id if items else None,
            template=table.layout.template,
            exports=table.layout.exports,
            has_balances=table.layout.balance is not None,
            order=tuple(Sort(column.name) for column in table.columns if column.name == "rank"),
            undo=undo,
            redo=redo,
        )
