"""Bytes to a `Document`: identify, read, structure, link."""

import os
import time
from collections import deque
from collections.abc import Awaitable, Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sheaf.documents import limits, problems
from sheaf.documents.formats import PAGED, open_paged, pasted_scans, read_flow
from sheaf.documents.identify import Format, identify
from sheaf.documents.model import Document, Page, RawPage
from sheaf.documents.reading import Extras, Picture, PictureReader, Reading

VERSION = 1  # Raise it when the same file would give another Document.

SHORT_SECONDS = 0.25  # With less work left than this, handing it out costs more than it saves.
CALL_SECONDS = 2.0  # A worker hands back the rest of its pages after this long.
SHARE_SECONDS = 0.5  # The work in one share of pages: long beside the cost of opening the file.
SPOOL_BYTES = limits.MEGABYTE  # A larger file reaches workers on this machine through the disk.

Compute: TypeAlias = Callable[..., Awaitable[Any]]
Progress: TypeAlias = Callable[[int, int], None]


def _read_picture(picture: Picture) -> Reading:
    from sheaf.documents.scan.page import read_picture

    return read_picture(picture)


def _structure(raw: RawPage) -> Page:
    from sheaf.documents.structure.page import structure

    return structure(raw)


def _link(pages: Sequence[Page]) -> tuple[Page, ...]:
    from sheaf.documents.structure.across import link_pages

    return link_pages(pages)


@dataclass(frozen=True)
class Stages:
    """Replace any with your own. To reach workers, they must be module-level functions."""

    identify: Callable[[bytes, str], Format] = identify
    read_picture: PictureReader = _read_picture
    structure: Callable[[RawPage], Page] = _structure
    link: Callable[[Sequence[Page]], tuple[Page, ...]] = _link


STAGES = Stages()


def read_pages(
    data: bytes, name: str, *, password: str | None = None, stages: Stages = STAGES
) -> Generator[Reading, None, None]:
    """The read stage alone. Flow formats have no such stage, and give nothing.

    Until it is finished or closed, other threads wait to open a PDF.
    """
    format = stages.identify(data, name)
    if format in PAGED:
        with closing(open_paged(data, name, format, password)) as file:
            limits.check_pages(file.count, name)
            for number in range(1, file.count + 1):
                yield file.read(number, stages.read_picture)


def read_document(
    data: bytes, name: str, *, password: str | None = None, stages: Stages = STAGES
) -> Document:
    """Read the whole file in this process."""
    return _document([_begin(data, name, password, stages, whole=True)], stages)


async def read_spread(
    data: bytes,
    name: str,
    compute: Compute,
    progress: Progress,
    *,
    password: str | None = None,
    stages: Stages = STAGES,
) -> Document:
    """Read the file in workers: a short one in one call, a long one a share of pages a call."""
    import asyncio  # Workers import this module too, and would start later for it.

    first = _SHARE.decode(await compute(_begin_packed, data, name, password, stages))
    shares = [first]
    progress(len(first.pages), first.count)
    if not first.linked:
        with _spooled(data) as path:
            job = _Job(name, first.format, password, stages)
            await _spread(job, data, path, shares, compute, progress)
        return await asyncio.to_thread(_document, shares, stages)
    return _document(shares, stages)


class _Share(Struct):
    """Some consecutive pages of a file."""

    format: Format
    count: int  # Of the whole file.
    pages: tuple[Page, ...]
    extras: list[Extras]
    seconds: float = 0.0  # That one page takes.
    linked: bool = False


# Pickling a page's words takes longer than reading them, so shares travel as MessagePack.
_SHARE = msgspec.msgpack.Decoder(_Share)


@dataclass(frozen=True)
class _Job:
    name: str
    format: Format
    password: str | None
    stages: Stages

    def read(
        self,
        source: bytes | Path,
        numbers: range | None,
        enough: Callable[[list[float], int], bool],
    ) -> _Share:
        """Read until `enough`, given each page's seconds so far and the pages left."""
        with closing(open_paged(source, self.name, self.format, self.password)) as file:
            limits.check_pages(file.count, self.name)
            extras = [] if numbers else [file.extras()]
            numbers = numbers or range(1, file.count + 1)
            pages: list[Page] = []
            seconds: list[float] = []
            for number in numbers:
                started = time.perf_counter()
                found = file.read(number, self.stages.read_picture)
                pages.append(_structured(found.page, self.stages))
                extras.append(found.extras)
                seconds.append(time.perf_counter() - started)
                if enough(seconds, len(numbers) - len(pages)):
                    break
            return _Share(self.format, file.count, tuple(pages), extras, _pace(seconds))


