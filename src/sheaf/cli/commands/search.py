"""`sheaf add`, `sheaf search` and `sheaf index`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.session import (
    SOME_FAILED,
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    printable,
    speaker,
)

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace


def register(app: typer.Typer) -> None:
    app.command()(add)
    app.command()(search)
    app.command()(index)


def add(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Add documents to the workspace and its search index."""
    with opened(folder) as workspace:
        say = speaker(workspace)
        with _progress(say("Reading", "正在读取")) as advance:
            files = workspace.documents.add(paths, lambda done, total, _: advance(done, total))
        _update(workspace)
    if as_json:
        print_json(files)
    else:
        for file in files:
            if file.reason is not None:
                name = " / ".join(filter(None, (file.name, file.member)))
                typer.echo(printable(f"{name}: {say(file.reason.en, file.reason.zh)}"), err=True)
        read, total = sum(file.state == "read" for file in files), len(files)
        print(say(f"Searchable: {read} of {total} files.", f"共 {total} 个文件，{read} 个可搜索。"))
    if any(file.state == "failed" for file in files):
        raise typer.Exit(SOME_FAILED)


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words or a question.")],
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most hits.")] = 10,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Search the workspace's documents."""
    from rich.console import Console
    from rich.text import Text

    from sheaf.search.showing import excerpt

    sought = " ".join(query)
    with opened(folder) as workspace:
        say, results = speaker(workspace), workspace.index.search(sought, limit)
    if as_json:
        return print_json(results)
    console = Console(soft_wrap=True)
    for hit in results.hits:
        name = printable(" / ".join(filter(None, (hit.file, hit.member))))
        console.print(
            Text.assemble((name, "bold"), say(f", page {hit.page}", f"，第 {hit.page} 页"))
        )
        pieces = excerpt(hit.text, sought)
        marked = ((printable(p.text), "bold yellow" if p.matches else "") for p in pieces)
        console.print(Text.assemble("  ", *marked, "\n"))
    if not results.hits:
        ending = say(
            "Nothing found. `sheaf add` adds documents.", "没有结果。可用 `sheaf add` 添加文档。"
        )
    elif results.mode == "hybrid":
        ending = say("Found by keywords and meaning.", "按关键词和语义搜索。")
    else:
        ending = say("Found by keywords.", "按关键词搜索。")
    notes = (say(note.en, note.zh) for note in results.notes)
    return typer.echo(printable(" ".join([ending, *notes])), err=True)


def index(
    meaning: Annotated[
        bool | None,
        typer.Option("--meaning/--no-meaning", help="Search by meaning too. Downloads a model."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The embedding model: OWNER/NAME on the hub, or a folder."
        ),
    ] = None,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Bring the search index up to date, and turn meaning search on or off."""
    with opened(folder) as workspace:
        say = speaker(workspace)
        if meaning is False:
            workspace.index.meaning_off()
        elif meaning or model:
            with _progress(say("Downloading", "正在下载")) as advance:
                workspace.index.meaning_on(model, advance)
        files = workspace.documents.tree().files
        if unread := [file.source for file in files if file.state == "new"]:
            with _progress(say("Reading", "正在读取")) as advance:
                workspace.documents.read(unread, lambda done, total, _: advance(done, total))
        _update(workspace)
        status = workspace.index.status()
    if as_json:
        return print_json(status)
    used = printable(status.model or say("off", "未开启"))
    en = f"Passages: {status.passages}. Meaning search: {used}."
    return print(say(en, f"段落数：{status.passages}。语义搜索：{used}。"))


def _update(workspace: "Workspace") -> None:
    with _progress(speaker(workspace)("Indexing", "正在建立索引")) as advance:
        workspace.index.update(advance)


@contextmanager
def _progress(title: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
