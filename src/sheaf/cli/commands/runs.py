"""`sheaf runs`."""

from typing import Annotated

import typer

from sheaf.cli.running import closing, describe, when
from sheaf.cli.session import (
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
)
from sheaf.errors import Message

LimitOption = Annotated[int, typer.Option(min=1, max=1 << 31, help="The most to list.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Look into runs, and pause, cancel or prune them.")
    group.command("list")(list_all)
    for command in (show, steps, failures, pause, cancel, prune):
        group.command()(command)
    app.add_typer(group, name="runs", no_args_is_help=True)


def list_all(
    limit: LimitOption = 20, as_json: JsonOption = False, folder: WorkspaceOption = None
) -> None:
    """List runs, the latest first."""
    with opened(folder) as workspace:
        summaries, language = workspace.runs.history(limit), workspace.settings.language
    if as_json:
        return print_json(summaries)
    headings = Message("", "Run,Workflow,Started,State,Rows", "运行,工作流,开始时间,状态,结果")
    rows = [(s.run, s.workflow, when(s.started), *describe(s, language)) for s in summaries]
    return print_table(headings.text(language).split(","), rows)


def show(
    run: str,
    follow: Annotated[bool, typer.Option(help="Print its summary as JSON until it stops.")] = False,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Show a run's summary, and its counts by node."""
    with opened(folder) as workspace:
        found, language = workspace.runs.get(run), workspace.settings.language
        while follow and (summary := found.wait(1)).state == "running":
            print_json(summary)
        summary = found.summary
        if as_json or follow:
            return print_json(summary)
        print(printable("\n".join(closing(found, summary, language))))
    headings = Message("", "Node,Running,Ran,Reused,Failed", "节点,进行中,执行,复用,失败")
    rows = [(node, n.running, n.ran, n.reused, n.failed) for node, n in summary.nodes.items()]
    return print_table(headings.text(language).split(","), rows)


def steps(
    run: str,
    item: Annotated[int | None, typer.Option(min=1, max=1 << 31, help="Only this input's.")] = None,
    node: Annotated[str | None, typer.Option(help="Only this node's.")] = None,
    limit: LimitOption = 100,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """List a run's steps. With --json, give each one's whole input and output."""
    from sheaf.cli.debugging import told

    with opened(folder) as workspace:
        found = workspace.runs.get(run).steps(item, node, limit=limit)
        language = workspace.settings.language
    if as_json:
        return print_json(found)
    headings = Message("", "Item,Node,State,ms,Output", "条目,节点,状态,毫秒,输出").text(language)
    rows = [(s.item, s.node, s.state, f"{s.seconds * 1000:.1f}", told(s, language)) for s in found]
    return print_table(headings.split(","), rows)


def failures(run: str, as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List the items that failed, each with its node and reason."""
    with opened(folder) as workspace:
        found, language = workspace.runs.get(run).failures(), workspace.settings.language
    if as_json:
        return print_json(found)
    rows = []
    for row in found:
        source, reason = row.record.source, row.record.reason
        rows.append((row.item, source and source.file, row.node, reason and reason.text(language)))
    headings = Message("", "Item,File,Node,Reason", "条目,文件,节点,原因").text(language)
    return print_table(headings.split(","), rows)


def pause(run: str, folder: WorkspaceOption = None) -> None:
    """Pause a run, in whichever process it is, once its steps under way have finished."""
    with opened(folder) as workspace:
        workspace.runs.get(run).pause()
        print(describe(workspace.runs.get(run).wait(), workspace.settings.language)[0])


def cancel(run: str, folder: WorkspaceOption = None) -> None:
    """Stop a run at once. The rows that it has written stay."""
    with opened(folder) as workspace:
        workspace.runs.get(run).cancel()
        print(describe(workspace.runs.get(run).wait(), workspace.settings.language)[0])


def prune(
    keep: Annotated[int, typer.Option(min=0, max=1 << 31, help="How many runs to keep.")] = 20,
    days: Annotated[float | None, typer.Option(min=0, help="Only runs at least this old.")] = None,
    folder: WorkspaceOption = None,
) -> None:
    """Delete old runs and their steps. Tables and corrections are never touched."""
    with opened(folder) as workspace:
        count = workspace.runs.prune(keep, days)
        told = Message("", f"Runs deleted: {count}.", f"已删除 {count} 个运行。")
        print(told.text(workspace.settings.language))
