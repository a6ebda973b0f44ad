"""Saved workflows. A version is a tree of pieces, and shares with the others all that is alike."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from msgspec import Struct

from sheaf.engine.workflow import Workflow, parse_workflow
from sheaf.errors import NotFoundError, SheafError
from sheaf.storage.database import Database

SMALLEST_PIECE = 128  # Characters. Anything shorter costs less in place than by reference.
LINES_A_PIECE = 256  # On average: a line's own hash decides, so an edit moves no other cut.

Positions = Mapping[str, tuple[float, float]]


class Version(Struct, frozen=True):
    name: str
    number: int
    saved: float
    note: str


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        return self._database.connection.execute(sql, parameters).fetchall()

    def latest(self) -> dict[str, int]:
        return dict(self._query("SELECT name, max(number) FROM workflow_versions GROUP BY name"))

    def of(self, name: str) -> list[Version]:
        query = "SELECT name, number, saved, note FROM workflow_versions WHERE name = ?"
        return [Version(*row) for row in self._query(f"{query} ORDER BY number DESC", name)]

    def save(self, workflow: Workflow, note: str = "", *, always: bool = False) -> Version:
        """Saving what is already the latest version, with nodes moved or not, adds none."""
        name, data = workflow.name, workflow.data()
        self.place(name, data.pop("positions", {}))
        with self._database.write("workflows") as connection:
            root = _store(connection, json.dumps(_packed(connection, data)))
            query = "SELECT number, root FROM workflow_versions WHERE name = ?"
            last = self._query(f"{query} ORDER BY number DESC LIMIT 1", name) or [(0, None)]
            if always or last[0][1] != root:
                row = (name, last[0][0] + 1, time.time(), note, root)
                connection.execute("INSERT INTO workflow_versions VALUES (?, ?, ?, ?, ?)", row)
            return self.of(name)[0]

    def load(self, name: str, number: int | None = None) -> Workflow:
        rows = self._query(
            "SELECT root FROM workflow_versions WHERE name = ? AND number = coalesce(?, number)"
            " ORDER BY number DESC LIMIT 1",
            *(name, number),
        )
        if not rows:
            raise _not_saved(name if number is None else f"{name}@{number}")
        return parse_workflow(self._unpacked(["piece", rows[0][0]]) | {"name": name})

    def positions(self, name: str) -> dict[str, tuple[float, float]]:
        rows = self._query("SELECT positions FROM workflows WHERE name = ?", name)
        return {node: (x, y) for node, (x, y) in json.loads(rows[0][0]).items()} if rows else {}

    def place(self, name: str, positions: Positions) -> None:
        """Nodes that are not named keep their places, for a version that may bring them back."""
        with self._database.write("workflows") as connection:
            connection.execute(
                "INSERT INTO workflows VALUES (?1, ?2) ON CONFLICT DO UPDATE SET positions = ?2",
                (name, json.dumps({**self.positions(name), **positions})),
            )

    def rename(self, name: str, new_name: str) -> None:
        with self._database.write("workflows") as connection:
            if not self.of(name):
                raise _not_saved(name)
            if self.of(new_name):
                raise SheafError(
                    "workflow.exists",
                    f"A workflow is already named {new_name}. Choose another name.",
                    f"已有名为 {new_name} 的工作流。请换一个名称。",
                )
            connection.execute("DELETE FROM workflows WHERE name = ?", (new_name,))
            connection.execute("UPDATE workflows SET name = ? WHERE name = ?", (new_name, name))

    def delete(self, name: str) -> None:
        with self._database.write("workflows") as connection:
            if not self.of(name):
                raise _not_saved(name)
            connection.execute("DELETE FROM workflows WHERE name = ?", (name,))
            unused = {digest for (digest,) in self._query("SELECT digest FROM workflow_pieces")}
            roots = self._query("SELECT root FROM workflow_versions")
            self._mark(["list", *(["piece", root] for (root,) in roots)], unused)
            query = "DELETE FROM workflow_pieces WHERE digest = ?"
            connection.executemany(query, [(digest,) for digest in unused])

    def _piece(self, digest: str) -> Any:
        rows = self._query("SELECT body FROM workflow_pieces WHERE digest = ?", digest)
        return json.loads(zlib.decompress(rows[0][0]))

    def _unpacked(self, packed: Any) -> Any:
        match packed:
            case ["piece", digest]:
                return self._unpacked(self._piece(digest))
            case ["text", *stretches]:
                return "".join(map(self._unpacked, stretches))
            case ["list", *entries]:
                return [self._unpacked(entry) for entry in entries]
            case dict():
                return {key: self._unpacked(entry) for key, entry in packed.items()}
        return packed

    def _mark(self, packed: Any, unused: set[str]) -> None:
        match packed:
            case ["piece", digest] if digest in unused:
                unused.remove(digest)
                self._mark(self._piece(digest), unused)
            case ["text" | "list", *entries]:
                for entry in entries:
                    self._mark(entry, unused)
            case dict():
                self._mark(["list", *packed.values()], unused)


def _packed(connection: sqlite3.Connection, value: Any) -> Any:
    """JSON in which every list begins with a tag: "list", "text" or "piece"."""
    match value:
        case dict():
            value = {key: _packed(connection, entry) for key, entry in value.items()}
        case list():
            value = ["list", *(_packed(connection, entry) for entry in value)]
        case str() if len(value) > SMALLEST_PIECE:
            value = ["text", *(_apart(connection, stretch) for stretch in _stretches(value))]
    return _apart(connection, value)


def _apart(connection: sqlite3.Connection, value: Any) -> Any:
    body = json.dumps(value)
    return value if len(body) < SMALLEST_PIECE else ["piece", _store(connection, body)]


def _store(connection: sqlite3.Connection, body: str) -> str:
    digest = sha256(body.encode()).hexdigest()[:32]
    if not connection.execute(
        "SELECT 1 FROM workflow_pieces WHERE digest = ?", (digest,)
    ).fetchall():
        row = (digest, zlib.compress(body.encode()))
        connection.execute("INSERT INTO workflow_pieces VALUES (?, ?)", row)
    return digest


def _stretches(text: str) -> Iterator[str]:
    lines = []
    for line in text.splitlines(keepends=True):
        lines.append(line)
        if zlib.crc32(line.encode(errors="replace")) % LINES_A_PIECE == 0:
            yield "".join(lines)
            lines = []
    yield "".join(lines)


def _not_saved(name: str) -> NotFoundError:
    return NotFoundError(
        "workflow.not_saved",
        f"No saved workflow or version is named {name}. `sheaf workflow list` shows them.",
        f"没有名为 {name} 的已保存工作流或版本。可用 `sheaf workflow list` 查看。",
    )
