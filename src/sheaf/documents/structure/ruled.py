"""Tables whose rules cross."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from statistics import median_low

from msgspec import Struct

from sheaf.documents.structure import charts, cues, margins, missing
from sheaf.documents.structure.draft import Draft, Slot, holds, is_value
from sheaf.documents.structure.edges import Edge, Edges, connected
from sheaf.documents.structure.lattice import Lattice
from sheaf.documents.structure.phrases import Phrase, flat
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box

MOST_HEADER_ROWS = 4
SURROUNDINGS = 60.0  # Points above and below a frame in which its headings or its axis may lie.
_Y = attrgetter("y")


class Ruled(Struct):
    tables: list[Draft]
    framed: list[list[Phrase]]  # Text in a frame with no walls, which may be a table by its gaps.
    charted: list[Phrase]  # The labels of charts.
    rest: list[Phrase]


def ruled_tables(
    phrases: list[Phrase],
    across: Sequence[Edge],
    down: Sequence[Edge],
    figures: Sequence[Box],
    tolerances: Tolerances,
) -> Ruled:
    found = Ruled([], [], [], [])
    groups = [(_extent(*group), group) for group in connected(across, down, tolerances)]
    # Small ones first, so that a frame around a table does not take its text.
    groups.sort(key=lambda pair: (pair[0].x1 - pair[0].x0) * (pair[0].bottom - pair[0].top))
    ordered = sorted(phrases, key=_Y)
    taken: set[Phrase] = set()
    for box, (floors, walls) in groups:
        if len(floors) + len(walls) > 3:
            start = bisect_left(ordered, box.top - SURROUNDINGS, key=_Y)
            stop = bisect_left(ordered, box.bottom + SURROUNDINGS, key=_Y)
            near = [phrase for phrase in ordered[start:stop] if phrase not in taken]
            taken.update(_sort_out(box, floors, walls, near, figures, found, tolerances))
    found.rest = [phrase for phrase in phrases if phrase not in taken]
    return found


def _sort_out(
    box: Box,
    floors: list[Edge],
    walls: list[Edge],
    near: list[Phrase],
    figures: Sequence[Box],
    found: Ruled,
    tolerances: Tolerances,
) -> list[Phrase]:
    """Add to `found` what these edges make, and give the phrases that it takes."""
    inside = [p for p in near if box.top < p.y < box.bottom and box.x0 < p.x < box.x1]
    if len(inside) < 2:
        return []
    thinnest = tolerances.thinnest_cell * median_low([phrase.size for phrase in inside])
    lattice = Lattice(floors, walls, thinnest)
    if not lattice.usable:
        return []
    box = Box(lattice.xs[0], lattice.ys[0], lattice.xs[-1], lattice.ys[-1])
    inside = [phrase for phrase in inside if holds(box, phrase.x, phrase.y)]
    draft = lattice.draft(inside)
    if charts.is_drawing(draft, lattice, figures, near):
        labels = charts.around(box, near) if len(draft.slots) > 4 else []
        found.charted += labels
        return labels
    draft = draft.keeping(draft.slots)
    outside, more_floors, more_walls = margins.beside(draft, near, tolerances)
    draft = _redrawn(draft, outside, (floors, walls), (more_floors, more_walls), thinnest)
    tables, framed = _complete(draft, (floors, walls), thinnest, tolerances)
    found.tables += tables
    found.framed += framed
    return flat([*(table.phrases() for table in tables), *framed])


def _redrawn(
    draft: Draft, outside: list[Phrase], edges: Edges, more: Edges, thinnest: float
) -> Draft:
    """The table with more edges, which are added to `edges`."""
    if not any(more):
        return draft
    for known, added in zip(edges, more, strict=True):
        known.extend(added)
    lattice = Lattice(*edges, thinnest)
    fresh = lattice.draft(draft.phrases() + outside) if lattice.usable else draft
    return fresh.keeping(fresh.slots)


def _extent(floors: list[Edge], walls: list[Edge]) -> Box:
    return Box(
        min(edge.start for edge in floors),
        min(edge.start for edge in walls),
        max(edge.stop for edge in floors),
        max(edge.stop for edge in walls),
    )


def _complete(
    draft: Draft, edges: Edges, thinnest: float, tolerances: Tolerances
) -> tuple[list[Draft], list[list[Phrase]]]:
    """Draw the edges that are missing, and set aside the bands that have no walls at all."""
    if len(draft.xs) < 3:
        return [], [draft.phrases()]

    def redrawn(floors: Iterable[Edge] = (), walls: Iterable[Edge] = ()) -> Draft:
        return _redrawn(draft, [], edges, (list(floors), list(walls)), thinnest)

    draft = redrawn(walls=missing.stopped_walls(draft, tolerances))
    loose: set[Phrase] = set()
    hidden: Edges = ([], [])
    for stack, split, columns in missing.hidden_columns(draft, tolerances):
        if stack[0].col_end - stack[0].col == len(draft.xs) - 1:
            loose.update(p for slot in stack if len(slot.phrases) > 1 for p in slot.phrases)
        else:
            floors, walls = missing.column_walls(draft, stack, split, columns)
            hidden = (hidden[0] + floors, hidden[1] + walls)
    draft = redrawn(*hidden)
    draft = redrawn(missing.stopped_floors(draft, tolerances))
    draft = redrawn(missing.hidden_floors(draft, tolerances))
    tables = [table for part in _sections(draft, loose) if (table := _trimmed(draft, part))]
    used = {phrase for table in tables for phrase in table.phrases()}
    spare = [phrase for phrase in draft.phrases() if phrase not in used]
    return tables, [spare] if loose or not tables else []


def _sections(draft: Draft, loose: set[Phrase]) -> Iterator[list[list[Slot]]]:
    section: list[list[Slot]] = []
    for band in draft.bands():
        if band and loose.intersection(band[0].phrases):
            yield section
            section = []
        elif band:
            section.append(band)
    yield section


def _trimmed(draft: Draft, bands: list[list[Slot]]) -> Draft | None:
    """A title or notes inside the frame are not rows. What is left must have columns."""
    width = len(draft.xs) - 1

    def is_aside(band: list[Slot]) -> bool:
        if band[0].col_end - band[0].col < width:
            return False
        return not band[0].phrases or any(
            cues.CAPTION.match(p.text) or cues.NOTE.match(p.text) or (p.long and p.text.isascii())
            for p in band[0].phrases
        )

    while bands and is_aside(bands[0]):
        bands = bands[1:]
    while bands and is_aside(bands[-1]):
        bands = bands[:-1]
    if not any(sum(1 for slot in band if slot.phrases) > 1 for band in bands):
        return None
    table = draft.keeping([slot for band in bands for slot in band])
    table.header_rows = _header_rows(table)
    return table


def _header_rows(table: Draft) -> int:
    bands = table.bands()
    depth = 0
    for index, band in enumerate(bands[:MOST_HEADER_ROWS]):
        texts = [phrase for slot in band for phrase in slot.phrases]
        if index > depth or any(is_value(p) or cues.LABEL.match(p.text) for p in texts):
            break
        below = bands[index + 1] if index + 1 < len(bands) else []
        divided = any(s.col < under.col < s.col_end for s in band for under in below)
        if index == depth and index and not _subdivides(bands[index - 1], band):
            break
        depth = max(depth, *(slot.row_end for slot in band), index + 1)
        if not divided and depth == index + 1:
            break
    if depth >= len(bands):
        return depth if len(bands) == 1 else 0
    head = [p for band in bands[:depth] for slot in band for p in slot.phrases]
    body = [slot for band in bands[depth:] for slot in band]
    regular = 5 * sum(slot.col_end - slot.col > 1 for slot in body) <= len(body)
    return depth if regular or all(p.bold for p in head) or len(head) > 3 > depth * 2 else 0


def _subdivides(above: list[Slot], band: list[Slot]) -> bool:
    return len(band) > len(above)
