"""Spots: the runs of text that a person reads as one thing, even if the page breaks them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sheaf.documents.model import Cell, Page
from sheaf.fields.reader.names import A_COMPANY, company_likeness, rest_of_name
from sheaf.fields.reader.parts import Part, parts_of
from sheaf.fields.reader.words import DIGIT, HAN, LETTER
from sheaf.fields.vocabulary.matcher import is_label
from sheaf.records.value import Box, Evidence, around

# Distances are in line heights.
SAME_ROW = 0.4  # The share of the lower height that two spots on one row have in common.
SPACED_OUT = 7  # The widest gap inside a label such as 合    计.
STACKED = 1.6  # The widest gap inside a label that is written downwards.
WORD_SPACE = 0.7
BROKEN = 1.4  # The widest gap inside a label or a name.
LEADING = 0.9  # The widest gap between the lines of a paragraph.
FULL_LINE = 0.55  # A line of running text covers this share of the page's width.
LONGEST_PARAGRAPH = 8  # Lines. A longer one is cut, so that time grows no faster than the text.
WRAPPED_CELL = 4  # A cell with more lines than this is a list, not one wrapped value.


class Run(NamedTuple):
    """`length` characters from `start` of a line stand at `offset` in a spot's text."""

    line: int
    start: int
    offset: int
    length: int


@dataclass(slots=True, eq=False)
class Spot:
    page: Page
    text: str
    runs: tuple[Run, ...]
    x0: float
    top: float
    x1: float
    bottom: float
    height: float  # Of one line.
    size: float
    bold: bool
    cell: Cell | None = None
    upright: bool = False  # Written downwards, beside the rows that it names.
    labels_a: str = ""  # If it is the label of one of the template's fields: that field's shape.

    @property
    def parts(self) -> tuple[Part, ...]:
        if self.labels_a:
            return (Part(self.text, len(self.text), len(self.text)),)
        return parts_of(self.text)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def level_with(self, other: "Spot") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > SAME_ROW * min(self.height, other.height)

    def styled_like(self, other: "Spot") -> bool:
        slack = 0.25 if self.page.kind == "scan" else 0.04
        return self.bold == other.bold and abs(self.size - other.size) <= slack * self.size

    def _runs_in(self, start: int, end: int) -> list[Run]:
        kept = []
        for line, first, offset, length in self.runs:
            low, high = max(start, offset), min(end, offset + length)
            if low < high:
                kept.append(Run(line, first + low - offset, low - start, high - low))
        return kept or [self.runs[0]]

    def box_of(self, start: int, end: int) -> Box:
        if start == 0 and end >= len(self.text):
            return Box(self.x0, self.top, self.x1, self.bottom)
        lines = self.page.lines
        return _around(
            [lines[r.line].box_of(r.start, r.start + r.length) for r in self._runs_in(start, end)]
        )

    def cut(self, start: int, end: int) -> "Spot":
        runs, box = tuple(self._runs_in(start, end)), self.box_of(start, end)
        text = self.text[start:end]
        return Spot(self.page, text, runs, *box, self.height, self.size, self.bold, self.cell)

    def evidence(self, start: int, end: int) -> Evidence:
        if len(self.runs) == 1 and self.page.kind != "flow":
            x0, top, x1, bottom = self.box_of(start, end)
            box = Box(round(x0, 1), round(top, 1), round(x1, 1), round(bottom, 1))
            return Evidence(self.text[start:end], "reader", self.page.number, box)
        runs = self._runs_in(start, end)
        cited = [self.page.evidence(r.line, r.start, r.start + r.length) for r in runs]
        first, last, text = cited[0], cited[-1], self.text[start:end]
        if len(cited) == 1:
            return first
        if first.span and last.span:
            span = (first.span[0], last.span[1]) if first.block == last.block else first.span
            return Evidence(text, "reader", first.page, block=first.block, span=span)
        return Evidence(text, "reader", first.page, _around([e.box for e in cited if e.box]))

    def legibility(self, start: int, end: int) -> float:
        """OCR's lowest confidence in the words at `text[start:end]`."""
        if self.page.kind != "scan":
            return 1.0
        x0, _, x1, _ = self.box_of(start, end)
        words = (w for run in self._runs_in(start, end) for w in self.page.lines[run.line].words)
        return min((w.confidence for w in words if w.x0 < x1 and w.x1 > x0), default=1.0)


