"""Breakpoints and single steps. The run's own thread waits; any other may let it go on."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import Future

from sheaf.engine.views import Hold
from sheaf.errors import SheafError
from sheaf.records.record import Fields


class Debugger:
    def __init__(self, breakpoints: Iterable[str] = (), *, stepping: bool = False) -> None:
        self.breakpoints = frozenset(breakpoints)
        self.stepping = stepping
        self._holds: list[tuple[Hold, Future[Fields]]] = []

    @property
    def active(self) -> bool:
        return self.stepping or bool(self.breakpoints)

    @property
    def held(self) -> list[Hold]:
        return [hold for hold, released in list(self._holds) if not released.done()]

    async def hold(self, hold: Hold) -> Fields:
        """Wait to be let go, and give the fields that were edited meanwhile."""
        entry: tuple[Hold, Future[Fields]] = (hold, Future())
        self._holds.append(entry)
        try:
            return await asyncio.wrap_future(entry[1])
        finally:
            self._holds.remove(entry)

    def proceed(self, edited: Fields, *, step: bool) -> None:
        """Let the first held step go on; unless stepping, those on parallel branches too."""
        waiting = [entry for entry in list(self._holds) if not entry[1].done()]
        if not waiting:
            raise not_held()
        was_stepping, self.stepping = self.stepping, step
        waiting[0][1].set_result(edited)
        if was_stepping and not step:
            for _, released in waiting[1:]:
                released.set_result({})


def not_held() -> SheafError:
    return SheafError(
        "run.not_held",
        "The run is not waiting at a breakpoint. Set one, and start it from here.",
        "运行没有停在断点处。请设置断点后从这里启动。",
    )
