"""Text that is painted but never shows: clipped away, in a layer that is off, or under a picture.

A line that its cell merely cuts short is kept whole.
"""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from sheaf.documents.pdf import calls
from sheaf.documents.pdf.calls import Floats, Indexes, Mask
from sheaf.documents.pdf.frame import Frame, contains, transform
from sheaf.documents.pdf.hidden import CONTRAST, INK_SCALE
from sheaf.documents.pdf.objects import IMAGE, TEXT, Objects
from sheaf.documents.pdf.triage import SCAN_COVER
from sheaf.records.value import Box

SLIT = 0.5  # Points. Nothing can be read through a narrower opening.
MOST_PROBES = 32  # Layers and forms beyond these are drawn together.

_LAYER = "OC\0".encode("utf-16-le")


class Masks:
    """`order` is each word's place among `objects`, and `draw` gives a part of the page."""

    def __init__(
        self,
        page: Any,
        objects: Objects,
        order: Indexes,
        boxes: Floats,
        frame: Frame,
        draw: Callable[[float, Box], np.ndarray],
    ) -> None:
        self._page, self._objects, self._order = page, objects, order
        self._boxes, self._frame, self._draw = np.clip(boxes, 0, frame.size * 2), frame, draw
        self._texts = np.unique(order)
        # What a clip or a layer can apply to: each text object, and then each form.
        self._holders = [*objects.handles[self._texts].tolist(), *(f.handle for f in objects.forms)]

    def masked(self, shown: Mask) -> Mask:
        """Which of the words that would otherwise be `shown` are not."""
        masked = self._clipped() & shown
        groups = [words for group in self._switchable() if (words := group & shown & ~masked).any()]
        doubted = [
            group
            for group in groups[:MOST_PROBES]
            if self._unseen(np.flatnonzero(group)[:1], self._order[group]).all()
        ]
        if groups[MOST_PROBES:]:
            doubted.append(np.logical_or.reduce(groups[MOST_PROBES:]))
        for group in doubted:
            masked[group] |= self._unseen(np.flatnonzero(group), self._order[group])
        if (under := self._under_pictures() & shown & ~masked).any():
            # All text is taken away, as an editor may cover a word and draw it again on top.
            masked[under] = self._unseen(np.flatnonzero(under), self._objects.of_kind(TEXT))
        return masked

    def _words_of(self, holder: int) -> Mask:
        if holder < len(self._texts):
            return np.asarray(self._order == self._texts[holder])
        form = self._objects.forms[holder - len(self._texts)]
        return (form.start <= self._order) & (self._order < form.stop)

    def _clipped(self) -> Mask:
        """PDFium drops a plain clip that holds all of its object, so few are left to follow."""
        clipped = np.zeros(len(self._order), bool)
        clips = list(map(calls.object_clip, self._holders))
        outlines: dict[tuple[int, bytes], Floats] = {}
        for holder, count in enumerate(map(calls.clip_count, clips)):
            if count <= 0 or not (words := self._words_of(holder)).any():
                continue
            form = holder - len(self._texts)
            outer = (
                self._objects.outer[self._texts[holder]]
                if form < 0
                else self._objects.forms[form].outer
            )
            boxes = self._boxes[words]
            for path in range(count):
                key = calls.clip_segment(clips[holder], path, 0), outer.tobytes()
                if key not in outlines:
                    outlines[key] = self._outline(clips[holder], path, outer)
                low, high = outlines[key][:2], outlines[key][2:]
                boxes = np.hstack((np.maximum(boxes[:, :2], low), np.minimum(boxes[:, 2:], high)))
            order, open_ = self._order[words], (boxes[:, 2:] - boxes[:, :2] >= SLIT).all(axis=1)
            if not open_.all():
                clipped[words] |= ~np.isin(order, order[open_])
        return clipped

    def _outline(self, clip: int, path: int, outer: Floats) -> Floats:
        count = calls.clip_segment_count(clip, path)
        segments = [calls.clip_segment(clip, path, index) for index in range(count)]
        if not segments:
            return np.zeros(4)
        points = calls.fill(calls.segment_point, (count, 2), segments, apart=True)
        points = self._frame.points(transform(points, outer))
        return np.concatenate((points.min(axis=0), points.max(axis=0)))

    def _switchable(self) -> Iterator[Mask]:
        """The words of each layer, and of each form: PDFium does not say if one is in a layer."""
        layers: dict[bytes, list[int]] = defaultdict(list)
        names: dict[int, bytes | None] = {}
        for holder, count in enumerate(map(calls.mark_count, self._holders[: len(self._texts)])):
            for index in range(count):
                mark = calls.object_mark(self._holders[holder], index)
                if mark not in names:
                    names[mark] = _layer_name(mark)
                if (name := names[mark]) is not None:
                    layers[name].append(holder)
        for holders in layers.values():
            yield np.isin(self._order, self._texts[holders])
        yield from map(self._words_of, range(len(self._texts), len(self._holders)))

    def _under_pictures(self) -> Mask:
        """But not under a scan, where some OCR programs put their text."""
        images = self._objects.of_kind(IMAGE)
        images = images[images > self._order.min()]
        boxes = self._objects.boxes(images, self._frame)
        under = contains(boxes, self._boxes) & (images[:, None] > self._order)
        covers = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)[under.any(axis=1)].sum()
        words: Mask = under.any(axis=0)
        scan = covers > SCAN_COVER * np.prod(self._frame.size) and words.mean() > 0.5
        return np.zeros_like(words) if scan else words

    def _unseen(self, words: Indexes, texts: Indexes) -> Mask:
        """Where the page looks the same without `texts`, though the word has ink of its own."""
        boxes = self._boxes[words]
        corner = np.maximum(boxes[:, :2].min(axis=0) - 2, 0)
        part = Box(*corner, *np.minimum(boxes[:, 2:].max(axis=0) + 2, self._frame.size))
        handles = self._objects.handles[np.unique(texts)].tolist()
        before = self._draw(INK_SCALE, part).astype(np.int16)
        try:
            for handle in handles:
                calls.set_active(handle, 0)
            changed = np.abs(before - self._draw(INK_SCALE, part)).max(axis=2) >= CONTRAST
        finally:
            for handle in handles:
                calls.set_active(handle, 1)
        patches = ((boxes - np.tile(corner, 2)) * INK_SCALE).astype(int)
        unseen = np.array([not changed[t : b + 1, x0 : x1 + 1].any() for x0, t, x1, b in patches])
        owners = self._objects.handles[self._order[words]]
        inked = [owner for owner in set(owners[unseen].tolist()) if self._has_ink(owner)]
        return np.asarray(unseen & np.isin(owners, inked))

    def _has_ink(self, text: int) -> bool:
        """It has none if it is an OCR layer, or if this machine lacks its font."""
        handle = ctypes.cast(text, pdfium.FPDF_PAGEOBJECT)
        drawn = pdfium.FPDFTextObj_GetRenderedBitmap(self._page.pdf, self._page, handle, 1)
        if not drawn:
            return False
        with closing(pypdfium2.PdfBitmap.from_raw(drawn)) as bitmap:
            return bool(bitmap.to_numpy()[..., 3].any())


def _layer_name(mark: int) -> bytes | None:
    name, length = ctypes.create_string_buffer(256), ctypes.c_ulong()
    calls.mark_name(mark, name, len(name), ctypes.byref(length))
    if not name.raw.startswith(_LAYER):
        return None
    calls.mark_text(mark, b"Name", name, len(name), ctypes.byref(length))
    return name.raw
