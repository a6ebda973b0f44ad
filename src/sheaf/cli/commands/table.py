"""`sheaf table`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sheaf.cli.commands.convert import DatesOption, DecimalOption, FlattenOption, SheetOption
from sheaf.cli.session import (
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
)
from sheaf.errors import Message, SheafError

if TYPE_CHECKING:
    from sheaf.tables.query import Filter, View

Name = Annotated[str, typer.Argument(metavar="TABLE")]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILTER", help="COLUMN, then = != < <= > >= or ~ (contains), then a value."
    ),
]
Order = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="-COLUMN sorts downwards.")]
Rows = Annotated[list[int] | None, typer.Argument(metavar="[ROW]...")]
Search = Annotated[str, typer.Option(metavar="WORDS")]
KindOption = Annotated[
    str, typer.Option("--type", help="text, identifier, number, date, choice, yesno or list.")
]
Options = Annotated[list[str] | None, typer.Option("--option", help="One choice; repeat it.")]

_FILTER = re.compile(r"(.+?)\s*(!=|<=|>=|=|<|>|~)\s*(.*)", re.DOTALL)
_NOTHING = Message("table.no_history", "There is nothing to take back.", "没有可撤销或重做的操作。")


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Look at, change, import and export tables.", no_args_is_help=True)
    group.command("list")(list_tables)
    group.command("import")(import_file)
    group.command("set")(set_cell)
    changes = (approve, status, column, ask, undo, redo, rename, delete, restore)
    for command in (show, totals, export, *changes):
        group.command()(command)
    app.add_typer(group, name="table")


def list_tables(as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List the tables."""
    with opened(folder) as workspace:
        tables = workspace.tables.all()
    if as_json:
        return print_json(tables)
    lines = ([t.name, *t.counts.values()] for t in tables)
    return print_table(["table", "done", "review", "duplicate", "skipped", "failed"], lines)


