"""The header of a table without walls: how deep it is, and what each heading spans."""

from collections.abc import Sequence

from sheaf.documents.structure import cues
from sheaf.documents.structure.columns import Columns
from sheaf.documents.structure.draft import Slot
from sheaf.documents.structure.edges import Edge, between, ruled_across
from sheaf.documents.structure.phrases import Phrase, Row, box_of, flat
from sheaf.documents.structure.regions import HEADER_LINES, is_data

CENTRED = 0.9  # Ems between a heading's middle and that of the columns that it spans.
SAME_SIDE = 0.6  # Ems. The lines of one heading share a side, or their middle.
STACKED = 1.6  # Ems from one line of a heading to the next.


def header_depth(rows: Sequence[Row], floors: Sequence[Edge]) -> int:
    """How many lines the header takes: by the rule under it, else by weight, else by wording."""
    box = box_of(flat(rows))
    limit = min(len(rows), HEADER_LINES + 1)
    widest = max(map(len, rows))

    def in_stub(row: Row) -> bool:
        return row[0].x0 < box.x0 + (box.x1 - box.x0) / 8

    def ruled_above(index: int) -> bool:
        above, top, bottom = rows[index - 1], rows[index - 1][0].y, rows[index][0].y
        rules = between(floors, top, bottom)
        underlined = sum(any(rule.start < p.x < rule.stop for rule in rules) for p in above)
        if underlined >= max(len(above) - 1, widest - 1, 2):
            return True
        return ruled_across(rules, top, bottom, box.x0, box.x1)

    data = [index for index in range(limit) if len(rows[index]) > 1 and is_data(rows[index])]
    stubbed = [index for index in data if in_stub(rows[index]) or _beside_wrap(rows, index)]
    ruled = [index for index in range(1, limit) if ruled_above(index)]
    for index in ruled:
        named = 2 * max(map(len, rows[:index])) >= widest
        beneath = len(rows[index]) > 1 and not is_data(rows[index]) and not in_stub(rows[index])
        figures = sum(at < index for at in stubbed)
        # Figures can head columns, but then the rule under them stands out.
        lone = (len(ruled) < 3 and len(rows) > 5) or (len(ruled) == 1 and len(rows) > index + 2)
        allowed = lone and not (rows[index - 1][0].figure and in_stub(rows[index - 1]))
        if named and not (beneath and data) and figures <= (allowed or rows[index - 1][-1].bold):
            return index
    depth = (stubbed or data or [limit])[0]
    bold = next((index for index in range(depth) if not all(p.bold for p in rows[index])), depth)
    if 0 < bold < limit and 2 * max(map(len, rows[:bold])) > widest:
        depth = bold
    elif not data or (depth > 1 and sum(in_stub(r) and len(r) > 1 for r in rows[:depth]) > 1):
        return next((index + 1 for index in range(min(depth, 3)) if in_stub(rows[index])), 1)
    # Subheadings, and the first lines of the first row, lie between the header and the figures.
    while depth > 1 and len(rows[depth - 1]) == 1 and (in_stub(rows[depth - 1]) or depth != bold):
        depth -= 1
    return depth


def _beside_wrap(rows: Sequence[Row], index: int) -> bool:
    """Whether the row is centred beside a label of two lines."""
    if not 0 < index < len(rows) - 1:
        return False
    above, row, below = rows[index - 1 : index + 2]
    return len(above) == len(below) == 1 and below[0].y - above[0].y < STACKED * row[0].size


def header_slots(
    rows: Sequence[Row], columns: Columns, floors: Sequence[Edge], walls: Sequence[Edge]
) -> list[Slot]:
    """The headings, from the lowest up. One with nothing under it reaches down to the body."""
    slots: list[Slot] = []
    highest: dict[int, Slot] = {}
    for index in reversed(range(len(rows))):
        row = rows[index]
        for place, phrase in enumerate(row):
            first, end = columns.span(phrase)
            if first >= end and not highest:
                first, end = columns.nearest(phrase), columns.nearest(phrase) + 1
            under = highest.get(columns.nearest(phrase))
            rule = _rule_under(phrase, under, floors)
            if under is not None and rule is None and _tops(phrase, first, end, under, rows, index):
                under.phrases.append(phrase)
                continue
            if any(highest.get(col) for col in range(first - (first == end), end + (first == end))):
                first, end = _spanned(row, place, columns, rule, walls)
                if place and slots and slots[-1].phrases[-1] is row[place - 1]:
                    first = min(max(first, slots[-1].col_end), end - 1)
            elif first >= end:
                first, end = columns.nearest(phrase), columns.nearest(phrase) + 1
            slots.append(Slot(0, first, 0, end, [phrase]))
            highest.update(dict.fromkeys(range(first, end), slots[-1]))
    return _levelled(slots[::-1])


