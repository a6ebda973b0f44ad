"""The read stage for a scan or a photograph."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from sheaf.documents import problems
from sheaf.documents.codes import find_codes
from sheaf.documents.model import Code, RawPage, Rule, Word
from sheaf.documents.reading import Extras, Picture, Reading
from sheaf.documents.scan import upright
from sheaf.documents.scan.detect import Strip, enclose, find_cores, parted
from sheaf.documents.scan.ink import Ink
from sheaf.documents.scan.lines import read_words
from sheaf.documents.scan.models import Pixels
from sheaf.documents.scan.rules import find_rules
from sheaf.documents.scan.seals import without_seals
from sheaf.records.value import Box

POOR = 0.75  # A page whose words average less confidence gets a warning.
BLANK = 24  # A line with less contrast than this, of 255, has nothing left in it.


@dataclass(frozen=True)
class _View:
    """The image on its way to being upright."""

    grey: Pixels
    sealed: Pixels | None  # With its seals, if it has any.
    cores: list[Pixels]
    matrix: Pixels  # From the stored pixels to these.
    turns: int = 0
    skew: float = 0.0

    @property
    def strips(self) -> list[Strip]:
        return [enclose(core) for core in self.cores]

    def turned(self, turns: int) -> "_View":
        height, width = self.grey.shape
        grey = np.ascontiguousarray(np.rot90(self.grey, -turns))
        sealed = (
            None if self.sealed is None else np.ascontiguousarray(np.rot90(self.sealed, -turns))
        )
        view = self._moved(upright.quarter_turns(turns, width, height), grey, sealed)
        return replace(view, turns=self.turns + turns)

    def straightened(self) -> "_View":
        found = upright.straightening(self.grey, self.strips)
        if found is None:
            return self
        matrix, size = found[0], (self.grey.shape[1], self.grey.shape[0])
        sealed = None if self.sealed is None else upright.warp(self.sealed, matrix, size)
        view = self._moved(matrix, upright.warp(self.grey, matrix, size), sealed)
        return replace(view, skew=found[1])

    def detected(self) -> "_View":
        return replace(self, cores=find_cores(self.grey, Ink.of(self.grey).mask))

    def _moved(self, matrix: Pixels, grey: Pixels, sealed: Pixels | None) -> "_View":
        cores = [upright.apply(matrix, core) for core in self.cores]
        return replace(self, grey=grey, sealed=sealed, cores=cores, matrix=matrix @ self.matrix)


def read_picture(picture: Picture) -> Reading:
    grey = np.asarray(picture.image.convert("L"))
    lifted = without_seals(picture.image, grey)
    view = _View(grey, None, [], np.eye(3))
    if lifted is not None:
        view = replace(view, grey=lifted, sealed=grey)
    known = picture.known
    if known is None:
        view = _set_upright(view.detected())
    elif known.kind == "text":  # Otherwise its words are an earlier OCR's, and complete.
        view = view.detected()

    scale = picture.width / grey.shape[1]
    width, height = (picture.width, picture.height)[:: -1 if view.turns % 2 else 1]
    codes = find_codes(view.grey, picture.number, Box(0, 0, width, height))
    words, rules = _content(view, known.words if known else (), codes, scale)
    to_points = np.diag((scale, scale, 1.0))
    warp = to_points @ view.matrix @ np.linalg.inv(to_points)
    page = RawPage(
        picture.number,
        round(width, 2),
        round(height, 2),
        "scan",
        words,
        rules,
        rotation=round(90 * view.turns + view.skew, 2) % 360,
        warp=() if np.allclose(warp, np.eye(3)) else tuple(warp.ravel().tolist()),
    )
    poor = bool(words) and np.mean([word.confidence for word in words]) < POOR
    warnings = (problems.poor_scan(picture.number),) if poor else ()
    return Reading(page, Extras(codes=tuple(codes), warnings=warnings))


def _set_upright(view: _View) -> _View:
    sideways = upright.is_sideways(view.strips)
    if sideways:
        view = view.turned(1)
    if upright.is_upside_down(view.grey, view.strips):
        view = view.turned(2)
    view = view.straightened()
    # The detector is less exact on text that runs down the page.
    return view.detected() if sideways else view


def _content(
    view: _View, stored: tuple[Word, ...], codes: list[Code], scale: float
) -> tuple[tuple[Word, ...], tuple[Rule, ...]]:
    """In points. The `stored` words and the codes are known, so they are not read again."""
    known = [_strip(Box(w.x0, w.top, w.x1, w.bottom), scale) for w in stored]
    strips = parted([enclose(core, level=True) for core in view.cores])
    if not strips and not known:
        return (), ()
    unit = float(np.median([min(strip.height, strip.width) for strip in strips or known]))
    grey = _blanked(view.grey, [_strip(code.box, scale) for code in codes])
    rules, clean = find_rules(grey, Ink.of(grey), strips + known, unit)
    if known or codes:
        clean = _blanked(clean, known)
        strips = [strip for strip in strips if np.ptp(strip.cut(clean, 16)[4:12]) > BLANK]
    strips.sort(key=lambda strip: strip.y)
    found = [
        _in_points(word, scale) for word in read_words(clean, view.sealed, strips, rules, unit)
    ]
    return (*stored, *found), tuple(Rule(*rule) for rule in (rules * scale).round(2).tolist())


def _strip(box: Box, scale: float) -> Strip:
    x0, top, x1, bottom = (side / scale for side in box)
    margin = min(0.3 * (bottom - top), 8)
    return Strip((x0 + x1) / 2, (top + bottom) / 2, x1 - x0 + margin, bottom - top + margin)


def _blanked(grey: Pixels, strips: list[Strip]) -> Pixels:
    blanked = grey.copy()
    for strip in strips:
        paper = float(np.percentile(strip.cut(grey, 24), 90))
        cv2.fillConvexPoly(blanked, strip.corners().astype(np.int32), (paper,))
    return blanked


def _in_points(word: Word, scale: float) -> Word:
    x0, top, x1, bottom, size = (
        round(length * scale, 2) for length in (word.x0, word.top, word.x1, word.bottom, word.size)
    )
    return Word(word.text, x0, top, x1, bottom, size, word.bold, word.confidence)
