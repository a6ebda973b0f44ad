"""A peer's text and tables, written as `sheaf parse` writes them. `table_recovery.py` runs this.

python parse_peers.py PEER OUT PDF...
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

Cell = dict[str, int | str]
Page = tuple[str, list[list[Cell]]]  # Its text and its tables.


def cell(row: int, col: int, text: str | None, rowspan: int = 1, colspan: int = 1) -> Cell:
    return {"row": row, "col": col, "rowspan": rowspan, "colspan": colspan, "text": text or ""}


def boxed_cells(table: Any) -> list[Cell]:
    """Spans from the cells' boxes, as pdfplumber and PyMuPDF give them."""
    found = [
        (box, text)
        for row, texts in zip(table.rows, table.extract(), strict=True)
        for box, text in zip(row.cells, texts, strict=True)
        if box
    ]
    xs, ys = (sorted({round(box[axis], 1) for box, _ in found}) for axis in (0, 1))

    def before(lines: Sequence[float], at: float) -> int:
        return sum(line < at - 0.5 for line in lines)

    cells = []
    for (x0, top, x1, bottom), text in found:
        row, col = before(ys, top), before(xs, x0)
        spans = max(before(ys, bottom) - row, 1), max(before(xs, x1) - col, 1)
        cells.append(cell(row, col, text, *spans))
    return cells


def with_pdfplumber(path: str) -> Iterator[Page]:
    import pdfplumber

    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            yield page.extract_text(), [boxed_cells(table) for table in page.find_tables()]
            page.close()


def placed_cells(table: Any) -> list[Cell]:
    """Spans as in HTML: a cell takes the first column that none from above covers."""
    cells, covered = [], set()
    for row, placed in enumerate(table.placements):
        col = 0
        for span in placed:
            while (row, col) in covered:
                col += 1
            cells.append(cell(row, col, span.text, span.rowspan, span.colspan))
            covered |= {
                (row + r, col + c) for r in range(span.rowspan) for c in range(span.colspan)
            }
    return cells


def with_pymupdf(path: str) -> Iterator[Page]:
    import pymupdf
    import pymupdf.layout

    for page in pymupdf.open(path):
        tables = page.find_tables(union=True, refine=True).tables
        yield page.get_text(), [placed_cells(t) if t.placements else boxed_cells(t) for t in tables]


def with_liteparse(path: str) -> Iterator[Page]:
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, extract_blocks=True, quiet=True, num_workers=1)
    for page in parser.parse(path).pages:
        grids = [
            ([block.header] if block.header else []) + (block.rows or [])
            for block in page.blocks or ()
            if block.kind == "table"
        ]
        tables = [
            [cell(r, c, found.text) for r, row in enumerate(grid) for c, found in enumerate(row)]
            for grid in grids
        ]
        yield page.text, tables


PEERS: dict[str, Callable[[str], Iterator[Page]]] = {
    "pdfplumber": with_pdfplumber,
    "pymupdf": with_pymupdf,
    "liteparse": with_liteparse,
}


def main() -> None:
    peer, out, *paths = sys.argv[1:]
    for path in paths:
        pages = list(PEERS[peer](path))
        tables = [
            {"page": number, "cells": cells}
            for number, (_, found) in enumerate(pages, 1)
            for cells in found
        ]
        parsed = {"tables": tables, "text": "\n".join(text for text, _ in pages)}
        Path(out, f"{Path(path).stem}.json").write_text(json.dumps(parsed), encoding="utf-8")


if __name__ == "__main__":
    main()
