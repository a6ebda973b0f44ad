"""One execution of a node, as the node sees it."""

import asyncio
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar

from sheaf.engine.names import FILE, TODAY, Outside
from sheaf.engine.node import Result
from sheaf.engine.plan import Ending, Planned
from sheaf.engine.pool import compute_on
from sheaf.engine.state import State
from sheaf.engine.store import encode
from sheaf.engine.workflow import NodeSpec
from sheaf.records.record import Fields
from sheaf.records.schema import Schema

if TYPE_CHECKING:
    from sheaf.engine.walk import Walk

T = TypeVar("T")


class Execution(Outside):
    def __init__(self, walk: "Walk", planned: Planned, state: State, after: str) -> None:
        super().__init__(walk.plan.variables, walk.runtime.setup.today)
        self.walk = walk
        self.planned = planned
        self.state = state
        self.after = after
        self.path = walk.prefix + planned.spec.id
        self.digest = sha256(planned.digest + state.digest + walk.pages).digest()[:16]
        self.overlay: Fields = walk.overlay if planned.index == 0 else {}
        self.edit: Fields = {}  # What a person changed in its input.
        self.started = 0.0
        self.tries = 0
        self.computed = False
        self.worked = planned.body is None  # A container works only if a step inside it does.
        self.page: tuple[int, int] | None = None
        self.deadline: asyncio.Timeout | None = None
        self.group: Sequence[tuple[str, str]] = ()  # Key and origin of each that it stands for.
        self._computing = 0
        self._time_left = 0.0

    @property
    def run(self) -> str:
        return str(self.walk.runtime.store.run)

    @property
    def identity(self) -> str:
        return self.walk.runtime.identity(self.walk.item.number, self.walk.part, self.path)

    @property
    def retrying(self) -> NodeSpec:
        """Its own node if that has retries, else the nearest around it that has."""
        spec, container = self.planned.spec, self.walk.container
        return spec if spec.retries or container is None else container.retrying

    @property
    def key(self) -> str:
        reruns = self.walk.runtime.setup.reruns.get(self.planned.path.partition("/")[0], 0)
        inputs = (self.identity, reruns, self.digest, self.edit, self.stamps())
        return sha256(encode(inputs)).hexdigest()[:32]

    @property
    def keys(self) -> Sequence[str]:
        return [key for key, _ in self.group] or [self.identity]

    @property
    def origins(self) -> Sequence[str]:
        return [origin for _, origin in self.group] or [self.walk.item.digest.hex()]

    @property
    def table(self) -> str:
        return self.walk.runtime.setup.table

    @property
    def schema(self) -> Schema:
        return self.planned.upstream

    @property
    def allowed_hosts(self) -> frozenset[str]:
        return self.walk.runtime.allowed_hosts

    def stamp(self, name: str) -> str:
        """A digest of the present value of something in `looked`."""
        value: Any = self._variables.get(name)
        if name == TODAY:
            value = self._today
        elif name == FILE and (source := self.state.record.source):
            value = source.file, source.member
        return sha256(encode(value)).hexdigest()[:16]

    def stamps(self) -> bytes | None:
        if not self.looked:
            return None
        return encode({name: self.stamp(name) for name in sorted(self.looked)})

    def depend_on(self, result: Result) -> None:
        """Add what the result says that it depends on to what the step was seen to look at."""
        if result.dated is not None:
            (self.looked.add if result.dated else self.looked.discard)(TODAY)
        if result.reason is not None and (source := self.state.record.source):
            name = (source.member or source.file).rpartition("/")[2]
            if name in result.reason.en:
                self.looked.add(FILE)

    async def compute(self, function: Callable[..., T], *args: Any) -> T:
        self.computed = True
        executor = self.walk.runtime.executor
        # Waiting for a worker must not count, or one hung file would time out those behind it.
        # The limit applies to each call instead.
        self._count_computing(1)
        try:
            return await compute_on(executor, function, *args, seconds=self.planned.spec.timeout)
        finally:
            self._count_computing(-1)

    def _count_computing(self, change: int) -> None:
        before, self._computing = self._computing, self._computing + change
        if self.deadline is None or self.deadline.expired():
            return
        now = asyncio.get_running_loop().time()
        if not before:
            self._time_left = (self.deadline.when() or now) - now
            self.deadline.reschedule(None)
        elif not self._computing:
            self.deadline.reschedule(now + self._time_left)

    def progress(self, page: int, pages: int) -> None:
        self.page = page, pages
        item = self.walk.item
        self.walk.runtime.monitor.publish("page", item, self.path, None, page, pages)

    async def enter(self, turn: int | None, fields: Fields) -> Sequence[Ending]:
        return await self.walk.inside(self, turn, fields).run()
