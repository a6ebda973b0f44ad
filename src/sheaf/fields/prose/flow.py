"""A document as running text: wrapped lines joined, and one sentence to a line."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from sheaf.documents.model import Cell, Document, Line, Page
from sheaf.records.numerals import narrow
from sheaf.records.value import Box, Evidence, Method

LONGEST_LEAD = 40  # Characters: a longer line beside or above a value is no label.
LEAD_GAP = 2.5  # Line heights between a value and the label above it.
RAGGED = 0.12  # A line that ends within this share of the right margin was wrapped.
WRAP_GAP = 1.6  # In font sizes, as is HANGING: the most that a wrapped line drops or is indented.
HANGING = 8
RESIZED = 0.2  # A change of type size by this share starts something new.
MARGIN = 0.8  # Of the page's width: the right margin is no further left, however short the lines.
FULL_LINE = 18  # In characters, Chinese ones counting double: a shorter line never wrapped.
PROSE_WORDS = 4  # A line with this many words in small letters is of a sentence, not a title.
DISPLAY = 20  # Points: type that only a title or a name has.
WORD_GAP = 1.4  # Times the usual gap between spaced-out letters.
LARGE = 1.15  # Times the size of the body text.

_NUMBERING = (
    r"(?:\d{1,2}(?:\.\d{1,2})+\.?(?![\d%万])|\d{1,2}[.、)](?!\d)|\((?:\d{1,2}|[a-zA-Z]|[ivx]+|[一二三四五六七八九十]+)\)"
    r"|[一二三四五六七八九十]+、|第[一二三四五六七八九十百\d]+[条章节](?![的规约所第])"
    r"|[•●·▪■◆◇►✓*\uf000-\uf8ff]|- |§ ?\d)"
)
_PAGE_NUMBER = re.compile(r"(- ?)?\d{1,3}(?(1) ?-)")
_POINT = re.compile(r"(?i:(?:\w{1,9}[ ./-])?(?:19|20)\d\d(?:[./年-]\d\d?月?)?|present|now|至今)")
_OPENS_ITEM = re.compile(_NUMBERING)
_ONE_WORD = re.compile(r"[A-Z][A-Za-z'-]+")
_HAN_NAME = re.compile(r"[\u4e00-\u9fff]{2,3}")
_DEFINES = re.compile(r'\((?:the |hereinafter |collectively,? )*"')
_OPENS_LABEL = re.compile(r"[\u4e00-\u9fff ]{2,7}(?:\([^)]{1,8}\))?:")
_ENDS_OPEN = re.compile(r"(?:[,、(&]|\b(?:the|of|and|or|to|by|in|a|an|for|with|this))$")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Za-z]\.)(?<!\b(?i:co|no|mr|ms|dr|st|jr|sc|ph)\.)"
    r"(?<!\b(?i:inc|ltd|mrs|pty|pte|pvt|sdn|jan|feb|mar|apr|aug|sep|oct|nov|dec)\.)"
    r"(?<!\b(?i:corp|sept|bros|prof)\.) (?=[A-Z\"§]|\d+\.)|(?<=[a-z]\.[\")]) (?=[A-Z])|。"
)


class Placed(NamedTuple):
    """A line of a page, and where it starts in the running text."""

    start: int
    page: Page
    number: int
    block: int
    cell: Cell | None

    @property
    def line(self) -> Line:
        return self.page.lines[self.number]

    @property
    def box(self) -> Box:
        return self.line.box

    @property
    def size(self) -> float:
        return max((word.size for word in self.line.words), default=0.0)


class Flow:
    """`text` is for matching, with narrow punctuation; `raw` has the same places, as printed."""

    def __init__(self, document: Document) -> None:
        self.lines: list[Placed] = []
        parts: list[str] = []
        length = 0
        for page in document.pages:
            right = max([MARGIN * page.width, *(line.box.x1 for line in page.lines)])
            for placed in _body(page):
                joint = _joint(self.lines[-1], placed, right) if self.lines else ""
                self.lines.append(placed._replace(start=length + len(joint)))
                parts += (joint, placed.line.text)
                length += len(joint) + len(placed.line.text)
        self.raw = "".join(parts)
        self.text = _SENTENCE_END.sub("\n", narrow(self.raw).replace("\u00a0", " "))
        self._starts = [placed.start for placed in self.lines]
        self._leads: dict[int, tuple[str, ...]] = {}

    def index_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def line_at(self, offset: int) -> Placed:
        return self.lines[self.index_at(offset)]

    def sentence_at(self, start: int, end: int) -> tuple[int, int]:
        stop = self.text.find("\n", max(start, end - 1))
        return self.text.rfind("\n", 0, start) + 1, len(self.text) if stop < 0 else stop

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        return [match.span() for match in re.finditer(".+", self.text)]

    def mentioning(self, words: Sequence[str]) -> list[tuple[int, int]]:
        """The sentences that hold one of the words, each with the next if that is short."""
        if not words:
            return self.sentences
        wanted = re.compile("|".join(re.escape(narrow(word).lower()) for word in words))
        holds = [bool(wanted.search(sentence)) for sentence in self._lowered]
        return [
            (start, end)
            for (start, end), own, before in zip(
                self.sentences, holds, [False, *holds], strict=False
            )
            if own or (before and end - start <= LONGEST_LEAD)
        ]

    @cached_property
    def _lowered(self) -> list[str]:
        return [self.text[start:end].lower() for start, end in self.sentences]

    def leads(self, offset: int) -> tuple[str, ...]:
        """The line up to `offset`, after the label on its left, and after the one above it."""
        index = self.index_at(offset)
        if index not in self._leads:
            self._leads[index] = self._labels_of(self.lines[index])
        prefix = self.text[self.lines[index].start : offset]
        return tuple(f"{label}:{prefix}" for label in self._leads[index])

    def closed_up(self, offset: int) -> str:
        """A line of spaced-out letters, with spaces only at its wider gaps."""
        first, *rest = words = self.line_at(offset).line.words
        gaps = [after.x0 - before.x1 for before, after in pairwise(words)]
        wide = WORD_GAP * median(gaps or [0])
        return first.text + "".join(
            " " * (gap > wide) + word.text for gap, word in zip(gaps, rest, strict=True)
        )

    def is_large(self, offset: int) -> bool:
        return self.line_at(offset).size >= LARGE * self.body_size

    def sureness(self, start: int, end: int) -> float:
        """OCR's confidence in the least sure word of the span."""
        lines = self.lines[self.index_at(start) : self.index_at(end - 1) + 1]
        if lines[0].page.kind != "scan":
            return 1.0
        span = self.raw[start:end]
        words = (w for placed in lines for w in placed.line.words)
        return min((w.confidence for w in words if w.text in span or span in w.text), default=1.0)

    def evidence(self, start: int, end: int, method: Method = "reader") -> Evidence:
        lines = self.lines[self.index_at(start) : self.index_at(end - 1) + 1]
        parts = [
            page.evidence(
                number, max(start - at, 0), min(end - at, len(page.lines[number].text)), method
            )
            for at, page, number, _, _ in lines
            if page is lines[0].page
        ]
        return Evidence.joined(parts)

    @cached_property
    def body_size(self) -> float:
        sizes: Counter[int] = Counter()
        for placed in self.lines:
            sizes[round(placed.size)] += len(placed.line.text)
        return max(sizes, key=sizes.__getitem__)

    @staticmethod
    def _labels_of(placed: Placed) -> tuple[str, ...]:
        box, lines = placed.cell.box if placed.cell else placed.box, placed.page.lines
        height = placed.box.bottom - placed.box.top
        row = [n for n in lines if n.box.x1 <= placed.box.x0 + 1 and same_row(n.box, box)]
        row.sort(key=lambda line: (line.box.x1, -abs(line.box.top - placed.box.top)))
        left = row.pop().text if row else ""
        while row and len(row[-1].text) == 1 and len(left) <= 3:  # Spread out, as 姓    名.
            left = row.pop().text + left
        over = [
            n
            for n in lines
            if -height / 2 < placed.box.top - n.box.bottom < LEAD_GAP * height
            and n.box.x0 < placed.box.x1
            and placed.box.x0 < n.box.x1
        ]
        above = max(over, key=lambda line: line.box.bottom).text if over else ""
        labels = [left] if left.endswith((":", "：")) else [left, above]
        tight = (
            re.sub(r"(?<=[\u4e00-\u9fff]) +(?=[\u4e00-\u9fff])", "", narrow(t)) for t in labels
        )
        return tuple(label.rstrip(": ") for label in tight if 0 < len(label) <= LONGEST_LEAD)


