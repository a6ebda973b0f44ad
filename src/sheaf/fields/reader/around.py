"""The labels in other spots than the value's: beside, above, below, and over its column."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sheaf.fields.reader import words
from sheaf.fields.reader.labels import is_filler, label_in, suits, tidy, windows
from sheaf.fields.reader.names import company_likeness
from sheaf.fields.reader.parts import LONGEST_LABEL, width
from sheaf.fields.reader.sheet import Sheet, open_label
from sheaf.fields.reader.spots import Spot
from sheaf.fields.reader.ties import (
    ABOVE,
    BELOW,
    BESIDE,
    CAPTION,
    FIRM,
    FURTHER,
    ONE_OF_MANY,
    PAIR,
    TOTAL_OF_COLUMN,
    Tie,
    Ties,
)
from sheaf.fields.vocabulary.matcher import find_labels, is_label
from sheaf.records.names import person_likeness

if TYPE_CHECKING:
    from sheaf.fields.reader.candidates import Candidate

# Distances are in line heights.
FAR = 14  # Beyond this, text on the same row is probably in another column.
CLOSE = 6
NEXT_LINE, LINE_BETWEEN = 1.6, 3

# What is left of a tie when the page hints at something else.
FAR_CODE, FAR_TEXT = 0.9, 0.6
AFTER_A_GAP, AFTER_A_WIDE_GAP = 0.75, 0.5
HAS_ANOTHER_VALUE = 0.45
AMONG_HEADINGS = 0.35

_A_UNIT = re.compile(r"[a-zμ]{1,4}/[a-zA-Z]{1,3}[23²³]?|℃|°C|mm|MPa|ppm")
_IN_WORDS = re.compile(r"[元圆圓].{0,5}[整正角分]$")


def as_label(spot: Spot | None) -> str:
    """The spot's words, if they could be a label whose value stands elsewhere."""
    return "" if spot is None else label_in(spot.text)


def is_masthead(sheet: Sheet, spot: Spot) -> bool:
    """The name or title that stands alone at the top of a page labels nothing."""
    alone = spot is sheet.spots[0] and spot.cell is None and sheet.right(spot) is None
    return alone and not open_label(spot) and not words.A_DOCUMENT.search(spot.text)


def _has_colon(spot: Spot) -> bool:
    return spot.parts[-1].colon


def ties_around(c: "Candidate") -> Ties:
    sheet, spot = c.sheet, c.spot
    ties: list[Tie] = []
    own, anchor = "", None
    left, upper = _left_of(sheet, spot), sheet.above(spot)
    upper = None if upper and is_masthead(sheet, upper) else upper
    beside, over = (x if x and suits(x, c.sort) else "" for x in (as_label(left), as_label(upper)))
    if (caption := _boxed_caption(sheet, spot, upper)) is not None:
        return Ties((Tie(as_label(caption), "below", ABOVE),), as_label(caption), caption)
    firm_over = bool(over and open_label(upper))
    if left is not None and beside:
        strength = BESIDE * _left_odds(c, left, firm_over)
        ties += _with_first_line(sheet, left, Tie(beside, "left", strength))
        known = open_label(left) or is_label(beside)
        heads_it = c.amount and c.whole and width(beside) > 3 and not (over and _is_a_cell(c, left))
        if strength > FIRM and (known or heads_it):
            own, anchor = beside, left
        elif width(beside) > 30:
            ties += [tie.times(strength) for tie in windows(beside)]
    if upper is not None and over:
        strength = ABOVE * _above_odds(c, upper) * (FURTHER if _heads_a_list(c) else 1)
        ties += _with_first_line(sheet, upper, Tie(over, "above", strength))
        if not own and firm_over and strength > FIRM:
            own, anchor = over, upper
    if c.sort in ("number", "date") or (beside and firm_over):
        ties += _crossed(c, beside, over)
    if not own:
        ties += _caption(sheet, spot)
    return Ties(tuple(ties), own, anchor)


