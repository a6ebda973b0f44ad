"""Charts and diagrams, whose lines enclose areas and whose labels line up."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from sheaf.documents.structure.draft import Draft, Slot, holds, is_value
from sheaf.documents.structure.lattice import Lattice
from sheaf.documents.structure.phrases import Phrase
from sheaf.records.value import Box

RAGGED = 0.25  # Share of areas that are no rectangles, above which it is a drawing.
SPARSE = 0.45  # Share of cells with text, below which only headings make it a table.
MOSTLY = 0.66  # Share of a header's cells, or of a table's, that have text.
DENSE = 0.85  # Share of cells with text in a table of figures alone.
STRUCK = 0.2  # Share of phrases with a line through them, above which the lines are no borders.
MARKS = 4  # Curves that make a plot. A seal or a logo has fewer, or has them in one place.
AXIS_REACH = 3.0  # Ems from a plot to the numbers along its axis.


def is_drawing(
    draft: Draft, lattice: Lattice, figures: Sequence[Box], outside: Sequence[Phrase]
) -> bool:
    """For the areas that crossing rules enclose."""
    slots, bands = draft.slots, draft.bands()
    if len(slots) > 3 and sum(map(lattice.is_open, slots)) > RAGGED * len(slots):
        return True
    if _has_axis(draft.box, outside) or _is_struck(draft):
        return True
    filled = [slot for slot in slots if slot.phrases]
    stubs = sum(bool(band and band[0].col == 0 and _is_worded(band[0])) for band in bands)
    if stubs < MOSTLY * len(bands) and not any(map(_is_header, bands[:3])):
        wordless = 4 * sum(map(_is_worded, filled)) < len(filled)
        tall = sum(slot.row_end - slot.row > 1 for slot in slots) > RAGGED * len(slots)
        if len(filled) < SPARSE * len(slots) or (wordless and tall):
            return True
    return _holds_plot(draft, filled, figures)


def around(box: Box, phrases: Sequence[Phrase]) -> list[Phrase]:
    """The phrases in a chart, and the figures along its sides."""
    return [p for p in phrases if holds(_padded(box, p) if p.figure else box, p.x, p.y)]


def _padded(box: Box, phrase: Phrase) -> Box:
    reach = AXIS_REACH * phrase.size
    return Box(box.x0 - reach, box.top - reach / 2, box.x1 + reach, box.bottom + reach / 2)


def _is_worded(slot: Slot) -> bool:
    return bool(slot.phrases) and not is_value(slot.phrases[0])


def _is_header(band: list[Slot]) -> bool:
    return sum(map(_is_worded, band)) >= max(2, MOSTLY * len(band))


def _has_axis(box: Box, phrases: Sequence[Phrase]) -> bool:
    near = [p for p in phrases if p.figure and holds(_padded(box, p), p.x, p.y)]
    left = sorted((p for p in near if p.x < box.x0 and p.y < box.bottom + 2), key=lambda p: p.y)
    below = sorted((p for p in near if p.top > box.bottom), key=lambda p: -p.x)
    return _is_scale(left) or _is_scale(below)


def _is_struck(draft: Draft) -> bool:
    struck = count = 0
    for slot in draft.slots:
        x0, top, x1, bottom = draft.box_of(slot)
        for p in slot.phrases:
            inset = p.size / 4
            inside = (
                x0 < p.x0 + inset and p.x1 - inset < x1 and top < p.y - inset < bottom - 2 * inset
            )
            struck, count = struck + (not inside), count + 1
    return struck > max(STRUCK * count, 1)


def _holds_plot(draft: Draft, filled: Sequence[Slot], figures: Sequence[Box]) -> bool:
    curves = _within(draft.box, figures)
    if len(curves) < MARKS or not filled:
        return False
    size = filled[0].phrases[0].size
    places = {
        (round((f.x0 + f.x1) / size / 4), round((f.top + f.bottom) / size / 4))
        for f in curves
        if f.x1 - f.x0 > 2 * size
    }
    if len(places) >= MARKS and len(filled) < min(MOSTLY * len(draft.slots), 4 * len(curves)):
        return True
    large = (box for box in map(draft.box_of, draft.slots) if 3 * _area(box) > _area(draft.box))
    return len(filled) < 8 and any(len(_within(box, curves)) >= MARKS for box in large)


def _within(box: Box, figures: Sequence[Box]) -> list[Box]:
    return [f for f in figures if holds(box, f.x0, f.top) and holds(box, f.x1, f.bottom)]


def _area(box: Box) -> float:
    return (box.x1 - box.x0) * (box.bottom - box.top)


def are_labels(draft: Draft, stacks: Sequence[list[Phrase]], figures: Sequence[Box]) -> bool:
    """For text that lines up without rules. `stacks` are the columns of its body."""
    filled = [slot for slot in draft.slots if slot.phrases]
    share = len(filled) / len(draft.slots)
    box = draft.box
    marks = sum(holds(box, (f.x0 + f.x1) / 2, (f.top + f.bottom) / 2) for f in figures)
    if marks >= MARKS - 1 and (share < 0.75 or len(stacks) < 3):
        return True
    if 2 * sum(map(_is_scattered, stacks[1:])) >= len(stacks) - 1:
        return True
    headings = [slot for slot in filled if slot.row < draft.header_rows]
    worded = sum(not slot.phrases[0].figure for slot in filled)
    if 8 * worded < len(filled) and share < DENSE and all(s.phrases[0].figure for s in headings):
        return True
    if headings and share < DENSE and headings[0].phrases[0].text.strip("$%") == "0":
        return True
    scales = sum(len(stack) > 3 and _is_scale(stack) for stack in stacks)
    return scales > 1 or (scales == 1 and (share < 0.75 or marks > 0) and not headings)


def _is_scattered(stack: Sequence[Phrase]) -> bool:
    """Figures with no x in common, as at the ends of bars."""
    if len(stack) < 3 or 3 * sum(phrase.figure for phrase in stack) < 2 * len(stack):
        return False
    left, right = median_low([p.x0 for p in stack]), median_low([p.x1 for p in stack])
    shared = (
        sum(p.x0 - 2 < x < p.x1 + 2 for p in stack) for x in (left, right, (left + right) / 2)
    )
    return 4 * max(shared) < 3 * len(stack)


def _is_scale(phrases: Sequence[Phrase]) -> bool:
    """Numbers that fall by equal steps, as down an axis."""
    try:
        values = [float(p.text.strip("$€£¥%").replace(",", "").replace("−", "-")) for p in phrases]
    except ValueError:
        return False
    steps = {round(above - below, 6) for above, below in pairwise(values)}
    return len(values) > 2 and len(steps) == 1 and min(steps) > 0
