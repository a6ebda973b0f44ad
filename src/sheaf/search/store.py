"""The passages of every document that is read and not in the bin."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import msgspec
from msgspec import Struct

from sheaf.documents.model import Document
from sheaf.records.value import Box
from sheaf.search.chunks import Chunk, chunks
from sheaf.storage.database import Database

TOPIC = "search"
PASSAGES_A_COMMIT = 1000  # So that a run which shares the database waits for milliseconds at most.

_WANTED = """
    SELECT p.content, p.id,
        (SELECT coalesce(max(id), 0) FROM text_corrections c WHERE c.content = p.content)
    FROM parsed p WHERE EXISTS (SELECT 1 FROM files f WHERE f.content = p.content AND NOT f.binned)
"""
_HELD = "SELECT content, parsed, revision FROM searchable"
_decode_box = msgspec.msgpack.Decoder(Box | None).decode

Version = tuple[str, int, int]  # A content, its reading and its latest correction.


class Hit(Struct, frozen=True):
    file: str
    page: int
    text: str
    heading: str
    box: Box | None
    lines: tuple[int, int]  # The page's lines from the first up to the second.
    file_id: int
    member: str | None  # Its name inside an archive or e-mail.
    content: str
    passage: int
    score: float = 0.0
    mode: str = "keywords"  # What found it: "keywords", "meaning" or "both".


class PassageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def drop_stale(self) -> list[Version]:
        """Gives the documents that now have no passages."""
        connection = self._database.connection
        wanted, held = connection.execute(_WANTED).fetchall(), set(connection.execute(_HELD))
        if stale := held.difference(wanted):
            self.forget([content for content, _, _ in stale])
        return [version for version in wanted if version not in held]

    def add(self, documents: Iterator[tuple[Version, Document]]) -> None:
        waiting: list[tuple[Version, list[Chunk]]] = []
        size = 0
        for version, document in documents:
            waiting.append((version, list(chunks(document))))
            size += len(waiting[-1][1]) + 1
            if size >= PASSAGES_A_COMMIT:
                self.insert(waiting)
                waiting, size = [], 0
        if waiting:
            self.insert(waiting)

    def insert(self, documents: Sequence[tuple[Version, Sequence[Chunk]]]) -> None:
        encode = msgspec.msgpack.encode
        with self._database.unhurried(), self._database.write(TOPIC) as connection:
            connection.executemany(
                "INSERT INTO searchable VALUES (?, ?, ?, ?)",
                [(*version, os.urandom(8).hex()) for version, _ in documents],
            )
            connection.executemany(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (version[0], c.page, c.start, c.stop, encode(c.box), c.heading, c.text)
                    for version, cut in documents
                    for c in cut
                ),
            )

    def forget(self, contents: Collection[str]) -> None:
        with self._database.write(TOPIC) as connection:
            delete = "DELETE FROM searchable WHERE content = ?"
            connection.executemany(delete, [(content,) for content in contents])

    def is_filed(self, content: str) -> bool:
        """False once the document has been deleted for good."""
        query = "SELECT 1 FROM file_contents WHERE content = ? LIMIT 1"
        return bool(self._database.connection.execute(query, (content,)).fetchall())

    def quote(self, contents: Collection[str], run: int) -> None:
        with self._database.unhurried(), self._database.write() as connection:
            insert = "INSERT OR IGNORE INTO search_quotes VALUES (?, ?)"
            connection.executemany(insert, [(content, run) for content in contents])

    def quoting_runs(self, content: str) -> list[int]:
        query = "SELECT run FROM search_quotes WHERE content = ?"
        return [run for (run,) in self._database.connection.execute(query, (content,))]

    def keys(self, file_ids: Collection[int] | None = None) -> dict[str, str]:
        """The content of each document that has passages, by its key."""
        query = (
            "SELECT key, content FROM searchable s"
            " WHERE EXISTS (SELECT 1 FROM passages WHERE content = s.content)"
        )
        if file_ids is None:
            return dict(self._database.connection.execute(query))
        query += " AND content IN (SELECT content FROM files, json_each(?) j ON files.id = j.value)"
        return dict(self._database.connection.execute(query, (json.dumps(list(file_ids)),)))

    def texts(self, content: str) -> list[tuple[int, str]]:
        query = "SELECT id, heading || char(10) || text FROM passages WHERE content = ? ORDER BY id"
        return self._database.connection.execute(query, (content,)).fetchall()

    def ids(self, contents: Collection[str], limit: int | None = None) -> list[int]:
        query = "SELECT id FROM passages WHERE content = ? ORDER BY id"
        rows = (row for c in contents for row in self._database.connection.execute(query, (c,)))
        return [passage for (passage,) in islice(rows, limit)]

    def hit(self, passage: int, file_ids: Collection[int] | None = None) -> Hit | None:
        """Copies of one file give one hit, which names the earliest."""
        rows = self._database.connection.execute(
            "SELECT f.id, f.name, f.member, p.content, page, start, stop, box, heading, text"
            " FROM passages p JOIN files f ON f.content = p.content AND NOT f.binned"
            " WHERE p.id = ? ORDER BY f.id",
            (passage,),
        ).fetchall()
        for file_id, name, member, content, page, start, stop, box, heading, text in rows:
            if file_ids is None or file_id in file_ids:
                place = (_decode_box(box), (start, stop))
                return Hit(
                    name, page, text, heading, *place, file_id, member or None, content, passage
                )
        return None

    def count(self) -> int:
        return int(
            self._database.connection.execute("SELECT count(*) FROM passages").fetchall()[0][0]
        )
