"""Text that a person cannot see: off the page, tiny, the colour of its ground, or covered.

Geometry and colour settle nearly every word. The page is drawn only for those that they don't.
"""

from collections.abc import Callable

import numpy as np

from sheaf.documents.pdf import calls
from sheaf.documents.pdf.calls import Floats, Indexes, Mask
from sheaf.documents.pdf.frame import Frame, contains
from sheaf.documents.pdf.graphics import Graphics
from sheaf.documents.pdf.objects import TEXT, Objects
from sheaf.documents.pdf.words import Words
from sheaf.records.value import Box

TINY = 2.0  # Points, on an A4 page. Real small print is 4 or more.
CONTRAST = 16  # Of 255, in the channel that differs most.
INK_SCALE = 1.5  # Pixels a point, when the page is drawn to look for ink.
MOST_AREAS = 2_000  # More painted areas than this are a drawing, not a ground for text.

_STROKED_MODES, _UNPAINTED_MODES = (1, 5), (3, 7)


class Paint:
    """The colour of each text object on a page."""

    def __init__(self, objects: Objects) -> None:
        order = objects.of_kind(TEXT)
        self.order = order[objects.handles[order].argsort()]
        self.handles = objects.handles[self.order]
        handles = self.handles.tolist()
        modes = np.fromiter(map(calls.text_mode, handles), np.intp, len(handles))
        self.colours = calls.colours(calls.object_fill, handles)
        self.unpainted = np.zeros(len(handles), bool)
        if modes.any():
            self.unpainted = np.isin(modes, _UNPAINTED_MODES)
            # An outline shows where the inside does not.
            outlined = np.isin(modes, _STROKED_MODES) | ((modes == 2) & self._pale())
            strokes = calls.colours(calls.object_stroke, self.handles[outlined].tolist())
            self.colours[outlined] = strokes

    def _pale(self) -> Mask:
        return _contrast(self.colours, np.full(3, 255.0)) < CONTRAST

    def suspects(self) -> Indexes:
        return self.handles[self.unpainted | self._pale()]

    def of(self, words: Words) -> Indexes:
        return np.minimum(np.searchsorted(self.handles, words.handles), len(self.handles) - 1)


def _contrast(colours: Floats, ground: Floats) -> Floats:
    contrast: Floats = np.abs(colours[:, :3] - ground).max(axis=1) * colours[:, 3] / 255
    return contrast


def find_hidden(
    words: Words,
    paint: Paint,
    graphics: Graphics,
    pictures: Floats,
    frame: Frame,
    draw: Callable[[float, Box], np.ndarray],
) -> Mask:
    """`pictures` are the boxes of images and gradients. `draw` gives a part of the page."""
    width, height = frame.size
    of_word = paint.of(words)
    on_page = contains(np.array([(0, 0, width, height)], float), words.boxes)[0]
    hidden: Mask = ~on_page | (words.sizes < TINY * min(max(width, height) / 842, 1))

    ground, unsure = _ground(words, paint.order[of_word], graphics)
    faint = (_contrast(paint.colours[of_word], ground) < CONTRAST) | paint.unpainted[of_word]
    if faint.any():
        unsure |= faint & contains(pictures, words.boxes).any(axis=0)
        # A colour that PDFium cannot state, such as a pattern, looks like no colour at all.
        unsure |= faint & ~paint.unpainted[of_word] & (ground.min(axis=1) < 255)
    hidden |= faint & ~unsure
    unsure &= ~hidden
    if unsure.any():
        boxes = np.clip(words.boxes[unsure], 0, frame.size * 2)
        corner = np.maximum(boxes[:, :2].min(axis=0) - 1, 0)
        pixels = draw(
            INK_SCALE, Box(*corner, *np.minimum(boxes[:, 2:].max(axis=0) + 1, frame.size))
        )
        hidden[unsure] = [not _has_ink(pixels, box) for box in boxes - np.tile(corner, 2)]
    return hidden


def _ground(words: Words, order: Indexes, graphics: Graphics) -> tuple[Floats, Mask]:
    """The colour under each word, and whether something opaque was painted over it."""
    ground = np.full((len(order), 3), 255.0)
    if not 0 < len(graphics.areas) <= MOST_AREAS:
        return ground, np.zeros(len(order), bool)
    inside = contains(graphics.areas, words.boxes)
    later = graphics.area_order[:, None] > order
    opaque = graphics.area_is_box & (graphics.area_colours[:, 3] == 255)
    under = inside & ~later
    grounded = under.any(axis=0)
    topmost = len(under) - 1 - under[::-1].argmax(axis=0)
    ground[grounded] = graphics.area_colours[topmost[grounded], :3]
    return ground, (inside & later & opaque[:, None]).any(axis=0)


def _has_ink(pixels: np.ndarray, box: Floats) -> bool:
    inset = (box[3] - box[1]) * 0.15
    x0, top, x1, bottom = np.maximum(np.add(box, (0, inset, 0, -inset)) * INK_SCALE, 0).astype(int)
    patch = pixels[top : bottom + 1, x0 : x1 + 1]
    # Along each row, so that a rule or the edge of a banner through the box is not taken for ink.
    return bool(patch.size and np.ptp(patch, axis=1).max() >= CONTRAST)
