"""Describe a span of a page by what would still be true of it in the sender's next document.

A feature is "group:detail". Digits appear only as shapes, and words only after a "=".
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from zlib import crc32

from sheaf.documents.model import Cell, Page, Table
from sheaf.fields.pagetext import PageText

LONGEST_LABEL = 48  # In bytes, so that a Chinese character counts as three letters.
ROWS_AROUND = 4  # How far above and below a word still anchors a value.
MARK_BITS = 20  # Few enough that a shared mark fits thousands of words.
_LETTER = "[A-Za-zÀ-ÖØ-öø-ӿ]"  # Of the alphabets that put spaces between words.
_TOKEN = re.compile(rf"\d+|{_LETTER}+|\S")
_WORD = re.compile(rf"(?<!\d){_LETTER}{{2,}}+(?!\d)|(?=([^\W\0-\u2e7f]{{2}}))")
_RUN = re.compile(r"(.)\1+")


def mark(word: str) -> int:
    return crc32(word.encode("utf-8", "replace")) % (1 << MARK_BITS)


def words_of(text: str) -> set[str]:
    """Words that could be printed on every copy: Latin words and pairs of Chinese characters."""
    return {match[1] or match[0] for match in _WORD.finditer(text.casefold())}


def is_prose(text: str) -> bool:
    """A long line is more often free text, which changes, than a label, which stays."""
    return len(text.encode("utf-8", "replace")) > LONGEST_LABEL


def _anchors(text: str) -> set[str]:
    return words_of(text[:10] if is_prose(text) else text)


def fine_shape(text: str) -> str:
    return "".join(map(_class, text))


def shape(text: str) -> str:
    return _RUN.sub(r"\1", fine_shape(text))


def _class(character: str) -> str:
    if character.isdigit():
        return "9"
    if not character.isalpha():
        return " " if character.isspace() else character
    return "中" if character >= "\u2e80" else "A" if character.isupper() else "a"


def _literal(token: str) -> str:
    return "9" if token.isdigit() else token.casefold()


def _position(group: str, name: str, points: float) -> Iterator[str]:
    """Overlapping bins of two widths, so that a small shift loses only some of them."""
    for width in (6, 30):
        for offset in (0, width // 2):
            yield f"{group}:{name} {width} {offset} {int((points + offset) // width)}"


class Sheet(PageText):
    """A page, with the features of its lines and of the places where a value can start and end."""

    def __init__(self, page: Page, index: int, count: int) -> None:
        super().__init__(page)
        self._page_features = (f"page:first {index}", f"page:last {count - index}")
        self._places: dict[int, frozenset[str]] = {}

    @cached_property
    def tokens(self) -> list[tuple[int, int]]:
        return [match.span() for match in _TOKEN.finditer(self.text)]

    @cached_property
    def _rows(self) -> list[list[int]]:
        """The lines that stand side by side, from the top of the page."""
        lines = self.page.lines
        rows: list[list[int]] = []
        floor = float("-inf")
        for index in sorted(
            range(len(lines)), key=lambda i: lines[i].box.top + lines[i].box.bottom
        ):
            box = lines[index].box
            if (box.top + box.bottom) / 2 > floor:
                rows.append([])
                floor = box.bottom - (box.bottom - box.top) / 8
            rows[-1].append(index)
        return [sorted(row, key=lambda i: lines[i].box.x0) for row in rows]

    @cached_property
    def _row_of(self) -> dict[int, int]:
        return {line: number for number, row in enumerate(self._rows) for line in row}

    @cached_property
    def _row_marks(self) -> list[set[str]]:
        lines = self.page.lines
        return [
            {f"={word}" for line in row for word in _anchors(lines[line].text)}
            | {f" at {int(lines[line].box.x0 // 12)} {shape(lines[line].text)[:8]}" for line in row}
            for row in self._rows
        ]

    @cached_property
    def _cells(self) -> dict[int, tuple[Table, Cell]]:
        return {i: (t, cell) for t in self.page.tables for cell in t.cells for i in cell.lines}

    def place(self, index: int) -> frozenset[str]:
        """The features of a line."""
        if index not in self._places:
            self._places[index] = frozenset(self._place(index))
        return self._places[index]

    def _place(self, index: int) -> Iterator[str]:
        line, number = self.page.lines[index], self._row_of[index]
        box, row = line.box, self._rows[number]
        yield from self._page_features
        yield from _position("x", "left", box.x0)
        yield from _position("x", "right", box.x1)
        yield from _position("x", "middle", (box.x0 + box.x1) / 2)
        yield from _position("y", "top", box.top)
        yield f"y:row {number}"
        yield f"y:row from the end {len(self._rows) - number}"
        yield f"style:size {round(line.words[0].size)}"
        yield f"style:bold {line.words[0].bold}"
        yield f"order:from the left {row.index(index)}"
        yield f"order:from the right {len(row) - row.index(index)}"
        yield f"line:shape {shape(line.text)[:40]}"
        yield from (f"line:has={word}" for word in words_of(line.text))
        for other in range(max(number - ROWS_AROUND, 0), number + ROWS_AROUND + 1):
            if other < len(self._rows):
                group = "row" if other == number else "above" if other < number else "below"
                yield from (f"{group}:{other - number}{mark}" for mark in self._row_marks[other])
        for group, step in (("over", -1), ("under", 1)):
            yield from self._column(index, group, step)
        if index in self._cells:
            table, cell = self._cells[index]
            yield f"order:cell line {cell.lines.index(index)}"
            for other_cell in table.cells:
                if other_cell.row == 0 and other_cell.col == cell.col and other_cell is not cell:
                    yield from (f"over:heading={word}" for word in words_of(other_cell.text))

    def _column(self, index: int, group: str, step: int) -> Iterator[str]:
        """The nearest lines straight above or below, and the gap to the first."""
        lines, found = self.page.lines, 0
        box = lines[index].box
        for distance in range(1, ROWS_AROUND * 2):
            number = self._row_of[index] + step * distance
            if not 0 <= number < len(self._rows) or found == 2:
                break
            for other in (lines[i] for i in self._rows[number]):
                if other.box.x0 < box.x1 and box.x0 < other.box.x1:
                    found += 1
                    yield f"{group}:{found} shape {shape(other.text)[:16]}"
                    yield f"{group}:{found} gap {round(abs(other.box.top - box.top) / 4)}"
                    yield f"{group}:{found} size {round(other.words[0].size)} {other.words[0].bold}"
                    yield from (f"{group}:{found}={word}" for word in _anchors(other.text))
                    break

    def beside(self, index: int, step: int) -> str:
        """The text of the next line to the left (-1) or right (1)."""
        row = self._rows[self._row_of[index]]
        position = row.index(index) + step
        return self.page.lines[row[position]].text if 0 <= position < len(row) else ""

    def edge(self, offset: int, step: int) -> Iterator[str]:
        """The features of a value's start (-1) or end (1): what lies outside it and just inside."""
        side = "before" if step < 0 else "after"
        index = self.line_at(offset if step < 0 else offset - 1)
        text, cut = self.page.lines[index].text, offset - self.starts[index]
        rest = text[:cut] if step < 0 else text[cut:]
        outside = _TOKEN.findall(rest)[::step]
        at = bisect_left(self.tokens, (offset, 0))
        flowing = self.tokens[max(at - 3, 0) : at] if step < 0 else self.tokens[at : at + 3]
        contexts = {
            "row": [*outside, "¦", *_TOKEN.findall(self.beside(index, step))[::step], "¶"],
            "flow": [self.text[start:end] for start, end in flowing[::step]],
        }
        for name, tokens in contexts.items():
            for count in range(1, min(len(tokens), 3) + 1):
                yield f"{side}:{name}={' '.join(map(_literal, tokens[:count]))}"
                yield f"{side}_shape:{name} {' '.join(map(shape, tokens[:count]))}"
        yield f"{side}_edge:touches {shape(rest[::step][:1])}"
        yield f"{side}_edge:parts {len(rest.split())}"
        yield f"{side}_edge:marks {re.sub(r'[^/|,;:·•，；：、()（）-]', '', rest)[:12]}"
        if 0 <= (inner := at if step < 0 else at - 1) < len(self.tokens):
            token = self.text[slice(*self.tokens[inner])]
            yield f"{side}_inside:token={_literal(token)}"
            yield f"{side}_inside:shape {shape(token)}"

    def own(self, start: int, end: int) -> Iterator[str]:
        text = self.text[start:end]
        yield f"own:shape {shape(text)[:40]}"
        yield f"own:fine {fine_shape(text)[:40]}"
        yield f"own:classes {''.join(sorted(set(fine_shape(text))))}"
        yield f"own:ending {fine_shape(text)[-3:]}"
        yield f"own:length {len(text).bit_length()}"

    def ranks(self, spelling: str) -> dict[tuple[int, int], list[str]]:
        """For each date or number: its turn among the others, by place and by size."""
        found = self.readings(spelling)
        shaped: dict[str, list[int]] = {}
        for number, reading in enumerate(found):
            kind = shape(self.text[reading.start : reading.end])[-2:]
            shaped.setdefault(kind, []).append(number)
        ranks: dict[tuple[int, int], list[str]] = {}
        for group in shaped.values():
            sizes = {n: _size(found[n].data, spelling) for n in group}
            order = {size: turn for turn, size in enumerate(sorted(set(sizes.values())))}
            for turn, number in enumerate(group):
                ranks[found[number].start, found[number].end] = [
                    f"turn:first {turn}",
                    f"turn:last {len(group) - turn}",
                    f"turn:smallest {order[sizes[number]]}",
                    f"turn:largest {len(order) - order[sizes[number]]}",
                ]
        return ranks


def _size(data: str, spelling: str) -> Decimal:
    return Decimal(data if spelling.startswith("number") else data.replace("-", ""))
