"""A whole workspace as one archive, and back.

Keys and secrets are kept outside every workspace, and the search index is made again.
"""

import errno
import hashlib
import os
import re
import shutil
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from msgspec import Struct

from sheaf.errors import NotFoundError, SheafError
from sheaf.nodes.services import DATABASE_NAME, Services
from sheaf.storage.atomic import cannot_write, replacing
from sheaf.storage.database import Database
from sheaf.storage.originals import Originals
from sheaf.storage.places import expanded

ORIGINALS = "originals"
_ORIGINAL = re.compile(rf"{ORIGINALS}/([0-9a-f]{{2}})/(\1[0-9a-f]{{62}})")
_UNREADABLE = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


class Archived(Struct, frozen=True):
    path: Path  # Of the archive, or of the restored workspace.
    documents: int
    missing: int = 0  # Originals that were lost or spoilt in the workspace.
    triggers: int = 0  # Those that were restored, all paused.


def back_up(services: Services, path: Path) -> Archived:
    """The workspace as it is at one moment. Runs go on meanwhile."""
    _check_target(services.folder, path)
    with replacing(path) as partial, TemporaryDirectory(dir=path.parent, prefix=".sheaf-") as work:
        snapshot = Path(work, DATABASE_NAME)
        with closing(sqlite3.connect(snapshot)) as copy:
            with services.database.explained():
                _copy(services.database.connection, copy)
            contents = copy.execute("SELECT DISTINCT content FROM file_contents").fetchall()
        originals, missing = Originals(services.folder / ORIGINALS), 0
        partial.touch(0o600)
        with ZipFile(partial, "w", ZIP_STORED, strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE_NAME, ZIP_DEFLATED, compresslevel=1)
            for (content,) in contents:  # Documents are compressed already.
                if (data := _intact(originals, content)) is None:
                    missing += 1
                else:
                    archive.writestr(f"{ORIGINALS}/{content[:2]}/{content}", data)
    return Archived(path, len(contents) - missing, missing)


def _copy(database: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    try:
        database.backup(copy)
    except sqlite3.Error as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE):
            raise OSError(errno.ENOSPC, str(error)) from error  # The archive's disk, not ours.
        raise


def _intact(originals: Originals, content: str) -> bytes | None:
    """One spoilt original must not make the whole archive fail its checks when it is needed."""
    with suppress(NotFoundError):
        data = originals.read(content, content)
        return data if hashlib.sha256(data).hexdigest() == content else None
    return None


def _check_target(workspace: Path, path: Path) -> None:
    if path.resolve().is_relative_to(workspace.resolve()):
        raise SheafError(
            "backup.inside",
            f"{path} is inside the workspace, and would be lost with it. Choose another place.",
            f"{path} 位于工作区之内，会随工作区一起丢失。请换一个位置。",
        )
    if path.exists() and not _is_backup(path):
        raise SheafError(
            "backup.not_ours",
            f"{path} exists and is not a Sheaf backup. Choose another name.",
            f"{path} 已存在，且不是 Sheaf 备份。请换一个文件名。",
        )


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return DATABASE_NAME in archive.namelist()
    except (OSError, *_UNREADABLE):
        return not path.stat().st_size and path.is_file()


def restore(path: str | os.PathLike[str], folder: str | os.PathLike[str]) -> Archived:
    """Make a new workspace in `folder`, whole or not at all. Its triggers start paused."""
    path, folder = expanded(path), expanded(folder).resolve()
    if not path.is_file():
        raise SheafError(
            "backup.missing",
            f"There is no file {path}. Check the path.",
            f"找不到文件 {path}。请检查路径。",
        )
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise SheafError(
                "backup.occupied",
                f"{folder} is not empty, and restoring never overwrites. Name a new folder:"
                " `sheaf restore ARCHIVE FOLDER`.",
                f"{folder} 不是空文件夹，恢复不会覆盖已有内容。"
                "请指定新文件夹：`sheaf restore 备份文件 文件夹`。",
            )
        made = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            return _restore(path, folder)
        finally:
            if made and not any(folder.iterdir()):
                folder.rmdir()
    except OSError as error:
        raise cannot_write(folder, error) from error


