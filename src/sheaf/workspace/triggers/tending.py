"""The threads that look after triggers while Sheaf is open."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from sheaf.engine.runtime import failure
from sheaf.engine.views import Summary
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.workspace.triggers.causes import Causes
from sheaf.workspace.triggers.exporting import KeptExport
from sheaf.workspace.triggers.model import Trigger
from sheaf.workspace.triggers.store import TriggerStore

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

LOOK_SECONDS = 0.5
RETRY_SECONDS = 3.0  # After a problem.
REST = 10  # Times as long as an idle look took, so that a huge folder keeps no core busy.
LONGEST_REST = 30.0


class Tending:
    """Gives each trigger a thread, so that a slow folder or a long run holds up no other."""

    def __init__(self, workspace: "Workspace", attended: int | None) -> None:
        self._workspace = workspace
        self._store = TriggerStore(workspace.services.database)
        self._attended = attended
        self._stopping = threading.Event()
        self._threads: dict[int, threading.Thread] = {}
        self._main = threading.Thread(target=self._supervise, name="sheaf-triggers", daemon=True)
        self._main.start()

    def stop(self) -> None:
        self._stopping.set()
        self._main.join()
        for thread in self._threads.values():
            thread.join()

    def _supervise(self) -> None:
        while not self._stopping.is_set():
            for trigger in self._store.all():
                thread = self._threads.get(trigger.id)
                ours = not trigger.attended or trigger.id == self._attended
                if ours and not (thread and thread.is_alive()):
                    work = partial(self._tend, trigger.id)
                    thread = threading.Thread(target=work, name="sheaf-trigger", daemon=True)
                    self._threads[trigger.id] = thread
                    thread.start()
            self._stopping.wait(LOOK_SECONDS)

    def _tend(self, trigger: int) -> None:
        """One process at a time holds a trigger. Another takes over when that one ends or dies."""
        lock = FileLock(self._workspace.folder / "triggers" / f"{trigger}.lock")
        while not self._stopping.is_set() and self._store.find(trigger):
            with suppress(Timeout), lock.acquire(timeout=LOOK_SECONDS, poll_interval=LOOK_SECONDS):
                tender = Tender(self._workspace, trigger)
                while (rest := tender.look()) is not None and not self._stopping.wait(rest):
                    pass
                tender.leave()


class Tender:
    """Looks after one trigger. Only the holder of the trigger's lock may have one."""

    def __init__(self, workspace: "Workspace", trigger: int) -> None:
        self._runs = workspace.runs
        self._store = TriggerStore(workspace.services.database)
        self._id = trigger
        self._causes = Causes(workspace, trigger)
        self._export = KeptExport(workspace)
        self._inherited = {firing.id for firing in self._store.open_firings(trigger)}

    def look(self) -> float | None:
        """Do what is due, and give the seconds to wait, or None if the trigger was removed."""
        if (trigger := self._store.find(self._id)) is None:
            return None
        began = time.thread_time()
        problem = _problem(lambda: self._advance(trigger))
        spent = time.thread_time() - began
        if (after := self._store.find(self._id)) is None or after.paused:
            return LOOK_SECONDS
        problem = _problem(lambda: self._export.refresh(after)) or problem
        with suppress(SheafError):  # The disk is full.
            self._store.report(after, problem)
        if problem is not None:
            return RETRY_SECONDS
        idle = after.last == trigger.last
        return min(max(LOOK_SECONDS, idle * REST * spent), LONGEST_REST)

    def leave(self) -> None:
        """A run under way is stopped and stays open, so that whoever comes next continues it."""
        for firing in self._store.open_firings(self._id):
            with suppress(NotFoundError):
                self._runs.get(firing.run or "").interrupt()
        if (trigger := self._store.find(self._id)) is not None and not trigger.paused:
            _problem(lambda: self._export.refresh(trigger, at_once=True))

    def _advance(self, trigger: Trigger) -> None:
        if not self._follow_runs(trigger) and not trigger.paused:
            self._causes.fire_if_due(trigger)

    def _follow_runs(self, trigger: Trigger) -> bool:
        """Whether any is still going. One that a person or a budget paused is left to them."""
        going = False
        for firing in self._store.open_firings(self._id):
            try:
                run = self._runs.get(firing.run or "")
            except NotFoundError:
                self._store.close(firing.id, None)
                continue
            state = run.state
            if state == "interrupted" or (state == "paused" and firing.id in self._inherited):
                if trigger.paused:
                    continue
                self._runs.resume(run.id)
            elif state != "running":
                self._store.close(firing.id, _trouble(run.summary))
                continue
            self._inherited.discard(firing.id)
            going = True
        return going


def _problem(work: Callable[[], None]) -> Message | None:
    """No fault may end the watching: it is shown, and the work is tried again."""
    try:
        work()
    except Exception as error:
        return failure(error).reason
    return None


def _trouble(summary: Summary) -> Message | None:
    """It names no document, as the history outlives those that are deleted for good."""
    run, failed = summary.run, summary.items["failed"]
    if summary.state in ("paused", "aborted"):
        return Message(
            "trigger.run_stopped",
            f"Run {run} stopped before its end. `sheaf resume {run}` continues it.",
            f"运行 {run} 中途停止。可用 `sheaf resume {run}` 继续。",
        )
    if failed:
        return Message(
            "trigger.items_failed",
            f"{failed} of the items in run {run} failed. `sheaf runs failures {run}` says why.",
            f"运行 {run} 中有 {failed} 项失败。可用 `sheaf runs failures {run}` 查看原因。",
        )
    return None
