"""`sheaf watch`."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.prompts import unlock_if_used
from sheaf.cli.running import HostOption, ParamOption, closing, pairs, when
from sheaf.cli.session import WorkspaceOption, opened, printable, speaker
from sheaf.errors import NotFoundError, SheafError

if TYPE_CHECKING:
    from sheaf.workspace.triggers.model import Firing
    from sheaf.workspace.workspace import Workspace

REPORT_SECONDS = 0.3

KeptOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Keep this current: xlsx, csv, md, html or jsonl."
    ),
]
TableOption = Annotated[str | None, typer.Option(metavar="NAME", help="The table to fill.")]


def register(app: typer.Typer) -> None:
    app.command()(watch)


def watch(
    flow: Annotated[str | None, typer.Argument(metavar="[FLOW]")] = None,
    watched: Annotated[Path | None, typer.Argument(metavar="[FOLDER]", readable=False)] = None,
    output: KeptOption = None,
    param: ParamOption = None,
    table: TableOption = None,
    allow_host: HostOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Run a job on what is in a folder and on what arrives. Stored triggers are active too."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with opened(folder) as workspace:
        unlock_if_used(workspace)
        say, triggers, trigger = speaker(workspace), workspace.triggers, None
        if flow is not None and watched is not None:
            settings = {"params": pairs(param), "table": table, "allow_hosts": allow_host or ()}
            trigger = triggers.watch(flow, watched, output=output, **settings)
            begun = say(f"Watching {trigger.spec.folder}.", f"正在监视 {trigger.spec.folder}。")
        elif flow is None and any(not each.attended for each in triggers.all()):
            begun = say("The stored triggers are active.", "已保存的触发器正在工作。")
        else:
            raise SheafError(
                "watch.what",
                "Name a job and a folder: `sheaf watch invoice inbox`.",
                "请写明任务和文件夹：`sheaf watch invoice inbox`。",
            )
        report = _Report(workspace, trigger.id if trigger else None)
        with suppress(KeyboardInterrupt), triggers.active(trigger):
            stop = say("Press Ctrl+C to stop.", "按 Ctrl+C 停止。")
            print(printable(begun), stop, file=sys.stderr, flush=True)
            while True:
                time.sleep(REPORT_SECONDS)
                report.tell()


class _Report:
    """Prints each firing when it has ended, whichever process it was in."""

    def __init__(self, workspace: "Workspace", own: int | None) -> None:
        self._workspace = workspace
        self._own = own
        self._revision: int | None = None
        self._told = {firing.id for _, firing in self._ended()}

    def _ended(self) -> "list[tuple[str, Firing]]":
        triggers, ended = self._workspace.triggers, []
        for trigger in triggers.all():
            if not trigger.attended or trigger.id == self._own:
                with suppress(NotFoundError):
                    ended += [(trigger.spec.name, f) for f in triggers.history(trigger.id)[::-1]]
        return [(name, firing) for name, firing in ended if not firing.open]

    def tell(self) -> None:
        workspace = self._workspace
        revision = workspace.services.database.revisions().get("triggers")
        if revision == self._revision:
            return
        self._revision, language = revision, workspace.settings.language
        for name, firing in self._ended():
            if firing.id in self._told:
                continue
            self._told.add(firing.id)
            lines = [firing.problem.text(language)] if firing.problem else []
            if firing.summary is not None:
                lines = closing(workspace.runs.get(firing.summary.run), firing.summary, language)
            print(printable(f"{when(firing.time)} [{name}] " + "\n".join(lines)), flush=True)