def _around(boxes: Sequence[Box]) -> Box:
    return boxes[0] if len(boxes) == 1 else around(boxes)  # Nearly every spot is one line.


def join(spots: Sequence[Spot]) -> Spot:
    first = spots[0]
    if len(spots) == 1:
        return first
    text = ""
    runs: list[Run] = []
    for spot in spots:
        broken = text[-1:] == "-" and text[-2:-1] != " "
        if text and not broken and text[-1] < "\u2e80" and spot.text[0] < "\u2e80":
            text += " "
        runs += (run._replace(offset=run.offset + len(text)) for run in spot.runs)
        text += spot.text
    box = _around([Box(s.x0, s.top, s.x1, s.bottom) for s in spots])
    return Spot(
        first.page, text, tuple(runs), *box, first.height, first.size, first.bold, first.cell
    )


def spots_of(page: Page) -> list[Spot]:
    """One for each line, in reading order, with spaced and upright Chinese labels put together."""
    cells = {i: cell for table in page.tables for cell in table.cells for i in cell.lines}
    spots = []
    for index, line in enumerate(page.lines):
        if not line.words or not line.text.strip():
            continue
        box, word = line.box, line.words[0]
        height = max(box.bottom - box.top, 1.0)
        run = (Run(index, 0, 0, len(line.text)),)
        spot = Spot(page, line.text, run, *box, height, word.size, word.bold, cells.get(index))
        if height > 1.8 * (box.x1 - box.x0) and len(line.text) > (1 if HAN.match(line.text) else 2):
            spot.upright, spot.height = True, box.x1 - box.x0
        spots.append(spot)
    if any(len(spot.text) == 1 and HAN.match(spot.text) for spot in spots):
        spots = _join_spaced(_join_upright(spots))
    return spots


def _replace(spots: list[Spot], groups: list[list[Spot]], *, upright: bool = False) -> list[Spot]:
    joined = {group[0]: join(group) for group in groups}
    for spot in joined.values():
        spot.upright = upright
    gone = {spot for group in groups for spot in group[1:]}
    return [joined.get(spot, spot) for spot in spots if spot not in gone]


def _join_upright(spots: list[Spot]) -> list[Spot]:
    stacks: list[list[Spot]] = []
    letters = (s for s in spots if (len(s.text) == 1 or s.upright) and HAN.match(s.text))
    for spot in sorted(letters, key=lambda s: s.top):
        for stack in stacks[-8:]:
            last = stack[-1]
            near = spot.top - last.bottom < STACKED * last.height
            if abs(spot.x0 - last.x0) < 0.6 * last.height and (
                near or (last.cell is not None and last.cell is spot.cell)
            ):
                stack.append(spot)
                break
        else:
            stacks.append([spot])
    # A column of units (个, 只, 箱) is stacked too, but spells no label.
    groups = [g for stack in stacks if len(stack) > 1 for g in _labels_in(stack)]
    return _replace(spots, groups, upright=True)


def _labels_in(stack: list[Spot]) -> list[list[Spot]]:
    groups, start = [], 0
    while start < len(stack):
        for end in range(min(len(stack), start + 7), start + 1, -1):
            if is_label("".join(spot.text for spot in stack[start:end])):
                groups.append(stack[start:end])
                start = end - 1
                break
        start += 1
    return groups


def _join_spaced(spots: list[Spot]) -> list[Spot]:
    groups: list[list[Spot]] = []
    taken: set[Spot] = set()
    for row in rows_of([spot for spot in spots if not spot.upright]):
        for index, first in enumerate(row):
            if first in taken or len(first.text) != 1 or not HAN.match(first.text):
                continue
            group, best = [first], 0
            for spot in row[index + 1 : index + 6]:
                if spot.x0 - group[-1].x1 > SPACED_OUT * spot.height:
                    break
                group.append(spot)
                head, colon, _ = spot.text.replace("：", ":").partition(":")
                label = "".join(s.text for s in group[:-1]) + head
                if len(head.strip()) == 1 and (colon or is_label(label)):
                    best = len(group)
                if len(spot.text) > 1:
                    break
            if best:
                groups.append(group[:best])
                taken.update(group[:best])
    return _replace(spots, groups)


def rows_of(spots: Sequence[Spot]) -> list[list[Spot]]:
    """Top to bottom, each from left to right."""
    rows: list[list[Spot]] = []
    for spot in sorted(spots, key=lambda s: s.top + s.bottom):
        if rows and _fits(spot, rows[-1]):
            rows[-1].append(spot)
        else:
            rows.append([spot])
    return [sorted(row, key=lambda s: s.x0) for row in rows]


