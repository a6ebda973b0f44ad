"""Stream sheets into a workbook.

The XML is written here because no library streams rows and also keeps the values under a merge.
No formula element is ever written, so text cannot become one.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from sheaf.errors import Language, Message, SheafError
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from sheaf.tables.export import xlsx_parts as parts
from sheaf.tables.sheet import (
    ISO_DATE,
    PLAIN_NUMBER,
    Entry,
    Flagged,
    Line,
    Merge,
    Sheet,
    distinct,
    text_of,
)

# Excel's limits.
MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_TEXT = 32_767
MAX_DIGITS = 15
MAX_SHEET_NAME = 31
FIRST_DATE = date(1900, 3, 1)  # Earlier ones are shifted by its false leap day.
EPOCH = date(1899, 12, 30).toordinal()

MAX_NOTES = 1023  # One block of drawing ids. Later cells are still coloured, with a Notes column.
ROWS_TO_FIT = 500
NARROWEST, WIDEST = 9, 60
WIDEST_LAST = 160  # The last column pushes no other aside, and often holds whole sentences.

_CUT = Message(
    "export.cut",
    "Excel holds 32,767 characters in a cell, so this text is cut. Export JSONL to get all of it.",
    "Excel 单元格最多容纳 32,767 个字符，此处文字已截断。导出为 JSONL 可得到全文。",
)
_BENEATH = Message("export.beneath", "Also in this merged cell: ", "此合并单元格中还有：")

Styled = tuple[int, str]  # A cell's style, and its XML after the style attribute.


def write_xlsx(
    sheets: Iterable[Sheet], path: Path, language: Language, max_rows: int = MAX_ROWS
) -> None:
    written: list[parts.Written] = []
    legend: dict[str, list[tuple[str, str, str]]] = {}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for whole in sheets:
            for sheet in _continued(whole, max_rows):
                names = [*(done.name for done in written), _sheet_name(sheet.name)]
                name = distinct(names, MAX_SHEET_NAME)[-1]
                writer = _Worksheet(sheet, language)
                written.append(writer.write(archive, len(written) + 1, name, path.parent))
                if sheet.headings and not sheet.banner:  # Not one that was only converted.
                    named = zip(sheet.headings, sheet.columns, strict=True)
                    legend[name] = [(heading, c.name, c.kind) for heading, c in named]
        if not written:
            empty = _Worksheet(Sheet("", (), ()), language)
            written.append(empty.write(archive, 1, "Sheet1", path.parent))
        for name, xml in parts.package(written, legend):
            archive.writestr(name, parts.DECLARATION + xml)


def _continued(sheet: Sheet, max_rows: int) -> Iterator[Sheet]:
    """The sheet in pieces that fit, each under the header. A merge is cut where they meet."""
    if len(sheet.columns) > MAX_COLUMNS:
        raise SheafError(
            "export.too_wide",
            f"Excel holds {MAX_COLUMNS:,} columns. Choose fewer, or export CSV.",
            f"Excel 最多容纳 {MAX_COLUMNS:,} 列。请减少列数，或导出为 CSV。",
        )
    head = len(sheet.head)
    room, rows, start = max_rows - head, iter(sheet.rows), 0
    while (first := list(islice(rows, 1))) or start == 0:
        merges = []
        for merge in sheet.merges:
            top = merge.row if merge.row < head else max(merge.row - start, head)
            end = merge.row + merge.rowspan
            end = end if end <= head else min(end - start, max_rows)
            if end > top and (end - top) * merge.colspan > 1:
                merges.append(Merge(top, merge.col, end - top, merge.colspan))
        piece = chain(first, islice(rows, room - 1))
        yield Sheet(sheet.name, sheet.columns, piece, sheet.headings, merges, sheet.banner)
        start += room


class _Worksheet:
    def __init__(self, sheet: Sheet, language: Language) -> None:
        self.sheet = sheet
        self.language = language
        self.letters = [parts.letters(col) for col in range(len(sheet.columns))]
        self.encoders = [_encoder(column) for column in sheet.columns]
        self.notes: dict[tuple[int, int], str] = {}
        self.filter_range: str | None = None

    def write(self, archive: ZipFile, number: int, name: str, folder: Path) -> parts.Written:
        # Spooled first, as a ZIP entry must say at its start whether it passes 2 GB.
        with TemporaryFile(dir=folder) as spool:
            spool.writelines(map(str.encode, self._xml()))
            large = spool.tell() > ZIP64_LIMIT * 0.9
            spool.seek(0)
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w", force_zip64=large) as entry:
                copyfileobj(spool, entry)
        if self.notes:
            for part, xml in parts.notes(number, dict(sorted(self.notes.items()))):
                archive.writestr(part, xml)
        return parts.Written(name, self.filter_range, bool(self.notes))

    def _xml(self) -> Iterator[str]:
        sheet, head = self.sheet, len(self.sheet.head)
        rows = iter(sheet.rows)
        sample = list(islice(rows, ROWS_TO_FIT))
        yield f"{parts.DECLARATION}<worksheet {parts.NAMESPACES}>"
        yield '<sheetViews><sheetView workbookViewId="0">'
        if head:
            yield (
                f'<pane ySplit="{head}" topLeftCell="A{head + 1}" activePane="bottomLeft"'
                ' state="frozen"/>'
            )
        yield f"</sheetView></sheetViews>{_widths(sheet, sample)}<sheetData>"
        count = 0
        headings = [_heading] * len(self.letters)
        lines: Iterable[Line] = chain(sheet.head, sample, rows)
        for count, line in enumerate(self._noting_merges(lines) if sheet.merges else lines, 1):
            yield self._row(count, line, headings if count <= head else self.encoders)
        yield "</sheetData>"
        if sheet.merges:
            yield f"<mergeCells>{''.join(map(self._merge, sheet.merges))}</mergeCells>"
        elif head and self.letters:  # Excel cannot sort a range that holds merges.
            self.filter_range = f"$A${head}:${self.letters[-1]}${count}"
            yield f'<autoFilter ref="{self.filter_range.replace("$", "")}"/>'
        yield '<pageSetup orientation="landscape"/>'
        yield '<legacyDrawing r:id="rId1"/></worksheet>' if self.notes else "</worksheet>"

    def _row(self, number: int, line: Line, encoders: Sequence[Callable[[Entry], Styled]]) -> str:
        row = str(number)
        cells = [f'<row r="{row}">']
        for letter, entry, encode in zip(self.letters, line, encoders, strict=False):
            if entry is None:
                continue
            if type(entry) is str and len(entry) <= MAX_TEXT // 2:
                style, body = encode(entry)
            else:
                style, body = self._unusual(number - 1, letter, entry, encode)
            cells.append(f'<c r="{letter}{row}" s="{style}"{body}')
        cells.append("</row>")
        return "".join(cells)

    def _unusual(
        self, row: int, letter: str, entry: Entry, encode: Callable[[Entry], Styled]
    ) -> Styled:
        reason = None
        if isinstance(entry, Flagged):
            reason, entry = entry.reason, entry.data
        if isinstance(entry, str | list | dict):
            units = text_of(entry).encode("utf-16-le", "replace")
            if len(units) > 2 * MAX_TEXT:
                entry, reason = units[: 2 * MAX_TEXT].decode("utf-16-le", "ignore"), _CUT
        style, body = encode(entry)
        if reason is None:
            return style, body
        self._note(row, self.letters.index(letter), reason.text(self.language))
        return style + parts.FLAGGED, body

    def _note(self, row: int, col: int, text: str) -> None:
        if len(self.notes) < MAX_NOTES:
            self.notes[row, col] = "\n".join(filter(None, (self.notes.get((row, col)), text)))[
                :2000
            ]

    def _noting_merges(self, lines: Iterable[Line]) -> Iterator[Line]:
        """A merge shows only its first cell, so a note tells of other values beneath it."""
        waiting = sorted(self.sheet.merges, reverse=True)
        active: list[tuple[Merge, set[str]]] = []
        for row, line in enumerate(lines):
            active = [pair for pair in active if row < pair[0].row + pair[0].rowspan]
            while waiting and waiting[-1].row == row:
                merge = waiting.pop()
                active.append((merge, {"", text_of(line[merge.col])}))
            for merge, seen in active:
                for text in map(text_of, line[merge.col : merge.col + merge.colspan]):
                    if text not in seen:
                        seen.add(text)
                        self._note(merge.row, merge.col, _BENEATH.text(self.language) + text)
            yield line

    def _merge(self, merge: Merge) -> str:
        first, last = self.letters[merge.col], self.letters[merge.col + merge.colspan - 1]
        return f'<mergeCell ref="{first}{merge.row + 1}:{last}{merge.row + merge.rowspan}"/>'


def _encoder(column: Column) -> Callable[[Entry], Styled]:
    if column.kind is Kind.NUMBER:
        return partial(_number, column.currency is not None)
    return {Kind.DATE: _date, Kind.ANY: _any}.get(column.kind, _text)


def _text(entry: Entry) -> Styled:
    text = entry if type(entry) is str else text_of(entry)
    if not text:
        return parts.TEXT, "/>"
    style = parts.WRAPPED if "\n" in text else parts.TEXT
    return style, f' t="inlineStr"><is><t xml:space="preserve">{parts.escape(text)}</t></is></c>'


def _heading(entry: Entry) -> Styled:
    return parts.HEADING, _text(entry)[1]


def _number(money: bool, entry: Entry) -> Styled:
    text = entry if type(entry) is str else text_of(entry)
    if not PLAIN_NUMBER.fullmatch(text):
        return _text(text)
    whole, _, fraction = text.partition(".")
    if len(text) > MAX_DIGITS:
        digits = (whole + fraction.rstrip("0")).lstrip("-0")
        if len(digits) > MAX_DIGITS or len(fraction) > parts.MAX_DECIMALS:
            return _text(text)  # Excel would round it.
    style = parts.MONEY + max(2, len(fraction)) if money else parts.NUMBER + len(fraction)
    return style, f"><v>{text}</v></c>"


def _date(entry: Entry) -> Styled:
    text = text_of(entry)
    try:
        day = date.fromisoformat(text) if ISO_DATE.fullmatch(text) else date.min
    except ValueError:
        day = date.min
    if day < FIRST_DATE:
        return _text(text)
    return parts.DATE, f"><v>{day.toordinal() - EPOCH}</v></c>"


def _any(entry: Entry) -> Styled:
    if isinstance(entry, bool):
        return parts.GENERAL, f' t="b"><v>{entry:d}</v></c>'
    if isinstance(entry, float) and isfinite(entry):
        return parts.GENERAL, f"><v>{entry!r}</v></c>"
    return _number(False, entry) if isinstance(entry, int) else _text(entry)


def _widths(sheet: Sheet, sample: Sequence[Line]) -> str:
    cols = []
    for col in range(len(sheet.columns)):
        texts = {text_of(line[col])[:WIDEST_LAST] for line in (sheet.headings, *sample) if line}
        longest = max((_width(part) for text in texts for part in text.split("\n")), default=0)
        # The margin leaves room for thousands separators and the filter's button.
        widest = WIDEST_LAST if col == len(sheet.columns) - 1 else WIDEST
        width = min(max(longest * 1.1 + 4, NARROWEST), widest)
        cols.append(f'<col min="{col + 1}" max="{col + 1}" width="{width:.1f}" customWidth="1"/>')
    return f"<cols>{''.join(cols)}</cols>" if cols else ""


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _sheet_name(name: str) -> str:
    cleaned = re.sub(r"[\[\]:*?/\\\x00-\x1f\U00010000-\U0010ffff]", " ", name)
    cleaned = cleaned[:MAX_SHEET_NAME].strip("' ") or "Sheet1"
    return "History " if cleaned.casefold() == "history" else cleaned  # Excel keeps that name.
