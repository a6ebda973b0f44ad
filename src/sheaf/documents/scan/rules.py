"""Ruled lines in a straightened scan."""

import cv2
import numpy as np

from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.ink import Ink, block
from sheaf.documents.scan.models import Pixels

# Lengths are in heights of a line of text.
FAINT = 0.12  # A rule may be paler than text: this much darker than the paper.
PIECE = 0.9  # The shortest straight run that may be part of a rule.
BREAK = 0.35  # A gap this long in a rule is wear.
HORIZONTAL = 2.5  # The shortest horizontal rule,
VERTICAL = 2.2  # and the shortest vertical one that does not join two horizontal ones.
THICKEST = 0.3
REACH = 0.35  # How near an end must come to a rule to join it.
IN_TEXT = 0.5  # With this share of it inside a line of text, it is the text's own strokes.
EDGE = 0.015  # A line within this share of the image's border is the paper's edge.


def find_rules(grey: Pixels, ink: Ink, strips: list[Strip], unit: float) -> tuple[Pixels, Pixels]:
    """Rows of x0, top, x1 and bottom, and the image with those rules rubbed out."""
    faint = (ink.darkness > FAINT * 255).view(np.uint8)
    clean = grey.copy()
    in_rows, in_columns = _text_cores(grey, strips)
    on_rows, on_columns = _straight(faint, unit), _straight(cv2.transpose(faint), unit)
    across = _runs(on_rows, in_rows, unit)
    across = across[across[:, 2] - across[:, 0] >= HORIZONTAL * unit]
    down = _runs(on_columns, in_columns.T, unit)
    joined = _touches(down[:, 0], down, across, unit) & _touches(down[:, 2], down, across, unit)
    joined &= ~_in_dark_band(grey, down)
    down = down[joined | (down[:, 2] - down[:, 0] >= VERTICAL * unit)]
    _rub_out(clean.T, down, on_columns)
    _rub_out(clean, across, on_rows)
    rules = np.concatenate((across[:, (0, 4, 2, 4)], down[:, (4, 0, 4, 2)]))
    return rules, clean


def _text_cores(grey: Pixels, strips: list[Strip]) -> tuple[Pixels, Pixels]:
    """Where a horizontal run, and where a vertical one, would be part of the text."""
    rows, columns = np.zeros_like(grey), np.zeros_like(grey)
    for strip in strips:
        tall = strip.height > 2 * strip.width
        narrowed = (0.6, 1) if tall else (1, 0.6)
        core = Strip(
            strip.x, strip.y, strip.width * narrowed[0], strip.height * narrowed[1], strip.angle
        )
        cv2.fillConvexPoly(columns if tall else rows, core.corners().astype(np.int32), (1,))
    return rows, columns


def _straight(mask: Pixels, unit: float) -> Pixels:
    """The pixels that lie in horizontal runs."""
    thick = cv2.dilate(mask, np.ones((2, 1), np.uint8))
    pieces = cv2.morphologyEx(thick, cv2.MORPH_OPEN, block(PIECE * unit, 1))
    return cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, block(BREAK * unit, 1))


def _runs(runs: Pixels, text: Pixels, unit: float) -> Pixels:
    """Rows of x0, top, x1, bottom, middle and thickness."""
    found = []
    for outline in cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        area = slice(y, y + height), slice(x, x + width)
        by_row = runs[area].sum(axis=1)
        thickness = by_row.sum() / width
        inside = EDGE < (y + height / 2) / len(runs) < 1 - EDGE
        if inside and thickness <= THICKEST * unit + 2 and text[area].mean() < IN_TEXT:
            middle = y + float(np.average(np.arange(height), weights=by_row))
            found.append((x, y, x + width, y + height, middle, thickness))
    return np.array(found, float).reshape(-1, 6)


def _in_dark_band(grey: Pixels, down: Pixels) -> Pixels:
    """The gaps between white letters look like short rules, but the band goes on beside them."""
    dark = []
    for top, x0, bottom, x1 in down[:, :4].astype(int).tolist():
        reach = bottom - top
        around = grey[top:bottom, max(x0 - reach, 0) : x1 + reach]
        own = float(np.median(grey[top:bottom, x0:x1].min(axis=1)))
        dark.append(np.median(around) < (own + int(around.max())) / 2)
    return np.array(dark, bool)


def _touches(ys: Pixels, down: Pixels, across: Pixels, unit: float) -> Pixels:
    reach, xs, ys = REACH * unit, down[:, 4:5], ys[:, None]
    near = (across[:, 0] - reach <= xs) & (xs <= across[:, 2] + reach)
    return np.asarray((near & (across[:, 1] - reach <= ys) & (ys <= across[:, 3] + reach)).any(1))


def _rub_out(grey: Pixels, runs: Pixels, on_runs: Pixels) -> None:
    """Closing across a rule removes it, and keeps the strokes that cross it."""
    for x0, top, x1, bottom, _, thickness in runs.round().astype(int).tolist():
        above = max(top - thickness - 2, 0)
        area = slice(above, bottom + thickness + 2), slice(x0, x1)
        closed = cv2.morphologyEx(grey[area].copy(), cv2.MORPH_CLOSE, block(1, thickness + 2))
        np.copyto(grey[area], closed, where=cv2.dilate(on_runs[area], block(1, 3)) > 0)
