"""The passages' embeddings. Only their signs stay in memory: 48 bytes a passage for MiniLM.

A search takes the passages whose signs agree most with the query's, then orders those by their
stored vectors.
"""

import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sheaf.storage.database import Database

TOPIC = "vectors"
RESCORED = 800  # Passages that get an exact score. With no more than these, a search is exact.
ROWS_AT_ONCE = 4096

Vector = NDArray[np.float32]


class Vectors:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._signs: tuple[object, NDArray[np.int64], NDArray[np.uint64]] | None = None

    def count(self) -> int:
        query = "SELECT count(*) FROM passage_vectors"
        return int(self._database.connection.execute(query).fetchall()[0][0])

    def missing(self, limit: int) -> list[tuple[int, str]]:
        """Passages are embedded in order and their ids only rise, so those left are at the end."""
        return self._database.connection.execute(
            "SELECT id, ltrim(heading || char(10) || text, char(10)) FROM passages"
            " WHERE id > (SELECT coalesce(max(passage), 0) FROM passage_vectors)"
            " ORDER BY id LIMIT ?",
            (limit,),
        ).fetchall()

    def put(self, passages: Sequence[int], vectors: Sequence[Vector]) -> None:
        """A passage that was deleted meanwhile is left out."""
        rows = [
            (_signs(vector).tobytes(), _bytes(vector).tobytes(), passage)
            for passage, vector in zip(passages, vectors, strict=True)
        ]
        with self._database.write(TOPIC) as connection:
            connection.executemany(
                "REPLACE INTO passage_vectors SELECT id, ?, ? FROM passages WHERE id = ?", rows
            )

    def clear(self) -> None:
        with self._database.write(TOPIC) as connection:
            connection.execute("DELETE FROM passage_vectors")

    def nearest(
        self, query: Vector, limit: int, stamp: object, among: Sequence[int] | None = None
    ) -> list[tuple[int, float]]:
        """With their cosines. `stamp` must differ whenever the stored vectors do."""
        ids, signs = self._loaded(stamp)
        if among is not None:
            kept = np.isin(ids, among)
            ids, signs = ids[kept], signs[:, kept]
        wanted = max(RESCORED, limit)
        if len(ids) > wanted and len(signs) == len(words := _signs(query)):
            distances = np.zeros(len(ids), np.uint16)
            for stored, word in zip(signs, words, strict=True):
                distances += np.bitwise_count(stored ^ word)
            ids = np.sort(ids[np.argpartition(distances, wanted)[:wanted]])
        rows = self._database.connection.execute(
            "SELECT passage, vector FROM json_each(?) j JOIN passage_vectors ON passage = j.value"
            " WHERE length(vector) = ?",
            (json.dumps(ids.tolist()), len(query)),
        ).fetchall()
        packed = np.frombuffer(b"".join([vector for _, vector in rows]), np.int8)
        vectors = packed.reshape(len(rows), len(query)).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1)
        cosines = np.einsum("ij,j->i", vectors, query) / lengths
        return [
            (rows[i][0], float(cosines[i])) for i in np.argsort(-cosines, kind="stable")[:limit]
        ]

    def _loaded(self, stamp: object) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        held = self._signs
        if held is None or held[0] != stamp:
            ids, packed = bytearray(), bytearray()
            cursor = self._database.connection.execute("SELECT passage, signs FROM passage_vectors")
            while rows := cursor.fetchmany(ROWS_AT_ONCE):
                ids += np.array([passage for passage, _ in rows], np.int64).tobytes()
                packed += b"".join([signs for _, signs in rows])
            passages, words = np.frombuffer(ids, np.int64), np.frombuffer(packed, np.uint64)
            signs = words.reshape(len(passages), -1 if len(passages) else 0)
            held = self._signs = (stamp, passages, np.ascontiguousarray(signs.T))
        return held[1], held[2]


def _signs(vector: Vector) -> NDArray[np.uint64]:
    return np.packbits(np.pad(vector > 0, (0, -len(vector) % 64))).view(np.uint64)


def _bytes(vector: Vector) -> NDArray[np.int8]:
    scaled: NDArray[np.int8] = np.rint(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8)
    return scaled
