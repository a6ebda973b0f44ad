"""`sheaf`, which opens the window, and `sheaf serve`."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.session import WorkspaceOption, complain, opened
from sheaf.errors import Message

if TYPE_CHECKING:
    from sheaf.server.serving import Server

SERVING = Message(
    "http.serving",
    "Running at the address below. Press Ctrl+C to stop.",
    "正在以下地址运行，按 Ctrl+C 停止。",
)
NO_WINDOW = Message(
    "window.none",
    "No window can open here, so use the browser. On Linux the window needs the extra `qt`.",
    "此处无法打开独立窗口，请使用浏览器。在 Linux 上，独立窗口需要安装 `qt` 附加组件。",
)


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
            complain(NO_WINDOW)
            show_in_browser(server.invitation())
            _serve_until_stopped(server)


@contextmanager
def _server(folder: Path | None, port: int) -> Iterator["Server"]:
    from sheaf.server.serving import serving

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        opened(folder) as workspace,
        workspace.index,
        serving(workspace, port) as server,
        workspace.triggers.active(),
        suppress(KeyboardInterrupt),
    ):
        yield server


def _serve_until_stopped(server: "Server") -> None:
    complain(SERVING)
    print(server.address, flush=True)
    while True:
        time.sleep(0.25)  # Short: a signal that lands on another thread does not end a sleep.
