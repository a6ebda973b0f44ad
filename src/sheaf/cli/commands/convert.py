"""`sheaf convert`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sheaf.cli.session import complain

SheetOption = Annotated[str | None, typer.Option(help="Read only this sheet: a name or number.")]
DecimalOption = Annotated[
    Literal[".", ","] | None, typer.Option(help="The decimal mark, where 1.234 could be either.")
]
DatesOption = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="The order in dates like 03/04/2026.")
]
FlattenOption = Annotated[
    bool, typer.Option("--flatten", help="Write HTML with no spans, for pasting into WPS.")
]


def register(app: typer.Typer) -> None:
    app.command()(convert)


def convert(
    source: Annotated[Path, typer.Argument(metavar="IN")],
    target: Annotated[Path, typer.Argument(metavar="OUT")],
    sheet: SheetOption = None,
    decimal: DecimalOption = None,
    dates: DatesOption = None,
    flatten: FlattenOption = False,
) -> None:
    """Convert a table between xlsx, CSV, Markdown, HTML and JSONL, by suffix."""
    from sheaf.tables.importing import sheets
    from sheaf.tables.importing.shaping import Options

    for notice in sheets.convert(source, target, Options(sheet, decimal, dates), flatten=flatten):
        complain(notice)
