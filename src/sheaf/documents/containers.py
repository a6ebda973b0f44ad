"""The files inside a ZIP or an e-mail. Nothing is written to disk."""

import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec import Struct

from sheaf.documents import limits, problems
from sheaf.documents.identify import Format, identify
from sheaf.errors import SheafError
from sheaf.records.text import decode

_UTF_8_NAMES, _ENCRYPTED = 0x800, 0x1


class Member(Struct, frozen=True):
    """`name` is its path inside the container, such as "march.zip/a.pdf" for a nested one."""

    name: str
    data: bytes
    error: SheafError | None = None


def members(data: bytes, name: str) -> Iterator[Member] | None:
    """None if it is no container. Raises at once if it is one that is damaged or past a limit."""
    format = _container(data, name)
    return _Unpacking(name).open(data, name, format, 1) if format else None


def _container(data: bytes, name: str) -> Format | None:
    try:
        format = identify(data, name)
    except SheafError:  # Reading it will say why.
        return None
    return format if format in ("zip", "eml") else None


class _Unpacking:
    """The limits count everything inside the outermost file."""

    def __init__(self, name: str) -> None:
        self._name, self._count, self._size = name, 0, 0

    def _admit(self, count: int, size: int) -> None:
        self._count += count
        self._size += size
        limits.check(self._count, limits.ARCHIVE_MEMBERS, self._name, "files inside", "个文件")
        limits.check_bytes(self._size, limits.ARCHIVE_BYTES, self._name)

    def open(self, data: bytes, name: str, format: Format, depth: int) -> Iterator[Member]:
        limits.check(depth, limits.ARCHIVE_DEPTH, self._name, "levels of archives", "层压缩包")
        with problems.blame_file(name):
            found = self._zip(data, name) if format == "zip" else self._mail(data)
        return self._flattened(found, depth)

    def _flattened(self, found: Iterator[Member], depth: int) -> Iterator[Member]:
        seen: Counter[str] = Counter()
        for member in found:
            seen[member.name] += 1
            name = member.name
            if seen[name] > 1:
                path = PurePosixPath(name)
                name = f"{name.removesuffix(path.suffix)} ({seen[name]}){path.suffix}"
            format = _container(member.data, name)
            if format is None:
                yield Member(name, member.data, member.error)
                continue
            try:
                for inner in self.open(member.data, name, format, depth + 1):
                    yield Member(f"{name}/{inner.name}", inner.data, inner.error)
            except SheafError as error:
                yield Member(name, b"", error)

    def _zip(self, data: bytes, name: str) -> Iterator[Member]:
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = [part for part in archive.infolist() if not part.is_dir()]
        if not parts:
            raise problems.empty(name)
        self._admit(len(parts), sum(part.file_size for part in parts))
        names = _names(parts, name)
        return (_unpack(archive, part, names[index]) for index, part in enumerate(parts))

    def _mail(self, data: bytes) -> Iterator[Member]:
        from sheaf.documents.mail import attachments, body_of, parse_mail

        mail = parse_mail(data)
        suffix, body = body_of(mail)
        found = [Member(_tidy(name), content) for name, content in attachments(mail)]
        self._admit(len(found), sum(len(member.data) for member in found))
        return iter([Member("body" + suffix, body), *found])


def _names(parts: list[zipfile.ZipInfo], archive: str) -> list[str]:
    """Windows writes names in its own code page. Together they are enough text to tell which."""
    names = [part.filename for part in parts]
    legacy = [
        index
        for index, part in enumerate(parts)
        if not part.flag_bits & _UTF_8_NAMES and not part.orig_filename.isascii()
    ]
    if legacy:
        stored = "\n".join(parts[index].orig_filename.replace("\n", " ") for index in legacy)
        decoded = decode(stored.encode("cp437"), archive).split("\n")
        for index, name in zip(legacy, decoded, strict=False):
            names[index] = name
    return [_tidy(name) for name in names]


def _tidy(name: str) -> str:
    steps = name.encode(errors="replace").decode().replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", ".", "..")) or "unnamed"


def _unpack(archive: zipfile.ZipFile, part: zipfile.ZipInfo, name: str) -> Member:
    try:
        if part.flag_bits & _ENCRYPTED:
            raise problems.locked_member(name)
        limits.check_bytes(part.file_size, limits.FILE_BYTES, name)
        with problems.blame_file(name), archive.open(part) as stream:
            return Member(name, stream.read(part.file_size))
    except SheafError as error:
        return Member(name, b"", error)
