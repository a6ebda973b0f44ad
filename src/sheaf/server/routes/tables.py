"""Tables: listing, reading, importing and exporting. Changes to cells are in `edits`."""

import asyncio

from fastapi import Request, Response
from msgspec import Struct

from sheaf.records.record import Status
from sheaf.records.value import Kind
from sheaf.server.exports import Format, exported
from sheaf.server.router import MOST_UPLOAD_BYTES, Opened, Router, read_body
from sheaf.tables.balances import Balances
from sheaf.tables.pages import Doubt, Page, TableInfo
from sheaf.tables.query import View
from sheaf.tables.totals import Totals
from sheaf.workspace.table_files import Imported
from sheaf.workspace.table_views import EVERYTHING, Range

router = Router("tables")


class NewTable(Struct):
    name: str
    columns: dict[str, Kind] = {}


class Recovered(Struct):
    file: int
    page: int
    table: int = 0


@router.get("/tables")
def tables(workspace: Opened, binned: bool = False) -> list[TableInfo]:
    return workspace.tables.all(binned=binned)


@router.post("/tables")
def create_table(workspace: Opened, body: NewTable) -> TableInfo:
    return workspace.tables.create(body.name, body.columns)


@router.post("/tables/import")
async def import_table(request: Request, workspace: Opened, name: str) -> Imported:
    """The body is the bytes of a workbook, CSV, Markdown, HTML or JSONL file called `name`."""
    data = await read_body(request, MOST_UPLOAD_BYTES)
    return await asyncio.to_thread(workspace.tables.import_file, name, data=data)


@router.post("/tables/from-page")
def open_recovered_table(workspace: Opened, body: Recovered) -> Imported:
    return workspace.tables.import_recovered(body.file, body.page, body.table)


@router.get("/statuses")
def file_statuses(workspace: Opened) -> dict[int, Status]:
    """By file, the status of its rows that most needs a person."""
    return workspace.tables.file_statuses()


@router.get("/tables/{table}")
def one_table(workspace: Opened, table: int) -> TableInfo:
    return workspace.tables.info(table)


@router.patch("/tables/{table}")
def rename_table(workspace: Opened, table: int, name: str) -> None:
    workspace.tables.rename(table, name)


@router.delete("/tables/{table}")
def delete_table(workspace: Opened, table: int, forever: bool = False) -> None:
    workspace.tables.delete(table, forever=forever)


@router.post("/tables/{table}/restore")
def restore_table(workspace: Opened, table: int) -> None:
    workspace.tables.restore(table)


@router.post("/tables/{table}/page")
def rows(workspace: Opened, table: int, body: View, offset: int = 0, limit: int = 100) -> Page:
    """The body sorts and filters. It may be empty."""
    return workspace.tables.page(table, offset, limit, body)


@router.post("/tables/{table}/ids")
def row_ids(workspace: Opened, table: int, body: View, offset: int, limit: int) -> list[int]:
    return list(workspace.tables.row_ids(table, body)[offset : offset + limit])


@router.post("/tables/{table}/position")
def position(workspace: Opened, table: int, row: int, body: View) -> int | None:
    return workspace.tables.position(table, row, body)


class Grouping(Struct):
    by: list[str] = []
    view: View = EVERYTHING


@router.post("/tables/{table}/totals")
def totals(workspace: Opened, table: int, body: Grouping) -> Totals:
    return workspace.tables.totals(table, body.by, view=body.view)


@router.get("/tables/{table}/balances")
def balances(workspace: Opened, table: int) -> Balances | None:
    return workspace.tables.balances(table)


@router.get("/tables/{table}/doubt")
def next_doubt(
    workspace: Opened,
    table: int,
    row: int | None = None,
    column: str | None = None,
    backwards: bool = False,
) -> Doubt | None:
    """The flagged value after the one at `row` and `column`."""
    return workspace.tables.next_flagged(table, row, column, backwards=backwards)


@router.post("/tables/{table}/copy")
def copy(workspace: Opened, table: int, body: Range) -> str:
    return workspace.tables.copy(table, body)


@router.post("/tables/{table}/export")
def export_table(workspace: Opened, table: int, body: View, format: Format = "xlsx") -> Response:
    return exported(lambda path: workspace.tables.export(table, path, body), format)
