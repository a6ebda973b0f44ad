"""Delete documents for good, from every store that could quote them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sheaf.engine.store import RunStore, encode
from sheaf.errors import SheafError
from sheaf.library.files import File
from sheaf.storage.database import Database

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

ABANDONED_SECONDS = 60.0  # A younger partial file may belong to a process that is still writing it.


def erase(workspace: "Workspace", files: Sequence[File]) -> None:
    """The file leaves the list last, so that an interrupted deletion can be done again."""
    services = workspace.services
    _check_not_being_read(workspace, files)
    workspace.teacher.settle()
    templates = {}
    for name in {layout.template for layout in services.layouts.all()}:
        with suppress(SheafError):
            templates[name] = services.templates.get(name)
    for file in files:
        services.tables.forget_file(file.id)
        for content in services.library.files.only_its_contents(file.id):
            services.layouts.forget(content, templates)
            for store in (services.tables, workspace.runs, services.models, services.memory):
                store.forget(content)
            if "agents" in vars(workspace):  # It holds results that were not yet accepted.
                workspace.agents.forget(content)
            services.library.forget(content)
            _drop_partial_copies(services.library.original(content).parent)
            workspace.index.forget(content)  # Only now, or it could be indexed again.
        _forget_path(services.database, services.library.files.origin(file.id), file.id)
        services.library.files.remove(file.id)
    if files:
        _drop_copies(services.database)


def _check_not_being_read(workspace: "Workspace", files: Sequence[File]) -> None:
    """A run would write the document's values again after they had been erased."""
    query = (
        "SELECT DISTINCT run FROM run_subjects s CROSS JOIN run_items ON subject = s.id"
        " WHERE content = ? AND state IN ('pending', 'waiting')"
    )
    connection = workspace.services.database.connection
    for file in files:
        for (run,) in connection.execute(query, (file.content,)).fetchall():
            if workspace.runs.get(run).state == "running":
                raise SheafError(
                    "file.being_read",
                    f"Run {run} is still working on {file.name}. Wait for it or pause it, and"
                    " delete again.",
                    f"运行 {run} 仍在处理 {file.name}。请等它结束或暂停它，再删除。",
                )


def _forget_path(database: Database, origin: str, file_id: int) -> None:
    """From the runs that were given it by name, which would otherwise take it in when resumed."""
    with database.write() as connection:
        others = "SELECT 1 FROM files WHERE origin = ? AND id != ?"
        if connection.execute(others, (origin, file_id)).fetchone():
            return
        named = "SELECT run FROM run_setups WHERE instr(setup, ?)"
        for (run,) in connection.execute(named, (encode(origin),)).fetchall():
            store = RunStore(database, run)
            setup = store.setup
            store.setup = replace(setup, paths=tuple(p for p in setup.paths if p != origin))


def _drop_partial_copies(folder: Path) -> None:
    """Those that a crash left while an original was being stored."""
    for partial in folder.glob(".sheaf-*.tmp"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                partial.unlink()


def _drop_copies(database: Database) -> None:
    """The copies made before upgrades, and the write-ahead log, still hold the deleted pages."""
    for copy in database.path.parent.glob(f"{database.path.stem}.before-*"):
        copy.unlink(missing_ok=True)
    [(busy, _, _)] = database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        raise SheafError(
            "file.traces",
            "It is deleted, but a long reading of the workspace keeps traces in its log. They go"
            " when every Sheaf that uses this workspace has closed.",
            "已删除，但工作区正被长时间读取，日志中仍有残留。"
            "关闭所有使用此工作区的 Sheaf 后即会清除。",
        )
