"""`sheaf check`, `sheaf diff` and `sheaf workflow`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.running import FlowArgument, HostOption, ParamOption, RecordsOption, pairs, when
from sheaf.cli.session import (
    SOME_FAILED,
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
)
from sheaf.errors import Language, Message

if TYPE_CHECKING:
    from sheaf.engine.diff import Change

_SIGNS = {"added": "+", "removed": "-", "changed": "~"}
_SEVERITIES = {"error": Message("", "error", "错误"), "warning": Message("", "warning", "警告")}


def register(app: typer.Typer) -> None:
    app.command()(check)
    app.command()(diff)
    group = typer.Typer(help="Save, list and share workflows, and go back to a version.")
    group.command("list")(list_all)
    for command in (show, save, versions, restore, export, rename, delete, move, nodes):
        group.command()(command)
    app.add_typer(group, name="workflow", no_args_is_help=True)


def check(
    flow: FlowArgument,
    param: ParamOption = None,
    records: RecordsOption = None,
    allow_host: HostOption = None,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Find every problem with a workflow, without running it."""
    with opened(folder) as workspace:
        problems = workspace.workflows.check(flow, pairs(param), records, allow_host or ())
        language = workspace.settings.language
    failed = any(problem.severity == "error" for problem in problems)
    if as_json:
        print_json(problems)
    else:
        for problem in problems:
            severity = _SEVERITIES[problem.severity].text(language)
            print(printable(f"{severity}: {problem.located.text(language)}"))
        if not failed:
            print(Message("", "The workflow can run.", "工作流可以运行。").text(language))
    raise typer.Exit(SOME_FAILED if failed else 0)


def diff(
    before: Annotated[str, typer.Argument(metavar="A", help="A file, a name or NAME@VERSION.")],
    after: Annotated[str, typer.Argument(metavar="B")],
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Show what really differs between two workflows or versions."""
    with opened(folder) as workspace:
        changes = workspace.workflows.diff(before, after)
        same = Message("", "No difference.", "没有差异。").text(workspace.settings.language)
    if as_json:
        print_json(changes)
    else:
        print(printable("\n".join(line for change in changes for line in _told(change))) or same)
    raise typer.Exit(SOME_FAILED if changes else 0)


def _told(change: "Change") -> Iterator[str]:
    sign = _SIGNS[change.kind]
    if change.subject == "edge":
        outcome = f" [{change.path}]" if change.path else ""
        yield f"{sign} edge {change.node}{outcome} → {change.before or change.after}"
        return
    name = " ".join(filter(None, (change.node and f"node {change.node}", change.path)))
    values = {"added": [change.after], "removed": [change.before]}
    sides = [] if change.lines else values.get(change.kind, [change.before, change.after])
    yield f"{sign} {name}: {' → '.join(json.dumps(side, ensure_ascii=False) for side in sides)}"
    for hunk in change.lines:
        yield f"    @ {hunk.line}"
        yield from (f"    - {line}" for line in hunk.removed)
        yield from (f"    + {line}" for line in hunk.added)


def _text(text: str | dict[Language, str], language: Language) -> str:
    return text if isinstance(text, str) else text.get(language) or text.get("en", "")


def list_all(as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List the built-in and saved workflows."""
    with opened(folder) as workspace:
        infos, language = workspace.workflows.list(), workspace.settings.language
    if as_json:
        return print_json(infos)
    headings = Message("", "Name,Title,Version,Parameters", "名称,标题,版本,参数").text(language)
    rows = [(i.name, _text(i.title, language), i.version, ", ".join(i.params)) for i in infos]
    return print_table(headings.split(","), rows)


def show(flow: FlowArgument, folder: WorkspaceOption = None) -> None:
    """Print a workflow, or NAME@VERSION, as JSON."""
    with opened(folder) as workspace:
        print(json.dumps(workspace.workflows.get(flow).data(), ensure_ascii=False, indent=2))


def save(
    flow: FlowArgument,
    name: Annotated[str | None, typer.Option(help="By default, its own name.")] = None,
    note: Annotated[str, typer.Option(help="What changed.")] = "",
    folder: WorkspaceOption = None,
) -> None:
    """Save a workflow in the workspace, as a new version."""
    with opened(folder) as workspace:
        version = workspace.workflows.save(flow, name, note)
    print(f"{version.name}@{version.number}")


def versions(name: str, as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List a saved workflow's versions."""
    with opened(folder) as workspace:
        workspace.workflows.get(name)
        found, language = workspace.workflows.versions(name), workspace.settings.language
    if as_json:
        return print_json(found)
    headings = Message("", "Version,Saved,Note", "版本,保存时间,备注").text(language)
    return print_table(headings.split(","), [(v.number, when(v.saved), v.note) for v in found])


def restore(
    name: str,
    version: Annotated[int, typer.Argument(min=1, max=1 << 31)],
    folder: WorkspaceOption = None,
) -> None:
    """Save an earlier version again, as the newest."""
    with opened(folder) as workspace:
        print(f"{name}@{workspace.workflows.restore(name, version).number}")


def export(flow: FlowArgument, file: Path, folder: WorkspaceOption = None) -> None:
    """Write one file to share, with the workflow's templates and without secrets."""
    with opened(folder) as workspace:
        workspace.workflows.export(flow, file)


def rename(name: str, new_name: str, folder: WorkspaceOption = None) -> None:
    """Rename a saved workflow."""
    with opened(folder) as workspace:
        workspace.workflows.rename(name, new_name)


def delete(name: str, folder: WorkspaceOption = None) -> None:
    """Delete a saved workflow and all its versions."""
    with opened(folder) as workspace:
        workspace.workflows.delete(name)


def move(name: str, node: str, x: float, y: float, folder: WorkspaceOption = None) -> None:
    """Place a node on the canvas."""
    with opened(folder) as workspace:
        workspace.workflows.set_positions(workspace.workflows.get(name).name, {node: (x, y)})


def nodes(as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List the node types. With --json, give each one's settings as a JSON schema."""
    with opened(folder) as workspace:
        types, language = workspace.workflows.node_types(), workspace.settings.language
    if as_json:
        return print_json(types)
    headings = Message("", "Type,Name,Settings", "类型,名称,设置").text(language)
    rows = [(t.type, t.label.text(language), ", ".join(t.schema["properties"])) for t in types]
    return print_table(headings.split(","), rows)
