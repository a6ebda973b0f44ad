"""The characters in one line of pixels, each with its place and how sure it is.

Time goes with width, so blank stretches are shortened and long lines are narrowed. Narrowing can
make "1000" read as "100", with full confidence, so its figures are read again at their own width.
"""

import re
from collections import deque
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import mean, median

import cv2
import numpy as np

from sheaf.documents.scan import models
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.models import Pixels

HEIGHT = 48  # What the network takes.
STEP = 8  # It reads one class for this many pixels.
MARGIN = 9  # The most blank pixels kept at each end of a line,
BLANK = 20  # and between its words.
PAPER = 0.14  # A column is blank if it varies by less than this share of the line's contrast.
LONG = 6 * HEIGHT  # A shorter line is often all figures, and so is not narrowed.
RECENT = 3
PITCH = 19.0  # A line is narrowed until its characters are this many pixels apart,
NARROWEST = 0.6  # but to no less than this,
WORTHWHILE = 0.85  # and only if it comes to less than this.
CROWDED = 2.0  # With fewer steps a character, thin letters and repeated digits are lost.
HOLE = 2.9  # Steps.
ROOMY = 2.2  # With this many steps a digit, none is.
MOSTLY_FIGURES = 0.7  # With figures over this share of it, the whole line is read again.
SETTLED = 0.55  # A line with a character less sure than this is read again, wider.
PROMISING = 0.85  # Unless its characters average less: then it is blurred, or is no text.
DISPUTED = 0.7  # The most confidence for a character on which two readings differ.
WIDER = 1.3

_FIGURES = re.compile(r"\d(?:.{0,3}\d)*")


@dataclass(frozen=True)
class Glyph:
    text: str
    at: float  # Its middle, as a part of the line's length.
    confidence: float
    space: float  # The chance that a space comes before it.


def recognise(line: Pixels, stretch: float = 1.0) -> list[Glyph]:
    steps = max(round(line.shape[1] * stretch / STEP), 2)
    method = cv2.INTER_AREA if stretch < 1 else cv2.INTER_LINEAR
    chances = models.run("rec", cv2.resize(line, (steps * STEP, HEIGHT), interpolation=method))
    classes = chances.argmax(axis=1)
    alphabet = models.alphabet()
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    best = np.maximum.reduceat(chances[np.arange(len(classes)), classes], starts).tolist()
    spaces = np.maximum.reduceat(chances[:, -1], starts).tolist()
    middles = (starts + np.append(starts[1:], len(classes))) / 2 / steps
    glyphs, space = [], 0.0
    for index, found in enumerate(classes[starts].tolist()):
        text = alphabet[found]
        if text.strip():
            glyphs.append(Glyph(text[0], float(middles[index]), best[index], space))
            space = 0.0
        else:
            space = max(space, 1.0 if text else spaces[index])
    return glyphs


class LineReader:
    """Reads one page's lines, narrowing each as far as the last few long ones would have borne."""

    def __init__(self) -> None:
        self._pitches: deque[float] = deque(maxlen=RECENT)

    def read(self, grey: Pixels, strip: Strip) -> list[Glyph]:
        whole = strip.cut(grey, HEIGHT)
        kept = _kept_columns(whole)
        long = len(kept) > LONG
        glyphs = _read(whole[:, kept], self._narrowing() if long else 1.0)
        if long and glyphs:
            self._pitches.append(len(kept) / len(glyphs))
        places = np.append(kept, kept[-1] + 1) / whole.shape[1]
        moved = np.interp([g.at for g in glyphs], np.linspace(0, 1, len(places)), places).tolist()
        return [replace(glyph, at=at) for glyph, at in zip(glyphs, moved, strict=True)]

    def _narrowing(self) -> float:
        stretch = max(PITCH / median(self._pitches or [PITCH]), NARROWEST)
        return stretch if stretch < WORTHWHILE else 1.0


def read_strip(grey: Pixels, strip: Strip) -> list[Glyph]:
    """One line by itself, at its own width."""
    return LineReader().read(grey, strip)


