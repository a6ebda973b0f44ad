"""`workspace.triggers`: set triggers, make them active and look back on them."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from sheaf.errors import NotFoundError, SheafError
from sheaf.tables.catalog import ITEMS_SUFFIX
from sheaf.workspace.run import Run
from sheaf.workspace.triggers import calls, checking
from sheaf.workspace.triggers.job import job_of
from sheaf.workspace.triggers.model import Firing, Trigger, TriggerKind, TriggerSpec
from sheaf.workspace.triggers.schedule import next_time
from sheaf.workspace.triggers.store import TriggerStore
from sheaf.workspace.triggers.tending import Tending

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

PathLike = str | os.PathLike[str]
TriggerRef = int | str  # Its id or its name.


class Triggers:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._store = TriggerStore(workspace.services.database)

    def all(self) -> list[Trigger]:
        return [_with_due(trigger) for trigger in self._store.all()]

    def get(self, trigger: TriggerRef) -> Trigger:
        return _with_due(self._store.get(trigger))

    def add(self, name: str, kind: TriggerKind, flow: PathLike, **settings: Any) -> Trigger:
        """The settings are those of `TriggerSpec`."""
        return self.save(_spec(name=name, kind=kind, flow=flow, **settings))

    def save(self, spec: TriggerSpec, replacing: TriggerRef | None = None) -> Trigger:
        """A trigger that is changed keeps its history, and takes no file a second time."""
        old = None if replacing is None else self._store.get(replacing)
        return self._save(checking.tidied(self._workspace, spec), old, attended=False)

    def watch(self, flow: PathLike, folder: PathLike, **settings: Any) -> Trigger:
        """A folder trigger that works only when given to `active`. It is found again next time."""
        spec = _spec(name="", kind="folder", flow=flow, folder=folder, **settings)
        spec = checking.tidied(self._workspace, spec)
        attended = [trigger for trigger in self._store.all() if trigger.attended]
        for old in attended:
            if replace(old.spec, name="", output=spec.output, allow_hosts=spec.allow_hosts) == spec:
                self.resume(old.id)
                again = self._save(replace(spec, name=old.spec.name), old, attended=True)
                self._start_over_if_emptied(again)
                return again
        stem = "".join(filter(str.isprintable, Path(spec.folder or "").name))[:80]
        names = (f"watch {stem}" if n == 1 else f"watch {stem} ({n})" for n in count(1))
        name = next(name.strip() for name in names if not self._store.find(name.strip()))
        return self._save(replace(spec, name=name), None, attended=True)

    def _start_over_if_emptied(self, trigger: Trigger) -> None:
        """Whoever deleted the table and watches again wants what is there read again."""
        tables = job_of(self._workspace, trigger.spec).tables
        going = self._store.open_firings(trigger.id)
        if tables and not going and not self._workspace.services.tables.catalog.find(tables[-1]):
            self._store.unsee(trigger.id)

    def _save(self, spec: TriggerSpec, old: Trigger | None, *, attended: bool) -> Trigger:
        with self._store.database.write():
            checking.check(self._workspace, spec, old.id if old else None, attended=attended)
            now = (
                self._workspace.services.tables.last_event() if spec.kind == "row" else time.time()
            )
            if old is None:
                self._store.add(spec, now, attended=attended)
            else:
                cursor = old.cursor if _cause(old.spec) == _cause(spec) else now
                self._store.update(
                    old.id,
                    name=spec.name,
                    spec=spec,
                    cursor=cursor,
                    attended=attended,
                    problem=None,
                )
        return self.get(spec.name)

    def follow_table(self, before: str, after: str) -> None:
        """After a table is renamed. What `sheaf watch` was told on its command line stands."""
        for trigger in self._store.all():
            spec = trigger.spec
            if spec.source in (before, before + ITEMS_SUFFIX):
                spec = replace(spec, source=after + (spec.source or "").removeprefix(before))
            if (spec.table or spec.flow) == before:
                spec = replace(spec, table=after)
            if spec != trigger.spec and not trigger.attended:
                self._store.update(trigger.id, spec=spec)

    def remove(self, trigger: TriggerRef) -> None:
        """Its runs, rows and export stay."""
        self._store.remove(self._store.get(trigger).id)

    def pause(self, trigger: TriggerRef) -> None:
        """A run under way goes on. What arrives meanwhile is taken when it is resumed."""
        self._store.update(self._store.get(trigger).id, paused=True)

    def resume(self, trigger: TriggerRef) -> None:
        self._store.update(self._store.get(trigger).id, paused=False, problem=None)

    def dismiss(self, trigger: TriggerRef) -> None:
        """Stop counting the failures so far. They stay in the history."""
        found = self._store.get(trigger)
        ended = [firing.id for firing in self._store.firings(found.id) if not firing.open]
        self._store.update(found.id, dismissed=max(ended, default=0))

    def history(self, trigger: TriggerRef, limit: int = 50) -> list[Firing]:
        """The latest first."""
        firings = self._store.firings(self._store.get(trigger).id, limit)
        for index, firing in enumerate(firings):
            with suppress(NotFoundError):
                summary = self._workspace.runs.get(firing.run or "").summary
                firings[index] = replace(firing, summary=summary)
        return firings

    def call(
        self,
        trigger: TriggerRef,
        *,
        files: calls.Files = (),
        records: calls.Rows = (),
        key: str | None = None,
    ) -> Run:
        """Fire an HTTP trigger with (name, bytes) pairs or with records, and return at once.

        A `key` that came before gives that call's run, and starts nothing.
        """
        return calls.call(self._workspace, self._store.get(trigger), files, records, key)

    @contextmanager
    def active(self, watching: Trigger | None = None) -> Iterator[None]:
        """Triggers fire within this block: the stored ones, and one from `watch`."""
        # Built here, as two threads that both found one missing would each make their own.
        workspace = self._workspace
        _ = workspace.runs.pool, workspace.tables, workspace.services.library
        tending = Tending(workspace, watching.id if watching else None)
        try:
            yield
        finally:
            tending.stop()


def _spec(**settings: Any) -> TriggerSpec:
    plain = {
        name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in settings.items()
    }
    try:
        return msgspec.convert(plain, TriggerSpec)
    except msgspec.ValidationError as error:
        raise SheafError(
            "trigger.bad_setting",
            f"The trigger is not valid: {error}. Correct that setting.",
            f"触发器设置无效（{error}）。请更正。",
        ) from None


def _cause(spec: TriggerSpec) -> tuple[object, ...]:
    return spec.kind, spec.cron, spec.zone, spec.source, spec.event


def _with_due(trigger: Trigger) -> Trigger:
    with suppress(SheafError):
        if trigger.spec.cron and not trigger.paused:
            due = next_time(trigger.spec.cron, trigger.spec.zone, trigger.cursor)
            return replace(trigger, due=due)
    return trigger
