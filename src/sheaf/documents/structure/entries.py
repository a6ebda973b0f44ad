"""Lines of a table's body to its rows, where no rule parts them.

A line with figures anchors a row, and no row has two anchors. Every other line joins the
neighbour that spacing, wording or wrapping ties it to, or else stands alone as a subheading.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from sheaf.documents.structure import cues
from sheaf.documents.structure.columns import FIGURE_SHARE
from sheaf.documents.structure.draft import is_entry
from sheaf.documents.structure.phrases import Phrase

TIGHT = 0.88  # Of the usual step between rows. Lines of one cell are closer than this.
LOOSE = 1.25  # Of that step. Lines further apart than this share no cell.
WRAP_STEP = 1.75  # Ems. The loosest leading of wrapped text.
NARROWEST_WRAP = 5.0  # Ems. In a narrower column every line looks full.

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
        self.anchors = [self._anchors(index) for index in range(len(lines))]

    def _anchors(self, index: int) -> bool:
        line = self.lines[index]
        if any(is_entry(line[col]) for col in self.figures.intersection(line)):
            return True
        if len(line) < 2:
            return False
        if self.figures:
            return 2 * len(self.figures.intersection(line)) > len(self.figures) > 1 or not index
        if self.stub not in line:
            return False
        before = self.lines[index - 1] if index else {}
        shared = [col for col in line if col in before]
        run_on = sum(cues.runs_on(before[col].text, line[col].text) for col in shared)
        return len(shared) < len(line) or 2 * run_on < len(shared) + (self._opens(index))

    def _opens(self, index: int) -> bool:
        before, line = self.lines[index - 1][self.stub], self.lines[index][self.stub]
        return not cues.runs_on(before.text, line.text)

    def valued(self, start: int, stop: int) -> int:
        """How many of these lines have figures."""
        return sum(self.anchors[start:stop]) if self.figures else 0

    def starts(self, ruled: Sequence[bool] = ()) -> list[int]:
        """The lines that start a row. `ruled[i]` says that a rule runs above line `i`."""
        steps = [0.0, *(below - above for above, below in pairwise(self.ys))]
        anchors = [index for index, anchor in enumerate(self.anchors) if anchor]
        breaks = [max(steps[above + 1 : below + 1]) for above, below in pairwise(anchors)]
        usual = median_low(breaks) if breaks else 0.0
        ties = [0.0] + [
            0.0 if ruled and ruled[index] else self._tie(index, steps[index], usual)
            for index in range(1, len(self.lines))
        ]
        for above, below in pairwise(anchors):
            weakest = min(range(below, above, -1), key=lambda i: (ties[i], -round(steps[i])))
            ties[weakest] = 0.0
        return [index for index, tie in enumerate(ties) if not tie]

    def _tie(self, index: int, step: float, usual: float) -> float:
        """How strongly the line is tied to the one above it: 0 for not at all."""
        before, line = self.lines[index - 1], self.lines[index]
        if self.anchors[index - 1] and self.anchors[index]:
            return 0
        size = next(iter(line.values())).size
        if step < 0.9 * size:
            return 5
        if step > max(WRAP_STEP * size, TIGHT * usual) or (usual and step > LOOSE * usual):
            return 0
        shared = [col for col in line if col in before]
        if self.anchors[index] and len(before) > 2 and self.figures.intersection(before):
            return 0
        if self._is_subheading(index):
            return 0
        if step < TIGHT * usual:
            return 4
        if any(before[col].bold != line[col].bold for col in shared) and self.stub in shared:
            return 0
        if any(cues.runs_on(before[col].text, line[col].text) for col in shared):
            return 3 if self._may_run_on(index) else 0
        if not self.anchors[index]:
            return 2 if self.stub not in line or self._wrapped(index) else 0
        if self.stub not in line:
            return 1 if list(before) == [self.stub] else 0
        return 1 if list(before) == [self.stub] and self._hangs(index) else 0

    def _is_subheading(self, index: int) -> bool:
        """A lone label that turns bold, or that steps out to the left of its neighbours."""
        before, line = self.lines[index - 1].get(self.stub), self.lines[index]
        if before is None or list(line) != [self.stub]:
            return False
        phrase = line[self.stub]
        if phrase.bold and not before.bold:
            return True
        after = self.lines[index + 1].get(self.stub) if index + 1 < len(self.lines) else None
        inset = phrase.x0 + phrase.size / 3
        centred = abs(phrase.x - before.x) < phrase.size / 3
        return after is not None and min(before.x0, after.x0) > inset and not centred

    def _may_run_on(self, index: int) -> bool:
        """Under a subheading that ends in a colon, rows may well start in lower case."""
        return not any(p.text.endswith(":") for p in self.lines[index - 1].values())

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
        if after is not None and after.x0 > phrase.x0 + phrase.size / 3:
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
