"""A grid becomes a sheet: its header found, its blank rows dropped and its columns typed."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from sheaf.errors import Message, SheafError
from sheaf.records.amounts import Mark
from sheaf.records.dates import Order
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from sheaf.tables import entry
from sheaf.tables.importing import kinds
from sheaf.tables.importing.grid import MAX_COLUMNS, Grid, Raw, too_large, unreadable
from sheaf.tables.importing.header import ROWS_TO_SEARCH, Header, find_header, is_blank, text
from sheaf.tables.sheet import Entry, Flagged, Line, Merge, Sheet, distinct

T = TypeVar("T")

AMBIGUOUS = "import.ambiguous"
_TOTAL = re.compile(r"(?i)(grand\s+|sub)?(totals?|sum|summe|gesamt|[合总小共]\s*[计計])\s*[:：]?")


class Options(Struct, frozen=True):
    sheet: str | None = None
    decimal: Mark | None = None
    dates: Order | None = None
    tidy: bool = True  # Trim text; drop totals, footnotes and placeholders such as "N/A".
    verbatim: bool = False  # Keep numbers and dates spelled as they are.


class Shaped(Struct, frozen=True):
    sheet: Sheet
    count: int
    notices: list[Message]  # What was left out, or could be read in two ways.
    ours: bool


def shape(grid: Grid, name: str, options: Options) -> Shaped | None:
    top = list(islice(grid.rows(), ROWS_TO_SEARCH))
    header = find_header(grid, top)
    return None if header is None else _Shaping(grid, name, options, top, header).result()


class _Shaping:
    def __init__(
        self, grid: Grid, name: str, options: Options, top: list[Sequence[Raw]], header: Header
    ) -> None:
        self.grid, self.name, self.options, self.header = grid, name, options, header
        self.top = top[: header.end]
        self.tidy = options.tidy and grid.legend is None
        self.tallies = [kinds.Tally(heading) for heading in header.headings]
        self.notices: list[Message] = []
        self.dropped = [i for i, row in enumerate(self.top) if all(map(is_blank, row))]
        self.used: set[int] = set()
        self.height = header.end
        if titles := [row for row in self.top[: header.start] if not all(map(is_blank, row))]:
            self._leave_out(titles[0], "Above the header", "表头上方")

    def result(self) -> Shaped:
        self._survey()
        header = self.header
        for row in self.top:
            self.used.update(col for col, raw in enumerate(row) if not is_blank(raw))
        merges = [m for m in self.grid.merges if m.row < self.height and m.col in self.used]
        self.used.update(col for col, heading in enumerate(header.headings) if heading)
        cols = sorted(self.used)
        self._widen(cols[-1] + 1)
        headings = distinct(
            self.tallies[col].heading or f"Column {place}" for place, col in enumerate(cols, 1)
        )
        columns = [
            self._column(h, self.tallies[col]) for h, col in zip(headings, cols, strict=True)
        ]
        banner = [
            [text(row[col]) if col < len(row) else "" for col in cols]
            for index, row in enumerate(self.top)
            if index not in self.dropped
        ]
        sheet = Sheet(
            self.grid.name,
            columns,
            self._lines(cols, columns),
            headings if header.headings else (),
            list(self._moved(merges, cols)),
            banner,
        )
        count = self.height - len(self.dropped) - len(banner)
        return Shaped(sheet, count, self.notices, self.grid.legend is not None)

    def _survey(self) -> None:
        """Read every row once. The last few are held back, as they may be totals or footnotes."""
        header, held = self.header, list[tuple[int, Sequence[Raw]]]()
        repeated = list(self.top[header.start]) if header.headings and self.tidy else None
        merged = self._merged_rows()
        for index, row in islice(enumerate(self.grid.rows()), header.end, None):
            self.height = index + 1
            if (all(map(is_blank, row)) and index not in merged) or (
                row == repeated and len(row) > 1
            ):
                self.dropped.append(index)
            elif self.options.tidy and self._could_be_footer(index, row, bool(held)):
                held.append((index, row))
            else:
                for pair in (*held, (index, row)):
                    self._count(*pair)
                held.clear()
        for index, row in held:
            self.dropped.append(index)
            self._leave_out(row, "Below the table", "表格下方")
        self.dropped.sort()

    def _merged_rows(self) -> set[int]:
        tall = (merge for merge in self.grid.merges if merge.rowspan > 1)
        rows: set[int] = set()
        for merge in tall:
            rows.update(range(merge.row, merge.row + merge.rowspan))
        return rows

    def _could_be_footer(self, index: int, row: Sequence[Raw], in_footer: bool) -> bool:
        filled = (raw for raw in row if not is_blank(raw))
        first = next(filled, None)
        if not isinstance(first, str) or not self.used:
            return False
        if _TOTAL.fullmatch(first.strip()):
            return all(
                kinds.is_typed(raw) or raw in kinds.PLACEHOLDERS for raw in map(text, filled)
            )
        apart = in_footer or self.dropped[-1:] == [index - 1]
        return apart and len(self.used) > 1 and " " in first.replace("：", " ") and not any(filled)

    def _count(self, index: int, row: Sequence[Raw]) -> None:
        width = len(self.top[self.header.start]) if self.header.headings else len(row)
        if self.grid.ragged and len(row) > width and not all(map(is_blank, row[width:])):
            raise unreadable(
                self.name,
                f"row {index + 1} has {len(row)} cells but the header has {width}."
                " Put quotation marks around a value that holds the separator.",
                f"第 {index + 1} 行有 {len(row)} 个单元格，而表头只有 {width} 个。"
                "含有分隔符的值请加上引号。",
            )
        self._widen(len(row))
        for col, raw in enumerate(row):
            if raw is not None and raw != "":
                self.used.add(col)
                self.tallies[col].add(raw, index + 1)

    def _widen(self, width: int) -> None:
        if width > MAX_COLUMNS:
            raise too_large(self.name)
        self.tallies += [kinds.Tally("") for _ in range(len(self.tallies), width)]

    def _column(self, heading: str, tally: kinds.Tally) -> Column:
        column = (self.grid.legend or {}).get(heading) or Column(heading, tally.kind())
        if column.kind in tally.two_ways and not self.options.verbatim:
            clue = self._mark(tally) if column.kind is Kind.NUMBER else self._order(tally)
            if clue is None:
                self.notices.append(_ambiguous(self.name, heading, tally, column.kind))
                return Column(column.name, Kind.TEXT)
        if column.kind is Kind.NUMBER and tally.currencies and not self.options.verbatim:
            [currency, *_] = tally.currencies
            self.notices.append(
                Message(
                    "import.currency",
                    f"The amounts under {heading} are in {currency}; the sign was left off.",
                    f"“{heading}”列的金额币种为 {currency}，货币符号未保留。",
                )
            )
        return column

    def _mark(self, tally: kinds.Tally) -> Mark | None:
        """What the column proves, else the other columns, else the format."""
        proved = tally.marks or self._marks
        return self.options.decimal or (_sole(proved) if proved else self.grid.decimal)

    def _order(self, tally: kinds.Tally) -> Order | None:
        return self.options.dates or _sole(tally.orders or self._orders)

    @cached_property
    def _marks(self) -> set[Mark]:
        return {mark for t in self.tallies if t.kind() is Kind.NUMBER for mark in t.marks}

    @cached_property
    def _orders(self) -> set[Order]:
        return {order for t in self.tallies if t.kind() is Kind.DATE for order in t.orders}

    def _lines(self, cols: list[int], columns: list[Column]) -> Iterator[Line]:
        readers = [self._reader(c, self.tallies[col]) for col, c in zip(cols, columns, strict=True)]
        dropped, placed = set(self.dropped), list(zip(cols, readers, strict=True))
        for index, row in islice(enumerate(self.grid.rows()), self.header.end, None):
            if index not in dropped:
                yield [read(row[col]) if col < len(row) else None for col, read in placed]

    def _reader(self, column: Column, tally: kinds.Tally) -> Callable[[Raw], Entry]:
        mark = self._mark(tally) if column.kind is Kind.NUMBER else None
        order = self._order(tally) if column.kind is Kind.DATE else None
        return partial(self._cell, column, mark, order)

    def _cell(self, column: Column, mark: Mark | None, order: Order | None, raw: Raw) -> Entry:
        if self.options.verbatim:
            return kinds.plain(raw)
        if self.tidy and isinstance(raw, str):
            raw = raw.strip().replace("\r\n", "\n").replace("\xa0", " ")
            if column.kind in (Kind.NUMBER, Kind.DATE) and raw.casefold() in kinds.PLACEHOLDERS:
                return None
        if self.grid.legend is None or column.kind in (Kind.NUMBER, Kind.DATE):
            return kinds.read(raw, column.kind, mark, order)
        cell = kinds.plain(raw)
        if self.options.tidy and isinstance(cell, str):
            try:
                return entry.parse(cell, column)
            except SheafError as error:
                return Flagged(cell, error.message)
        return cell

    def _moved(self, merges: list[Merge], cols: list[int]) -> Iterator[Merge]:
        """Where the merges stand once blank rows and columns are gone."""
        for merge in merges:
            rows = merge.row, min(merge.row + merge.rowspan, self.height)
            top, end = (row - bisect_left(self.dropped, row) for row in rows)
            left, right = (bisect_left(cols, col) for col in (merge.col, merge.col + merge.colspan))
            if (end - top) * (right - left) > 1:
                yield Merge(top, left, end - top, right - left)

    def _leave_out(self, row: Sequence[Raw], en: str, zh: str) -> None:
        words = " ".join(" ".join(map(text, row)).split())[:60]
        self.notices.append(
            Message(
                "import.not_data",
                f"{en}, “{words}” was not taken as data.",
                f"{zh}的“{words}”未作为数据读取。",
            )
        )


def _sole(options: set[T]) -> T | None:
    return next(iter(options)) if len(options) == 1 else None


def _ambiguous(name: str, heading: str, tally: kinds.Tally, kind: Kind) -> Message:
    row, cell = tally.two_ways[kind]
    example, option = ("1234.50", "--decimal") if kind is Kind.NUMBER else ("2026-03-04", "--dates")
    return Message(
        AMBIGUOUS,
        f"{name}, row {row}: “{cell}” under {heading} can be read in two ways, and the file does"
        f" not settle which. Write such values as {example}, or use `sheaf convert` with {option}.",
        f"{name} 第 {row} 行：“{heading}”列的“{cell}”有两种读法，文件本身无法确定。"
        f"请写成 {example} 的形式，或使用 `sheaf convert` 的 {option} 选项。",
    )
