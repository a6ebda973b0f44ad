"""Turn the text in an item's cells into its values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.confidence import UNCLEAR, two_readings
from sheaf.fields.reader.items.body import Item, is_figure
from sheaf.fields.reader.items.headings import NAMES_IT, Column
from sheaf.fields.reader.marks import Habits
from sheaf.fields.reader.spots import Spot, join
from sheaf.fields.reader.wanted import Wanted
from sheaf.records.amounts import AmountMatch, find_amounts, parse_number
from sheaf.records.dates import find_dates
from sheaf.records.record import Fields
from sheaf.records.value import Kind, Value

LEGIBLE = 0.8  # An item's value is flagged where OCR is less sure than this.
WRAPPED = 0.62  # A line that would be shorter than this share of the longest did not wrap.

_PLAIN = re.compile(r"-?\d+(?:\.\d\d?|\.\d{4,})?|[$£]?\d{1,3}(?:,\d{3})*\.\d\d")
_LEADING_CODE = re.compile(
    r"\[?((?=\S*\d)[A-Z0-9][A-Z0-9./_-]{3,})\]?(?:[ :–/-]+|$|(?=[\u3400-\u9fff]))"
)


@lru_cache(maxsize=4096)
def _amount(text: str, habits: Habits) -> AmountMatch | None:
    if _PLAIN.fullmatch(text):  # Most cells are, and the full parser is ten times slower.
        return AmountMatch(0, len(text), Decimal(text.lstrip("$£").replace(",", "")))
    if not is_figure(text):
        return None
    return parse_number(text, habits.decimal) or next(
        iter(find_amounts(text, habits.decimal)), None
    )


def cell_number(text: str, habits: Habits) -> Decimal | None:
    amount = _amount(text, habits)
    return amount.value if amount and not amount.percent else None


def item_values(
    items: Sequence[Item], mapped: Mapping[str, Column], wanted: Sequence[Wanted], habits: Habits
) -> Iterator[Fields]:
    widest = {
        column: max(
            (s.x1 - s.x0 for i in items for r in i.rows for s in r.cells.get(column, ())), default=0
        )
        for column in mapped.values()
    }
    for item in items:
        lines = {
            name: [join(row.cells[column]) for row in item.rows if column in row.cells]
            for name, column in mapped.items()
        }
        for w in wanted:
            if w.name not in mapped and not w.field.helper:
                _borrow(w, wanted, mapped, lines)
        values = {}
        for w in wanted:
            spots = lines.get(w.name, [])
            if w.field.kind is Kind.NUMBER:
                own = item.figures.cells.get(mapped[w.name]) if w.name in mapped else None
                values[w.name] = _number([*(own or ()), *spots], habits)
            else:
                values[w.name] = _text(
                    w, _unwrapped(spots, widest[mapped[w.name]] if w.name in mapped else 0), habits
                )
        yield values


def cell_value(wanted: Wanted, spot: Spot | None, habits: Habits) -> Value:
    if wanted.field.kind is Kind.NUMBER:
        return _number([spot] if spot else [], habits)
    return _text(wanted, spot, habits)


def _borrow(
    w: Wanted, wanted: Sequence[Wanted], mapped: Mapping[str, Column], lines: dict[str, list[Spot]]
) -> None:
    """A field with no column may share one: a unit with its quantity, a code with its name."""
    is_unit = any(concept.id == "unit" for concept in w.meaning.concepts)
    for host in wanted:
        spots = lines.get(host.name)
        if not spots or host.name not in mapped:
            continue
        first, heading = spots[0], mapped[host.name].heading
        if is_unit and host.field.kind is Kind.NUMBER and host.shape != "amount":
            if unit := re.search(r"(?<=[\d ])[^\d\s.,]+[23]?\.?$", first.text):
                lines[w.name] = [first.cut(*unit.span())]
            elif unit := re.search(r"(?<=[(（])[^()（）]{1,6}(?=[)）]$)", heading.text):
                lines[w.name] = [heading.cut(*unit.span())]
        elif w.shape == "identifier" and host.field.kind is Kind.TEXT and host.shape == "text":
            shared = any(
                w.score(half) >= NAMES_IT for half in re.split(r"[/&及和与]| and ", heading.text)
            )
            for index, spot in enumerate(spots):
                part = spot.parts[0]
                if part.label and not part.is_open and w.score(part.label) >= NAMES_IT:
                    lines[w.name] = [spots.pop(index).cut(part.start, part.end)]
                    return
                if (code := _LEADING_CODE.match(spot.text)) and (shared or spot.text[0] == "["):
                    lines[w.name] = [spot.cut(*code.span(1))]
                    spots[index : index + 1] = [spot.cut(code.end(), len(spot.text))] * (
                        code.end() < len(spot.text)
                    )
                    return


def _unwrapped(lines: list[Spot], widest: float) -> Spot | None:
    """The first line and those that it wraps into, without the notes below them."""
    kept = lines[:1]
    for line in lines[1:]:
        last = kept[-1]
        word = 1 if words.HAN.match(line.text) else len(line.text.split()[0]) + 1
        reach = last.x1 - last.x0 + (line.x1 - line.x0) * word / len(line.text)
        if not line.styled_like(last) or line.parts[0].colon or reach < WRAPPED * widest:
            break
        kept.append(line)
    return join(kept) if kept else None


def _value(data: str, kind: Kind, spot: Spot, start: int, end: int) -> Value:
    legibility = spot.legibility(start, end)
    flag = UNCLEAR if legibility < LEGIBLE and len(data) > 1 else None
    return Value(data, kind, spot.evidence(start, end), flag)


def _number(spots: list[Spot], habits: Habits) -> Value:
    for spot in spots:
        if amount := _amount(spot.text, habits):
            data = format(amount.value, "f")
            if amount.other is None:
                return _value(data, Kind.NUMBER, spot, amount.start, amount.end)
            flag = two_readings(spot.text, data, format(amount.other, "f"), is_date=False)
            return Value(data, Kind.NUMBER, spot.evidence(amount.start, amount.end), flag)
    return Value(None, Kind.NUMBER)


def _text(wanted: Wanted, spot: Spot | None, habits: Habits) -> Value:
    kind = wanted.field.kind
    if spot is None or words.NOTHING.fullmatch(spot.text):
        return Value(None, kind)
    if kind is Kind.DATE:
        for day in find_dates(spot.text, habits.order, compact=True)[:1]:
            data = day.value.isoformat()
            flag = (
                two_readings(spot.text, data, day.other.isoformat(), is_date=True)
                if day.other
                else None
            )
            return Value(data, kind, spot.evidence(day.start, day.end), flag)
        return Value(None, kind)
    return _value(spot.text, kind, spot, 0, len(spot.text))
