"""Keeps a trigger's export the same as its table, people's corrections included."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sheaf.records.record import Record
from sheaf.tables.query import Sort, View
from sheaf.workspace.run import Run
from sheaf.workspace.triggers.folder import place_of, stamp_of
from sheaf.workspace.triggers.job import Job, job_of
from sheaf.workspace.triggers.model import Trigger
from sheaf.workspace.triggers.store import TriggerStore

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

REST = 5  # Times as long as the last writing took, so that a large export starves no run.


class KeptExport:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._store = TriggerStore(workspace.services.database)
        self._job: tuple[object, Job] | None = None
        self._written: object = None
        self._resting_until = 0.0

    def refresh(self, trigger: Trigger, *, at_once: bool = False) -> None:
        if trigger.spec.output is None or (not at_once and time.monotonic() < self._resting_until):
            return
        path, revisions = Path(trigger.spec.output), self._store.database.revisions()
        if self._job is None or self._job[0] != (trigger.spec, trigger.last):
            self._job = (trigger.spec, trigger.last), job_of(self._workspace, trigger.spec)
        job, catalog = self._job[1], self._workspace.services.tables.catalog
        table = catalog.find(job.tables[-1]) if job.tables else None
        runs = [] if job.tables else self._store.runs(trigger.id)
        if table is None and not runs:
            return
        topics = [f"run:{run}" for run in runs]
        if table is not None:
            topics = [f"table:{each.id}" for each in (table, catalog.items(table)) if each]
        state = path, [(topic, revisions.get(topic)) for topic in topics]
        if state == self._written and path.exists():
            return
        began = time.monotonic()
        if table is None:
            self._write_runs([self._workspace.runs.get(run) for run in runs], job, path)
        else:
            order = [Sort(name.removeprefix("-"), name.startswith("-")) for name in job.sort]
            ranked = path.suffix.lower() != ".jsonl" and all(table.find(s.column) for s in order)
            self._workspace.tables.export(table.id, path, View(tuple(order if ranked else ())))
        self._store.exported(place_of(path), stamp_of(path))
        self._written, now = state, time.monotonic()
        self._resting_until = now + REST * (now - began)

    def _write_runs(self, runs: list[Run], job: Job, path: Path) -> None:
        """For a job that writes no table. `runs` has the latest first."""
        from sheaf.tables.export.records import export_records

        if job.batch and runs[0].state == "running":  # It has no rows until its very end.
            return
        ranked = path.suffix.lower() != ".jsonl"
        records = runs[0].records(ranked=ranked) if job.batch else _latest_rows(runs)
        export_records(records, runs[0].schema, path, self._workspace.settings.language)


def _latest_rows(runs: list[Run]) -> Iterator[Record]:
    """A file that was read several times has the rows of its last reading."""
    last: dict[int, Run] = {}
    for run in runs:
        for record in run.records():
            if record.source is not None:
                last.setdefault(record.source.file_id, run)
    for run in reversed(runs):
        for record in run.records():
            if record.source is None or last.get(record.source.file_id, run) is run:
                yield record
