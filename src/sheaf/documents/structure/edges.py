"""Rules, tidied into whole edges. One type serves both directions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from sheaf.documents.model import Rule
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box

SHORTEST_EDGE = 4.0  # Points. Anything shorter is a tick or a dot.
HEAVIEST_RULE = 4.5  # Points.
SEAM = 0.25  # Points. Fills this close are one patch of shading.
SHADED_LINE = 16.0  # Points. Word shades text line by line; a taller fill is a whole cell.
MOST_FILLS = 800  # More than this is a picture made of rectangles.
WHOLE_WAY = 0.8  # Share of the width of a table.
INSET = 10.0  # Points by which such a rule may start inside the text.
_AT = itemgetter(0)


class Edge(NamedTuple):
    """It lies at `at` on one axis, and runs from `start` to `stop` on the other."""

    at: float
    start: float
    stop: float


Edges = tuple[list[Edge], list[Edge]]
"""Floors, which are horizontal, and walls."""


def rules_to_edges(rules: Sequence[Rule], fills: Sequence[Box], tolerances: Tolerances) -> Edges:
    """The horizontal edges and the vertical ones, each in order of position."""
    across = [(r.top, r.x0, r.x1) for r in rules if r.x1 - r.x0 >= r.bottom - r.top]
    down = [(r.x0, r.top, r.bottom) for r in rules if r.x1 - r.x0 < r.bottom - r.top]
    across += _borders((top, bottom, x0, x1) for x0, top, x1, bottom in fills)
    down += _borders((x0, x1, top, bottom) for x0, top, x1, bottom in fills)
    return join_edges(across, tolerances), join_edges(down, tolerances)


def _borders(fills: Iterable[tuple[float, float, float, float]]) -> Iterator[Edge]:
    """Heavy rules, which are drawn as fills, and the white gaps between shaded cells."""
    lanes: dict[tuple[int, int], list[tuple[float, float]]] = {}
    for low, high, start, stop in fills:
        if high - low > HEAVIEST_RULE:
            lanes.setdefault((round(start), round(stop)), []).append((low, high))
        elif stop - start > 8 * (high - low):
            yield Edge((low + high) / 2, start, stop)
    for (start, stop), lane in lanes.items():
        for (_, high), (low, _) in pairwise(sorted(lane)):
            if 2 * SEAM < low - high <= HEAVIEST_RULE and stop - start > 2 * HEAVIEST_RULE:
                yield Edge((low + high) / 2, start, stop)


def join_edges(pieces: Iterable[tuple[float, float, float]], tolerances: Tolerances) -> list[Edge]:
    lanes: list[list[tuple[float, float, float]]] = []
    for piece in sorted(pieces):
        if lanes and piece[0] - lanes[-1][0][0] <= tolerances.rule_snap:
            lanes[-1].append(piece)
        else:
            lanes.append([piece])
    edges = []
    for lane in lanes:
        lane.sort(key=itemgetter(1))
        at, start, stop = lane[0]
        for next_at, next_start, next_stop in lane:
            if next_start - stop > tolerances.rule_reach:
                edges.append(Edge(at, start, stop))
                at, start, stop = next_at, next_start, next_stop
            elif next_stop > stop:
                stop = next_stop
        edges.append(Edge(at, start, stop))
    return sorted(edge for edge in edges if edge.stop - edge.start >= SHORTEST_EDGE)


def between(edges: Sequence[Edge], low: float, high: float) -> Sequence[Edge]:
    return edges[bisect_left(edges, low, key=_AT) : bisect_right(edges, high, key=_AT)]


def fills_to_edges(fills: Sequence[Box]) -> list[Edge]:
    """The top and bottom outline of shading, which parts rows as a rule does."""
    if len(fills) > MOST_FILLS:
        return []
    edges = []
    for fill in fills:
        x = (fill.x0 + fill.x1) / 2
        stack = [other for other in fills if other.x0 <= x <= other.x1]
        if fill.bottom - fill.top > SHADED_LINE and fill.x1 - fill.x0 > SHADED_LINE:
            stack = [other for other in stack if not _is_next_cell(fill, other)]
        for at, probe in ((fill.top, fill.top - SEAM), (fill.bottom, fill.bottom + SEAM)):
            if not any(other.top <= probe <= other.bottom for other in stack):
                edges.append(Edge(at, fill.x0, fill.x1))
    return edges


def _is_next_cell(fill: Box, other: Box) -> bool:
    apart = other.top > fill.bottom - SEAM or other.bottom < fill.top + SEAM
    return apart and other.bottom - other.top > SHADED_LINE


def connected(across: Sequence[Edge], down: Sequence[Edge], tolerances: Tolerances) -> list[Edges]:
    """The groups of edges that touch."""
    reach = tolerances.rule_reach
    parent = {edge: edge for edge in down}

    def root(edge: Edge) -> Edge:
        while parent[edge] != edge:
            parent[edge] = parent[parent[edge]]
            edge = parent[edge]
        return edge

    anchored = []
    for edge in across:
        near = between(down, edge.start - reach, edge.stop + reach)
        met = [other for other in near if other.start - reach <= edge.at <= other.stop + reach]
        if met:
            first = root(met[0])
            for other in met[1:]:
                parent[root(other)] = first
            anchored.append((edge, first))
    groups: dict[Edge, Edges] = {}
    for edge, anchor in anchored:
        groups.setdefault(root(anchor), ([], []))[0].append(edge)
    for edge in down:
        if group := groups.get(root(edge)):
            group[1].append(edge)
    return list(groups.values())


def ruled_across(floors: Sequence[Edge], top: float, bottom: float, x0: float, x1: float) -> bool:
    """Whether a rule between `top` and `bottom` runs the whole way, unlike one under a heading."""
    near = [edge for edge in between(floors, top, bottom) if edge.start < x1 and edge.stop > x0]
    if not near or min(edge.start for edge in near) > x0 + INSET:
        return False
    covered, reached = 0.0, x0
    for edge in sorted(near, key=itemgetter(1)):
        covered += max(min(edge.stop, x1) - max(edge.start, reached), 0)
        reached = max(reached, edge.stop)
    return covered >= WHOLE_WAY * (x1 - x0)
