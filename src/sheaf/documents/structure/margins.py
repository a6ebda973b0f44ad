"""Headings that stand outside a ruled table's frame: a row above it, or a column to its left."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from sheaf.documents.structure import cues
from sheaf.documents.structure.draft import Draft, is_value
from sheaf.documents.structure.edges import Edge
from sheaf.documents.structure.phrases import Phrase, box_of, flat, phrases_to_rows
from sheaf.documents.structure.tolerances import Tolerances

HEADED = 0.7  # Share of the rows, or of the columns, that such headings must name.
HEADER_REACH = 1.6  # Ems from the frame up to the middle of a heading, and from line to line.
STUB_REACH = 12.0  # Ems from the frame to the nearest label.


def beside(
    draft: Draft, phrases: Sequence[Phrase], tolerances: Tolerances
) -> tuple[list[Phrase], list[Edge], list[Edge]]:
    """The headings, and the floors and walls that take them into the table."""
    xs, ys = draft.xs, draft.ys
    floors: list[Edge] = []
    walls: list[Edge] = []
    stub = _stub(draft, phrases) if len(ys) > 2 and len(xs) > 2 else []
    if stub:
        xs = [box_of(stub).x0 - stub[0].size, *xs]
        floors += (Edge(y, xs[0], xs[1]) for y in ys)
        walls += (Edge(x, ys[0], ys[-1]) for x in xs[:2])
    head = _header(draft, xs, phrases, tolerances) if len(ys) > 2 and len(xs) > 2 else []
    if head:
        top = box_of(head).top
        floors += (Edge(y, xs[0], xs[-1]) for y in (top, ys[0]))
        walls += (Edge(x, top, ys[0]) for x in xs)
    return stub + head, floors, walls


def _stub(draft: Draft, phrases: Sequence[Phrase]) -> list[Phrase]:
    first = [phrase for slot in draft.slots if slot.col == 0 for phrase in slot.phrases]
    if not first or 2 * sum(phrase.figure for phrase in first) < len(first):
        return []
    x0, top, _, bottom = draft.box
    left = [p for p in phrases if top < p.y < bottom and p.x1 <= x0 + 1]
    if not left or x0 - max(p.x1 for p in left) > STUB_REACH * left[0].size:
        return []
    rows = {bisect_right(draft.ys, phrase.y) for phrase in left}
    level = all(not any(p.top + 2 < y < p.bottom - 2 for y in draft.ys) for p in left)
    worded = not any(phrase.figure for phrase in left) and not all(p.long for p in left[:3])
    named = HEADED * (len(draft.ys) - 2) <= len(rows) >= HEADED * len(left)
    return left if level and worded and named else []


def _header(
    draft: Draft, xs: Sequence[float], phrases: Sequence[Phrase], tolerances: Tolerances
) -> list[Phrase]:
    if not any(is_value(phrase) for slot in draft.bands()[0][1:] for phrase in slot.phrases):
        return []
    y = draft.ys[0]
    above = [p for p in phrases if 0 < y - p.y < 4 * HEADER_REACH * p.size and xs[0] < p.x < xs[-1]]
    rows = []
    for row in reversed(phrases_to_rows(above, tolerances)):
        inside = all(any(a - 2 < p.x0 and p.x1 < b + 2 for a, b in pairwise(xs)) for p in row)
        plain = not any(cues.LABEL.match(p.text) or cues.CAPTION.match(p.text) for p in row)
        if y - row[0].y > HEADER_REACH * row[0].size or not inside or not plain:
            break
        rows.append(row)
        y = row[0].y
    named = {bisect_right(xs, phrase.x) for phrase in flat(rows)}
    return flat(rows) if len(named) >= max(2, HEADED * (len(xs) - 2)) else []
