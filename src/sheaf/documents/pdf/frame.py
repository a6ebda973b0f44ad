"""From PDF space (origin at the bottom left) to Sheaf's (top left of the upright page)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sheaf.documents.pdf.calls import Floats


@dataclass(frozen=True)
class Frame:
    crop: tuple[float, float, float, float]  # Left, bottom, right, top.
    turns: int  # Quarter turns clockwise.

    @property
    def size(self) -> tuple[float, float]:
        left, bottom, right, top = self.crop
        return (top - bottom, right - left) if self.turns % 2 else (right - left, top - bottom)

    @cached_property
    def matrix(self) -> Floats:
        left, bottom, right, top = self.crop
        by_turns = (
            ((1, 0), (0, -1), (-left, top)),
            ((0, 1), (1, 0), (-bottom, -left)),
            ((-1, 0), (0, 1), (right, -bottom)),
            ((0, -1), (-1, 0), (top, right)),
        )
        return np.array(by_turns[self.turns], float)

    def points(self, points: Floats) -> Floats:
        return np.asarray(points @ self.matrix[:2] + self.matrix[2])

    def boxes(self, corners: Floats) -> Floats:
        """Rows of two opposite corners, as rows of x0, top, x1 and bottom."""
        return ordered(self.points(corners.reshape(-1, 2)).reshape(-1, 4))


def ordered(corners: Floats) -> Floats:
    one, other = corners[:, :2], corners[:, 2:]
    return np.concatenate((np.minimum(one, other), np.maximum(one, other)), axis=1)


def transform(points: Floats, matrices: Floats) -> Floats:
    """Apply PDF matrices (a, b, c, d, e, f): one for each point, or one for all."""
    x, y = points[:, :1], points[:, 1:]
    return x * matrices[..., 0:2] + y * matrices[..., 2:4] + matrices[..., 4:6]


def compose(inner: Floats, outer: Floats) -> Floats:
    """Rows of matrices that apply `inner` and then `outer`."""
    linear = outer * (1, 1, 1, 1, 0, 0)
    parts = (inner[:, 0:2], linear), (inner[:, 2:4], linear), (inner[:, 4:6], outer)
    return np.concatenate([transform(part, matrix) for part, matrix in parts], axis=1)


def spans(boxes: Floats, starts: np.ndarray) -> Floats:
    """The box around each run of `boxes`, where runs begin at `starts`."""
    low, high = (
        np.minimum.reduceat(boxes[:, :2], starts),
        np.maximum.reduceat(boxes[:, -2:], starts),
    )
    return np.concatenate((low, high), axis=1)


def contains(boxes: Floats, inner: Floats) -> np.ndarray:
    """Whether each box (rows) holds the centre of each inner box (columns)."""
    x, y = (inner[:, 0] + inner[:, 2]) / 2, (inner[:, 1] + inner[:, 3]) / 2
    inside: np.ndarray = (
        (boxes[:, :1] <= x) & (x <= boxes[:, 2:3]) & (boxes[:, 1:2] <= y) & (y <= boxes[:, 3:])
    )
    return inside
