"""One record's way through a graph: Kahn's ready queue, with branches not taken pruned."""

import asyncio
from collections.abc import Sequence
from copy import copy

from msgspec.structs import replace

from sheaf.engine.graph import members
from sheaf.engine.node import ERROR, OK, UNKNOWN, Result
from sheaf.engine.order import Place
from sheaf.engine.plan import Ending, Plan
from sheaf.engine.runtime import Runtime
from sheaf.engine.state import HALTING, State, advanced, as_part, caught, part_name
from sheaf.engine.step import Execution
from sheaf.engine.store import Item
from sheaf.errors import Message
from sheaf.records.record import Fields, Status


class Walk:
    """A node is ready when each edge into it is live or pruned, and at least one is live.

    A step that stops its item, splits it or waits for the batch settles none of its edges, so no
    join below it starts, while branches that do not depend on it run to their ends.
    """

    def __init__(self, runtime: Runtime, plan: Plan, item: Item, start: State) -> None:
        self.runtime = runtime
        self.plan = plan
        self.item = item
        self.part = ""
        self.pages = b""  # Parts of one file differ in their steps' keys by this.
        self.prefix = ""
        self.overlay: Fields = {}
        self.container: Execution | None = None
        self._start = start
        self._source = start.record.source
        self._unsettled = plan.degrees.copy()
        self._live: dict[int, tuple[int, ...]] = {}
        self._results: dict[int, Result] = {}
        self._states: dict[int, State] = {}
        self._stops: list[int] = []
        self._splits: dict[int, tuple[State, Result]] = {}
        self._waiting = False
        self._tokens = 0

    @property
    def place(self) -> Place:
        return self.item.number, self.part

    def inside(self, container: Execution, turn: int | None, fields: Fields) -> "Walk":
        assert container.planned.body is not None
        start = advanced(container.state, Result(fields), self._source)
        walk = Walk(self.runtime, container.planned.body, self.item, replace(start, seen=0))
        walk.part, walk.pages = self.part, self.pages
        walk.prefix = f"{container.path}/" if turn is None else f"{container.path}[{turn}]/"
        walk.overlay = container.overlay | container.edit | fields
        walk.container = container
        return walk

    def note_work(self, worked: bool) -> None:
        if worked and self.container is not None:
            self.container.worked = True

    async def run(self) -> list[Ending]:
        """Its rows, in order. There are none if it waits for a batch step."""
        return await self._finish([0])

    async def _finish(self, ready: Sequence[int]) -> list[Ending]:
        await self._follow(ready)
        endings = []
        if self._splits and not self._waiting:
            return await self._split()
        if not self._waiting:
            state = self._merged(sorted(self._states, reverse=True))
            if self._stops:
                state = await self._collect(state)
            stop = self.prefix + self.plan.nodes[min(self._stops)].spec.id if self._stops else None
            endings = [Ending(state.record, self.part, state.rank, stop, self._tokens)]
        self.item.waiting |= self._waiting
        self._leave()
        return endings

    def _leave(self) -> None:
        if self.container is None:
            for gate in self.runtime.gates.values():
                gate.leave(self.place)

    async def _follow(self, ready: Sequence[int]) -> None:
        while len(ready) == 1:
            index = ready[0]
            sources = self._live.get(index, ())
            state = self._merged(sources)
            result = await self._take(index, state, sources)
            ready = () if result is None else self._settle(index, state, result)
        if ready:
            await asyncio.gather(*(self._follow([index]) for index in ready))

    async def _take(self, index: int, state: State, sources: Sequence[int]) -> Result | None:
        nodes = self.plan.nodes
        after = "\n".join([self.prefix + nodes[source].spec.id for source in sources])
        if not sources and self.container is not None:
            after = self.container.after
        result = await self.runtime.take(Execution(self, nodes[index], state, after))
        if result is None:
            self._waiting = True
        elif result.usage is not None:
            self._tokens += result.usage.tokens
        return result

    def _merged(self, sources: Sequence[int]) -> State:
        """The first source's state, with what only the others have seen laid over it."""
        if not sources:
            return self._start
        state = self._states[sources[0]]
        if len(sources) > 1:
            seen = 0
            for source in sources:
                seen |= self._states[source].seen
            for index in members(seen & ~state.seen):
                state = advanced(state, self._results[index], self._source, 1 << index)
        return state

    def _settle(self, index: int, state: State, result: Result) -> list[int]:
        """Record a result, and give the nodes that it makes ready."""
        if result.parts:
            self._splits[index] = state, result
            return []
        routes = self.plan.graph.routes[index]
        stops = result.verdict in HALTING
        if result.verdict is Status.FAILED and ERROR in routes:
            result, stops = caught(result), False
        elif result.outcome == UNKNOWN and UNKNOWN in routes:
            result = result if result.verdict else replace(result, reason=None)
        elif result.outcome == UNKNOWN and not stops and (None not in routes and OK not in routes):
            reason = result.reason or _undecided(self.plan.nodes[index].path)
            result, stops = replace(result, verdict=Status.REVIEW, reason=reason), True
        self._results[index] = result
        self._states[index] = advanced(state, result, self._source, 1 << index)
        if stops:
            self._stops.append(index)
            return []
        ways = (routes.get(key) for key in (None, result.outcome, OK))
        return self._open(index, next((way for way in ways if way is not None), ()))

    def _open(self, index: int, taken: Sequence[int]) -> list[int]:
        for target in taken:
            self._live[target] = tuple(sorted((*self._live.get(target, ()), index)))
        ready: list[int] = []
        settled = [index]
        while settled:
            for target in self.plan.graph.successors[settled.pop()]:
                self._unsettled[target] -= 1
                if not self._unsettled[target]:
                    (ready if target in self._live else settled).append(target)
        return ready

    async def _collect(self, state: State) -> State:
        """Give an item that stopped early to the tables and exports it would surely have met."""
        inevitable = 0
        for stop in self._stops:
            inevitable |= self.plan.graph.inevitable[stop]
        sources = sorted(self._states, reverse=True)
        for index in members(inevitable):
            if state.record.status in self.plan.nodes[index].contract.collects:
                if (result := await self._take(index, state, sources)) is None:
                    break
                if result.verdict is Status.FAILED and state.record.verdict is not Status.FAILED:
                    self._stops = [index]
                elif result.verdict is not None:  # A person has overruled it in the table.
                    state = replace(state, record=replace(state.record, verdict=None, reason=None))
                state = advanced(state, result, self._source)
        return state

    async def _split(self) -> list[Ending]:
        index = min(self._splits)
        state, result = self._splits.pop(index)
        branches = []
        for number, part in enumerate(result.parts):
            branch = self._branch(number)
            change, branch._source = as_part(result, part, self._source)
            branch.pages = repr(branch._source and branch._source.pages).encode()
            branches.append((branch, branch._settle(index, state, change)))
        self._leave()
        if self.container is not None or self.runtime.turns is not None:
            endings = [await branch._finish(ready) for branch, ready in branches]
        else:
            endings = await asyncio.gather(*(branch._finish(ready) for branch, ready in branches))
        return [ending for several in endings for ending in several]

    def _branch(self, number: int) -> "Walk":
        branch = copy(self)
        branch.part = part_name(self.part, number)
        branch._unsettled, branch._live = self._unsettled.copy(), self._live.copy()
        branch._results, branch._states = self._results.copy(), self._states.copy()
        branch._stops, branch._splits = self._stops.copy(), self._splits.copy()
        if self.container is None:
            for gate in self.runtime.gates.values():
                gate.expect(branch.place)
        return branch


def _undecided(node: str) -> Message:
    return Message(
        "step.unknown",
        f"'{node}' could not decide, as a value is missing. Check this row.",
        f"因缺少数据，“{node}”无法判断。请核对此行。",
    )
