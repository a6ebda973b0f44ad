"""Items with no headings, as on a till roll: only their adding up shows that they are items."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from sheaf.fields.reader import words
from sheaf.fields.reader.labels import mended
from sheaf.fields.reader.marks import Habits, marks_of
from sheaf.fields.reader.spots import Spot, join, rows_of
from sheaf.records.amounts import AmountMatch

MOST_ROWS = 300
LOOK_AHEAD = 6  # Rows in which the sum must come.

_TIMES = re.compile(
    r"(?<![\w.,])(\d+(?:[.,]\d+)?) ?[A-Za-z]{0,4} ?[@xX×*] ?\D{0,4}?(\d[\d.,]*[.,]\d+)"
)
_COUNT = re.compile(r"(\d{1,3}) ?[xX×]? (?=[^\W\d])")
_TRAILING = re.compile(r"[\s*#]+$")


class Entry(NamedTuple):
    name: Spot
    quantity: Spot | None
    price: Spot | None
    amount: Spot
    value: Decimal
    spots: tuple[Spot, ...]


def unheaded_items(spots: Sequence[Spot], habits: Habits) -> list[Entry]:
    rows = rows_of([spot for spot in spots if not spot.upright])[:MOST_ROWS]
    lines = [join(row) for row in rows]
    amounts = [_last_amount(line, habits) for line in lines]
    entries: list[Entry] = []
    for index, (line, amount) in enumerate(zip(lines, amounts, strict=True)):
        if amount is None:
            continue
        if words.TOTAL.match(mended(line.text[: amount.start])):
            sums = {later.value for later in amounts[index : index + LOOK_AHEAD] if later}
            tails = (entries[start:] for start in range(len(entries)))
            return next((tail for tail in tails if sum(e.value for e in tail) in sums), [])
        above = index - 1 if index and amounts[index - 1] is None else None
        upper = None if above is None else lines[above]
        if entry := _entry(line, amount, upper, rows[index]):
            entries.append(entry)
    return []


def _last_amount(line: Spot, habits: Habits) -> AmountMatch | None:
    numbers = marks_of(line.text, habits).numbers
    last = numbers[-1] if numbers else None
    if last is None or not last.decimal or last.percent or len(line.text) - last.end > 4:
        return None
    times = _TIMES.search(line.text)
    return None if times and times.end() >= last.end else last


def _entry(line: Spot, amount: AmountMatch, upper: Spot | None, row: list[Spot]) -> Entry | None:
    start, end = 0, amount.start
    quantity = price = None
    if times := _TIMES.search(line.text, 0, end):
        quantity, price, end = line.cut(*times.span(1)), line.cut(*times.span(2)), times.start()
    elif count := _COUNT.match(line.text):
        quantity, start = line.cut(*count.span(1)), count.end()
    named = line
    if len(words.LETTER.findall(line.text, start, end)) < (2 if words.HAN.search(line.text) else 4):
        if upper is None or not words.LETTER.search(upper.text):
            return None
        named, start, end = upper, 0, len(upper.text)
    name = named.cut(start, len(_TRAILING.sub("", named.text[:end])))
    figure = line.cut(amount.start, amount.end)
    return Entry(name, quantity, price, figure, amount.value, tuple(row))
