"""Changes to a table's cells, rows and columns. Each is one step of undo."""

from msgspec import Struct

from sheaf.engine.views import Summary
from sheaf.records.record import Status
from sheaf.records.value import Kind
from sheaf.server.router import Opened, Router
from sheaf.tables.editing import Edit
from sheaf.tables.model import TableColumn
from sheaf.tables.query import View
from sheaf.workspace.table_views import Range

router = Router("edits")


class Paste(Struct):
    at: Range
    text: str


class ColumnSpec(Struct):
    title: str = ""
    kind: Kind = Kind.TEXT
    options: list[str] = []
    formula: str | None = None
    description: str = ""


@router.post("/tables/{table}/edit")
def edit_cells(workspace: Opened, table: int, body: list[Edit]) -> None:
    """A correction also teaches the document's layout."""
    workspace.tables.edit(table, body)


@router.post("/tables/{table}/confirm")
def confirm(
    workspace: Opened, table: int, row: int, column: str, alternative: int | None = None
) -> None:
    workspace.tables.confirm(table, row, column, alternative)


@router.post("/tables/{table}/paste")
def paste(workspace: Opened, table: int, body: Paste) -> None:
    workspace.tables.paste(table, body.at, body.text)


@router.post("/tables/{table}/merge")
def merge(workspace: Opened, table: int, body: Range) -> None:
    workspace.tables.merge(table, body)


@router.post("/tables/{table}/unmerge")
def unmerge(workspace: Opened, table: int, body: Range) -> None:
    workspace.tables.unmerge(table, body)


@router.post("/tables/{table}/undo")
def undo(workspace: Opened, table: int) -> str | None:
    return workspace.tables.undo(table)


@router.post("/tables/{table}/redo")
def redo(workspace: Opened, table: int) -> str | None:
    return workspace.tables.redo(table)


@router.post("/tables/{table}/rows")
def add_row(workspace: Opened, table: int, parent: int | None = None) -> int:
    return workspace.tables.add_rows(table, 1, parent)[0]


@router.post("/tables/{table}/rows/for-file")
def row_for_file(workspace: Opened, table: int, file: int) -> int:
    """A row to type into, for a file that gave none."""
    return workspace.tables.row_for_file(table, file)


@router.post("/tables/{table}/rows/delete")
def delete_rows(workspace: Opened, table: int, body: list[int]) -> None:
    workspace.tables.delete_rows(table, body)


@router.post("/tables/{table}/rows/restore")
def restore_rows(workspace: Opened, table: int, body: list[int]) -> None:
    workspace.tables.restore_rows(table, body)


@router.post("/tables/{table}/rows/approve")
def approve_rows(workspace: Opened, table: int, body: list[int]) -> None:
    workspace.tables.approve(table, body)


@router.post("/tables/{table}/rows/status")
def overrule(workspace: Opened, table: int, body: list[int], status: Status | None = None) -> None:
    """With no status, the ruling is taken back."""
    workspace.tables.set_status(table, body, status)


@router.post("/tables/{table}/columns")
def add_column(workspace: Opened, table: int, body: ColumnSpec) -> TableColumn:
    return workspace.tables.add_column(
        table, body.title, body.kind, options=body.options, formula=body.formula
    )


@router.post("/tables/{table}/columns/ask")
def ask_documents(workspace: Opened, table: int, body: ColumnSpec) -> Summary:
    """Add a column, and start filling it from each row's document."""
    tables = workspace.tables
    return tables.ask(table, body.title, body.description, body.kind, options=body.options).summary


@router.post("/tables/{table}/columns/rename")
def rename_column(workspace: Opened, table: int, column: str, title: str) -> None:
    workspace.tables.rename_column(table, column, title)


@router.post("/tables/{table}/columns/retype")
def retype_column(workspace: Opened, table: int, column: str, body: ColumnSpec) -> int:
    """Gives the number of values that do not fit, and are flagged."""
    return workspace.tables.retype_column(table, column, body.kind, body.options)


@router.post("/tables/{table}/columns/formula")
def set_formula(workspace: Opened, table: int, column: str, formula: str) -> None:
    workspace.tables.set_formula(table, column, formula)


@router.post("/tables/{table}/columns/move")
def move_column(workspace: Opened, table: int, column: str, index: int) -> None:
    workspace.tables.move_column(table, column, index)


@router.post("/tables/{table}/columns/width")
def set_width(workspace: Opened, table: int, column: str, pixels: int) -> None:
    workspace.tables.set_width(table, column, pixels)


@router.post("/tables/{table}/columns/merge-equal")
def merge_equal(workspace: Opened, table: int, column: str, body: View) -> None:
    workspace.tables.merge_equal(table, column, body)


@router.post("/tables/{table}/columns/remove")
def remove_column(workspace: Opened, table: int, column: str) -> None:
    workspace.tables.remove_column(table, column)


@router.post("/tables/{table}/columns/restore")
def restore_column(workspace: Opened, table: int, column: str) -> None:
    workspace.tables.restore_column(table, column)
