"""`sheaf parse`."""

import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sheaf.cli.session import SOME_FAILED, JsonOption, print_json, printable

if TYPE_CHECKING:
    from sheaf.workspace.parsing import Parsed

LONG_DOCUMENT = 100  # Pages. In a log, only these are worth lines of progress.


class Format(StrEnum):
    JSON = "json"
    MD = "md"
    XLSX = "xlsx"


def register(app: typer.Typer) -> None:
    app.command("parse")(parse)


def parse(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="Where to write.")],
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="What to write.")
    ] = Format.JSON,
    debug: Annotated[
        bool, typer.Option("--debug", help="Also draw words, rules and cells over each page.")
    ] = False,
    password: Annotated[
        str | None, typer.Option(envvar="SHEAF_PDF_PASSWORD", help="For protected PDFs.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Worker processes.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Write each document's text, blocks and tables as JSON, Markdown or a workbook."""
    from sheaf.workspace.parsing import parse

    results = parse(
        paths, out, format.value, debug=debug, password=password, jobs=jobs, progress=_show_progress
    )
    _report(results, out)
    if json:
        print_json({"documents": results})
    if any(result.status == "failed" for result in results):
        raise typer.Exit(SOME_FAILED)


def _show_progress(file: str, done: int, count: int) -> None:
    line = f"{done}/{count} {printable(file)[-60:]}"
    if sys.stderr.isatty():
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
    elif count >= LONG_DOCUMENT:
        print(line, file=sys.stderr)


def _report(results: "list[Parsed]", out: Path) -> None:
    from sheaf.errors import Message
    from sheaf.storage.settings import system_language

    language = system_language()
    lines = []
    for result in results:
        for message in filter(None, (result.reason, *result.warnings)):
            text = message.text(language)
            lines.append(text if result.file in text else f"{result.file}: {text}")
        if result.output and Path(result.output).stem != Path(result.file).stem:
            lines.append(f"{result.file} -> {Path(result.output).name}")
    counts = Counter(result.status for result in results)
    pages, tables = sum(r.pages for r in results), sum(r.tables for r in results)
    summary = Message(
        "parse.summary",
        f"Parsed: {counts['done']} (pages: {pages}, tables: {tables}), skipped:"
        f" {counts['skipped']}, failed: {counts['failed']}. Output: {out}",
        f"已解析 {counts['done']} 个（{pages} 页，{tables} 张表），跳过 {counts['skipped']} 个，"
        f"失败 {counts['failed']} 个。输出：{out}",
    )
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(clear + printable("\n".join([*lines, summary.text(language)])), file=sys.stderr)
