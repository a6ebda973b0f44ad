"""Excel and OpenDocument workbooks."""

import json
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from io import BytesIO
from math import isfinite
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile
from zlib import error as ZlibError

from sheaf.documents.xlsx import XlsxParts, column_index
from sheaf.errors import Message
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from sheaf.tables.export.xlsx import MAX_DIGITS
from sheaf.tables.export.xlsx_parts import LEGEND
from sheaf.tables.importing.grid import MAX_CELLS, Grid, Raw, too_large, unreadable
from sheaf.tables.sheet import Flagged, Merge

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_UNPACKED_BYTES = 4 << 30
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ROUNDED = Message(
    "import.rounded",
    "Excel kept only the first digits of this long number. Enter it again as text.",
    "Excel 只保留了这个长数字的前几位。请按文本格式重新输入。",
)
_ERROR = Message("import.error_cell", "The sheet shows an error here.", "工作表在此处显示错误。")
_UNCALCULATED = Message(
    "import.uncalculated",
    "This formula has no saved result. Open the workbook in Excel and save it again.",
    "此公式没有保存计算结果。请用 Excel 打开后重新保存。",
)
SPOILED = (ROUNDED.code, _ERROR.code, _UNCALCULATED.code)

Quirks = dict[tuple[int, int], int]  # A cell's zero-padded width, or 0 for an unsaved formula.


def read_workbook(data: bytes, name: str) -> list[Grid]:
    from lxml.etree import XMLSyntaxError
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        package = _Package(data, name)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        return [
            _grid(package, book, about.name)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, BadZipFile, XMLSyntaxError, ZlibError, EOFError) as error:
        raise unreadable(
            name,
            f"it is damaged or has a password ({error}). Open it in Excel and save a plain copy.",
            f"文件已损坏或设有密码（{error}）。请用 Excel 打开并另存一份不加密的副本。",
        ) from None


def _grid(package: "_Package", book: "CalamineWorkbook", name: str) -> Grid:
    from python_calamine import MergedCellsNotSupported

    quirks = package.quirks(name)
    ranges: list[tuple[tuple[int, int], tuple[int, int]]]
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument.
        sheet, ranges = book.get_sheet_by_name(name, load_merged_cells=False), []
    merges = [
        Merge(top, left, end - top + 1, right - left + 1) for (top, left), (end, right) in ranges
    ]
    legend = package.legend(name)
    return Grid(name, partial(_rows, sheet, quirks), merges, legend=legend)


def _rows(sheet: "CalamineSheet", quirks: Quirks) -> Iterator[list[Raw]]:
    if sheet.start is None:
        return
    margin: list[Raw] = [None] * sheet.start[1]  # Rows come from the top, but not from the left.
    lines: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for index, cells in enumerate(lines):
        row = margin + [cell if type(cell) is str else _raw(cell) for cell in cells]
        for col, cell in enumerate(row if quirks else ()):
            width = quirks.get((index, col))
            if width == 0:
                row[col] = Flagged(None, _UNCALCULATED)
            elif width and isinstance(cell, Decimal) and str(cell).isdigit():
                row[col] = str(cell).zfill(width)
        yield row


def _raw(cell: Any) -> Raw:
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, int | float) and isfinite(cell):
        shown = Decimal(f"{cell:.{MAX_DIGITS}g}")  # As Excel shows it: 0.1 + 0.2 is 0.3.
        return Flagged(format(shown, "f"), ROUNDED) if shown.adjusted() >= MAX_DIGITS else shown
    if isinstance(cell, datetime):
        return cell.date() if cell.time() == time() else cell.isoformat(" ")
    if isinstance(cell, date):
        return cell
    return Flagged(cell.value, _ERROR) if hasattr(cell, "value") else str(cell)


class _Package(XlsxParts):
    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(data)
        self.name = name
        if self.archive and sum(i.file_size for i in self.archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_large(name)
        self.padding = {style: len(code) for style, code in self.styles("00+").items()}

    def legend(self, sheet: str) -> dict[str, Column] | None:
        pieces = sorted(
            (name, entry.findtext("*") or "")
            for entry in self.elements("docProps/custom.xml", "property")
            if (name := entry.get("name", "")).startswith(LEGEND)
        )
        try:
            sheets = json.loads("".join(text for _, text in pieces))
            columns = sheets.get(sheet, next(iter(sheets.values())))  # It may have been renamed.
            return {heading: Column(str(name), Kind(kind)) for heading, name, kind in columns}
        except (ValueError, TypeError, AttributeError, StopIteration, RecursionError):
            return None

    def quirks(self, sheet: str) -> Quirks:
        """Also refuses a sheet whose far corner would have the library fill all the memory."""
        found: Quirks = {}
        last_row, columns = 0, {b"A"}
        for cells in self.cells(sheet):
            last_row = max(last_row, int(cells[-1][1][:9]))
            columns.update(cell[0] for cell in cells)
            for letters, row, attributes, unsaved in cells:
                if unsaved and b't="str"' not in attributes:
                    found[int(row) - 1, column_index(letters)] = 0
                for style, width in self.padding.items():
                    if style in attributes:
                        found.setdefault((int(row) - 1, column_index(letters)), width)
        if last_row * max(map(column_index, columns)) > MAX_CELLS:
            raise too_large(self.name)
        return found
