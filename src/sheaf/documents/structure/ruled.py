"""Tables whose rules cross."""

from collections.abc import Iterator, Sequence
from statistics import median_low

from msgspec import Struct

from sheaf.documents.structure import charts, cues, margins, missing
from sheaf.documents.structure.draft import Draft, Slot, holds, is_value
from sheaf.documents.structure.edges import Edge, connected
from sheaf.documents.structure.lattice import Lattice
from sheaf.documents.structure.phrases import Phrase
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box

MOST_HEADER_ROWS = 4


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
    found = Ruled([], [], [], phrases)
    groups = [(_extent(*group), group) for group in connected(across, down, tolerances)]
    # Small ones first, so that a frame around a table does not take its text.
    groups.sort(key=lambda pair: (pair[0].x1 - pair[0].x0) * (pair[0].bottom - pair[0].top))
    for box, (floors, walls) in groups:
        inside = [p for p in found.rest if box.top < p.y < box.bottom and box.x0 < p.x < box.x1]
        if len(inside) < 2 or len(floors) + len(walls) < 4:
            continue
        thinnest = tolerances.thinnest_cell * median_low([phrase.size for phrase in inside])
        lattice = Lattice(floors, walls, thinnest)
        if not lattice.usable:
            continue
        box = Box(lattice.xs[0], lattice.ys[0], lattice.xs[-1], lattice.ys[-1])
        inside = [phrase for phrase in inside if holds(box, phrase.x, phrase.y)]
        draft = lattice.draft(inside)
        if charts.is_drawing(draft, lattice, figures, found.rest):
            taken = charts.around(box, found.rest) if len(draft.slots) > 4 else []
            found.charted += taken
        else:
            draft = draft.keeping(draft.slots)
            outside, more_floors, more_walls = margins.beside(draft, found.rest, tolerances)
            if outside:
                floors, walls = floors + more_floors, walls + more_walls
                draft = Lattice(floors, walls, thinnest).draft(inside + outside)
                draft = draft.keeping(draft.slots)
            tables, framed = _complete(draft, floors, walls, thinnest, tolerances)
            found.tables += tables
            found.framed += framed
            taken = [p for part in (*(t.phrases() for t in tables), *framed) for p in part]
        gone = set(taken)
        found.rest = [phrase for phrase in found.rest if phrase not in gone]
    return found


def _extent(floors: list[Edge], walls: list[Edge]) -> Box:
    return Box(
        min(edge.start for edge in floors),
        min(edge.start for edge in walls),
        max(edge.stop for edge in floors),
        max(edge.stop for edge in walls),
    )


def _complete(
    draft: Draft, floors: list[Edge], walls: list[Edge], thinnest: float, tolerances: Tolerances
) -> tuple[list[Draft], list[list[Phrase]]]:
    """Draw the edges that are missing, and set aside the bands that have no walls at all."""
    phrases = draft.phrases()
    if len(draft.xs) < 3:
        return [], [phrases]

    def redrawn(more_floors: list[Edge], more_walls: list[Edge]) -> Draft:
        if not more_floors and not more_walls:
            return draft
        floors.extend(more_floors)
        walls.extend(more_walls)
        lattice = Lattice(floors, walls, thinnest)
        fresh = lattice.draft(phrases) if lattice.usable else draft
        return fresh.keeping(fresh.slots)

    draft = redrawn([], list(missing.stopped_walls(draft, tolerances)))
    loose: set[Phrase] = set()
    hidden: tuple[list[Edge], list[Edge]] = ([], [])
    for stack, split, columns in missing.hidden_columns(draft, tolerances):
        if stack[0].col_end - stack[0].col == len(draft.xs) - 1:
            loose.update(p for slot in stack if len(slot.phrases) > 1 for p in slot.phrases)
        else:
            more = missing.column_walls(draft, stack, split, columns)
            hidden = (hidden[0] + more[0], hidden[1] + more[1])
    draft = redrawn(*hidden)
    draft = redrawn(list(missing.stopped_floors(draft, tolerances)), [])
    draft = redrawn(list(missing.hidden_floors(draft, tolerances)), [])
    tables = [table for part in _sections(draft, loose) if (table := _trimmed(draft, part))]
    used = {phrase for table in tables for phrase in table.phrases()}
    spare = [phrase for phrase in phrases if phrase not in used]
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
