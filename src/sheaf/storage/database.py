"""The workspace's SQLite file, shared safely by threads and processes."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sheaf.errors import SheafError
from sheaf.storage.migrate import migrate

# Longer than any one write, so that a second process waits its turn instead of failing.
BUSY_SECONDS = 60.0

Preparer = Callable[[sqlite3.Connection], None]


class _Connection(sqlite3.Connection):
    prepared = 0  # How many of the database's preparers it has been through.


class Database:
    """Each thread has its own connection. Reads need no transaction; writes use `write`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        self._preparers: list[Preparer] = []
        # SQLite's own waiting is a sleep-and-poll, which lets a busy thread starve the others.
        self._writer = threading.RLock()
        with self.explained():
            migrate(self.connection, path)

    @property
    def connection(self) -> sqlite3.Connection:
        connection: _Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = self._connect()
        while connection.prepared < len(self._preparers):
            self._preparers[connection.prepared](connection)
            connection.prepared += 1
        return connection

    def _connect(self) -> _Connection:
        connection = sqlite3.connect(
            self.path,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,  # Only so that `close` can reach every thread's connection.
            factory=_Connection,
        )
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")  # Deleted text must not linger in the file.
        self._connections.add(connection)
        return connection

    def prepare(self, preparer: Preparer) -> None:
        """Run `preparer` on every connection, to add SQL functions or collations."""
        self._preparers.append(preparer)

    @contextmanager
    def write(self, *topics: str) -> Iterator[sqlite3.Connection]:
        """One transaction, or a savepoint inside another. Never `await` within it.

        `topics` name what it changes ("files", "table:3"), so that open windows can follow.
        """
        with self._writer, self.explained():
            connection = self.connection
            nested = connection.in_transaction
            connection.execute("SAVEPOINT inner" if nested else "BEGIN IMMEDIATE")
            try:
                yield connection
                connection.executemany(
                    "INSERT INTO revisions VALUES (?, 1)"
                    " ON CONFLICT (topic) DO UPDATE SET revision = revision + 1",
                    [(topic,) for topic in topics],
                )
                connection.execute("RELEASE inner" if nested else "COMMIT")
            except BaseException:
                if connection.in_transaction:  # SQLite rolls back by itself when the disk fills.
                    connection.execute("ROLLBACK TO inner" if nested else "ROLLBACK")
                    if nested:
                        connection.execute("RELEASE inner")
                raise

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """Writes inside reach the disk with the next ordinary one. For what can be made again."""
        self.connection.execute("PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            self.connection.execute("PRAGMA synchronous = FULL")

    def revisions(self) -> dict[str, int]:
        """A counter for each topic, which any process's write raises."""
        return dict(self.connection.execute("SELECT topic, revision FROM revisions"))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the faults that a user can cure into errors that say how."""
        try:
            yield
        except sqlite3.Error as error:
            raise explain(error, self.path) or error from None

    def close(self) -> None:
        for connection in list(self._connections):
            connection.close()
        self._connections.clear()
        self._local = threading.local()


def explain(error: sqlite3.Error, path: Path) -> SheafError | None:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return SheafError(
                "storage.full",
                f"Could not write to {path} ({error}). Free some space on its disk and try again;"
                " what was saved before is intact.",
                f"无法写入 {path}（{error}）。请清理磁盘空间后重试，已保存的内容不受影响。",
            )
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return SheafError(
                "storage.read_only",
                f"{path} cannot be written. Choose a workspace folder that you may change.",
                f"{path} 不可写。请选择有写入权限的工作区文件夹。",
            )
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return SheafError(
                "storage.damaged",
                f"{path} is damaged. Restore a backup with `sheaf restore`, or start a new"
                " workspace; the originals folder beside it still holds your documents.",
                f"{path} 已损坏。请用 `sheaf restore` 恢复备份，或新建工作区；"
                "原始文件仍保存在旁边的 originals 文件夹中。",
            )
        case sqlite3.SQLITE_BUSY:
            return SheafError(
                "storage.busy",
                f"Another program keeps {path} locked. Close it and try again.",
                f"{path} 被其他程序锁定。请关闭该程序后重试。",
            )
    return None
