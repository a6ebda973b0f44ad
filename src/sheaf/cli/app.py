"""The `sheaf` command."""

import gc
import io
import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer
from typer.models import CommandInfo

import sheaf
from sheaf.cli import commands
from sheaf.cli.session import COULD_NOT_START, WorkspaceOption, complain, explained
from sheaf.engine.worker import OBJECTS_A_COLLECTION
from sheaf.errors import SheafError

FIRST_IN_HELP = ("demo", "run", "resume", "watch", "teach", "eval", "parse", "add", "search", "ask")


def build() -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name).register(app)
    app.registered_commands.sort(key=_turn)
    return app


def _turn(command: CommandInfo) -> int:
    name = command.name or getattr(command.callback, "__name__", "")
    return FIRST_IN_HELP.index(name) if name in FIRST_IN_HELP else len(FIRST_IN_HELP)


def _root(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Turn folders of documents into tables. With no command, open the window."""
    if version:
        print(sheaf.__version__)
        raise typer.Exit
    if workspace is not None:
        os.environ["SHEAF_WORKSPACE"] = str(workspace)
    if context.invoked_subcommand is None:
        import_module("sheaf.cli.commands.window").open_window()


def main() -> None:
    gc.set_threshold(OBJECTS_A_COLLECTION)
    for name in ("stdin", "stdout", "stderr"):  # Closed, or never there, as under pythonw.
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Chinese must survive a C locale and a pipe.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with explained():
            build()(prog_name="sheaf")
    except SheafError as error:
        complain(error.message)
        sys.exit(COULD_NOT_START)
