"""A page's spots, and which stand next to which."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from sheaf.fields.reader.spots import Spot

# Distances are in line heights.
REACH = 5  # How far above or below a neighbour is looked for.
BLOCK_GAP = 1.7  # A wider gap than this ends a block, such as an address.
BLOCK_LINES = 9


class Sheet:
    def __init__(self, spots: Sequence[Spot], columns: Sequence[Spot] = ()) -> None:
        """`columns` are the headings of the page's line items, which also head their totals."""
        self.spots = spots
        self.columns = columns
        self.uprights = [spot for spot in spots if spot.upright]
        self._sorted = sorted((s for s in spots if not s.upright), key=lambda s: s.top + s.bottom)
        self._middles = [spot.middle for spot in self._sorted]
        self._sides: dict[Spot, tuple[Spot | None, Spot | None]] = {}
        self._above: dict[Spot, Spot | None] = {}
        self._below: dict[Spot, Spot | None] = {}
        self._by_cell: dict[int, list[Spot]] = {}
        for spot in spots:
            if spot.cell is not None:
                self._by_cell.setdefault(id(spot.cell), []).append(spot)

    def _between(self, low: float, high: float) -> list[Spot]:
        return self._sorted[bisect_left(self._middles, low) : bisect_right(self._middles, high)]

    def _neighbours(self, spot: Spot) -> tuple[Spot | None, Spot | None]:
        if (sides := self._sides.get(spot)) is None:
            height, middle = spot.height, spot.middle
            left = right = None
            left_cost = right_cost = 1e9
            for other in self._between(spot.top - 0.6 * height, spot.bottom + 0.6 * height):
                if other is spot or not spot.level_with(other):
                    continue
                # Of two lines that are both half level with this one, the more level counts.
                askew = abs(other.middle - middle) / height
                cost = 12 * height * askew * askew
                if other.x0 < spot.x0 and other.x1 < spot.x0 + height:
                    if (cost := cost + spot.x0 - other.x1) < left_cost:
                        left, left_cost = other, cost
                elif (
                    other.x0 > spot.x1 - height and (cost := cost + other.x0 - spot.x1) < right_cost
                ):
                    right, right_cost = other, cost
            sides = self._sides[spot] = (left, right)
        return sides

    def left(self, spot: Spot) -> Spot | None:
        found = self._neighbours(spot)[0]
        if spot.cell is not None and (found is None or found.cell is not spot.cell):
            beside = self._cell_before(spot)
            if len(beside) == 1 and self._by_cell[id(spot.cell)][0] is spot:
                return beside[0]
        return found

    def right(self, spot: Spot) -> Spot | None:
        return self._neighbours(spot)[1]

    def row(self, spot: Spot) -> list[Spot]:
        """From left to right."""
        near = self._between(spot.top, spot.bottom)
        return sorted((s for s in near if s.level_with(spot)), key=lambda s: s.x0)

    def _cell_before(self, spot: Spot) -> list[Spot]:
        """The spots of the cell to the left, which may be set higher or lower than this one."""
        cell = spot.cell
        assert cell is not None
        for other in self._between(cell.box.top, cell.box.bottom):
            before = other.cell
            if before and before.col + before.colspan == cell.col and before.row == cell.row:
                return self._by_cell[id(before)]
        return []

    def above(self, spot: Spot) -> Spot | None:
        if spot not in self._above:
            near = self._between(spot.top - REACH * spot.height, spot.top + 0.1 * spot.height)
            self._above[spot] = self._in_column(spot, near[::-1])
        return self._above[spot]

    def below(self, spot: Spot) -> Spot | None:
        if spot not in self._below:
            near = self._between(spot.bottom - 0.1 * spot.height, spot.bottom + REACH * spot.height)
            self._below[spot] = self._in_column(spot, near)
        return self._below[spot]

    def _in_column(self, spot: Spot, outwards: list[Spot]) -> Spot | None:
        best, most = None, 0.0
        for other in outwards:
            if best is not None and not best.level_with(other):
                break
            shared = min(spot.x1, other.x1) - max(spot.x0, other.x0)
            if shared <= 0:
                mine, theirs = spot.cell, other.cell
                if not (mine and theirs and mine is not theirs and mine.col == theirs.col):
                    continue
                if abs(mine.box.x0 - theirs.box.x0) + abs(mine.box.x1 - theirs.box.x1) > 4:
                    continue
                shared = 0.1
            if abs(spot.x0 - other.x0) < spot.height:
                shared += 1000
            if other is not spot and shared > most:
                best, most = other, shared
        return best

    def upwards(self, spot: Spot, gap: float = BLOCK_GAP) -> Iterator[Spot]:
        """The lines above, as far as its block goes."""
        for _ in range(BLOCK_LINES):
            upper = self.above(spot)
            if upper is None or spot.top - upper.bottom > gap * max(spot.height, upper.height):
                return
            yield (spot := upper)

    def downwards(self, spot: Spot, gap: float = BLOCK_GAP) -> Iterator[Spot]:
        for _ in range(BLOCK_LINES):
            lower = self.below(spot)
            if lower is None or lower.top - spot.bottom > gap * max(spot.height, lower.height):
                return
            yield (spot := lower)

    def side_heading(self, spot: Spot) -> Spot | None:
        """The label to the left that spans this row and others: upright, or in a merged cell."""
        best, least = None, 1e9
        for other in self.uprights:
            box = other.cell.box if other.cell and other.cell.box.x1 <= spot.x0 + 2 else other
            off = max(box.top - spot.middle, spot.middle - box.bottom, 0)
            cost = spot.x0 - other.x1 + 20 * off
            if other.x0 < spot.x0 and off < 1.6 * spot.height and cost < least:
                best, least = other, cost
        if spot.cell is not None:
            for other in self._between(spot.top - 90, spot.bottom + 90):
                cell = other.cell
                if cell is None or cell.rowspan < 2 or cell.box.x1 > spot.x0 + 2:
                    continue
                cost = spot.x0 - other.x1
                if cell.box.top < spot.middle < cell.box.bottom and cost < least:
                    best, least = other, cost
        return best

    def column_heading(self, spot: Spot) -> Spot | None:
        for column in self.columns:
            if column.bottom < spot.middle and column.x0 < spot.x1 and spot.x0 < column.x1:
                return column
        return None


def open_label(spot: Spot | None) -> str:
    """The label that ends the spot and still waits for its value, if any."""
    if spot is None:
        return ""
    last = spot.parts[-1]
    return last.label if last.is_open else ""
