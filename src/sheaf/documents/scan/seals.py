"""Red seals, lifted off the text beneath them."""

import cv2
import numpy as np
from msgspec.structs import replace
from PIL import Image

from sheaf.documents.model import Word
from sheaf.documents.scan.ink import block, marks
from sheaf.documents.scan.models import Pixels

STEP = 2  # Seals are looked for in every second pixel.
RED = 35  # How far red must stand above green and blue, beyond the paper's own tint.
SIDES = 0.04, 0.45  # A seal's sides, as parts of the page's mean side.
OBLONG = 4.4  # An oval seal may be cut in half by a rule.
TRACE = 0.45  # A mark that kept less than this share of its ink was red.
TRACE_LENGTH = 2  # Characters. Longer red text is print, not what is left of a seal.
DOUBTFUL = 0.5
COVERED = 0.85  # A word that kept less lay under the seal,
DISTRUST = 4  # where the network is too sure: its confidence is raised to this power.
MARGIN = 0.08  # Of a seal's size, around it, for the part of its ring that was taken for a rule.
SMALLEST = 64  # Pixels. A smaller image has no room for one.


def without_seals(image: Image.Image, grey: Pixels) -> Pixels | None:
    """Red ink is as bright as paper in the red channel, and black or blue text stays dark.

    None if there is no seal. Red text elsewhere on the page is left as it is.
    """
    if image.mode == "L" or min(image.size) < SMALLEST:
        return None
    small = image.resize((image.width // STEP, image.height // STEP), Image.Resampling.NEAREST)
    red, green, blue = map(np.asarray, small.split())
    redness = cv2.subtract(red, cv2.max(green, blue))
    mask: Pixels = (redness > RED + min(np.median(redness[::8, ::8]), 100)).view(np.uint8)
    if np.count_nonzero(mask) < 100:
        return None
    side = np.sqrt(mask.size)
    # A form's red rules would tie a seal to the whole page.
    for shape in block(side / 8, 1), block(1, side / 8):
        straight = cv2.morphologyEx(cv2.dilate(mask, block(3, 3)), cv2.MORPH_OPEN, shape)
        mask = cv2.subtract(mask, straight)
    lifted, colour = None, np.asarray(image)
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, block(side / 100, side / 100))
    for x, y, width, height in marks(joined).tolist():
        shorter, longer = sorted((width, height))
        if SIDES[0] * side < shorter < SIDES[1] * side and longer < OBLONG * shorter:
            more = int(MARGIN * shorter) + 2
            rows = slice(max(y - more, 0) * STEP, (y + height + more) * STEP)
            columns = slice(max(x - more, 0) * STEP, (x + width + more) * STEP)
            lifted = grey.copy() if lifted is None else lifted
            lifted[rows, columns] = _lifted(colour[rows, columns], grey[rows, columns])
    return lifted


def _lifted(colour: Pixels, grey: Pixels) -> Pixels:
    """Real seal ink also dims the red channel a little, in step with how red it is."""
    red = colour[..., 0].astype(np.float32)
    redness = np.maximum(red - colour[..., 1:].max(axis=2), 0)
    paper = float(np.percentile(grey, 80))
    strong = redness > max(0.6 * float(np.percentile(redness, 99)), 1)
    dimming = np.median((paper - red[strong]) / redness[strong]) if strong.any() else 0
    lifted: Pixels = np.minimum(red + redness * np.clip(dimming, 0, 1), paper)
    return lifted.astype(np.uint8)


def without_traces(words: list[Word], lifted: Pixels, sealed: Pixels) -> list[Word]:
    """Drop what is left of a seal where it reads as a letter, and doubt what lay under one."""
    kept = []
    for word in words:
        area = np.s_[max(int(word.top), 0) : int(word.bottom), max(int(word.x0), 0) : int(word.x1)]
        left = _ink_left(lifted[area], sealed[area])
        if left < TRACE and len(word.text) <= TRACE_LENGTH:
            # It may also be a short red label, or a lone figure under the seal.
            if word.text.isdigit() or not word.text.isascii():
                kept.append(replace(word, confidence=min(word.confidence, DOUBTFUL)))
        elif left < COVERED:
            kept.append(replace(word, confidence=round(word.confidence**DISTRUST, 3)))
        else:
            kept.append(word)
    return kept


def _ink_left(lifted: Pixels, sealed: Pixels) -> float:
    if np.array_equal(lifted, sealed):
        return 1.0
    paper = float(np.percentile(lifted, 80))
    after, before = (float(np.maximum(paper - each, 0).sum()) for each in (lifted, sealed))
    return after / max(before, 1)
