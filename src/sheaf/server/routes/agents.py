"""Agents, run by hand on documents or rows."""

from typing import Any

from msgspec import Struct

from sheaf.agents.envelope import Envelope
from sheaf.records.record import Record
from sheaf.server.router import Opened, Router
from sheaf.workspace.agents import AgentInfo

router = Router("agents")


class Task(Struct):
    settings: dict[str, Any]
    files: list[int] = []
    table: int | None = None
    rows: list[int] = []


@router.get("/agents")
def agents(workspace: Opened) -> list[AgentInfo]:
    return workspace.agents.all()


@router.get("/agents/schema")
def agent_schema(workspace: Opened, agent: str) -> dict[str, Any]:
    return workspace.agents.schema(agent)


@router.post("/agents/run")
def run_agent(workspace: Opened, body: Task) -> list[Envelope]:
    """Nothing is written until a result is accepted."""
    return workspace.agents.run(body.settings, files=body.files, table=body.table, rows=body.rows)


@router.get("/agents/result")
def agent_result(workspace: Opened, task: str) -> list[Record]:
    return workspace.agents.result(task)


@router.post("/agents/accept")
def accept(workspace: Opened, body: list[str]) -> list[str]:
    """Takes the envelopes' task ids, and gives the names of the tables that were written."""
    return workspace.agents.accept(body)


@router.post("/agents/workflow")
def as_workflow(workspace: Opened, body: list[dict[str, Any]]) -> dict[str, Any]:
    return workspace.agents.as_workflow(body)
