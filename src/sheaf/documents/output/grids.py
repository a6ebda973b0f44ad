"""Whole tables: the parts from each page put together, without their repeated headers."""

from msgspec import Struct

from sheaf.documents.model import Document, Table


class Grid(Struct):
    first_page: int
    last_page: int
    header_rows: int
    rows: list[list[str]]
    merges: list[tuple[int, int, int, int]]  # Row, column, rows spanned, columns spanned.


def grids(document: Document) -> dict[tuple[int, int], Grid]:
    """Each table, by the page and the index there of its first part."""
    found: dict[tuple[int, int], Grid] = {}
    grid = None
    for page in document.pages:
        for index, table in enumerate(page.tables):
            if grid is None or not table.continues:
                grid = Grid(page.number, page.number, table.header_rows, [], [])
                found[page.number, index] = grid
            _append(grid, table, skip=table.header_rows if grid.rows else 0)
            grid.last_page = page.number
    for grid in found.values():
        width = max(map(len, grid.rows), default=0)
        for row in grid.rows:
            row += [""] * (width - len(row))
    return found


def _append(grid: Grid, table: Table, skip: int) -> None:
    shift = len(grid.rows) - skip
    width = max((cell.col + cell.colspan for cell in table.cells), default=0)
    height = max((cell.row + cell.rowspan for cell in table.cells), default=0)
    grid.rows += ([""] * width for _ in range(skip, height))
    for cell in table.cells:
        if cell.row >= skip:
            grid.rows[cell.row + shift][cell.col] = cell.text
            if cell.rowspan * cell.colspan > 1:
                grid.merges.append((cell.row + shift, cell.col, cell.rowspan, cell.colspan))