def _kept_columns(line: Pixels) -> Pixels:
    spread = np.ptp(line[4:-4], axis=0)
    inked = np.flatnonzero(spread >= spread.min() + PAPER * np.ptp(spread))
    near = np.zeros((1, line.shape[1]), np.uint8)
    near[0, inked] = 1
    kept = np.flatnonzero(cv2.dilate(near, np.ones((1, BLANK + 1), np.uint8)))
    return np.asarray(kept[(inked[0] - MARGIN <= kept) & (kept <= inked[-1] + MARGIN)])


def _read(line: Pixels, stretch: float) -> list[Glyph]:
    glyphs = recognise(line, stretch)
    steps = line.shape[1] * stretch / STEP
    digits = _digit_steps(glyphs, steps)
    if stretch < 1:
        roomy = len(digits) > 2 and min(digits) > CROWDED - 0.1 and mean(digits) >= ROOMY
        holds = (
            steps >= CROWDED * len(glyphs)
            and _is_settled(glyphs)
            and (roomy or _figures_hold(line, glyphs))
        )
        return glyphs if holds else _read(line, 1)
    condensed = len(digits) > 1 and mean(digits) < CROWDED
    if condensed and _has_room_for_a_digit(glyphs, steps):
        return recognise(line, WIDER)
    if _is_settled(glyphs) or mean_confidence(glyphs) < PROMISING:
        return glyphs
    return _better(glyphs, recognise(line, WIDER))


def _is_settled(glyphs: list[Glyph]) -> bool:
    return all(glyph.confidence >= SETTLED for glyph in glyphs if glyph.text.isalnum())


def _digit_steps(glyphs: list[Glyph], steps: float) -> list[float]:
    """The distances between unequal digits, which cannot have merged."""
    return [
        (after.at - glyph.at) * steps
        for glyph, after in pairwise(glyphs)
        if (glyph.text + after.text).isdigit() and glyph.text != after.text and after.space < 0.5
    ]


def _has_room_for_a_digit(glyphs: list[Glyph], steps: float) -> bool:
    """Two that were read as one leave a hole beside it."""
    ends = [Glyph(".", at, 1, 0) for at in (0, 1)]
    return any(
        (after.at - glyph.at) * steps > HOLE and after.space < 0.5
        for glyph, after in pairwise([ends[0], *glyphs, ends[1]])
        if re.fullmatch(r"\d[\d.,]|[.,]\d", glyph.text + after.text)
    )


def _figures_hold(line: Pixels, glyphs: list[Glyph]) -> bool:
    """Whether each number reads the same at its own width, cut out with its neighbours."""
    numbers = list(_FIGURES.finditer("".join(glyph.text for glyph in glyphs)))
    places = [0, *(round(glyph.at * line.shape[1]) for glyph in glyphs), line.shape[1]]
    cuts = [line[:, places[found.start()] : places[found.end() + 1] + 1] for found in numbers]
    return sum(cut.shape[1] for cut in cuts) < MOSTLY_FIGURES * line.shape[1] and all(
        found[0] in _FIGURES.findall("".join(glyph.text for glyph in recognise(cut)))
        for found, cut in zip(numbers, cuts, strict=True)
    )


def _better(one: list[Glyph], other: list[Glyph]) -> list[Glyph]:
    worse, better = sorted((one, other), key=weight)
    matcher = SequenceMatcher(None, [g.text for g in better], [g.text for g in worse], False)
    agreed = {a + offset for a, _, size in matcher.get_matching_blocks() for offset in range(size)}
    return [
        glyph if index in agreed else replace(glyph, confidence=min(glyph.confidence, DISPUTED))
        for index, glyph in enumerate(better)
    ]


def mean_confidence(glyphs: list[Glyph]) -> float:
    return sum(glyph.confidence for glyph in glyphs) / len(glyphs) if glyphs else 0.0


def weight(glyphs: list[Glyph]) -> float:
    """For choosing between two readings: sure characters count for, and unsure ones against."""
    return sum(glyph.confidence**4 - 0.5 for glyph in glyphs)
