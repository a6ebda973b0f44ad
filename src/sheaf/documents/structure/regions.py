"""Where a table without walls starts and ends.

A region grows from the two rows that line up best, for as long as further rows keep to its
columns, and then climbs through the header.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sheaf.documents.structure import cues
from sheaf.documents.structure.columns import Columns
from sheaf.documents.structure.draft import is_entry, is_value
from sheaf.documents.structure.edges import Edge, between, ruled_across
from sheaf.documents.structure.phrases import Phrase, Row
from sheaf.documents.structure.tolerances import Tolerances

LONGEST_CELL = 14  # Lines in a row that may pass with nothing beside them.
MOST_CROSSINGS = 3  # Lines in a row that may run across the columns. Prose counts double.
TWIN_CELLS = 4  # Aligned cells that tie a row to a table over any gap.
HEADING_SIZE = 1.17  # Times the size of the table's text. Its own subheadings are smaller.
TITLE_SIZE = 1.5
HEADER_LINES = 9  # Three levels of headings, each of three lines.
WRAP_GAP = 0.55  # Ems of blank paper between the lines of a cell.
HEADER_GAP = 1.1  # Ems of blank paper within a header that no rule caps.


def seeds(rows: Sequence[Row]) -> list[int]:
    """The rows that line up with the next one of several phrases, the likeliest first."""
    several = [index for index, row in enumerate(rows) if len(row) > 1]
    scored = []
    for index, following in pairwise(several):
        if following - index <= LONGEST_CELL:
            pairs = list(_paired(rows[index], rows[following]))
            if len(pairs) > 1 and not all(a.long and b.long for a, b in pairs):
                figures = sum(a.figure and b.figure for a, b in pairs)
                scored.append((-len(pairs) - figures, index))
    return [index for _, index in sorted(scored)]


def _paired(above: Row, below: Row) -> Iterator[tuple[Phrase, Phrase]]:
    index = 0
    for phrase in above:
        while index < len(below) and below[index].x1 < phrase.x0 - phrase.size:
            index += 1
        if index < len(below) and below[index].x0 < phrase.x1 + phrase.size:
            yield phrase, below[index]
            index += 1


def is_data(row: Row) -> bool:
    return any(map(is_value, row[1:] or row))


class Region:
    """`rows[first : last + 1]`."""

    def __init__(
        self,
        rows: Sequence[Row],
        seed: int,
        floors: Sequence[Edge],
        framed: bool,
        tolerances: Tolerances,
    ) -> None:
        self.rows, self.floors, self.framed, self.tolerances = rows, floors, framed, tolerances
        self.first = self.last = seed
        self.columns = Columns([rows[seed]])
        self.valued = is_data(rows[seed])
        self.size = max(phrase.size for phrase in rows[seed])

    def grow(self, free: range) -> None:
        self.last = self._extend(range(self.last + 1, free.stop), -1)
        self.first = self._extend(range(self.first - 1, free.start - 1, -1), 1)
        self._follow_rules(free)
        self._climb(free.start)
        self._trail(free.stop)

    def _follow_rules(self, free: range) -> None:
        """Where rules part the rows, take in every further band that they close, however blank."""
        top, bottom = self.rows[self.first][0].y, self.rows[self.last][0].y
        x0, x1, reach = self.columns.starts[0], self.columns.stops[-1], 2 * self.size
        inner = [
            rule
            for rule in between(self.floors, top, bottom + reach)
            if ruled_across([rule], top, bottom + reach, x0, x1)
        ]
        if len(inner) < 2:
            return
        while (reached := self._band(range(self.last + 1, free.stop), inner[-1])) is not None:
            self.last = reached
        while is_data(self.rows[self.first]) or len(self.rows[self.first]) < 2:
            reached = self._band(range(self.first - 1, free.start - 1, -1), inner[0])
            if reached is None:
                break
            self.first = reached

    def _band(self, indexes: range, like: Edge) -> int | None:
        """The last of the next rows, if they keep to the columns until a rule `like` this one."""
        for index in indexes[:LONGEST_CELL]:
            row, step = self.rows[index], indexes.step
            if self._is_aside(row) or any(map(self._crosses, row)):
                break
            if self._gap(min(index, index - step)) > HEADER_GAP or row[0].x0 < like.start - 2:
                break
            if step > 0 and self.valued and self._heads(row):
                break
            y = row[0].y
            beyond = self.rows[index + step][0].y if 0 <= index + step < len(self.rows) else None
            reach = min(1.5 * self.size, abs(beyond - y)) if beyond else 1.5 * self.size
            for rule in between(self.floors, *sorted((y, y + step * reach))):
                if abs(rule.start - like.start) + abs(rule.stop - like.stop) < self.size / 2:
                    return index
        return None

    def _is_aside(self, row: Row) -> bool:
        """A caption, a note, or the heading of a section of the page."""
        first = row[0]
        # Recognised sizes are rough, and a heading over the figures may be set larger.
        strict = first.words[0].confidence == 1.0 and first.x0 < self.columns.stops[0]
        if len(row) == 1 and first.size > self.size * (HEADING_SIZE if strict else TITLE_SIZE):
            return True
        return len(row) < 3 and bool(cues.CAPTION.match(first.text) or cues.NOTE.match(first.text))

    def _gap(self, index: int) -> float:
        """Ems of blank paper under the row."""
        above, below = self.rows[index][0], self.rows[index + 1][0]
        return (below.y - above.y) / max(above.size, below.size) - 1

    def _ruled(self, above: int, below: int) -> bool:
        """Whether a rule runs the whole way between the rows, which may lie past either end."""
        rows, reach = self.rows, 2.5 * self.rows[self.first][0].size
        top = rows[above][0].y if above >= 0 else rows[0][0].y - reach
        bottom = rows[below][0].y if below < len(rows) else rows[-1][0].y + reach
        return ruled_across(
            self.floors, top, bottom, self.columns.starts[0], self.columns.stops[-1]
        )

    def _extend(self, indexes: range, back: int) -> int:
        """The furthest row that fits. Past a wide gap or running text, only a twin does."""
        reached, crossings, strained = indexes.start + back, 0, False
        for index in indexes:
            row = self.columns.parted(self.rows[index], self.tolerances)
            upper = min(index, index + back)
            gap = self._gap(upper)
            if self._is_aside(row) or abs(index - reached) > LONGEST_CELL:
                break
            apart = back > 0 or gap > HEADER_GAP or strained or crossings > 0
            apart = apart or (index > reached + 1 and self._ruled(upper, index))
            if self.valued and apart and self._heads(row):
                break
            if gap > self.tolerances.table_gap and not self.framed:
                ruled = self._ruled(upper, upper + 1)
                strained = strained or not ruled or gap > 1.4 * self.tolerances.table_gap
            if strained and (len(self.columns) < TWIN_CELLS or not self.valued):
                break
            strictly = crossings > 0 or abs(index - reached) > 4
            if self._is_twin(row) if strained else self._fits(row, strictly=strictly):
                self.columns.add(row)
                self.valued = self.valued or is_data(row)
                reached, crossings, strained = index, 0, False
            else:
                crossing = [p for p in row if self._crosses(p)]
                crossings += bool(crossing) + any(p.long for p in crossing)
                if crossings > MOST_CROSSINGS or (crossings > 1 and gap > HEADER_GAP):
                    strained = True
        return reached

    def _is_twin(self, row: Row) -> bool:
        """A full row of figures, too like the others for chance."""
        columns = self.columns
        if len(row) < max(TWIN_CELLS, len(columns) - 2) or any(map(self._crosses, row)):
            return False
        slack = self.tolerances.alignment
        aligned = [p for p in row if columns.alignments(p, columns.nearest(p), slack)]
        return len(aligned) >= max(TWIN_CELLS, len(row) - 1) and sum(map(is_value, aligned)) > 1

    def _crosses(self, phrase: Phrase) -> bool:
        first, end = self.columns.span(phrase)
        return end - first > 1

    def _heads(self, row: Row) -> bool:
        """Words over columns of figures, and no figure."""
        if len(row) < 2 or any(is_entry(p) and not cues.YEAR.fullmatch(p.text) for p in row[:0:-1]):
            return False
        columns = self.columns
        over = sum(columns.of_figures(columns.nearest(p)) for p in row[1:])
        figures = sum(map(columns.of_figures, range(1, len(columns))))
        return over > 0 and 2 * over >= figures

    def _fits(self, row: Row, *, strictly: bool) -> bool:
        columns = self.columns
        if len(row) < 2 and (strictly or len(columns) != 2 or not is_value(row[0])):
            return False
        inside, crossing, figures = [], [], 0
        for phrase in row:
            first, end = columns.span(phrase)
            if end - first == 1:
                inside.append((phrase, first))
                figures += first > 0 and is_entry(phrase) and columns.of_figures(first)
            elif end > first:
                crossing.append(phrase)
        if crossing:  # The label of a total, or a remark across a few columns.
            return figures >= len(crossing) + strictly and not any(p.figure for p in crossing)
        if len(row) > 1 and 2 * figures >= len(row):
            return True
        slack = self.tolerances.alignment
        aligned = sum(bool(columns.alignments(phrase, col, slack)) for phrase, col in inside)
        if figures:  # Alone on its row, it is centred beside a wrapped label.
            return 2 * aligned >= len(row)
        if sum(bool(cues.LABEL.match(phrase.text)) for phrase in row) > 1:
            return False
        if strictly and 2 * len(inside) < len(columns):
            return False
        return len({col for _, col in inside}) > 1 and aligned >= max(len(row) / 2, 2)

    def _climb(self, limit: int) -> None:
        headed = self._starts_in_header(limit)
        for index in range(self.first - 1, max(limit, self.first - HEADER_LINES) - 1, -1):
            row, gap = self.rows[index], self._gap(index)
            if self._is_aside(row) or gap > self.tolerances.table_gap:
                return
            if self._is_labelled(index, headed):
                return
            in_stub = len(self.columns) > 1 and row[0].x0 < self.columns.stops[0]
            if in_stub and self._crosses(row[0]) and (headed or row[0].long) and len(row) < 3:
                return
            if not headed and gap > HEADER_GAP and 1 < len(row) < len(self.columns) / 2:
                return
            if headed and not self._in_header(index, gap, in_stub):
                return
            if headed or len(row) > 1:
                self.first = index
            headed = headed or len(row) > 1

    def _starts_in_header(self, limit: int) -> bool:
        first, rows = self.first, self.rows
        ruled = [self._ruled(at - 1, at) for at in range(first, min(first + 3, self.last + 1))]
        if is_data(rows[first]):  # Figures can be headings, over a rule and under a name.
            named = first > 0 and rows[first - 1][0].x0 > self.columns.stops[0]
            return named and ruled == [False, True, False]
        if self.valued or any(ruled):
            return True
        above = range(max(first - 3, limit), first)
        return not any(
            len(rows[at]) == len(self.columns) and self._ruled(at, at + 1) for at in above
        )

    def _is_labelled(self, index: int, headed: bool) -> bool:
        """Labels of a form, rather than a subheading or ruled headings that end in colons."""
        row = self.rows[index]
        if not headed and all(phrase.text[-1] in ":：" for phrase in row):
            return len(row) > 1 and not self._ruled(index, index + 1)
        return 2 * sum(bool(cues.LABEL.match(phrase.text)) for phrase in row) >= max(len(row), 2)

    def _in_header(self, index: int, gap: float, in_stub: bool) -> bool:
        row, columns = self.rows[index], self.columns
        capped = any(self._ruled(above, above + 1) for above in range(max(index - 3, -1), index))
        x0, x1 = columns.starts[0], columns.stops[-1]
        data = (columns.stops[0] + x1) / 2
        title = len(row) == 1 and abs(row[0].x - (x0 + x1) / 2) < abs(row[0].x - data) / 2
        outside = len(row) < 3 and row[-1].x0 > x1 + row[-1].size
        if outside or row[0].size > 1.25 * self.rows[index + 1][0].size:
            return False
        if self._ruled(index, index + 1):
            several = len(row) > 1 and gap < HEADER_GAP and self._fits(row, strictly=True)
            groups = (
                gap < HEADER_GAP
                and not any(map(is_value, row))
                and (len(row) > 1 or self._crosses(row[0]))
            )
            return not title and ((capped and several) or ((capped or groups) and not in_stub))
        if len(row) == 1 and in_stub:
            return capped and gap < HEADER_GAP / 2
        if capped or between(self.floors, row[0].y, self.rows[index + 1][0].y):
            return True
        return gap < HEADER_GAP and not (title and self._crosses(row[0]))

    def _trail(self, limit: int) -> None:
        """Take in the rest of the last row's wrapped cells."""
        stop = min(limit, self.last + LONGEST_CELL)
        closing = next((i for i in range(self.last, stop) if self._ruled(i, i + 1)), -1)
        for index in range(self.last + 1, stop):
            row, above, gap = self.rows[index], self.rows[index - 1], self._gap(index - 1)
            first = self.columns.span(row[0])[0]
            if index - 1 == closing or self._is_aside(row) or first >= len(self.columns):
                return
            worded = first > 0 and not self.columns.of_figures(first)
            if not (worded and index <= closing and gap < self.tolerances.table_gap):
                if gap > WRAP_GAP or any(self._strays(phrase) for phrase in row):
                    return
                wide = cues.is_wide(row[0].text[0])
                runs_on = wide or cues.runs_on(above[0].text, row[0].text)
                if not (first or index <= closing or runs_on or gap < self._spacing()):
                    return
            self.last = index

    def _strays(self, phrase: Phrase) -> bool:
        first, end = self.columns.span(phrase)
        return end - first != 1 or (first > 0 and self.columns.of_figures(first))

    def _spacing(self) -> float:
        gaps = sorted(self._gap(index) for index in range(self.first, self.last))
        return gaps[len(gaps) * 2 // 3] - 0.15 if gaps else 0.0
