"""A paragraph as lines of words with nominal widths."""

import re
from collections.abc import Iterator

from sheaf.documents.characters import ems, plain
from sheaf.documents.flow.content import BODY_SIZE, Paragraph
from sheaf.documents.model import Line, Word
from sheaf.records.value import Box

LEADING = 1.35
TAB = 72.0  # Between default tab stops.
WIDE_GAP = 1.4  # In ems: a tab, or three spaces, ends a line and starts another beside it.
OVERRUN = 1.5  # A phrase is cut only when it alone is this many times the width.

# A line may end at a space or after Chinese punctuation, so no name or number is ever cut.
_PIECES = re.compile(r"\s|[^\s，。；、！？]*[，。；、！？]+[”’）》]*|[^\s，。；、！？]+")
_LINE_BREAKS = "\n\r\v\f\u2028\u2029"


def typeset(
    paragraph: Paragraph, left: float, top: float, width: float
) -> tuple[list[Line], float]:
    """The lines, and the top of whatever follows."""
    lines: list[Line] = []
    size = max((span.size for span in paragraph.spans), default=BODY_SIZE)
    for row in _rows(paragraph, width):
        if row:
            slack = max(width - row[-1].x1, 0)
            shift = left + {"left": 0, "center": slack / 2, "right": slack}[paragraph.align]
            lines += _lines(row, shift, top + size)
        top += size * LEADING
    return lines, top


def natural_width(paragraph: Paragraph) -> float:
    return max((row[-1].x1 for row in _rows(paragraph, float("inf")) if row), default=0.0)


def _rows(paragraph: Paragraph, width: float) -> Iterator[list[Word]]:
    """Words with only their horizontal place, from 0."""
    row: list[Word] = []
    x = indent = min(paragraph.indent, width / 2)
    for piece, bold, size, may_break in _pieces(paragraph, width):
        if piece in _LINE_BREAKS:
            yield row
            row, x = [], indent
        elif piece == "\t":
            least = x + (WIDE_GAP + 0.1) * size
            stops = [stop for stop in paragraph.tabs if stop > x]
            x = max(stops[0], least) if stops else (least // TAB + 1) * TAB
        elif piece.isspace():
            x += ems(piece) * size
        else:
            length = ems(piece) * size
            if row and may_break and x + length > width + 0.01:
                yield row
                row, x = [], indent
            start = x
            x += length
            if row and row[-1].x1 == start and (row[-1].bold, row[-1].size) == (bold, size):
                before = row.pop()
                piece, start = before.text + piece, before.x0
            row.append(Word(piece, start, 0, x, 0, size, bold))
    yield row


def _pieces(paragraph: Paragraph, width: float) -> Iterator[tuple[str, bool, float, bool]]:
    """Text, weight, size, and whether a line may begin with it."""
    before = " "
    for span in paragraph.spans:
        longest = int(min(max(OVERRUN * width / span.size, 60), 1000))
        for piece in _PIECES.findall(plain(span.text).replace("\r\n", "\n")):
            spaced = before.isspace() and not (before != "\t" and piece[0].isdigit())
            yield piece[:longest], span.bold, span.size, spaced or before in "，。；、！？"
            for start in range(longest, len(piece), longest):
                yield piece[start : start + longest], span.bold, span.size, True
            before = piece[-1]


def _lines(row: list[Word], shift: float, bottom: float) -> Iterator[Line]:
    bottom = round(bottom, 2)
    words: list[Word] = []
    text = ""
    for word in row:
        x0, x1 = round(word.x0 + shift, 2), round(word.x1 + shift, 2)
        gap = x0 - words[-1].x1 if words else 0
        if gap > WIDE_GAP * word.size:
            yield _line(text, words)
            words, text = [], ""
        text += " " + word.text if words and gap > 0.1 else word.text
        words.append(Word(word.text, x0, bottom - word.size, x1, bottom, word.size, word.bold))
    yield _line(text, words)


def _line(text: str, words: list[Word]) -> Line:
    top = min(word.top for word in words)
    return Line(text, Box(words[0].x0, top, words[-1].x1, words[0].bottom), tuple(words))