def _restore(path: Path, folder: Path) -> Archived:
    with TemporaryDirectory(dir=folder, prefix=".sheaf-") as name:
        work = Path(name)
        try:
            with ZipFile(path) as archive:
                documents = _unpack(archive, work)
            triggers = _disarm(work)
        except (sqlite3.Error, *_UNREADABLE) as error:
            raise _damaged(path, str(error)) from None
        except SheafError as error:
            if error.code == "storage.newer":
                raise SheafError(
                    error.code,
                    f"{path} was made by a newer Sheaf. Upgrade Sheaf to restore it.",
                    f"{path} 由更新版本的 Sheaf 生成。请升级后再恢复。",
                ) from None
            raise (
                _damaged(path, "bad database") if error.code == "storage.damaged" else error
            ) from None
        for part in (ORIGINALS, DATABASE_NAME):  # The database last: it makes this a workspace.
            if (work / part).exists():
                (work / part).rename(folder / part)
    return Archived(folder, documents, triggers=triggers)


def _unpack(archive: ZipFile, work: Path) -> int:
    """Only the two forms of name that a backup has are accepted, so none can lead elsewhere."""
    members = [member for member in archive.infolist() if not member.is_dir()]
    if DATABASE_NAME not in archive.namelist():
        raise BadZipFile(f"it has no {DATABASE_NAME}")
    for member in members:
        if member.filename != DATABASE_NAME and not _ORIGINAL.fullmatch(member.filename):
            raise BadZipFile(f"it holds {member.filename[:80]!r}")
    if (size := sum(member.file_size for member in members)) > shutil.disk_usage(work).free:
        raise SheafError(
            "backup.no_room",
            f"The backup needs {size >> 20:,} MB, which that disk does not have. Free some space.",
            f"恢复需要 {size >> 20:,} MB 空间，磁盘空间不足。请清理后重试。",
        )
    for member in members:
        _extract(archive, member, work / member.filename)
    return len(members) - 1


def _extract(archive: ZipFile, member: ZipInfo, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with archive.open(member) as source, target.open("wb") as written:
        while block := source.read(1 << 20):
            digest.update(block)
            written.write(block)
        if target.name == DATABASE_NAME:
            written.flush()
            os.fsync(written.fileno())
    if target.name not in (DATABASE_NAME, digest.hexdigest()):
        raise BadZipFile("a document in it has changed")


def _disarm(work: Path) -> int:
    """Take away what would let the archive act on this computer. Gives the count of triggers."""
    code = "SELECT name, sql FROM sqlite_master WHERE type IN ('trigger', 'view')"
    with closing(sqlite3.connect(work / DATABASE_NAME)) as raw:
        raw.execute("SELECT name FROM migrations")
        if raw.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise BadZipFile("its database is damaged")
    with (
        closing(Database(work / DATABASE_NAME)) as restored,
        closing(Database(work / "empty.db")) as empty,
        restored.write() as connection,
    ):
        if set(connection.execute(code)) - set(empty.connection.execute(code)):
            raise BadZipFile("its database holds code that is not Sheaf's")
        # These name files of the other computer, which Sheaf would feel free to replace.
        connection.execute("DELETE FROM settings WHERE name = 'exported_files'")
        connection.execute(
            "UPDATE run_setups"
            " SET setup = CAST(json_remove(CAST(setup AS TEXT), '$.output') AS BLOB)"
        )
        return connection.execute("UPDATE triggers SET paused = 1").rowcount


def _damaged(path: Path, cause: str) -> SheafError:
    return SheafError(
        "backup.damaged",
        f"{path} is damaged or is not a Sheaf backup ({cause}). Nothing was restored;"
        " try another copy.",
        f"{path} 已损坏或不是 Sheaf 备份（{cause}）。未恢复任何内容，请换一份备份。",
    )
