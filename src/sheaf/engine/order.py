"""Items overtake each other, but reach ordered steps in the order of their input."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Generic, TypeVar

A = TypeVar("A")
R = TypeVar("R")
Place = tuple[int, str]  # The item's number, and its part.

# While more are on their way, a small group waits for them: each group costs a commit.
LINGER_SECONDS = 0.08
FULL_GROUP = 64


class Gate(Generic[A, R]):
    """Lets through, as one group, all that have no earlier item still on its way."""

    def __init__(
        self,
        perform: Callable[[Sequence[A]], Awaitable[Sequence[R]]],
        spawn: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        self._perform = perform
        self._spawn = spawn
        self._line: list[Place] = []
        self._expected: set[Place] = set()
        self._arrived: dict[Place, tuple[A, asyncio.Future[R]]] = {}
        self._draining = False

    def expect(self, place: Place) -> None:
        heapq.heappush(self._line, place)
        self._expected.add(place)

    def leave(self, place: Place) -> None:
        """It has arrived, or it never will."""
        self._expected.discard(place)
        if not self._draining and self._line and self._line[0] not in self._expected:
            self._draining = True
            self._spawn(self._drain())

    def enter(self, place: Place, arrival: A) -> asyncio.Future[R]:
        answer: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._arrived[place] = arrival, answer
        self.leave(place)
        return answer

    async def _drain(self) -> None:
        while self._line and self._line[0] not in self._expected:
            if self._expected and 0 < len(self._arrived) < FULL_GROUP:
                await asyncio.sleep(LINGER_SECONDS)
            if not (group := self._ready()):
                continue
            results = await self._perform([arrival for arrival, _ in group])
            for (_, answer), result in zip(group, results, strict=True):
                if not answer.done():
                    answer.set_result(result)
        self._draining = False

    def _ready(self) -> list[tuple[A, asyncio.Future[R]]]:
        group = []
        while self._line and self._line[0] not in self._expected:
            if arrived := self._arrived.pop(heapq.heappop(self._line), None):
                group.append(arrived)
        return group


class Turns:
    """An item's turn comes when every earlier one has ended."""

    def __init__(self) -> None:
        self._turns: dict[int, asyncio.Event] = {}

    def join(self, number: int) -> None:
        self._turns[number] = asyncio.Event()
        self._call_first()

    def leave(self, number: int) -> None:
        del self._turns[number]
        self._call_first()

    async def wait(self, number: int) -> None:
        await self._turns[number].wait()

    def _call_first(self) -> None:
        if self._turns:
            next(iter(self._turns.values())).set()
