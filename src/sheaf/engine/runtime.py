"""Takes one step: restores it, reuses it or performs it, and makes it durable."""

import asyncio
import time
import traceback
from collections.abc import Coroutine, Sequence
from concurrent.futures import Executor
from typing import Any, NoReturn

import msgspec
from msgspec.structs import replace

from sheaf.engine import journal
from sheaf.engine.debugger import Debugger
from sheaf.engine.monitor import Monitor
from sheaf.engine.node import ERROR, Result, StopRun
from sheaf.engine.order import Gate, Turns
from sheaf.engine.plan import Container, Plan, Planned
from sheaf.engine.state import advanced
from sheaf.engine.step import Execution
from sheaf.engine.store import RunStore, Setup, StoredStep, encode
from sheaf.engine.views import Hold, RunState, StepState
from sheaf.errors import Message, NotADocumentError, SheafError
from sheaf.expressions.operations import number
from sheaf.records.record import Record, Status
from sheaf.records.value import Kind

LEAST_CONCURRENCY = 16  # Enough to keep a model server busy, and few enough files in memory.
LONGEST_BACKOFF = 300.0

decode_result = msgspec.json.Decoder(Result).decode
_decode_stamps = msgspec.json.Decoder(dict[str, str]).decode


class Runtime:
    """What the steps of one attempt at a run share."""

    def __init__(
        self,
        store: RunStore,
        setup: Setup,
        plan: Plan,
        monitor: Monitor,
        executor: Executor,
        jobs: int,
        allowed_hosts: frozenset[str],
        debugger: Debugger,
    ) -> None:
        self.store = store
        self.setup = setup
        self.plan = plan
        self.monitor = monitor
        self.executor = executor
        self.allowed_hosts = allowed_hosts
        self.debugger = debugger
        self.attempt: int = store.get("attempt")[0]
        self.journal = journal.Journal(store.database, self.fault)
        self.tasks: set[asyncio.Task[None]] = set()
        self.outcome: tuple[RunState, Message | None] | None = None
        self.stopped = asyncio.Event()
        self._working = 0
        self._slots = {
            planned: asyncio.Semaphore(
                planned.contract.concurrency or max(LEAST_CONCURRENCY, 2 * jobs)
            )
            for planned in plan.everywhere()
        }
        ordered = [planned for planned in plan.everywhere() if planned.contract.mode == "ordered"]
        self.aborts = setup.workflow.get("on_error") == "abort"
        # A gate needs to know that an item passes once, which a loop does not promise. And under
        # `abort`, no effect may happen for an item while an earlier one can still fail.
        takes_turns = self.aborts or any("/" in planned.path for planned in ordered)
        self.turns = Turns() if takes_turns else None
        self.gates: dict[Planned, Gate[Execution, Result]] = {
            planned: Gate(self._perform_group, self.spawn) for planned in ordered if not takes_turns
        }

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) is not None:
            self.fault(error)

    def stop(self, state: RunState, reason: Message | None = None, *, gently: bool = False) -> None:
        """Start no more steps. If `gently`, those under way finish and are saved first."""
        if self.outcome is None or state == "cancelled":
            self.outcome = state, reason
        if not gently or not self._working:
            self.stopped.set()

    def fault(self, error: BaseException) -> None:
        self.stop("paused", failure(error).reason)

    def identity(self, item: int, part: str, path: str) -> str:
        return f"{self.setup.nonce}:{item}:{part}:{path}"

    async def take(self, step: Execution) -> Result | None:
        """The step's result once it is on the disk, or None if it waits for the whole batch."""
        walk, planned = step.walk, step.planned
        if (earlier := walk.item.own.pop((walk.part, step.path), None)) is not None:
            if planned.body is None and self._stands(earlier, step):
                return decode_result(earlier.output)
            self.journal.write(journal.REPLACE_STEP, (earlier.id,))
        if self.debugger.stepping or planned.path in self.debugger.breakpoints:
            await self._hold(step)
        step.started = time.time()
        contract = planned.contract
        # An item that stopped early lacks its fields, and must keep its own reason.
        collected = step.state.record.verdict in contract.collects
        if (origin := self._reusable(step)) is not None:
            result = decode_result(origin.output)
            self._write(step, "reused", origin.looked, None, origin.id)
        elif contract.requires and not collected and (unmet := _unmet(step)):
            result = self.save(step, Result(verdict=Status.FAILED, reason=unmet))
        elif contract.mode == "batch":
            self._wait_for_batch(step)
            return None
        elif planned in self.gates:
            result = await self.gates[planned].enter(walk.place, step)
        else:
            has_effects = contract.mode == "ordered" or (self.aborts and not contract.reusable)
            if self.turns is not None and has_effects and planned.body is None:
                await self.turns.wait(walk.item.number)
            result = await self._perform_one(step)
        await self.journal.committed()
        return result

    def _stands(self, earlier: StoredStep, step: Execution) -> bool:
        """Whether a step from before the run was resumed is still the right one."""
        handled = ERROR in step.walk.plan.graph.routes[step.planned.index]
        if earlier.state == "failed" and earlier.attempt != self.attempt and not handled:
            return False
        return earlier.key == step.digest and _unchanged(earlier, step)

    def _reusable(self, step: Execution) -> StoredStep | None:
        item, planned = step.walk.item, step.planned
        candidates = item.reusable.get(step.digest)
        has_effect = not planned.contract.reusable and planned.contract.mode == "each"
        if item.number <= self.setup.earlier and has_effect and planned.body is None:
            candidates = self.store.performed(item, step.digest)  # It must not be sent twice.
        if not candidates or step.edit or step.planned.path.partition("/")[0] in self.setup.reruns:
            return None
        return next((stored for stored in candidates if _unchanged(stored, step)), None)

    async def _hold(self, step: Execution) -> None:
        self.monitor.publish("hold", step.walk.item, step.path)
        step.edit = await self.debugger.hold(
            Hold(step.walk.item.number, step.path, step.state.record)
        )
        step.state = advanced(step.state, Result(step.edit), step.state.record.source)

    def _wait_for_batch(self, step: Execution) -> None:
        walk, state = step.walk, step.state
        place = (self.store.run, walk.item.number, walk.part, step.path, state.rank)
        edit = encode(step.edit) if step.edit else None
        row = (*place, step.digest, step.after, edit, encode(state.record))
        self.journal.write(journal.ADD_WAITING, row)

    async def _perform_one(self, step: Execution) -> Result:
        if step.planned.body is not None:  # It only waits on its steps, so it holds no slot.
            return self.save(step, (await self.perform(step, [step.state.record]))[0])
        async with self._slots[step.planned]:
            return self.save(step, (await self.perform(step, [step.state.record]))[0])

    async def _perform_group(self, steps: Sequence[Execution]) -> Sequence[Result]:
        first = steps[0]
        if len(steps) > 1:
            first.group = [(step.identity, step.walk.item.digest.hex()) for step in steps]
            results = await self.perform(first, [step.state.record for step in steps], once=True)
            first.group = ()
            if results:
                for step in steps:
                    step.looked, step.tries, step.started = first.looked, 1, first.started
                return [self.save(*pair) for pair in zip(steps, results, strict=True)]
        # Alone, so that a fault in one record fails no other.
        return [await self._perform_one(step) for step in steps]

    async def perform(
        self, step: Execution, records: Sequence[Record], *, once: bool = False
    ) -> Sequence[Result]:
        """Call the node, with its retries. With `once`, a failure gives no results at all."""
        # A loop's retries go to the step in it that fails, so that the others are not repeated.
        spec = step.retrying
        retries = spec.retries if step.planned.body is None else 0
        step.started, step.tries = time.time(), 0
        while True:
            try:
                return await self._call(step, records)
            except Exception as error:
                if _stops_run(error):
                    self.stop("paused", failure(error).reason, gently=True)
                    await _never()
                if once:
                    return []
                if step.tries > retries or isinstance(error, NotADocumentError):
                    return [failure(error)] * len(records)
            await asyncio.sleep(min(spec.backoff * 2 ** (step.tries - 1), LONGEST_BACKOFF))

    async def _call(self, step: Execution, records: Sequence[Record]) -> Sequence[Result]:
        if self.outcome is not None:
            await _never()
        weight = step.planned.body is None
        step.tries += 1
        self._working += weight
        self.monitor.active[step] = None
        self.monitor.publish("start", step.walk.item, step.path)
        try:
            if step.planned.spec.timeout is None:
                return await _run(step, records)
            return await _run_within(step, records, step.planned.spec.timeout)
        finally:
            del self.monitor.active[step]
            self._working -= weight
            if self.outcome is not None and not self._working:
                self.stopped.set()  # Its waiter wakes only after the caller has saved this step.

    def save(self, step: Execution, result: Result) -> Result:
        if step.edit:
            result = replace(result, fields=step.edit | result.fields, reusable=False)
        try:
            # What goes on is what was stored, so a resumed run sees the very same values.
            result = decode_result(output := encode(result))
        except (
            TypeError,
            ValueError,
            OverflowError,
            RecursionError,
            msgspec.MsgspecError,
        ) as error:
            output = encode(result := failure(error))
        step.depend_on(result)
        contract = step.planned.contract
        state: StepState = "ran" if step.worked else "reused"
        if result.verdict is Status.FAILED and step.state.record.verdict is not Status.FAILED:
            state = "failed"
        step.walk.note_work(step.worked)
        shared = contract.reusable and contract.mode == "each" and step.planned.body is None
        reusable = shared and result.reusable and state == "ran"
        self._write(step, state, step.stamps(), output, None, result, reusable=reusable)
        return result

    def _write(
        self,
        step: Execution,
        state: StepState,
        looked: bytes | None,
        output: bytes | None,
        origin: int | None,
        result: Result | None = None,
        *,
        reusable: bool = False,
    ) -> None:
        item, usage = step.walk.item, result.usage if result else None
        edit = encode(step.overlay | step.edit) if step.overlay or step.edit else None
        row = (
            *(self.store.run, item.number, step.walk.part, step.path),
            *(item.subject if reusable else None, step.digest, looked, state, self.attempt),
            *(step.after, edit, output, origin, step.started, time.time() - step.started),
            *(step.tries, usage and encode(usage).decode()),
        )
        # Workers finish one at a time, and go on to other items while this one waits.
        patient = reusable and step.computed and self._working > 0
        self.journal.write(journal.ADD_STEP, row, patient=patient)
        self.monitor.count(step.planned.path, state, usage)
        self.monitor.publish("step", item, step.path, state)


