"""What every command shares: the workspace, exit statuses and printing.

Command modules import everything else inside their functions, so that `--help` is instant.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from sheaf.errors import Message, SheafError

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

SOME_FAILED = 1
COULD_NOT_START = 2

WorkspaceOption = Annotated[
    Path | None, typer.Option("--workspace", "-w", metavar="DIR", help="The workspace's folder.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON on stdout.")]


@contextmanager
def opened(folder: Path | None) -> Iterator["Workspace"]:
    """Open the workspace. An error inside is printed in its language, with exit status 2."""
    from sheaf.workspace.workspace import Workspace

    with Workspace(folder) as workspace:
        language = workspace.settings.language
        try:
            with workspace.services.database.explained():
                yield workspace
        except SheafError as error:
            print(f"sheaf: {printable(error.message.text(language))}", file=sys.stderr)
            raise typer.Exit(COULD_NOT_START) from None


def speaker(workspace: "Workspace") -> Callable[[str, str], str]:
    """Chooses between an English and a Chinese wording."""
    language = workspace.settings.language
    return lambda en, zh: Message("", en, zh).text(language)


def complain(message: Message) -> None:
    from sheaf.storage.settings import system_language

    print(f"sheaf: {printable(message.text(system_language()))}", file=sys.stderr)


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def print_json(data: object) -> None:
    print(msgspec.json.encode(data).decode())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)
