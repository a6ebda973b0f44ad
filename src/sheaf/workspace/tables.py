"""`Workspace.tables`. A table is named by its id or its name, and a column by name or heading."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sheaf.engine.store import storable
from sheaf.errors import SheafError
from sheaf.records.record import Source, Status
from sheaf.records.value import Data, Evidence, Kind
from sheaf.tables import columns, editing, merges, rows
from sheaf.tables.editing import Edit
from sheaf.tables.history import Action, Correction
from sheaf.tables.model import TableColumn
from sheaf.tables.query import View
from sheaf.workspace.table_files import TableFiles
from sheaf.workspace.table_views import EVERYTHING, Range, TableRef

if TYPE_CHECKING:
    from sheaf.tables.pages import TableInfo
    from sheaf.workspace.run import Run
    from sheaf.workspace.workspace import Workspace

EDITS_TO_LOCATE = 20  # More at once is a paste, and their documents are not searched.
WIDTHS = range(24, 2001)  # In pixels.

Listener = Callable[[list[Correction]], None]


class Tables(TableFiles):
    """Each change is one transaction and one step of undo."""

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self.listeners: list[Listener] = []  # Told of edits and confirmations, once they are saved.

    def create(self, name: str, kinds: Mapping[str, Kind | str] | None = None) -> "TableInfo":
        with storable(), self._store.changing() as change:
            action = Action(change, change.table(change.catalog.create(name).id), "add_column")
            for title, kind in (kinds or {}).items():
                columns.add(action, title, columns.kind_named(kind))
            change.connection.execute(
                "DELETE FROM table_actions WHERE table_id = ?", (action.table.id,)
            )
        return self.info(action.table.id)

    def rename(self, table: TableRef, name: str) -> None:
        """Triggers that read it or write to it follow."""
        with storable(), self._store.database.write():
            whole = self._whole(table)
            before = whole.name
            self._store.catalog.rename(whole, name)
            self._workspace.triggers.follow_table(before, self._whole(whole.id).name)

    def delete(self, table: TableRef, *, forever: bool = False) -> None:
        """To the bin, from which `restore` takes it by its id."""
        catalog = self._store.catalog
        (catalog.erase if forever else catalog.bin)(self._whole(table))

    def restore(self, table: int) -> None:
        self._store.catalog.restore(self._whole(table))

    def edit(self, table: TableRef, edits: Sequence[Edit]) -> None:
        with self._acting(table, "edit") as action:
            editing.edit(action, edits, self._locate if len(edits) <= EDITS_TO_LOCATE else None)
            self._recheck(action)
            action.announce_approvals()

    def set(
        self, table: TableRef, row: int, column: str, value: Data, evidence: Evidence | None = None
    ) -> None:
        self.edit(table, [Edit(row, column, value, evidence)])

    def confirm(
        self, table: TableRef, row: int, column: str, alternative: int | None = None
    ) -> None:
        with self._acting(table, "confirm") as action:
            editing.confirm(action, row, column, alternative)
            self._recheck(action)
            action.announce_approvals()

    def approve(self, table: TableRef, row_ids: Sequence[int]) -> None:
        """Confirm everything that is in doubt in these rows."""
        with self._acting(table, "approve") as action:
            for row_id in row_ids:
                editing.approve(action, row_id)
            action.announce_approvals(() if action.table.parent else row_ids)

    def set_status(self, table: TableRef, row_ids: Sequence[int], status: Status | None) -> None:
        """Overrule Sheaf: `done` makes a row count. None takes the ruling back.

        A document that was set aside as another kind is now read all the same.
        """
        with self._acting(table, "set_status") as action:
            for row_id in row_ids:
                editing.rule(action, row_id, status and Status(status))
        if status == Status.DONE:
            self._read_anyway(action.table.layout.template, row_ids)

    def paste(self, table: TableRef, at: Range, text: str) -> None:
        """Tab-separated text from the range's top left corner. One value fills the whole range."""
        lines, found = editing.from_clipboard(text) or [[""]], self._table(table)
        names = [found.column(name).name for name in at.columns]
        if len(lines) == len(lines[0]) == 1:
            editing.check_size(at.rows * len(names))
            lines = [lines[0] * len(names)] * max(len(self._ids(found, at)), 1)
        else:
            shown = [column.name for column in found.columns]
            names = shown[min(map(shown.index, names), default=0) :]
        row_ids = self._ids(found, replace(at, rows=len(lines)))
        with self._acting(table, "paste") as action:
            editing.paste(action, row_ids, names, lines)
            self._recheck(action)
            action.announce_approvals()

    def add_rows(self, table: TableRef, count: int = 1, parent: int | None = None) -> list[int]:
        with self._acting(table, "add_rows") as action:
            return editing.add_rows(action, count, parent)

    def row_for_file(self, table: TableRef, file_id: int) -> int:
        """A row to type into, for a file that gave none. Later runs keep it."""
        source = self._workspace.documents.files.get(file_id).source
        with self._acting(self._whole(table).id, "add_rows") as action:
            return editing.row_for_file(action, source)

    def delete_rows(self, table: TableRef, row_ids: Sequence[int]) -> None:
        with self._acting(table, "delete_rows") as action:
            editing.set_deleted(action, row_ids, True)

    def restore_rows(self, table: TableRef, row_ids: Sequence[int]) -> None:
        with self._acting(table, "restore_rows") as action:
            editing.set_deleted(action, row_ids, False)

    def add_column(
        self,
        table: TableRef,
        title: str,
        kind: Kind | str = Kind.TEXT,
        *,
        options: Sequence[str] = (),
        formula: str | None = None,
    ) -> TableColumn:
        with self._acting(table, "add_column") as action:
            return columns.add(action, title, columns.kind_named(kind), options, formula)

    def ask(
        self,
        table: TableRef,
        title: str,
        description: str = "",
        kind: Kind | str = Kind.TEXT,
        *,
        options: Sequence[str] = (),
    ) -> "Run":
        """Add a column and start filling it from each row's document. Later rows fill it too."""
        from sheaf.nodes.asking import template_for

        with self._acting(self._whole(table).id, "add_column") as action:
            asked = description or title
            column = columns.add(action, title, columns.kind_named(kind), options, ask=asked)
            self._workspace.services.templates.get(template_for(column))
        return self.fill(table, column.name)

    def fill(self, table: TableRef, column: str) -> "Run":
        """Start asking each row's document for this column again."""
        found = self._whole(table)
        config = {"table": found.id, "column": found.column(column).id}
        flow = {"name": "ask", "nodes": [{"id": "ask", "type": "ask_column", "config": config}]}
        return self._workspace.runs.start(flow, records=self._documents(found))

    def rename_column(self, table: TableRef, column: str, title: str) -> None:
        with self._acting(table, "rename_column") as action:
            columns.rename(action, column, title)

    def retype_column(
        self, table: TableRef, column: str, kind: Kind | str, options: Sequence[str] = ()
    ) -> int:
        """Gives the number of values that do not fit. They stay as they were, flagged."""
        with self._acting(table, "retype_column") as action:
            return columns.retype(action, column, columns.kind_named(kind), options)

    def set_formula(self, table: TableRef, column: str, formula: str) -> None:
        with self._acting(table, "set_formula") as action:
            columns.set_formula(action, column, formula)

    def move_column(self, table: TableRef, column: str, index: int) -> None:
        with self._acting(table, "move_column") as action:
            columns.move(action, column, index)

    def remove_column(self, table: TableRef, column: str) -> None:
        """Its values are kept, and `restore_column` brings them back."""
        with self._acting(table, "remove_column") as action:
            columns.set_removed(action, column, True)

    def restore_column(self, table: TableRef, column: str) -> None:
        with self._acting(table, "restore_column") as action:
            columns.set_removed(action, column, False)

    def set_width(self, table: TableRef, column: str, pixels: int) -> None:
        """Not a step of undo."""
        with storable(), self._store.changing() as change:
            found = change.table(table)
            width = min(max(pixels, WIDTHS[0]), WIDTHS[-1])
            change.catalog.place(found, replace(found.column(column), width=width))

    def merge(self, table: TableRef, cells: Range) -> None:
        row_ids = self._ids(self._table(table), cells)
        with self._acting(table, "merge") as action:
            merges.merge(action, row_ids, cells.columns)

    def unmerge(self, table: TableRef, cells: Range) -> None:
        row_ids = self._ids(self._table(table), cells)
        with self._acting(table, "unmerge") as action:
            merges.unmerge(action, row_ids, cells.columns)

    def merge_equal(self, table: TableRef, column: str, view: View = EVERYTHING) -> None:
        """Merge the neighbours in this view that have equal values."""
        row_ids = self.row_ids(table, view)
        with self._acting(table, "merge") as action:
            merges.merge_equal(action, row_ids, column)

    def undo(self, table: TableRef) -> str | None:
        """Gives what was undone, or None if nothing was left."""
        with self._acting(table, "undo") as action:
            return action.revert(redo=False)

    def redo(self, table: TableRef) -> str | None:
        with self._acting(table, "redo") as action:
            return action.revert(redo=True)

    @contextmanager
    def _acting(self, table: TableRef, label: str) -> Iterator[Action]:
        with storable(), self._store.changing() as change:
            action = Action(change, change.table(table), label)
            yield action
        for listener in self.listeners if action.corrections else ():
            listener(action.corrections)

    def _recheck(self, action: Action) -> None:
        templates = self._workspace.services.templates
        if action.corrections and (name := action.corrections[0].template):
            from sheaf.workspace.rechecking import recheck

            try:
                template = templates.get(name)
            except SheafError:  # The edit stands even if its template is gone.
                return
            recheck(action, template)

    def _locate(self, source: Source, column: TableColumn, data: Data) -> Evidence | None:
        from sheaf.fields.ground import ground

        document = self._workspace.services.library.document(source)
        return None if document is None else ground(document, column, data, method="person")

    def _read_anyway(self, template: str | None, row_ids: Sequence[int]) -> None:
        from sheaf.nodes.asking import read_anyway

        services = self._workspace.services
        if template not in services.templates.names():
            return
        for row in rows.by_ids(services.database.connection, row_ids):
            source = row.detail.source
            document = (
                source
                and row.detail.verdict is Status.SKIPPED
                and services.library.document(source)
            )
            if template and document:
                pool, wanted = self._workspace.runs.pool, services.templates.get(template)
                read = pool.submit(read_anyway, document, wanted).result()
                self._store.fill(row.id, read.fields, "", "overruled", read.items)
