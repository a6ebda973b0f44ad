"""Which way is up, and the warp that takes out skew and a camera's perspective."""

import math

import cv2
import numpy as np

from sheaf.documents.scan import models
from sheaf.documents.scan.detect import Strip
from sheaf.documents.scan.models import Pixels
from sheaf.documents.scan.recognise import HEIGHT, recognise, weight

LONG = 4.0  # A line this many heights long shows its slope.
PLENTY = 40.0  # This many heights of such lines show the page's, with no help from its edges.
SAMPLES = 6  # Lines that vote on which way is up.
CLASSIFIER_WIDTH = 192
SURE_UPRIGHT = 0.2  # Below this mean vote for "upside down", nothing more is checked.
STRAIGHT = math.radians(0.12)  # Less skew is left alone: a warp blurs a little.
CONVERGING = math.radians(0.8)  # Lines that fan out more than this were photographed at an angle.
MOST_FAN = math.radians(25)
OUTLIER = math.radians(1.0)
SCANNER_WHITE = 215
EDGE_PIXELS = 800  # The most on a side when straight edges are looked for.


def is_sideways(strips: list[Strip]) -> bool:
    tall = sum(strip.height for strip in strips if strip.height > 2 * strip.width)
    return tall > sum(strip.width for strip in strips if strip.width > 2 * strip.height)


def is_upside_down(grey: Pixels, strips: list[Strip]) -> bool:
    """The small classifier clears most pages. The others are read both ways."""
    longest = sorted(strips, key=lambda strip: strip.height / strip.width)[: 2 * SAMPLES : 2]
    lines = [strip.cut(grey, HEIGHT) for strip in longest]
    votes = [
        models.run("cls", cv2.resize(line[:, :CLASSIFIER_WIDTH], (CLASSIFIER_WIDTH, HEIGHT)))[1]
        for line in lines
    ]
    if not votes or np.mean(votes) < SURE_UPRIGHT:
        return False
    lines = [line[:, : 2 * CLASSIFIER_WIDTH] for line in lines[:4]]
    return sum(weight(recognise(line[::-1, ::-1])) - weight(recognise(line)) for line in lines) > 0


def quarter_turns(turns: int, width: float, height: float) -> Pixels:
    """The matrix of `turns` clockwise quarter turns of a page of this size."""
    by_turns = (
        ((1, 0, 0), (0, 1, 0)),
        ((0, -1, height), (1, 0, 0)),
        ((-1, 0, width), (0, -1, height)),
        ((0, 1, 0), (-1, 0, width)),
    )
    return np.array((*by_turns[turns % 4], (0, 0, 1)), float)


def straightening(grey: Pixels, strips: list[Strip]) -> tuple[Pixels, float] | None:
    """The matrix that makes the lines level, and its turn in degrees clockwise."""
    long = [strip for strip in strips if strip.width > LONG * strip.height]
    if not long:
        return None
    height, width = grey.shape
    text = sum(strip.width / strip.height for strip in long)
    edges = np.zeros((0, 4)) if text > PLENTY and _is_flat(grey) else _edges(grey)
    lines = np.array([(s.x - width / 2, s.y - height / 2, s.angle, s.width) for s in long])
    rough = float(np.median(lines[:, 2]))
    off = np.abs(edges[:, 2] - rough)
    # Each line by where it crosses the image's middle, its slope and its length.
    x, y, angle, length = np.concatenate((lines, edges[off < MOST_FAN / 2])).T
    skew, fan = _fit(np.column_stack((y - x * np.tan(angle), angle, length)), height)
    x, y, angle, length = edges[np.abs(off - math.pi / 2) < MOST_FAN / 2].T
    angle = angle - np.sign(angle - rough) * math.pi / 2
    plumb = np.column_stack((x + y * np.tan(angle), angle, length))
    lean, spread = _fit(plumb, width) if len(plumb) > 1 else (skew, 0.0)
    if not spread and not fan:
        if abs(skew) < STRAIGHT:
            return None
        lean = skew
    elif not spread and abs(lean - skew) > 3 * OUTLIER:
        lean = skew
    return _rectifying(strips, grey, (skew, fan), (lean, spread)), -math.degrees(skew)


