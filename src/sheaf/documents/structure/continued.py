"""Tables that go on over a page break."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise, takewhile

from msgspec.structs import replace

from sheaf.documents.model import Block, Cell, Line, Page, Table
from sheaf.documents.structure import cues
from sheaf.documents.structure.running import same_but_for_page
from sheaf.records.value import Box

SAME_EDGE = 0.04  # Share of a table's width by which its columns may move from page to page.
OVERHANG = 1.5  # Ems by which text may pass a column's edge, as it was on the other page.
FOOT = 0.85  # Share of the page's height below which a short line is no part of the text.


def continue_table(before: Page, after: Page) -> tuple[Page, Page]:
    """The two pages, with the table that crosses from one to the other marked."""
    if not (before.tables or after.tables) or "flow" in (before.kind, after.kind):
        return before, after
    ending, opening = _content(before, after, 1), _content(after, before, -1)
    while len(ending) > 1 and _is_footnote(before, ending[-1]):
        ending.pop()
    if not ending or not opening:
        return before, after
    last, first = before.blocks[ending[-1]], after.blocks[opening[0]]
    if last.table is None and first.table is not None:
        table = after.tables[first.table]
        if not table.header_rows and not _has_figure(before.lines[last.start : last.stop]):
            before = _adopted(before, ending[-1:], table, header=True)
    elif first.table is None and last.table is not None:
        after = _adopted(after, opening, before.tables[last.table], header=False)
    above, below = before.blocks[ending[-1]].table, after.blocks[opening[0]].table
    if above is None or below is None:
        return before, after
    rest = _as_rest(before.tables[above], after.tables[below], after)
    return before, replace(after, tables=(*after.tables[:below], rest, *after.tables[below + 1 :]))


def _content(page: Page, other: Page, pages_apart: int) -> list[int]:
    """The blocks, but for what both pages repeat and for remarks such as "continued"."""
    repeated = [other.block_text(b) for b in other.blocks if b.kind != "table"]
    same = set(repeated)
    paged = [text for text in repeated if len(text) < 80]

    def is_furniture(block: Block) -> bool:
        if block.kind in ("header", "footer", "table"):
            return block.kind != "table"
        text = page.block_text(block)
        if text in same or (len(text) < 200 and cues.CONTINUED.search(text)):
            return True
        return len(text) < 80 and any(same_but_for_page(text, t, pages_apart) for t in paged)

    # Only the end that touches the page break matters.
    places = list(range(len(page.blocks)))[::-pages_apart]
    skipped = len(list(takewhile(lambda place: is_furniture(page.blocks[place]), places)))
    return sorted(places[skipped:])


def _is_footnote(page: Page, place: int) -> bool:
    block = page.blocks[place]
    low = block.box.top > FOOT * page.height and block.stop - block.start == 1
    return low and block.kind == "paragraph" and not cues.CAPTION.match(page.block_text(block))


def _has_figure(lines: Sequence[Line]) -> bool:
    return any(
        cues.FIGURE.fullmatch(line.text) and not cues.YEAR.match(line.text) for line in lines
    )


def _edges(table: Table) -> list[float]:
    starts = {cell.col: cell.box.x0 for cell in table.cells}
    return [*(starts[col] for col in sorted(starts)), table.box.x1]


def _header(table: Table, rows: int) -> list[str]:
    return ["".join(cell.text.split()) for cell in table.cells if cell.row < rows and cell.text]


def _as_rest(before: Table, table: Table, page: Page) -> Table:
    """The table, marked as the rest of `before` if it is."""
    edges, own = _edges(before), _edges(table)
    depth = before.header_rows
    if depth and len(own) == len(edges) and _header(before, depth) == _header(table, depth):
        return replace(table, continues=True, header_rows=depth)
    head = [page.lines[i] for c in table.cells if c.row < table.header_rows for i in c.lines]
    body = [page.lines[i] for c in table.cells if c.row >= table.header_rows for i in c.lines]
    bold = all(line.words[0].bold for line in head) and not all(b.words[0].bold for b in body)
    if len(head) > 1 and (bold or _over_figures(table)):
        return table
    slack = SAME_EDGE * (edges[-1] - edges[0])
    if len(own) == len(edges) and all(abs(a - b) <= slack for a, b in zip(own, edges, strict=True)):
        return replace(table, continues=True, header_rows=0)
    return _widened(table, page, edges) or table


def _over_figures(table: Table) -> bool:
    """Whether words head a column of figures, which the rows of a table would not do."""
    body = [cell for cell in table.cells if cell.row >= table.header_rows and cell.text]
    worded = {cell.col for cell in body if not cues.FIGURE.fullmatch(cell.text)}
    figures = {cell.col for cell in body} - worded
    return any(c.col in figures and c.text for c in table.cells if c.row < table.header_rows)


def _column(line: Line, edges: Sequence[float]) -> int | None:
    col = bisect_right(edges, (line.box.x0 + line.box.x1) / 2, 1, len(edges) - 1) - 1
    slack = OVERHANG * line.words[0].size
    return (
        col if edges[col] - slack < line.box.x0 and line.box.x1 < edges[col + 1] + slack else None
    )


def _widened(table: Table, page: Page, edges: Sequence[float]) -> Table | None:
    """The table on the columns of the page before, some of which may be blank here."""
    if any(cell.rowspan * cell.colspan > 1 for cell in table.cells):
        return None
    moves = {(c.col, _column(page.lines[i], edges)) for c in table.cells for i in c.lines}
    moved = {old: new for old, new in moves if new is not None}
    if not len(moves) == len(moved) == len(set(moved.values())) or 2 * len(moved) < len(edges):
        return None
    rows: dict[int, dict[int, list[int]]] = {}
    for cell in table.cells:
        if cell.lines:
            rows.setdefault(cell.row, {})[moved[cell.col]] = list(cell.lines)
    return replace(_grid(list(rows.values()), page, edges), continues=True)


def _adopted(page: Page, places: Sequence[int], model: Table, *, header: bool) -> Page:
    """Make a table of rows too few to be seen as one, because they keep to `model`'s columns."""
    edges = _edges(model)
    rows: list[dict[int, list[int]]] = []
    taken: list[Block] = []
    for block in (page.blocks[place] for place in places):
        lines = page.lines[block.start : block.stop]
        cols = [col for line in lines if (col := _column(line, edges)) is not None]
        if block.kind in ("table", "footer") or len(cols) < len(lines):
            break
        if len(set(cols)) > max(1, (len(edges) - 2) / 2) and (header or _has_figure(lines)):
            rows.append({})
        elif not rows or block.box.top - taken[-1].box.bottom > lines[0].words[0].size / 2:
            break
        for index, col in enumerate(cols, block.start):
            rows[-1].setdefault(col, []).append(index)
        taken.append(block)
    if not rows:
        return page
    table = replace(_grid(rows, page, edges), header_rows=int(header))
    earlier, later = page.blocks[: places[0]], page.blocks[places[0] + len(taken) :]
    index = sum(block.table is not None for block in earlier)
    block = Block("table", table.box, taken[0].start, taken[-1].stop, 0, index)
    later = tuple(b if b.table is None else replace(b, table=b.table + 1) for b in later)
    tables = (*page.tables[:index], table, *page.tables[index:])
    return replace(page, blocks=(*earlier, block, *later), tables=tables)


def _grid(rows: Sequence[dict[int, list[int]]], page: Page, edges: Sequence[float]) -> Table:
    cells = []
    for row, filled in enumerate(rows):
        boxes = [page.lines[index].box for indexes in filled.values() for index in indexes]
        top, bottom = min(box.top for box in boxes), max(box.bottom for box in boxes)
        for col, (x0, x1) in enumerate(pairwise(edges)):
            indexes = tuple(filled.get(col, ()))
            text = "\n".join(page.lines[index].text for index in indexes)
            cells.append(Cell(row, col, 1, 1, text, Box(x0, top, x1, bottom), indexes))
    return Table(Box(edges[0], cells[0].box.top, edges[-1], cells[-1].box.bottom), tuple(cells))
