"""What is ink and what is paper, whatever the lighting."""

from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np

from sheaf.documents.scan.models import Pixels

INK = 0.22  # Darker than the paper around it by this share.
DARKEST_PAPER = (64,) * 4  # On a darker ground, grain would pass for ink.
STROKE = 130  # No stroke of a letter is thicker than the page's side divided by this.
SMALL_TEXT = 30  # The percentile of glyph heights that detection must still resolve.


def block(width: float, height: float) -> Pixels:
    """A rectangle with odd sides, so that it has a centre."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


@dataclass(frozen=True)
class Ink:
    darkness: Pixels  # From 0 (paper) to 255.
    mask: Pixels

    @classmethod
    def of(cls, grey: Pixels) -> "Ink":
        side = max(np.sqrt(grey.size) / STROKE, 9)
        half = cv2.resize(
            grey, [-(-n // 2) for n in grey.shape[::-1]], interpolation=cv2.INTER_LINEAR
        )
        closed = cv2.morphologyEx(half, cv2.MORPH_CLOSE, block(side / 2, side / 2))
        paper = cv2.resize(closed, grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
        darkness = cv2.divide(cv2.subtract(paper, grey), cv2.max(paper, DARKEST_PAPER), scale=255)
        return cls(darkness, (darkness > INK * 255).view(np.uint8))


def marks(mask: Pixels) -> Pixels:
    """Rows of x, y, width and height, for each connected mark."""
    outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = compress(outlines, nesting[0, :, 3] < 0) if outlines else ()
    return np.array(list(map(cv2.boundingRect, outer)), int).reshape(-1, 4)


def survey(mask: Pixels) -> tuple[float, tuple[slice, slice]] | None:
    """The height of the page's smaller glyphs, and the part of it that has any. None if blank."""
    x, y, width, height = marks(mask).T
    longer = np.maximum(width, height)
    glyph = (longer >= 6) & (longer < max(mask.shape) / 3) & (width * height >= 24)
    if not glyph.any():
        return None
    x, y, width, height, longer = (a[glyph] for a in (x, y, width, height, longer))
    # Weighted by size, so that specks and the loose strokes of Chinese characters count little.
    sizes = np.sort(longer[np.minimum(width, height) > longer / 4])
    if not len(sizes):
        sizes = np.sort(longer)
    weights = np.minimum(sizes, 3 * np.median(sizes)).cumsum()
    size = float(sizes[np.searchsorted(weights, weights[-1] * SMALL_TEXT / 100)])
    margin = int(2 * size) + 8
    rows = slice(max(int(y.min()) - margin, 0), int((y + height).max()) + margin)
    return size, (rows, slice(max(int(x.min()) - margin, 0), int((x + width).max()) + margin))
