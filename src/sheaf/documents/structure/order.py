"""Reading order: down each column where a gutter parts real columns, else row by row."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sheaf.documents.structure import cues
from sheaf.documents.structure.phrases import Phrase, Row, flat, phrases_to_rows
from sheaf.documents.structure.tolerances import Tolerances

SAME_BASELINE = 0.15  # Ems.
PAIRED = 0.7  # Share of one side's lines that have a partner, when the sides are read across.
SET_APART = 2.0  # Ems of blank paper that part a page's header or footer from its columns.
SECTION_GAP = 7.0  # Ems of blank paper right across, which no column runs over.
DEEPEST = 12  # Columns within columns.


class Gutter(NamedTuple):
    x0: float
    x1: float
    start: int
    stop: int


def reading_order(phrases: Sequence[Phrase], tolerances: Tolerances, depth: int = 0) -> list[Row]:
    """Rows in the order of reading. A row never reaches across a gutter between columns."""
    rows = phrases_to_rows(phrases, tolerances)
    if len(rows) < 2 or depth > DEEPEST:
        return rows
    strips = _strips(rows)
    for gutter in sorted(_gutters(strips, tolerances), key=lambda g: (g.start - g.stop, g.x0)):
        start, stop = _trimmed(strips, gutter)
        beside = flat(strips[start:stop])
        left = [phrase for phrase in beside if phrase.x1 <= gutter.x0]
        right = [phrase for phrase in beside if phrase.x1 > gutter.x0]
        if left and right and _are_columns(left, right):
            parts = flat(strips[:start]), left, right, flat(strips[stop:])
            return [row for part in parts for row in reading_order(part, tolerances, depth + 1)]
    return rows


def _strips(rows: Sequence[Row]) -> list[Row]:
    """Rows, but with a table and all that is beside it as one."""
    strips: list[Row] = []
    reached = float("-inf")
    for row in rows:
        if row[0].y < reached:
            strips[-1] = sorted(strips[-1] + row, key=lambda phrase: phrase.x0)
        else:
            strips.append(row)
        for phrase in row:
            if not phrase.words:
                reached = max(reached, phrase.bottom)
    return strips


def _gutters(strips: Sequence[Row], tolerances: Tolerances) -> Iterator[Gutter]:
    """Each gap between phrases, drawn up and down for as long as it stays clear."""
    found: list[Gutter] = []
    for index, strip in enumerate(strips):
        following = strips[index + 1] if index + 1 < len(strips) else []
        # Columns need not share a baseline, so look at two strips together.
        pair = sorted(strip + following, key=lambda phrase: phrase.x0)
        reached = pair[0].x1
        for phrase in pair[1:]:
            least = tolerances.column_gap * phrase.size
            x0, x1 = reached, phrase.x0
            reached = max(reached, phrase.x1)
            if x1 - x0 >= least and not any(
                g.stop > index and x0 < g.x1 and g.x0 < x1 for g in found
            ):
                found.append(_drawn_out(strips, Gutter(x0, x1, index, index), least))
    return (gutter for gutter in found if gutter.stop - gutter.start > 1)


def _drawn_out(strips: Sequence[Row], gutter: Gutter, least: float) -> Gutter:
    x0, x1, start, stop = gutter
    while stop < len(strips) and (gap := _clear(strips[stop], x0, x1, least)):
        if stop > start and _blank_above(strips, stop) > SECTION_GAP:
            break
        (x0, x1), stop = gap, stop + 1
    while start and (gap := _clear(strips[start - 1], x0, x1, least)):
        if _blank_above(strips, start) > SECTION_GAP:
            break
        (x0, x1), start = gap, start - 1
    return Gutter(x0, x1, start, stop)


def _blank_above(strips: Sequence[Row], index: int) -> float:
    below = strips[index][0]
    return (below.top - max([phrase.bottom for phrase in strips[index - 1]])) / below.size


def _clear(strip: Row, x0: float, x1: float, least: float) -> tuple[float, float] | None:
    for phrase in strip:
        if phrase.x0 < x1 and phrase.x1 > x0:
            if phrase.x0 - x0 > x1 - phrase.x1:
                x1 = phrase.x0
            else:
                x0 = phrase.x1
    return (x0, x1) if x1 - x0 >= least else None


def _trimmed(strips: Sequence[Row], gutter: Gutter) -> tuple[int, int]:
    start, stop = gutter.start, gutter.stop
    if stop - start > 4:
        start += _blank_above(strips, start + 1) > SET_APART and all(p.words for p in strips[start])
        stop -= _blank_above(strips, stop - 1) > SET_APART and all(
            p.words for p in strips[stop - 1]
        )
    return start, stop


def _are_columns(left: Sequence[Phrase], right: Sequence[Phrase]) -> bool:
    """Labels beside their values, and dates beside their entries, are read across instead."""
    if any(not phrase.words for phrase in (*left, *right)):
        return True
    fewer, more = sorted((left, right), key=len)
    if len(fewer) < 2:
        return False
    if all(2 * sum(p.long for p in side) > len(side) for side in (left, right)):
        return True
    ys = sorted(phrase.y for phrase in more)
    paired = sum(
        bisect_left(ys, p.y - SAME_BASELINE * p.size)
        < bisect_left(ys, p.y + SAME_BASELINE * p.size)
        for p in fewer
    )
    last = {round(phrase.y): phrase for phrase in sorted(left, key=lambda phrase: phrase.x0)}
    labels = sum(p.text[-1] in ":：" or bool(cues.MARKER.fullmatch(p.text)) for p in last.values())
    if 2 * labels >= len(last) or 3 * sum(phrase.figure for phrase in fewer) > 2 * len(fewer):
        return False
    if paired < PAIRED * len(fewer):
        return len(fewer) > 2 or not paired
    if len(fewer) < 3 or 2 * sum(phrase.figure for phrase in fewer) >= len(fewer):
        return False
    # Baselines settle nothing, but a program draws one column and then the other.
    first, second = sorted((left, right), key=lambda side: min(p.drawn for p in side))
    return max(p.drawn for p in first) < min(p.drawn for p in second)
