"""A workflow made ready to run: its nodes built, and their contracts known."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from msgspec import Struct

from sheaf.engine.graph import Graph
from sheaf.engine.node import C, Contract, Node, Result, Step
from sheaf.engine.problems import Problem
from sheaf.engine.workflow import NodeSpec, Workflow
from sheaf.records.record import Fields, Record
from sheaf.records.schema import Schema
from sheaf.records.value import Data


@dataclass(frozen=True, eq=False, slots=True)
class Planned:
    index: int
    path: str  # Its id, after those of the loops and sub-workflows around it.
    spec: NodeSpec
    node: Node[Any] | None  # None if it could not be built, which preflight reports.
    contract: Contract
    upstream: Schema
    digest: bytes  # Of all that makes it this computation, and nothing else.
    body: "Plan | None" = None


@dataclass(eq=False)
class Plan:
    graph: Graph
    variables: Mapping[str, Data]
    nodes: list[Planned] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    provides: Schema = field(default_factory=Schema)
    mentions: set[str] = field(default_factory=set)  # Every name that a node refers to.

    def everywhere(self) -> Iterator[Planned]:
        for planned in self.nodes:
            yield planned
            if planned.body is not None:
                yield from planned.body.everywhere()

    @property
    def open(self) -> bool:
        return any(planned.contract.open for planned in self.nodes)

    @property
    def documents(self) -> bool:
        return any(planned.contract.documents for planned in self.everywhere())

    @cached_property
    def degrees(self) -> list[int]:
        return [len(predecessors) for predecessors in self.graph.predecessors]


class Ending(Struct, frozen=True):
    """A record that has gone as far as it will."""

    record: Record
    part: str = ""
    rank: int | None = None
    node: str | None = None  # Where it stopped, if it ended early.
    tokens: int = 0


class Body(Struct, frozen=True):
    workflow: Workflow
    gets: Schema = Schema()  # The fields that the container adds for it.
    params: dict[str, Any] | None = None  # None: it shares the parameters of the one around it.


class Inside(Step, Protocol):
    @property
    def path(self) -> str: ...

    async def enter(self, turn: int | None, fields: Fields) -> Sequence[Ending]:
        """Pass the record, with `fields` laid over it, through the body. Each step is durable."""


class Container(Node[C]):
    """A node with a graph inside it. `plan` is set before `contract` is called."""

    plan: Plan

    @abstractmethod
    def body(self, upstream: Schema) -> Body: ...

    @abstractmethod
    async def run_inside(self, record: Record, step: Inside) -> Result: ...


def additions(before: Fields, after: Fields) -> Fields:
    """The fields that a body set, even to the value that they had."""
    return {name: value for name, value in after.items() if value is not before.get(name)}
