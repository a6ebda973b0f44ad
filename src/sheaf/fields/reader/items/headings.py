"""Find the row of headings over a list of items."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sheaf.fields.reader import words
from sheaf.fields.reader.labels import suits, tidy
from sheaf.fields.reader.parts import LONGEST_LABEL, width
from sheaf.fields.reader.spots import Spot, join
from sheaf.fields.reader.wanted import Wanted
from sheaf.fields.vocabulary.matcher import is_label
from sheaf.records.currencies import find_currencies

NAMES_IT = 0.45  # The least that a heading must match a field.
CURRENCY_ALONE = 0.5  # A column headed only "£" or "EUR".
A_TITLE = 1.45  # Times the size of the next row: too large for headings.
STACK_GAP = 0.6  # Line heights between the lines of one heading.

_COUNT = re.compile(r"\d[\d.,]{0,6}(?: ?[^\W\d]{1,6}\.?| ?×)?")
_FIGURES = re.compile(r"\d[.,]\d\d(?! ?%)|\d{3}|^[\d\W]*\d[\d\W]*$")


@dataclass(slots=True, eq=False)
class Column:
    """`x0` and `x1` start as the heading's and grow to the rules or the values under it."""

    heading: Spot
    lines: tuple[str, ...]
    x0: float
    x1: float

    def score(self, wanted: Wanted) -> float:
        label = self.heading.text if "%" in self.heading.text else tidy(self.heading.text)
        if not label and wanted.shape == "amount" and find_currencies(self.heading.text):
            return CURRENCY_ALONE if wanted.score("amount") > NAMES_IT else 0.0
        whole = wanted.score(label)
        if whole < 0 or len(self.lines) == 1:
            return whole
        return max(whole, *(0.9 * wanted.score(line) for line in self.lines))


@dataclass(frozen=True, slots=True)
class Header:
    columns: list[Column]
    first: int  # Its rows of the page, from `first` up to `stop`.
    stop: int


def header_at(rows: list[list[Spot]], index: int, wanted: Sequence[Wanted]) -> Header | None:
    if len(rows) - index < 2 or not _wordy(rows[index]):
        return None
    if min(spot.size for spot in rows[index]) > A_TITLE * max(
        spot.size for spot in rows[index + 1]
    ):
        return None
    row = [piece for spot in rows[index] for piece in _split(spot)]
    if len(row) < 2 or (len(rows[index]) == 1 and len(row) < 3):
        return None
    named = [[w for w in wanted if w.score(spot.text) >= NAMES_IT] for spot in row]
    fields = {w.name for group in named for w in group if not w.field.helper}
    if min(sum(map(bool, named)), len(fields)) < (1 if len(row) >= 4 else min(2, len(wanted))):
        return None
    first, stop = index, index + 1
    while first > max(0, index - 2) and _is_part(rows[first - 1], rows[first], row):
        first -= 1
    while stop < min(len(rows), index + 5) and _is_part(rows[stop], rows[stop - 1], row):
        stop += 1
    others = [spot for i in range(first, stop) if i != index for spot in rows[i]]
    return Header(_columns([*row, *others]), first, stop)


def with_unheaded(columns: list[Column], first: list[Spot]) -> list[Column]:
    """Quantities may stand before the first heading, with none of their own."""
    spot = first[0]
    if spot.x1 > columns[0].x0 or len(first) <= len(columns) or not _COUNT.fullmatch(spot.text):
        return columns
    blank = columns[0].heading.cut(0, len(columns[0].heading.text))
    blank.text, blank.x0, blank.x1 = "-", spot.x0, spot.x1
    return [Column(blank, ("-",), spot.x0, spot.x1), *columns]


def _wordy(row: list[Spot]) -> bool:
    for spot in row:
        if _FIGURES.search(spot.text) or width(spot.text) > 1.6 * LONGEST_LABEL:
            return False
        first = spot.parts[0]
        if first.colon and not first.is_open and spot.text[-1] not in ")）":
            return False
    return True


