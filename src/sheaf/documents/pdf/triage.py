"""The identify stage for one PDF page: is its text layer to be believed, and is it all there?"""

import re
from collections.abc import Callable

import numpy as np

from sheaf.documents.model import RawPage, Word
from sheaf.documents.pdf.calls import Floats
from sheaf.documents.pdf.frame import contains
from sheaf.records.value import Box

GARBLED = 0.25  # The share of impossible characters in a broken text layer.
RARE = 0.4  # Or of rare Chinese characters,
GIBBERISH = 0.45  # or of words that no language has.
FEW_CHARACTERS = 20  # Too few to judge.
# Shares of the page that pictures cover.
SCAN_COVER = 0.7  # They are the page.
PASTED_COVER = 0.3  # They may hold its real content.
LONE_PICTURE_COVER = 0.02  # On a page with no text, all but an icon may.
CAPTION = 60  # A page with fewer characters says next to nothing itself.
STAMP_CHARACTERS = 200  # A scanner app's watermark or a filing stamp has fewer.
OUTLINED_CURVES = 60  # On a page with next to no text, this many shapes may be letters.
PAPER = 0.6  # A picture of a document has at least this share of one light tone,
LINES = 6  # and this many lines,
LINE_HEIGHTS = 3, 20  # each between these heights in points
STROKES = 14  # and crossing this many strokes.

# Private, control and replacement characters, and blocks that office documents don't use in bulk.
_IMPOSSIBLE = re.compile(
    "[\x7f-\x9f\u0180-\u036f\u0700-\u08ff\u1400-\u1dff\u3400-\u4dbf\ua000-\uabff\ue000-\uf8ff\ufffd]"
)
_LATIN_1 = re.compile("[\xa1-\xff]")
_HAN = re.compile("[\u4e00-\u9fff]")
_LETTERS = re.compile("[A-Za-z]{4,}")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_ODD_CASE = re.compile("[a-z][A-Z]+[a-z]*[A-Z]|[A-Z]{2}[a-z]+[A-Z]")
_ODD_SIGN = re.compile(r"[!\"#$%&'*+;<=>?@\[\\\]^`{|}~]")
_FIGURE = re.compile(r"Fig\.|Figure|FIGURE|Chart|Graph|图|图表?\d.*")
_SAMPLE = 1500


def is_garbled(words: list[str], unmapped: Callable[[], float]) -> bool:
    """`unmapped` gives the share of characters whose font does not say what they are."""
    text = " ".join(words[:: len(words) // 300 + 1])[:_SAMPLE]
    count = len(text) - text.count(" ")
    if count < FEW_CHARACTERS:
        return count > 0 and len(_IMPOSSIBLE.findall(text)) > count / 2
    if not text.isascii():
        if len(_IMPOSSIBLE.findall(text)) > GARBLED * count:
            return True
        if len(_LATIN_1.findall(text)) > 2 * GARBLED * count:
            return True
        han = "".join(_HAN.findall(text))
        if len(han) >= FEW_CHARACTERS:
            return _rare_share(han) > RARE
    # A font with no map is often in plain ASCII order, so it only lowers the bar.
    gibberish = _gibberish(text, count)
    return gibberish > GIBBERISH or (gibberish > GIBBERISH / 2 and unmapped() > 0.5)


def _rare_share(han: str) -> float:
    """Real text keeps to the first level of GB 2312, Big5 or JIS: a fifth of all ideographs."""
    levels = ("gb2312", 0xB0, 0xD7), ("big5", 0xA4, 0xC6), ("euc_jp", 0xB0, 0xCF)
    common = 0
    for encoding, low, high in levels:
        leads = np.frombuffer(han.encode(encoding, "ignore"), np.uint8)[::2]
        common = max(common, int(((low <= leads) & (leads <= high)).sum()))
        if common > 0.9 * len(han):
            break
    return 1 - common / len(han)


def _gibberish(text: str, count: int) -> float:
    """Shifted glyph numbers come out as stray signs, and as words with no vowel or mixed case."""
    found = _ODD_SIGN.findall(text)
    signs = len(found) / count if len(set(found)) > 6 else 0
    runs = _LETTERS.findall(text)
    if len(runs) < 8:
        return 2 * signs
    odd = sum(
        not (run.isupper() or _VOWEL.search(run)) or bool(_ODD_CASE.search(run)) for run in runs
    )
    letters = "".join(runs).lower()
    rare = sum(map(letters.count, "qxzjkvw")) / len(letters)
    vowels = sum(map(letters.count, "aeiouy")) / len(letters)
    return max(2 * signs, odd / len(runs), 2 * rare if vowels < 0.25 else 0)


def needs_ocr(
    page: RawPage, pictures: Floats, curves: int, draw: Callable[[Box], np.ndarray]
) -> bool:
    """Whether pictures or outlines hold text that the page's words lack."""
    covers = (pictures[:, 2:] - pictures[:, :2]).prod(axis=1) / (page.width * page.height)
    cover = covers.sum()
    if len(page.words) > CAPTION and cover < PASTED_COVER:
        return False
    characters = sum(len(word.text) for word in page.words)
    if characters < CAPTION:
        least = PASTED_COVER / 2 if characters else LONE_PICTURE_COVER
        return bool(curves > OUTLINED_CURVES or cover > least)
    if cover < PASTED_COVER:
        return False
    boxes = np.array([(word.x0, word.top, word.x1, word.bottom) for word in page.words])
    if contains(pictures, boxes).any(axis=0).mean() * characters > STAMP_CHARACTERS:
        return False  # They are the text's backdrop.
    if cover > SCAN_COVER and characters < STAMP_CHARACTERS:
        return True
    largest = Box(*pictures[covers.argmax()].tolist())
    if any(_is_caption(word, largest) for word in page.words):
        return False
    grey = draw(largest)
    return _looks_written(grey) or _looks_written(grey.T)


def _is_caption(word: Word, picture: Box) -> bool:
    distance = min(abs(word.top - picture.bottom), abs(picture.top - word.bottom))
    return distance < 3 * word.size and _FIGURE.fullmatch(word.text) is not None


def _looks_written(grey: np.ndarray) -> bool:
    """A pasted scan has lines of strokes on paper. A photograph or a chart does not."""
    paper = float(np.median(grey))
    if paper < 150 or (np.abs(grey - paper) < 30).mean() < PAPER:
        return False
    busy = np.diff(grey < 0.8 * paper, axis=1).sum(axis=1) >= 2 * STROKES
    edges = np.flatnonzero(np.diff(busy, prepend=False, append=False))
    heights = edges[1::2] - edges[::2]
    lines = heights[(LINE_HEIGHTS[0] <= heights) & (heights <= LINE_HEIGHTS[1])]
    return bool(len(lines) >= LINES and lines.sum() > 0.7 * heights.sum())
