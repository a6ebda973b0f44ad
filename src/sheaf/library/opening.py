"""From a file on the disk to the bytes of the documents in it."""

import stat
from collections.abc import Iterator

from sheaf.documents.containers import Member, members
from sheaf.documents.identify import identify, is_clutter
from sheaf.documents.limits import FILE_BYTES, check_bytes
from sheaf.errors import NotADocumentError, SheafError
from sheaf.library.walk import Found

LARGE_BYTES = 16 << 20


def read_found(found: Found) -> bytes:
    try:
        status = found.path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise NotADocumentError(
                "file.special",
                f"{found.file} is a device or a pipe, not a document.",
                f"{found.file} 是设备或管道，不是文档。",
            )
        if status.st_size > LARGE_BYTES and is_clutter(found.path.name):
            identify(b"", found.path.name)  # Raises, so that a film is never loaded or copied.
        check_bytes(status.st_size, FILE_BYTES, found.file)
        return found.path.read_bytes()
    except OSError as error:
        raise SheafError(
            "file.unreadable",
            f"{found.file} could not be opened ({error.strerror}). Close any program that is"
            " using it, check that you may read it, and run again.",
            f"无法打开 {found.file}（{error.strerror}）。请关闭占用它的程序并检查权限后重试。",
        ) from None


def members_or_self(data: bytes, name: str) -> Iterator[Member]:
    """An archive's members; any other file is its own one member, with no name."""
    try:
        inside = members(data, name)
        yield from [Member("", data, None)] if inside is None else inside
    except SheafError as error:
        yield Member("", b"", error)
