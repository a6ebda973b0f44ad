"""What people and programs are told about a run. All of it turns into JSON as it is."""

from typing import Literal

from msgspec import Struct, field

from sheaf.engine.node import Result, Usage
from sheaf.errors import Message
from sheaf.records.record import Record, Status

# "interrupted": its process died. "aborted": an item failed under `on_error: abort`.
RunState = Literal["running", "paused", "interrupted", "finished", "aborted", "cancelled"]
StepState = Literal["ran", "reused", "failed"]


class NodeCounts(Struct):
    running: int = 0
    ran: int = 0
    reused: int = 0  # From another run, or from before this one was resumed.
    failed: int = 0


class Activity(Struct, frozen=True):
    item: int
    file: str | None
    node: str
    page: int | None = None
    pages: int | None = None


class Hold(Struct, frozen=True):
    """A step that waits at a breakpoint."""

    item: int
    node: str
    input: Record


class Progress(Struct):
    total: int = 0  # Inputs found so far. One that splits gives several rows.
    ended: int = 0
    items: dict[str, int] = field(default_factory=lambda: {status.value: 0 for status in Status})
    nodes: dict[str, NodeCounts] = {}
    model: Usage = Usage()
    seconds: float = 0.0  # Since it was started, or last resumed.
    active: tuple[Activity, ...] = ()


class Summary(Struct, frozen=True):
    run: str
    workflow: str
    table: str
    state: RunState
    reason: Message | None
    started: float
    ended: float | None
    seconds: float
    total: int
    finished: int
    items: dict[str, int]
    steps: dict[str, int]
    model: dict[str, float]
    nodes: dict[str, NodeCounts]
    active: tuple[Activity, ...]

    @property
    def complete(self) -> bool:
        """Whether resuming would have nothing to do."""
        return self.state == "finished" and not self.items[Status.FAILED]


class Event(Struct, frozen=True, omit_defaults=True):
    number: int  # Rises by one: a gap tells a slow listener that it has missed some.
    kind: Literal["start", "page", "step", "hold", "item", "run"]
    item: int | None = None
    file: str | None = None
    node: str | None = None
    state: str | None = None  # The step's, the row's or the run's.
    page: int | None = None
    pages: int | None = None


class RowView(Struct, frozen=True):
    item: int  # Its input's place in the run, from 1.
    status: Status
    node: str | None  # Where it stopped, if it ended early.
    record: Record


class StepView(Struct, frozen=True):
    item: int
    node: str
    state: StepState
    input: Record
    output: Result
    error: Message | None
    started: float
    seconds: float
    tries: int
