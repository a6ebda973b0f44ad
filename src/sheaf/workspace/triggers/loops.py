"""Finds triggers that would set themselves off, alone or through others."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from sheaf.errors import SheafError
from sheaf.workspace.triggers.job import Job, job_of
from sheaf.workspace.triggers.model import TriggerSpec

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace


class LoopError(SheafError):
    """The trigger feeds itself."""


def check_no_loop(
    workspace: "Workspace", spec: TriggerSpec, job: Job, others: Sequence[TriggerSpec]
) -> None:
    unvisited = {other.name: other for other in others}
    waiting = deque([([spec.name], job)])
    while waiting:
        chain, last = waiting.popleft()
        if _feeds(last, spec):
            route = " → ".join([*chain, spec.name])
            raise LoopError(
                "trigger.loop",
                f"The trigger '{spec.name}' would set itself off without end ({route})."
                " Write its rows to another table, or have it wait for approved rows.",
                f"触发器“{spec.name}”会不断触发自己（{route}）。"
                "请把结果写入另一个表格，或改为在行被确认后触发。",
            )
        for other in [other for other in unvisited.values() if _feeds(last, other)]:
            del unvisited[other.name]
            with suppress(SheafError):  # One that cannot run sets nothing off.
                waiting.append(([*chain, other.name], job_of(workspace, other)))


def _feeds(job: Job, spec: TriggerSpec) -> bool:
    """Only a person approves a row, so that closes no loop."""
    if spec.kind == "row":
        return spec.event == "added" and spec.source in job.tables
    return spec.kind == "http" and spec.name in job.calls
