"""The structure stage: a page's words and rules to its lines, blocks and tables."""

from sheaf.documents.model import Block, Page, RawPage
from sheaf.documents.structure.lines import words_to_lines
from sheaf.documents.structure.tolerances import DEFAULT, Tolerances


def structure(raw: RawPage, tolerances: Tolerances = DEFAULT) -> Page:
    lines = tuple(words_to_lines(raw.words, tolerances))
    blocks = tuple(Block("paragraph", line.box, i, i + 1) for i, line in enumerate(lines))
    return Page(
        raw.number, raw.width, raw.height, raw.kind, lines, blocks, (), raw.rules, raw.rotation
    )
