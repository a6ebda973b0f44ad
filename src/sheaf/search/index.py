"""A workspace's search index, which catches up with the library before it answers.

Nothing is indexed while a run reads documents, so a run pays nothing for search.
"""

import os
import shutil
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from filelock import FileLock
from msgspec import Struct
from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message, SheafError
from sheaf.search.fusion import fuse, meaning_weight
from sheaf.search.keywords import Keywords
from sheaf.search.likeness import MODEL_SETTING
from sheaf.search.store import TOPIC, Hit, PassageStore
from sheaf.storage.atomic import cannot_write
from sheaf.storage.database import Database
from sheaf.storage.settings import Settings

if TYPE_CHECKING:
    from sheaf.search.embedding import Embedder
    from sheaf.search.vectors import Vector, Vectors

FOLDER = "index"
FOLDER_SETTING = "search_folder"

MOST_HITS = 1000
LONGEST_QUERY = 2000
FUSED = 50  # Hits taken from each side.
EMBEDDED_A_COMMIT = 16

OTHER_LANGUAGE = Message(
    "search.other_language",
    "The meaning model does not know this language, so only keywords were used.",
    "语义模型不支持这种语言，因此只按关键词搜索。",
)
MODEL_GONE = Message(
    "search.model_gone",
    "The meaning model is not on this computer, so only keywords were used. Turn meaning search on"
    " again to fetch it.",
    "本机没有语义模型，因此只按关键词搜索。重新开启语义搜索即可下载。",
)


class Results(Struct, frozen=True):
    hits: list[Hit]
    mode: Literal["keywords", "hybrid"]
    notes: tuple[Message, ...] = ()


