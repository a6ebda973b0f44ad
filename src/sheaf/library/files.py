"""The list of a workspace's files, and the tree that they stand in."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.library.walk import natural
from sheaf.records.record import Source, Status
from sheaf.storage.database import Database

MAX_NAME = 1000

_SELECT = """
    SELECT f.id, f.name, f.member, f.content, f.size, f.verdict, f.reason, f.binned, p.pages,
        (SELECT coalesce(max(id), 0) FROM text_corrections c WHERE c.content = f.content),
        f.origin LIKE 'note:%'
    FROM files f LEFT JOIN parsed p ON p.content = f.content
"""


class File(Struct, frozen=True):
    id: int
    name: str
    member: str | None
    content: str
    size: int
    state: Literal["new", "read", "skipped", "failed"]
    reason: Message | None
    binned: bool
    pages: int | None
    revision: int
    is_note: bool

    @property
    def source(self) -> Source:
        return Source(self.name, self.id, self.content, self.member, revision=self.revision)


class Arrival(NamedTuple):
    """A file, or a member of one, on its way into the list."""

    origin: str
    file: str
    name: str
    member: str = ""
    content: str = ""
    size: int = 0
    verdict: Status | None = None
    reason: Message | None = None


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def enter(self, arrivals: Sequence[Arrival]) -> list[Source]:
        """A file keeps its id when its content changes, and when it is moved or renamed."""
        with self._database.write("files") as connection:
            return [_enter(connection, arrival) for arrival in arrivals]

    def get(self, file_id: int) -> File:
        rows = self._database.connection.execute(f"{_SELECT} WHERE f.id = ?", (file_id,)).fetchall()
        if not rows:
            raise NotFoundError(
                "file.unknown",
                f"The workspace has no file {file_id}. `sheaf files list` shows those it has.",
                f"工作区中没有编号为 {file_id} 的文件。可用 `sheaf files list` 查看。",
            )
        return _file(rows[0])

    def all(self, *, binned: bool = False) -> list[File]:
        rows = self._database.connection.execute(f"{_SELECT} WHERE f.binned = ?", (binned,))
        return sorted(map(_file, rows), key=lambda f: (natural(f.name), f.member or "", f.id))

    def judge(self, file_id: int, verdict: Status, reason: Message) -> None:
        """Record why the file could not be read."""
        with self._database.write("files") as connection:
            connection.execute(
                "UPDATE files SET verdict = ?, reason = ? WHERE id = ?",
                (verdict, _encoded(reason), file_id),
            )

    def rename(self, file_id: int, name: str) -> None:
        self.get(file_id)
        with self._database.write("files") as connection:
            connection.execute("UPDATE files SET name = ? WHERE id = ?", (tree_name(name), file_id))

    def set_binned(self, file_ids: Iterable[int], binned: bool) -> None:
        rows = [(binned, self.get(file_id).id) for file_id in file_ids]
        with self._database.write("files") as connection:
            connection.executemany("UPDATE files SET binned = ? WHERE id = ?", rows)

    def folders(self) -> list[str]:
        """Those that a person made; the rest follow from the files' names."""
        return [name for (name,) in self._database.connection.execute("SELECT name FROM folders")]

    def make_folder(self, name: str) -> None:
        with self._database.write("files") as connection:
            connection.execute("INSERT OR IGNORE INTO folders VALUES (?)", (tree_name(name),))

    def rename_folder(self, old: str, new: str) -> None:
        names = {"old": tree_name(old) + "/", "new": tree_name(new) + "/"}
        with self._database.write("files") as connection:
            for table in ("files", "folders"):
                connection.execute(
                    f"UPDATE OR REPLACE {table}"
                    " SET name = rtrim(:new || substr(name, length(:old) + 1), '/')"
                    " WHERE substr(name || '/', 1, length(:old)) = :old",
                    names,
                )

    def bin_folder(self, name: str) -> None:
        inside = "substr(name || '/', 1, length(:folder)) = :folder"
        folder = {"folder": tree_name(name) + "/"}
        with self._database.write("files") as connection:
            connection.execute(f"UPDATE files SET binned = 1 WHERE {inside}", folder)
            connection.execute(f"DELETE FROM folders WHERE {inside}", folder)

    def origin(self, file_id: int) -> str:
        query = "SELECT origin FROM files WHERE id = ?"
        return str(self._database.connection.execute(query, (file_id,)).fetchall()[0][0])

    def only_its_contents(self, file_id: int) -> list[str]:
        """The contents, past and present, that this file shares with no other."""
        rows = self._database.connection.execute(
            "SELECT content FROM file_contents mine WHERE file = ? AND NOT EXISTS"
            " (SELECT 1 FROM file_contents WHERE content = mine.content AND file != mine.file)",
            (file_id,),
        )
        return [content for (content,) in rows]

    def remove(self, file_id: int) -> None:
        with self._database.write("files") as connection:
            connection.execute("DELETE FROM files WHERE id = ?", (file_id,))


