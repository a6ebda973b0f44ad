"""What a node type implements, and what the engine gives it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

from sheaf.errors import Message, SheafError
from sheaf.records.record import Fields, Record, Status
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Data

T = TypeVar("T")

OK = "ok"  # The outcome of a step that names none.
ERROR = "error"  # Taken, if it is wired, by a step that has failed.
UNKNOWN = "unknown"  # If it is not wired, the item stops there for review.


class StopRun(SheafError):
    """Raised by a node to pause the whole run, as at a budget. Resuming repeats the step."""


class NodeConfig(BaseModel):
    """A node's settings. Its JSON schema makes the window's form."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def setting(title_zh: str, en: str, zh: str, default: Any = ..., **limits: Any) -> Any:
    """A Pydantic `Field` whose form reads well in both languages."""
    chinese: dict[str, Any] = {"zh": title_zh, "description_zh": zh}
    return Field(default, description=en, json_schema_extra=chinese, **limits)


C = TypeVar("C", bound=NodeConfig)


class Contract(Struct, frozen=True):
    """What a node needs and gives, known before any item runs."""

    requires: tuple[Column, ...] = ()
    provides: Schema = Schema()
    outcomes: tuple[str, ...] = ()  # The keys that its `next` may map.
    # False for a node with effects, or one that reads tables: it is not reused across runs.
    reusable: bool = True
    # A digest of all else that can change the result, such as a template or a model's name.
    reads: str = ""
    # "each": one item at a time, in any order. "ordered": groups of items, in input order.
    # "batch": all items at once. The last two call `run_all`.
    mode: Literal["each", "ordered", "batch"] = "each"
    problems: tuple[Message, ...] = ()  # Preflight errors that only the node can find.
    warnings: tuple[Message, ...] = ()
    # The names in its rules and text templates: each must be a field upstream, or a variable.
    references: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()  # Those of `references` that it computes with as numbers.
    documents: bool = False  # It reads the item's file, so the run's inputs must be files.
    open: bool = False  # It may set fields beyond `provides`.
    final: bool = False  # Nothing may follow it.
    decides: bool = False  # It exists to branch, so its `next` must be a map.
    # Items that end early with one of these statuses still come here, if all their paths would.
    collects: tuple[Status, ...] = ()
    urls: tuple[str, ...] = ()  # Addresses that it is known to call, whose hosts must be allowed.
    concurrency: int | None = None  # The most items in it at once.


class Usage(Struct, frozen=True, omit_defaults=True):
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0


class Result(Struct, frozen=True, omit_defaults=True):
    """What one step changes in its record."""

    fields: Fields = {}
    items: tuple[Fields, ...] | None = None
    verdict: Status | None = None  # SKIPPED and FAILED end the item's path.
    reason: Message | None = None
    outcome: str | None = None
    parts: tuple[Record, ...] = ()  # The item is several documents: these go on in its place.
    usage: Usage | None = None
    trace: Data = None  # For whoever inspects the step, such as an agent's envelope.
    # False if a passing fault, such as a dead server, shaped it: a later run tries again.
    reusable: bool = True
    # Whether another reference date could change it. None: it could if `step.today` was read.
    dated: bool | None = None
    rank: int | None = None  # The row's place in the job's own order, lowest first.


class Step(Protocol):
    """One execution of a node."""

    @property
    def run(self) -> str: ...

    @property
    def key(self) -> str:
        """The same whenever this step is attempted again within its run."""

    @property
    def keys(self) -> Sequence[str]:
        """One for each record of `run_all`: names its run, item and node, whatever its values."""

    @property
    def origins(self) -> Sequence[str]:
        """Beside `keys`: a hash of the item as it came in, which is the same in every run."""

    @property
    def table(self) -> str:
        """The run's table: the one asked for, else the workflow's name."""

    @property
    def schema(self) -> Schema:
        """What the nodes upstream provide."""

    @property
    def allowed_hosts(self) -> frozenset[str]: ...

    @property
    def variables(self) -> Mapping[str, Data]:
        """The workflow's parameters and the workspace's variables.

        The step depends on those that it looks up, and on no others.
        """

    def names(self, record: Record) -> Mapping[str, Any]:
        """What rules and text templates see: typed fields, variables, `items`, `file`, `today`."""

    @property
    def today(self) -> date:
        """The reference date, fixed at the run's start."""

    async def compute(self, function: Callable[..., T], *args: Any) -> T:
        """Call a module-level function in a worker process."""

    def progress(self, page: int, pages: int) -> None: ...


class Node(ABC, Generic[C]):
    """Built once for a run, so it can hold what it read at the run's start."""

    version: ClassVar[int] = 1  # Raise it when the same input would give another result.
    Config: ClassVar[type[NodeConfig]]
    # Settings, at any depth, that it evaluates itself for each item. In all the others,
    # `{{ parameter }}` is filled in before the node is built.
    rendered: ClassVar[tuple[str, ...]] = ()
    label: ClassVar[Message | None] = None  # Its name in the window's palette.

    def __init__(self, config: C) -> None:
        self.config = config

    @abstractmethod
    def contract(self, upstream: Schema) -> Contract:
        """Called once, before any step, with what the nodes upstream provide."""

    async def run(self, record: Record, step: Step) -> Result:
        raise NotImplementedError

    async def run_all(self, records: Sequence[Record], step: Step) -> Sequence[Result]:
        return [await self.run(record, step) for record in records]

    async def close(self) -> None:
        """Called when its run stops, to release connections and processes."""
