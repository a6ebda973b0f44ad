"""What the four agents have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from sheaf.agents.envelope import Envelope, Outcome, plain
from sheaf.agents.spec import AgentSpec
from sheaf.engine.node import Contract, Result, Step
from sheaf.records.record import Record, Status
from sheaf.records.schema import Schema
from sheaf.records.value import Data

if TYPE_CHECKING:
    from sheaf.fields.learning.store import Layouts
    from sheaf.fields.store import Templates
    from sheaf.library.library import Library


class Desk(Protocol):
    """The parts of a workspace that agents work with."""

    @property
    def library(self) -> "Library": ...

    @property
    def templates(self) -> "Templates": ...

    @property
    def layouts(self) -> "Layouts": ...


@dataclass
class Task:
    """One agent's work on one record. It gathers what the envelope will tell."""

    record: Record
    step: Step
    input: dict[str, Data] = field(default_factory=dict)
    context: dict[str, Data] = field(default_factory=dict)


class Agent(ABC):
    def __init__(self, spec: AgentSpec, desk: Desk) -> None:
        self.spec = spec
        self.desk = desk

    @abstractmethod
    def contract(self, upstream: Schema) -> Contract: ...

    @abstractmethod
    async def work(self, task: Task) -> Result: ...

    async def run(self, record: Record, step: Step) -> Result:
        """Do the work. The result's trace is the envelope."""
        task = Task(record, step)
        if record.source is not None:
            task.input["file"] = record.source.file
        result = await self.work(task)
        output = plain(result.fields)
        if result.parts:
            output = {"documents": len(result.parts)}
        envelope = Envelope(
            step.key, task.input, task.context, output, _outcome(result), result.reason
        )
        return replace(result, trace=envelope.as_json())


def _outcome(result: Result) -> Outcome:
    if result.verdict is Status.FAILED:
        return "failed"
    if result.verdict is Status.SKIPPED:
        return "skipped"
    made = Record(result.fields, result.items or (), verdict=result.verdict)
    return "review" if made.status is Status.REVIEW else "done"
