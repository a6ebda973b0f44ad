"""Runs: starting, following, stepping and looking back."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Struct

from sheaf.agents.estimate import Estimate
from sheaf.engine.views import Hold, RowView, StepView, Summary
from sheaf.records.record import Record, Status
from sheaf.server.exports import Format, exported
from sheaf.server.router import Opened, Router
from sheaf.server.routes.events import POLL_SECONDS, event, stream
from sheaf.server.routes.workflows import Flow

router = Router("runs")


class Start(Struct, forbid_unknown_fields=True):
    """The input is `files` of the workspace, the rows of the table `source`, or `records`."""

    flow: Flow
    files: list[int] | None = None
    source: int | None = None
    records: list[dict[str, Any]] | None = None
    params: dict[str, Any] = {}
    table: str | None = None
    breakpoints: list[str] = []
    stepping: bool = False
    password: str | None = None  # For protected PDFs. It is not stored.


class Planned(Struct, forbid_unknown_fields=True):
    flow: Flow
    files: list[int]
    params: dict[str, Any] = {}


class Resume(Struct):
    flow: Flow | None = None


class Rerun(Struct):
    node: str
    flow: Flow | None = None


class Proceed(Struct):
    step: bool = False
    fields: dict[str, Any] = {}


@router.get("/runs")
def runs(workspace: Opened, unfinished: bool = False) -> list[Summary]:
    return workspace.runs.unfinished() if unfinished else workspace.runs.history()


@router.post("/runs")
def start_run(workspace: Opened, body: Start) -> Summary:
    """Returns at once."""
    records: Iterable[Record | dict[str, Any]] | None = body.records
    if body.files is not None:
        records = workspace.documents.records(body.files)
    elif body.source is not None:
        records = list(workspace.tables.records(body.source))
    return workspace.runs.start(
        body.flow,
        records=records,
        params=body.params,
        table=body.table,
        breakpoints=body.breakpoints,
        stepping=body.stepping,
        password=body.password,
    ).summary


@router.post("/estimate")
def estimate_run(workspace: Opened, body: Planned) -> Estimate:
    """What a run would spend on models. A few of the files are read, and no model is called."""
    return workspace.agents.estimate(body.flow, files=body.files, params=body.params)


@router.get("/runs/{run}")
def one_run(workspace: Opened, run: str) -> Summary:
    return workspace.runs.get(run).summary


@router.get("/runs/{run}/events")
def follow_run(request: Request, workspace: Opened, run: str) -> StreamingResponse:
    """The run's summary each time that it changes, until the run stops."""
    followed = workspace.runs.get(run)

    async def summaries() -> AsyncIterator[bytes]:
        sent = b""
        while not request.app.state.closing.is_set():
            summary = await asyncio.to_thread(lambda: followed.summary)
            if sent != (sent := event(summary)):
                yield sent
            if summary.state != "running":
                return
            await asyncio.sleep(POLL_SECONDS)

    return stream(summaries())


@router.get("/runs/{run}/rows")
def run_rows(
    workspace: Opened, run: str, status: Status | None = None, offset: int = 0, limit: int = 100
) -> list[RowView]:
    return workspace.runs.get(run).rows(status, offset, limit)


@router.get("/runs/{run}/steps")
def run_steps(
    workspace: Opened,
    run: str,
    item: int | None = None,
    node: str | None = None,
    offset: int = 0,
    limit: int = 100,
) -> list[StepView]:
    return workspace.runs.get(run).steps(item, node, offset, limit)


@router.get("/runs/{run}/export")
def export_run(workspace: Opened, run: str, format: Format = "xlsx") -> Response:
    return exported(workspace.runs.get(run).export, format)


@router.post("/runs/{run}/pause")
def pause(workspace: Opened, run: str) -> None:
    workspace.runs.get(run).pause()


@router.post("/runs/{run}/cancel")
def cancel(workspace: Opened, run: str) -> None:
    workspace.runs.get(run).cancel()


@router.post("/runs/{run}/resume")
def resume(workspace: Opened, run: str, body: Resume) -> Summary:
    """Go on, and retry the failures."""
    return workspace.runs.resume(run, flow=body.flow).summary


@router.post("/runs/{run}/rerun")
def rerun(workspace: Opened, run: str, body: Rerun) -> Summary:
    return workspace.runs.rerun(run, body.node, flow=body.flow).summary


@router.get("/runs/{run}/held")
def held(workspace: Opened, run: str) -> list[Hold]:
    return workspace.runs.get(run).held


@router.post("/runs/{run}/proceed")
def proceed(workspace: Opened, run: str, body: Proceed) -> None:
    workspace.runs.get(run).proceed(body.step, body.fields)


@router.put("/runs/{run}/breakpoints")
def set_breakpoints(workspace: Opened, run: str, body: list[str]) -> None:
    workspace.runs.get(run).set_breakpoints(body)
