"""A parsed document's tables as a workbook: a sheet for each, with real merges."""

import re
from collections.abc import Sequence
from pathlib import Path

from sheaf.documents.model import Document
from sheaf.documents.output.grids import Grid, grids
from sheaf.records.amounts import Mark, decimal_mark_of, parse_number
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from sheaf.tables.export.sheets import write_sheets
from sheaf.tables.sheet import Merge, Sheet

# A currency, a unit or a percent sign would be lost in a number, so those cells stay text.
_BARE = re.compile(r"[-−(]?\d[\d.,]*\)?")
_IDENTIFIER = re.compile(r"0\d.*|\d{10,}|\(\d{1,2}\)|.*[.,]|\d+\)")


def write_workbook(document: Document, path: Path) -> None:
    tables = list(grids(document).values())
    bare = [text for grid in tables for row in grid.rows for text in row if _BARE.fullmatch(text)]
    mark = decimal_mark_of(filter(None, map(parse_number, bare)))
    write_sheets([_sheet(number, grid, mark) for number, grid in enumerate(tables, 1)], path)


def _sheet(number: int, grid: Grid, mark: Mark | None) -> Sheet:
    head, body = grid.rows[: grid.header_rows], grid.rows[grid.header_rows :]
    columns = []
    for col in range(len(grid.rows[0]) if grid.rows else 0):
        numbers = _numbers([row[col] for row in body], mark)
        for row, text in zip(body, numbers, strict=False):
            row[col] = text
        columns.append(Column(str(col + 1), Kind.NUMBER if numbers else Kind.TEXT))
    pages = "-".join(map(str, sorted({grid.first_page, grid.last_page})))
    merges = [Merge(*merge) for merge in grid.merges]
    return Sheet(f"{number} (p. {pages})", columns, body, merges=merges, banner=head)


def _numbers(texts: Sequence[str], mark: Mark | None) -> list[str]:
    """The column with its numbers spelled plainly, or nothing if any could be misread."""
    spelled, count = [], 0
    for text in texts:
        if _BARE.fullmatch(text):
            number = parse_number(text, mark)
            if number is None or number.other is not None or _IDENTIFIER.fullmatch(text):
                return []
            text, count = format(number.value, "f"), count + 1
        spelled.append(text)
    return spelled if 2 * count > sum(map(bool, texts)) else []
