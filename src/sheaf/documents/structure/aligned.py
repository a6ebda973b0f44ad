"""Tables that only alignment holds together, with few rules or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sheaf.documents.structure import cues, lookalikes
from sheaf.documents.structure.columns import Columns
from sheaf.documents.structure.draft import Draft, Slot
from sheaf.documents.structure.edges import Edge, between, ruled_across
from sheaf.documents.structure.entries import Body, Placed
from sheaf.documents.structure.headers import header_depth, header_slots
from sheaf.documents.structure.phrases import Phrase, Row, box_of, flat, phrases_to_rows
from sheaf.documents.structure.regions import Region, is_data, seeds
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box

DEEPEST_SPLIT = 4  # Times that a page is parted into columns in search of a table.


@dataclass(frozen=True)
class Drawing:
    """What else on a page tells where its tables are."""

    floors: Sequence[Edge]
    walls: Sequence[Edge]
    figures: Sequence[Box]
    captions: Sequence[Phrase]


def aligned_tables(
    phrases: Sequence[Phrase],
    drawing: Drawing,
    tolerances: Tolerances,
    *,
    framed: bool = False,
    depth: int = 0,
) -> tuple[list[Draft], list[Phrase]]:
    """The tables, and the phrases that are in none."""
    rows = phrases_to_rows(phrases, tolerances)
    tables: list[Draft] = []
    taken: set[int] = set()
    tried: set[int] = set()
    for seed in seeds(rows):
        if seed in taken or seed in tried:
            continue
        start = max((index + 1 for index in taken if index < seed), default=0)
        stop = min((index for index in taken if index > seed), default=len(rows))
        region = Region(rows, seed, drawing.floors, framed, tolerances)
        region.grow(range(start, stop))
        found = _one_table(rows, range(region.first, region.last + 1), seed)
        tried.update(found)
        part = rows[found.start : found.stop]
        if len(part) < 2 or all(cues.LABEL.match(row[0].text) for row in part):
            continue
        x = lookalikes.page_gutter(rows, found, drawing.floors)
        if x is not None and depth < DEEPEST_SPLIT:
            return _side_by_side(rows, found, x, taken, tables, drawing, tolerances, depth + 1)
        draft = rows_to_draft(part, drawing, tolerances)
        if draft is not None and _is_table(draft, drawing):
            tables.append(draft)
            taken.update(found)
    return tables, flat(row for index, row in enumerate(rows) if index not in taken)


def _is_table(draft: Draft, drawing: Drawing) -> bool:
    return lookalikes.Candidate(draft, drawing.floors, drawing.captions).is_table(drawing.figures)


def _one_table(rows: list[Row], found: range, seed: int) -> range:
    """Tables with the same columns, one under another, part where the header comes again."""
    head = next((index for index in found if len(rows[index]) > 2), found.start)
    corner = rows[head][0]
    if corner.figure:
        return found
    starts = [found.start]
    for index in range(head + 3, found.stop):
        if rows[index][0].text == corner.text and len(rows[index]) == len(rows[head]):
            starts.append(index - (head - found.start))
    labels = [rows[index][0].text for index in found if len(rows[index]) > 2]
    if len(starts) > 1 + len(labels) // 5 or (is_data(rows[head]) and head == found.start):
        return found
    spans = pairwise([*sorted(starts), found.stop])
    return next(range(start, stop) for start, stop in spans if start <= seed < stop)


def _side_by_side(
    rows: list[Row],
    found: range,
    x: float,
    taken: set[int],
    tables: list[Draft],
    drawing: Drawing,
    tolerances: Tolerances,
    depth: int,
) -> tuple[list[Draft], list[Phrase]]:
    """Search each side of a page's gutter alone, as far as it runs, and then above and below."""

    start, stop = lookalikes.clear_run(rows, found, x)
    rows = [[] if index in taken else row for index, row in enumerate(rows)]
    beside = flat(rows[start:stop])
    rest: list[Phrase] = []
    sides = [p for p in beside if p.x < x], [p for p in beside if p.x >= x]
    for phrases in (*sides, flat(rows[:start]), flat(rows[stop:])):
        more, left = aligned_tables(phrases, drawing, tolerances, depth=depth)
        tables += more
        rest += left
    return tables, rest


def rows_to_draft(rows: list[Row], drawing: Drawing, tolerances: Tolerances) -> Draft | None:
    depth = header_depth(rows, drawing.floors)
    head, body = rows[:depth], rows[depth:]
    columns = Columns([row for row in body if len(row) > 1])
    parted = [columns.parted(row, tolerances) if len(row) > 1 else row for row in body]
    if sum(map(len, parted)) > sum(map(len, body)):
        body, columns = parted, Columns([row for row in parted if len(row) > 1])
    head = [columns.parted(row, tolerances) for row in head]
    if head:
        head[-1] = columns.parted(head[-1], tolerances, eager=len(head[-1]) < len(columns) - 1)
        for row in head[max(range(depth), key=lambda index: (len(head[index]), index)) :]:
            columns.add(row)
    columns.settle()
    if len(columns) < 2 or not body:
        return None
    box = box_of(flat(rows))
    slots = header_slots(head, columns, drawing.floors, drawing.walls)
    levels = max((slot.row_end for slot in slots), default=0)
    groups = _entries(body, columns, drawing.floors, box)
    for index, group in enumerate(groups, levels):
        slots += _row_slots(index, group, columns)
    xs, ys = [box.x0, *columns.gutters(), box.x1], _row_lines(slots, box)
    if len(columns) > 2:
        slots = _spread_labels(slots, groups, levels, drawing.floors, box)
    return Draft(xs, ys, tiled(slots, len(columns)), levels)


