"""Words from a PDF page's characters."""

import ctypes
import re
from dataclasses import dataclass, replace
from itertools import compress, repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from sheaf.documents.characters import plain
from sheaf.documents.model import Word
from sheaf.documents.pdf import calls
from sheaf.documents.pdf.calls import Floats, Indexes, Mask
from sheaf.documents.pdf.frame import Frame, spans

# All as parts of the characters' height.
GAP = 0.4  # Wider than letter spacing. PDFium itself puts a space in most narrower word gaps.
TOUCHING = 0.08  # A space that PDFium made up between characters this close is not one.
SHIFT = 0.25  # Off the line by more: a superscript, or the next line.
OVERPRINT = 0.12  # The same text again within this distance fakes bold.
ASCENT = 0.8  # Fonts state wild heights, so a word's box is one size tall, around its baseline.
UPRIGHT = 0.05  # The slope up to which text is level.

_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-medi\b|[-,]bd", re.IGNORECASE)
_FORCE_BOLD = 1 << 18
_FILL_AND_STROKE = 2
_LINE_END_HYPHENS = (0x02, 0xAD, 0xFFFE)
_IS_SPACE = np.zeros(0x3002, bool)
_IS_SPACE[[9, 10, 11, 12, 13, 32, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000]] = True


@dataclass(frozen=True)
class Words:
    """Parallel arrays, so that they can be filtered without a loop."""

    texts: list[str]
    boxes: Floats
    sizes: Floats
    bold: Mask
    handles: Indexes  # Of the text object that each begins in.
    firsts: Indexes  # Of the character that each begins with.

    def only(self, keep: Mask) -> "Words":
        if keep.all():
            return self
        arrays: tuple[Any, ...] = self.boxes, self.sizes, self.bold, self.handles, self.firsts
        return Words(list(compress(self.texts, keep.tolist())), *(a[keep] for a in arrays))

    def built(self) -> tuple[Word, ...]:
        columns = *self.boxes.round(2).T.tolist(), self.sizes.round(2).tolist(), self.bold.tolist()
        return tuple(map(Word, self.texts, *columns))


