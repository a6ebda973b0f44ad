"""The words of an upright scan, line by line. All in pixels."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from sheaf.documents.characters import is_wide
from sheaf.documents.model import Word
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.ink import Ink
from sheaf.documents.scan.models import Pixels
from sheaf.documents.scan.recognise import LineReader, mean_confidence, read_strip, weight
from sheaf.documents.scan.seals import without_traces
from sheaf.documents.scan.strays import stray_strips, with_faint_minus
from sheaf.documents.scan.words import split_line, word_of

LEGIBLE = 0.5  # A line whose characters average less is a picture or dirt.
LEGIBLE_STRAY = 0.85  # A mark that detection passed over must be read more surely.
TALL = 1.5  # Text runs down a strip this much taller than it is wide.
SAME_SIZE = 0.16  # A word this near the page's usual size has that size.
SURE_MARK = 0.95  # A dot that stands alone and is read less surely is dirt.

_SPECKS = frozenset("·.,'`、。‘’")


def read_words(
    grey: Pixels, sealed: Pixels | None, strips: list[Strip], rules: Pixels, unit: float
) -> list[Word]:
    """`sealed` is the image before its seals were lifted, and `unit` a usual strip's height."""
    down = rules[rules[:, 0] == rules[:, 2]]
    words: list[Word] = []
    reader = LineReader()
    for strip in strips:
        if strip.height > TALL * max(strip.width, unit):
            words += _column(grey, strip, unit)
            continue
        glyphs = reader.read(grey, strip)
        source = grey
        if sealed is not None and not np.array_equal(strip.cut(grey, 8), strip.cut(sealed, 8)):
            # Red print under a seal fades with it.
            other = read_strip(sealed, strip)
            if weight(other) > weight(glyphs) + 0.5:
                glyphs, source = other, sealed
        if mean_confidence(glyphs) >= LEGIBLE:
            dividers = down[(down[:, 1] < strip.y) & (strip.y < down[:, 3]), 0].tolist()
            words += split_line(glyphs, strip, source, dividers)
    ink = Ink.of(grey)
    for strip in stray_strips(ink, strips, words):
        glyphs = read_strip(grey, strip)
        if mean_confidence(glyphs) >= LEGIBLE_STRAY and any(g.text.isalnum() for g in glyphs):
            words += split_line(glyphs, strip, grey, [])
    words = [w for w in words if w.text not in _SPECKS or w.confidence > SURE_MARK]
    if sealed is not None:
        words = without_traces(words, grey, sealed)
    return with_faint_minus(_one_body_size(words), ink)


def _one_body_size(words: list[Word]) -> list[Word]:
    """Sizes measured from ink vary with the letters, though most of a page is set in one."""
    if not words:
        return words
    body = float(np.median([word.size for word in words for _ in word.text]))
    evened = []
    for word in words:
        if abs(word.size - body) < SAME_SIZE * body:
            baseline = word.bottom - 0.2 * word.size
            word = structs.replace(
                word, size=body, top=baseline - 0.8 * body, bottom=baseline + 0.2 * body
            )
        evened.append(word)
    return evened


def _column(grey: Pixels, strip: Strip, unit: float) -> list[Word]:
    """A vertical Chinese label, sideways text, or short figures that were found as one."""
    turned = replace(strip, width=strip.height, height=strip.width, angle=strip.angle + np.pi / 2)
    glyphs = read_strip(grey, turned)
    x0, x1 = strip.x - 0.38 * strip.width, strip.x + 0.38 * strip.width
    top, em = strip.y - strip.height / 2, x1 - x0
    if mean_confidence(glyphs) >= LEGIBLE_STRAY and all(is_wide(g.text) for g in glyphs):
        tops = [top + glyph.at * strip.height - em / 2 for glyph in glyphs]
        return [word_of([g], x0, y, x1, y + em, em) for g, y in zip(glyphs, tops, strict=True)]
    stacked = [(read_strip(grey, part), part) for part in _stacked(grey, strip, unit)]
    upward = read_strip(grey, replace(turned, angle=strip.angle - np.pi / 2))
    glyphs = max(glyphs, upward, key=weight)
    if sum(weight(each) for each, _ in stacked) >= weight(glyphs):
        legible = [(each, part) for each, part in stacked if mean_confidence(each) >= LEGIBLE]
        return [word for each, part in legible for word in split_line(each, part, grey, [])]
    if mean_confidence(glyphs) < LEGIBLE_STRAY:
        return []
    return [word_of(glyphs, x0, top, x1, top + strip.height, em)]


def _stacked(grey: Pixels, strip: Strip, unit: float) -> list[Strip]:
    """The strip cut at its blank rows."""
    patch = strip.cut(grey, round(strip.height))
    inked = patch.min(axis=1) < (int(patch.min()) + int(np.median(patch))) / 2
    runs = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    top = strip.y - strip.height / 2
    return [
        Strip(strip.x, top + (start + stop) / 2, strip.width, (stop - start) * 1.4)
        for start, stop in runs.tolist()
        if 0.3 * unit < stop - start < 2 * unit
    ]