def _column(phrase: Phrase, columns: Columns) -> int:
    first, end = columns.span(phrase)
    return first if end - first > 1 and not phrase.figure else columns.nearest(phrase)


def _entries(rows: list[Row], columns: Columns, floors: Sequence[Edge], box: Box) -> list[Row]:
    """The phrases of each row of the table."""
    lines: list[Placed] = [{_column(p, columns): p for p in reversed(row)} for row in rows]
    body = Body(lines)
    ruled = [False] + [
        bool(between(floors, above, below)) and ruled_across(floors, above, below, box.x0, box.x1)
        for above, below in pairwise(body.ys)
    ]
    starts = body.starts(ruled)
    bands = [0, *(index for index, rule in enumerate(ruled) if rule)]
    if len(bands) > 2 or (len(bands) > 1 and not body.figures):
        crowded = [(a, b) for a, b in pairwise([*bands, len(rows)]) if body.count_rows(a, b) > 1]
        wrapped = len(bands) > 3 or not body.spaced()
        if 3 * len(crowded) < len(bands) and (body.figures or wrapped):
            # Rules part the rows, so whatever lies between two of them is one row.
            starts = sorted({*bands, *(s for s in starts for a, b in crowded if a < s < b)})
    return [flat(rows[start:stop]) for start, stop in pairwise([*starts, len(rows)])]


def _row_slots(row: int, phrases: Row, columns: Columns) -> list[Slot]:
    slots: dict[int, Slot] = {}
    for phrase in phrases:
        col = _column(phrase, columns)
        slot = slots.setdefault(col, Slot(row, col, row + 1, col + 1, []))
        slot.phrases.append(phrase)
        if not phrase.figure:
            slot.col_end = max(slot.col_end, columns.span(phrase)[1])
    ordered = [slots[col] for col in sorted(slots)]
    for slot, following in pairwise(ordered):
        slot.col_end = min(slot.col_end, following.col)
    return ordered


def _spread_labels(
    slots: list[Slot], groups: list[Row], levels: int, floors: Sequence[Edge], box: Box
) -> list[Slot]:
    """The only label between two rules belongs to all the rows between them."""
    labels = {slot.row: slot for slot in slots if slot.col == 0 and slot.row >= levels}
    ruled = [
        row
        for row, (above, below) in enumerate(pairwise(groups), levels + 1)
        if ruled_across(floors, above[-1].y, below[0].y, box.x0, box.x1)
    ]
    gone: set[Slot] = set()
    for start, stop in pairwise([levels, *ruled, levels + len(groups)] if ruled else ()):
        own = [labels[row] for row in range(start, stop) if row in labels]
        phrases = [phrase for slot in own for phrase in slot.phrases]
        one = all(cues.runs_on(a.phrases[-1].text, b.phrases[0].text) for a, b in pairwise(own))
        full = all(len(group) > 1 for group in groups[start - levels : stop - levels])
        worded = 0 < len(own) < 3 and phrases[0].text[0].isalpha() and not phrases[0].text.islower()
        if worded and one and full and all(slot.col_end == 1 for slot in own):
            own[0].row, own[0].row_end, own[0].phrases = start, stop, phrases
            gone.update(own[1:])
    return [slot for slot in slots if slot not in gone]


def _row_lines(slots: list[Slot], box: Box) -> list[float]:
    count = max(slot.row_end for slot in slots)
    tops, bottoms = [box.bottom] * (count + 1), [box.top] * (count + 1)
    for slot in slots:
        for phrase in slot.phrases:
            tops[slot.row] = min(tops[slot.row], phrase.top)
            bottoms[slot.row_end] = max(bottoms[slot.row_end], phrase.bottom)
    inner = [(top + bottom) / 2 for top, bottom in zip(tops[1:-1], bottoms[1:-1], strict=True)]
    return sorted([box.top, *inner, box.bottom])


def tiled(slots: list[Slot], width: int) -> list[Slot]:
    """The slots, with blank ones wherever there is none, in reading order."""
    used = {
        (row, col)
        for slot in slots
        for row in range(slot.row, slot.row_end)
        for col in range(slot.col, slot.col_end)
    }
    blank = [
        Slot(row, col, row + 1, col + 1, [])
        for row in range(max(slot.row_end for slot in slots))
        for col in range(width)
        if (row, col) not in used
    ]
    return sorted(slots + blank, key=lambda slot: (slot.row, slot.col))
