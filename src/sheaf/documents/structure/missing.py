"""The edges that a partly ruled table leaves to the eye."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sheaf.documents.structure import cues
from sheaf.documents.structure.columns import Columns
from sheaf.documents.structure.draft import Draft, Slot, is_entry, is_value
from sheaf.documents.structure.edges import Edge
from sheaf.documents.structure.entries import Body, Placed
from sheaf.documents.structure.phrases import Phrase, Row, flat, is_broken_figure, phrases_to_rows
from sheaf.documents.structure.tolerances import Tolerances

STRAYS = 0.1  # Share of a cell's lines that may cross a missing wall, as subheadings do.
MOST_OF = 0.5  # Share of a table's height. A band this tall is its body rather than one row.
BLANK_LINE = 1.5  # Steps between wrapped lines.
WIDE_GUTTER = 1.1  # Ems. Columns of words are further apart than stretched words.
SHARED_WALLS = 0.75  # Share of the table's walls that a row without any must respect.


def stopped_walls(draft: Draft, tolerances: Tolerances) -> Iterator[Edge]:
    """Walls drawn in some rows only, where the text of other rows keeps to them all the same."""
    for slot in draft.slots:
        if slot.col_end - slot.col < 2 or len(slot.phrases) < 2:
            continue
        rows = phrases_to_rows(slot.phrases, tolerances)
        if len(rows) == len(slot.phrases) or all(len(p.text) == 1 for p in slot.phrases):
            continue
        if _labelled(slot.phrases) or 4 * (len(slot.phrases) - len(rows)) < len(rows):
            continue
        inner = draft.xs[slot.col + 1 : slot.col_end]
        clear = [
            x for x in inner if sum(p.x0 < x < p.x1 for p in slot.phrases) <= STRAYS * len(rows)
        ]
        between_all = len(rows) == 1 and len(clear) == len(slot.phrases) - 1
        tabular = (
            len(rows) > 1 or all(map(is_entry, rows[0][1:])) or len(rows[0]) > len(clear) / 2 > 1
        )
        if between_all or (
            tabular and len(clear) >= (SHARED_WALLS if len(rows) == 1 else 1) * len(inner)
        ):
            yield from (Edge(x, draft.ys[slot.row], draft.ys[slot.row_end]) for x in clear)


def _labelled(phrases: Sequence[Phrase]) -> bool:
    return 3 * sum(1 for phrase in phrases if cues.LABEL.match(phrase.text)) >= len(phrases)


def hidden_columns(
    draft: Draft, tolerances: Tolerances
) -> Iterator[tuple[list[Slot], list[Row], Columns]]:
    """Each stack of cells that holds several columns, with its rows that show them."""
    stacks: dict[tuple[int, int], list[Slot]] = {}
    for slot in draft.slots:
        if slot.phrases:
            stacks.setdefault((slot.col, slot.col_end), []).append(slot)
    for (col, col_end), stack in stacks.items():
        if sum(len(slot.phrases) - 1 for slot in stack) < 3:
            continue
        rows = [row for slot in stack for row in phrases_to_rows(slot.phrases, tolerances)]
        split = [row for row in rows if len(row) > 1 and not _labelled(row)]
        if len(split) < 2 or 5 * len(split) < 2 * len(rows):
            continue
        columns = Columns(split)
        columns.settle()
        filled = sum(2 * len(members) > len(split) for members in columns.members)
        figures = sum(any(map(is_entry, row[1:])) for row in split)
        headed = not any(map(is_value, split[0])) or col_end - col == len(draft.xs) - 1
        tabular = 2 * figures >= len(split) or (len(split) > 3 and _are_words(rows, columns))
        if filled > 1 and tabular and filled + len(split) > 4 + (not headed):
            yield stack, split, columns


def _are_words(rows: list[Row], columns: Columns) -> bool:
    """Columns of words under their own headings, rather than a list and its markers."""
    heading = next((row for row in rows[:2] if len(row) == len(columns)), None)
    markers = sum(bool(cues.MARKER.fullmatch(p.text)) for p in columns.members[0])
    if heading is None or 2 * markers > len(columns.members[0]):
        return False
    gaps = zip(columns.stops, columns.starts[1:], strict=False)
    return all(start - stop > WIDE_GUTTER * heading[0].size for stop, start in gaps)


def column_walls(
    draft: Draft, stack: list[Slot], split: list[Row], columns: Columns
) -> tuple[list[Edge], list[Edge]]:
    """The floors and walls that part such a stack. A heading above its first row spans it."""
    floors, walls = [], []
    first = split[0][0]
    for slot in stack:
        x0, top, x1, bottom = draft.box_of(slot)
        if bottom < first.y:
            continue
        above = [p for p in slot.phrases if p.bottom < first.y]
        if any(p.x0 < x < p.x1 for p in above for x in columns.gutters()):
            top = (max(p.y for p in above) + first.y) / 2
            floors.append(Edge(top, x0, x1))
        for x in columns.gutters():
            if len(slot.phrases) > 1 or not slot.phrases[0].x0 < x < slot.phrases[0].x1:
                walls.append(Edge(x, top, bottom))
    return floors, walls


def stopped_floors(draft: Draft, tolerances: Tolerances) -> Iterator[Edge]:
    """Rules that stop short of a column which has an entry for each row all the same."""
    for slot in draft.slots:
        if not 1 < slot.row_end - slot.row <= len(slot.phrases):
            continue
        ys = draft.ys[slot.row : slot.row_end + 1]
        ordered = flat(phrases_to_rows(slot.phrases, tolerances))
        parts = [[p for p in ordered if top <= p.y < bottom] for top, bottom in pairwise(ys)]
        if not all(parts) or (slot.row == 0 and len(parts) < 4):
            continue
        if all(_apart(above[-1], below[0], y) for (above, below), y in _joints(parts, ys)):
            yield from (Edge(y, draft.xs[slot.col], draft.xs[slot.col_end]) for y in ys[1:-1])


def _joints(parts: list[Row], ys: list[float]) -> Iterator[tuple[tuple[Row, Row], float]]:
    return zip(pairwise(parts), ys[1:], strict=False)


def _apart(above: Phrase, below: Phrase, y: float) -> bool:
    if min(y - above.y, below.y - y) < 0.35 * below.size:
        return False
    if above.figure and below.figure:
        return True
    if cues.is_wide(below.text[0]):
        return len(below.text) > 1 and below.y - above.y > 1.7 * below.size
    return not cues.runs_on(above.text, below.text)


def hidden_floors(draft: Draft, tolerances: Tolerances) -> Iterator[Edge]:
    """Floors between the rows that share one ruled band."""
    bands = draft.bands()
    for index, band in enumerate(bands):
        slots = [slot for slot in band if slot.row_end == index + 1 and slot.phrases]
        if sum(len(slot.phrases) > 1 for slot in slots) < 2:
            continue
        column = {phrase: slot.col for slot in slots for phrase in slot.phrases}
        rows = phrases_to_rows(list(column), tolerances)
        lines: list[Placed] = [{column[p]: p for p in reversed(row)} for row in rows]
        body = Body(lines)
        most = draft.ys[index + 1] - draft.ys[index] > MOST_OF * (draft.ys[-1] - draft.ys[0])
        alone = most and not any(_is_wrapped(draft, slot) for slot in slots)
        heads = index == 0 and len(bands) > 2
        if _holds_rows(body, slots, heads=heads, alone=alone):
            starts = body.starts()[1:]
        else:
            room = draft.xs[slots[0].col_end] - draft.xs[slots[0].col]
            starts = [] if heads else _fresh_starts(body, len(slots)) or _listed(body, room)
        for start in starts:
            y = (body.ys[start - 1] + body.ys[start]) / 2
            yield from (
                Edge(y, draft.xs[slot.col], draft.xs[slot.col_end])
                for slot in band
                if slot.row_end == index + 1
            )


def _holds_rows(body: Body, slots: list[Slot], *, heads: bool, alone: bool) -> bool:
    anchors = [line for line, anchor in zip(body.lines, body.anchors, strict=True) if anchor]
    if any(is_broken_figure(slot.phrases) for slot in slots):
        return False
    full = [line for line in anchors if len(line) > 1]
    valued = [line for line in full if any(is_value(p) for p in line.values())]
    if not valued:
        if not alone or heads:
            return False
        stubs = [line[body.stub] for line in body.lines if body.stub in line]
        if 2 * sum(bool(cues.LIST_ITEM.match(p.text)) for p in stubs) >= len(full):
            return False
        return len(body.spaced()) > 2 or len(full) >= (3 if len(slots) > 2 else 6)
    if len(valued) < 2 + heads:
        return not heads and len(full) > 1 and len(valued[0]) > 3 and _captions(body.lines[0])
    # One figure beside several lines sums them up, and so belongs to them all.
    lone = sum(len(slot.phrases) == 1 and slot.phrases[0].figure for slot in slots)
    stacked = sum(sum(map(is_entry, slot.phrases)) > 1 for slot in slots)
    labels = [line[body.stub] for line in valued if body.stub in line]
    wrapped = any(cues.runs_on(a.text, b.text) for a, b in pairwise(labels))
    return stacked > lone and (len(valued) > 2 or (len(labels) == 2 and not wrapped) or alone)


def _fresh_starts(body: Body, width: int) -> list[int]:
    """Lines that start again in the first column and most others, after a blank line."""
    steps = [below - above for above, below in pairwise(body.ys)]
    size = body.lines[0][min(body.lines[0])].size
    leading = min((step for step in steps if step > size), default=size)
    labelled = [
        index
        for index, step in enumerate(steps, 1)
        if step > BLANK_LINE * min(leading, 1.3 * size)
        and step > 1.3 * min(steps)
        and body.stub in body.lines[index]
        and not body.lines[index][body.stub].text[0].islower()
    ]
    full = [i for i in (0, *labelled) if len(body.lines[i]) >= max(2, 0.75 * width)]
    labels = [line[body.stub] for line in body.lines if body.stub in line]
    plain = not any(
        p.long or cues.LIST_ITEM.match(p.text) or cues.is_wide(p.text[0]) for p in labels
    )
    return labelled if plain and len(full) > 1 else []


def _listed(body: Body, room: float) -> list[int]:
    """Labels too short to have wrapped, each with its own entry beside it."""
    places = [index for index, line in enumerate(body.lines) if body.stub in line]
    labels = [body.lines[index][body.stub] for index in places]
    spread = places[-1] >= len(places)
    if (
        len(places) < (3 if spread else 5)
        or any(len(body.lines[index]) < 2 for index in places)
        or places[0]
    ):
        return []
    if any(
        cues.LIST_ITEM.match(p.text) or cues.LABEL.match(p.text)
        for line in body.lines
        for p in line.values()
    ):
        return []
    for above, below in pairwise(labels):
        word = below.words[0]
        needed = word.size if cues.is_wide(word.text[0]) else word.x1 - word.x0
        full = above.x1 - above.x0 + needed + 1.5 * word.size > room
        if full and (" " in above.text or not above.text.isascii() or above.text[-1] in "-/"):
            return []
    return places[1:]


def _is_wrapped(draft: Draft, slot: Slot) -> bool:
    """Chinese that fills its cell line after line."""
    room = draft.xs[slot.col_end] - draft.xs[slot.col]
    full = sum(not p.text.isascii() and p.x1 - p.x0 > room - 2.2 * p.size for p in slot.phrases)
    return full > max(1, len(slot.phrases) / 2)


def _captions(line: Placed) -> bool:
    return len(line) > 3 and not any(phrase.figure for phrase in line.values())
