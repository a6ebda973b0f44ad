"""All the tables of a page."""

from sheaf.documents.model import RawPage
from sheaf.documents.structure import cues
from sheaf.documents.structure.aligned import Drawing, aligned_tables
from sheaf.documents.structure.draft import Draft, holds
from sheaf.documents.structure.edges import Edge, fills_to_edges, join_edges
from sheaf.documents.structure.phrases import Phrase
from sheaf.documents.structure.ruled import ruled_tables
from sheaf.documents.structure.tolerances import Tolerances


def find_tables(
    raw: RawPage,
    phrases: list[Phrase],
    fillers: list[Phrase],
    edges: tuple[list[Edge], list[Edge]],
    tolerances: Tolerances,
) -> tuple[list[Draft], list[Phrase]]:
    """The tables, and the text outside them. A table's leaders and typed rules are not text."""
    floors, walls = edges
    ruled = ruled_tables(phrases, floors, walls, raw.figures, tolerances)
    tables, rest = ruled.tables, ruled.charted
    left = [box for box in raw.fills if not any(holds(t.box, *_middle(box)) for t in tables)]
    typed = [Edge(p.y, p.x0, p.x1) for p in fillers if p.text[-1] in "-=─—" and len(p.text) > 1]
    if left or typed:
        floors = join_edges([*floors, *typed, *fills_to_edges(left)], tolerances)
    captions = [
        p for p in phrases if cues.TABLE_CAPTION.match(p.text) and cues.CAPTION.match(p.text)
    ]
    drawing = Drawing(floors, walls, raw.figures, captions)
    for part in (*ruled.framed, ruled.rest):
        rest += [phrase for phrase in part if phrase.sideways]
        level = [phrase for phrase in part if not phrase.sideways]
        more, spare = aligned_tables(level, drawing, tolerances, framed=part is not ruled.rest)
        tables += more
        rest += spare
    rest += [p for p in fillers if not any(holds(table.box, p.x, p.y) for table in tables)]
    return tables, rest


def _middle(box: tuple[float, float, float, float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
