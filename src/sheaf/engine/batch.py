"""A step over all the items. They wait for it in the database, not in memory."""

import time
from collections.abc import Sequence
from typing import Any, overload

import msgspec
from msgspec.structs import replace

from sheaf.engine import journal
from sheaf.engine.names import FILE
from sheaf.engine.node import Result
from sheaf.engine.plan import Planned
from sheaf.engine.runtime import Runtime
from sheaf.engine.state import State
from sheaf.engine.step import Execution
from sheaf.engine.store import Item, RunStore, decode_record, encode
from sheaf.engine.walk import Walk
from sheaf.records.record import Fields, Record, Status


class _Waiting(Sequence[Record]):
    def __init__(self, store: RunStore, rows: list[int]) -> None:
        self._store = store
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | Sequence[Record]:
        if isinstance(index, slice):
            return _Waiting(self._store, self._rows[index])
        query = "SELECT record FROM run_waiting WHERE rowid = ?2 AND run = ?1"
        return decode_record(self._store.query(query, self._rows[index])[0][0])


def next_batch(runtime: Runtime) -> Planned | None:
    """The first node that items wait at: nothing more can reach it."""
    rows = runtime.store.query("SELECT DISTINCT node FROM run_waiting WHERE run = ?1")
    return next((planned for planned in runtime.plan.nodes if (planned.path,) in rows), None)


async def run_batch(runtime: Runtime, planned: Planned) -> None:
    """Store each item's result as its step, and send the items on their way again."""
    store = runtime.store
    waiting = store.query(
        "SELECT rowid, item, part, key, after, edit FROM run_waiting WHERE run = ?1 AND node = ?2"
        " ORDER BY rank IS NULL, rank, item, part",
        planned.path,
    )
    whole = State(Record(), b"")
    walk = Walk(runtime, runtime.plan, Item(0, 0, b"", whole.record), whole)
    step = Execution(walk, planned, whole, "")
    origins = dict(
        store.query(
            "SELECT item, lower(hex(digest)) FROM run_items JOIN run_subjects ON id = subject"
            " WHERE run = ?1 AND state = 'waiting'"
        )
    )
    step.group = [(runtime.identity(row[1], row[2], step.path), origins[row[1]]) for row in waiting]
    results = await runtime.perform(step, _Waiting(store, [row[0] for row in waiting]))
    step.looked.discard(FILE)  # It has no one file, and within a run no file changes its name.
    seconds, looked = (time.time() - step.started) / len(waiting), step.stamps()

    def saved(row: tuple[Any, ...], result: Result) -> tuple[Any, ...]:
        _, item, part, key, after, edit = row
        if edit is not None:
            result = replace(result, fields=msgspec.json.decode(edit, type=Fields) | result.fields)
        state = "failed" if result.verdict is Status.FAILED else "ran"
        runtime.monitor.count(planned.path, state, result.usage)
        return (
            *(store.run, item, part, planned.path, None, key, looked, state, runtime.attempt),
            *(after, edit, encode(result), None, step.started, seconds, step.tries),
            result.usage and encode(result.usage).decode(),
        )

    with store.database.write() as connection:
        connection.executemany(journal.ADD_STEP, map(saved, waiting, results))
        store.release_waiting()
    runtime.monitor.publish("step", None, planned.path, "ran")
