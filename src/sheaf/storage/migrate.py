"""Named, append-only migrations: the SQL files in `migrations/`, applied in name order."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from sheaf.errors import SheafError

MIGRATIONS = Path(__file__).with_name("migrations")
LOCK_SECONDS = 120.0


def migrate(connection: sqlite3.Connection, path: Path, folder: Path = MIGRATIONS) -> None:
    """Bring the database up to date: under a lock, after a backup, and all or nothing."""
    known = {script.stem: script for script in sorted(folder.glob("*.sql"))}
    if _applied(connection, path, known) == set(known):
        return
    try:
        with FileLock(path.with_suffix(".lock"), timeout=LOCK_SECONDS):
            applied = _applied(connection, path, known)  # Another process may have just done it.
            if pending := [script for name, script in known.items() if name not in applied]:
                if applied:
                    _back_up(connection, path.with_suffix(f".before-{pending[0].stem}.db"))
                _apply(connection, pending)
    except Timeout:
        raise SheafError(
            "storage.upgrading",
            f"Another Sheaf is upgrading {path.parent}. Try again when it has finished.",
            f"另一个 Sheaf 正在升级 {path.parent}。请等它完成后重试。",
        ) from None


def _applied(connection: sqlite3.Connection, path: Path, known: dict[str, Path]) -> set[str]:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'").fetchall():
        return set()
    applied = {name for (name,) in connection.execute("SELECT name FROM migrations")}
    if applied - known.keys():
        raise SheafError(
            "storage.newer",
            f"{path.parent} was last opened by a newer Sheaf. Upgrade Sheaf to open it.",
            f"{path.parent} 曾由更新版本的 Sheaf 打开。请升级 Sheaf 后再打开。",
        )
    return applied


def _back_up(connection: sqlite3.Connection, target: Path) -> None:
    with closing(sqlite3.connect(target)) as copy:
        connection.backup(copy)


def _apply(connection: sqlite3.Connection, scripts: list[Path]) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    statements = ["BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY);"]
    for script in scripts:
        statements.append(script.read_text(encoding="utf-8"))
        statements.append(f"INSERT INTO migrations VALUES ('{script.stem}');")
    try:
        connection.executescript("\n".join([*statements, "COMMIT;"]))
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")
