"""A grid of cells, laid out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

from msgspec.structs import replace

from sheaf.documents.flow.content import Grid, GridCell, paragraphs
from sheaf.documents.flow.typeset import natural_width, typeset
from sheaf.documents.model import Line
from sheaf.records.value import Box

PADDING = 6.0  # Beside a cell's text.
ROW_PADDING = 3.0
ROW_HEIGHT = 20.0
NARROWEST = 24.0
WIDEST = 420.0  # Longer text in a cell is wrapped.


@dataclass(frozen=True)
class PlacedCell:
    cell: GridCell
    text: str
    box: Box
    lines: list[Line]


def column_edges(cells: list[GridCell], left: float, width: float) -> list[float]:
    """Each column is as wide as its text, and together they fill at least `width`."""
    widths = [NARROWEST] * max(cell.col + cell.colspan for cell in cells)
    for cell in sorted(cells, key=lambda cell: cell.colspan):
        text = max(map(natural_width, paragraphs(cell.items)), default=0.0)
        columns = range(cell.col, cell.col + cell.colspan)
        lacking = min(text, WIDEST) + 2 * PADDING - sum(widths[columns.start : columns.stop])
        if lacking > 0:
            for column in columns:
                widths[column] += lacking / cell.colspan
    spare = max(width - sum(widths), 0) / len(widths)
    edges = accumulate((each + spare for each in widths), initial=left)
    return [round(edge, 2) for edge in edges]


def bands(grid: Grid) -> Iterator[list[GridCell]]:
    """Runs of rows that no merged cell leaves, so that a page may end after each."""
    band: list[GridCell] = []
    stop = 0
    for row, cells in groupby(grid.cells, key=lambda cell: cell.row):
        if band and row >= stop:
            yield band
            band = []
        for cell in cells:
            band.append(cell)
            stop = max(stop, row + cell.rowspan)
    if band:
        yield band


def place_band(band: list[GridCell], edges: list[float], top: float) -> list[PlacedCell]:
    """Cells are set in the order of their last row, by when their first row's top is known."""
    tops = {band[0].row: top}
    last = max(cell.row + cell.rowspan for cell in band)
    ending: dict[int, list[GridCell]] = {}
    for cell in band:
        ending.setdefault(cell.row + cell.rowspan, []).append(cell)
    lines: dict[int, list[Line]] = {}
    for stop in range(band[0].row + 1, last + 1):
        tops[stop] = tops[stop - 1] + ROW_HEIGHT
        for cell in ending.get(stop, ()):
            left, right = edges[cell.col], edges[cell.col + cell.colspan]
            lines[id(cell)], bottom = _fill(cell, left, right, tops[cell.row])
            tops[stop] = max(tops[stop], bottom)
    return [
        PlacedCell(
            cell,
            "\n".join(line.text for line in lines[id(cell)]),
            Box(
                edges[cell.col],
                round(tops[cell.row], 2),
                edges[cell.col + cell.colspan],
                round(tops[cell.row + cell.rowspan], 2),
            ),
            lines[id(cell)],
        )
        for cell in band
    ]


def _fill(cell: GridCell, left: float, right: float, top: float) -> tuple[list[Line], float]:
    lines: list[Line] = []
    top += ROW_PADDING
    for paragraph in paragraphs(cell.items):
        if paragraph.text.strip():
            if paragraph.align != "left" and cell.colspan == 1:
                paragraph = replace(paragraph, align="left")  # So that a column's cells line up.
            more, top = typeset(paragraph, left + PADDING, top, right - left - 2 * PADDING + 0.1)
            lines += more
    return lines, top + ROW_PADDING / 2
