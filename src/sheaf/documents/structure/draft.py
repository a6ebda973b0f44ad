"""A table while it is being worked out."""

from msgspec import Struct

from sheaf.documents.structure import cues
from sheaf.documents.structure.phrases import Phrase
from sheaf.records.value import Box


class Slot(Struct, eq=False, gc=False):
    """A cell, from grid line `row` to `row_end` and from `col` to `col_end`."""

    row: int
    col: int
    row_end: int
    col_end: int
    phrases: list[Phrase]


class Draft(Struct, eq=False):
    """`slots` tile the grid that the lines `xs` and `ys` make, in reading order."""

    xs: list[float]
    ys: list[float]
    slots: list[Slot]
    header_rows: int = 0

    @property
    def box(self) -> Box:
        return Box(self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def box_of(self, slot: Slot) -> Box:
        xs, ys = self.xs, self.ys
        return Box(xs[slot.col], ys[slot.row], xs[slot.col_end], ys[slot.row_end])

    def phrases(self) -> list[Phrase]:
        return [phrase for slot in self.slots for phrase in slot.phrases]

    def bands(self) -> list[list[Slot]]:
        """The slots that start in each row."""
        bands: list[list[Slot]] = [[] for _ in self.ys[1:]]
        for slot in self.slots:
            bands[slot.row].append(slot)
        return bands

    def keeping(self, slots: list[Slot]) -> "Draft":
        """The table of just these slots, without the grid lines that none of them uses."""
        cols = sorted({slot.col for slot in slots} | {slot.col_end for slot in slots})
        rows = sorted({slot.row for slot in slots} | {slot.row_end for slot in slots})
        col = {old: new for new, old in enumerate(cols)}
        row = {old: new for new, old in enumerate(rows)}
        return Draft(
            [self.xs[index] for index in cols],
            [self.ys[index] for index in rows],
            [
                Slot(row[s.row], col[s.col], row[s.row_end], col[s.col_end], s.phrases)
                for s in slots
            ],
        )


def is_value(phrase: Phrase) -> bool:
    """A figure that would not head a column, as a year would."""
    return phrase.figure and not cues.YEAR.fullmatch(phrase.text)


def is_entry(phrase: Phrase) -> bool:
    """A figure, or a mark that stands for none."""
    return phrase.figure or (len(phrase.text) < 7 and cues.NIL.fullmatch(phrase.text) is not None)


def holds(box: Box, x: float, y: float) -> bool:
    return box.x0 <= x <= box.x1 and box.top <= y <= box.bottom
