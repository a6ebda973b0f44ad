"""Phrases to the lines that readers see."""

from collections.abc import Sequence
from itertools import pairwise

from sheaf.documents.model import Line
from sheaf.documents.structure import cues
from sheaf.documents.structure.edges import Edge, between
from sheaf.documents.structure.phrases import (
    BULLET_GAP,
    Phrase,
    Row,
    box_of,
    flat,
    is_broken_figure,
    is_spread,
    joined,
    phrases_to_rows,
)
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box


def line_of(phrase: Phrase) -> Line:
    return Line(phrase.text, Box(phrase.x0, phrase.top, phrase.x1, phrase.bottom), (*phrase.words,))


def run_together(row: Row, walls: Sequence[Edge], tolerances: Tolerances, spread: float) -> Row:
    """Join a row's phrases over every gap that is not wide."""
    if len(row) == 1:
        return row
    groups = [[row[0]]]
    for left, right in pairwise(row):
        gap = (right.x0 - left.x1) / max(left.size, right.size)
        marker = len(groups[-1]) == 1 and not right.figure and cues.MARKER.fullmatch(left.text)
        near = (
            -1 < gap < tolerances.line_gap
            or (marker and 0 < gap < BULLET_GAP and not left.long)
            or (0 < gap < spread and is_spread(left.text, right.text))
        )
        if near and left.words and right.words and not _walled(left, right, walls):
            groups[-1].append(right)
        else:
            groups.append([right])
    return [joined(group) for group in groups]


def _walled(left: Phrase, right: Phrase, walls: Sequence[Edge]) -> bool:
    return any(wall.start < left.y < wall.stop for wall in between(walls, left.x1, right.x0))


def cell_lines(phrases: Sequence[Phrase], tolerances: Tolerances) -> tuple[list[Line], str]:
    """A cell's lines and its text."""
    if len(phrases) < 2:
        return [line_of(phrase) for phrase in phrases], phrases[0].text if phrases else ""
    if any(phrase.sideways for phrase in phrases):
        turned = sorted(phrases, key=lambda phrase: phrase.drawn)
        return list(map(line_of, turned)), " ".join(phrase.text for phrase in turned)
    rows = phrases_to_rows(phrases, tolerances)
    if len(rows) == len(phrases) and all(
        len(p.text) == 1 and cues.is_wide(p.text) for p in phrases
    ):
        upright = flat(rows)  # A label written downwards, such as 购买方.
        text = "".join(phrase.text for phrase in upright)
        return [Line(text, box_of(upright), tuple(p.words[0] for p in upright))], text
    if len(rows) == len(phrases) and is_broken_figure(phrases):
        return [line_of(phrase) for phrase in flat(rows)], "".join(p.text for p in flat(rows))
    rows = [run_together(row, (), tolerances, spread=float("inf")) for row in rows]
    text = "\n".join(" ".join(phrase.text for phrase in row) for row in rows)
    return [line_of(phrase) for phrase in flat(rows)], text
