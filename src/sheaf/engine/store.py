"""Runs in the workspace's database: their setup, inputs and state."""

import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from sheaf.engine.views import Progress, RunState, StepState
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.records.record import Record
from sheaf.records.schema import Schema
from sheaf.storage.database import Database

ITEMS_A_QUERY = 256

encode = msgspec.json.Encoder().encode
decode_record = msgspec.json.Decoder(Record).decode
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


class Setup(Struct, frozen=True, omit_defaults=True):
    """All that is needed to take a run up again."""

    workflow: dict[str, Any]
    table: str
    today: date
    nonce: str  # Makes idempotency keys differ from those of any other workspace.
    reference: str | None = None  # The name or file that the workflow came from.
    params: dict[str, Any] = {}
    paths: tuple[str, ...] = ()
    inputs: Schema | None = None
    allow_hosts: tuple[str, ...] = ()
    output: str | None = None
    reruns: dict[str, int] = {}  # Nodes that were told to run afresh, and how many times.
    schema: Schema = Schema()  # Of its rows.
    earlier: int = 0  # How many of its first inputs come again only for a batch step's sake.


class StoredStep(NamedTuple):
    id: int
    key: bytes
    looked: bytes | None
    output: bytes
    state: StepState = "ran"
    attempt: int = 0


class Item:
    """One input on its way, with the stored steps that may spare it some work."""

    __slots__ = ("digest", "number", "own", "record", "reusable", "subject", "waiting")

    def __init__(self, number: int, subject: int, digest: bytes, record: Record) -> None:
        self.number = number
        self.subject = subject
        self.digest = digest
        self.record = record
        self.own: dict[tuple[str, str], StoredStep] = {}  # Those it has not yet met again.
        self.reusable: dict[bytes, list[StoredStep]] = {}
        self.waiting = False

    @property
    def file(self) -> str | None:
        return self.record.source.file if self.record.source else None


def _digest(record: Record) -> bytes:
    """A file's name and place are left out: moving it changes no result."""
    source = record.source
    content = source and (source.content, source.revision, source.pages)
    identity = (content, record.fields, record.items, record.verdict)
    return sha256(_encode_sorted(identity)).digest()[:16]


@contextmanager
def storable() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        text = ascii(error.object[max(error.start - 20, 0) : error.end + 20])
        raise SheafError(
            "run.broken_text",
            f"The text {text} holds a broken character. Type it again, or save it as UTF-8.",
            f"文本 {text} 含有损坏的字符。请重新输入，或另存为 UTF-8。",
        ) from None


