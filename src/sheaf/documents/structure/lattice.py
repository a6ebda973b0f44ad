"""Edges that touch, to the cells that they enclose."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from sheaf.documents.structure.draft import Draft, Slot
from sheaf.documents.structure.edges import Edge
from sheaf.documents.structure.phrases import Phrase

WALL_SHARE = 0.6  # Of a cell's side that an edge must cover. An underline covers less.
MOST_CELLS = 40_000  # Beyond this it is graph paper or a map.


class Lattice:
    """Every grid line that the edges suggest, and where along each one a wall really stands."""

    def __init__(self, across: Sequence[Edge], down: Sequence[Edge], thinnest: float) -> None:
        self.xs = _grid_lines(down, across, thinnest)
        self.ys = _grid_lines(across, down, thinnest)
        self.usable = 0 < (len(self.xs) - 1) * (len(self.ys) - 1) <= MOST_CELLS
        self.floors = _walls(across, self.ys, self.xs) if self.usable else []
        self.walls = _walls(down, self.xs, self.ys) if self.usable else []

    def draft(self, phrases: Sequence[Phrase]) -> Draft:
        rows, cols = len(self.ys) - 1, len(self.xs) - 1
        owner: dict[tuple[int, int], Slot] = {}
        slots = []
        for row in range(rows):
            for col in range(cols):
                if (row, col) not in owner:
                    slot = self._largest(row, col, owner)
                    slots.append(slot)
                    for r in range(row, slot.row_end):
                        for c in range(col, slot.col_end):
                            owner[r, c] = slot
        for phrase in phrases:
            row = bisect_right(self.ys, phrase.y, 1, rows) - 1
            col = bisect_right(self.xs, phrase.x, 1, cols) - 1
            owner[row, col].phrases.append(phrase)
        return Draft(self.xs, self.ys, slots)

    def _largest(self, row: int, col: int, taken: dict[tuple[int, int], Slot]) -> Slot:
        col_end, row_end = col + 1, row + 1
        while col_end < len(self.xs) - 1:
            if self.walls[col_end][row] or (row, col_end) in taken:
                break
            col_end += 1
        while row_end < len(self.ys) - 1 and not any(self.floors[row_end][col:col_end]):
            if any(self.walls[inner][row_end] for inner in range(col + 1, col_end)):
                break
            row_end += 1
        return Slot(row, col, row_end, col_end, [])

    def is_open(self, slot: Slot) -> bool:
        """Whether the slot is only a piece of an area that is no rectangle."""
        inner_row, inner_col = slot.row_end < len(self.ys) - 1, slot.col_end < len(self.xs) - 1
        return (inner_row and not all(self.floors[slot.row_end][slot.col : slot.col_end])) or (
            inner_col and not all(self.walls[slot.col_end][slot.row : slot.row_end])
        )


def _grid_lines(edges: Sequence[Edge], crossing: Sequence[Edge], thinnest: float) -> list[float]:
    positions = sorted(edge.at for edge in edges)
    # A table with open sides ends where its rules do. One long rule is not enough to say so.
    starts = sorted(edge.start for edge in crossing)[:2]
    stops = sorted(edge.stop for edge in crossing)[-2:]
    if starts[-1] < positions[0] - 2 * thinnest:
        positions.insert(0, starts[-1])
    if stops[0] > positions[-1] + 2 * thinnest:
        positions.append(stops[0])
    groups = [[positions[0]]]
    for position in positions:
        if position - groups[-1][0] > thinnest:
            groups.append([])
        groups[-1].append(position)
    return [(group[0] + group[-1]) / 2 for group in groups]


def _walls(edges: Sequence[Edge], lines: list[float], crossing: list[float]) -> list[list[bool]]:
    covered = [[0.0] * (len(crossing) - 1) for _ in lines]
    for at, start, stop in edges:
        index = bisect_left(lines, at, 0, len(lines) - 1)
        if index and at - lines[index - 1] < lines[index] - at:
            index -= 1
        first = max(bisect_right(crossing, start) - 1, 0)
        for step in range(first, bisect_left(crossing, stop, 0, len(crossing) - 1)):
            low, high = crossing[step], crossing[step + 1]
            inside = (stop if stop < high else high) - (start if start > low else low)
            covered[index][step] += inside / (high - low)
    return [[share >= WALL_SHARE for share in line] for line in covered]
