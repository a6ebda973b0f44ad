"""The HTTP application: the API under /api/, and the view."""

import mimetypes
import secrets
import sqlite3
import threading
from functools import cache
from pathlib import Path
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.server.guard import NO_TOKEN, refusal
from sheaf.server.openapi import describe, routers
from sheaf.server.router import TooLargeError, bad_request
from sheaf.storage.database import explain
from sheaf.workspace.workspace import Workspace

VIEW = Path(__file__).with_name("static")

UNEXPECTED = Message(
    "http.unexpected",
    "Sheaf met a fault of its own; your data is safe. The details are in its terminal.",
    "Sheaf 内部出错，数据未受影响。详情见终端输出。",
)


def create_app(workspace: Workspace, token: str) -> FastAPI:
    """It checks nothing itself: serve it behind `Guard`."""
    for area in ("documents", "tables", "templates", "workflows", "runs", "agents", "models"):
        getattr(workspace, area)  # Built now, or two requests at once might each build one.
    app = FastAPI(openapi_url=None)
    app.state.workspace = workspace
    app.state.closing = threading.Event()
    app.state.invitations = set()
    for router in routers():
        app.include_router(router)
    described = cache(describe)

    @app.get("/api/openapi.json")
    def openapi() -> Response:
        return JSONResponse(described())

    @app.get("/open/{code}")
    async def accept_invitation(code: str) -> Response:
        if code not in app.state.invitations:
            return refusal(401, NO_TOKEN)
        app.state.invitations.remove(code)
        return RedirectResponse(f"/#token={quote(token, safe='')}", 303)

    for kind in (SheafError, RequestValidationError, HTTPException, OverflowError, Exception):
        app.add_exception_handler(kind, _explained)
    mimetypes.add_type("text/javascript", ".js")  # The Windows registry may say text/plain.
    app.mount("/", StaticFiles(directory=VIEW, html=True, check_dir=False))
    return app


def invite(app: FastAPI) -> str:
    """A path that gives the token once: other users can read a browser's command line."""
    code = secrets.token_urlsafe()
    app.state.invitations.add(code)
    return f"/open/{code}"


async def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, sqlite3.Error):
        error = explain(error, request.app.state.workspace.services.database.path) or error
    match error:
        case NotFoundError():
            return refusal(404, error.message)
        case TooLargeError():
            return refusal(413, error.message)
        case SheafError():
            return refusal(400, error.message)
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
            return refusal(400, bad_request("; ".join(faults)).message)
        case OverflowError():
            return refusal(400, bad_request("a number is too large").message)
        case HTTPException():
            route = f"{request.method} {request.url.path}"
            en = f"There is no {route}. /api/openapi.json lists the routes."
            zh = f"没有 {route} 这个接口。全部接口见 /api/openapi.json。"
            return refusal(error.status_code, Message("http.no_route", en, zh))
    return refusal(500, UNEXPECTED)