def show(
    table: Name,
    where: Where = None,
    sort: Order = None,
    search: Search = "",
    offset: int = 0,
    limit: int = 50,
    deleted: Annotated[bool, typer.Option("--deleted", help="Show deleted rows.")] = False,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Print a page of rows. A question mark follows a flagged value."""
    from sheaf.tables.sheet import text_of

    with opened(folder) as workspace:
        page = workspace.tables.page(table, offset, limit, _view(where, sort, search, deleted))
        columns, language = workspace.tables.info(table).columns, workspace.settings.language
    if as_json:
        return print_json(page)
    lines = (
        [row.id, row.status, row.source and row.source.file]
        + [text_of(value.data) + (" ?" if value.flag else "") for value in row.cells.values()]
        for row in page.rows
    )
    print_table(["row", "status", "file", *(column.title(language) for column in columns)], lines)
    return print(f"{len(page.rows)} / {page.total}")


def totals(
    table: Name,
    by: Annotated[
        list[str] | None, typer.Option(help="A column, or DATE:month or DATE:year.")
    ] = None,
    where: Where = None,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Sum the number columns, by currency and by group."""
    with opened(folder) as workspace:
        found = workspace.tables.totals(table, by or (), view=_view(where))
        language = workspace.settings.language
    if as_json:
        print_json(found)
        return
    if groups := found.groups:
        lines = ([*group.key.values(), group.rows, *group.sums.values()] for group in groups)
        print_table([*groups[0].key, "rows", *groups[0].sums], lines)
    for note in found.notes:
        print(printable(note.text(language)))


def export(
    table: Name,
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", "-c", metavar="NAME[=HEADING]", help="Repeat it, in order."),
    ] = None,
    save: Annotated[
        str | None, typer.Option(help="Save the choice of columns by this name.")
    ] = None,
    saved: Annotated[str | None, typer.Option(help="Use a saved choice of columns.")] = None,
    where: Where = None,
    sort: Order = None,
    search: Search = "",
    flatten: FlattenOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Write a table as .xlsx, .csv, .md, .html or .jsonl."""
    choice = {
        name: heading or None for name, _, heading in (c.partition("=") for c in columns or ())
    }
    with opened(folder) as workspace:
        view = _view(where, sort, search)
        workspace.tables.export(table, path, view, columns=choice, saved=saved, flatten=flatten)
        if save and choice:
            workspace.tables.save_export(table, save, choice)


def import_file(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    name: Annotated[str | None, typer.Option(help="The new table's name.")] = None,
    sheet: SheetOption = None,
    decimal: DecimalOption = None,
    dates: DatesOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Make a table from each sheet of an xlsx, xls, CSV, Markdown, HTML or JSONL file."""
    with opened(folder) as workspace:
        made = workspace.tables.import_file(path, name, sheet=sheet, decimal=decimal, dates=dates)
        print_table(["table", "rows"], ([table.name, table.rows] for table in made.tables))
        for notice in made.notices:
            print(printable(notice.text(workspace.settings.language)))


def set_cell(
    table: Name, row: int, column: str, value: str, folder: WorkspaceOption = None
) -> None:
    """Correct a cell. Put -- before a negative number."""
    with opened(folder) as workspace:
        workspace.tables.set(table, row, column, value)


def approve(table: Name, rows: list[int], folder: WorkspaceOption = None) -> None:
    """Confirm every flagged value in these rows."""
    with opened(folder) as workspace:
        workspace.tables.approve(table, rows)


def status(
    table: Name,
    row: int,
    to: Annotated[str, typer.Argument(metavar="done|duplicate|skipped|auto")],
    folder: WorkspaceOption = None,
) -> None:
    """Overrule a row's status. `done` makes a duplicate or a skipped file count."""
    from sheaf.records.record import Status

    if to not in ("done", "duplicate", "skipped", "auto"):
        raise typer.BadParameter("Choose done, duplicate, skipped or auto.")
    with opened(folder) as workspace:
        workspace.tables.set_status(table, [row], None if to == "auto" else Status(to))


def column(
    table: Name,
    name: Annotated[str, typer.Argument(metavar="COLUMN")],
    kind: KindOption = "",
    options: Options = None,
    formula: Annotated[str | None, typer.Option(help="Compute it, as in `net + tax`.")] = None,
    title: Annotated[str | None, typer.Option("--rename", help="Its new heading.")] = None,
    place: Annotated[int | None, typer.Option("--move", help="Its new place, from 1.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Undo brings it back.")] = False,
    folder: WorkspaceOption = None,
) -> None:
    """Add a column, or change or remove one."""
    with opened(folder) as workspace:
        tables = workspace.tables
        known = any(name in (c.name, *c.titles.values()) for c in tables.info(table).columns)
        if not (known or title or remove):
            tables.add_column(table, name, kind or "text", options=options or (), formula=formula)
        elif formula:
            tables.set_formula(table, name, formula)
        elif kind and (misfits := tables.retype_column(table, name, kind, options or ())):
            en, zh = (
                f"Flagged, as they do not fit: {misfits}.",
                f"{misfits} 个值不符合新类型，已标记。",
            )
            print(Message("column.misfits", en, zh).text(workspace.settings.language))
        if place is not None:
            tables.move_column(table, name, place - 1)
        if remove:
            tables.remove_column(table, name)
        elif title:
            tables.rename_column(table, name, title)


def ask(
    table: Name,
    name: Annotated[str, typer.Argument(metavar="COLUMN")],
    description: Annotated[str, typer.Argument()] = "",
    kind: KindOption = "text",
    options: Options = None,
    folder: WorkspaceOption = None,
) -> None:
    """Add a column, and fill it from each row's document."""
    with opened(folder) as workspace:
        workspace.tables.ask(table, name, description, kind, options=options or ()).wait()
        filled = workspace.tables.page(table, limit=0, view=_view([f"{name}!="])).total
        print(f"{printable(name)}: {filled} / {workspace.tables.info(table).rows}")


def undo(table: Name, folder: WorkspaceOption = None) -> None:
    """Take back the latest change to a table."""
    with opened(folder) as workspace:
        print(workspace.tables.undo(table) or _NOTHING.text(workspace.settings.language))


def redo(table: Name, folder: WorkspaceOption = None) -> None:
    """Make an undone change again."""
    with opened(folder) as workspace:
        print(workspace.tables.redo(table) or _NOTHING.text(workspace.settings.language))


def rename(table: Name, name: str, folder: WorkspaceOption = None) -> None:
    """Rename a table."""
    with opened(folder) as workspace:
        workspace.tables.rename(table, name)


def delete(
    table: Name,
    rows: Rows = None,
    forever: Annotated[bool, typer.Option("--forever", help="Erase the whole table.")] = False,
    folder: WorkspaceOption = None,
) -> None:
    """Move a table to the bin, or delete some of its rows."""
    with opened(folder) as workspace:
        if rows:
            workspace.tables.delete_rows(table, rows)
        else:
            workspace.tables.delete(table, forever=forever)


def restore(table: Name, rows: Rows = None, folder: WorkspaceOption = None) -> None:
    """Take a table out of the bin, or bring back deleted rows."""
    with opened(folder) as workspace:
        tables = workspace.tables
        if rows:
            tables.restore_rows(table, rows)
        else:
            binned = [found for found in tables.all(binned=True) if found.name == table]
            tables.restore((binned[-1] if binned else tables.info(table)).id)


def _view(
    where: list[str] | None, sort: list[str] | None = None, search: str = "", deleted: bool = False
) -> "View":
    from sheaf.records.record import Status
    from sheaf.tables.query import Sort, View

    filters = tuple(map(_filter, where or ()))
    order = tuple(Sort(name.removeprefix("-"), name.startswith("-")) for name in sort or ())
    by_status = any(term.column == "@status" for term in filters)
    return View(order, filters, search, tuple(Status) if by_status else (), deleted=deleted)


def _filter(text: str) -> "Filter":
    from sheaf.tables.query import Filter

    match = _FILTER.fullmatch(text)
    if match is None:
        raise SheafError(
            "table.bad_filter",
            f'"{text}" is not a filter. Write it like "total_amount>=100".',
            f'“{text}”不是有效的筛选条件。请参照 "total_amount>=100" 书写。',
        )
    operator: Any = "contains" if match[2] == "~" else match[2]
    return Filter(match[1], operator, match[3])
