"""Triggers: setting them, their history, and the call that fires an HTTP trigger."""

import asyncio
from codecs import BOM_UTF8
from decimal import Decimal
from typing import Annotated, Any

import msgspec
from fastapi import Header, Request
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from sheaf.engine.views import Summary
from sheaf.server.router import (
    MOST_JSON_BYTES,
    MOST_UPLOAD_BYTES,
    Opened,
    Router,
    bad_request,
    read_body,
)
from sheaf.workspace.triggers.model import Firing, Trigger, TriggerSpec

router = Router("triggers")

MOST_FILES = 1000  # In one call.

_JSON = msgspec.json.Decoder(float_hook=Decimal)  # An amount keeps its every digit.


@router.get("/triggers")
def triggers(workspace: Opened) -> list[Trigger]:
    return workspace.triggers.all()


@router.post("/triggers")
def add_trigger(workspace: Opened, body: TriggerSpec) -> Trigger:
    return workspace.triggers.save(body)


@router.put("/triggers/{name}")
def change_trigger(workspace: Opened, name: str, body: TriggerSpec) -> Trigger:
    return workspace.triggers.save(body, replacing=name)


@router.delete("/triggers/{name}")
def remove_trigger(workspace: Opened, name: str) -> None:
    workspace.triggers.remove(name)


@router.post("/triggers/{name}/pause")
def pause_trigger(workspace: Opened, name: str) -> None:
    workspace.triggers.pause(name)


@router.post("/triggers/{name}/resume")
def resume_trigger(workspace: Opened, name: str) -> None:
    workspace.triggers.resume(name)


@router.post("/triggers/{name}/dismiss")
def dismiss_failures(workspace: Opened, name: str) -> None:
    workspace.triggers.dismiss(name)


@router.get("/triggers/{name}/history")
def trigger_history(workspace: Opened, name: str, limit: int = 50) -> list[Firing]:
    return workspace.triggers.history(name, limit)


@router.post("/triggers/{name}/call")
async def call_trigger(
    request: Request,
    workspace: Opened,
    name: str,
    file: str | None = None,
    idempotency_key: Annotated[str | None, Header()] = None,
) -> Summary:
    """Start a run and return at once. Follow it at /api/runs/{run} or /api/runs/{run}/events.

    The body is a multipart form of files, or the bytes of the one file named by `file`, or JSON:
    a record, a list of records, or {"records": [...]}.
    """
    files: list[tuple[str, bytes]] = []
    records: list[dict[str, Any]] = []
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        files = await _files(request)
    elif file is not None:
        files = [(file, await read_body(request, MOST_UPLOAD_BYTES))]
    else:
        records = _records(await read_body(request, MOST_JSON_BYTES))

    def call() -> Summary:
        run = workspace.triggers.call(name, files=files, records=records, key=idempotency_key)
        return run.summary

    return await asyncio.to_thread(call)


async def _files(request: Request) -> list[tuple[str, bytes]]:
    body = await read_body(request, MOST_UPLOAD_BYTES)  # The form parser sets no limit on size.

    async def again() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    try:
        async with Request(request.scope, again).form(max_files=MOST_FILES) as form:
            parts = [part for _, part in form.multi_items()]
            files = [(p.filename, await p.read()) for p in parts if isinstance(p, UploadFile)]
    except HTTPException as error:
        raise bad_request(error.detail.rstrip(".")) from None
    named = [(name, data) for name, data in files if name]
    if not named or len(named) < len(parts):
        raise bad_request("each part of the form must be a file with a name")
    return named


def _records(body: bytes) -> list[dict[str, Any]]:
    try:
        sent = _JSON.decode(body.removeprefix(BOM_UTF8).strip() or b"{}")
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise bad_request(f"{error}; a file's bytes need ?file=NAME") from None
    records = sent.get("records", [sent]) if isinstance(sent, dict) else sent
    if isinstance(sent, dict) and "records" in sent and len(sent) > 1:
        raise bad_request('"records" has other keys beside it; put a lone record in a list')
    if not (isinstance(records, list) and records and all(isinstance(r, dict) for r in records)):
        raise bad_request("send a record, or a list of one or more, each a JSON object")
    return records