def _is_a_cell(c: "Candidate", left: Spot) -> bool:
    """It is one more value in a row under headings, and not the row's own heading."""
    before = c.sheet.left(left)
    return bool(left.cell and before and before.cell and _in_row_of_values(c.sheet, before))


def _in_row_of_values(sheet: Sheet, spot: Spot) -> bool:
    upper = sheet.above(spot)
    return upper is not None and not open_label(spot) and _in_heading_row(sheet, upper)


def _left_of(sheet: Sheet, spot: Spot) -> Spot | None:
    """Past a currency, a unit, a colon or a rate that stands alone."""
    left = sheet.left(spot)
    for _ in range(3):
        if left is None or not (is_filler(left.text) or _A_UNIT.fullmatch(left.text)):
            break
        left = sheet.left(left)
    return left


def row_heading(sheet: Sheet, spot: Spot) -> str:
    """The first label to the left, past other values."""
    left: Spot | None = spot
    for _ in range(8):
        if left is None or (left := _left_of(sheet, left)) is None:
            break
        label = as_label(left) or tidy(left.parts[0].label)
        if label and not _IN_WORDS.search(label) and not words.IN_FIGURES.fullmatch(label):
            return label
    return ""


def _with_first_line(sheet: Sheet, label: Spot, tie: Tie) -> Iterator[Tie]:
    """The line above a label may be its first line, or its other language."""
    yield tie
    upper = sheet.above(label)
    if upper is None or label.top - upper.bottom > label.height / 2 or _has_colon(upper):
        return
    right = sheet.right(upper)
    alone = right is None or right is sheet.right(label) or not words.DIGIT.search(right.text)
    if alone and (first := as_label(upper)):
        yield Tie(f"{first} {tie.label}", "pair", tie.strength)


def _boxed_caption(sheet: Sheet, spot: Spot, upper: Spot | None) -> Spot | None:
    """Smaller print under the value in the same box of a form, with none over it there."""
    if spot.cell is None or (upper and upper.cell is spot.cell) or open_label(spot):
        return None
    lower = sheet.below(spot)
    if lower is None or lower.cell is not spot.cell or lower.size > 0.93 * spot.size:
        return None
    known = open_label(lower) or find_labels(lower.text)
    return (
        lower if known and as_label(lower) and spot.cell.lines[-1] == lower.runs[-1].line else None
    )


def _caption(sheet: Sheet, spot: Spot) -> Iterator[Tie]:
    lower = next(sheet.downwards(spot, 1.0), None)
    if (
        lower
        and (under := as_label(lower))
        and not _has_colon(lower)
        and not has_value_beside(sheet, lower)
    ):
        small_print = lower.size < spot.size and next(sheet.downwards(lower, 0.8), None) is None
        yield Tie(under, "below", CAPTION if small_print else BELOW)


def _left_odds(c: "Candidate", left: Spot, firm_over: bool) -> float:
    sheet, spot, colon = c.sheet, c.spot, _has_colon(left)
    if c.sort in ("text", "name") and not colon and _in_heading_row(sheet, left):
        return AMONG_HEADINGS
    if c.sort in ("number", "date") or (left.cell and colon):
        return FIRM if firm_over and not open_label(left) else 1.0
    odds, lower, gap = 1.0, sheet.below(left), (spot.x0 - left.x1) / spot.height
    if gap > FAR and not (left.cell and spot.cell):
        odds = FAR_CODE if c.sort == "code" or open_label(lower) else FAR_TEXT
    if lower is None or c.sort == "code" or lower.parts[0].label:
        return odds
    if lower.top - left.bottom < 1.2 * left.height:
        # A label with its value below it, and this is the next column's label or text.
        if not colon and spot.styled_like(left) and not lower.styled_like(left):
            return odds * HAS_ANOTHER_VALUE
        if gap > CLOSE and not left.cell:
            return odds * FIRM
    return odds


