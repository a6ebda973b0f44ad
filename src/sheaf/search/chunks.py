"""Cut a document into passages along its headings, paragraphs and table rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from sheaf.documents.characters import ems, is_wide
from sheaf.documents.model import Block, Document, Page
from sheaf.records.value import Box, around

# In ems: one for a Chinese character, half for a letter.
ENOUGH = 250  # Blocks are gathered up to about this, which an embedding model reads whole.
LONGEST = 1000  # Only a longer paragraph is cut, as half of one answers fewer questions.
SHORTEST = 40  # Less is not left alone just because a heading follows.
HEADING_CHARACTERS = 120


class Chunk(Struct, frozen=True):
    """A page's lines from `start` up to `stop`."""

    page: int
    start: int
    stop: int
    box: Box | None  # None in a flow format, whose places are blocks and not boxes.
    heading: str  # The one that it stands under, if that is not in its own text.
    text: str


class _Piece(NamedTuple):
    start: int
    stop: int
    text: str
    is_heading: bool = False


def chunks(document: Document) -> Iterator[Chunk]:
    heading = ""
    for page in document.pages:
        for group in _gathered([p for block in page.blocks for p in _pieces(page, block)]):
            start, stop = min(p.start for p in group), max(p.stop for p in group)
            box = around(line.box for line in page.lines[start:stop])
            yield Chunk(
                page.number,
                start,
                stop,
                None if page.kind == "flow" else Box(*(round(edge, 1) for edge in box)),
                "" if group[0].is_heading else heading,
                "\n".join(piece.text for piece in group),
            )
            headings = (p.text[:HEADING_CHARACTERS] for p in reversed(group) if p.is_heading)
            heading = next(headings, heading)


def unwrapped(lines: Sequence[str]) -> str:
    """Chinese wraps in the middle of words, so no space may be put there."""
    parts: list[str] = []
    for line in filter(None, lines):
        if parts and not (is_wide(parts[-1][-1]) and is_wide(line[0])):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _gathered(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    size = 0.0
    for piece in pieces:
        own = ems(piece.text)
        full = piece.is_heading or (size + own > ENOUGH and own >= SHORTEST) or size > ENOUGH
        if full and size >= SHORTEST and (not group[-1].is_heading or size > ENOUGH):
            yield group
            group, size = [], 0.0
        group.append(piece)
        size += own
    if group:
        yield group


def _pieces(page: Page, block: Block) -> Iterator[_Piece]:
    if block.table is not None:
        for _, row in groupby(page.tables[block.table].cells, key=lambda cell: cell.row):
            cells = [cell for cell in row if cell.lines]
            if lines := [line for cell in cells for line in cell.lines]:
                text = " | ".join(unwrapped(cell.text.split("\n")) for cell in cells)
                yield _Piece(min(lines), max(lines) + 1, text)
        return
    start, size = block.start, 0.0
    for at in range(block.start, block.stop):
        size += ems(page.lines[at].text)
        if size >= LONGEST or at + 1 == block.stop:
            text = unwrapped([line.text for line in page.lines[start : at + 1]])
            yield _Piece(start, at + 1, text, block.kind == "heading")
            start, size = at + 1, 0.0
