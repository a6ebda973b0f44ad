"""Take files into a workspace, and read each content once."""

import asyncio
import hashlib
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from sheaf.documents.limits import FILE_BYTES, check_bytes
from sheaf.documents.model import Document
from sheaf.errors import NotADocumentError, SheafError
from sheaf.library.files import Arrival, Files, tree_name
from sheaf.library.opening import members_or_self, read_found
from sheaf.library.parsed import Parsed
from sheaf.library.walk import Found, readable, walk
from sheaf.records.record import Record, Source, Status
from sheaf.storage.database import Database
from sheaf.storage.originals import Originals

FILES_A_COMMIT = 200
PAGES_STORED_INLINE = 4  # For so few, handing over to a thread costs more than storing them.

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
        check_bytes(len(data), FILE_BYTES, name)
        origin = origin or f"upload:{hashlib.sha256(data).hexdigest()}:{name}"
        return list(self._enter(self._unpack(Arrival(origin, name, name), data)))

    def _enter(self, arrivals: Iterator[Arrival]) -> Iterator[Record]:
        while group := list(islice(arrivals, FILES_A_COMMIT)):
            for arrival, source in zip(group, self.files.enter(group), strict=True):
                yield Record(source=source, verdict=arrival.verdict, reason=arrival.reason)

    def _from_disk(self, found: Found) -> Iterator[Arrival]:
        arrival = Arrival(readable(os.path.realpath(found.path)), found.file, found.name)
        try:
            data = read_found(found)
        except SheafError as error:
            yield _refused(arrival, error)
        else:
            yield from self._unpack(arrival, data)

    def _unpack(self, arrival: Arrival, data: bytes) -> Iterator[Arrival]:
        for member in members_or_self(data, arrival.file):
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
        from sheaf.documents.read import VERSION

        document = self.parsed.get(source.content, VERSION)
        if document is None:
            name = source.member or source.file
            data = self.originals.read(source.content, name)
            try:
                document = await self._read_new(data, name, compute, progress)
            except SheafError as error:
                self.files.judge(source.file_id, _verdict(error), error.message)
                raise
            if len(document.pages) > PAGES_STORED_INLINE:
                await asyncio.to_thread(self.parsed.put, source.content, VERSION, document)
            else:
                self.parsed.put(source.content, VERSION, document)
            document = self.parsed.corrected(source.content, document)
        return _part(document, source)

    async def _read_new(
        self, data: bytes, name: str, compute: Compute, progress: Progress
    ) -> Document:
        """Only a file that needs the password is given it: such a call never goes to a cluster."""
        from sheaf.documents.read import read_spread

        try:
            return await read_spread(data, name, compute, progress)
        except SheafError as error:
            if error.code != "file.password" or self.password is None:
                raise
        return await read_spread(data, name, compute, progress, password=self.password)

    def forget(self, content: str) -> None:
        self.parsed.forget(content)
        self.originals.forget(content)


def _part(document: Document, source: Source) -> Document:
    return document if source.pages is None else document.part(*source.pages)


def _verdict(error: SheafError) -> Status:
    return Status.SKIPPED if isinstance(error, NotADocumentError) else Status.FAILED


def _refused(arrival: Arrival, error: SheafError) -> Arrival:
    return arrival._replace(verdict=_verdict(error), reason=error.message)
