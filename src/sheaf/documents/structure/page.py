"""The structure stage: a page's words and rules to its lines, blocks and tables."""

from sheaf.documents.model import Block, Cell, Line, Page, RawPage, Table
from sheaf.documents.structure.blocks import Style, kind_of, list_level, paragraphs
from sheaf.documents.structure.draft import Draft
from sheaf.documents.structure.edges import rules_to_edges
from sheaf.documents.structure.lines import cell_lines, line_of, run_together
from sheaf.documents.structure.order import reading_order
from sheaf.documents.structure.phrases import Phrase, box_of, flat, words_to_phrases
from sheaf.documents.structure.tables import find_tables
from sheaf.documents.structure.tolerances import DEFAULT, Tolerances


def structure(raw: RawPage, tolerances: Tolerances = DEFAULT) -> Page:
    floors, walls = rules_to_edges(raw.rules, raw.fills, tolerances)
    phrases, fillers = words_to_phrases(raw.words, walls, tolerances)
    drafts, text = find_tables(raw, phrases, fillers, (floors, walls), tolerances)
    stand_ins = {_stand_in(draft): draft for draft in drafts}
    rows = [
        run_together(row, walls, tolerances, tolerances.spread_gap)
        for row in reading_order([*text, *stand_ins], tolerances)
    ]
    style = Style([row for row in rows if row[0].words], raw.kind == "scan", tolerances)
    lines: list[Line] = []
    blocks: list[Block] = []
    tables: list[Table] = []
    indents: list[float] = []
    for group in paragraphs(rows, style):
        members = [phrase for phrase in flat(group) if phrase.words]
        if members:
            kind, level = kind_of([members] if len(group) == 1 else group, style)
            if kind == "list_item":
                level = list_level(members[0].x0, members[0].size, indents)
            else:
                indents.clear()
            blocks.append(
                Block(kind, box_of(members), len(lines), len(lines) + len(members), level)
            )
            lines += map(line_of, members)
        for phrase in group[0]:
            if phrase in stand_ins:
                start = len(lines)
                tables.append(finished(stand_ins[phrase], lines, tolerances))
                blocks.append(Block("table", tables[-1].box, start, len(lines), 0, len(tables) - 1))
    return Page(
        raw.number,
        raw.width,
        raw.height,
        raw.kind,
        tuple(lines),
        tuple(blocks),
        tuple(tables),
        raw.rules,
        raw.rotation,
    )


def _stand_in(draft: Draft) -> Phrase:
    """A phrase with no words, which takes the table's place in the reading order."""
    x0, top, x1, bottom = draft.box
    first = draft.phrases()[0]
    return Phrase((), " ", x0, top, x1, bottom, top, first.size, False, first.drawn, False)


def finished(draft: Draft, lines: list[Line], tolerances: Tolerances) -> Table:
    """The table, whose lines are added to `lines`."""
    cells = []
    for slot in draft.slots:
        own, text = cell_lines(slot.phrases, tolerances)
        indexes = tuple(range(len(lines), len(lines) + len(own)))
        spans = slot.row_end - slot.row, slot.col_end - slot.col
        cells.append(Cell(slot.row, slot.col, *spans, text, draft.box_of(slot), indexes))
        lines += own
    return Table(draft.box, tuple(cells), header_rows=draft.header_rows)
