"""Starts a trigger's run. The run and the note that it fired are one transaction."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sheaf.engine.store import RunStore
from sheaf.errors import NotFoundError
from sheaf.records.record import Record, Source
from sheaf.records.schema import Schema
from sheaf.workspace.run import Run
from sheaf.workspace.triggers.job import Job, job_of
from sheaf.workspace.triggers.loops import LoopError, check_no_loop
from sheaf.workspace.triggers.model import Trigger
from sheaf.workspace.triggers.store import TriggerStore

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace


def cleared(workspace: "Workspace", trigger: Trigger) -> Job:
    """Its job, if it may fire. A workflow can be edited into a loop, which pauses the trigger."""
    store = TriggerStore(workspace.services.database)
    job = job_of(workspace, trigger.spec)
    others = [other.spec for other in store.all() if other.id != trigger.id and not other.paused]
    try:
        check_no_loop(workspace, trigger.spec, job, others)
    except LoopError as error:
        store.report(trigger, error.message)
        store.update(trigger.id, paused=True)
        raise
    return job


def fire(
    workspace: "Workspace",
    trigger: Trigger,
    records: Sequence[Record],
    *,
    earlier: Sequence[Record] = (),
    schema: Schema | None = None,
    consume: Callable[[], None] = lambda: None,
    call: tuple[str, str] | None = None,
) -> Run:
    """`consume` stores that these inputs are dealt with. `earlier` go before them."""
    spec, store = trigger.spec, TriggerStore(workspace.services.database)

    def note(run: int) -> None:
        store.get(trigger.id)  # It may have been removed meanwhile.
        store.fired(trigger.id, run, len(records), call)
        consume()

    return workspace.runs.start(
        spec.flow,
        records=[*earlier, *records],
        schema=schema,
        params=spec.params,
        table=spec.table,
        allow_hosts=spec.allow_hosts,
        earlier=len(earlier),
        on_store=note,
    )


def earlier_inputs(
    workspace: "Workspace", trigger: Trigger, job: Job, new: Sequence[Record]
) -> list[Record]:
    """What a batch step must see again beside `new`, for its ranks and totals to be whole."""
    if not job.batch:
        return []
    services = workspace.services
    if job.documents and job.tables and services.tables.catalog.find(job.tables[-1]):
        # A row cannot be read again, but its file can.
        records: Iterable[Record] = (
            Record(source=row.source)
            for row in workspace.tables.records(job.tables[-1])
            if row.source
        )
    else:
        records = (
            record
            for run in TriggerStore(services.database).runs(trigger.id, limit=1)
            for _, record in RunStore(services.database, run).inputs()
        )
    taken = {record.source.file_id for record in new if record.source}
    earlier = []
    for record in records:
        if record.source is None:
            earlier.append(record)
        elif record.source.file_id not in taken:
            taken.add(record.source.file_id)
            earlier += _as_now(workspace, record.source)
    return earlier


def _as_now(workspace: "Workspace", source: Source) -> list[Record]:
    with suppress(NotFoundError):
        file = workspace.services.library.files.get(source.file_id)
        if file.content and not file.binned:
            return [Record(source=replace(file.source, file=source.file))]
    return []
