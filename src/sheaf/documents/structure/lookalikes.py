"""Text that lines up without being a table: columns of prose, lists, contents, forms, charts."""

from collections.abc import Sequence
from itertools import pairwise

from sheaf.documents.structure import cues
from sheaf.documents.structure.columns import Columns
from sheaf.documents.structure.draft import Draft, holds, is_entry
from sheaf.documents.structure.edges import Edge, between, ruled_across
from sheaf.documents.structure.phrases import Phrase, Row, box_of, flat
from sheaf.records.value import Box

PROSE_SHARE = 0.4  # Of a column's lines that run on from a full line, in running text.
DENSE = 0.5  # Share of cells with text, below which alignment may be chance.
CHART_MARKS = 3  # Curves among the text that make it a chart's labels.
RULE_REACH = 2.0  # Ems above and below a table within which a rule is its own.


def page_gutter(rows: Sequence[Row], columns: Columns, floors: Sequence[Edge]) -> float | None:
    """Where the rows really belong to two things side by side."""
    phrases = flat(rows)
    box = box_of(phrases)
    reach = RULE_REACH * phrases[0].size
    rules = between(floors, box.top - reach, box.bottom + reach)
    gutters = columns.gutters()
    for index, x in enumerate(gutters):
        left, right = columns.stops[index], columns.starts[index + 1]
        if sum(rule.start < left - 1 and rule.stop > right + 1 for rule in rules) > 1:
            continue
        ends = [r for r in rules if index and r.start < gutters[0] and left - 1 < r.stop < right]
        begins = [r for r in rules if left < r.start < right + 1 and r.stop > gutters[-1] > x]
        if len(ends) > 2 and len(begins) > 2:
            return x
        if index == 0 and _is_prose([p for p in phrases if p.x1 < x]):
            return x
        if index == len(gutters) - 1 and _is_prose([p for p in phrases if p.x0 > x]):
            return x
    return None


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


def is_table(draft: Draft, floors: Sequence[Edge], figures: Sequence[Box]) -> bool:
    bands = draft.bands()[draft.header_rows :]
    body = [band for band in bands if sum(1 for slot in band if slot.phrases) > 1]
    if not body or draft.box.bottom - draft.box.top < 1.9 * draft.phrases()[0].size:
        return False
    stacks: list[list[Phrase]] = [[] for _ in draft.xs[1:]]
    for band in body:
        for slot in band:
            stacks[slot.col] += slot.phrases[:1]
    full = [stack for stack in stacks if 2 * len(stack) >= len(body)]
    if len(full) < 2 or _is_chart(draft, stacks, figures):
        return False
    valued = [stack for stack in full[1:] if _mostly([is_entry(p) for p in stack])]
    rules = _rules(draft, floors)
    headings = [slot for slot in draft.slots if slot.row < draft.header_rows and slot.phrases]
    headed = len(headings) >= max(2, len(full) - 1)
    if sum(map(len, stacks)) < DENSE * len(body) * len(stacks) and not (headed and rules > 1):
        return False
    if _mostly([bool(cues.LABEL.match(p.text)) for p in full[0]]) and not (headed and valued):
        return False
    if not (headed and rules > 1) and (_is_list(full) or _is_contents(full, headed)):
        return False
    if headed and rules > 1:
        return len(body) > 1 or len(full) > 2
    if len(full) == 2:
        return bool(valued) and len(body) >= (3 if headed else 5)
    if valued:
        return len(body) > 2 or (headed and len(body) + len(valued) > 2)
    short = not any(_mostly([p.long for p in stack]) for stack in full[:-1])
    bold = all(slot.phrases[0].bold for slot in headings)
    return headed and short and len(body) >= (2 if bold or rules else 5)


def _mostly(truths: Sequence[bool]) -> bool:
    return 5 * sum(truths) >= 3 * len(truths)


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


def _is_contents(stacks: Sequence[list[Phrase]], headed: bool) -> bool:
    pages = [int(p.text) for p in stacks[-1] if p.text.isdecimal() and len(p.text) < 4]
    if len(stacks) > 3 or len(pages) < 0.8 * len(stacks[-1]) or pages != sorted(pages):
        return False
    return not _mostly([p.figure for p in stacks[-2]]) and (len(pages) > 4 or not headed)


def _is_chart(draft: Draft, stacks: Sequence[list[Phrase]], figures: Sequence[Box]) -> bool:
    box = draft.box
    cells = sum(1 for slot in draft.slots if slot.phrases)
    gappy = cells < 0.75 * len(draft.slots)
    marks = sum(holds(box, (f.x0 + f.x1) / 2, (f.top + f.bottom) / 2) for f in figures)
    if marks >= CHART_MARKS and (gappy or len(stacks) < 3):
        return True
    scales = sum(map(_is_scale, stacks))
    return scales > 1 or (scales == 1 and (gappy or marks > 0) and not draft.header_rows)


def _is_scale(stack: Sequence[Phrase]) -> bool:
    """Numbers that fall by equal steps, as down an axis."""
    try:
        values = [float(p.text.strip("$€£¥%").replace(",", "")) for p in stack]
    except ValueError:
        return False
    steps = {round(above - below, 6) for above, below in pairwise(values)}
    return len(values) > 3 and len(steps) == 1 and min(steps) > 0
