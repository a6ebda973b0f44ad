"""`Workspace.index`: finding passages, and the switch for meaning search."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Message, SheafError
from sheaf.records.record import Source
from sheaf.records.value import Evidence
from sheaf.search import showing
from sheaf.search.index import Results
from sheaf.search.store import Hit

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

POLL_SECONDS = 1.0
GLANCE_SECONDS = 0.2  # How often a long reading looks whether it must stop.
EMBEDDING_SECONDS = 2.0  # What a search spends on new passages, when nothing else embeds them.
LATEST_RUNS = 5  # Those among which one that is going is looked for.

Progress = Callable[[int, int], None]  # Done, and in all.

_UNREAD = (
    "FROM files f WHERE NOT binned AND verdict IS NULL"
    " AND NOT EXISTS (SELECT 1 FROM parsed WHERE content = f.content)"
)


class IndexStatus(Struct, frozen=True):
    passages: int
    embedded: int
    unread: int  # Files that were taken in, but whose text is not known yet.
    model: str | None  # None while meaning search is off.
    default_model: str
    download: tuple[int, int] | None  # Bytes so far and in all, while a model is fetched.
    problem: Message | None


class SearchIndex:
    """Used as a context manager, it reads, indexes and embeds in the background."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._index = workspace.services.search
        self._database = workspace.services.database
        self._keeper: threading.Thread | None = None
        self._closing = threading.Event()
        self._last_read = 0  # The id of the file that the background last tried.
        self._download: tuple[int, int] | None = None
        self._problem: Message | None = None

    def search(self, query: str, limit: int = 10, files: Collection[int] | None = None) -> Results:
        """The best passages, in all files or only in `files`."""
        if self._keeper is None and self._index.model:
            with suppress(SheafError):  # The results say what is wrong with the model.
                self.update(seconds=EMBEDDING_SECONDS)
        results = self._index.search(query, limit, None if files is None else set(files))
        notes = list(results.notes)
        if results.mode == "hybrid" and self._index.vectors.missing(1):
            en = "The newest passages can be found only by keywords until they are embedded."
            notes.append(
                Message("search.embedding", en, "最新的段落尚未生成向量，暂时只能按关键词找到。")
            )
        if files is None and (unread := self._unread()):
            en = f"Files not read yet, and so not searched: {unread}."
            notes.append(Message("search.unread", en, f"有 {unread} 个文件尚未读取，未被搜索。"))
        return replace(results, notes=tuple(notes))

    def opening(self, files: Collection[int], limit: int) -> list[Hit]:
        """The first passages of these files."""
        self._index.catch_up()
        store = self._index.passages
        passages = store.ids(store.keys(files).values(), limit)
        return [hit for passage in passages if (hit := store.hit(passage, files))]

    def places(self, file_id: int, page: int, lines: tuple[int, int], query: str) -> list[Evidence]:
        """What to highlight for a hit."""
        return showing.places(self._workspace.documents.page(file_id, page), lines, query)

    def update(self, progress: Progress | None = None, seconds: float = float("inf")) -> None:
        """Index all that has been read and, if meaning search is on, embed it."""
        self._index.catch_up()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self._index.embed_some():
            if progress is not None:
                progress(self._index.vectors.count(), self._index.passages.count())

    def status(self) -> IndexStatus:
        from sheaf.search.embedding import DEFAULT_MODELS

        return IndexStatus(
            passages=self._index.passages.count(),
            embedded=self._index.vectors.count(),
            unread=self._unread(),
            model=self._index.model,
            default_model=DEFAULT_MODELS[self._workspace.settings.language],
            download=self._download,
            problem=self._problem,
        )

    def meaning_on(self, model: str | None = None, progress: Progress | None = None) -> None:
        """Fetch the model, which is a name on the hub or a folder. `update` then embeds."""
        from sheaf.search.embedding import fetch

        def fetched(done: int, total: int) -> None:
            self._download = (done, total)
            if progress is not None:
                progress(done, total)

        wanted = (model or "").strip() or self._index.model or self.status().default_model
        self._download, self._problem = (0, 0), None
        try:
            self._index.use(fetch(wanted, fetched))
        finally:
            self._download = None

    def meaning_off(self) -> None:
        self._index.use(None)
        self._problem = None

    def forget(self, content: str) -> None:
        from sheaf.engine.history import forget_quotes

        for run in self._index.passages.quoting_runs(content):
            forget_quotes(self._database, content, run)
        self._index.forget(content)

    def __enter__(self) -> Self:
        if self._keeper is None:
            self._closing.clear()
            self._keeper = threading.Thread(target=self._keep, name="sheaf-index", daemon=True)
            self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.set()
        if self._keeper is not None:
            self._keeper.join()
            self._keeper = None
        self._index.close()

    def _keep(self) -> None:
        """Work starts once the workspace has been still for a moment, and yields to any run."""
        seen = settled = None
        while not self._closing.wait(POLL_SECONDS):
            revisions = self._database.revisions()
            now = [revisions.get(topic) for topic in ("files", "settings", "search")]
            if now == seen and now != settled:
                self._last_read = 0
                try:
                    while not self._must_yield():
                        if not self._work_a_little():
                            settled, self._problem = now, None
                            break
                except SheafError as error:
                    settled, self._problem = now, error.message
            seen = now

    def _work_a_little(self) -> bool:
        query = f"SELECT id {_UNREAD} AND id > ? ORDER BY id LIMIT 1"
        for (file_id,) in self._database.connection.execute(query, (self._last_read,)).fetchall():
            self._last_read = file_id
            with suppress(SheafError):  # The file has its reason, or has been deleted.
                asyncio.run(self._read(self._workspace.documents.files.get(file_id).source))
            return True
        self._index.catch_up()
        return bool(self._index.embed_some())

    async def _read(self, source: Source) -> None:
        """Given up, between two pages, for a run or when the workspace closes."""
        library, pool = self._workspace.services.library, self._workspace.runs.pool
        reading = asyncio.create_task(library.read(source, pool.compute, lambda page, pages: None))
        while not (await asyncio.wait([reading], timeout=GLANCE_SECONDS))[0]:
            if self._must_yield():
                return
        reading.result()
        if not self._index.passages.is_filed(source.content):  # It was deleted meanwhile.
            library.forget(source.content)

    def _must_yield(self) -> bool:
        runs = self._workspace.runs.history(LATEST_RUNS)
        return self._closing.is_set() or any(run.state == "running" for run in runs)

    def _unread(self) -> int:
        return int(self._database.connection.execute(f"SELECT count(*) {_UNREAD}").fetchall()[0][0])
