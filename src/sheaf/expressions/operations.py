"""What rules compute with. None is "unknown" and spreads, and numbers are exact."""

import operator
import re
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import msgspec

LONGEST_VALUE = 10_000_000  # Characters or entries: a loop that doubles a text must end.
LARGEST_DIGITS = 100
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)\s*")
ANSWERS = {"yes": True, "true": True, "是": True, "no": False, "false": False, "否": False}
_NUMBERS = (int, float, Decimal)


def truth(value: Any) -> bool | None:
    if isinstance(value, str):
        return ANSWERS.get(value.lower(), bool(value))
    return None if value is None else bool(value)


def number(value: Any) -> int | Decimal:
    if isinstance(value, int | Decimal):
        return value
    if isinstance(value, float):
        return Decimal(repr(value))
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return Decimal(value)
    raise TypeError(f"{_shown(value)} is not a number")


def day(value: Any) -> date:
    try:
        return value if isinstance(value, date) else date.fromisoformat(value)
    except (TypeError, ValueError):
        raise TypeError(f"{_shown(value)} is not a date such as 2026-03-04") from None


def text(value: Any) -> str:
    """A value as it reads in a sentence."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case Decimal():
            return format(value, "f")
        case list() | tuple():
            return ", ".join(map(text, value))
        case dict():
            return msgspec.json.encode(value).decode()
    return str(value)


def _shown(value: Any) -> str:
    return repr(text(value)[:40])


def _numerals(*values: Any) -> bool:
    """Amounts inside a list or an object are decimal text, and must add and sort as numbers."""
    return all(isinstance(value, str) and _NUMBER.fullmatch(value) for value in values)


def _alike(left: Any, right: Any) -> tuple[Any, Any]:
    """Text beside a number, a date or a yes/no is read as one, as a spreadsheet's cell would be."""
    if isinstance(left, bool) and isinstance(right, str):
        return left, ANSWERS.get(right.lower(), right)
    if isinstance(right, bool) and isinstance(left, str):
        return ANSWERS.get(left.lower(), left), right
    if isinstance(left, _NUMBERS) or isinstance(right, _NUMBERS):
        return number(left), number(right)
    if isinstance(left, date) or isinstance(right, date):
        return day(left), day(right)
    return left, right


def equal(left: Any, right: Any) -> bool | None:
    if left is None or right is None:
        return None
    try:
        left, right = _alike(left, right)
    except TypeError:
        return False
    return bool(left == right)


def ordering(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool | None]:
    def ordered(left: Any, right: Any) -> bool | None:
        if left in (None, "") or right in (None, ""):
            return None
        if _numerals(left, right):
            left = number(left)
        return compare(*_alike(left, right))

    return ordered


def within(part: Any, whole: Any) -> bool | None:
    if part is None or whole is None:
        return None
    if isinstance(whole, str):
        return text(part) in whole
    return any(equal(part, entry) for entry in whole)


def negate(value: Any) -> bool | None:
    return None if value is None else not truth(value)


def bounded(value: Any) -> Any:
    if isinstance(value, str | list):
        if len(value) > LONGEST_VALUE:
            raise ValueError("the result is too long")
    elif abs(value) >= 10**LARGEST_DIGITS:
        raise ValueError("the result is too large")
    return value


def add(left: Any, right: Any) -> Any:
    if isinstance(left, date):
        return left + timedelta(days=int(number(right)))
    if isinstance(left, str | list) and type(left) is type(right) and not _numerals(left, right):
        return bounded(operator.add(left, right))
    return bounded(number(left) + number(right))


def subtract(left: Any, right: Any) -> Any:
    if isinstance(left, date) and isinstance(right, _NUMBERS):
        return add(left, -right)
    if isinstance(left, date) or isinstance(right, date):
        return (day(left) - day(right)).days
    return number(left) - number(right)


def arithmetic(compute: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def computed(left: Any, right: Any) -> Any:
        left, right = number(left), number(right)
        if right == 0 and compute is not operator.mul:
            raise ValueError("division by zero")
        return bounded(compute(Decimal(left) if compute is operator.truediv else left, right))

    return computed


def member(whole: Any, key: Any) -> Any:
    if isinstance(whole, Mapping):
        return whole.get(key)
    if isinstance(whole, date) and key in ("year", "month", "day"):
        return getattr(whole, key)
    if isinstance(whole, str | list) and isinstance(key, _NUMBERS):
        return whole[int(key)] if -len(whole) <= key < len(whole) else None
    raise TypeError(f"{_shown(whole)} has no part {_shown(key)}")


def _round(value: Any, places: Any = 0) -> int | Decimal:
    rounded = Decimal(number(value)).quantize(Decimal(1).scaleb(-int(places)), ROUND_HALF_UP)
    return rounded if places > 0 else int(rounded)


def _sum(values: Any) -> int | Decimal | None:
    return None if None in values else sum(map(number, values))


def _extreme(choose: Callable[..., Any]) -> Callable[..., Any]:
    def extreme(*values: Any) -> Any:
        entries = values[0] if len(values) == 1 else values
        if not entries or None in entries:
            return None
        return choose(map(number, entries) if _numerals(*entries) else entries)

    return extreme


def some(values: Any) -> bool | None:
    answers = set(map(truth, values))
    return True if True in answers else None if None in answers else False


def every(values: Any) -> bool | None:
    return negate(some(map(negate, values)))


def _replace(value: Any, old: str, new: str) -> str:
    if text(value).count(old) * len(new) > LONGEST_VALUE:
        raise ValueError("the result is too long")
    return text(value).replace(old, new)


# Each gives unknown if any argument is unknown. `x.lower()` means `lower(x)`.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda value: abs(number(value)),
    "all": every,
    "any": some,
    "contains": lambda whole, part: within(part, whole),
    "date": day,
    "endswith": lambda value, end: text(value).endswith(text(end)),
    "float": number,
    "index": lambda whole, part: next((i for i, e in enumerate(whole) if equal(e, part)), None),
    "int": lambda value: int(bounded(number(value))),
    "len": len,
    "lower": lambda value: (
        [text(v).lower() for v in value] if isinstance(value, list) else text(value).lower()
    ),
    "max": _extreme(max),
    "min": _extreme(min),
    "number": number,
    "replace": _replace,
    "round": _round,
    "split": lambda value, separator=None: text(value).split(separator),
    "startswith": lambda value, start: text(value).startswith(text(start)),
    "str": text,
    "strip": lambda value: text(value).strip(),
    "sum": _sum,
    "upper": lambda value: text(value).upper(),
}
