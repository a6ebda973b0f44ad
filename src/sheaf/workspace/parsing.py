"""Parse documents to files. It needs no workspace, and stores nothing else."""

import asyncio
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal, get_args

from msgspec import Struct

from sheaf.documents.containers import Member
from sheaf.documents.model import Document, Page
from sheaf.documents.read import STAGES, Stages, read_spread
from sheaf.engine.pool import Pool
from sheaf.errors import Message, NotADocumentError, SheafError
from sheaf.library.opening import members_or_self, read_found
from sheaf.library.walk import Found, readable, walk
from sheaf.storage.atomic import cannot_write, replacing
from sheaf.storage.places import expanded
from sheaf.workspace.waiting import wait_for

Format = Literal["json", "md", "xlsx"]
PathLike = str | os.PathLike[str]

LONGEST_STEM = 180  # Bytes. File systems allow 255, and a number and a suffix may follow.
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


class Parsed(Struct, frozen=True):
    """What became of one document."""

    file: str
    status: Literal["done", "skipped", "failed"]
    output: str | None = None
    pages: int = 0
    tables: int = 0
    reason: Message | None = None
    warnings: tuple[Message, ...] = ()


def parse(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    format: Format = "json",
    *,
    debug: bool = False,
    password: str | None = None,
    jobs: int | None = None,
    stages: Stages = STAGES,
    progress: Callable[[str, int, int], None] | None = None,
) -> list[Parsed]:
    """Write `STEM.FORMAT` into `out` for each document. A bad file fails alone.

    `debug` also draws each page. `progress` is given a file, its pages done and its page count.
    """
    if format not in get_args(Format):
        raise SheafError(
            "parse.format",
            f"There is no format {format}. Choose json, md or xlsx.",
            f"没有 {format} 这种格式。请选择 json、md 或 xlsx。",
        )
    given = [expanded(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    folder = expanded(out)
    among_inputs = any(path.resolve() == folder.resolve() for path in given)
    files = list(walk(given, leave_out=folder / ".sheaf" if among_inputs else folder))
    if not files:
        raise SheafError(
            "parse.nothing",
            "There are no files to parse. Name a document, or a folder that holds some.",
            "没有可解析的文件。请指定文档或含有文档的文件夹。",
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from error
    pool = Pool(jobs)
    try:
        job = _Job(pool, format, debug, password, stages, progress or (lambda *_: None))
        return wait_for(job.run(_named(files, folder, format)))
    finally:
        pool.shutdown(cancel_futures=True)


def _named(files: list[Found], folder: Path, format: Format) -> Iterator[tuple[Member, Path]]:
    """Each document and its output, which is never another's output, nor an input."""
    home = folder.resolve()
    inputs = (found.path.resolve() for found in files)
    taken = {path.name.casefold() for path in inputs if path.parent == home}
    repeats: dict[str, int] = {}
    for member in (member for found in files for member in _documents(found)):
        stem = _FORBIDDEN.sub("_", PurePosixPath(member.name).stem)
        stem = stem.encode()[:LONGEST_STEM].decode(errors="ignore")
        name = f"{stem}.{format}"
        while name.casefold() in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]}).{format}"
        taken.add(name.casefold())
        yield member, folder / name


def _documents(found: Found) -> Iterator[Member]:
    try:
        data = read_found(found)
    except SheafError as error:
        yield Member(found.file, b"", error)
        return
    for member in members_or_self(data, found.file):
        name = f"{found.file}/{readable(member.name)}" if member.name else found.file
        yield Member(name, member.data, member.error)


@dataclass(frozen=True)
class _Job:
    pool: Pool
    format: Format
    debug: bool
    password: str | None
    stages: Stages
    progress: Callable[[str, int, int], None]

    async def run(self, documents: Iterator[tuple[Member, Path]]) -> list[Parsed]:
        numbered = enumerate(documents)
        results: dict[int, Parsed] = {}

        async def lane() -> None:
            for index, (member, path) in numbered:
                results[index] = await self._outcome(member, path)

        # One more than there are workers, so that none waits while a file is written.
        await asyncio.gather(*(lane() for _ in range(self.pool.jobs + 1)))
        return [results[index] for index in range(len(results))]

    async def _outcome(self, member: Member, path: Path) -> Parsed:
        try:
            document = await self._parse(member, path)
        except NotADocumentError as error:
            return Parsed(member.name, "skipped", reason=error.message)
        except SheafError as error:
            return Parsed(member.name, "failed", reason=error.message)
        except Exception as error:  # A fault of ours must not cost the other files.
            return Parsed(member.name, "failed", reason=_unexpected(member.name, error))
        tables = sum(not table.continues for page in document.pages for table in page.tables)
        pages = len(document.pages)
        return Parsed(member.name, "done", str(path), pages, tables, None, document.warnings)

    async def _parse(self, member: Member, path: Path) -> Document:
        if member.error is not None:
            raise member.error
        document = await read_spread(
            member.data,
            member.name,
            self.pool.compute,
            partial(self.progress, member.name),
            password=self.password,
            stages=self.stages,
        )
        await asyncio.to_thread(_write, document, member.name, path, self.format)
        for page in document.pages if self.debug else ():
            picture = await self.pool.compute(_drawn, member.data, member.name, page, self.password)
            with replacing(path.with_suffix(f".page-{page.number}.png")) as partial_file:
                partial_file.write_bytes(picture)
        return document


def _write(document: Document, file: str, path: Path, format: Format) -> None:
    if format == "xlsx":
        from sheaf.workspace.parsed_sheets import write_workbook

        write_workbook(document, path)
        return
    if format == "md":
        from sheaf.documents.output.as_markdown import to_markdown

        data = to_markdown(document).encode()
    else:
        from sheaf.documents.output.as_json import to_json

        data = to_json(document, file)
    with replacing(path) as partial_file:
        partial_file.write_bytes(data)


def _drawn(data: bytes, name: str, page: Page, password: str | None) -> bytes:
    from sheaf.documents.output.drawing import SCALE, draw_page
    from sheaf.documents.render import render_page

    return draw_page(render_page(data, name, page, SCALE, password=password), page)


def _unexpected(name: str, error: Exception) -> Message:
    cause = f"{type(error).__name__}: {error}"
    return Message(
        "parse.unexpected",
        f"{name} could not be parsed ({cause}). Save a new copy and try that, or report the fault.",
        f"无法解析 {name}（{cause}）。请另存一份后重试，或报告此问题。",
    )
