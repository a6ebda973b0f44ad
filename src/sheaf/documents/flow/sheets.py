"""Workbooks and CSV: the tables on each sheet, and the loose cells around them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import groupby

from sheaf.documents import limits, problems
from sheaf.documents.flow.content import Content, Grid, GridCell, Item, PageBreak, paragraph
from sheaf.documents.package import Package
from sheaf.documents.reading import Extras
from sheaf.documents.xlsx import XlsxParts, column_index
from sheaf.errors import Message
from sheaf.records.text import decode

FULL = 0.7  # A table begins at a row with this share of the cells of the fullest row near it.
NEARBY = 30  # Rows.
SPARSE = 20  # How many times the cell limit a sheet's rectangle may be, most of it empty.

Merge = tuple[tuple[int, int], tuple[int, int]]

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_UNCALCULATED = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_MEANINGFUL_FORMAT = r"00+|[0#.,]+%"  # Leading zeros and percentages change what a number says.
_LABEL = re.compile(r"[^\d:：]{1,20}[:：]")
_NUMBER = re.compile(r"[-+(¥￥$€£]*\d[\d,. ]*[%)]?")


def read_workbook(data: bytes, name: str, *, merged: bool = True) -> Content:
    """`merged` says whether the format's merges can be read, which OpenDocument's cannot."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

    warnings = _survey(Package(data, name), name) if data.startswith(b"PK") else []
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise problems.locked(name) from error
    parts = XlsxParts(data)
    styles = parts.styles(_MEANINGFUL_FORMAT)
    items: list[Item] = []
    cells = 0
    for described in workbook.sheets_metadata:
        sheet = workbook.get_sheet_by_name(described.name, load_merged_cells=merged)
        if sheet.start is None:
            continue
        if described.visible != SheetVisibleEnum.Visible:
            warnings.append(problems.HIDDEN_TEXT)
            continue
        cells += sheet.height * sheet.width
        limits.check_cells(cells, name)
        top, left = sheet.start
        merges = [
            ((r0 - top, c0 - left), (r1 - top, c1 - left))
            for (r0, c0), (r1, c1) in (merged and sheet.merged_cell_ranges) or ()
        ]
        formats = {
            (int(row) - 1 - top, column_index(letters) - left): code
            for batch in (parts.cells(described.name) if styles else ())
            for letters, row, attributes, _ in batch
            for style, code in styles.items()
            if style in attributes
        }
        rows = [
            [_shown(value, formats.get((r, c), "")) for c, value in enumerate(row)]
            for r, row in enumerate(sheet.to_python())
        ]
        items += [*_regions(rows, merges), PageBreak()]
    return Content(tuple(items), Extras(warnings=tuple(warnings)))


