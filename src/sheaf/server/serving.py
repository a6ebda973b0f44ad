"""Runs the application on loopback, in a thread."""

import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from sheaf.errors import SheafError
from sheaf.server.app import create_app, invite
from sheaf.server.guard import Guard
from sheaf.workspace.workspace import Workspace

LOOPBACK = "127.0.0.1"
SECONDS_TO_FINISH = 2  # For requests under way when the server stops.


@dataclass(frozen=True)
class Server:
    origin: str
    token: str
    app: FastAPI

    @property
    def address(self) -> str:
        """Opens the view. The token is in the fragment, which no request or log carries."""
        return f"{self.origin}/#token={quote(self.token, safe='')}"

    def invitation(self) -> str:
        """An address that opens the view once."""
        return self.origin + invite(self.app)


@contextmanager
def serving(workspace: Workspace, port: int = 0) -> Iterator[Server]:
    token = os.environ.get("SHEAF_TOKEN", "").strip() or secrets.token_urlsafe()
    app = create_app(workspace, token)
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        config = uvicorn.Config(
            Guard(app, token, port),
            log_level="warning",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield Server(f"http://{LOOPBACK}:{port}", token, app)
        finally:
            app.state.closing.set()
            server.should_exit = True
            thread.join()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SheafError(
            "http.port",
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port.",
            f"无法使用端口 {port}（{error.strerror}）。请用 --port 指定其他端口。",
        ) from None
    # Connections inherit this. Without it each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