async def _never() -> NoReturn:
    """The run is stopping: wait here to be cancelled."""
    while True:
        await asyncio.Event().wait()


async def _run(step: Execution, records: Sequence[Record]) -> Sequence[Result]:
    node = step.planned.node
    assert node is not None
    if step.planned.contract.mode != "each":
        results = await node.run_all(records, step)
        if len(results) != len(records):
            raise ValueError(f"it gave {len(results)} results for {len(records)} records")
        return results
    if step.planned.body is not None:
        assert isinstance(node, Container)
        return [await node.run_inside(records[0], step)]
    return [await node.run(records[0], step)]


async def _run_within(
    step: Execution, records: Sequence[Record], seconds: float
) -> Sequence[Result]:
    try:
        async with asyncio.timeout(seconds) as step.deadline:
            return await _run(step, records)
    except TimeoutError:
        raise SheafError(
            "step.timeout",
            f"'{step.path}' timed out after {seconds:g} seconds. Raise its `timeout` and retry.",
            f"“{step.path}”超过 {seconds:g} 秒未完成。请调高 `timeout` 后重试。",
        ) from None
    finally:
        step.deadline = None


def _unchanged(stored: StoredStep, step: Execution) -> bool:
    stamps = _decode_stamps(stored.looked) if stored.looked else {}
    return all(step.stamp(name) == stamp for name, stamp in stamps.items())


