"""Following a run in the terminal: its progress, its closing summary and its exit status."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.session import SOME_FAILED, print_json, printable
from sheaf.errors import Language, Message, SheafError

if TYPE_CHECKING:
    from sheaf.engine.views import Summary
    from sheaf.workspace.run import Run

INTERRUPTED = 130
REDRAW_SECONDS = 0.1
LOG_SECONDS = 2.0  # Between lines of progress, where there is no terminal to redraw.
LISTED_FAILURES = 10

FlowArgument = Annotated[
    str,
    typer.Argument(metavar="FLOW", help="A job's name, a workflow file or a field template file."),
]
ParamOption = Annotated[
    list[str] | None, typer.Option("--param", "-p", metavar="KEY=VALUE", help="Set a parameter.")
]
RecordsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Take the rows of a JSONL, CSV or xlsx file.")
]
HostOption = Annotated[
    list[str] | None,
    typer.Option("--allow-host", metavar="HOST", help="Let http nodes reach HOST in this run."),
]

_STATUSES = {
    "done": ("done", "完成"),
    "review": ("to review", "待核对"),
    "duplicate": ("duplicate", "重复"),
    "skipped": ("skipped", "已跳过"),
    "failed": ("failed", "失败"),
}
_STATES = {
    "running": "正在进行",
    "finished": "已完成",
    "paused": "已暂停",
    "interrupted": "已中断",
    "aborted": "已中止",
    "cancelled": "已取消",
}


def pairs(written: list[str] | None) -> dict[str, str]:
    for pair in written or ():
        if not pair.partition("=")[1] or pair.startswith("="):
            raise SheafError(
                "cli.bad_pair",
                f"'{pair}' has no name or no value. Write it as KEY=VALUE.",
                f"“{pair}”缺少名称或值。请写成 名称=值。",
            )
    return {pair.partition("=")[0].strip(): pair.partition("=")[2] for pair in written or ()}


def conclude(run: "Run", output: Path | None, language: Language, *, as_json: bool) -> None:
    """Follow the run to its end, write its rows, tell how it went, and exit accordingly."""
    status = 0
    for warning in run.warnings:
        print(printable(warning.located.text(language)), file=sys.stderr)
    try:
        follow(run, language)
    except KeyboardInterrupt:
        run.interrupt()
        status = INTERRUPTED
    summary = run.summary
    # An unfinished run must not replace a whole file with part of one.
    written = output if summary.state in ("finished", "aborted") else None
    lines = closing(run, summary, language)
    try:
        if written is not None:
            run.export(written)
            lines.append(Message("", f"Wrote {written}", f"已写入 {written}").text(language))
    except SheafError as error:
        again = f"`sheaf resume {run.id} -o FILE`"
        lines.append(error.message.text(language))
        lines.append(
            Message("", f"{again} writes the rows.", f"可用 {again} 写出。").text(language)
        )
        status = SOME_FAILED
    print(printable("\n".join(lines)), file=sys.stderr if as_json else sys.stdout)
    if as_json:
        counts = {"items": summary.items, "steps": summary.steps, "model": summary.model}
        unfinished = {} if summary.state == "finished" else {"state": summary.state}
        print_json({"run": summary.run, **counts, **unfinished})
    raise typer.Exit(status or (0 if summary.complete else SOME_FAILED))


def follow(run: "Run", language: Language) -> None:
    if not sys.stderr.isatty():
        while (summary := run.wait(LOG_SECONDS)).state == "running":
            doing = _doing(summary, language)
            print(f"{summary.finished}/{summary.total} {doing}".strip(), file=sys.stderr)
        return
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    naming = Column(no_wrap=True, overflow="ellipsis", ratio=1)
    columns = (
        progress.BarColumn(bar_width=24),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False, table_column=naming),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, expand=True) as bar:
        task = bar.add_task("", total=None)
        while (summary := run.wait(REDRAW_SECONDS)).state == "running":
            doing = _doing(summary, language)
            bar.update(
                task, completed=summary.finished, total=summary.total or None, description=doing
            )


def _doing(summary: "Summary", language: Language) -> str:
    if not summary.active:
        return ""
    now = summary.active[0]
    name = printable(now.file or now.node).replace("\n", " ")
    if now.page is None:
        return name
    en, zh = f"{name}, page {now.page} of {now.pages}", f"{name} 第 {now.page}/{now.pages} 页"
    return Message("", en, zh).text(language)


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def describe(summary: "Summary", language: Language) -> tuple[str, str]:
    """A run's state, and the counts of its rows."""
    counts = [(count, _STATUSES[status]) for status, count in summary.items.items() if count]
    en = ", ".join(f"{count} {words[0]}" for count, words in counts)
    zh = "，".join(f"{words[1]} {count}" for count, words in counts)
    if not counts:
        en, zh = ("no rows", "没有结果") if summary.total else ("no inputs found", "没有找到输入")
    return (_STATES[summary.state], zh) if language == "zh" else (summary.state, en)


def closing(run: "Run", summary: "Summary", language: Language) -> list[str]:
    def say(en: str, zh: str) -> str:
        return zh if language == "zh" else en

    state, rows = describe(summary, language)
    name, ran, reused = f"{run.id} ({summary.workflow})", *summary.steps.values()
    seconds = summary.seconds
    took = say(f", in {seconds:.1f} s", f"，用时 {seconds:.1f} 秒") if seconds else ""
    lines = [
        say(f"Run {name} {state}: {rows}.", f"运行 {name} {state}：{rows}。"),
        say(
            f"Steps: {ran} ran, {reused} reused{took}.", f"步骤：执行 {ran}，复用 {reused}{took}。"
        ),
    ]
    if calls := summary.model["calls"]:
        tokens, cost = summary.model["tokens"], summary.model.get("cost")
        spent = say(
            f"Model: {calls} calls, {tokens} tokens", f"模型：{calls} 次调用，{tokens} token"
        )
        lines.append(spent + (say(f", cost {cost:.4f}", f"，费用 {cost:.4f}") if cost else ""))
    for row in run.failures(LISTED_FAILURES):
        source, reason = row.record.source, row.record.reason
        name = ", ".join(filter(None, (source.file, source.part))) if source else f"#{row.item}"
        lines.append(f"  {name}: {reason.text(language) if reason else ''}")
    if (more := summary.items["failed"] - LISTED_FAILURES) > 0:
        command = f"`sheaf runs failures {run.id}`"
        lines.append(say(f"  and {more} more: see {command}.", f"  另有 {more} 个，见 {command}。"))
    if summary.reason is not None:
        lines.append(summary.reason.text(language))
    if not summary.complete and summary.state != "running":
        command, over = f"`sheaf resume {run.id}`", summary.state == "finished"
        en = f"{command} {'retries the failures' if over else 'continues it'}."
        lines.append(say(en, f"可用 {command} {'重试失败项' if over else '继续'}。"))
    return lines
