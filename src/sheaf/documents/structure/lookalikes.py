"""Text that lines up without being a table: columns of prose, lists, contents, forms, charts."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from sheaf.documents.structure import charts, cues
from sheaf.documents.structure.columns import Columns
from sheaf.documents.structure.draft import Draft, Slot, is_entry, is_value
from sheaf.documents.structure.edges import Edge, between, ruled_across
from sheaf.documents.structure.phrases import Phrase, Row, box_of, flat
from sheaf.records.value import Box

PROSE_SHARE = 0.4  # Of a column's lines that run on from a full line, in running text.
DENSE = 0.5  # Share of cells with text, below which alignment may be chance.
SPACES = 2.0  # Ems. Between words of a table, some gaps are wider than three typed spaces.
DENSE_UNHEADED = 0.7
CAPTION_REACH = 5.0  # Ems from the first line of a caption down to its table.
RULE_REACH = 2.0  # Ems above and below a table within which a rule is its own.


def page_gutter(rows: Sequence[Row], found: range, floors: Sequence[Edge]) -> float | None:
    """Where the rows that were `found` really belong to two things side by side."""
    phrases = flat(rows[found.start : found.stop])
    box = box_of(phrases)
    reach = RULE_REACH * phrases[0].size
    rules = between(floors, box.top - reach, box.bottom + reach)
    spanned = sum(rule.start < box.x0 + reach and rule.stop > box.x1 - reach for rule in rules) > 1
    if spanned or (len(rules) < 6 and not any(phrase.long for phrase in phrases)):
        return None
    columns = Columns(rows[found.start : found.stop])
    columns.settle(level=False)
    gutters = columns.gutters()
    for index, x in enumerate(gutters):
        left, right = columns.stops[index], columns.starts[index + 1]
        if sum(rule.start < left - 1 and rule.stop > right + 1 for rule in rules) > 1:
            continue
        ends = [r for r in rules if index and r.start < gutters[0] and left - 1 < r.stop < right]
        begins = [r for r in rules if left < r.start < right + 1 and r.stop > gutters[-1] > x]
        if len(ends) > 2 and len(begins) > 2:
            return x
        for stack, at in ((columns.members[index], left), (columns.members[index + 1], right)):
            if any(phrase.long for phrase in stack):
                # Just outside the text, as the other side may reach further on other rows.
                edge = at + reach / 4 if at == left else at - reach / 4
                beside = flat(rows[slice(*clear_run(rows, found, edge))])
                sides = (
                    [p for p in some if (p.x < edge) == (at == left)] for some in (phrases, beside)
                )
                if any(map(_is_prose, sides)):
                    return edge
    return None


def clear_run(rows: Sequence[Row], found: range, x: float) -> tuple[int, int]:
    """`found`, and the rows before and after it as far as none has text at `x`."""

    def clear(index: int) -> bool:
        return 0 <= index < len(rows) and not any(p.x0 < x < p.x1 for p in rows[index])

    start, stop = found.start, found.stop
    while clear(start - 1):
        start -= 1
    while clear(stop):
        stop += 1
    return start, stop


def _is_prose(lines: Sequence[Phrase]) -> bool:
    long = [phrase for phrase in lines if phrase.long]
    if len(long) < 3 or 2 * len(long) < len(lines):
        return False
    width = max(p.x1 - p.x0 for p in long)
    run_on = sum(
        above.x1 - above.x0 > 0.75 * width
        and below.y - above.y < 2.2 * below.size
        and (below.text[0].islower() or cues.is_wide(below.text[0]))
        and (below.long or above.long)
        for above, below in pairwise(lines)
    )
    full = sum(p.x1 - p.x0 > 0.75 * width for p in long)
    return run_on >= max(2, PROSE_SHARE * len(lines)) and full >= 0.6 * len(lines)


class Candidate:
    """What speaks for and against some aligned text being a table."""

    def __init__(self, draft: Draft, floors: Sequence[Edge], captions: Sequence[Phrase]) -> None:
        self.draft = draft
        bands = draft.bands()[draft.header_rows :]
        self.body = [band for band in bands if sum(1 for slot in band if slot.phrases) > 1]
        self.stacks: list[list[Phrase]] = [[] for _ in draft.xs[1:]]
        for band in self.body:
            for slot in band:
                self.stacks[slot.col] += slot.phrases[:1]
        self.full = [stack for stack in self.stacks if stack and 2 * len(stack) >= len(self.body)]
        self.valued = [stack for stack in self.full[1:] if _mostly(map(is_entry, stack))]
        head = [slot for slot in draft.slots if slot.row < draft.header_rows and slot.phrases]
        self.headings = [slot.phrases[0] for slot in head]
        corner = any(slot.col == 0 and is_value(slot.phrases[0]) for slot in head)
        self.headed = len(head) >= max(2, len(self.full) - 1) and not corner
        near = [caption.text for caption in captions if _announces(caption, draft.box)]
        self.announced = any(map(cues.TABLE_CAPTION.match, near))
        self.pictured = any(map(cues.FIGURE_CAPTION.match, near)) and not self.announced
        self.rules = _rules(draft, floors)
        # Under a header, rules or a caption show that a table was meant.
        self.meant = self.headed and self.rules + self.announced * (1 + (len(self.body) > 2)) > 1

    def is_table(self, figures: Sequence[Box]) -> bool:
        draft, rows, columns = self.draft, len(self.body), len(self.full)
        if columns < 2 or draft.box.bottom - draft.box.top < 1.9 * self.full[0][0].size:
            return False
        if charts.are_labels(draft, self.stacks, figures) or self._is_form():
            return False
        if not (self.headed and self.rules > 2) and _is_ragged(draft, self.body):
            return False
        if self.meant:
            return rows > 1 or (columns > 2 and not is_value(self.headings[0]))
        if self.pictured or self._is_sparse() or _is_list(self.full) or self._is_contents():
            return False
        dated = any(cues.YEAR.search(heading.text) for heading in self.headings)
        bullets = sum(bool(cues.BULLET.match(phrase.text)) for phrase in draft.phrases())
        if bullets > 1 and columns == 2:  # Entries with their dates, as in a resume.
            return False
        marked = self.headed and ((self.rules > 0 and not dated) or self.announced)
        if columns == 2:
            return rows >= (3 if self.headed or self.announced or self.rules > 2 else 5) and bool(
                self.valued or marked
            )
        if self.valued:
            return rows > 2 or (self.headed and rows + len(self.valued) > 2)
        wordy = any(_mostly(phrase.long for phrase in stack) for stack in self.full[:-1])
        bold = all(heading.bold for heading in self.headings)
        return self.headed and not wordy and rows >= (2 if bold or marked else 5)

    def _is_sparse(self) -> bool:
        least = DENSE if self.headed else DENSE_UNHEADED
        return sum(map(len, self.stacks)) < least * len(self.body) * len(self.stacks)

    def _is_form(self) -> bool:
        """Labels and their values, perhaps beside an address."""
        full, valued, headings = self.full, self.valued, self.headings
        if any(_mostly(cues.LABEL.match(phrase.text) for phrase in stack) for stack in full):
            named = len(headings) >= len(full) - (len(full) > 2)
            named = named and not any(cues.LABEL.match(heading.text) for heading in headings)
            return not (named and (self.meant or len(valued) > 1))
        if len(valued) != 1 or len(headings) >= len(full):
            return False
        return 3 * sum(bool(cues.DATE_OR_CODE.fullmatch(p.text)) for p in valued[0]) > len(
            valued[0]
        )

    def _is_contents(self) -> bool:
        *titles, last = self.full
        pages = [int(p.text) for p in last if p.text.isdecimal() and len(p.text) < 4]
        if len(titles) > 2 or len(pages) < 0.8 * len(last) or pages != sorted(pages):
            return False
        return not _mostly(p.figure for p in titles[-1]) and (len(pages) > 4 or not self.headed)


def _announces(caption: Phrase, box: Box) -> bool:
    above = 0 < box.top - caption.y < CAPTION_REACH * caption.size
    near = above or 0 < caption.y - box.bottom < RULE_REACH * caption.size
    return near and caption.x0 < box.x1 and caption.x1 > box.x0 - CAPTION_REACH * caption.size


def _is_ragged(draft: Draft, body: Sequence[list[Slot]]) -> bool:
    """Gaps that line up by chance, as in justified text, are crossed by the lines around them."""
    if any(s.col == 0 < s.col_end - 1 and s.phrases[0].long for s in draft.bands()[0]):
        return True
    bands = [band for band in draft.bands() if band]
    crossed = sum(any(s.col_end - s.col > 1 for s in band) for band in bands)
    whole = sum(all(s.col_end - s.col == 1 for s in band) for band in body)
    gaps = [
        (right.phrases[0].x0 - left.phrases[0].x1) / left.phrases[0].size
        for band in body
        for left, right in pairwise(slot for slot in band if slot.phrases)
    ]
    figures = sum(is_entry(slot.phrases[0]) for band in body for slot in band[1:] if slot.phrases)
    spaced = 4 * sum(gap > SPACES for gap in gaps) >= len(gaps) or 2 * figures > len(gaps)
    return (
        not spaced or not whole or (crossed - draft.header_rows > whole and 2 * figures < len(gaps))
    )


def _mostly(truths: Iterable[object]) -> bool:
    counted = list(map(bool, truths))
    return 5 * sum(counted) >= 3 * len(counted)


def _rules(draft: Draft, floors: Sequence[Edge]) -> int:
    """How many of the places where tables are ruled have a rule: top, under the header, bottom."""
    x0, top, x1, bottom = draft.box
    size = draft.phrases()[0].size
    inner = draft.ys[draft.header_rows or 1]
    places = (
        (top - RULE_REACH * size, top + size / 3),
        (bottom - size / 3, bottom + RULE_REACH * size),
    )
    under = ruled_across(floors, inner - size, inner + size, x0, x1)
    return under + under * sum(ruled_across(floors, *place, x0, x1) for place in places)


def _is_list(stacks: Sequence[list[Phrase]]) -> bool:
    marked = [
        _mostly([bool(cues.MARKER.fullmatch(p.text)) or len(p.text) == 1 for p in stack])
        and not _mostly([p.figure and p.text[-1].isdigit() for p in stack])
        for stack in stacks
    ]
    return marked.count(False) < 2
