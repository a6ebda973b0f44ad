"""The rows under a table's headings, each with the lines that wrap around its figures."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, takewhile

from sheaf.fields.reader import words
from sheaf.fields.reader.items.headings import Column, rule_between
from sheaf.fields.reader.spots import Spot
from sheaf.fields.vocabulary.matcher import is_label
from sheaf.records.amounts import parse_number

# Distances are in line heights.
WRAP_GAP = 0.95  # Between the lines of one item.
TABLE_GAP = 5  # A wider gap ends the table.
CLEARLY_WIDER, CLEARLY_WIDER_SCANNED = 0.12, 0.3
MOST_SUMMED = 100
MOST_LINES = 14  # Of one item.
PATIENCE = 5  # Rows after a total in which another full item may still come.

_SIGNS = tuple("¥￥$€£")
_FIGURE = re.compile(
    r"[^\w(]{0,3}[A-Za-z$]{0,3}[ .(¥$€£-]{0,4}\d[\d.,' ]*(?:[^\d]{0,12}|[^\d]{0,6}[\d ]{1,2})"
)

_number_in = lru_cache(maxsize=4096)(parse_number)


@dataclass(slots=True, eq=False)
class Row:
    """One line of the table, by column."""

    spots: list[Spot]
    cells: dict[Column, list[Spot]] = field(default_factory=dict)

    @property
    def top(self) -> float:
        return min(spot.top for spot in self.spots)

    @property
    def bottom(self) -> float:
        return max(spot.bottom for spot in self.spots)

    def text(self, column: Column) -> str:
        return " ".join(spot.text for spot in self.cells.get(column, ()))


@dataclass(slots=True, eq=False)
class Item:
    figures: Row
    before: list[Row] = field(default_factory=list)
    after: list[Row] = field(default_factory=list)
    is_nameless: bool = False  # Its line of figures has no text of its own.

    @property
    def rows(self) -> list[Row]:
        return [*self.before, self.figures, *self.after]


@lru_cache(maxsize=4096)
def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def into_columns(spots: list[Spot], columns: Sequence[Column]) -> Row:
    row = Row(spots)
    for spot in spots:
        under = [c for c in columns if c.x0 < spot.x1 and spot.x0 < c.x1]
        if len(under) > 1 and not words.LETTER.search(spot.text) and parse_number(spot.text):
            under = [_column_of(spot, under)]
        if len(under) == 1:
            row.cells.setdefault(under[0], []).append(spot)
            continue
        for piece in _cut_between(spot, under) if " " in spot.text and under else (spot,):
            row.cells.setdefault(_column_of(piece, columns), []).append(piece)
    return row


def _column_of(spot: Spot, columns: Sequence[Column]) -> Column:
    def nearness(column: Column) -> float:
        shared = min(spot.x1, column.x1) - max(spot.x0, column.x0)
        if (
            shared > 0
            and not is_figure(spot.text)
            and abs(spot.x0 - column.heading.x0) < spot.height
        ):
            return shared + 1000
        return shared

    return max(columns, key=nearness)


def _cut_between(spot: Spot, under: Sequence[Column]) -> list[Spot]:
    """Values so close that they were read as one line; text that merely runs on stays whole."""
    tokens = [(m.span(), spot.box_of(*m.span())) for m in re.finditer(r"\S+", spot.text)][:40]
    pieces, start = [], 0
    for left, right in pairwise(under):
        gaps = [
            (box_b.x0 - box_a.x1, span_a, span_b)
            for (span_a, box_a), (span_b, box_b) in pairwise(tokens)
            if span_a[0] >= start
            and box_a.x1 < right.x0 + spot.height
            and box_b.x1 > right.x0
            and box_a.x1 > left.x0
        ]
        if not gaps:
            continue
        gap, before, after = max(gaps)
        rest = spot.text[after[0] :]
        figures = is_figure(spot.text[start : before[1]]) or all(map(is_figure, rest.split()))
        if figures or (gap > 0.45 * spot.size and words.DIGIT.search(spot.text, start, before[1])):
            pieces.append(spot.cut(start, before[1]))
            start = after[0]
    return [*pieces, spot.cut(start, len(spot.text))] if pieces else [spot]


def settle(columns: Sequence[Column], rows: Sequence[list[Spot]]) -> None:
    """Widen each column to the values that are plainly its own, to place those that are not."""
    for row in rows[:12]:
        if len(row) < 3 or words.TOTAL.match(row[0].text):
            continue
        for spot in row:
            under = [c for c in columns if c.x0 < spot.x1 and spot.x0 < c.x1]
            if len(under) == 1:
                under[0].x0, under[0].x1 = min(under[0].x0, spot.x0), max(under[0].x1, spot.x1)
        if not any(map(is_figure, (spot.text for spot in row))):
            break


@dataclass(frozen=True, slots=True)
class Body:
    items: list[Item]
    closed: bool  # It ends on this page.
    total: Row | None  # The first total row after the last item.


def read_body(
    lines: Sequence[list[Spot]],
    columns: Sequence[Column],
    figures: Sequence[Column],
    names: Column | None,
    is_total: Callable[[str], bool],
    *,
    texts: bool = False,
) -> Body:
    """Each item has one line with something in `figures`: numbers, unless they are `texts`.
    `names` is the column that says what an item is."""
    settle(columns, lines)
    items: list[Item] = []
    loose: list[Row] = []
    closed, stop, previous = False, 0, None
    for index, spots in enumerate(lines):
        if len(loose) > MOST_LINES or (closed and index - stop > PATIENCE):
            break
        if items and not texts and _heads_a_table(spots):
            break
        row = into_columns(spots, columns)
        far = previous is not None and row.top - previous.bottom > TABLE_GAP * spots[0].height
        previous = row
        if texts:
            filled = int(len(row.cells) > 1 and any(column in row.cells for column in figures))
        else:
            filled = sum(is_figure(row.text(column)) for column in figures)
        if items and _is_remark(row, figures):
            continue
        if filled < 2 and any(words.CARRIED.search(spot.text) for spot in spots[:2]):
            continue
        named = names is not None and bool(words.LETTER.search(row.text(names)))
        full = named and filled >= min(len(figures), 3) and len(row.cells) >= 3
        signed = bool(items) and _signs(row, figures) > _signs(items[0].figures, figures)
        if (
            _sums_up(row, names, is_total, full=full, filled=filled)
            or ((far or signed) and not full)
            or (not full and filled == 1 < len(figures) and _is_their_sum(row, items, figures[-1]))
        ):
            if not closed and items:
                _share(items[-1], loose, None)
            closed, loose = bool(items), []
        elif (filled and (full or not closed)) or (
            not closed and len(figures) == 1 and _lacks_only_figures(row, columns)
        ):
            _add(items, row, loose, figures, names)
            closed, stop, loose = False, index + 1, []
        elif not closed:
            loose.append(row)
    if items and not closed:
        _share(items[-1], loose, None)
    totals = [
        i for i, row in enumerate(lines[stop:]) if any(words.TOTAL.match(s.text) for s in row)
    ]
    near = totals and totals[0] < PATIENCE
    total = into_columns(lines[stop + totals[0]], columns) if near else None
    return Body(items, closed and bool(totals), total)


def _heads_a_table(spots: list[Spot]) -> bool:
    if len(spots) < 4 or any(words.DIGIT.search(spot.text) for spot in spots):
        return False
    return sum(is_label(spot.text) for spot in spots) >= 3


def _is_remark(row: Row, figures: Sequence[Column]) -> bool:
    """ "List price: 4.00" under an item has a figure, but it belongs to its label."""
    if len(figures) < 2 or figures[-1] in row.cells:
        return False
    return any(spot.text[0] == ":" for spot in row.spots) or (
        len(row.spots) == 1 and bool(re.search(r"\w :\d", row.spots[0].text))
    )


def _lacks_only_figures(row: Row, columns: Sequence[Column]) -> bool:
    """An item whose number is blank or unreadable is kept, so that it can be flagged."""
    enough = len(row.cells) >= max(3, len(columns) - 3) and columns[0] in row.cells
    return enough and any(words.DIGIT.search(spot.text) for spot in row.spots)


def _is_their_sum(row: Row, items: Sequence[Item], column: Column) -> bool:
    if not 1 < len(items) <= MOST_SUMMED:
        return False
    whole = parse_number(row.text(column))
    if whole is None:
        return False
    parts = (_number_in(item.figures.text(column)) for item in items)
    return whole.value == sum(part.value for part in parts if part)


def _signs(row: Row, figures: Sequence[Column]) -> bool:
    """Where items have bare figures, a currency sign marks their total."""
    return any(row.text(column).startswith(_SIGNS) for column in figures)


def _sums_up(
    row: Row, names: Column | None, is_total: Callable[[str], bool], *, full: bool, filled: int
) -> bool:
    """Whether it is a total or anything else that comes after the items."""
    worded = [s for s in row.spots if words.LETTER.search(s.text) and not is_figure(s.text)]
    if not worded:
        return False
    first = worded[0]
    label = first.parts[0].label or first.text
    if any(words.TOTAL.match(spot.text) for spot in worded[: 2 if full else None]):
        # "Total station hire" with a quantity and a price is an item.
        return (
            not full
            or filled < 2
            or is_label(label)
            or " " not in label.strip(": ")
            or bool(words.HAN.search(label))
        )
    if full:
        return False
    in_place = (
        names is not None
        and first in row.cells.get(names, ())
        and first.x0 < names.x0 + 3 * first.height
    )
    colons = sum(spot.parts[0].colon for spot in row.spots)
    if filled:
        stray_label = not in_place and (is_label(label) or first.text[-1] in ":：")
        return stray_label or colons > 1 or is_total(label)
    beside = len(worded) > 1 or (not in_place and len(row.spots) > 1)
    if beside and any(is_total(spot.text) for spot in worded):
        return True
    return not in_place and first is row.spots[0] and len(row.spots) > 1 and first.parts[0].colon


def _add(
    items: list[Item], row: Row, loose: list[Row], figures: Sequence[Column], names: Column | None
) -> None:
    last, nameless = items[-1] if items else None, names not in row.cells
    own = {column: spots for column, spots in row.cells.items() if column in figures}
    if last and nameless and own.keys().isdisjoint(last.figures.cells):
        last.figures.cells |= own  # The item's figures take two lines.
        last.after += [*loose, Row(row.spots)]
        return
    item = Item(row, is_nameless=nameless)
    if last is None:
        reach = list(takewhile(lambda upper: names in upper.cells, _chain(row, loose[::-1])))
        if nameless or all(_in_line(upper, row, names) for upper in reach):
            item.before = reach[::-1]
    else:
        _share(last, loose, item, hangs=bool(items[0].before) or nameless)
    items.append(item)


def _in_line(upper: Row, row: Row, names: Column | None) -> bool:
    """Whether the line above is the start of the same text, and not a heading over a group."""
    first, own = upper.spots[0], row.cells[names][0] if names else row.spots[0]
    return first.styled_like(own) and abs(first.x0 - own.x0) < own.height / 2


def _chain(start: Row, outwards: Sequence[Row]) -> list[Row]:
    """The rows that follow one another closely, with no rule between them."""
    chain: list[Row] = []
    for near, far in pairwise([start, *outwards]):
        gap = max(far.top - near.bottom, near.top - far.bottom)
        if gap > WRAP_GAP * far.spots[0].height or rule_between(far.spots[0], near.spots[0]):
            break
        chain.append(far)
    return chain


def _share(upper: Item, loose: list[Row], lower: Item | None, *, hangs: bool = False) -> None:
    """Divide the lines between two rows of figures. `hangs`: text may start above its figures."""
    if not loose:
        return
    down = _chain(upper.rows[-1], loose)
    up = _chain(lower.figures, loose[::-1]) if lower else []
    if lower and len(down) + len(up) > len(loose):
        cut = _widest_gap([upper.rows[-1], *loose, lower.figures])
        if cut is None and not hangs:
            cut = len(loose)
        elif cut is None:  # Centred text has as many lines below its figures as above.
            both_above = upper.is_nameless and not upper.after and len(loose) <= len(upper.before)
            cut = 0 if both_above else min(len(upper.before), len(loose) - lower.is_nameless)
        down, up = loose[:cut], loose[cut:][::-1]
    upper.after += down
    if lower:
        lower.before = up[::-1]


def _widest_gap(rows: Sequence[Row]) -> int | None:
    """After which row it comes, if one gap is clearly the widest."""
    gaps = [lower.top - upper.bottom for upper, lower in pairwise(rows)]
    *_, second, widest = sorted(gaps)
    spot = rows[1].spots[0]
    clear = CLEARLY_WIDER_SCANNED if spot.page.kind == "scan" else CLEARLY_WIDER
    return gaps.index(widest) if widest - second > clear * spot.height else None
