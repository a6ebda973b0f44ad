"""A recognised line as words, with boxes fitted to their ink. All in pixels."""

import math
import re
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from sheaf.documents.characters import is_wide, plain
from sheaf.documents.model import Word
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.models import Pixels
from sheaf.documents.scan.recognise import HEIGHT, Glyph

# Gaps are in ems.
COLUMN_GAP = 1.0  # This wide, it parts words whatever the network read.
WORD_GAP = 0.24  # Between letters, this wide and much wider than the others, it is a space.
MAYBE_SPACE = 0.03  # If the network gives a space at least this chance.
LEAST_SPACE = 0.26  # Words are kept this far apart, so that the structure stage sees the space.
HOLE = 1.7  # This much ink between two characters holds another that was not read.
DOUBTFUL = 0.6
LOOK_ALIKE = 0.95  # Less sure than this, an O or a 0 is taken to be what its neighbours are.
MOST_SURE = 0.999  # Only stored text is certain.

_DESCENDING = re.compile(r"[gjpqyQ,;$(){}\[\]|@]")
_ZERO_IN_WORD = re.compile(r"(?=.{5})[A-Z]+00?[A-Z]+[.,:]?")
_O_IN_NUMBER = re.compile(r"\W*\d[\d.,/-]*O[\dO.,/-]+")
_MILD = ",:;()*¥￥，：；（）、。“”"
_RISING = re.compile(r"[^acegmnopqrsuvwxyz.,:;=+~_-]")


