"""`sheaf files`: the documents in the workspace."""

from typing import Annotated

import typer

from sheaf.cli.session import JsonOption, WorkspaceOption, opened, print_json, print_table, speaker

Ids = Annotated[list[int], typer.Argument(metavar="ID...", help="From `sheaf files list`.")]


def register(app: typer.Typer) -> None:
    files = typer.Typer(no_args_is_help=True, help="List, bin and delete the workspace's files.")
    files.command("list")(list_files)
    files.command("bin")(bin_files)
    files.command()(restore)
    files.command()(delete)
    app.add_typer(files, name="files")


def list_files(
    binned: Annotated[bool, typer.Option("--bin", help="List the bin instead.")] = False,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """List the files, and why any could not be read."""
    with opened(folder) as workspace:
        say, files = speaker(workspace), workspace.documents.tree(binned=binned).files
    if as_json:
        return print_json(files)
    return print_table(
        say("Id|File|Part|Pages|Problem", "编号|文件|部分|页数|问题").split("|"),
        [
            (f.id, f.name, f.member, f.pages, f.reason and say(f.reason.en, f.reason.zh))
            for f in files
        ],
    )


def bin_files(ids: Ids, folder: WorkspaceOption = None) -> None:
    """Move files, with their rows, to the bin."""
    with opened(folder) as workspace:
        workspace.documents.bin(ids)


def restore(ids: Ids, folder: WorkspaceOption = None) -> None:
    """Bring files back from the bin."""
    with opened(folder) as workspace:
        workspace.documents.restore(ids)


def delete(
    ids: Ids,
    yes: Annotated[bool, typer.Option("--yes", help="Don't ask.")] = False,
    folder: WorkspaceOption = None,
) -> None:
    """Delete the workspace's copies for good, with their rows and all that quotes them."""
    with opened(folder) as workspace:
        if not yes:
            question = ("Delete them for good? It cannot be undone.", "彻底删除？此操作无法撤销。")
            typer.confirm(speaker(workspace)(*question), abort=True)
        workspace.documents.delete(ids)
