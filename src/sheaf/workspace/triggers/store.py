"""Triggers, their firings and the files that they have taken, in the workspace's database."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from sheaf.engine.problems import suggest
from sheaf.engine.store import storable
from sheaf.errors import Message, NotFoundError
from sheaf.storage.database import Database
from sheaf.workspace.triggers.model import Firing, Trigger, TriggerSpec

TOPIC = "triggers"

_SELECT = """
    SELECT id, spec, paused, attended, cursor, problem,
        (SELECT count(run) FROM trigger_firings
            WHERE trigger = t.id AND id > t.dismissed AND problem IS NOT NULL),
        (SELECT time FROM trigger_firings WHERE trigger = t.id ORDER BY id DESC LIMIT 1)
    FROM triggers t
"""


class Seen(NamedTuple):
    stamp: str  # Changes whenever the file may have.
    digest: str  # Of its bytes; empty if it could not be opened.


class TriggerStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def _read(self, sql: str, *values: Any) -> list[Any]:
        return self.database.connection.execute(sql, values).fetchall()

    def _write(self, sql: str, *values: Any) -> None:
        with self.database.write(TOPIC) as connection:
            connection.execute(sql, values)

    def all(self) -> list[Trigger]:
        return [_trigger(*row) for row in self._read(f"{_SELECT} ORDER BY id")]

    def find(self, trigger: int | str) -> Trigger | None:
        column = "id" if isinstance(trigger, int) else "name"
        with storable():
            rows = self._read(f"{_SELECT} WHERE {column} = ?", trigger)
        return _trigger(*rows[0]) if rows else None

    def get(self, trigger: int | str) -> Trigger:
        if (found := self.find(trigger)) is None:
            en, zh = f"There is no trigger '{trigger}'.", f"没有名为“{trigger}”的触发器。"
            names = [each.spec.name for each in self.all()]
            raise NotFoundError.of(suggest("trigger.unknown", en, zh, str(trigger), names))
        return found

    def add(self, spec: TriggerSpec, cursor: float, *, attended: bool) -> None:
        with storable():
            self._write(
                "INSERT INTO triggers (name, spec, attended, cursor) VALUES (?, ?, ?, ?)",
                *(spec.name, _encoded(spec), attended, cursor),
            )

    def update(self, trigger: int, **columns: Any) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with storable():
            values = [_encoded(v) if isinstance(v, msgspec.Struct) else v for v in columns.values()]
            self._write(f"UPDATE triggers SET {assignments} WHERE id = ?", *values, trigger)

    def remove(self, trigger: int) -> None:
        self._write("DELETE FROM triggers WHERE id = ?", trigger)

    def report(self, trigger: Trigger, problem: Message | None) -> None:
        """A problem enters the history once, however long it lasts."""
        if problem == trigger.problem:
            return
        with self.database.write():
            self.update(trigger.id, problem=problem)
            if problem is not None:
                self._write(
                    "INSERT INTO trigger_firings (trigger, time, problem)"
                    " SELECT id, ?, ? FROM triggers WHERE id = ?",
                    *(time.time(), _encoded(problem), trigger.id),
                )

    def fired(
        self, trigger: int, run: int, inputs: int, call: tuple[str, str] | None = None
    ) -> None:
        self._write(
            "INSERT INTO trigger_firings (trigger, time, run, inputs, open, key, request)"
            " VALUES (?, ?, ?, ?, 1, ?, ?)",
            *(trigger, time.time(), run, inputs, *(call or (None, None))),
        )

    def close(self, firing: int, problem: Message | None) -> None:
        query = "UPDATE trigger_firings SET open = 0, problem = ? WHERE id = ?"
        self._write(query, problem and _encoded(problem), firing)

    def firings(self, trigger: int, limit: int = -1) -> list[Firing]:
        """The latest first."""
        return self._firings("trigger = ? ORDER BY id DESC LIMIT ?", trigger, limit)

    def open_firings(self, trigger: int) -> list[Firing]:
        return self._firings("trigger = ? AND open", trigger)

    def runs(self, trigger: int, limit: int = -1) -> list[int]:
        """Those that have not been pruned, the latest first."""
        query = (
            "SELECT run FROM trigger_firings f JOIN runs ON runs.id = run"
            " WHERE trigger = ? ORDER BY f.id DESC LIMIT ?"
        )
        return [run for (run,) in self._read(query, trigger, limit)]

    def called(self, trigger: int, key: str) -> tuple[int, str] | None:
        """The run that this key started, and the digest of what was sent with it."""
        query = "SELECT run, request FROM trigger_firings WHERE trigger = ? AND key = ?"
        return next(iter(self._read(query, trigger, key)), None)

    def _firings(self, condition: str, *values: Any) -> list[Firing]:
        query = (
            f"SELECT id, time, run, inputs, open, problem FROM trigger_firings WHERE {condition}"
        )
        return [
            Firing(firing, moment, run and str(run), inputs, bool(is_open), _message(problem))
            for firing, moment, run, inputs, is_open, problem in self._read(query, *values)
        ]

    def seen(self, trigger: int) -> dict[str, Seen]:
        query = "SELECT place, stamp, digest FROM trigger_files WHERE trigger = ?"
        return {place: Seen(*seen) for place, *seen in self._read(query, trigger)}

    def see(self, trigger: int, files: Iterable[tuple[str, Seen]]) -> None:
        with self.database.write() as connection:
            connection.executemany(
                "REPLACE INTO trigger_files VALUES (?, ?, ?, ?)",
                [(trigger, place, *seen) for place, seen in files],
            )

    def unsee(self, trigger: int) -> None:
        self._write("DELETE FROM trigger_files WHERE trigger = ?", trigger)

    def is_output(self, path: str, place: str) -> bool:
        """Whether a trigger or a run has been told to write this file."""
        if place in self.exports() or any(each.spec.output == path for each in self.all()):
            return True
        query = "SELECT 1 FROM run_setups WHERE json_extract(CAST(setup AS TEXT), '$.output') = ?"
        with storable():
            return bool(self._read(query, path))

    def exports(self) -> dict[str, str]:
        return dict(self._read("SELECT place, stamp FROM trigger_exports"))

    def exported(self, place: str, stamp: str) -> None:
        with self.database.write() as connection:
            connection.execute("REPLACE INTO trigger_exports VALUES (?, ?)", (place, stamp))


def _encoded(value: msgspec.Struct) -> bytes:
    return msgspec.json.encode(value)


def _message(encoded: bytes | None) -> Message | None:
    return msgspec.json.decode(encoded, type=Message) if encoded else None


def _trigger(
    trigger: int, spec: bytes, paused: int, attended: int, cursor: float, why: bytes, *rest: Any
) -> Trigger:
    decoded = msgspec.json.decode(spec, type=TriggerSpec)
    return Trigger(trigger, decoded, bool(paused), bool(attended), cursor, _message(why), *rest)