def split_line(
    glyphs: list[Glyph], strip: Strip, grey: Pixels, dividers: list[float]
) -> list[Word]:
    """`dividers` are the x of the vertical rules that cross the line."""
    ink = _ink(strip.cut(grey, HEIGHT))
    length = ink.shape[1]
    first, last = _band(ink)
    top, em = _body("".join(glyph.text for glyph in glyphs), ink, first, last)
    inked = ink[first:last].max(axis=0)
    middles = [min(glyph.at * length, length - 1) for glyph in glyphs]
    gaps = _gaps(inked, middles)
    widths = sorted(stop - start for start, stop in gaps)
    usual = widths[len(widths) // 2] if widths else 0
    cuts = [(x - strip.x + strip.width / 2) / strip.width * length for x in dividers]
    breaks = [
        index + 1
        for index, (start, stop) in enumerate(gaps)
        if _parts(glyphs, index + 1, (stop - start) / em, usual / em)
        or (stop - start > 0.1 * em and any(start - 2 <= cut <= stop + 2 for cut in cuts))
    ]
    glyphs = _doubting_holes(glyphs, middles, gaps, em)
    columns = np.flatnonzero(inked)
    near = columns[(middles[0] - 0.8 * em < columns) & (columns < middles[-1] + em)]
    ends = (near[0], near[-1] + 1) if len(near) else (0, length)
    sides = [(ends[0], ends[0]), *(_widened(*gap, LEAST_SPACE * em) for gap in gaps), ends[1:] * 2]
    scale, slope = strip.height / HEIGHT, math.tan(strip.angle)
    words = []
    for start, stop in pairwise([0, *breaks, len(glyphs)]):
        x0 = strip.x + float(sides[start][1] / length - 0.5) * strip.width
        x1 = max(strip.x + float(sides[stop][0] / length - 0.5) * strip.width, x0 + 1)
        y = strip.y + (top - HEIGHT / 2) * scale + ((x0 + x1) / 2 - strip.x) * slope
        words.append(word_of(glyphs[start:stop], x0, y, x1, y + em * scale, em * scale))
    return words


def word_of(
    glyphs: list[Glyph], x0: float, top: float, x1: float, bottom: float, size: float
) -> Word:
    """As sure as its least sure character, but which comma or yuan sign it is matters little."""
    telling = [glyph for glyph in glyphs if glyph.text not in _MILD] or glyphs
    confidence = min(min(glyph.confidence for glyph in telling), MOST_SURE)
    text = plain("".join(glyph.text for glyph in glyphs))
    if confidence < LOOK_ALIKE and _ZERO_IN_WORD.fullmatch(text):
        text = text.replace("0", "O")
    elif confidence < LOOK_ALIKE and _O_IN_NUMBER.fullmatch(text):
        text = text.replace("O", "0")
    return Word(text, x0, top, x1, bottom, size, False, round(confidence, 3))


def _ink(line: Pixels) -> Pixels:
    dark = cv2.threshold(line, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)
    rim = np.concatenate((dark[0], dark[-1], dark[:, 0], dark[:, -1]))
    return ~dark if dark.mean() + rim.mean() > 1.1 else dark


def _band(ink: Pixels) -> tuple[int, int]:
    """The rows of this line's ink, without what reaches in from the lines above and below."""
    counts = ink.sum(axis=1)
    middle = HEIGHT // 2
    empty = counts <= 0.04 * counts.max()
    above, below = np.flatnonzero(empty[: middle - 5]), np.flatnonzero(empty[middle + 5 :])
    first = above[-1] + 1 if len(above) else counts[: HEIGHT // 4].argmin()
    last = middle + 5 + below[0] if len(below) else HEIGHT - counts[::-1][: HEIGHT // 4].argmin()
    return int(first), int(last)


def _body(text: str, ink: Pixels, first: int, last: int) -> tuple[float, float]:
    """The top and the size of the type, from how much of an em these characters cover."""
    baseline: float = last
    rise = 0.72 if _RISING.search(text) else 0.53
    if any(map(is_wide, text)):
        rise, baseline = 0.82, last - 0.11 * (last - first)
    elif _DESCENDING.search(text):
        counts = ink[:last].sum(axis=1)
        dense = np.flatnonzero(counts >= 0.45 * counts.max())
        baseline = max(int(dense[-1]) + 1, last - 0.27 * (last - first))
    em = min(max((baseline - first) / rise, 0.45 * HEIGHT), 1.1 * HEIGHT)
    return baseline - 0.8 * em, em


def _gaps(inked: Pixels, middles: list[float]) -> list[tuple[float, float]]:
    """The widest blank between each two characters."""
    gaps = [((one + other) / 2,) * 2 for one, other in pairwise(middles)]
    changes = np.flatnonzero(np.diff(inked, prepend=True, append=True)).reshape(-1, 2)
    for start, stop in changes.tolist():
        index = int(np.searchsorted(middles, (start + stop) / 2)) - 1
        if 0 <= index < len(gaps) and stop - start > gaps[index][1] - gaps[index][0]:
            gaps[index] = start, stop
    return [(gap[0], gap[1]) for gap in gaps]


def _doubting_holes(
    glyphs: list[Glyph], middles: list[float], gaps: list[tuple[float, float]], em: float
) -> list[Glyph]:
    """Ink that gave no character, as under a black stamp, makes the one before it doubtful."""
    inked = np.diff(middles) - [stop - start for start, stop in gaps]
    most = HOLE * max(em, float(np.median(inked))) if gaps else 0
    return [
        replace(glyph, confidence=min(glyph.confidence, DOUBTFUL)) if length > most else glyph
        for glyph, length in zip(glyphs, [*inked, 0], strict=True)
    ]


def _parts(glyphs: list[Glyph], index: int, gap: float, usual: float) -> bool:
    """Whether a word begins at `index`."""
    before, glyph = glyphs[index - 1], glyphs[index]
    if gap > COLUMN_GAP:
        return True
    # Typewriter figures leave room around a decimal point, which the network reads as a space.
    around = "".join(each.text for each in glyphs[max(index - 2, 0) : index + 2])
    if gap < 0.75 and re.fullmatch(r"\d\.\d\d|.?\d\.\d", around):
        return False
    if glyph.space > 0.5 or (
        gap > WORD_GAP and re.fullmatch(r"\d·|·[A-Z]", before.text + glyph.text)
    ):
        return True
    letters = (before.text + glyph.text).isascii() and glyph.text.isalpha()
    if letters and gap > max(WORD_GAP, 2.5 * usual):
        return glyph.space > MAYBE_SPACE
    return gap > max(0.6, 3 * usual) and (before.text + glyph.text).isalnum()


def _widened(start: float, stop: float, least: float) -> tuple[float, float]:
    lacking = max(least - (stop - start), 0) / 2
    return start - lacking, stop + lacking
