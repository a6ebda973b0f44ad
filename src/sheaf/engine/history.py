"""Reading what a run did, and forgetting it."""

import re
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from sheaf.engine.node import Result, Usage
from sheaf.engine.state import as_part, caught, changed
from sheaf.engine.store import ITEMS_A_QUERY, RunStore, decode_record
from sheaf.engine.views import NodeCounts, Progress, RowView, StepState, StepView
from sheaf.records.record import Fields, Record, Status
from sheaf.storage.database import Database

_TURN = re.compile(r"\[\d+\]")
_PER_ITEM = ("run_rows", "run_waiting", "run_steps", "run_items")


def tally(store: RunStore) -> Progress:
    """A run's counts, from what is on the disk."""
    progress = Progress(total=store.total)
    progress.items |= store.query("SELECT status, count(*) FROM run_rows WHERE run = ?1 GROUP BY 1")
    ended = "SELECT count(*) FROM run_items WHERE run = ?1 AND state IN ('ended', 'failed')"
    progress.ended = store.query(ended)[0][0]
    for node, steps, ran, failed in store.query(
        "SELECT node, count(*), sum(state = 'ran' AND attempt = ?2), sum(state = 'failed')"
        " FROM run_steps WHERE run = ?1 AND NOT replaced GROUP BY node",
        store.get("attempt")[0],
    ):
        counts = progress.nodes.setdefault(_TURN.sub("", node), NodeCounts())
        counts.ran += ran
        counts.failed += failed
        counts.reused += steps - ran - failed
    calls, tokens, cost = store.query(
        "SELECT total(json_extract(usage, '$.calls')), total(json_extract(usage, '$.tokens')),"
        " total(json_extract(usage, '$.cost')) FROM run_steps WHERE run = ?1 AND usage IS NOT NULL"
    )[0]
    progress.model = Usage(int(calls), int(tokens), cost)
    return progress


def records(store: RunStore, *, ranked: bool = False) -> Iterator[Record]:
    """The rows in input order, or in the job's own, a few at a time."""
    order = "rank IS NULL, rank, item, part" if ranked else "item, part"
    ids = [
        row for (row,) in store.query(f"SELECT rowid FROM run_rows WHERE run = ?1 ORDER BY {order}")
    ]
    for start in range(0, len(ids), ITEMS_A_QUERY):
        group = ids[start : start + ITEMS_A_QUERY]
        query = "SELECT rowid, record FROM run_rows WHERE +run = ?1 AND rowid IN"
        found = dict(store.query(f"{query} ({','.join(map(str, group))})"))
        yield from (decode_record(found[row]) for row in group if row in found)


def rows(store: RunStore, status: Status | None, offset: int, limit: int) -> list[RowView]:
    return [
        RowView(item, Status(found), node, decode_record(record))
        for item, found, node, record in store.query(
            "SELECT item, status, node, record FROM run_rows WHERE run = ?1"
            " AND status = coalesce(?2, status) ORDER BY item, part LIMIT ?3 OFFSET ?4",
            *(status and Status(status).value, limit, offset),
        )
    ]


class _Step(NamedTuple):
    id: int
    part: str
    node: str
    state: StepState
    after: str
    edit: bytes | None
    output: bytes
    started: float
    seconds: float
    tries: int


def steps(
    store: RunStore, item: int | None, node: str | None, offset: int, limit: int
) -> list[StepView]:
    """`node` is an id, or a path such as "each/post" for that step in every turn of a loop."""
    store.database.connection.create_function("plain", 1, lambda path: _TURN.sub("", path))
    chosen = store.query(
        "SELECT item, id FROM run_steps WHERE run = ?1 AND item BETWEEN ?2 AND ?3 AND NOT replaced"
        " AND (?4 IS NULL OR node = ?4 OR (instr(node, '[') AND plain(node) = ?4))"
        " ORDER BY item, id LIMIT ?5 OFFSET ?6",
        *(item or 0, item or store.total, node, limit, offset),
    )
    trails = {number: _Trail(store, number) for number in {number for number, _ in chosen}}
    return [trails[number].view(step) for number, step in chosen]


