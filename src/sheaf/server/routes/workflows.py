"""Workflows, their preflight and their versions."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from sheaf.engine.diff import Change
from sheaf.engine.problems import Problem
from sheaf.engine.versions import Version
from sheaf.engine.workflow import Workflow
from sheaf.errors import SheafError
from sheaf.server.router import Opened, Router
from sheaf.workspace.workflows import NodeOutline, NodeType, WorkflowInfo

router = Router("workflows")

Flow = str | dict[str, Any]  # A name, "name@3", or the workflow itself.


class Draft(Struct):
    flow: Flow


class Preflight(Struct):
    problems: list[Problem]
    outline: dict[str, NodeOutline]


class Pair(Struct):
    before: Flow
    after: Flow


@router.get("/workflows")
def workflows(workspace: Opened) -> list[WorkflowInfo]:
    return workspace.workflows.list()


@router.get("/workflows/{name}")
def one_workflow(workspace: Opened, name: str) -> Workflow:
    """`name@3` is a version."""
    return workspace.workflows.get(name)


@router.post("/workflows")
def save_workflow(workspace: Opened, body: dict[str, Any], name: str | None = None) -> Version:
    return workspace.workflows.save(body, name)


@router.delete("/workflows/{name}")
def delete_workflow(workspace: Opened, name: str) -> None:
    workspace.workflows.delete(name)


@router.put("/workflows/{name}/positions")
def place_nodes(workspace: Opened, name: str, body: dict[str, tuple[float, float]]) -> None:
    workspace.workflows.set_positions(name, body)


@router.get("/workflows/{name}/versions")
def versions(workspace: Opened, name: str) -> list[Version]:
    return workspace.workflows.versions(name)


@router.post("/workflows/{name}/restore")
def restore_version(workspace: Opened, name: str, number: int) -> Version:
    return workspace.workflows.restore(name, number)


@router.post("/shareable")
def shareable(workspace: Opened, body: Draft) -> dict[str, Any]:
    """With its templates and sub-workflows inside, and no credential."""
    return workspace.workflows.shareable(body.flow)


@router.get("/node-types")
def node_types(workspace: Opened) -> list[NodeType]:
    return workspace.workflows.node_types()


@router.post("/preflight")
def preflight(workspace: Opened, body: Draft) -> Preflight:
    outline = {}
    with suppress(SheafError):  # A workflow too broken to outline has problems that say why.
        outline = workspace.workflows.outline(body.flow)
    return Preflight(workspace.workflows.check(body.flow), outline)


@router.post("/diff")
def diff(workspace: Opened, body: Pair) -> list[Change]:
    return workspace.workflows.diff(body.before, body.after)