def _is_flat(grey: Pixels) -> bool:
    """A scanner lights its paper evenly, to near white, and has no perspective."""
    return bool(np.percentile(grey[::16, ::16], 30) > SCANNER_WHITE)


def _edges(grey: Pixels) -> Pixels:
    """Long straight edges, as rows of x and y from the centre, angle and length."""
    step = math.ceil(max(grey.shape) / EDGE_PIXELS)
    small = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    found = cv2.createLineSegmentDetector(scale=1).detect(small)[0]
    if found is None:
        return np.zeros((0, 4))
    ends = found.reshape(-1, 4).astype(float) * step
    steps = ends[:, 2:] - ends[:, :2]
    middles = (ends[:, :2] + ends[:, 2:] - grey.shape[::-1]) / 2
    lengths = np.hypot(*steps.T)
    angles = (np.arctan2(steps[:, 1], steps[:, 0]) + math.pi / 2) % math.pi - math.pi / 2
    # The image's own border, or a scanner lid's, says nothing of the paper.
    inside = (np.abs(middles) < 0.48 * np.array(grey.shape[::-1])).all(axis=1)
    edges: Pixels = np.column_stack((middles, angles, lengths))
    return np.asarray(edges[inside & (lengths > min(grey.shape) / 12)])


def _fit(lines: Pixels, side: float) -> tuple[float, float]:
    """From rows of offset, angle and length: the angle at the centre, and its change a pixel."""
    offsets, angles, lengths = lines.T
    order = angles.argsort()
    weights = lengths[order].cumsum()
    usual = float(angles[order][np.searchsorted(weights, weights[-1] / 2)])
    near = np.abs(angles - usual) < OUTLIER / 2
    skew = float(np.average(angles[near], weights=lengths[near] ** 2))
    if np.ptp(offsets) < side / 4:
        return skew, 0.0
    trust = lengths
    for _ in range(5):
        change, centre = np.polyfit(offsets, angles, 1, w=trust)
        misses = np.abs(angles - centre - change * offsets)
        trust = lengths / (1 + (2 * misses / OUTLIER) ** 2)
    better = np.average(misses, weights=lengths) < 0.7 * np.average(
        np.abs(angles - skew), weights=lengths
    )
    if better and abs(change) * np.ptp(offsets) > CONVERGING and abs(change) * side < MOST_FAN:
        return float(centre), float(change)
    return skew, 0.0


def _rectifying(
    strips: list[Strip], grey: Pixels, level: tuple[float, float], plumb: tuple[float, float]
) -> Pixels:
    """Map the four lines that bound a central rectangle onto it, keeping all text in view."""
    height, width = grey.shape
    target = np.array(((-1, -1), (1, -1), (1, 1), (-1, 1))) * (width / 4, height / 4)
    source = []
    for x, y in target:
        a, b = level[0] + level[1] * y, plumb[0] + plumb[1] * x
        normals = (-math.sin(a), math.cos(a)), (math.cos(b), math.sin(b))
        source.append(np.linalg.solve(normals, (y * math.cos(a), x * math.cos(b))))
    centre = width / 2, height / 2
    matrix = cv2.getPerspectiveTransform(
        (np.array(source) + centre).astype(np.float32), (target + centre).astype(np.float32)
    )
    moved = apply(matrix, np.concatenate([strip.corners() for strip in strips]))
    reach = (np.abs(moved - centre) / centre).max()
    if reach > 1.02:
        shrink = cv2.getRotationMatrix2D(centre, 0, 1 / reach)
        matrix = np.vstack((shrink, (0, 0, 1))) @ matrix
    return matrix


def apply(matrix: Pixels, points: Pixels) -> Pixels:
    moved: Pixels = cv2.perspectiveTransform(points.astype(np.float32)[None], matrix)[0]
    return moved


def warp(image: Pixels, matrix: Pixels, size: tuple[int, int]) -> Pixels:
    return cv2.warpPerspective(
        image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
