"""Small marks that line detection passes over: a lone "1" in a column, or a faint minus."""

import re

import cv2
import numpy as np
from msgspec.structs import replace

from sheaf.documents.model import Word
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.ink import Ink, block, marks
from sheaf.documents.scan.models import Pixels

# Lengths are in ems.
HEIGHTS = 0.5, 1.5  # Of a stray character.
MOST_STRAYS = 60  # More are a picture or dirt.
DASH_LENGTHS = 0.18, 0.8
DASH_THICKNESS = 0.22
DASH_REACH = 0.55  # From the number.
DASH_DARKNESS = 0.1  # Of 1, and well above the paper's grain.
DOUBTFUL = 0.5  # The confidence of a number whose minus only this found.

_NUMBER = re.compile(r"[¥￥$€£]?\d[\d,.]*%?")


def stray_strips(ink: Ink, strips: list[Strip], words: list[Word]) -> list[Strip]:
    """Marks the size of a character, outside every line but level with some word."""
    if not words:
        return []
    em = float(np.median([word.size for word in words]))
    mask = ink.mask.copy()
    for strip in strips:
        cv2.fillConvexPoly(mask, strip.corners().astype(np.int32), (0,))
    middles = np.array([(word.top + word.bottom) / 2 for word in words])
    found = []
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, block(em / 2, em / 5))
    for x, y, width, height in marks(joined).tolist():
        if (
            HEIGHTS[0] * em < height < HEIGHTS[1] * em
            and em / 12 < width < 12 * em
            and joined[y : y + height, x : x + width].mean() > 0.15
            and np.abs(middles - y - height / 2).min() < 0.4 * em
        ):
            found.append(Strip(x + width / 2, y + height / 2, width + 0.8 * em, height + 0.6 * em))
    return found if len(found) <= MOST_STRAYS else []


def with_faint_minus(words: list[Word], ink: Ink) -> list[Word]:
    boxes = np.array([(word.x0, word.top, word.x1, word.bottom) for word in words]).reshape(-1, 4)
    result = []
    for word in words:
        y = (word.top + word.bottom) / 2
        crowded = (
            (boxes[:, 0] < word.x0)
            & (word.x0 - 1.2 * word.size < boxes[:, 2])
            & (boxes[:, 1] < y)
            & (y < boxes[:, 3])
        )
        if _NUMBER.fullmatch(word.text) and not crowded.any():
            x0 = _dash_before(word, ink.darkness)
            if x0 is not None:
                confidence = min(word.confidence, DOUBTFUL)
                word = replace(word, text="-" + word.text, x0=x0, confidence=confidence)
        result.append(word)
    return result


def _dash_before(word: Word, darkness: Pixels) -> float | None:
    """Where it begins. It must be alone there, or it is part of a dashed line or of dirt."""
    em = word.size
    left = max(int(word.x0 - 1.8 * em), 0)
    rows = slice(max(int(word.top + 0.15 * em), 0), max(int(word.bottom - 0.25 * em), 0))
    patch = darkness[rows, left : max(int(word.x0 + 0.7 * em), 0)]
    if min(patch.shape) < 4:
        return None
    patch = cv2.blur(patch, (3, 1))
    level = max(DASH_DARKNESS * 255, 4 * float(np.median(patch)))
    found = marks((patch > level).view(np.uint8))
    before = found[(found[:, 0] + left < word.x0 + 0.1 * em) & (found[:, 2] * found[:, 3] > 2)]
    before = before[(before[:, 3] < 0.4 * em) | (before[:, 0] + left < word.x0 - 0.25 * em)]
    if len(before) != 1:
        return None
    x, y, width, height = before[0].tolist()
    is_dash = (
        DASH_LENGTHS[0] * em < width < DASH_LENGTHS[1] * em
        and height <= min(DASH_THICKNESS * em + 1, width / 1.7)
        and 0.3 < (y + height / 2) / len(patch) < 0.85
        and word.x0 - (left + x + width) < DASH_REACH * em
    )
    return float(left + x) if is_dash else None
