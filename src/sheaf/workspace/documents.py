"""`Workspace.documents`: the files in a workspace, their tree and their pages."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from sheaf.documents.model import Document, Page
from sheaf.errors import NotFoundError, SheafError
from sheaf.library import locate
from sheaf.library.files import File
from sheaf.records.record import Record, Source, Status
from sheaf.records.value import Box, Evidence
from sheaf.workspace.waiting import wait_for

if TYPE_CHECKING:
    from sheaf.engine.pool import Pool
    from sheaf.workspace.workspace import Workspace

T = TypeVar("T")
Paths = Iterable[str | os.PathLike[str]]
Watcher = Callable[[int, int, str], None]  # Files finished, files in all, the latest one's name.

SAMPLES = Path(__file__).parent.parent / "samples"
MOST_SCALE = 6.0


class Tree(Struct, frozen=True):
    files: list[File]
    folders: list[str]  # Those that a person made. The others follow from the files' names.


def sample_folder(job: str) -> Path:
    jobs = sorted(path.name for path in SAMPLES.iterdir() if path.is_dir())
    if job not in jobs:
        raise NotFoundError(
            "samples.unknown",
            f"There are no samples for {job}. Choose one of: {', '.join(jobs)}.",
            f"没有 {job} 的示例。请选择：{'、'.join(jobs)}。",
        )
    return SAMPLES / job


class Documents:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._library = workspace.services.library
        self.files = self._library.files

    @cached_property
    def _viewer(self) -> "Pool":
        """A worker of its own, so that a page opens while a run keeps the others busy."""
        from sheaf.engine.pool import Pool

        return Pool(1)

    def compute(self, function: Callable[..., T], *args: object) -> T:
        return self._viewer.submit(function, *args).result()

    def close(self) -> None:
        if "_viewer" in vars(self):
            self._viewer.shutdown(cancel_futures=True)

    def add(self, paths: Paths, watcher: Watcher | None = None) -> list[File]:
        """Take files in and read them. One that cannot be read has its reason."""
        sources = [record.source for record in self._library.take(paths) if record.source]
        self.read(sources, watcher)
        return [self.files.get(source.file_id) for source in sources]

    def read(self, sources: Sequence[Source], watcher: Watcher | None = None) -> None:
        async def nothing_more(_: Document) -> None: ...

        self.each(sources, nothing_more, watcher)

    def each(
        self,
        sources: Sequence[Source],
        use: Callable[[Document], Awaitable[T]],
        watcher: Watcher | None = None,
    ) -> list[T | SheafError]:
        """Read each source on the workers and pass it to `use`. Results are in input order."""
        pool = self._workspace.runs.pool
        results: dict[int, T | SheafError] = {}
        waiting = iter(enumerate(sources))

        async def work() -> None:
            for index, source in waiting:
                try:
                    results[index] = await use(await self._read(source, pool))
                except SheafError as error:
                    results[index] = error
                if watcher is not None:
                    watcher(len(results), len(sources), source.file)

        async def all_at_once() -> None:
            await asyncio.gather(*(work() for _ in range(pool.jobs * 2)))

        wait_for(all_at_once())
        return [results[index] for index in range(len(sources))]

    async def _read(self, source: Source, pool: "Pool") -> Document:
        if not source.content and (reason := self.files.get(source.file_id).reason):
            raise SheafError.of(reason)
        return await self._library.read(source, pool.compute, lambda page, pages: None)

    def put(self, name: str, data: bytes) -> list[File]:
        """Take in a file that has no path, such as an upload. An archive gives its members."""
        records = self._library.take_bytes(name, data)
        return [self.files.get(record.source.file_id) for record in records if record.source]

    def samples(self, job: str = "invoice") -> list[File]:
        paths = sorted(sample_folder(job).iterdir())
        return [f for p in paths for f in self.put(f"samples/{job}/{p.name}", p.read_bytes())]

    def tree(self, *, binned: bool = False) -> Tree:
        return Tree(self.files.all(binned=binned), [] if binned else self.files.folders())

    def records(self, file_ids: Iterable[int]) -> list[Record]:
        """Input for a run on files that are already in the workspace."""
        return [
            Record(source=file.source)
            if file.content
            else Record(source=file.source, verdict=Status(file.state), reason=file.reason)
            for file in map(self.files.get, file_ids)
        ]

    def document(self, file: int | Source) -> Document:
        """Read now, if it has not been."""
        source = file if isinstance(file, Source) else self.files.get(file).source
        return self._library.document(source) or wait_for(self._read(source, self._viewer))

    def page(self, file_id: int, number: int) -> Page:
        pages = self.document(file_id).pages
        if not 1 <= number <= len(pages):
            raise NotFoundError(
                "file.no_page",
                f"There is no page {number}: the document has {len(pages)}.",
                f"没有第 {number} 页：该文档共 {len(pages)} 页。",
            )
        return pages[number - 1]

    def image(self, file_id: int, number: int, scale: float = 2.0) -> bytes:
        """The page as a picture, at `scale` pixels a point."""
        from sheaf.library.pictures import picture

        file, page = self.files.get(file_id), self.page(file_id, number)
        scale = min(max(scale, 0.1), MOST_SCALE)
        place = (self._library.originals, file.content, file.member or file.name)
        return self.compute(picture, *place, page, scale, self._library.password)

    def original(self, file_id: int) -> bytes:
        file = self.files.get(file_id)
        return self._library.originals.read(file.content, file.name)

    def find(self, file_id: int, text: str) -> list[Evidence]:
        return locate.find(self.document(file_id), text)

    def evidence(self, file_id: int, page: int, box: Box) -> Evidence | None:
        return locate.inside(self.page(file_id, page), Box(*box))

    def correct_text(self, file_id: int, page: int, line: int, text: str) -> None:
        """Later runs and searches read the corrected line."""
        self.document(file_id)
        self._library.parsed.correct(self.files.get(file_id).content, page, line, text)

    def write_note(self, name: str, text: str = "", file_id: int | None = None) -> File:
        """Make a Markdown note, or replace the text of the note `file_id`."""
        origin = f"note:{os.urandom(8).hex()}"
        if file_id is not None:
            if not self.files.get(file_id).is_note:
                raise SheafError(
                    "file.not_a_note",
                    "Only notes can be rewritten. Correct a misread line instead.",
                    "只有笔记可以改写。如有识别错误，请更正对应的行。",
                )
            origin = self.files.origin(file_id)
        name = name if name.lower().endswith(".md") else f"{name}.md"
        [record] = self._library.take_bytes(name, text.encode(), origin)
        assert record.source is not None
        return self.files.get(record.source.file_id)

    def bin(self, file_ids: Iterable[int]) -> None:
        self.files.set_binned(file_ids, True)

    def restore(self, file_ids: Iterable[int]) -> None:
        self.files.set_binned(file_ids, False)

    def delete(self, file_ids: Iterable[int]) -> None:
        """Delete for good: the originals, text, rows, steps and all else that quotes them."""
        from sheaf.workspace.erasing import erase

        erase(self._workspace, [self.files.get(file_id) for file_id in file_ids])
