"""Take files into a workspace, and read each content once."""

import asyncio
import hashlib
import os
import stat
from collections.abc import Awaitable, Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sheaf.documents.model import Document
from sheaf.errors import NotADocumentError, SheafError
from sheaf.library.files import Arrival, Files, tree_name
from sheaf.library.parsed import Parsed
from sheaf.library.walk import Found, readable, walk
from sheaf.records.record import Record, Source, Status
from sheaf.storage.database import Database
from sheaf.storage.originals import Originals

if TYPE_CHECKING:
    from sheaf.documents.containers import Member

MAX_FILE_BYTES = 1 << 30
FILES_A_COMMIT = 200

Compute = Callable[..., Awaitable[Any]]
Progress = Callable[[int, int], None]


class Library:
    def __init__(self, database: Database, folder: Path) -> None:
        self._folder = folder
        self.files = Files(database)
        self.parsed = Parsed(database)
        self.originals = Originals(folder / "originals")
        self.password: str | None = None  # For protected PDFs. It is never stored.

    def take(self, paths: Iterable[str | os.PathLike[str]]) -> Iterator[Record]:
        """A record for each file or archive member. Raises at once for a missing path."""
        return self.take_found(walk(paths, leave_out=self._folder))

    def take_found(self, files: Iterable[Found]) -> Iterator[Record]:
        return self._enter(arrival for found in files for arrival in self._from_disk(found))

    def take_bytes(self, name: str, data: bytes, origin: str | None = None) -> list[Record]:
        """A file with no path. Another upload of the same name never replaces it."""
        name = tree_name(readable(name))
        _check_size(len(data), name)
        origin = origin or f"upload:{hashlib.sha256(data).hexdigest()}:{name}"
        return list(self._enter(self._unpack(Arrival(origin, name, name), data)))

    def _enter(self, arrivals: Iterator[Arrival]) -> Iterator[Record]:
        while group := list(islice(arrivals, FILES_A_COMMIT)):
            for arrival, source in zip(group, self.files.enter(group), strict=True):
                yield Record(source=source, verdict=arrival.verdict, reason=arrival.reason)

    def _from_disk(self, found: Found) -> Iterator[Arrival]:
        arrival = Arrival(readable(os.path.realpath(found.path)), found.file, found.name)
        try:
            data = _read(found)
        except SheafError as error:
            yield _refused(arrival, error)
        else:
            yield from self._unpack(arrival, data)

    def _unpack(self, arrival: Arrival, data: bytes) -> Iterator[Arrival]:
        for member in _members(data, arrival.file):
            entered = arrival._replace(member=readable(member.name))
            if member.error is not None:
                yield _refused(entered, member.error)
            else:
                content = self.originals.keep(member.data)
                yield entered._replace(content=content, size=len(member.data))

    def original(self, content: str) -> Path:
        return self.originals.path(content)

    def document(self, source: Source) -> Document | None:
        """The source's pages as last read, if they have been."""
        document = self.parsed.get(source.content)
        return None if document is None else _part(document, source)

    async def read(self, source: Source, compute: Compute, progress: Progress) -> Document:
        from sheaf.documents.read import VERSION, read_spread

        document = self.parsed.get(source.content, VERSION)
        if document is None:
            name = source.member or source.file
            data = self.originals.read(source.content, name)
            try:
                document = await read_spread(data, name, compute, progress, password=self.password)
            except SheafError as error:
                self.files.judge(source.content, _verdict(error), error.message)
                raise
            await asyncio.to_thread(self.parsed.put, source.content, VERSION, document)
            document = self.parsed.corrected(source.content, document)
        return _part(document, source)

    def forget(self, content: str) -> None:
        self.parsed.forget(content)
        self.originals.forget(content)


def _members(data: bytes, name: str) -> Iterator["Member"]:
    """An archive's members; any other file is its own one member, with no name."""
    from sheaf.documents.containers import Member, members

    try:
        inside = members(data, name)
        yield from [Member("", data, None)] if inside is None else inside
    except SheafError as error:
        yield Member("", b"", error)


def _part(document: Document, source: Source) -> Document:
    return document if source.pages is None else document.part(*source.pages)


def _read(found: Found) -> bytes:
    try:
        status = found.path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise NotADocumentError(
                "file.special",
                f"{found.file} is a device or a pipe, not a document.",
                f"{found.file} 是设备或管道，不是文档。",
            )
        _check_size(status.st_size, found.file)
        return found.path.read_bytes()
    except OSError as error:
        raise SheafError(
            "file.unreadable",
            f"{found.file} could not be opened ({error.strerror}). Close any program that is"
            " using it, check that you may read it, and run again.",
            f"无法打开 {found.file}（{error.strerror}）。请关闭占用它的程序并检查权限后重试。",
        ) from None


def _check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise SheafError(
            "file.too_large",
            f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Split it into smaller files.",
            f"{name} 超过 {MAX_FILE_BYTES >> 20} MB。请拆分成较小的文件。",
        )


def _verdict(error: SheafError) -> Status:
    return Status.SKIPPED if isinstance(error, NotADocumentError) else Status.FAILED


def _refused(arrival: Arrival, error: SheafError) -> Arrival:
    return arrival._replace(verdict=_verdict(error), reason=error.message)
