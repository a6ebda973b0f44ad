"""Rows of text, in reading order, to paragraphs, headings and list items."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sheaf.documents.model import BlockKind
from sheaf.documents.structure import cues
from sheaf.documents.structure.phrases import Phrase, Row
from sheaf.documents.structure.tolerances import Tolerances

LOOSEST_LEADING = 2.6  # Ems. Double spacing.
SAME_SIZE = 1.12  # Ratio of sizes within one paragraph.
SCANNED_SIZE = 1.3  # The same, where sizes are guessed from the height of recognised text.
LONGEST_HEADING = 120  # Characters.
TITLE_SIZES = (1.55, 1.25)  # Times the body text, for headings of the first and second level.
INDENT = 1.5  # Ems from one level of a list to the next.
_STOPS = tuple(".。!！?？;；:：")


class Style:
    """What ordinary text looks like on a page."""

    def __init__(self, rows: Sequence[Row], scanned: bool, tolerances: Tolerances) -> None:
        sizes: Counter[tuple[float, bool]] = Counter()
        steps: Counter[float] = Counter()
        self.margins: dict[int, float] = {}  # How far right the lines from each indent reach.
        previous = None
        for row in rows:
            phrase = row[0]
            sizes[round(phrase.size * 2) / 2 or 1, phrase.bold] += len(phrase.text)
            if previous is not None and previous.long:
                step = (phrase.y - previous.y) / phrase.size
                if 0.8 < step < LOOSEST_LEADING:
                    steps[round(step, 1)] += 1
                if phrase.text[0].islower():
                    left = round(previous.x0)
                    self.margins[left] = max(self.margins.get(left, 0.0), previous.x1)
            previous = phrase
        self.size, self.bold = sizes.most_common(1)[0][0] if sizes else (10.0, False)
        step, count = steps.most_common(1)[0] if steps else (0.0, 0)
        self.step = (step if count > 1 else 1.3) + tolerances.paragraph_gap
        self.same_size = SCANNED_SIZE if scanned else SAME_SIZE
        self.heading_size = self.size * (SCANNED_SIZE if scanned else tolerances.heading_size)


def paragraphs(rows: Sequence[Row], style: Style) -> Iterator[list[Row]]:
    group: list[Row] = []
    for row in rows:
        if group and not _continues(group, row, style):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _continues(group: list[Row], row: Row, style: Style) -> bool:
    if len(row) > 1 or len(group[-1]) > 1:
        return False
    above, line = group[-1][0], row[0]
    size = line.size
    if not above.words or not line.words or above.x0 > line.x1 or line.x0 > above.x1:
        return False
    if not 0 < line.y - above.y <= style.step * size:
        return False
    if max(above.size / size, size / above.size) > style.same_size:
        return False
    if line.text[0].islower() and not cues.LIST_ITEM.match(line.text):
        return True
    ended = above.text.endswith(_STOPS)
    margin = style.margins.get(round(above.x0), 0.0) if ended else 0.0
    room = max(line.x1, group[0][0].x1, margin) - above.x1
    if above.bold != line.bold and (room > 2 * size or ended or not above.long):
        return False
    if cues.LIST_ITEM.match(line.text) or cues.SECTION.match(line.text):
        return False
    if above.bold or size >= style.heading_size:
        return abs(above.x - line.x) < size or (above.long and room < 6 * size)
    hanging = len(group) == 1 and cues.LIST_ITEM.match(above.text)
    if line.x0 - above.x0 > 0.8 * size and ended and not hanging:
        return False
    word = line.words[0]
    needed = size if cues.is_wide(word.text[0]) else word.x1 - word.x0
    return above.long and room < needed + 1.5 * size


def kind_of(group: list[Row], style: Style) -> tuple[BlockKind, int]:
    """The kind of block and, for a heading, its level."""
    first = group[0][0]
    if len(group) <= 3 and len(group[0]) == 1 and _is_heading(group, first, style):
        ratio = first.size / style.size
        return "heading", 1 + sum(ratio < least for least in TITLE_SIZES)
    if cues.LIST_ITEM.match(first.text):
        return "list_item", 1
    return "paragraph", 0


def _is_heading(group: list[Row], first: Phrase, style: Style) -> bool:
    text = " ".join(row[0].text for row in group)
    if len(text) > LONGEST_HEADING or first.figure or cues.BULLET.match(text) or len(text) < 2:
        return False
    if text.endswith((",", "，", ";", "；", "。")) or cues.CAPTION.match(text):
        return False
    if first.size >= style.heading_size:
        return True
    label = cues.LABEL.match(text)
    if (label and label.end() < len(text)) or first.size < 0.9 * style.size:
        return False
    if all(row[0].bold for row in group) and not style.bold:
        return len(group) < 3
    return len(group) == 1 and not first.long and cues.SECTION.match(text) is not None


def list_level(x0: float, size: float, indents: list[float]) -> int:
    """The depth of an item that starts at `x0`. `indents` holds the open levels."""
    while indents and indents[-1] > x0 - INDENT * size / 2:
        indents.pop()
    indents.append(x0)
    return len(indents)
