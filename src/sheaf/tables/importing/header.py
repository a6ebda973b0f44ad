"""Find the header among a sheet's first rows: under its titles, and perhaps several rows deep."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sheaf.tables.importing.grid import Grid, Raw
from sheaf.tables.importing.kinds import is_typed, plain
from sheaf.tables.sheet import Merge, text_of

ROWS_TO_SEARCH = 60

_UNIT = re.compile(
    r"[(（\[].{1,12}[)）\]]|[$€£¥￥%]|USD|EUR|CNY|RMB|GBP|k?g|[kcm]?m|pcs|[万千]?元|[吨件个]"
)


class Header(NamedTuple):
    start: int
    end: int  # The first row of data. It equals `start` if there is no header.
    headings: list[str]


def is_blank(raw: Raw) -> bool:
    return raw is None or (isinstance(raw, str) and not raw.strip())


def text(raw: Raw) -> str:
    return text_of(plain(raw))


def find_header(grid: Grid, rows: Sequence[Sequence[Raw]]) -> Header | None:
    """None if the sheet is empty."""
    merges = [merge for merge in grid.merges if merge.row < len(rows)]
    filled = [[col for col, raw in enumerate(row) if not is_blank(raw)] for row in rows]
    if not any(filled):
        return None
    known = [
        i for i, row in enumerate(rows) if grid.legend and _names(row, grid) > len(filled[i]) / 2
    ]
    if grid.headed or known:
        start = known[0] if known else 0
    else:
        candidates = (index for index, cols in enumerate(filled) if cols)
        start = next(i for i in candidates if not _is_title(i, rows, filled, merges))
        if _is_data(rows[start], filled[start]):
            return Header(start, start, [])
    end = start + 1
    while not known and end < len(rows) - 1 and _continues(start, end, rows[end], merges):
        end += 1
    headings = _headings(rows, start, end, merges)
    if not (known or grid.headed) and end < len(rows) - 1 and _is_units(rows[end], rows[end + 1]):
        end += 1
    return Header(start, end, headings)


def _names(row: Sequence[Raw], grid: Grid) -> int:
    return sum(text(raw) in (grid.legend or ()) for raw in row)


def _is_title(
    index: int, rows: Sequence[Sequence[Raw]], filled: list[list[int]], merges: list[Merge]
) -> bool:
    """A title, or a line such as "Period: March", is narrower than the header below it."""
    cols = filled[index]
    widest = max(map(len, filled[index + 1 :]), default=0)
    if widest <= len(cols):
        return False
    spans = [merge for merge in merges if merge.row == index]
    if len(cols) == 1:
        beside_blank = widest == 2 and cols[0] > 0 and bool(filled[index + 1])
        return not beside_blank and not any(m.rowspan > 1 and m.colspan == 1 for m in spans)
    cells = [rows[index][col] for col in cols]
    if any(":" in text(raw) or "：" in text(raw) or is_typed(raw) for raw in cells):
        return any(
            len(filled[below]) > len(cols) and not any(map(is_typed, rows[below]))
            for below in range(index + 1, min(index + 10, len(rows)))
        )
    below = next(i for i in range(index + 1, len(rows)) if filled[i])
    if spans or any(map(is_typed, rows[below])):
        return False
    return below > index + 1 or len(cols) <= widest / 2


def _is_data(row: Sequence[Raw], cols: list[int]) -> bool:
    """Years may head columns; other numbers and dates, in every cell, do not."""
    years = all(len(text(row[col])) == 4 and text(row[col])[:2] in ("19", "20") for col in cols)
    return not years and all(is_typed(row[col]) for col in cols)


def _is_units(row: Sequence[Raw], below: Sequence[Raw]) -> bool:
    """A row such as "kg", "$" between the header and the numbers."""
    pairs = [(raw, under) for raw, under in zip(row, below, strict=False) if not is_blank(raw)]
    return bool(pairs) and all(
        _UNIT.fullmatch(text(raw)) and is_typed(under) for raw, under in pairs
    )


def _continues(start: int, index: int, row: Sequence[Raw], merges: list[Merge]) -> bool:
    """Whether this row names the columns under a group's heading."""
    above = [m for m in merges if start <= m.row < index <= m.row + m.rowspan]
    groups = [m for m in above if m.colspan > 1 and m.row + m.rowspan == index]
    if not groups:
        return False
    if any(m.row + m.rowspan > index for m in above):
        return True
    inside = {col for m in groups for col in range(m.col, m.col + m.colspan)}
    outside = any(not is_blank(raw) for col, raw in enumerate(row) if col not in inside)
    return not outside and not any(map(is_typed, row))


def _headings(
    rows: Sequence[Sequence[Raw]], start: int, end: int, merges: list[Merge]
) -> list[str]:
    width = max(map(len, rows))
    cells = [[text(raw) for raw in row] + [""] * (width - len(row)) for row in rows[start:end]]
    for merge in merges:
        if start <= merge.row < end and merge.col < width:
            line = cells[merge.row - start]
            for col in range(merge.col + 1, min(merge.col + merge.colspan, width)):
                line[col] = line[col] or line[merge.col]
    parts = [
        list(dict.fromkeys(filter(None, map(str.strip, column))))
        for column in zip(*cells, strict=True)
    ]
    own = [part[-1] for part in parts if part]
    if len(set(own)) == len(own):  # A group's heading is added only to tell columns apart.
        parts = [part[-1:] for part in parts]
    return [" / ".join(part) for part in parts]
