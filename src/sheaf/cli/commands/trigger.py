"""`sheaf trigger`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.commands.watch import KeptOption, TableOption
from sheaf.cli.running import FlowArgument, HostOption, ParamOption, describe, pairs, when
from sheaf.cli.session import (
    JsonOption,
    WorkspaceOption,
    opened,
    print_json,
    print_table,
    printable,
    speaker,
)
from sheaf.errors import Language, Message, SheafError

if TYPE_CHECKING:
    from sheaf.workspace.triggers.model import Trigger, TriggerKind, TriggerSpec


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Run jobs by themselves: on files, at times, on calls or on rows.")
    group.command("list")(list_all)
    for command in (add, history, pause, resume, remove):
        group.command()(command)
    app.add_typer(group, name="trigger", no_args_is_help=True)


def add(
    name: str,
    flow: FlowArgument,
    watched: Annotated[
        Path | None,
        typer.Option("--folder", metavar="DIR", help="Watch DIR, or read it at --cron's times."),
    ] = None,
    cron: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A schedule, such as '30 8 * * 1-5'.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its time zone, such as Asia/Shanghai.")
    ] = None,
    rows: Annotated[
        str | None, typer.Option(metavar="TABLE", help="With --cron: run on TABLE's rows.")
    ] = None,
    http: Annotated[bool, typer.Option("--http", help="Run when called over HTTP.")] = False,
    added: Annotated[
        str | None, typer.Option(metavar="TABLE", help="Run on rows added to TABLE.")
    ] = None,
    approved: Annotated[
        str | None, typer.Option(metavar="TABLE", help="Run on rows approved in TABLE.")
    ] = None,
    output: KeptOption = None,
    param: ParamOption = None,
    table: TableOption = None,
    allow_host: HostOption = None,
    folder: WorkspaceOption = None,
) -> None:
    """Add a trigger. It is active under `sheaf`, `sheaf serve` and `sheaf watch`."""
    causes: list[tuple[TriggerKind, object]] = [
        ("schedule", cron),
        ("folder", None if cron else watched),
        ("http", http),
        ("row", added),
        ("row", approved),
    ]
    with opened(folder) as workspace:
        if len(kinds := [kind for kind, given in causes if given]) != 1 or (rows and not cron):
            raise SheafError(
                "trigger.which",
                "Give one of --folder, --cron, --http, --added and --approved. Only --cron can"
                " have --folder or --rows beside it.",
                "请在 --folder、--cron、--http、--added、--approved 中选一个。"
                "只有 --cron 可以再加 --folder 或 --rows。",
            )
        spec = workspace.triggers.add(
            *(name, kinds[0], flow),
            folder=watched,
            cron=cron,
            zone=zone,
            source=added or approved or rows,
            event="approved" if approved else "added",
            params=pairs(param),
            table=table,
            output=output,
            allow_hosts=allow_host or (),
        ).spec
        cause = _cause(spec).text(workspace.settings.language)
        en = (
            f"Added '{name}': {cause}. It works while `sheaf`, `sheaf serve` or `sheaf watch` runs."
        )
        zh = f"已添加“{name}”：{cause}。`sheaf`、`sheaf serve` 或 `sheaf watch` 运行时生效。"
        print(printable(speaker(workspace)(en, zh)))


def list_all(as_json: JsonOption = False, folder: WorkspaceOption = None) -> None:
    """List the triggers, each with its state."""
    with opened(folder) as workspace:
        triggers, language = workspace.triggers.all(), workspace.settings.language
        if as_json:
            return print_json(triggers)
        headings = speaker(workspace)(
            "Name,Job,When,Export,Last,State", "名称,任务,触发条件,导出,上次,状态"
        )
        rows = [
            (
                *(each.spec.name, each.spec.flow, _cause(each.spec).text(language)),
                *(each.spec.output, each.last and when(each.last), _state(each, language)),
            )
            for each in triggers
        ]
        return print_table(headings.split(","), rows)


def history(
    name: str,
    limit: Annotated[int, typer.Option(min=1, max=100_000, metavar="N")] = 20,
    as_json: JsonOption = False,
    folder: WorkspaceOption = None,
) -> None:
    """Show when a trigger fired and how it went, the latest first."""
    with opened(folder) as workspace:
        firings, language = workspace.triggers.history(name, limit), workspace.settings.language
        if as_json:
            return print_json(firings)
        headings = speaker(workspace)(
            "Time,Run,New,State,Rows,Problem", "时间,运行,新增,状态,结果,问题"
        )
        rows = [
            (
                *(when(firing.time), firing.run, firing.inputs),
                *(describe(firing.summary, language) if firing.summary else ("", "")),
                firing.problem and firing.problem.text(language),
            )
            for firing in firings
        ]
        return print_table(headings.split(","), rows)


def pause(name: str, folder: WorkspaceOption = None) -> None:
    """Stop a trigger from firing. What arrives meanwhile waits."""
    with opened(folder) as workspace:
        workspace.triggers.pause(name)


def resume(name: str, folder: WorkspaceOption = None) -> None:
    """Let a paused trigger fire again, and catch up."""
    with opened(folder) as workspace:
        workspace.triggers.resume(name)


def remove(name: str, folder: WorkspaceOption = None) -> None:
    """Remove a trigger and its history. Its runs, rows and export stay."""
    with opened(folder) as workspace:
        workspace.triggers.remove(name)


def _cause(spec: "TriggerSpec") -> Message:
    match spec.kind:
        case "folder":
            en, zh = f"files in {spec.folder}", f"{spec.folder} 中的文件"
        case "schedule":
            en = zh = " ".join(filter(None, (spec.cron, spec.zone, spec.folder, spec.source)))
        case "http":
            from urllib.parse import quote

            en = zh = f"POST /api/triggers/{quote(spec.name)}/call"
        case "row" if spec.event == "added":
            en, zh = f"rows added to {spec.source}", f"“{spec.source}”新增行时"
        case "row":
            en, zh = f"rows approved in {spec.source}", f"“{spec.source}”的行被确认时"
    return Message("", en, zh)


def _state(trigger: "Trigger", language: Language) -> str:
    state = Message("", "on", "已启用")
    if trigger.paused:
        state = Message("", "paused", "已暂停")
    elif trigger.attended:
        state = Message("", "only under `sheaf watch`", "仅在 `sheaf watch` 运行时生效")
    elif trigger.due:
        state = Message("", f"next at {when(trigger.due)}", f"下次 {when(trigger.due)}")
    return ": ".join(message.text(language) for message in (state, trigger.problem) if message)