def tree_name(name: str) -> str:
    """A name in the tree is only a label: it never becomes a path on the disk."""
    parts = [part.strip() for part in name.replace("\\", "/").split("/")]
    cleaned = "/".join(part for part in parts if part not in ("", ".", ".."))
    if not cleaned or len(cleaned) > MAX_NAME:
        raise SheafError(
            "file.bad_name",
            f"A name needs between 1 and {MAX_NAME} characters.",
            f"名称长度须在 1 到 {MAX_NAME} 个字符之间。",
        )
    return cleaned


def _enter(connection: sqlite3.Connection, arrival: Arrival) -> Source:
    values = arrival._asdict() | {"reason": _encoded(arrival.reason)}
    file_id = _known_id(connection, arrival)
    if file_id is None:
        file_id = connection.execute(
            "INSERT INTO files (origin, member, name, content, size, verdict, reason)"
            " VALUES (:origin, :member, :name, :content, :size, :verdict, :reason)",
            values,
        ).lastrowid
        assert file_id is not None
    else:
        connection.execute("UPDATE files SET binned = 0 WHERE id = ? AND binned", (file_id,))
        connection.execute(
            "UPDATE files SET content = :content, size = :size, verdict = :verdict,"
            " reason = :reason WHERE id = :id AND content != :content",
            values | {"id": file_id},
        )
    if arrival.content:
        connection.execute(
            "INSERT OR IGNORE INTO file_contents VALUES (?, ?)", (file_id, arrival.content)
        )
    [(revision,)] = connection.execute(
        "SELECT coalesce(max(id), 0) FROM text_corrections WHERE content = ?", (arrival.content,)
    )
    return Source(arrival.file, file_id, arrival.content, arrival.member or None, revision=revision)


def _known_id(connection: sqlite3.Connection, arrival: Arrival) -> int | None:
    same_place = connection.execute(
        "SELECT id FROM files WHERE origin = ? AND member = ?", (arrival.origin, arrival.member)
    ).fetchall()
    if same_place:
        return int(same_place[0][0])
    if not arrival.content or not Path(arrival.origin).is_absolute():
        return None
    # Only the earliest few twins are looked at, so that many copies of one file stay cheap.
    twins = connection.execute(
        "SELECT id, origin FROM files WHERE content = ? AND member = ? ORDER BY id LIMIT 8",
        (arrival.content, arrival.member),
    ).fetchall()
    for file_id, origin in twins:
        if Path(origin).is_absolute() and not Path(origin).exists():
            connection.execute(
                "UPDATE files SET origin = ?, name = ? WHERE id = ?",
                (arrival.origin, arrival.name, file_id),
            )
            return int(file_id)
    return None


def _encoded(reason: Message | None) -> bytes | None:
    return None if reason is None else msgspec.json.encode(reason)


def _file(row: tuple[Any, ...]) -> File:
    file_id, name, member, content, size, verdict, reason, binned, pages, revision, note = row
    return File(
        id=file_id,
        name=name,
        member=member or None,
        content=content,
        size=size,
        state=verdict or ("new" if pages is None else "read"),
        reason=msgspec.json.decode(reason, type=Message) if reason else None,
        binned=bool(binned),
        pages=pages,
        revision=revision,
        is_note=bool(note),
    )