def _rule_under(phrase: Phrase, under: Slot | None, floors: Sequence[Edge]) -> Edge | None:
    bottom = under.phrases[-1].y if under else phrase.y + 1.5 * phrase.size
    near = between(floors, phrase.y, bottom)
    rule = next((edge for edge in near if edge.start < phrase.x < edge.stop), None)
    underline = rule and abs(rule.start - phrase.x0) + abs(rule.stop - phrase.x1) < phrase.size / 2
    return None if underline else rule


def _tops(phrase: Phrase, first: int, end: int, under: Slot, rows: Sequence[Row], at: int) -> bool:
    """Whether the phrase is one more line of the heading under it."""
    if first < under.col or end > under.col_end or first >= end:
        return False
    below = under.phrases[-1]
    if below.y - phrase.y < phrase.size / 2:
        return True
    if len(rows[at]) >= len(rows[-1]) and cues.runs_on(phrase.text, below.text):
        return True
    # A few headings over a row that repeats itself are groups, however narrow they are.
    texts = [other.text for other in rows[min(at + 1, len(rows) - 1)]]
    groups = len({p.text for p in rows[at]})
    if texts.count(below.text) == len(rows[at]) == groups > 1 and 2 * groups <= len(texts):
        return False
    offsets = below.x0 - phrase.x0, below.x - phrase.x, below.x1 - phrase.x1
    if min(map(abs, offsets)) > SAME_SIDE * phrase.size and under.col:
        return False
    return below.y - phrase.y < STACKED * phrase.size or under.col_end - under.col == 1


def _spanned(
    row: Row, place: int, columns: Columns, rule: Edge | None, walls: Sequence[Edge]
) -> tuple[int, int]:
    phrase = row[place]
    first, end = columns.span(phrase)
    middles = [(a + b) / 2 for a, b in zip(columns.starts, columns.stops, strict=True)]
    low = min(max(columns.span(row[place - 1])[1] if place else 1, 1), first)
    high = max(columns.span(row[place + 1])[0] if place + 1 < len(row) else len(columns), end)
    beside = [wall.at for wall in walls if wall.start < phrase.y < wall.stop]
    x0 = max((x for x in beside if x < phrase.x), default=float("-inf"))
    x1 = min((x for x in beside if x > phrase.x), default=float("inf"))
    if rule is not None:
        x0, x1 = max(x0, rule.start), min(x1, rule.stop)
    free = [col for col in range(low, high) if x0 < middles[col] < x1 or first <= col < end]
    if not free:
        return columns.nearest(phrase), columns.nearest(phrase) + 1
    if x0 > columns.starts[0] and sum(x0 < other.x < x1 for other in row) == 1:
        return free[0], free[-1] + 1

    def off_centre(span: tuple[int, int]) -> float:
        left, right = columns.starts[span[0]], columns.stops[span[1] - 1]
        before = columns.stops[span[0] - 1] if span[0] else left
        return min(abs(phrase.x - (x + right) / 2) for x in (left, (left + before) / 2, before))

    spans = [(a, b + 1) for a in free for b in free if a <= first and end <= b + 1 and a <= b]
    if not spans:
        return free[0], free[-1] + 1
    centred = [span for span in spans if off_centre(span) < CENTRED * phrase.size]
    return max(centred, key=lambda s: s[1] - s[0]) if centred else min(spans, key=off_centre)


def _levelled(slots: list[Slot]) -> list[Slot]:
    """Give rows to the headings, which come from the highest down."""
    depth: dict[int, int] = {}
    for slot in slots:
        slot.row = max(depth.get(col, 0) for col in range(slot.col, slot.col_end))
        slot.row_end = slot.row + 1
        depth.update(dict.fromkeys(range(slot.col, slot.col_end), slot.row_end))
    deepest = max(depth.values(), default=0)
    for slot in slots:
        if all(depth[col] == slot.row_end for col in range(slot.col, slot.col_end)):
            slot.row_end = deepest
    return slots