def _unmet(step: Execution) -> Message | None:
    for column in step.planned.contract.requires:
        name, value = column.name, step.state.record.fields.get(column.name)
        if value is None and name not in step.names(step.state.record):
            return Message(
                "step.missing_input",
                f"'{step.path}' needs the field '{name}', which this item lacks. Set it upstream.",
                f"“{step.path}”需要字段“{name}”，但此条目没有。请在上游设置它。",
            )
        if value is not None and value.data is not None and column.kind is Kind.NUMBER:
            try:
                number(value.data)
            except TypeError as error:
                return Message(
                    "step.wrong_input",
                    f"'{step.path}' needs a number in '{name}', and {error}. Correct the value.",
                    f"“{step.path}”需要“{name}”是数字（{error}）。请更正该值。",
                )
    return None


def _stops_run(error: Exception) -> bool:
    """A full disk is no fault of one item's, and would fail all the others in turn."""
    if isinstance(error, SheafError) and error.code.startswith("storage."):
        return True
    return isinstance(error, StopRun)


def failure(error: BaseException) -> Result:
    if isinstance(error, SheafError):
        verdict = Status.SKIPPED if isinstance(error, NotADocumentError) else Status.FAILED
        return Result(verdict=verdict, reason=error.message, reusable=False)
    cause = f"{type(error).__name__}: {error}"[:500].encode(errors="replace").decode()
    reason = Message(
        "step.unexpected",
        f"Sheaf met an unexpected fault ({cause}). Retry with `sheaf resume`; if it happens"
        " again, please report it.",
        f"Sheaf 遇到意外错误（{cause}）。请用 `sheaf resume` 重试；若再次出现，请反馈给我们。",
    )
    trace = "".join(traceback.format_exception(error)).encode(errors="replace").decode()
    return Result(verdict=Status.FAILED, reason=reason, trace=trace)
