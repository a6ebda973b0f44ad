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
            with explained(), workspace.services.database.explained():
                yield workspace
        except SheafError as error:
            print(f"sheaf: {printable(error.message.text(language))}", file=sys.stderr)
            raise typer.Exit(COULD_NOT_START) from None


@contextmanager
def explained() -> Iterator[None]:
    """What the system can refuse in any command: a path, the output, or an argument."""
    try:
        yield
    except BrokenPipeError:  # Its reader, such as `head`, has had enough.
        raise
    except OSError as error:
        cause, name = error.strerror or error, error.filename
        raise SheafError(
            "cli.system",
            f"Could not use {name or 'a file or the output'}: {cause}. Check it and try again.",
            f"无法使用{f' {name}' if name else '文件或输出'}：{cause}。请检查后重试。",
        ) from error
    except OverflowError as error:
        raise SheafError(
            "cli.huge_number", "A number is far too large. Check it.", "数字过大。请检查。"
        ) from error
    except UnicodeEncodeError as error:
        raise SheafError(
            "cli.broken_text",
            f"The text {error.object[:80]!a} holds a broken character. Set the terminal to UTF-8.",
            f"文本 {error.object[:80]!a} 含有损坏的字符。请把终端编码设为 UTF-8。",
        ) from error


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
