"""Rows of phrases to the columns that they stand in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from sheaf.documents.model import Word
from sheaf.documents.structure import cues
from sheaf.documents.structure.draft import is_entry
from sheaf.documents.structure.phrases import Phrase, Row, cut, typewriter_pitch
from sheaf.documents.structure.tolerances import Tolerances

FIGURE_SHARE = 0.6  # Of a column's cells, for it to be a column of figures.
OVERRUN = 0.6  # Rows that cross a gap, for each that keeps to it, to close the gap.
EXACTLY = 0.12  # Ems. Words line up with columns by chance, but seldom this well.
WIDE_SPACE = 0.42  # Ems. More than a space, in all but typewriter faces.


class Columns:
    """Stretches of x that do not overlap, from left to right, with the phrases in each."""

    def __init__(self, rows: Sequence[Row] = ()) -> None:
        """Narrow phrases go first, so that one which spans columns finds them already there."""
        self.starts: list[float] = []
        self.stops: list[float] = []
        self.members: list[list[Phrase]] = []
        self._rows: list[set[int]] = []
        self._entries: list[int] = []
        self._spanning: list[Phrase] = []
        self._count = len(rows)
        numbered = [(p, index) for index, row in enumerate(rows) for p in row]
        numbered.sort(key=lambda pair: pair[0].x1 - pair[0].x0)
        for phrase, index in numbered:
            self._add(phrase, index)

    def __len__(self) -> int:
        return len(self.starts)

    def span(self, phrase: Phrase) -> tuple[int, int]:
        """The columns that it overlaps, as a slice. It is empty in a gutter."""
        return bisect_right(self.stops, phrase.x0), bisect_left(self.starts, phrase.x1)

    def nearest(self, phrase: Phrase) -> int:
        first, end = self.span(phrase)
        if end - first == 1:
            return first
        return max(
            range(max(first - 1, 0), min(end + 1, len(self))),
            key=lambda i: min(self.stops[i], phrase.x1) - max(self.starts[i], phrase.x0),
        )

    def add(self, row: Row) -> None:
        self._count += 1
        for phrase in row:
            self._add(phrase, self._count)

    def _add(self, phrase: Phrase, row: int) -> None:
        first, end = self.span(phrase)
        if first >= end:
            self.starts.insert(first, phrase.x0)
            self.stops.insert(first, phrase.x1)
            self.members.insert(first, [phrase])
            self._rows.insert(first, {row})
            self._entries.insert(first, is_entry(phrase))
            return
        if end - first > 1:
            if not all(self._same(index) for index in range(first, end - 1)):
                self._spanning.append(phrase)
                return
            for _ in range(first, end - 1):
                self._merge(first)
        if phrase.x0 < self.starts[first]:
            self.starts[first] = phrase.x0
        if phrase.x1 > self.stops[first]:
            self.stops[first] = phrase.x1
        self.members[first].append(phrase)
        self._rows[first].add(row)
        self._entries[first] += phrase.figure or is_entry(phrase)

    def _same(self, index: int) -> bool:
        """Neighbours that never share a row are one column, aligned in two ways."""
        return self._rows[index].isdisjoint(self._rows[index + 1])

    def _overrun(self, index: int) -> bool:
        """A gap that many rows run across is no gutter. Beside figures, labels of totals may."""
        stop, start = self.stops[index], self.starts[index + 1]
        figures = self.of_figures(index) + self.of_figures(index + 1)
        crossing = sum(
            phrase.x0 < stop and start < phrase.x1 and (phrase.long or not figures)
            for phrase in self._spanning
        )
        kept = len(self._rows[index] & self._rows[index + 1])
        return figures < 2 and crossing >= max(2, OVERRUN * kept)

    def _merge(self, index: int) -> None:
        del self.starts[index + 1], self.stops[index]
        self.members[index] += self.members.pop(index + 1)
        self._rows[index] |= self._rows.pop(index + 1)
        self._entries[index] += self._entries.pop(index + 1)

    def settle(self, *, level: bool = True) -> None:
        """Merge what only looked like two columns, across the narrowest gutter first.

        Unless all text is known to be `level`, sharing no row proves nothing.
        """
        while same := [
            i for i in range(len(self) - 1) if (level and self._same(i)) or self._overrun(i)
        ]:
            self._merge(min(same, key=lambda i: self.starts[i + 1] - self.stops[i]))

    def gutters(self) -> list[float]:
        return [
            (stop + start) / 2 for stop, start in zip(self.stops, self.starts[1:], strict=False)
        ]

    def of_figures(self, index: int) -> bool:
        return self._entries[index] >= FIGURE_SHARE * len(self.members[index])

    def alignments(self, phrase: Phrase, index: int, ems: float) -> set[str]:
        """The ways in which the phrase lines up with the column's latest members."""
        slack = ems * phrase.size
        ways = set()
        for other in self.members[index][:-7:-1]:
            left, right = other.x0 - phrase.x0, other.x1 - phrase.x1
            if -slack < left < slack:
                ways.add("left")
            if -slack < right < slack:
                ways.add("right")
            if -slack < left + right < slack:
                ways.add("centre")
        return ways

    def parted(self, row: Row, tolerances: Tolerances, *, eager: bool = False) -> Row:
        """Cut the phrases that are really crowded cells of neighbouring columns."""
        parted = []
        for phrase in row:
            first, end = self.span(phrase) if len(phrase.words) > 1 else (0, 0)
            if 1 < end - first <= len(phrase.words):
                parted += self._pieces(phrase, first, end, tolerances, eager)
            else:
                parted.append(phrase)
        # In a row that is mostly blank, such as a total's, nothing is crowded.
        total = 3 * len(parted) < 2 * len(self) and row[-1].figure
        return row if total else parted

    def _pieces(
        self, phrase: Phrase, first: int, end: int, tolerances: Tolerances, eager: bool
    ) -> list[Phrase]:
        spaces = [(a.x1, b.x0) for a, b in pairwise(phrase.words) if eager or not _typed(a, b)]
        xs, wide = [], True
        for index in range(first, end - 1):
            low, high = self.stops[index] - 1, self.starts[index + 1] + 1
            inside = [(b - a, (a + b) / 2) for a, b in spaces if low < b and a < high]
            if not inside:
                return [phrase]
            width, x = max(inside, key=lambda space: (round(space[0]), -abs(space[1] - low)))
            xs.append(x)
            usual = min(b - a for a, b in spaces) if len(spaces) >= end - first else 0
            wide = wide and width > max(WIDE_SPACE * phrase.size, 1.3 * usual)
        pieces = cut(phrase, xs)
        if len(pieces) != end - first:
            return [phrase]
        figures = any(piece.figure for piece in pieces)
        slack = tolerances.alignment if figures else EXACTLY
        ways = [self.alignments(piece, col, slack) for col, piece in enumerate(pieces, first)]
        aligned = all(ways) if figures else bool(set.intersection(*ways))
        return pieces if eager or aligned or (wide and not phrase.long) else [phrase]


def _typed(before: Word, after: Word) -> bool:
    """One space beside a word, on a typewriter, where everything lines up with something."""
    pitch = typewriter_pitch(before, after)
    figures = cues.FIGURE.fullmatch(before.text) and cues.FIGURE.fullmatch(after.text)
    return abs(after.x0 - before.x1 - pitch) < pitch / 10 and not figures