def same_row(one: Box, other: Box) -> bool:
    overlap = min(one.bottom, other.bottom) - max(one.top, other.top)
    return overlap > 0.5 * min(one.bottom - one.top, other.bottom - other.top)


def _body(page: Page) -> Iterator[Placed]:
    """Running headers would break a sentence that goes on over the page."""
    cells = {n: cell for table in page.tables for cell in table.cells for n in cell.lines}
    for index, block in enumerate(page.blocks):
        if block.kind != "footer" and (block.kind != "header" or page.number == 1):
            for number in range(block.start, block.stop):
                text, edge = page.lines[number].text, number in (0, len(page.lines) - 1)
                if text and not ((edge or text[0] == "-") and _PAGE_NUMBER.fullmatch(text)):
                    yield Placed(0, page, number, index, cells.get(number))


def _joint(before: Placed, after: Placed, right: float) -> str:
    tail, head = narrow(before.line.text), narrow(after.line.text)
    beside = before.page is after.page and same_row(before.box, after.box)
    if beside and _POINT.fullmatch(tail) and _POINT.fullmatch(head):
        return " - "  # The columns "From" and "To".
    if not _runs_on(before, after, tail, head, right):
        return "\n"
    chinese = max(tail[-1], head[0]) >= "\u2e80" and not _OPENS_ITEM.fullmatch(tail)
    return "" if chinese or re.search(r"[a-z]-$", tail[-2:]) else " "


