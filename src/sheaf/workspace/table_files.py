"""The part of `Workspace.tables` that imports and exports."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Language, Message, NotFoundError
from sheaf.storage.places import expanded
from sheaf.tables.catalog import checked_name
from sheaf.tables.pages import TableInfo
from sheaf.tables.query import View
from sheaf.tables.transfer import Choice, Export, choice_of, import_sheet
from sheaf.workspace.table_views import EVERYTHING, TableRef, TableViews

if TYPE_CHECKING:
    from sheaf.records.amounts import Mark
    from sheaf.records.dates import Order
    from sheaf.tables.importing.shaping import Shaped


class Imported(Struct, frozen=True):
    tables: list[TableInfo]
    notices: list[Message]  # What was left out, or could be read in two ways and was kept as text.


class TableFiles(TableViews):
    def export(
        self,
        table: TableRef,
        path: str | os.PathLike[str],
        view: View = EVERYTHING,
        *,
        columns: Choice | Sequence[str] | None = None,
        saved: str | None = None,
        language: Language | None = None,
        flatten: bool = False,
    ) -> None:
        """`columns` are names, or headings by name, in order; `saved` names a saved choice.

        Beside the table's own there are "@file", "@part", "@status" and "@notes".
        """
        found = self._table(table)
        language = language or self._workspace.settings.language
        export = Export(self._store.database, self._store.views, found, view)
        export.write(expanded(path), language, choice_of(found, columns, saved), flatten)

    def save_export(
        self, table: TableRef, name: str, columns: Choice | Sequence[str] | None
    ) -> None:
        """With no columns, the saved choice is forgotten."""
        with self._store.changing() as change:
            found = change.table(table)
            exports = found.layout.exports | {checked_name(name): dict(choice_of(found, columns))}
            kept = {title: choice for title, choice in exports.items() if choice}
            change.catalog.arrange(found, replace(found.layout, exports=kept))

    def import_file(
        self,
        path: str | os.PathLike[str],
        name: str | None = None,
        *,
        data: bytes | None = None,
        sheet: str | None = None,
        decimal: "Mark | None" = None,
        dates: "Order | None" = None,
    ) -> Imported:
        """A new table for each sheet. With `data`, as from an upload, `path` is only a name."""
        from sheaf.tables.importing.shaping import Options
        from sheaf.tables.importing.sheets import load, read_sheets

        path = expanded(path)
        found = read_sheets(
            load(path) if data is None else data, path.name, Options(sheet, decimal, dates)
        )
        if len(found) == 1:
            return self._import([(name or self._store.catalog.unused(path.stem), found[0])])
        unused = self._store.catalog.unused
        return self._import([(unused(f"{name or path.stem} - {s.sheet.name}"), s) for s in found])

    def import_recovered(self, file_id: int, page: int, index: int = 0) -> Imported:
        """A table found on a document's page, with its parts on other pages, as a new table."""
        from sheaf.documents.output.grids import grids
        from sheaf.tables.importing.grid import Grid
        from sheaf.tables.importing.shaping import Options, shape
        from sheaf.tables.sheet import Merge

        documents = self._workspace.documents
        file = Path(documents.files.get(file_id).name)
        begun = [
            g for place, g in grids(documents.document(file_id)).items() if place <= (page, index)
        ]
        shaped = None
        if begun and page <= begun[-1].last_page:
            grid = Grid(
                file.stem, partial(iter, begun[-1].rows), [Merge(*m) for m in begun[-1].merges]
            )
            shaped = shape(grid, file.name, Options())
        if shaped is None:
            raise NotFoundError(
                "table.not_on_page",
                f"No table was found on page {page} of {file.name}.",
                f"{file.name} 第 {page} 页上没有识别出表格。",
            )
        return self._import([(self._store.catalog.unused(f"{file.stem} p{page}"), shaped)])

    def _import(self, named: Sequence[tuple[str, "Shaped"]]) -> Imported:
        made = [import_sheet(self._store.database, name, shaped.sheet) for name, shaped in named]
        notices = [notice for _, shaped in named for notice in shaped.notices]
        return Imported([self.info(table.id) for table in made], notices)
