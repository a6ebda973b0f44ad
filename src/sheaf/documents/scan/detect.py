"""Where the lines of text are (differentiable binarisation: Liao et al., AAAI 2020)."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sheaf.documents.scan import models
from sheaf.documents.scan.ink import survey
from sheaf.documents.scan.models import Pixels

GLYPH = 7.5  # The image is scaled until its small glyphs are this many pixels tall,
AREA = 250_000, 1_600_000  # while the whole of it would have between this many pixels.
LIKELY = 0.3  # A pixel is text above this,
SURE = 0.5  # and a line is one if its pixels average this.
UNCLIP = 1.6  # The network marks a line's core, which grows by this times area over perimeter.
MOST_LINES = 3_000  # A dense A3 sheet has half as many.
LEVEL = 2.5  # A line shorter than this many heights is too short to show a slope.


@dataclass(frozen=True)
class Strip:
    """A rectangle around a line. `angle` is its slope in radians, within an eighth of a turn."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    def corners(self) -> Pixels:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        half = np.array(((-1, -1), (1, -1), (1, 1), (-1, 1))) * (self.width / 2, self.height / 2)
        corners: Pixels = half @ ((cos, sin), (-sin, cos)) + (self.x, self.y)
        return corners.astype(np.float32)

    def cut(self, image: Pixels, height: int) -> Pixels:
        """Its pixels, level and `height` tall."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        x, y = self.corners()[0]
        size = max(round(self.width), 1), max(round(self.height), 1)
        patch = cv2.warpAffine(
            image,
            np.array(((cos, -sin, round(x)), (sin, cos, round(y)))),
            size,
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        width = max(round(self.width / self.height * height), 8)
        shrinking = size[1] > 1.3 * height
        method = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
        return cv2.resize(patch, (width, height), interpolation=method)


def find_cores(grey: Pixels, mask: Pixels) -> list[Pixels]:
    """The outline of each line's core, as points. `mask` is the ink."""
    found = survey(mask)
    if found is None:
        return []
    glyph, (rows, columns) = found
    least, most = (math.sqrt(area / grey.size) for area in AREA)
    scale = min(max(GLYPH / glyph, least), most, 2)
    part = grey[rows, columns]
    height, width = (max(round(side * scale / 32), 1) * 32 for side in part.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    chance = models.run("det", cv2.resize(part, (width, height), interpolation=method))[0]
    likely = cv2.dilate((chance > LIKELY).view(np.uint8), np.ones((2, 2), np.uint8))
    count, labels = cv2.connectedComponents(likely)
    core = chance > LIKELY
    sizes = np.bincount(labels[core], minlength=count)
    totals = np.bincount(labels[core], chance[core], minlength=count)
    back = part.shape[1] / width, part.shape[0] / height
    cores = []
    for outline in cv2.findContours(likely, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        points = outline[:, 0]
        label = labels[points[0, 1], points[0, 0]]
        if totals[label] > SURE * sizes[label] and np.ptp(points, axis=0).min() >= 2:
            cores.append((points * back + (columns.start, rows.start)).astype(np.float32))
    return sorted(cores, key=cv2.contourArea, reverse=True)[:MOST_LINES]


def enclose(core: Pixels, *, level: bool = False) -> Strip:
    """With `level`, the page is straight, so a short line is taken to be."""
    corners = cv2.boxPoints(cv2.minAreaRect(core))
    sides = corners[1] - corners[0], corners[2] - corners[1]
    across, down = sorted(sides, key=lambda side: abs(side[1]) / (math.hypot(*side) or 1))
    width, height = math.hypot(*across), math.hypot(*down)
    angle = math.atan(across[1] / across[0]) if across[0] else 0.0
    x, y = corners.mean(axis=0).tolist()
    if level and width < LEVEL * height:
        (width, height), angle = np.ptp(core, axis=0).tolist(), 0.0
        x, y = ((core.min(axis=0) + core.max(axis=0)) / 2).tolist()
    growth = UNCLIP * width * height / max(width + height, 1)
    return Strip(x, y, max(width + growth, 1), max(height + growth, 1), angle)


def parted(strips: list[Strip]) -> list[Strip]:
    """Neighbours in a row that grew into each other meet halfway, so no figure is read twice."""
    x, y, width, height = np.array([(s.x, s.y, s.width, s.height) for s in strips]).reshape(-1, 4).T
    left, right = x - width / 2, x + width / 2
    least = np.minimum(height, height[:, None])
    overlap = right[:, None] - left
    meets = (np.abs(y - y[:, None]) < least / 2) & (left[:, None] < left) & (right[:, None] < right)
    shared = np.where(meets & (overlap > 0) & (overlap < least), overlap / 2, 0)
    left, right = left + shared.max(axis=0, initial=0), right - shared.max(axis=1, initial=0)
    return [
        replace(strip, x=(x0 + x1) / 2, width=x1 - x0)
        for strip, x0, x1 in zip(strips, left.tolist(), right.tolist(), strict=True)
    ]