class TextLayer:
    def __init__(self, text_page: Any) -> None:
        self._handle = calls.address(text_page)
        self.count = max(pdfium.FPDFText_CountChars(text_page), 0)
        units = np.zeros(self.count + 1, np.uint16)
        pointer = units.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
        # The bulk call leaves out what it cannot map, which would put text and boxes out of step.
        if pdfium.FPDFText_GetText(text_page, 0, self.count, pointer) == self.count + 1:
            self._codes = units[:-1].astype(np.uint32)
        else:
            codes = map(calls.char_code, repeat(self._handle), range(self.count))
            self._codes = np.fromiter(codes, np.uint32, self.count)
        self._is_space = _IS_SPACE[np.minimum(self._codes, len(_IS_SPACE) - 1)]
        self._inked = np.flatnonzero(~self._is_space)

    @property
    def empty(self) -> bool:
        return not len(self._inked)

    def _sample(self) -> list[int]:
        sample: list[int] = self._inked[:: len(self._inked) // 40 + 1].tolist()
        return sample

    def _matrices(self, characters: list[int]) -> Floats:
        shape = len(characters), 6
        return calls.fill(calls.char_matrix, shape, repeat(self._handle), characters)

    def turns(self, stored: int) -> int:
        """The quarter turns that make most of the text level."""
        matrices = self._matrices(self._sample())
        quarters = np.rint(np.arctan2(matrices[:, 1], matrices[:, 0]) / (np.pi / 2)).astype(int)
        votes = np.bincount(quarters % 4, minlength=4)
        return int(votes.argmax()) if votes.max() > 2 * votes[stored] else stored

    def unmapped(self) -> float:
        """The share of characters whose font does not say what they are."""
        sample = self._sample()
        return list(map(calls.char_unmapped, repeat(self._handle), sample)).count(1) / len(sample)

    def words(self, frame: Frame, suspects: Indexes) -> Words:
        """No word runs into or out of one of `suspects`, the text objects that may be hidden."""
        inked, handle = self._inked, self._handle
        corners = calls.fill(calls.char_box, (len(inked), 4), repeat(handle), inked.tolist())
        boxes = frame.boxes(corners)
        begins = self._begins(boxes)
        if len(suspects):
            owners = np.array([calls.char_object(handle, i) or 0 for i in inked.tolist()])
            begins[1:] |= np.diff(np.isin(owners, suspects))
        starts = np.flatnonzero(begins)
        firsts = inked[starts]
        handles = np.array(
            [h or 0 for h in map(calls.char_object, repeat(handle), firsts.tolist())]
        )
        unique, first, of_word = np.unique(handles, return_index=True, return_inverse=True)
        sizes, baselines = self._metrics(firsts[first].tolist(), frame)
        boxes, sizes = _settle(spans(boxes, starts), sizes[of_word], baselines[of_word])
        texts = _spell(self._codes[inked], begins)
        words = Words(texts, boxes, sizes, _bold(unique.tolist())[of_word], handles, firsts)
        if "" in texts:
            words = words.only(np.array(list(map(bool, texts))))
        return _without_overprint(words)

    def _begins(self, boxes: Floats) -> Mask:
        """Which characters begin a word."""
        x0, top, x1, bottom = boxes.T
        heights = bottom - top
        height = np.maximum(heights[1:], heights[:-1])
        gap = x0[1:] - x1[:-1]
        spaced = np.diff(self._inked) > 1
        # PDFium breaks the line after each character of text that it takes for sideways.
        made_up = (self._codes[self._inked[1:] - 1] == 10) & (np.abs(gap) < TOUCHING * height)
        apart = (
            (spaced & ~made_up)
            | (gap > GAP * height)
            | (x0[1:] < x0[:-1] - OVERPRINT * height)
            | (np.abs(np.diff(top + bottom)) > 2 * SHIFT * height)
            | (np.minimum(heights[1:], heights[:-1]) < 0.4 * height)
        )
        # Sideways text, such as an axis title, runs up or down a column of equal boxes.
        stacked = (
            ~spaced
            & (np.abs(np.diff(x0)) + np.abs(np.diff(x1)) < 0.3 * (x1 - x0)[1:])
            & (np.abs(np.diff(top + bottom)) < 1.2 * (heights[1:] + heights[:-1]))
            & apart
        )
        if stacked.any():
            matrices = self._matrices(self._inked[1:][stacked].tolist())
            level = self._matrices(self._sample())
            usual = np.median(np.abs(level[:, 1]) > np.abs(level[:, 0])) > 0.5
            apart[stacked] = (np.abs(matrices[:, 1]) > np.abs(matrices[:, 0])) == usual
        return np.concatenate(([True], apart))

    def _metrics(self, characters: list[int], frame: Frame) -> tuple[Floats, Floats]:
        """The size and the baseline at each character. Text that is not level has no baseline."""
        matrices = self._matrices(characters).astype(float)
        nominal = np.fromiter(map(calls.char_size, repeat(self._handle), characters), float)
        a, b, c, d = matrices[:, :4].T
        sizes = np.abs(nominal * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
        along = np.abs(matrices[:, :2] @ frame.matrix[:2])
        baselines = frame.points(matrices[:, 4:])[:, 1]
        return sizes, np.where(along[:, 1] <= UPRIGHT / 50 * along[:, 0], baselines, np.nan)


def _settle(boxes: Floats, sizes: Floats, baselines: Floats) -> tuple[Floats, Floats]:
    heights = boxes[:, 3] - boxes[:, 1]
    level = ~np.isnan(baselines)
    # A Type 3 font has a scale of its own, which its stated size leaves out.
    sizes = np.where(level & ((heights > 4 * sizes) | (heights < sizes / 8)), heights, sizes)
    on_line = (boxes[:, 1] - sizes / 2 <= baselines) & (baselines <= boxes[:, 3] + sizes / 2)
    boxes[:, 1] = np.where(on_line, baselines - ASCENT * sizes, boxes[:, 1])
    boxes[:, 3] = np.where(on_line, baselines + (1 - ASCENT) * sizes, boxes[:, 3])
    return boxes, sizes


def _spell(codes: np.ndarray, begins: Mask) -> list[str]:
    """Decode all the words at once, with a line break between each two."""
    for hyphen in _LINE_END_HYPHENS:
        codes[codes == hyphen] = ord("-")
    codes[(codes < 32) | (codes > 0x10FFFF)] = 0xFFFD
    places = np.arange(len(codes)) + begins.cumsum() - 1
    spaced = np.full(places[-1] + 1, 10, "<u4")
    spaced[places] = codes
    text = spaced.tobytes().decode("utf-32-le", "surrogatepass")
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return plain(text).split("\n")


def _bold(handles: list[int]) -> Mask:
    fonts = list(map(calls.text_font, handles))
    name = ctypes.create_string_buffer(256)
    heavy = {}
    for font in set(fonts):
        name.value = b""
        calls.font_name(font, name, len(name))
        heavy[font] = bool(_BOLD.search(name.value) or max(calls.font_flags(font), 0) & _FORCE_BOLD)
    outlined = np.fromiter(map(calls.text_mode, handles), int) == _FILL_AND_STROKE
    return np.asarray(np.fromiter(map(heavy.__getitem__, fonts), bool) | outlined)


def _without_overprint(words: Words) -> Words:
    """Keep one of each word that is drawn again almost in the same place, and call it bold."""
    spelling = np.fromiter(map(hash, words.texts), np.int64, len(words.texts))
    corners = words.boxes[:, :2]
    order = np.lexsort((corners @ (1, np.pi), spelling))
    reach = np.minimum(OVERPRINT * words.sizes, 0.4 * (words.boxes[:, 2] - words.boxes[:, 0]))
    again = (np.diff(spelling[order]) == 0) & (
        np.abs(np.diff(corners[order], axis=0)).max(axis=1) <= reach[order[1:]]
    )
    if not again.any():
        return words
    keep, bold = np.ones(len(order), bool), words.bold.copy()
    keep[order[1:][again]] = False
    bold[order[:-1][again]] = True
    return replace(words, bold=bold).only(keep)
