"""A document as Markdown. Running headers and footers are left out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sheaf.documents.model import Block, Document, Page
from sheaf.documents.output.grids import Grid, grids
from sheaf.documents.structure import cues

_INLINE = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)")
_OPENING = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?= |$))")
_WORD = re.compile(r"[a-zäöüßé]+")
_BROKEN = re.compile(r"\b[^\W\d_]{2,}-$")
_HYPHENED = re.compile(r"\w-$")
_COMPOUND = re.compile(r"\b\w+-\w+")
_NUMBERED = re.compile(r"\d{1,9}[.)] ")
_BULLET = re.compile(rf"(?:{cues.BULLET.pattern}|[*–-] ) *")


def to_markdown(document: Document) -> str:
    return "".join(_pieces(document)).lstrip("\n") + "\n"


def _pieces(document: Document) -> Iterator[str]:
    tables = grids(document)
    compounds = {word.lower() for word in _COMPOUND.findall(document.text)}
    depth = 0  # Of the list that is open.
    for page in document.pages:
        for block in page.blocks:
            if block.kind == "list_item":
                yield "\n" if depth else "\n\n"
                depth = min(max(block.level, 1), depth + 1)
                yield "    " * (depth - 1) + _item(_running_text(page, block, compounds))
            elif block.table is not None:
                depth = 0
                if grid := tables.get((page.number, block.table)):
                    yield "\n\n" + _table(grid)
            elif block.kind not in ("header", "footer"):
                depth = 0
                marks = "#" * min(block.level or 1, 6) + " " if block.kind == "heading" else ""
                text = _running_text(page, block, compounds)
                yield "\n\n" + marks + (_escaped(text) if marks else _paragraph(text))


def _running_text(page: Page, block: Block, compounds: set[str]) -> str:
    """A word broken at a line's end is mended, unless it has that hyphen elsewhere too."""
    lines = page.lines[block.start : block.stop]
    if any(after.box.x0 > before.box.x1 for before, after in pairwise(lines)):
        return " ".join(line.text for line in lines)  # They stand side by side.
    text = [line.text for line in lines[:1]]
    for before, after in pairwise(line.text for line in lines):
        head, tail = _BROKEN.search(before), _WORD.match(after)
        if head and tail and f"{head[0]}{tail[0]}".lower() not in compounds:
            text[-1] = text[-1][:-1]
        tight = cues.is_wide(before[-1:]) or cues.is_wide(after[:1]) or _HYPHENED.search(before)
        text.append(after if tight else " " + after)
    return "".join(text)


def _escaped(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def _paragraph(text: str) -> str:
    return _OPENING.sub(r"\1\\\2", _escaped(text))


def _item(text: str) -> str:
    if numbered := _NUMBERED.match(text):
        return numbered[0] + _paragraph(text[numbered.end() :])
    bullet = _BULLET.match(text)
    return "- " + _paragraph(text[bullet.end() if bullet else 0 :])


def _table(grid: Grid) -> str:
    """Markdown has no merged cells, so a header of several rows becomes one of joined names."""
    rows = [[_escaped(text).replace("\n", "<br>") for text in row] for row in grid.rows]
    for row, col, _, colspan in grid.merges:
        if row < grid.header_rows:
            rows[row][col : col + colspan] = [rows[row][col]] * colspan
    head, body = rows[: grid.header_rows], rows[grid.header_rows :]
    width = len(rows[0]) if rows else 0
    names = [" / ".join(row[col] for row in head if row[col]) for col in range(width)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * width, *body))