def _runs_on(before: Placed, after: Placed, tail: str, head: str, right: float) -> bool:
    if _OPENS_ITEM.fullmatch(tail):
        return True
    if all(map(_ONE_WORD.fullmatch, (tail, head))) and min(before.size, after.size) >= DISPLAY:
        return abs(before.size - after.size) < 1  # A name set on two lines.
    if len(tail) == 1 and _HAN_NAME.fullmatch(tail + head) and after.size >= DISPLAY:
        return before.size >= DISPLAY  # A surname set apart.
    continues = head[0].islower() and "@" not in head and len(tail) > FULL_LINE
    continues = continues or bool(_DEFINES.match(head))
    if before.cell is not after.cell:
        return continues and before.page is not after.page
    if before.page is after.page and same_row(before.box, after.box):
        return continues
    if continues or (_ENDS_OPEN.search(tail[-6:]) and len(tail) > FULL_LINE / 2):
        return not _OPENS_LABEL.match(head)
    if _OPENS_LABEL.match(head) or len(tail.encode("gb18030", "replace")) < FULL_LINE:
        return False
    if _OPENS_ITEM.match(head) and not (tail[-1].isalpha() and head[0] == "(" and tail.isascii()):
        return False
    same_block = before.page is after.page and before.block == after.block
    if before.page.kind == "flow" and not same_block:
        return False
    gap, indent = after.box.top - before.box.bottom, after.box.x0 - before.box.x0
    if before.page is after.page and not (
        -before.size < gap < WRAP_GAP * before.size and abs(indent) < HANGING * before.size
    ):
        return False
    if abs(before.size - after.size) > RESIZED * before.size:
        return False
    if same_block and not before.cell and _is_unfinished(tail) and not after.line.words[0].bold:
        return True
    if before.cell:
        right = before.cell.box.x1
    elif same_block and len(tail) > 2 * FULL_LINE:
        block = before.page.blocks[before.block]
        right = block.box.x1 if block.stop - block.start > 2 else right
    width = right - before.box.x0
    # A Latin line ends early by as much as the word that did not fit.
    next_word = len(head.split(" ")[0]) * before.size * 0.6 if head.isascii() else 0
    wide = width > 0.3 * before.page.width or before.cell is not None
    return wide and right - before.box.x1 <= max(RAGGED * width, next_word)


def _is_unfinished(line: str) -> bool:
    """A long line of a sentence that stops on a capitalised word, so inside a name."""
    words = line.split()
    wordy = sum(map(str.islower, words)) >= PROSE_WORDS
    return wordy and len(line) > 3 * FULL_LINE and bool(_ONE_WORD.fullmatch(words[-1]))
