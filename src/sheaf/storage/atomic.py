"""Write a file whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sheaf.errors import SheafError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path beside `path`, which takes its place if the block succeeds."""
    partial = path.with_name(f".sheaf-{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def cannot_write(path: Path, error: OSError) -> SheafError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return SheafError(
            "file.disk_full",
            f"The disk is full, so {path} was not written. Free some space and try again.",
            f"磁盘已满，未能写入 {path}。请清理空间后重试。",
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
