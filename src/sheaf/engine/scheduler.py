"""Drives one attempt at a run, on a thread of its own, over a bounded window of items."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from sheaf.engine import journal
from sheaf.engine.batch import next_batch, run_batch
from sheaf.engine.history import tally
from sheaf.engine.plan import Ending
from sheaf.engine.runtime import Runtime, failure
from sheaf.engine.state import HALTING, State
from sheaf.engine.store import Item, encode
from sheaf.engine.views import RunState
from sheaf.engine.walk import Walk
from sheaf.errors import Message
from sheaf.records.record import Record, Status

WINDOW = 256  # Items under way: enough to share each commit, and few enough to keep memory flat.
TICK_SECONDS = 0.25  # How often other processes are told of progress, and heard.
INTAKE_SECONDS = 0.05
INTAKE_ITEMS = 200


class Scheduler:
    def __init__(
        self, runtime: Runtime, intake: Iterator[Record] | None, on_end: Callable[[], None]
    ) -> None:
        self.runtime = runtime
        self.ended = threading.Event()
        self.result: tuple[RunState, Message | None] = ("running", None)
        self._store = runtime.store
        self._intake = intake
        self._on_end = on_end
        self._loop = asyncio.new_event_loop()
        self._changed = asyncio.Event()  # An item has ended, or more have been taken in.
        self._under_way = 0

    def start(self) -> None:
        threading.Thread(target=self._thread, name="sheaf-run", daemon=True).start()

    def stop(self, state: RunState, *, gently: bool = False) -> None:
        """From any thread."""
        with suppress(RuntimeError):  # It has ended already.
            self._loop.call_soon_threadsafe(lambda: self.runtime.stop(state, gently=gently))

    def _thread(self) -> None:
        monitor = self.runtime.monitor
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._main())
            self.result = self.runtime.outcome or ("finished", None)
            monitor.finish(tally(self._store))
            self._store.end(*self.result, monitor.progress)
        except Exception as error:
            self.result = ("paused", self.result[1] or failure(error).reason)
        finally:
            monitor.publish("run", None, None, self.result[0])
            try:
                self._on_end()
            finally:
                self.ended.set()

    async def _main(self) -> None:
        runtime = self.runtime
        for work in (self._take_in(), self._drive(), self._tick()):
            runtime.spawn(work)
        await runtime.stopped.wait()
        while runtime.tasks:
            for task in runtime.tasks:
                task.cancel()
            await asyncio.wait(runtime.tasks, timeout=TICK_SECONDS)
        runtime.journal.flush()
        for planned in runtime.plan.everywhere():
            if planned.node is not None:
                await planned.node.close()

    async def _take_in(self) -> None:
        """Files are found and copied in while the first of them are already being read."""
        while self._intake is not None:
            if not await asyncio.to_thread(self._take_some, self._intake):
                self._store.update(taken=True)
                self._intake = None
            self._changed.set()

    def _take_some(self, intake: Iterator[Record]) -> bool:
        group, until = [], time.monotonic() + INTAKE_SECONDS
        for record in intake:
            group.append(record)
            if len(group) >= INTAKE_ITEMS or time.monotonic() > until:
                break
        self.runtime.monitor.progress.total = self._store.add(group)
        return bool(group)

    async def _tick(self) -> None:
        told = None
        while True:
            await asyncio.sleep(TICK_SECONDS)
            if (request := self._store.get("request")[0]) is not None:
                self.runtime.stop(request, gently=request == "paused")
            if told != self.runtime.monitor.published:
                told = self.runtime.monitor.published
                self._store.update(progress=encode(self.runtime.monitor.snapshot()))

    async def _drive(self) -> None:
        await self._pass()
        while (planned := next_batch(self.runtime)) is not None:
            await run_batch(self.runtime, planned)
            await self._pass()
        if self.runtime.outcome is None or self.runtime.outcome == ("paused", None):
            self.runtime.outcome = ("finished", None)  # A pause that came too late to matter.
        self.runtime.stopped.set()

    async def _pass(self) -> None:
        """Take each pending item as far as it can go."""
        last = 0
        while True:
            all_taken = self._intake is None
            items = self._store.pending(last)
            if not items and all_taken:
                break
            if not items:
                await self._change()
            for item in items:
                while self._under_way >= (1 if self.runtime.debugger.active else WINDOW):
                    await self._change()
                self._admit(item)
                last = item.number
        while self._under_way:
            await self._change()
        await self.runtime.journal.committed()

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _admit(self, item: Item) -> None:
        self._under_way += 1
        if self.runtime.turns is not None:
            self.runtime.turns.join(item.number)
        if item.record.verdict not in HALTING:
            for gate in self.runtime.gates.values():
                gate.expect((item.number, ""))
        self.runtime.spawn(self._carry(item))

    async def _carry(self, item: Item) -> None:
        runtime = self.runtime
        endings = [Ending(item.record)]
        if item.record.verdict not in HALTING:
            endings = await Walk(runtime, runtime.plan, item, State(item.record, item.digest)).run()
        if runtime.aborts and runtime.turns is not None:
            await runtime.turns.wait(item.number)
        failed = [ending for ending in endings if ending.record.verdict is Status.FAILED]
        if item.waiting:
            runtime.journal.write(journal.SET_ITEM, ("waiting", self._store.run, item.number))
        else:
            self._end(item, endings, "failed" if failed else "ended")
        if failed and runtime.aborts:
            runtime.stop("aborted", _aborted(item, failed[0]))
            return
        if runtime.turns is not None:
            runtime.turns.leave(item.number)
        self._under_way -= 1
        self._changed.set()

    def _end(self, item: Item, endings: list[Ending], state: str) -> None:
        write, monitor = self.runtime.journal.write, self.runtime.monitor
        for stale in item.own.values():  # Steps on a path that it no longer takes.
            write(journal.REPLACE_STEP, (stale.id,))
        for ending in endings:
            status = ending.record.status.value
            place = (self._store.run, item.number, ending.part)
            write(
                journal.ADD_ROW, (*place, status, ending.rank, ending.node, encode(ending.record))
            )
            monitor.progress.items[status] += 1
            monitor.publish("item", item, ending.node, status)
        write(journal.SET_ITEM, (state, self._store.run, item.number))
        monitor.progress.ended += 1


def _aborted(item: Item, ending: Ending) -> Message:
    cause = ending.record.reason or Message("", "")
    name = item.file or f"#{item.number}"
    return Message(
        "run.aborted",
        f"The run stopped at {name}, as its `on_error` is abort. {cause.en}",
        f"`on_error` 为 abort，运行在 {name} 处中止。{cause.text('zh')}",
    )