class RunStore:
    def __init__(self, database: Database, run: int) -> None:
        self.database = database
        self.run = run
        self.topics = ("runs", f"run:{run}")

    @classmethod
    def create(cls, database: Database, workflow: str, *, trial: bool = False) -> "RunStore":
        with database.write() as connection:
            cursor = connection.execute(
                "INSERT INTO runs (workflow, trial, state, started) VALUES (?, ?, 'running', ?)",
                (workflow, trial, time.time()),
            )
        return cls(database, cursor.lastrowid or 0)

    def query(self, sql: str, *parameters: Any) -> list[Any]:
        """`?1` in the query is the run."""
        return self.database.connection.execute(sql, (self.run, *parameters)).fetchall()

    def get(self, columns: str) -> tuple[Any, ...]:
        rows: list[tuple[Any, ...]] = self.query(f"SELECT {columns} FROM runs WHERE id = ?1")
        if not rows:
            raise no_run(str(self.run))
        return rows[0]

    def update(self, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?{place}" for place, name in enumerate(columns, 2))
        with self.database.write(*self.topics):
            self.query(f"UPDATE runs SET {assignments} WHERE id = ?1", *columns.values())

    def end(self, state: RunState, reason: Message | None, progress: Progress) -> None:
        self.update(
            state=state, reason=encode(reason), progress=encode(progress), ended=time.time()
        )

    @property
    def setup(self) -> Setup:
        rows = self.query("SELECT setup FROM run_setups WHERE run = ?1")
        if not rows:
            raise no_run(str(self.run))
        return msgspec.json.decode(rows[0][0], type=Setup)

    @setup.setter
    def setup(self, setup: Setup) -> None:
        with storable(), self.database.write(*self.topics):
            self.query("REPLACE INTO run_setups VALUES (?1, ?2)", encode(setup))

    @property
    def total(self) -> int:
        return self.query("SELECT max(item) FROM run_items WHERE run = ?1")[0][0] or 0

    def add(self, records: Iterable[Record]) -> int:
        """Append inputs, and give the number of the last."""
        records = iter(records)
        with storable(), self.database.write() as connection:
            total = self.total
            while group := list(islice(records, ITEMS_A_QUERY)):
                self._put(connection, list(enumerate(group, total + 1)))
                total += len(group)
        return total

    def replace_input(self, item: int, record: Record) -> None:
        """Its old steps go too: they hold the old content's text under this item's name."""
        with self.database.write() as connection:
            where = "WHERE run = ?1 AND item = ?2"
            self.query(f"DELETE FROM run_steps {where} AND subject IS NULL", item)
            self.query(f"UPDATE run_steps SET replaced = 1 {where}", item)
            self.query(f"DELETE FROM run_rows {where}", item)
            self._put(connection, [(item, record)])

    def _put(self, connection: sqlite3.Connection, group: list[tuple[int, Record]]) -> None:
        digests = [_digest(record) for _, record in group]
        connection.executemany(
            "INSERT OR IGNORE INTO run_subjects (digest, content) VALUES (?, ?)",
            [(d, r.source and r.source.content) for d, (_, r) in zip(digests, group, strict=True)],
        )
        connection.executemany(
            "REPLACE INTO run_items (run, item, subject, record)"
            " VALUES (?, ?, (SELECT id FROM run_subjects WHERE digest = ?), ?)",
            [(self.run, n, d, encode(r)) for d, (n, r) in zip(digests, group, strict=True)],
        )

    def inputs(self, state: str | None = None) -> Iterator[tuple[int, Record]]:
        last = 0
        while rows := self.query(
            "SELECT item, record FROM run_items WHERE run = ?1 AND item > ?2"
            " AND state = coalesce(?3, state) ORDER BY item LIMIT ?4",
            *(last, state, ITEMS_A_QUERY),
        ):
            yield from ((item, decode_record(record)) for item, record in rows)
            last = rows[-1][0]

    def pending(self, after: int) -> list[Item]:
        """The next few items that have not ended, each with its stored steps."""
        rows = self.query(
            "SELECT item, subject, digest, record FROM run_items JOIN run_subjects s"
            " ON s.id = subject WHERE run = ?1 AND item > ?2 AND state = 'pending'"
            " ORDER BY item LIMIT ?3",
            *(after, ITEMS_A_QUERY),
        )
        items = {row[0]: Item(row[0], row[1], row[2], decode_record(row[3])) for row in rows}
        for number, part, node, *step in self.query(
            "SELECT s.item, s.part, s.node, s.id, s.key, s.looked, coalesce(s.output, o.output),"
            " s.state, s.attempt FROM run_steps s LEFT JOIN run_steps o ON o.id = s.origin"
            f" WHERE s.run = ?1 AND s.item IN {_among(items)} AND NOT s.replaced"
        ):
            items[number].own[part, node] = StoredStep(*step)
        by_subject: dict[int, dict[bytes, list[StoredStep]]] = {}
        for item in items.values():
            item.reusable = by_subject.setdefault(item.subject, {})
        for subject, *step in self.query(
            "SELECT subject, id, key, looked, output FROM run_steps"
            f" WHERE subject IN {_among(by_subject)} AND (run != ?1 OR replaced) ORDER BY id DESC"
        ):
            by_subject[subject].setdefault(step[1], []).append(StoredStep(*step))
        return list(items.values())

    def performed(self, item: Item, key: bytes) -> list[StoredStep]:
        """The latest steps with this key that other runs took for the same input, effects too."""
        rows = self.query(
            "SELECT coalesce(o.id, s.id), s.key, s.looked, coalesce(s.output, o.output)"
            " FROM run_items i CROSS JOIN run_steps s ON s.run = i.run AND s.item = i.item"
            " LEFT JOIN run_steps o ON o.id = s.origin WHERE i.subject = ?2 AND i.run != ?1"
            " AND s.key = ?3 AND s.state != 'failed' ORDER BY i.rowid DESC LIMIT 1",
            *(item.subject, key),
        )
        return [StoredStep(*row) for row in rows]

    def reopen_failed(self, items: Collection[int] | None) -> None:
        """Make them pending again. Their steps stay, so only what failed or changed is repeated."""
        chosen = "state = 'failed'"
        self._reopen(chosen if items is None else f"{chosen} AND item IN {_among(items)}")

    def redo(self, nodes: Collection[str], items: Collection[int] | None = None) -> None:
        """Set aside the steps of `nodes`, and reopen the items that took them."""
        steps = (
            "run = ?1 AND NOT replaced"
            " AND top_node(node) IN (SELECT value FROM json_each(?2))"
            f"{'' if items is None else f' AND item IN {_among(items)}'}"
        )
        names = encode(list(nodes)).decode()
        with self.database.write() as connection:
            connection.create_function("top_node", 1, _top_node, deterministic=True)
            self._reopen(f"item IN (SELECT item FROM run_steps WHERE {steps})", names)
            self.query(f"UPDATE run_steps SET replaced = 1 WHERE {steps}", names)

    def release_waiting(self) -> None:
        with self.database.write():
            self.query("DELETE FROM run_waiting WHERE run = ?1")
            self._reopen("state = 'waiting'")

    def _reopen(self, condition: str, *parameters: Any) -> None:
        chosen = f"run = ?1 AND {condition}"
        with self.database.write():
            items = f"SELECT item FROM run_items WHERE {chosen}"
            self.query(f"DELETE FROM run_rows WHERE run = ?1 AND item IN ({items})", *parameters)
            self.query(f"UPDATE run_items SET state = 'pending' WHERE {chosen}", *parameters)


def _top_node(path: str) -> str:
    return path.partition("/")[0].partition("[")[0]


def _among(numbers: Iterable[int]) -> str:
    return f"({','.join(str(int(number)) for number in numbers)})"


def no_run(run: str) -> NotFoundError:
    return NotFoundError(
        "run.unknown",
        f"There is no run {run}. `sheaf runs list` shows those there are.",
        f"没有编号为 {run} 的运行。可用 `sheaf runs list` 查看。",
    )