def _fits(spot: Spot, row: list[Spot]) -> bool:
    if not spot.level_with(row[-1]):
        return False
    return spot.level_with(row[0]) or not any(s.x0 < spot.x1 and spot.x0 < s.x1 for s in row)


def join_broken(spots: list[Spot]) -> list[Spot]:
    """Join what a wide space broke: a label and its colon, a label's words, a company's name."""
    groups: list[list[Spot]] = []
    for row in rows_of([spot for spot in spots if not spot.upright]):
        for left, right in pairwise(row):
            if right.text[0] in ":：":
                joins = left.text[-1] not in ":：" and left.level_with(right)
            else:
                joins = right.x0 - left.x1 < BROKEN * left.height and _one_thing(left, right)
            if joins and groups and groups[-1][-1] is left:
                groups[-1].append(right)
            elif joins:
                groups.append([left, right])
    return _replace(spots, groups) if groups else spots


def _one_thing(left: Spot, right: Spot) -> bool:
    if left.text[-1] in ":：" or not (LETTER.search(left.text) and LETTER.search(right.text)):
        return False
    if left.page.kind != "scan" and any(
        r.x0 == r.x1 and left.x1 - 1 < r.x0 < right.x0 + 1 and r.top < left.middle < r.bottom
        for r in left.page.rules
    ):
        return False
    if right.x0 - left.x1 < WORD_SPACE * left.size and company_likeness(right.text) > A_COMPANY:
        return not is_label(left.text) and left.styled_like(right)
    if is_label(f"{left.text} {right.text}") or rest_of_name(left.text, right.text):
        return True
    loose = left.page.kind == "scan" and not DIGIT.search(left.text + right.text[:4])
    apart = right.x0 - left.x1 > 0.5 * left.height and (is_label(left.text) or is_label(right.text))
    return loose and not apart and ":" not in left.text + right.text


def join_wrapped(spots: list[Spot]) -> list[Spot]:
    """Join broken lines, then the lines of each paragraph and each value that a cell wrapped."""
    spots = join_broken(spots)
    groups: list[list[Spot]] = []
    in_cell: dict[int, int] = defaultdict(int)
    for spot in spots:
        in_cell[id(spot.cell)] += 1
    for upper, lower in pairwise(spots):
        if not -0.5 * upper.height < lower.top - upper.bottom < LEADING * upper.height:
            continue
        if upper.cell is None:
            wraps = lower.cell is None and _runs_on(upper, lower)
        else:
            few = in_cell[id(upper.cell)] <= WRAPPED_CELL
            wraps = upper.cell is lower.cell and few and _fills_cell(upper, lower, upper.cell)
        if not wraps or _opens_with_label(lower.text) or not upper.styled_like(lower):
            continue
        if not groups or groups[-1][-1] is not upper:
            groups.append([upper, lower])
        elif len(groups[-1]) < LONGEST_PARAGRAPH:
            groups[-1].append(lower)
    return _replace(spots, groups) if groups else spots


def _opens_with_label(text: str) -> bool:
    head, colon, _ = text.replace("：", ":").partition(":")
    return bool(colon) and len(head) < (10 if HAN.match(head) else 24) and "，" not in head


def _runs_on(upper: Spot, lower: Spot) -> bool:
    return (
        upper.x1 - upper.x0 > FULL_LINE * upper.page.width
        and upper.text[-1] not in "。:：!！"
        and -3 * upper.height < lower.x0 - upper.x0 < upper.height
        and len(upper.text) > (25 if HAN.search(upper.text) else 60)
    )


def _fills_cell(upper: Spot, lower: Spot, cell: Cell) -> bool:
    """Whether the next word had no room on the line before. Only a drawn border shows that."""
    page = upper.page
    if upper.upright or upper.text[-1] in ":：":
        return False
    if page.kind != "flow" and not any(
        abs(r.x0 - cell.box.x1) < 2 and r.x0 == r.x1 and r.top < upper.middle < r.bottom
        for r in page.rules
    ):
        return False
    word = 1 if HAN.match(lower.text) else len(lower.text.split()[0]) + 1
    needed = (lower.x1 - lower.x0) * word / len(lower.text)
    return (cell.box.x1 - cell.box.x0) - (upper.x1 - upper.x0) < needed + 1.3 * upper.height