def _survey(package: Package, name: str) -> list[Message]:
    """Refuse a sheet whose far-flung cells would fill memory, before it is loaded."""
    warnings = []
    for part in package.names():
        if part.startswith("xl/") and part.endswith(".xml"):
            xml = package.read(part)
            rows = columns = 0
            for count, cell in enumerate(_FILLED_CELL.finditer(xml)):
                limits.check_cells(count, name)
                rows = max(rows, int(cell[2]))
                columns = max(columns, 26 ** (len(cell[1]) - 1) * (cell[1][0] - 64))
            limits.check_cells(rows * columns // SPARSE, name)
            warnings += [problems.UNCALCULATED] if _UNCALCULATED.search(xml) else []
    return warnings


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        number = Decimal(f"{value:.15g}")  # Excel keeps 15 digits.
        if number_format.endswith("%"):
            return f"{number.scaleb(2):f}%"
        return f"{number:f}".zfill(len(number_format))
    if isinstance(value, datetime):
        return (
            value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
        )
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def read_csv(data: bytes, name: str) -> Content:
    text = decode(data, name).lstrip("\ufeff")
    if declared := re.match(r'"?sep=(.)"?\r?\n', text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max("\t;|,", key=lambda mark: _regularity(text[:50_000], mark))
    csv.field_size_limit(limits.TEXT_BYTES)
    rows, cells = [], 0
    for row in _split(text, delimiter):
        rows.append([re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in row])
        cells = max(cells, len(row))
        limits.check_cells(cells * len(rows), name)
    return Content(tuple(_regions(rows, ())))


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regularity(sample: str, delimiter: str) -> int:
    """How many rows have the commonest number of cells. A title above the header does no harm."""
    counts = sorted(len(row) for row in _split(sample, delimiter) if len(row) > 1)
    return max((len(list(same)) for _, same in groupby(counts)), default=0)


def _regions(rows: list[list[str]], merges: Sequence[Merge]) -> Iterator[Grid]:
    width = max(map(len, rows), default=0)
    spans, covered = _merged(merges, len(rows), width)
    roles = _table_numbers(rows, covered)
    kept = [
        index
        for index, row in enumerate(rows)
        if any(row) or any((index, col) in covered for col in range(width))
    ]
    for table, group in groupby(kept, key=roles.__getitem__):
        indexes = list(group)
        used = [col for index in indexes for col, text in enumerate(rows[index]) if text]
        columns = range(min(used, default=0), max(used, default=-1) + 1)
        cells = []
        for position, index in enumerate(indexes):
            row = rows[index] + [""] * (width - len(rows[index]))
            for col in columns:
                if (index, col) in covered or not (table or row[col]):
                    continue
                rowspan, colspan = spans.get((index, col), (1, 1))
                if not table:  # Loose text runs on over empty cells, as it does in Excel.
                    colspan = next((c for c in range(col + 1, width) if row[c]), width) - col
                rowspan = min(rowspan, len(indexes) - position) if table else 1
                cells.append(GridCell(position, col, (paragraph(row[col]),), rowspan, colspan))
        titled = bool(table) and not any(map(_NUMBER.fullmatch, rows[indexes[0]]))
        yield Grid(tuple(cells), header_rows=int(titled), is_table=bool(table))


def _merged(
    merges: Sequence[Merge], height: int, width: int
) -> tuple[dict[tuple[int, int], tuple[int, int]], set[tuple[int, int]]]:
    """The spans of each merge's first cell, and the other cells that merges cover."""
    spans: dict[tuple[int, int], tuple[int, int]] = {}
    covered: set[tuple[int, int]] = set()
    for (top, left), (bottom, right) in merges:
        if min(top, left) >= 0 and (top, left) not in covered:
            rows, cols = range(top, min(bottom + 1, height)), range(left, min(right + 1, width))
            spans[top, left] = len(rows), len(cols)
            covered |= {(row, col) for row in rows for col in cols} - {(top, left)}
    return spans, covered


def _table_numbers(rows: list[list[str]], covered: set[tuple[int, int]]) -> list[int]:
    """For each row, the number of its table, or 0 for a title, a "label: value" row or a note."""
    filled = [sum(map(bool, row)) for row in rows]
    numbers, table, count, gap = [], 0, 0, False
    for index, row in enumerate(rows):
        texts = [text for text in row if text]
        labels = sum(bool(_LABEL.match(text)) for text in texts)
        has_number = any(map(_NUMBER.fullmatch, texts))
        is_form = bool(texts) and 2 * labels >= len(texts) and not (table and has_number)
        if table and texts and (is_form or (gap and not (has_number and len(texts) > 1))):
            table = 0
        if not table and len(texts) > 1 and not is_form:
            below = filled[index : index + NEARBY]
            # The upper row of a two-row header has few cells, but some reach down.
            reaches_down = any((index + 1, col) in covered for col, text in enumerate(row) if text)
            if len(texts) >= FULL * max(below) or (reaches_down and max(below[1:2], default=0) > 1):
                table = count = count + 1
        gap = not texts
        numbers.append(table)
    return numbers
