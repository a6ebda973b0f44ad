"""The read stage for one PDF page."""

import math
from contextlib import closing
from typing import Any

import numpy as np
from msgspec.structs import replace

from sheaf.documents import problems
from sheaf.documents.model import RawPage, Rule
from sheaf.documents.pdf import triage
from sheaf.documents.pdf.calls import Floats
from sheaf.documents.pdf.codes import read_codes
from sheaf.documents.pdf.frame import Frame
from sheaf.documents.pdf.graphics import Graphics, read_graphics
from sheaf.documents.pdf.hidden import Paint, find_hidden
from sheaf.documents.pdf.masked import Masks
from sheaf.documents.pdf.objects import IMAGE, SHADING, list_objects
from sheaf.documents.pdf.words import TextLayer, Words
from sheaf.documents.reading import Extras, Picture, PictureReader, Reading
from sheaf.errors import Message
from sheaf.records.value import Box

SCAN_PIXELS = 4_000_000  # A page is drawn at about this size for OCR: A4 at 200 dpi.


class PdfPage:
    """`frame` is the page as stored until its text shows which way is up."""

    def __init__(self, page: Any, number: int) -> None:
        self._page, self._number = page, number
        self._stored_turns: int = page.get_rotation() // 90
        self.frame = Frame(page.get_bbox(), self._stored_turns)

    def read(self, read_picture: PictureReader) -> Reading:
        objects = list_objects(self._page.raw)
        paint = Paint(objects)
        words, garbled = self._words(paint)
        graphics = read_graphics(objects, self.frame)
        images = objects.of_kind(IMAGE)
        pictures = self._on_page(objects.boxes(images, self.frame))
        if garbled:
            return self._scanned(read_picture, None, (problems.broken_text(self._number),))

        warnings: tuple[Message, ...] = ()
        ocr_layer = False
        if words is not None:
            grounds = np.concatenate(
                (pictures, objects.boxes(objects.of_kind(SHADING), self.frame))
            )
            hidden = find_hidden(words, paint, graphics, grounds, self.frame, self._pixels)
            if not hidden.all():
                order = paint.order[paint.of(words)]
                masks = Masks(self._page, objects, order, words.boxes, self.frame, self._pixels)
                hidden |= masks.masked(~hidden)
            if hidden.any():
                unseen, words = set(words.only(hidden).texts), words.only(~hidden)
                # Tax invoices repeat the clerk's name off the page: that hides nothing.
                if any(map(str.isalnum, "".join(unseen.difference(words.texts)))):
                    warnings = (problems.hidden_text(self._number),)
            ocr_layer = paint.unpainted[paint.of(words)].sum() > len(words.texts) / 2
        page = self._raw_page(words, graphics, pictures)
        if ocr_layer:
            return self._scanned(read_picture, replace(page, kind="scan"), warnings)
        if triage.needs_ocr(page, pictures, graphics.curves, self._draw_grey):
            return self._scanned(read_picture, page if page.words else None, warnings)
        handles = objects.handles[images]
        codes = read_codes(self._number, handles, pictures, graphics.mosaics, self._pixels)
        return Reading(page, Extras(codes=codes, warnings=warnings))

    def _words(self, paint: Paint) -> tuple[Words | None, bool]:
        if not len(paint.handles):
            return None, False
        with closing(self._page.get_textpage()) as text_page:
            layer = TextLayer(text_page.raw)
            if layer.empty:
                return None, False
            self.frame = Frame(self.frame.crop, layer.turns(self._stored_turns))
            words = layer.words(self.frame, paint.suspects())
            return words, triage.is_garbled(words.texts, layer.unmapped)

    @property
    def _rotation(self) -> int:
        return (self.frame.turns - self._stored_turns) % 4 * 90

    def _on_page(self, boxes: Floats) -> Floats:
        clipped: Floats = np.minimum(np.maximum(boxes, 0), self.frame.size * 2)
        return clipped

    def _raw_page(self, words: Words | None, graphics: Graphics, pictures: Floats) -> RawPage:
        def rows(boxes: Floats) -> list[list[float]]:
            boxes = self._on_page(boxes).round(2)
            kept: list[list[float]] = boxes[(boxes[:, 2:] > boxes[:, :2]).any(axis=1)].tolist()
            return kept

        width, height = self.frame.size
        return RawPage(
            self._number,
            round(width, 2),
            round(height, 2),
            "text",
            words.built() if words else (),
            rules=tuple([Rule(*row) for row in rows(graphics.rules)]),
            fills=tuple(map(Box._make, rows(graphics.fills))),
            figures=tuple(map(Box._make, rows(np.concatenate((pictures, graphics.figures))))),
            rotation=float(self._rotation),
        )

    def _draw_grey(self, box: Box) -> np.ndarray:
        return self._pixels(1, box)[..., 1]

    def _scanned(
        self, read_picture: PictureReader, known: RawPage | None, warnings: tuple[Message, ...]
    ) -> Reading:
        if known is None:  # The picture itself will show which way is up.
            self.frame = Frame(self.frame.crop, self._stored_turns)
        width, height = self.frame.size
        image = self.bitmap(math.sqrt(SCAN_PIXELS / (width * height)), self._rotation).to_pil()
        found = read_picture(Picture(image, self._number, width, height, known))
        page = replace(found.page, rotation=(found.page.rotation + self._rotation) % 360)
        return Reading(page, replace(found.extras, warnings=warnings + found.extras.warnings))

    def bitmap(self, scale: float, rotation: int = 0, crop: tuple[float, ...] = (0,) * 4) -> Any:
        return self._page.render(scale=scale, rotation=rotation, crop=crop, rev_byteorder=True)

    def _pixels(self, scale: float, box: Box) -> np.ndarray:
        width, height = self.frame.size
        crop = box.x0, height - box.bottom, width - box.x1, box.top
        return np.array(self.bitmap(scale, self._rotation, crop).to_numpy())
