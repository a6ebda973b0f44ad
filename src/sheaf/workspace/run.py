"""One run, live or past, in this process or another."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from sheaf.engine import history
from sheaf.engine.debugger import Debugger, not_held
from sheaf.engine.names import as_value
from sheaf.engine.problems import Problem
from sheaf.engine.scheduler import TICK_SECONDS, Scheduler
from sheaf.engine.store import RunStore
from sheaf.engine.views import Event, Hold, Progress, RowView, RunState, StepView, Summary
from sheaf.errors import Message, SheafError
from sheaf.nodes.services import Services
from sheaf.records.record import Record, Status
from sheaf.records.schema import Schema
from sheaf.records.value import Value
from sheaf.storage.atomic import cannot_write
from sheaf.storage.places import expanded

POLL_SECONDS = 0.03
ALL = -1  # As a limit.


def run_lock(services: Services, run: int) -> FileLock:
    """Held while a process works on the run. The system frees it if that process dies."""
    return FileLock(services.folder / "runs" / f"{run}.lock", thread_local=False)


class Run:
    def __init__(self, services: Services, store: RunStore, scheduler: Scheduler | None) -> None:
        self.id = str(store.run)
        self._services = services
        self._store = store
        self._started = scheduler

    def _scheduler(self) -> Scheduler | None:
        """Its latest attempt, if that is, or was, in this process."""
        started = self._started
        if started is not None and started.ended.is_set():
            state, attempt = self._store.get("state, attempt")
            if attempt != started.runtime.attempt or state == "cancelled" != started.result[0]:
                self._started = None
        return self._started

    def __repr__(self) -> str:
        return f"<Run {self.id}>"

    @cached_property
    def table(self) -> str:
        return self._store.setup.table

    @property
    def schema(self) -> Schema:
        return self._store.setup.schema

    @property
    def workflow(self) -> dict[str, Any]:
        """As it was last run, in JSON."""
        return self._store.setup.workflow

    @property
    def output(self) -> Path | None:
        """The file that its rows were meant for, unless anyone has written it since the start."""
        if (output := self._store.setup.output) is None:
            return None
        path = Path(output)
        return None if path.exists() and path.stat().st_mtime > self.summary.started else path

    @property
    def warnings(self) -> list[Problem]:
        """What preflight doubted, if the run was started in this process."""
        return [] if self._started is None else self._started.runtime.plan.problems

    @property
    def state(self) -> RunState:
        if (scheduler := self._scheduler()) is not None:
            return scheduler.result[0] if scheduler.ended.is_set() else "running"
        state: RunState = self._store.get("state")[0]
        if state != "running":
            return state
        try:
            with run_lock(self._services, self._store.run).acquire(timeout=0):
                state = self._store.get("state")[0]  # It may have ended this moment.
        except Timeout:
            return "running"
        return "interrupted" if state == "running" else state

    @property
    def summary(self) -> Summary:
        state, scheduler = self.state, self._scheduler()
        name, why, started, ended, saved = self._store.get(
            "workflow, reason, started, ended, progress"
        )
        reason = msgspec.json.decode(why or b"null", type=Message | None)
        if scheduler is not None:
            progress, reason = scheduler.runtime.monitor.snapshot(), scheduler.result[1]
        elif saved is None or state == "interrupted":
            progress = history.tally(self._store)
        else:
            progress = msgspec.json.decode(saved, type=Progress)
        counts = progress.nodes.values()
        model: dict[str, float] = {"calls": progress.model.calls, "tokens": progress.model.tokens}
        return Summary(
            *(self.id, name, self.table, state, reason, started, ended),
            seconds=progress.seconds,
            total=progress.total,
            finished=progress.ended,
            items=progress.items,
            steps={
                "ran": sum(node.ran + node.failed for node in counts),
                "reused": sum(node.reused for node in counts),
            },
            model=model | ({"cost": progress.model.cost} if progress.model.cost else {}),
            nodes=progress.nodes,
            active=progress.active,
        )

    def wait(self, timeout: float | None = None) -> Summary:
        """Until it stops, or for `timeout` seconds. Ctrl-C stops it, and it can be resumed."""
        until = time.monotonic() + (float("inf") if timeout is None else timeout)
        try:
            while self.state == "running" and (left := until - time.monotonic()) > 0:
                scheduler = self._scheduler()
                (scheduler.ended.wait if scheduler else time.sleep)(min(left, TICK_SECONDS))
        except KeyboardInterrupt:
            self.interrupt()
            raise
        return self.summary

    def events(self) -> Iterator[Event]:
        """Until it stops. Of a run in another process, only the end is told."""
        if (scheduler := self._scheduler()) is None:
            yield Event(1, "run", state=self.wait().state)
            return
        last, ended = 0, False
        while not ended:
            ended = scheduler.ended.wait(POLL_SECONDS)
            for event in scheduler.runtime.monitor.events(last):
                last = event.number
                yield event

    def pause(self) -> None:
        """Steps under way finish, and no others start."""
        self._ask("paused", gently=True)

    def cancel(self) -> None:
        """Stops at once. Rows already written stay, and only its id will resume it."""
        self._ask("cancelled", gently=False)

    def interrupt(self, timeout: float = 10.0) -> None:
        """Stop at once, resumably, if it runs in this process."""
        if (scheduler := self._scheduler()) is not None:
            scheduler.stop("paused")
            scheduler.ended.wait(timeout)

    def _ask(self, state: RunState, *, gently: bool) -> None:
        scheduler = self._scheduler()
        if scheduler is not None and not scheduler.ended.is_set():
            scheduler.stop(state, gently=gently)
        elif (now := self.state) == "running":
            self._store.update(request=state)
        elif state == "cancelled" and now != "finished":
            self._store.end(state, None, history.tally(self._store))

    def records(self, *, ranked: bool = False) -> Iterator[Record]:
        """Its rows in input order or, if `ranked`, in the job's own."""
        return history.records(self._store, ranked=ranked)

    def rows(
        self, status: Status | None = None, offset: int = 0, limit: int = 100
    ) -> list[RowView]:
        return history.rows(self._store, status, offset, limit)

    def failures(self, limit: int = ALL) -> list[RowView]:
        return self.rows(Status.FAILED, limit=limit)

    def steps(
        self, item: int | None = None, node: str | None = None, offset: int = 0, limit: int = 100
    ) -> list[StepView]:
        return history.steps(self._store, item, node, offset, limit)

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Wait for it to stop, and write its rows in the format that the suffix names."""
        from sheaf.tables.export.records import export_records

        path = expanded(path)
        self.wait()
        records = self.records(ranked=path.suffix.lower() != ".jsonl")
        export_records(records, self.schema, path, self._services.settings.language)
        return path

    @property
    def held(self) -> list[Hold]:
        """The steps that wait at a breakpoint, each with its input."""
        scheduler = self._scheduler()
        return [] if scheduler is None else scheduler.runtime.debugger.held

    def wait_for_hold(self) -> Hold | None:
        """The next step that waits at a breakpoint, or None when the run has stopped."""
        while (scheduler := self._scheduler()) is not None and not scheduler.ended.is_set():
            if held := self.held:
                return held[0]
            scheduler.ended.wait(POLL_SECONDS / 10)
        return None

    def proceed(self, step: bool = False, fields: Mapping[str, Any] | None = None) -> None:
        """Go on from the first held step, with `fields` changed. If `step`, hold at the next."""
        if not (held := self.held):
            raise not_held()
        before = held[0].input.fields
        edited = {name: _edited(before.get(name), data) for name, data in (fields or {}).items()}
        changed = {
            name: value
            for name, value in edited.items()
            if name not in before or value.data != before[name].data
        }
        self._debugger.proceed(changed, step=step)

    def set_breakpoints(self, nodes: Iterable[str]) -> None:
        self._debugger.breakpoints = frozenset(nodes)

    @property
    def _debugger(self) -> Debugger:
        if (scheduler := self._scheduler()) is None:
            raise not_held()
        return scheduler.runtime.debugger


def _edited(before: Value | None, data: Any) -> Value:
    """It keeps the kind of the value that it replaces, and must be of that kind."""
    value = data if isinstance(data, Value) else as_value(data)
    if before is None or isinstance(data, Value):
        return value
    edited = Value(value.data, before.kind)
    try:
        _ = edited.typed
    except (ValueError, ArithmeticError):
        raise SheafError(
            "run.bad_edit",
            f"'{data}' is not a {before.kind}. Write it like {before.data}.",
            f"“{data}”不是有效的 {before.kind}。请参照 {before.data} 填写。",
        ) from None
    return edited


def check_output(path: Path, inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Fail now, not after the work, if `path` cannot be written."""
    from sheaf.tables.export.sheets import format_of

    format_of(path)
    try:
        if path.exists():
            if any(Path(given).exists() and path.samefile(given) for given in inputs):
                raise SheafError(
                    "run.output_is_input",
                    f"{path} is one of the inputs, and would be overwritten. Choose another name.",
                    f"{path} 是输入文件之一，会被覆盖。请换一个输出文件名。",
                )
            path.open("r+b").close()
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise cannot_write(path, error) from error
