"""The ways in which a page can spell a value. A learned layout remembers the one it met.

A spelling is a short string: "date dmy", "digits ymd", "number , 1000", "text", "tight", "bare".
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from sheaf.records.amounts import Mark, find_amounts
from sheaf.records.dates import YEARS, Order, find_dates, full_year
from sheaf.records.value import Kind

_ORDERS: dict[str, Order] = {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}
_MARKS: dict[str, Mark] = {".": ".", ",": ","}

# What anyone would read from the page, and what only a correction can teach.
USUAL = {
    Kind.DATE: tuple(f"date {order}" for order in _ORDERS),
    Kind.NUMBER: tuple(f"number {mark} 1" for mark in _MARKS),
}
UNUSUAL = {
    Kind.DATE: tuple(f"digits {order}" for order in _ORDERS),
    Kind.NUMBER: tuple(
        f"number {mark} {factor}"
        for factor in ("-1", "1000", "0.001", "10000", "0.0001", "0.01")
        for mark in _MARKS
    ),
}
TEXT = ("text", "tight", "bare")  # As printed; without spaces; only letters and digits.

_DIGIT_GROUPS = re.compile(
    r"(?<!\d)(?=(\d{1,4})[^\d\n]{1,3}(\d\d?)[^\d\n]{1,3}(\d{1,4})(?!\d)|(\d{8}|\d{6})(?!\d))",
    re.ASCII,
)
_BREAK_IN_CHINESE = re.compile(r"(?<=[^\0-\u2e7f])\n|\n(?=[^\0-\u2e7f])")


class Reading(NamedTuple):
    start: int
    end: int
    data: str


def readings(text: str, spelling: str) -> Iterator[Reading]:
    """Every date or number in the text, read in this spelling."""
    match spelling.split():
        case ["date", order]:
            for day in find_dates(text, _ORDERS[order], compact=True):
                if day.other is None:
                    yield Reading(day.start, day.end, day.value.isoformat())
        case ["digits", order]:
            yield from _digit_dates(text, order)
        case ["number", mark, factor]:
            for amount in find_amounts(text, _MARKS[mark]):
                number = amount.value if factor == "1" else amount.value * Decimal(factor)
                yield Reading(amount.start, amount.end, format(number, "f"))


def respelled(text: str, spelling: str) -> str:
    if spelling == "text":
        return " ".join(_BREAK_IN_CHINESE.sub("", text).split())
    return re.sub(r"\s+" if spelling == "tight" else r"[\W_]+", "", text)


def _digit_dates(text: str, order: str) -> Iterator[Reading]:
    for match in _DIGIT_GROUPS.finditer(text):
        if run := match[4]:
            cuts = (len(run) - 4, len(run) - 2) if order == "ymd" else (2, 4)
            groups, end = (run[: cuts[0]], run[cuts[0] : cuts[1]], run[cuts[1] :]), match.end(4)
        else:
            groups, end = (match[1], match[2], match[3]), match.end(3)
        parts = dict(zip(order, groups, strict=True))
        year = full_year(int(parts["y"]))
        if len(parts["y"]) in (2, 4) and year in YEARS:
            with suppress(ValueError):
                day = date(year, int(parts["m"]), int(parts["d"]))
                yield Reading(match.start(), end, day.isoformat())
