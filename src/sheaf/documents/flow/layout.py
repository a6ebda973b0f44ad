"""Nominal pages for a flow format, so that a reader that goes by geometry works on it too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from msgspec.structs import replace

from sheaf.documents import limits
from sheaf.documents.flow.content import Grid, Item, PageBreak, Paragraph, TextBox
from sheaf.documents.flow.grids import PlacedCell, bands, column_edges, place_band
from sheaf.documents.flow.typeset import typeset
from sheaf.documents.model import Block, BlockKind, Cell, Line, Page, Rule, Table
from sheaf.records.value import Box, around

WIDTH, HEIGHT, MARGIN = 595.0, 842.0, 54.0
# A page grows, so that a form is not cut where Word would not cut it.
LONG_PAGE = 1300.0  # Past this it ends between blocks,
LONGEST_PAGE = 3000.0  # and past this between a table's rows too.
SPACING = 5.0  # After a block.
COLUMN_BLOCKS = 3  # Text boxes form two columns if each has this many blocks.


@dataclass
class _Placed:
    """A block with its lines."""

    kind: BlockKind
    level: int = 0
    lines: list[Line] = field(default_factory=list)
    cells: list[PlacedCell] = field(default_factory=list)
    header_rows: int = 0
    continues: bool = False

    @property
    def box(self) -> Box:
        return around([each.box for each in self.cells] or [line.box for line in self.lines])


def lay_out(items: Sequence[Item], name: str) -> tuple[Page, ...]:
    pages: list[Page] = []
    column = _Column(MARGIN, MARGIN, WIDTH - 2 * MARGIN, paged=True)
    for blocks in column.pages(items):
        if blocks:
            pages.append(_page(len(pages) + 1, blocks))
            limits.check_pages(len(pages), name)
    return tuple(pages)


class _Column:
    """Sets items one below another: the body of the document, or the inside of a text box."""

    def __init__(self, left: float, top: float, width: float, *, paged: bool) -> None:
        self._left, self._top, self._width, self._paged = left, top, width, paged
        self._blocks: list[_Placed] = []
        self._boxes: list[TextBox] = []

    def pages(self, items: Iterable[Item]) -> Iterator[list[_Placed]]:
        for _, run in groupby(_unnested(items), key=type):
            group = list(run)
            grids = [item for item in group if isinstance(item, Grid)]
            # A sheet's table shares its columns with the loose cells around it.
            shared = self._edges(grids) if not all(grid.is_table for grid in grids) else None
            for item in group:
                if isinstance(item, PageBreak) or self._top > LONG_PAGE:
                    yield from self._turn()
                if isinstance(item, Paragraph):
                    self._paragraph(item)
                elif isinstance(item, Grid):
                    yield from self._grid(item, shared or self._edges([item]))
                elif isinstance(item, TextBox):
                    self._boxes.append(
                        item if item.on_page else replace(item, y=item.y + self._top)
                    )
        yield self._finish()

    def _turn(self) -> Iterator[list[_Placed]]:
        if self._paged:
            yield self._finish()
            self._blocks, self._boxes, self._top = [], [], MARGIN

    def _edges(self, grids: list[Grid]) -> list[float]:
        cells = [cell for grid in grids for cell in grid.cells]
        return column_edges(cells, self._left, self._width)

    def _paragraph(self, paragraph: Paragraph) -> None:
        lines, self._top = typeset(paragraph, self._left, self._top, self._width)
        if lines:
            self._blocks.append(_Placed(paragraph.kind, paragraph.level, lines))
            self._top += SPACING

    def _grid(self, grid: Grid, edges: list[float]) -> Iterator[list[_Placed]]:
        block = _Placed("table", header_rows=grid.header_rows)
        for band in bands(grid):
            if self._paged and self._top > LONGEST_PAGE:
                self._blocks += [block] if block.lines else []
                yield from self._turn()
                block = _Placed("table", continues=True)
            cells = place_band(band, edges, self._top)
            self._top = max(cell.box.bottom for cell in cells)
            lines = [line for cell in cells for line in cell.lines]
            if grid.is_table:
                block.cells += cells
                block.lines += lines
            elif lines:
                self._blocks.append(_Placed("paragraph", lines=lines))
        self._blocks += [block] if block.lines else []
        self._top += 2 * SPACING

    def _finish(self) -> list[_Placed]:
        """Set the text boxes, each moved down until it covers nothing."""
        if not self._boxes:
            return self._blocks
        units = [(block.box, [block]) for block in self._blocks]
        for box in sorted(self._boxes, key=lambda box: (box.y, box.x)):
            top = max(box.y, 0)
            blocks = _set_box(box, top)
            if blocks:
                extent = around(block.box for block in blocks)
                if drop := _clearance(extent, [other for other, _ in units]):
                    blocks = _set_box(box, top + drop)
                units.append((around(block.box for block in blocks), blocks))
        return [block for _, blocks in _in_reading_order(units) for block in blocks]


def _set_box(box: TextBox, top: float) -> list[_Placed]:
    return next(_Column(max(box.x, 0), top, box.width, paged=False).pages(box.items))


def _clearance(box: Box, others: list[Box]) -> float:
    drop = 0.0
    for other in sorted(others, key=lambda other: other.top):
        beside = other.x1 <= box.x0 or box.x1 <= other.x0
        if not beside and other.top < box.bottom + drop and box.top + drop < other.bottom:
            drop = other.bottom + SPACING - box.top
    return drop


def _in_reading_order(
    units: list[tuple[Box, list[_Placed]]],
) -> list[tuple[Box, list[_Placed]]]:
    """Down the page, but one column after another where a gutter runs its whole height."""
    across = sorted(units, key=lambda unit: unit[0].x0)
    right = 0.0
    for index, (box, _) in enumerate(across):
        sides = across[:index], across[index:]
        if box.x0 > right and all(
            sum(len(blocks) for _, blocks in side) >= COLUMN_BLOCKS for side in sides
        ):
            return [unit for side in sides for unit in _in_reading_order(side)]
        right = max(right, box.x1)
    return sorted(units, key=lambda unit: (unit[0].top // 8, unit[0].x0))


def _unnested(items: Iterable[Item]) -> Iterator[Item]:
    """A grid that holds other grids, or just one cell, is a frame: only its content counts."""
    for item in items:
        if not isinstance(item, Grid):
            yield item
            continue
        inner = [each for cell in item.cells for each in cell.items]
        if (item.is_table and len(item.cells) == 1) or any(isinstance(i, Grid) for i in inner):
            yield from _unnested(inner)
        elif item.cells:
            yield item


def _page(number: int, placed: list[_Placed]) -> Page:
    lines: list[Line] = []
    blocks: list[Block] = []
    tables: list[Table] = []
    for block in placed:
        table = len(tables) if block.cells else None
        if block.cells:
            tables.append(_table(block, len(lines)))
        stop = len(lines) + len(block.lines)
        blocks.append(Block(block.kind, block.box, len(lines), stop, block.level, table))
        lines += block.lines
    extent = around([*(block.box for block in blocks), *(line.box for line in lines)])
    width, height = max(WIDTH, extent.x1 + MARGIN), max(HEIGHT, extent.bottom + MARGIN)
    rules = tuple(rule for table in tables for rule in _borders(table))
    return Page(number, width, height, "flow", tuple(lines), tuple(blocks), tuple(tables), rules)


def _table(block: _Placed, line: int) -> Table:
    first_row = block.cells[0].cell.row
    first_col = min(each.cell.col for each in block.cells)
    cells = []
    for each in block.cells:
        at = each.cell
        owned = tuple(range(line, line := line + len(each.lines)))
        place = at.row - first_row, at.col - first_col, at.rowspan, at.colspan
        cells.append(Cell(*place, each.text, each.box, owned))
    top_row = takewhile(lambda cell: cell.row == 0, cells)
    header_rows = block.header_rows and max(block.header_rows, *(c.rowspan for c in top_row))
    return Table(block.box, tuple(cells), block.continues, header_rows)


def _borders(table: Table) -> Iterator[Rule]:
    """Each cell's top and left, with those in line joined, and the table's other two sides."""
    boxes = [cell.box for cell in table.cells]
    x0, top, x1, bottom = table.box
    for y, start, stop in _joined([(b.top, b.x0, b.x1) for b in boxes] + [(bottom, x0, x1)]):
        yield Rule(start, y, stop, y)
    for x, start, stop in _joined([(b.x0, b.top, b.bottom) for b in boxes] + [(x1, top, bottom)]):
        yield Rule(x, start, x, stop)


def _joined(pieces: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    joined: list[tuple[float, float, float]] = []
    for at, start, stop in sorted(pieces):
        if joined and joined[-1][0] == at and joined[-1][2] >= start:
            start = joined.pop()[1]
        joined.append((at, start, stop))
    return joined
