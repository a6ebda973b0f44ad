"""`sheaf backup` and `sheaf restore`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from sheaf.cli.session import SOME_FAILED, WorkspaceOption, opened, printable, speaker
from sheaf.errors import Message, NotFoundError


def register(app: typer.Typer) -> None:
    app.command()(backup)
    app.command()(restore)


def backup(
    archive: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A file or a folder. By default, a dated file here."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", hidden=True)] = None,
    folder: WorkspaceOption = None,
) -> None:
    """Write the whole workspace to one archive, even during a run. It holds no secrets."""
    from sheaf.nodes.services import DATABASE_NAME
    from sheaf.storage.places import default_workspace, expanded

    folder = expanded(folder or default_workspace())
    if not (folder / DATABASE_NAME).exists():  # An empty backup must not replace a real one.
        raise NotFoundError(
            "backup.no_workspace",
            f"There is no workspace in {folder}. Name its folder with -w.",
            f"{folder} 中没有工作区。请用 -w 指定工作区文件夹。",
        )
    path = expanded(archive or output or Path())
    if path.is_dir():
        path /= time.strftime("sheaf-backup-%Y-%m-%d-%H%M%S.zip")
    with opened(folder) as workspace:
        say, made = speaker(workspace), workspace.backup(path)
        count, missing = made.documents, made.missing
        print(
            printable(
                say(f"Wrote {path} (documents: {count}).", f"已写入 {path}（{count} 个文档）。")
            )
        )
        if missing:
            en = f"Originals left out, as the workspace's copies are lost or spoilt: {missing}."
            print(say(en, f"有 {missing} 个原始文件已丢失或损坏，未能备份。"))
            raise typer.Exit(SOME_FAILED)


def restore(
    archive: Annotated[Path, typer.Argument(metavar="FILE", readable=False)],
    target: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="New or empty. By default, the workspace's."),
    ] = None,
    folder: WorkspaceOption = None,
) -> None:
    """Make a new workspace from a backup. Its triggers start paused."""
    from sheaf.storage.places import default_workspace
    from sheaf.storage.settings import system_language
    from sheaf.workspace import backup

    made = backup.restore(archive, target or folder or default_workspace())
    en = f'Restored (documents: {made.documents}). Open it with `sheaf -w "{made.path}"`.'
    zh = f'已恢复 {made.documents} 个文档。可用 `sheaf -w "{made.path}"` 打开。'
    if made.triggers:
        en += "\nIts triggers are paused. Check each in `sheaf trigger list`, and then resume it."
        zh += "\n其中的触发器均已暂停。请用 `sheaf trigger list` 检查后再恢复。"
    print(printable(Message("", en, zh).text(system_language())))
