"""Lines of a table's body to its rows, where no rule parts them.

A line with figures anchors a row, and no row has two anchors. Every other line joins the
neighbour that spacing, wording or wrapping ties it to, or else stands alone as a subheading.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import pairwise
from statistics import median_low

from sheaf.documents.structure import cues
from sheaf.documents.structure.columns import FIGURE_SHARE
from sheaf.documents.structure.draft import is_entry
from sheaf.documents.structure.phrases import Phrase

TIGHT = 0.88  # Of the usual step between rows. Lines of one cell are closer than this.
LOOSE = 1.25  # Of that step. Lines further apart than this share no cell.
PADDED = 1.1  # Of the step between wrapped lines. A larger one leads to another row.
WRAP_STEP = 1.75  # Ems. The loosest leading of wrapped text.
NARROWEST_WRAP = 5.0  # Ems. In a narrower column every line looks full.


class Tie(IntEnum):
    """Why a line may belong with the one above it, from the weakest reason up."""

    NONE = 0
    REMARK = auto()  # Words under an item, however far.
    LABEL_FIRST = auto()  # Figures on the last line of their label.
    WRAP = auto()
    WORDING = auto()
    SPACING = auto()
    OVERLAP = auto()
    LOOSE_END = auto()  # It runs on, and has no figures of its own.


Placed = dict[int, Phrase]
"""One line of a table: its first phrase in each column."""


class Body:
    def __init__(self, lines: Sequence[Placed]) -> None:
        self.lines = lines
        self.ys = [next(iter(line.values())).y for line in lines]
        columns: dict[int, list[Phrase]] = {}
        for line in lines:
            for col, phrase in line.items():
                columns.setdefault(col, []).append(phrase)
        self.stub = min(columns)
        self.widths = {
            col: max(p.x1 for p in found) - min(p.x0 for p in found)
            for col, found in columns.items()
        }
        self.figures = {
            col
            for col, found in columns.items()
            if sum(map(is_entry, found)) >= FIGURE_SHARE * len(found) - 1
            and any(p.figure for p in found)
        }
        self.capitalised = {col for col, found in columns.items() if _capitalised(found)}
        self.anchors = [self._anchors(index) for index in range(len(lines))]

    def _anchors(self, index: int) -> bool:
        line = self.lines[index]
        among_figures = self.figures.intersection(line)
        if index and self._is_offset(index):
            return False
        for col in among_figures:
            if is_entry(line[col]):
                return True
        if len(line) < 2 or (self.figures and not among_figures and index):
            return False
        if self.stub not in line:
            return 2 * len(among_figures) > len(self.figures) > 1 or not index
        before = self.lines[index - 1] if index else {}
        run_on = [
            col for col in line if col in before and self._runs_on(before[col], line[col], col)
        ]
        return self.stub not in run_on and 2 * len(run_on) < len(line)

    def _is_offset(self, index: int) -> bool:
        """Figures set a little lower than the others of their row."""
        before, line = self.lines[index - 1], self.lines[index]
        near = self.ys[index] - self.ys[index - 1] < next(iter(line.values())).size
        return near and before.keys().isdisjoint(line) and not self.figures.isdisjoint(before)

    def _runs_on(self, before: Phrase, after: Phrase, col: int) -> bool:
        """Lower case says nothing in a column whose cells all start so."""
        if after.y - before.y > WRAP_STEP * after.size:
            return False
        if cues.is_wide(after.text[0]):
            return before.x1 - before.x0 > max(self.widths[col] - after.size, 7 * after.size)
        return cues.runs_on(before.text, after.text if col in self.capitalised else "A")

    def count_rows(self, start: int, stop: int) -> int:
        """How many rows these lines surely hold. Words anchor a row less surely than figures."""
        lines = [self.lines[index] for index in range(start, stop) if self.anchors[index]]
        if not self.figures:
            return sum(len(line) == len(self.widths) for line in lines) - 2
        # The last digit of a wrapped date is a figure too.
        return sum(
            3 * len(line) >= 2 * len(self.widths)
            or any(p.figure and len(p.text) > 2 for p in line.values())
            for line in lines
        )

    def spaced(self) -> list[int]:
        """The lines that start a row, if rows are padded: set further apart than wrapped lines."""
        above: Placed = {}
        leadings = []
        for line in self.lines:
            for col, phrase in line.items():
                if col in above and not phrase.figure and self._runs_on(above[col], phrase, col):
                    leadings.append(phrase.y - above[col].y)
                above[col] = phrase
        if len(leadings) < 2:
            return []
        widest = median_low(leadings) * PADDED
        starts = [0, *(i for i in range(1, len(self.ys)) if self.ys[i] - self.ys[i - 1] > widest)]
        rows = list(pairwise([*starts, len(self.ys)]))
        if len(rows) < 2 or any(self._figure_lines(*row) > 1 for row in rows):
            return []
        whole = sum(len({col for line in self.lines[a:b] for col in line}) > 1 for a, b in rows)
        crowded = sum(sum(self.anchors[a:b]) > 1 for a, b in rows)
        return starts if 3 * whole >= 2 * len(rows) and 3 * crowded <= len(rows) else []

    def _figure_lines(self, start: int, stop: int) -> int:
        lines = self.lines[start:stop]
        return max(
            (sum(col in ln and is_entry(ln[col]) for ln in lines) for col in self.figures),
            default=0,
        )

    def starts(self, ruled: Sequence[bool] = ()) -> list[int]:
        """The lines that start a row. `ruled[i]` says that a rule runs above line `i`."""
        if self.figures and all(self.anchors):
            return list(range(len(self.lines)))
        steps = [0.0, *(below - above for above, below in pairwise(self.ys))]
        if spaced := self.spaced():
            return sorted({*spaced, *(index for index, rule in enumerate(ruled) if rule)})
        anchors = [index for index, anchor in enumerate(self.anchors) if anchor]
        breaks = [max(steps[above + 1 : below + 1]) for above, below in pairwise(anchors)]
        usual = median_low(breaks) if breaks else 0.0
        ties = [Tie.NONE] + [
            Tie.NONE if ruled and ruled[index] else self._tie(index, steps[index], usual)
            for index in range(1, len(self.lines))
        ]
        for above, below in pairwise(anchors):
            weakest = min(range(below, above, -1), key=lambda i: (ties[i], -round(steps[i])))
            ties[weakest] = Tie.NONE
        return [index for index, tie in enumerate(ties) if not tie]

    def _tie(self, index: int, step: float, usual: float) -> Tie:
        before, line, anchor = self.lines[index - 1], self.lines[index], self.anchors[index]
        size = next(iter(line.values())).size
        if anchor and self.anchors[index - 1]:
            return Tie.NONE
        if step < size:
            return Tie.OVERLAP
        if step > max(WRAP_STEP * size, TIGHT * usual) or (usual and step > LOOSE * usual):
            remark = self.figures and not anchor and self.stub < min(line)
            return Tie.REMARK if remark and min(line) not in self.figures else Tie.NONE
        heads = anchor and len(before) > 2 and self.figures.intersection(before)
        if heads or self._is_subheading(index):
            return Tie.NONE
        shared = [col for col in line if col in before]
        run_on = [line[col] for col in shared if self._runs_on(before[col], line[col], col)]
        # Under a subheading that ends in a colon, rows may well start in lower case.
        introduced = any(phrase.text.endswith(":") for phrase in before.values())
        if run_on and not anchor and not introduced:
            return Tie.LOOSE_END
        if step < TIGHT * usual:
            return Tie.SPACING
        if self.stub in shared and any(before[col].bold != line[col].bold for col in shared):
            return Tie.NONE
        if any(not cues.is_wide(phrase.text[0]) for phrase in run_on):
            return Tie.NONE if introduced else Tie.WORDING
        if not anchor:
            return Tie.WRAP if self.stub not in line or self._wrapped(index) else Tie.NONE
        labelled = list(before) == [self.stub] and (self.stub not in line or self._hangs(index))
        return Tie.LABEL_FIRST if labelled else Tie.NONE

    def _is_subheading(self, index: int) -> bool:
        """A lone label that stands among the figures, turns bold, or steps out to the left."""
        before, line = self.lines[index - 1].get(self.stub), self.lines[index]
        if len(line) == 1 and self.stub < min(line) and min(line) in self.figures:
            return line[min(line)].text[0].isupper() and not self.anchors[index]
        if before is None or list(line) != [self.stub]:
            return False
        phrase = line[self.stub]
        if phrase.bold and not before.bold:
            return True
        after = self.lines[index + 1].get(self.stub) if index + 1 < len(self.lines) else None
        inset = phrase.x0 + phrase.size / 3
        if after is None or min(before.x0, after.x0) <= inset:
            return False
        return max(abs(phrase.x - before.x), abs(phrase.x - after.x)) > phrase.size / 3

    def _full(self, col: int, before: Phrase, after: Phrase) -> bool:
        word = after.words[0]
        needed = after.size if cues.is_wide(word.text[0]) else word.x1 - word.x0 + after.size / 4
        width = self.widths[col]
        return (
            width >= NARROWEST_WRAP * after.size and before.x1 - before.x0 + needed > 0.92 * width
        )

    def _wrapped(self, index: int) -> bool:
        """A line with no figures that carries on the first column."""
        before, phrase = self.lines[index - 1].get(self.stub), self.lines[index][self.stub]
        if before is None or phrase.x0 < before.x0 - phrase.size / 3 or phrase.text[-1] in ":：":
            return False
        after = self.lines[index + 1].get(self.stub) if index + 1 < len(self.lines) else None
        near = after is not None and after.y - phrase.y < 2 * (phrase.y - before.y)
        if after is not None and near and after.x0 > phrase.x0 + phrase.size / 3:
            return False
        smaller = phrase.size < 0.93 * before.size
        return smaller or phrase.text[0] in "(（" or self._full(self.stub, before, phrase)

    def _hangs(self, index: int) -> bool:
        """Figures on the indented last line of a label, rather than under a subheading."""
        before, phrase = self.lines[index - 1][self.stub], self.lines[index][self.stub]
        if not self._full(self.stub, before, phrase) or before.text[-1] in ":：":
            return False
        after = self.lines[index + 1].get(self.stub) if index + 1 < len(self.lines) else None
        indent = phrase.x0 - phrase.size / 3
        return before.x0 < indent and (after is None or after.x0 < indent)


def _capitalised(phrases: Sequence[Phrase]) -> bool:
    lower = sum(phrase.text[0].islower() for phrase in phrases)
    return 8 * lower <= 7 * len(phrases) - 1
