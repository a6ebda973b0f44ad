"""The characters in one line of pixels, each with its place and how sure it is.

Time goes with width, so blank stretches are shortened and long lines are narrowed. Narrowing can
make "1000" read as "100", with full confidence, so its figures are read again at their own width.
"""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import cv2
import numpy as np

from sheaf.documents.scan import models
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.models import Pixels

HEIGHT = 48  # What the network takes.
STEP = 8  # It reads one class for this many pixels.
MARGIN = 11  # The most blank pixels kept at each end of a line,
BLANK = 26  # and between its words.
PAPER = 0.14  # A column is blank if it varies by less than this share of the line's contrast.
LONG = 6 * HEIGHT  # A shorter line is often all figures, and so is not narrowed.
NARROW = 0.68
MOSTLY_FIGURES = 0.7  # With figures over this share of it, the whole line is read again.
SETTLED = 0.6  # A line with a character less sure than this is read again too.
LEGIBLE = 0.5  # A line whose characters average less is a picture or dirt.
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


def read_strip(grey: Pixels, strip: Strip) -> list[Glyph]:
    line = strip.cut(grey, HEIGHT)
    kept = _kept_columns(line)
    places = np.append(kept, kept[-1] + 1) / line.shape[1]
    steps = np.linspace(0, 1, len(places))
    glyphs = _read(line[:, kept])
    moved = np.interp([glyph.at for glyph in glyphs], steps, places).tolist()
    return [replace(glyph, at=at) for glyph, at in zip(glyphs, moved, strict=True)]


def _kept_columns(line: Pixels) -> Pixels:
    spread = np.ptp(line[4:-4], axis=0)
    inked = np.flatnonzero(spread >= spread.min() + PAPER * np.ptp(spread))
    near = np.zeros((1, line.shape[1]), np.uint8)
    near[0, inked] = 1
    kept = np.flatnonzero(cv2.dilate(near, np.ones((1, BLANK + 1), np.uint8)))
    return kept[(inked[0] - MARGIN <= kept) & (kept <= inked[-1] + MARGIN)]


def _read(line: Pixels) -> list[Glyph]:
    stretch = NARROW if line.shape[1] > LONG else 1.0
    glyphs = recognise(line, stretch)
    if stretch < 1 and not (_is_settled(glyphs) and _figures_hold(line, glyphs)):
        return recognise(line)
    if _is_settled(glyphs) or mean_confidence(glyphs) < LEGIBLE:
        return glyphs
    return _better(glyphs, recognise(line, WIDER))


def _is_settled(glyphs: list[Glyph]) -> bool:
    return all(glyph.confidence >= SETTLED for glyph in glyphs if glyph.text.isalnum())


def _figures_hold(line: Pixels, glyphs: list[Glyph]) -> bool:
    """Whether each number reads the same at its own width, cut out with its neighbours."""
    numbers = list(_FIGURES.finditer("".join(glyph.text for glyph in glyphs)))
    places = [0, *(round(glyph.at * line.shape[1]) for glyph in glyphs), line.shape[1]]
    cuts = [line[:, places[found.start()] : places[found.end() + 1] + 1] for found in numbers]
    if sum(cut.shape[1] for cut in cuts) > MOSTLY_FIGURES * line.shape[1]:
        return False
    for found, cut in zip(numbers, cuts, strict=True):
        again = _FIGURES.findall("".join(glyph.text for glyph in recognise(cut)))
        if found[0] not in again:
            return False
    return True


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