class _Trail:
    """One item's steps. Inputs are not stored: each is the item with earlier outputs laid over."""

    def __init__(self, store: RunStore, item: int) -> None:
        self._item = item
        found = store.query("SELECT record FROM run_items WHERE run = ?1 AND item = ?2", item)
        self._record = decode_record(found[0][0])
        found = store.query(
            "SELECT s.id, s.part, s.node, s.state, s.after, s.edit, coalesce(s.output, o.output),"
            " s.started, s.seconds, s.tries FROM run_steps s LEFT JOIN run_steps o"
            " ON o.id = s.origin WHERE s.run = ?1 AND s.item = ?2 AND NOT s.replaced",
            item,
        )
        self._by_id = {row[0]: _Step(*row) for row in found}
        self._by_place = {(step.part, step.node): step for step in self._by_id.values()}

    def view(self, step_id: int) -> StepView:
        step = self._by_id[step_id]
        output = msgspec.json.decode(step.output, type=Result)
        error = output.reason if step.state == "failed" else None
        timing = (step.started, step.seconds, step.tries)
        return StepView(
            self._item, step.node, step.state, self._input(step), output, error, *timing
        )

    def _input(self, step: _Step) -> Record:
        record = self._record
        for earlier in self._ancestry(step):
            if earlier.edit is not None:
                edit = Result(msgspec.json.decode(earlier.edit, type=Fields))
                record = changed(record, edit, record.source)
            if earlier is not step:
                result, source = msgspec.json.decode(earlier.output, type=Result), record.source
                if result.parts and len(step.part) > len(earlier.part):
                    index = int(step.part[len(earlier.part) :].partition(".")[0])
                    result, source = as_part(result, result.parts[index], source)
                elif earlier.state == "failed":
                    result = caught(result)
                record = changed(record, result, source)
        return record

    def _ancestry(self, step: _Step) -> list[_Step]:
        """Each step after all that it came from, ending with `step`."""
        order, met = [], {step.id}
        stack = [(step, self._sources(step))]
        while stack:
            source = next(stack[-1][1], None)
            if source is None:
                order.append(stack.pop()[0])
            elif source.id not in met:
                met.add(source.id)
                stack.append((source, self._sources(source)))
        return order

    def _sources(self, step: _Step) -> Iterator[_Step]:
        wholes = [step.part[: end + 1] for end, sign in enumerate(step.part) if sign == "."]
        for node in step.after.split("\n"):
            places = ((part, node) for part in reversed(["", *wholes]))
            if source := next(filter(None, map(self._by_place.get, places)), None):
                yield source


def prune(
    database: Database, keep: int, days: float | None, spared: Callable[[int], bool]
) -> list[int]:
    """Delete all but the latest `keep` runs, and give their ids. No table is touched."""
    before = time.time() - (days or 0) * 24 * 3600
    with database.write("runs") as connection:
        old = connection.execute(
            "SELECT id FROM runs WHERE started <= ? AND id NOT IN"
            " (SELECT id FROM runs WHERE NOT trial ORDER BY id DESC LIMIT ?)",
            (before, keep),
        ).fetchall()
        old = [row for row in old if not spared(row[0])]
        connection.executemany("DELETE FROM runs WHERE id = ?", old)
        for table in ("run_setups", "run_rows", "run_waiting", "run_items"):
            connection.executemany(f"DELETE FROM {table} WHERE run = ?", old)
        # A step that a kept run reused stays, as does any that a run under way might yet reuse.
        connection.execute(
            "DELETE FROM run_steps WHERE run NOT IN (SELECT id FROM runs) AND id NOT IN"
            " (SELECT origin FROM run_steps JOIN runs ON runs.id = run WHERE origin IS NOT NULL)"
            " AND (subject IS NULL OR subject NOT IN"
            " (SELECT subject FROM run_items WHERE state IN ('pending', 'waiting')))"
        )
        connection.execute(
            "DELETE FROM run_subjects WHERE id NOT IN (SELECT subject FROM run_items)"
            " AND id NOT IN (SELECT subject FROM run_steps WHERE subject IS NOT NULL)"
        )
    return [run for (run,) in old]


def forget_quotes(database: Database, content: str, run: int) -> None:
    """Remove the run's items that have a step whose output names the document with this hash."""
    with database.write("runs") as connection:
        query = "SELECT DISTINCT run, item FROM run_steps WHERE run = ? AND instr(output, ?)"
        items = connection.execute(query, (run, content.encode())).fetchall()
        for table in _PER_ITEM:
            connection.executemany(f"DELETE FROM {table} WHERE run = ? AND item = ?", items)
        connection.execute("UPDATE runs SET progress = NULL WHERE id = ?", (run,))


def forget(database: Database, content: str) -> None:
    """Remove every step and row that holds anything from the document with this hash."""
    subjects = "(SELECT id FROM run_subjects WHERE content = ?)"
    with database.write("runs") as connection:
        query = f"SELECT run, item FROM run_items WHERE subject IN {subjects}"
        items = connection.execute(query, (content,)).fetchall()
        for table in _PER_ITEM:
            connection.executemany(f"DELETE FROM {table} WHERE run = ? AND item = ?", items)
        connection.executemany(
            "UPDATE runs SET progress = NULL, reason = NULL WHERE id = ?", {(r,) for r, _ in items}
        )
        connection.execute(f"DELETE FROM run_steps WHERE subject IN {subjects}", (content,))
        connection.execute("DELETE FROM run_subjects WHERE content = ?", (content,))
