"""A live run's counts and events. Its own thread writes them, and any other reads."""

import time
from collections import deque
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from sheaf.engine.node import Usage
from sheaf.engine.store import Item
from sheaf.engine.views import Activity, Event, NodeCounts, Progress

if TYPE_CHECKING:
    from sheaf.engine.step import Execution

KEPT_EVENTS = 20_000
SHOWN_ACTIVITIES = 16


class Monitor:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.active: dict[Execution, None] = {}
        self.published = 0
        self._started: float | None = time.monotonic()
        self._events: deque[Event] = deque(maxlen=KEPT_EVENTS)

    def publish(self, kind: Any, item: Item | None = None, *details: Any) -> None:
        number, file = (None, None) if item is None else (item.number, item.file)
        self._events.append(Event(self.published + 1, kind, number, file, *details))
        self.published += 1

    def events(self, after: int) -> list[Event]:
        if after == self.published:
            return []
        return [event for event in self._events.copy() if event.number > after]

    def count(self, node: str, state: str, usage: Usage | None) -> None:
        counts = self.progress.nodes.get(node) or self.progress.nodes.setdefault(node, NodeCounts())
        setattr(counts, state, getattr(counts, state) + 1)
        if usage is not None:
            spent = self.progress.model
            self.progress.model = Usage(
                spent.calls + usage.calls, spent.tokens + usage.tokens, spent.cost + usage.cost
            )

    def finish(self, progress: Progress) -> None:
        self.progress, self._started = replace(progress, seconds=self.snapshot().seconds), None

    def snapshot(self) -> Progress:
        if (started := self._started) is not None:
            self.progress.seconds = time.monotonic() - started
        nodes = {name: replace(counts) for name, counts in self.progress.nodes.copy().items()}
        active = list(self.active.copy())
        for step in active:
            nodes.setdefault(step.planned.path, NodeCounts()).running += 1
        active.sort(key=lambda step: step.page is None)  # Those being read come first.
        activities = tuple(
            Activity(step.walk.item.number, step.walk.item.file, step.path, *(step.page or ()))
            for step in active[:SHOWN_ACTIVITIES]
        )
        items = self.progress.items.copy()
        return replace(self.progress, items=items, nodes=nodes, active=activities)
