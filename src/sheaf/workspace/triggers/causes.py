"""For each kind of trigger that is looked at from time to time: fire it, if it is due."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING

from sheaf.errors import NotFoundError
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.tables import reading, rows
from sheaf.tables.model import Table
from sheaf.workspace.triggers.firing import cleared, earlier_inputs, fire
from sheaf.workspace.triggers.folder import Arrivals, listing
from sheaf.workspace.triggers.model import Trigger
from sheaf.workspace.triggers.schedule import next_time
from sheaf.workspace.triggers.store import TriggerStore

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

EVENTS_A_RUN = 10_000


class Causes:
    def __init__(self, workspace: "Workspace", trigger: int) -> None:
        self._workspace = workspace
        self._services = workspace.services
        self._store = TriggerStore(workspace.services.database)
        self._arrivals = Arrivals(workspace.services, trigger)

    def fire_if_due(self, trigger: Trigger) -> None:
        match trigger.spec.kind:
            case "folder":
                self._folder(trigger)
            case "schedule":
                self._schedule(trigger)
            case "row":
                self._rows(trigger)

    def _folder(self, trigger: Trigger) -> None:
        if not (arrived := self._arrivals.look(trigger.spec.folder or "")):
            return
        job = cleared(self._workspace, trigger)
        records = list(self._services.library.take_found(each.found for each in arrived))
        self._bin_former_members(records)
        fire(
            *(self._workspace, trigger, records),
            earlier=earlier_inputs(self._workspace, trigger, job, records),
            schema=Schema(),
            consume=lambda: self._store.see(trigger.id, ((a.place, a.seen) for a in arrived)),
        )

    def _bin_former_members(self, records: Sequence[Record]) -> None:
        """Those that an archive no longer holds, and its own failure from when it was cut short."""
        files, connection = self._services.library.files, self._services.database.connection
        members = {r.source.file_id for r in records if r.source and r.source.member}
        for origin in {files.origin(file_id) for file_id in members}:
            known = connection.execute("SELECT id FROM files WHERE origin = ?", (origin,))
            if former := {file_id for (file_id,) in known} - members:
                files.set_binned(former, True)

    def _schedule(self, trigger: Trigger) -> None:
        """The cursor jumps to now, so that any number of missed times make one run."""
        spec, now = trigger.spec, time.time()
        if next_time(spec.cron or "", spec.zone, trigger.cursor) > now:
            return
        job = cleared(self._workspace, trigger)
        records, earlier, schema = [Record()], [], Schema()
        if spec.folder is not None:
            found = [each.found for each in listing(self._services, spec.folder)]
            records = list(self._services.library.take_found(found))
            earlier = earlier_inputs(self._workspace, trigger, job, records)
        elif spec.source is not None:
            records = list(self._workspace.tables.records(spec.source))
            schema = self._schema(self._services.tables.catalog.get(spec.source))
        fire(
            *(self._workspace, trigger, records),
            earlier=earlier,
            schema=schema,
            consume=lambda: self._store.update(trigger.id, cursor=now),
        )

    def _rows(self, trigger: Trigger) -> None:
        spec, tables = trigger.spec, self._services.tables
        if not self._store.runs(trigger.id, 1) and not tables.catalog.find(spec.source or ""):
            return  # The job before it has yet to make the table.
        table = tables.catalog.get(spec.source or "")
        events = tables.events(int(trigger.cursor), table.id, EVENTS_A_RUN)
        # A run may write a row early and complete it later, as when it ranks.
        going = {run for run in {event.run for event in events} if self._is_running(run)}
        if not (events := list(takewhile(lambda event: event.run not in going, events))):
            return
        new = {event.row for event in events if event.kind == spec.event}

        def consume() -> None:
            self._store.update(trigger.id, cursor=events[-1].number)

        if not (records := self._records(table, new)):
            consume()
            return
        before = set()
        if cleared(self._workspace, trigger).batch:
            query = "SELECT row FROM table_events WHERE table_id = ? AND kind = ? AND id <= ?"
            found = tables.database.connection.execute(
                query, (table.id, spec.event, trigger.cursor)
            )
            before = {row for (row,) in found} - new
        fire(
            *(self._workspace, trigger, records),
            earlier=self._records(table, before),
            schema=self._schema(table),
            consume=consume,
        )

    def _is_running(self, run: str | None) -> bool:
        with suppress(NotFoundError):
            return run is not None and self._workspace.runs.get(run).state == "running"
        return False

    def _records(self, table: Table, ids: set[int]) -> list[Record]:
        """Of the rows that have not since been deleted."""
        tables = self._services.tables
        tables.follow_bin()
        connection, items = tables.database.connection, tables.catalog.items(table)
        shown = [row for row in rows.by_ids(connection, sorted(ids)) if not row.hidden]
        return reading.records(connection, table, items, shown)

    def _schema(self, table: Table) -> Schema:
        items = self._services.tables.catalog.items(table)
        columns, lines = (
            tuple(Column(c.name, c.kind, c.titles) for c in (each.columns if each else ()))
            for each in (table, items)
        )
        return Schema(columns, lines)
