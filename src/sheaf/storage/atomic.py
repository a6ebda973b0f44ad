"""Write a file whole or not at all."""

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sheaf.errors import SheafError

# Windows refuses to replace a file while a virus scanner or an indexer has either one open.
PAUSES = (0.02, 0.1, 0.4)  # Seconds.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path beside `path`, which takes its place if the block succeeds."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    partial = target.parent / f".sheaf-{os.urandom(6).hex()}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_file() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # A file that was private stays so.
            shutil.copymode(target, partial)
        _replace(partial, target)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _replace(partial: Path, target: Path) -> None:
    for pause in PAUSES:
        with suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(pause)
    partial.replace(target)


def cannot_write(path: Path, error: OSError) -> SheafError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return SheafError(
            "file.disk_full",
            f"The disk is full, so {path} was not written. Free some space and try again.",
            f"磁盘已满，未能写入 {path}。请清理空间后重试。",
        )
    if isinstance(error, PermissionError) and not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return SheafError(
            "file.forbidden",
            f"You may not write to the folder of {path}. Choose another place; nothing was lost.",
            f"没有权限写入 {path} 所在的文件夹。请换一个位置，数据没有丢失。",
        )
    if isinstance(error, PermissionError):
        return SheafError(
            "file.locked",
            f"{path} is open in another program, such as Excel, or is read-only."
            " Close it or choose another name; nothing was lost.",
            f"{path} 正被其他程序（如 Excel）打开，或为只读。请关闭它或换个文件名，数据没有丢失。",
        )
    cause = error.strerror or str(error)
    return SheafError(
        "file.unwritable",
        f"Could not write {path}: {cause}. Choose another place.",
        f"无法写入 {path}：{cause}。请换一个位置。",
    )
