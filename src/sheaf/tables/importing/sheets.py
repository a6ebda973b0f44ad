"""A file's sheets, whatever its format and whatever its name says."""

import re
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.records.text import decode
from sheaf.tables.export.sheets import format_of, write_sheets
from sheaf.tables.importing.delimited import read_delimited
from sheaf.tables.importing.grid import MAX_FILE_BYTES, Grid, too_large, unreadable
from sheaf.tables.importing.jsonl import read_jsonl
from sheaf.tables.importing.markup import read_html, read_markdown
from sheaf.tables.importing.shaping import Options, Shaped, shape
from sheaf.tables.importing.workbook import SIGNATURES, read_workbook

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".xls", ".xlsx", "")  # Many ".xls" files are text.
_HTML = re.compile(r"\s*<(!doctype|html|head|meta|table|body|style)\b", re.IGNORECASE)


def load(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise NotFoundError(
                "import.missing",
                f"There is no file {path}. Check the path.",
                f"找不到文件 {path}。请检查路径。",
            )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(path.name)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(
            path.name,
            f"{error.strerror}. Close any program that is using it, and try again.",
            f"{error.strerror}。请关闭占用它的程序后重试。",
        ) from None


def read_sheets(data: bytes, name: str, options: Options) -> list[Shaped]:
    """At least one. Each sheet's rows can be read once."""
    grids = _grids(data, name)
    if options.sheet is not None:
        names = ", ".join(grid.name for grid in grids)
        grids = [g for n, g in enumerate(grids, 1) if options.sheet in (g.name, str(n))][:1]
        if not grids:
            raise NotFoundError(
                "import.no_sheet",
                f"{name} has no sheet {options.sheet}. It has: {names}.",
                f"{name} 中没有工作表“{options.sheet}”。现有：{names}。",
            )
    shaped = [found for grid in grids if (found := shape(grid, name, options))]
    if not shaped:
        raise SheafError(
            "import.empty",
            f"{name} holds no table. It needs a row of headings, with rows below it.",
            f"{name} 中没有表格。文件需要一行表头，以及表头下方的数据行。",
        )
    return _rejoined(shaped)


def tables_among(sheets: list[Shaped]) -> list[Shaped]:
    """Without a cover or a page of notes, and without the side sheets of our own export."""
    if sheets[0].ours:
        return sheets[:1]
    filled = [found for found in sheets if found.count] or sheets[:1]
    return [found for found in filled if len(found.sheet.columns) > 1] or filled


def convert(
    source: Path, target: Path, options: Options, *, flatten: bool = False
) -> list[Message]:
    """Write a table in another format, and tell of anything that was not carried over."""
    kind = format_of(target)
    options = replace(options, tidy=False, verbatim=kind in ("md", "html"))
    found = read_sheets(load(source), source.name, options)
    kept = tables_among(found)[:1] if kind in ("csv", "jsonl") else found
    write_sheets([shaped.sheet for shaped in kept], target, flatten=flatten)
    keeps_titles = kind == "xlsx" or (kind == "html" and not flatten)
    notices = [notice for shaped in kept for notice in shaped.notices]
    notices = [n for n in notices if not (keeps_titles and n.code == "import.not_data")]
    if others := ", ".join(s.sheet.name for s in found if not any(s is k for k in kept)):
        notices.append(
            Message(
                "import.other_sheets",
                f"{target.name} holds one table, so it lacks: {others}. Choose with --sheet.",
                f"{target.name} 只能容纳一个表格，未包含：{others}。可用 --sheet 选择。",
            )
        )
    return notices


def text_in(data: bytes, name: str) -> str:
    return decode(data, name).lstrip("\ufeff") if data else ""


def _grids(data: bytes, name: str) -> list[Grid]:
    suffix, stem = Path(name).suffix.lower(), Path(name).stem
    if data.startswith(SIGNATURES):
        return read_workbook(data, name)
    if suffix in JSON_SUFFIXES:
        return [read_jsonl(text_in(data, name), name, stem)]
    if suffix in (".md", ".markdown"):
        return read_markdown(text_in(data, name), name, stem)
    if suffix in (".html", ".htm"):
        return read_html(text_in(data, name), name, stem)
    if suffix in _DELIMITED and not data.startswith((b"%PDF", b"<?xml")):
        text = text_in(data, name)
        if suffix.startswith(".xls") and _HTML.match(text):
            return read_html(text, name, stem)
        return [read_delimited(text, name, stem)]
    raise unreadable(
        name,
        "it is not in a table format. Save it as xlsx, CSV, Markdown, HTML or JSONL.",
        "不是支持的表格格式。请另存为 xlsx、CSV、Markdown、HTML 或 JSONL。",
    )


def _rejoined(sheets: list[Shaped]) -> list[Shaped]:
    """Our own export continues a long table on sheets named "Rows (2)" and so on."""
    joined = sheets[:1]
    for found in sheets[1:]:
        last, sheet = joined[-1], found.sheet
        numbered = re.fullmatch(r"(.*) \(\d+\)", sheet.name)
        continues = numbered and last.sheet.name.startswith(numbered[1])
        if found.ours and continues and sheet.columns == last.sheet.columns:
            moved = [merge._replace(row=merge.row + last.count) for merge in sheet.merges]
            rows, merges = chain(last.sheet.rows, sheet.rows), [*last.sheet.merges, *moved]
            whole = replace(last.sheet, rows=rows, merges=merges)
            joined[-1] = replace(last, sheet=whole, count=last.count + found.count)
        else:
            joined.append(found)
    return joined
