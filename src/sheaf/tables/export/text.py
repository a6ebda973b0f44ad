"""Sheets as CSV, Markdown, HTML and JSONL."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from sheaf.errors import Language
from sheaf.records.value import Kind
from sheaf.tables.sheet import Entry, Flagged, Line, Merge, Sheet, data_of, flattened, text_of

# Text that a spreadsheet would run. An apostrophe before it keeps it text, and import removes it.
FORMULA = re.compile(r"'*(?![-+]?[0-9]*\.?[0-9]*\Z)\s*[=+\-@]")

# More than the csv module quotes, so that a reader who guesses the separator is not misled.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|\A | \Z')
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
_LOST_SPACE = re.compile(r"\A\s|\s\Z|[^\S ]")
_STYLE = (
    "body{font:14px system-ui,sans-serif;margin:24px}table{border-collapse:collapse}"
    "td,th{border:1px solid #c8ccd2;padding:4px 8px;white-space:pre-wrap}th{background:#e8ecf1}"
    "caption{font-weight:bold;text-align:left;padding:16px 0 8px}br{mso-data-placement:same-cell}"
    '.text{mso-number-format:"\\@"}.number{text-align:right}.flagged{background:#ffe699}'
)


def guarded(text: str) -> str:
    return "'" + text if FORMULA.match(text) else text


def write_csv(sheet: Sheet, out: TextIO) -> None:
    out.write("\ufeff")  # Without it, Excel reads Chinese in the system's code page.
    lines: Iterable[Line] = chain([sheet.headings] if sheet.headings else [], flattened(sheet))
    for line in lines:
        out.write(",".join([_quoted(guarded(text_of(entry))) for entry in line]) + "\r\n")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def write_jsonl(sheet: Sheet, out: TextIO) -> None:
    names = sheet.headings or [column.name for column in sheet.columns]
    for line in flattened(sheet):
        row = dict(zip(names, map(data_of, line), strict=True))
        out.write(json.dumps(row, ensure_ascii=False) + "\n")


def write_markdown(sheets: Sequence[Sheet], out: TextIO) -> None:
    for index, sheet in enumerate(sheets):
        if len(sheets) > 1:
            out.write(("\n" if index else "") + f"## {_markdown(sheet.name)}\n\n")
        rows = flattened(sheet)
        header: Line = sheet.headings or next(rows, [])
        rule = ["---:" if column.kind is Kind.NUMBER else "---" for column in sheet.columns]
        out.write(f"| {' | '.join(map(_markdown, header))} |\n| {' | '.join(rule)} |\n")
        out.writelines(f"| {' | '.join(map(_markdown, line))} |\n" for line in rows)


def _markdown(entry: Entry) -> str:
    text = _MARKUP.sub(r"\\\g<0>", text_of(entry))
    return _LOST_SPACE.sub(lambda match: "<br>" if match[0] == "\n" else _entity(match), text)


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"


def write_html(sheets: Sequence[Sheet], out: TextIO, language: Language, flatten: bool) -> None:
    title = html.escape(sheets[0].name if sheets else "")
    out.write(
        f'<!DOCTYPE html>\n<html lang="{language}"><head><meta charset="utf-8">'
        f'<meta name="generator" content="Sheaf"><title>{title}</title>'
        f"<style>{_STYLE}</style></head><body>\n"
    )
    for sheet in sheets:
        if flatten:
            sheet = Sheet(sheet.name, sheet.columns, flattened(sheet), sheet.headings)
        out.write(f"<table><caption>{html.escape(sheet.name)}</caption>\n")
        out.writelines(_html_rows(sheet, language))
        out.write("</table>\n")
    out.write("</body></html>\n")


def _html_rows(sheet: Sheet, language: Language) -> Iterator[str]:
    head = len(sheet.head)
    classes = ["number" if column.kind is Kind.NUMBER else "text" for column in sheet.columns]
    for row, cells in enumerate(_spanned(sheet)):
        tag = "th" if row < head else "td"
        yield "<tr>"
        for place, entry in cells:
            attributes = f' class="{classes[place.col]}"'
            if isinstance(entry, Flagged):
                reason = html.escape(entry.reason.text(language))
                attributes = f' class="{classes[place.col]} flagged" title="{reason}"'
            attributes += f' rowspan="{place.rowspan}"' if place.rowspan > 1 else ""
            attributes += f' colspan="{place.colspan}"' if place.colspan > 1 else ""
            text = html.escape(text_of(entry), quote=False)
            text = text.replace("\r", "&#13;").replace("\n", "<br>")
            yield f"<{tag}{attributes}>{text}</{tag}>"
        yield "</tr>\n"


def _spanned(sheet: Sheet) -> Iterator[list[tuple[Merge, Entry]]]:
    """Each row's visible cells. A span shows every different value that it covers."""
    lines: Iterator[Line] = chain(sheet.head, sheet.rows)
    merges = {(merge.row, merge.col): merge for merge in sheet.merges}
    ahead: dict[int, Line] = {}
    covered_until = [0] * len(sheet.columns)
    row = 0
    while (line := ahead.pop(row, None) or next(lines, None)) is not None:
        cells = []
        for col, entry in enumerate(line):
            if row < covered_until[col]:
                continue
            if merge := merges.get((row, col)):
                end, right = row + merge.rowspan, col + merge.colspan
                missing = max(0, merge.rowspan - 1 - len(ahead))
                ahead.update(list(enumerate(islice(lines, missing), row + 1 + len(ahead))))
                covered_until[col:right] = [end] * merge.colspan
                block = [line, *(ahead.get(below, ()) for below in range(row + 1, end))]
                texts = dict.fromkeys(text_of(e) for part in block for e in part[col:right])
                if texts.keys() - {"", text_of(entry)}:
                    entry = "\n".join(filter(None, texts))
            cells.append((merge or Merge(row, col, 1, 1), entry))
        yield cells
        row += 1