def _is_part(row: list[Spot], neighbour: list[Spot], main: list[Spot]) -> bool:
    """Whether a row next to the headings holds more of them."""
    gap = max(
        min(s.top for s in row) - max(s.bottom for s in neighbour),
        min(s.top for s in neighbour) - max(s.bottom for s in row),
    )
    if gap > 1.5 * main[0].height or not _wordy(row) or any(s.text[-1] in ":：" for s in row):
        return False
    tops = {s.cell.row for s in main if s.cell and s.cell.rowspan > 1}
    if tops and all(s.cell and s.cell.row - 1 in tops and s.top > main[0].top for s in row):
        return True
    if gap > STACK_GAP * main[0].height or rule_between(row[0], neighbour[0]):
        return False
    if len(row) == 1 and sum(row[0].x0 < s.x1 and s.x0 < row[0].x1 for s in main) > 1:
        return False
    known = sum(is_label(s.text) or s.text[0] in "(（" or len(s.text) < 5 for s in row)
    stands_out = main[0].bold and row[0].styled_like(main[0])
    return gap < 0 or 2 * known > len(row) or (stands_out and len(row) > 1)


def rule_between(one: Spot, other: Spot) -> bool:
    low, high = sorted((one.middle, other.middle))
    x = (one.x0 + one.x1) / 2
    return any(r.top == r.bottom and low < r.top < high and r.x0 < x < r.x1 for r in one.page.rules)


def _split(spot: Spot) -> list[Spot]:
    """Headings that stand so close that they were read as one line."""
    pieces = [spot.cut(*span) for span in _labels_in(spot.text)]
    if len(pieces) < 2:
        return [spot]
    roomy = all(b.x0 - a.x1 > 0.36 * spot.size for a, b in pairwise(pieces))
    counts = not suits(pieces[0].text, "name") and suits(pieces[-1].text, "name")
    return pieces if roomy or counts or spot.page.kind == "scan" else [spot]


@lru_cache(maxsize=4096)
def _labels_in(text: str) -> tuple[tuple[int, int], ...]:
    chinese = bool(words.HAN.search(text))
    if (re.search(r" /|/ |\w\w/\w\w", text) and not chinese) or (
        chinese and re.search("[A-Za-z]{3}", text)
    ):
        return ()
    tokens = [m.span() for m in re.finditer(r"\S" if chinese else r"\S+", text)]
    spans, index = [], 0
    while index < len(tokens):
        for last in range(min(len(tokens), index + (12 if chinese else 4)) - 1, index - 1, -1):
            if is_label(text[tokens[index][0] : tokens[last][1]]):
                spans.append((tokens[index][0], tokens[last][1]))
                index = last + 1
                break
        else:
            return ()
    return tuple(spans)


def _columns(spots: list[Spot]) -> list[Column]:
    groups: list[list[Spot]] = []
    spanning = [s for s in spots if s.cell and s.cell.colspan > 1 and _heads_several(s, spots)]
    for spot in sorted((s for s in spots if s not in spanning), key=lambda s: s.x0):
        last = groups[-1] if groups else []
        if any(spot.x0 < s.x1 - 1 and not spot.level_with(s) for s in last):
            last.append(spot)
        else:
            groups.append([spot])
    columns = []
    for group in groups:
        own = join(sorted(group, key=lambda s: s.top))
        over = [s for s in spanning if s.cell and s.cell.box.x0 < own.x0 < s.cell.box.x1]
        lines = tuple(spot.text for spot in (*over, *group))
        if over:
            own = own.cut(0, len(own.text))
            own.text = f"{own.text} {over[0].text}"
        columns.append(Column(own, lines, own.x0, own.x1))
    _widen_to_rules(columns)
    return columns


def _heads_several(spot: Spot, spots: list[Spot]) -> bool:
    box = spot.cell.box if spot.cell else spot
    return sum(s.top > spot.middle and box.x0 < s.x0 < box.x1 for s in spots) > 1


def _widen_to_rules(columns: list[Column]) -> None:
    page, middle = columns[0].heading.page, columns[0].heading.middle
    walls = sorted(r.x0 for r in page.rules if r.x0 == r.x1 and r.top < middle < r.bottom)
    for left, right in pairwise(columns):
        mine, theirs = left.heading.cell, right.heading.cell
        if between := [x for x in walls if left.x1 - 1 <= x <= right.x0 + 1]:
            left.x1, right.x0 = between[0], between[-1]
        elif page.kind == "flow" and mine and theirs and mine is not theirs:
            left.x1, right.x0 = mine.box.x1, theirs.box.x0
