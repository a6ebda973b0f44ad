"""`sheaf`, which opens the window, and `sheaf serve`."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.session import WorkspaceOption, opened

if TYPE_CHECKING:
    from sheaf.server.serving import Server


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="By default, any free port.")
    ] = 0,
    workspace: WorkspaceOption = None,
) -> None:
    """Serve the HTTP API and the view on this computer, with no window."""
    with _server(workspace, port) as server:
        _serve_until_stopped(server)


def open_window() -> None:
    from sheaf.server.window import show_in_browser, show_window

    with _server(None, 0) as server:
        if not show_window(server.address):
            show_in_browser(server.invitation())
            _serve_until_stopped(server)


@contextmanager
def _server(folder: Path | None, port: int) -> Iterator["Server"]:
    from sheaf.server.serving import serving

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        opened(folder) as workspace,
        serving(workspace, port) as server,
        suppress(KeyboardInterrupt),
    ):
        yield server


def _serve_until_stopped(server: "Server") -> None:
    from sheaf.errors import Message
    from sheaf.storage.settings import system_language

    notice = Message(
        "http.serving",
        "Sheaf is running at the address below. Press Ctrl+C to stop it.",
        "Sheaf 正在以下地址运行，按 Ctrl+C 停止。",
    )
    print(notice.text(system_language()), file=sys.stderr)
    print(server.address, flush=True)
    while True:
        time.sleep(3600)  # Unlike waiting on a lock, Ctrl+C ends a sleep on Windows too.