def _above_odds(c: "Candidate", upper: Spot) -> float:
    sheet, spot = c.sheet, c.spot
    gap = (spot.top - upper.bottom) / max(spot.height, upper.height)
    next_line = gap < (LINE_BETWEEN if upper.cell and spot.cell else NEXT_LINE)
    odds = 1.0 if next_line else AFTER_A_GAP if gap < LINE_BETWEEN else AFTER_A_WIDE_GAP
    in_form = _in_label_column(sheet, spot) and _in_label_column(sheet, upper)
    return odds * HAS_ANOTHER_VALUE if in_form or has_value_beside(sheet, upper) else odds


def _in_heading_row(sheet: Sheet, spot: Spot) -> bool:
    """Whether its row holds only labels, over a row of their values."""
    row = sheet.row(spot)
    if len(row) < 2 or any(words.DIGIT.search(s.text) or not as_label(s) for s in row):
        return False
    if any(all(map(open_label, three)) for three in zip(row, row[1:], row[2:], strict=False)):
        return True
    lower = [next(sheet.downwards(head, 2.2), None) for head in row]
    values = [s for s in lower if s is not None and s.level_with(lower[0] or s)]
    if len(set(values)) < len(row) - (len(row) > 3) or open_label(lower[0]):
        return False
    # In a form that goes label, value, label, value, every other cell below is a label.
    no_form = len(row) % 2 == 1 or any(s and not as_label(s) for s in lower[::2])
    return no_form or (all(s.bold for s in row) and not values[0].bold)


def _in_label_column(sheet: Sheet, spot: Spot) -> bool:
    """The third cell of a row of a form that goes label, value, label, value."""
    value = sheet.left(spot) if spot.cell else None
    return value is not None and not open_label(value) and bool(open_label(sheet.left(value)))


def _heads_a_list(c: "Candidate") -> bool:
    """Another figure follows it in its column, so the heading is not its alone."""
    lower = next(c.sheet.downwards(c.spot), None) if c.amount else None
    return lower is not None and not words.LETTER.search(lower.text) and c.whole


def has_value_beside(sheet: Sheet, label: Spot) -> bool:
    right = sheet.right(label)
    if right is None or right.parts[0].label:
        return False
    if not _has_colon(label) and _in_heading_row(sheet, label):
        return False
    gap, in_a_list = (right.x0 - label.x1) / label.height, bool(open_label(sheet.below(label)))
    if words.DIGIT.search(right.text):
        address = not suits(as_label(label), "name") and words.ADDRESS.search(right.text)
        return (in_a_list or gap < CLOSE) and not address
    if (gap > FAR and not (label.cell and right.cell)) or not suits(as_label(label), "name"):
        return False
    return _has_colon(label) or not right.styled_like(label) or _is_a_name(right.text)


def _is_a_name(text: str) -> bool:
    return len(text) < LONGEST_LABEL and max(person_likeness(text), company_likeness(text)) > 0.75


def _crossed(c: "Candidate", beside: str, over: str) -> Iterator[Tie]:
    """A row's heading with a column's heading."""
    sheet, spot = c.sheet, c.spot
    row, column = beside or row_heading(sheet, spot), over
    if row and not beside:
        yield Tie(row, "row", FURTHER)
    if not column:
        head = next((s for s in sheet.upwards(spot, 2.5) if not words.DIGIT.search(s.text)), None)
        near = as_label(head) if head and width(head.text) < LONGEST_LABEL / 2 else ""
        column = near or (as_label(sheet.column_heading(spot)) if c.amount else "")
        if words.TOTAL.match(row) and (not beside or _has_figure_right(sheet, spot)):
            yield Tie(column, "column", TOTAL_OF_COLUMN)
        elif not beside:
            strength = ONE_OF_MANY if row or _heads_a_list(c) else FURTHER
            yield Tie(column, "column", strength + 0.1 * spot.bold)
        elif near and spot.cell is not None:
            yield Tie(column, "column", BELOW)
    if row and column:
        yield Tie(f"{row} {column}", "pair", PAIR)


def _has_figure_right(sheet: Sheet, spot: Spot) -> bool:
    right = sheet.right(spot)
    return right is not None and bool(words.DIGIT.search(right.text)) and not as_label(right)