def _pace(seconds: list[float]) -> float:
    """The first page also pays for imports and fonts, so it counts only when it is alone."""
    settled = seconds[1:] or seconds
    return sum(settled) / max(len(settled), 1)


def _worth_sharing(seconds: list[float], left: int) -> bool:
    known = len(seconds) > 4 or sum(seconds) > 2 * SHORT_SECONDS
    return known and left > 1 and _pace(seconds) * left > SHORT_SECONDS


def _begin(data: bytes, name: str, password: str | None, stages: Stages, *, whole: bool) -> _Share:
    format = stages.identify(data, name)
    if format not in PAGED:
        return _flow(data, name, format, stages)
    whole = whole or format == "slides"  # Each worker would have to convert them again.
    job = _Job(name, format, password, stages)
    share = job.read(data, None, lambda seconds, left: not whole and _worth_sharing(seconds, left))
    if len(share.pages) == share.count:
        share.pages, share.linked = stages.link(share.pages), True
    return share


def _flow(data: bytes, name: str, format: Format, stages: Stages) -> _Share:
    from sheaf.documents.flow.layout import lay_out

    content = read_flow(data, name, format)
    pages, extras = list(lay_out(content.items, name)), [content.extras]
    for picture in pasted_scans(content, name, len(pages) + 1):
        found = stages.read_picture(picture)
        pages.append(_structured(found.page, stages))
        extras.append(found.extras)
    if not pages:
        raise problems.blank(name)
    return _Share(format, len(pages), tuple(pages), extras, linked=True)


def _structured(raw: RawPage, stages: Stages) -> Page:
    return replace(stages.structure(raw), rotation=raw.rotation, warp=raw.warp)


def _begin_packed(data: bytes, name: str, password: str | None, stages: Stages) -> bytes:
    return msgspec.msgpack.encode(_begin(data, name, password, stages, whole=False))


def _share_packed(job: _Job, source: bytes | Path, numbers: range) -> bytes | None:
    """None if the file is on another machine's disk."""
    if isinstance(source, Path) and not source.exists():
        return None
    share = job.read(source, numbers, lambda seconds, _: sum(seconds) > CALL_SECONDS)
    return msgspec.msgpack.encode(share)


@contextmanager
def _spooled(data: bytes) -> Iterator[Path | None]:
    if len(data) <= SPOOL_BYTES:
        yield None
        return
    with TemporaryDirectory(prefix="sheaf-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "document")
        path.write_bytes(data)
        yield path


async def _spread(
    job: _Job,
    data: bytes,
    path: Path | None,
    shares: list[_Share],
    compute: Compute,
    progress: Progress,
) -> None:
    """Add the rest of the pages to `shares`, sizing each call by the pace of the last."""
    import asyncio

    count, done = shares[0].count, len(shares[0].pages)
    waiting = deque([range(done + 1, count + 1)])
    lanes = max(os.cpu_count() or 1, 2)

    async def read(numbers: range) -> range:
        nonlocal path, done
        packed = await compute(_share_packed, job, path or data, numbers)
        if packed is None:
            path = None
            return numbers
        shares.append(_SHARE.decode(packed))
        done += len(shares[-1].pages)
        progress(done, count)
        return numbers[len(shares[-1].pages) :]

    running: set[asyncio.Task[range]] = set()
    try:
        while waiting or running:
            # One call more than there are cores, so that no worker waits for this loop.
            while waiting and len(running) <= lanes:
                numbers = waiting.popleft()
                fair = max((count - done) // (2 * lanes), SHORT_SECONDS / 4 / shares[-1].seconds)
                size = max(int(min(SHARE_SECONDS / shares[-1].seconds, fair)), 1)
                running.add(asyncio.create_task(read(numbers[:size])))
                waiting.extendleft(filter(None, [numbers[size:]]))
            finished, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            waiting.extend(filter(None, await asyncio.gather(*finished)))
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def _document(shares: list[_Share], stages: Stages) -> Document:
    shares = sorted(shares, key=lambda share: share.pages[0].number if share.pages else 0)
    pages = tuple(page for share in shares for page in share.pages)
    extras = [extra for share in shares for extra in share.extras]
    return Document(
        shares[0].format,
        pages if shares[0].linked else stages.link(pages),
        codes=tuple(code for extra in extras for code in extra.codes),
        attachments=tuple(part for extra in extras for part in extra.attachments),
        entries=tuple(entry for extra in extras for entry in extra.entries),
        warnings=tuple(dict.fromkeys(warning for extra in extras for warning in extra.warnings)),
    )