class Index:
    def __init__(
        self, database: Database, folder: Path, read: Callable[[str], Document | None]
    ) -> None:
        self._database, self._settings = database, Settings(database)
        self._folder, self._read = folder / FOLDER, read
        self.passages = PassageStore(database)
        self._keywords: Keywords | None = None
        self._seen: tuple[int, ...] = ()
        self._embedder: Embedder | None = None
        self._threads = threading.Lock()

    @cached_property
    def vectors(self) -> "Vectors":
        from sheaf.search.vectors import Vectors

        return Vectors(self._database)

    def search(self, query: str, limit: int, files: Collection[int] | None = None) -> Results:
        if not 1 <= limit <= MOST_HITS or len(query) > LONGEST_QUERY:
            raise SheafError(
                "search.too_much",
                f"A search takes up to {LONGEST_QUERY:,} characters and gives from 1 to"
                f" {MOST_HITS:,} hits. Shorten the query or change the limit.",
                f"搜索内容最多 {LONGEST_QUERY:,} 个字符，结果数须在 1 到 {MOST_HITS:,} 之间。"
                "请缩短内容或修改数量。",
            )
        query = query.encode(errors="replace").decode()
        vector, notes = None, list[Message]()
        try:
            if query.strip() and (embedder := self.embedder()):
                if embedder.understands(query):
                    vector = embedder.query(query)
                else:
                    notes.append(OTHER_LANGUAGE)
        except SheafError as error:
            notes.append(error.message)
        hits = self.ranked(query, vector, limit, files)
        return Results(hits, "keywords" if vector is None else "hybrid", tuple(notes))

    def ranked(
        self, query: str, vector: "Vector | None", limit: int, files: Collection[int] | None = None
    ) -> list[Hit]:
        keywords, store = self.catch_up(), self.passages
        documents = None if files is None else store.keys(files)
        ranking = keywords.rank(query, max(limit, FUSED), documents)
        order = [(p, s, "keywords") for p, s in zip(ranking.passages, ranking.scores, strict=True)]
        if vector is not None:
            among = None if documents is None else store.ids(documents.values())
            stamp = self._revisions(TOPIC, "vectors")
            nearest = self.vectors.nearest(vector, max(limit, FUSED), stamp, among)
            best = store.hit(ranking.passages[0]) if ranking.passages else None
            weight = meaning_weight(ranking, f"{best.heading}\n{best.text}" if best else "")
            order = fuse(ranking.passages, nearest, weight)
        return [
            replace(hit, score=round(score, 4), mode=mode)
            for passage, score, mode in order[:limit]
            if (hit := store.hit(passage, files))
        ]

    def catch_up(self) -> Keywords:
        """Follow what any process has read, changed, corrected or binned since the last time."""
        keywords = self._keywords
        if keywords is not None and self._seen == self._revisions("files", TOPIC):
            return keywords
        with self._locked():
            files = self._revisions("files")  # Before the work, so that no change is missed.
            if self._keywords is None or self._seen != self._revisions("files", TOPIC):
                read = ((version, self._read(version[0])) for version in self.passages.drop_stale())
                self.passages.add((version, document) for version, document in read if document)
                self._keywords = None
                keywords = Keywords(self._current_folder(), self.passages)
                self._keywords, self._seen = keywords, files + self._revisions(TOPIC)
            return self._keywords

    def forget(self, content: str) -> None:
        """The index only marks what it deletes, so its files go and are made again."""
        with self._locked():
            self.passages.forget([content])
            self._keywords = None
            self._settings.set(FOLDER_SETTING, None)
            self._sweep(None)

    @property
    def model(self) -> str | None:
        model = self._settings.get(MODEL_SETTING)
        return model if isinstance(model, str) else None

    def use(self, model: str | None) -> None:
        """Another model's vectors are dropped. The model is tried first."""
        from sheaf.search.embedding import Embedder

        self._embedder = None if model is None else Embedder(model)
        with self._database.write():
            if model != self.model:
                self.vectors.clear()
                self._settings.set(MODEL_SETTING, model)

    def embedder(self) -> "Embedder | None":
        """None while meaning search is off. It never downloads."""
        if (model := self.model) is None:
            return None
        from sheaf.search.embedding import Embedder, is_here

        embedder = self._embedder
        if embedder is None or embedder.model != model:
            if not is_here(model):
                raise SheafError.of(MODEL_GONE)
            embedder = self._embedder = Embedder(model)
        return embedder

    def embed_some(self) -> int:
        """Gives how many passages it embedded: none when all are done."""
        embedder = self.embedder()
        if embedder is None or not (missing := self.vectors.missing(EMBEDDED_A_COMMIT)):
            return 0
        vectors = [embedder.passage(text) for _, text in missing]
        with self._database.unhurried(), self._database.write():
            # Meanwhile the model may have changed, or another process have done the same ones.
            if self.model == embedder.model and self.vectors.missing(1) == missing[:1]:
                self.vectors.put([passage for passage, _ in missing], vectors)
        return len(missing)

    def close(self) -> None:
        self._keywords = None

    def _revisions(self, *topics: str) -> tuple[int, ...]:
        query = "SELECT coalesce(max(revision), 0) FROM revisions WHERE topic = ?"
        return tuple(
            self._database.connection.execute(query, (t,)).fetchall()[0][0] for t in topics
        )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self._threads, FileLock(self._folder.with_suffix(".lock")):
                yield
        except (OSError, ValueError) as error:  # Tantivy reports a full disk as a ValueError.
            cause = error if isinstance(error, OSError) else OSError(str(error))
            raise cannot_write(self._folder, cause) from error

    def _current_folder(self) -> Path:
        """A new name each time, as Windows keeps files that another process still has open."""
        name = self._settings.get(FOLDER_SETTING)
        if not (isinstance(name, str) and name.isalnum()):
            self._settings.set(FOLDER_SETTING, name := os.urandom(6).hex())
        self._sweep(name)
        return self._folder / name

    def _sweep(self, kept: str | None) -> None:
        for folder in self._folder.glob("*"):
            if folder.name != kept:
                shutil.rmtree(folder, ignore_errors=True)
