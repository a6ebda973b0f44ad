"""The characters in one line of pixels, each with its place and how sure it is."""

from dataclasses import dataclass

import numpy as np

from sheaf.documents.scan import models
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.models import Pixels

HEIGHT = 48  # What the network takes.
STEP = 8  # It reads one class for this many pixels.
SQUEEZE = 1.0  # Lines are narrowed by this, which saves time in proportion.
PADDING = 8  # Pixels after the line, without which its last character may be lost.


@dataclass(frozen=True)
class Glyph:
    text: str
    at: float  # Its middle, as a part of the line's length.
    confidence: float
    space: float  # The chance that a space comes before it.


def recognise(line: Pixels) -> list[Glyph]:
    width = line.shape[1]
    padded = np.full((HEIGHT, -(-(width + PADDING) // STEP) * STEP), 127, np.uint8)
    padded[:, :width] = line
    chances = models.run("rec", padded)
    classes = chances.argmax(axis=1)
    alphabet = models.alphabet()
    starts = np.flatnonzero(np.diff(classes, prepend=-1))
    best = np.maximum.reduceat(chances[np.arange(len(classes)), classes], starts).tolist()
    spaces = np.maximum.reduceat(chances[:, -1], starts).tolist()
    middles = (starts + np.append(starts[1:], len(classes))) / 2 * STEP / width
    glyphs, space = [], 0.0
    for index, found in enumerate(classes[starts].tolist()):
        text = alphabet[found]
        if text.strip():
            glyphs.append(Glyph(text, float(middles[index]), best[index], space))
            space = 0.0
        else:
            space = max(space, 1.0 if text else spaces[index])
    return glyphs


def read_strip(grey: Pixels, strip: Strip, stretch: float | None = None) -> list[Glyph]:
    return recognise(strip.cut(grey, HEIGHT, stretch or SQUEEZE))


def mean_confidence(glyphs: list[Glyph]) -> float:
    return sum(glyph.confidence for glyph in glyphs) / len(glyphs) if glyphs else 0.0


def weight(glyphs: list[Glyph]) -> float:
    """For choosing between two readings: sure characters count for, and unsure ones against."""
    return sum(glyph.confidence**4 - 0.5 for glyph in glyphs)
