"""All the tables of a page."""

from sheaf.documents.model import RawPage
from sheaf.documents.structure import cues
from sheaf.documents.structure.aligned import Drawing, aligned_tables
from sheaf.documents.structure.draft import Draft, holds, is_value
from sheaf.documents.structure.edges import Edge, Edges, fills_to_edges, join_edges
from sheaf.documents.structure.phrases import Phrase
from sheaf.documents.structure.ruled import ruled_tables
from sheaf.documents.structure.tolerances import Tolerances


def find_tables(
    raw: RawPage,
    phrases: list[Phrase],
    fillers: list[Phrase],
    edges: Edges,
    tolerances: Tolerances,
) -> tuple[list[Draft], list[Phrase]]:
    """The tables, and the text outside them. A table's leaders and typed rules are not text."""
    floors, walls = edges
    ruled = ruled_tables(phrases, floors, walls, raw.figures, tolerances)
    pieces = [table for table in ruled.tables if _may_be_part(table)]
    tables = [table for table in ruled.tables if not _may_be_part(table)]
    fills = [box for box in raw.fills if not any(holds(t.box, *_middle(box)) for t in tables)]
    typed = [Edge(p.y, p.x0, p.x1) for p in fillers if p.text[-1] in "-=─—" and len(p.text) > 1]
    if fills or typed:
        floors = join_edges([*floors, *typed, *fills_to_edges(fills)], tolerances)
    drawing = Drawing(
        floors, walls, raw.figures, [p for p in phrases if cues.CAPTION.match(p.text)]
    )
    unframed = ruled.rest + [phrase for piece in pieces for phrase in piece.phrases()]
    rest = ruled.charted
    for part in (*ruled.framed, unframed):
        rest += [phrase for phrase in part if phrase.sideways]
        level = [phrase for phrase in part if not phrase.sideways]
        more, spare = aligned_tables(level, drawing, tolerances, framed=part is not unframed)
        tables += more
        rest += spare
    free = set(rest)
    alone = [piece for piece in pieces if free.issuperset(piece.phrases())]
    free.difference_update(phrase for piece in alone for phrase in piece.phrases())
    tables += alone
    rest = [phrase for phrase in rest if phrase in free]
    rest += [p for p in fillers if not any(holds(table.box, p.x, p.y) for table in tables)]
    return tables, rest


def _may_be_part(table: Draft) -> bool:
    """A boxed header, or one boxed row, may belong to rows that are not boxed with it."""
    phrases = table.phrases()
    if any(cues.LABEL.match(phrase.text) for phrase in phrases):
        return False
    rows = len(table.ys) - 1
    spanning = any(slot.col_end - slot.col > 1 for slot in table.slots)
    return rows == 1 or (rows == 2 and spanning and not any(map(is_value, phrases)))


def _middle(box: tuple[float, float, float, float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
