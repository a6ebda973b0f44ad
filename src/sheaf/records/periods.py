"""Stretches of time: "2020.01–至今" is a period, and "two (2) years" is a term."""

import re
from calendar import monthrange
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from sheaf.records.dates import MONTH, MONTHS, find_dates, full_year
from sheaf.records.numerals import (
    CHINESE_NUMERAL,
    ENGLISH_ORDINAL,
    ENGLISH_SMALL,
    ENGLISH_WORD,
    count_of,
    narrow,
)


class Period(NamedTuple):
    """`last` is None for "to the present". `grain` is the finest part that was written."""

    start: int
    end: int
    first: date
    last: date | None
    grain: str = "month"


class Term(NamedTuple):
    start: int
    end: int
    months: int
    days: int = 0

    def last_day(self, first: date) -> date:
        """A year from 1 March ends on the last day of February."""
        year, month = divmod(first.year * 12 + first.month - 1 + self.months, 12)
        length = monthrange(year, month + 1)[1]
        if first.day > length:  # No such day: the term runs to the month's end.
            return date(year, month + 1, length) + timedelta(self.days)
        return date(year, month + 1, first.day) + timedelta(self.days - 1)


_YEAR = r"(?:19[5-9]\d|20\d\d)"
_SEASONS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
_SOURCES = {
    "point": (
        rf"(?<!\d)(?:(?P<y1>{_YEAR}) ?"
        rf"(?:年 ?(?P<m0>\d\d?) ?月?|[./-] ?(?P<m1>1[0-2]|0?[1-9])月?)(?!\d|/{_YEAR})"
        rf"|(?P<m2>1[0-2]|0?[1-9]) ?[./-] ?(?P<y2>{_YEAR})(?!\d)"
        rf"|(?P<m3>{MONTH}|{'|'.join(_SEASONS)})[.,]* ?[-/]?"
        rf"(?P<y3>{_YEAR}|'\d\d|\d\d(?!,? ?\d))(?!\d)"
        rf"|(?P<y4>{_YEAR})(?P<m4>0[1-9]|1[0-2])?(?!\d) ?年?)"
    ),
    "link": r"\s*(?:起|开始)?\s*(?:[-~〜→>_一]+|至|到|to|until|till|through|thru|bis|à|tot)?\s*",
    "now": (
        r"[\s~〜→>-]*(?:to|until|till)?\s*"
        r"(?:[至迄]\s*今|今|[至到]?(?:现在|目前)|在职|present|current(?:ly)?|now|today|date|ongoing|heute)"
    ),
    "anniversary": (
        rf"(?P<n>\d\d?(?=[snrt][tdh])|{ENGLISH_ORDINAL})\w{{0,2}} (?:\(\w+\) )?anniversary"
    ),
    "term": (
        rf"(?:(?<![\d.,])(?P<n>\d{{1,3}}(?:\.5)?"
        rf"|(?<![a-z]){ENGLISH_SMALL}(?:[ -]{ENGLISH_WORD}){{0,3}}"
        rf"|(?<![百千万〇]){CHINESE_NUMERAL}{{1,3}}|半)\)?"
        rf" ?(?:\((?:\d{{1,3}}|[a-z -]+|{CHINESE_NUMERAL}+)\))?[ -]*"
        r"(?:(?:calendar|consecutive|full|contract) ){0,2}"
        r"(?P<unit>years?|yrs?\b|months?|weeks?|days?|周?年半?|个月|個月|周|个?(?:自然|日历)?[天日]))"
    ),
}
_MONTHS_IN = {"y": 12, "年": 12, "m": 1, "月": 1}
_DAYS_IN = {"w": 7, "周": 7}


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_SOURCES[name], re.IGNORECASE)


def find_periods(text: str) -> list[Period]:
    text = narrow(text)
    points = _points(text)
    found: list[Period] = []
    for point, after in zip(points, [*points[1:], None], strict=False):
        if found and point.start < found[-1].end:
            continue
        linked = after and _pattern("link").fullmatch(text, point.end, after.start)
        if after and linked and linked[0].strip() and point.first <= after.first:
            found.append(point._replace(end=after.end, last=after.first))
        elif now := _pattern("now").match(text, point.end):
            found.append(point._replace(end=now.end()))
        elif text[: point.start].lower().endswith(("since ", "seit ")):
            found.append(point)
    return found


def months_covered(periods: Iterable[Period], today: date) -> int:
    """The months of the periods' union, each first and last month counted."""
    months: set[int] = set()
    for period in periods:
        last = min(period.last or today, today)
        # "2016–2019" is three years, and "2019.01–2019.12" is twelve months.
        stop = last.year * 12 + last.month + (period.grain != "year" or period.last is None)
        months.update(range(period.first.year * 12 + period.first.month, stop))
    return len(months)


def find_terms(text: str) -> list[Term]:
    text = narrow(text)
    dates = {place for match in find_dates(text) for place in range(match.start, match.end)}
    found: list[Term] = []
    for match in _pattern("term").finditer(text):
        if match.start() in dates:
            continue
        count = 0.5 if match["n"] == "半" else float(count_of(match["n"]))
        unit = match["unit"].lower()
        key = unit[0] if unit.isascii() else unit.rstrip("半")[-1]
        months = round((count + unit.endswith("半") / 2) * _MONTHS_IN.get(key, 0))
        days = 0 if key in _MONTHS_IN else round(count * _DAYS_IN.get(key, 1))
        term = Term(*match.span(), months, days)
        if found and text[found[-1].end : term.start] in ("", "零", "又", " and "):
            before = found.pop()
            term = Term(before.start, term.end, before.months + months, before.days + days)
        found.append(term)
    for match in _pattern("anniversary").finditer(text):  # It ends on that day, not before it.
        found.append(Term(*match.span(), 12 * int(count_of(match["n"])), 1))
    return sorted(found)


def _points(text: str) -> list[Period]:
    """Days, months and years, each as a period with no end."""
    days = [Period(m.start, m.end, m.value, None, "day") for m in find_dates(text)]
    # In "2019.07-2020.03" the date parser sees nothing, but "07.19-08.20" would mislead it.
    taken = {place for day in days for place in range(day.start, day.end)}
    points = []
    for match in _pattern("point").finditer(text):
        if match.start() in taken or match.end() - 1 in taken:
            continue
        year = next(match[group] for group in ("y1", "y2", "y3", "y4") if match[group])
        word = next((match[f"m{n}"].lower() for n in range(5) if match[f"m{n}"]), "")
        month = (MONTHS | _SEASONS).get(word) or (int(word) if word.isdecimal() else 1)
        if 1 <= month <= 12:
            first = date(full_year(int(year.lstrip("'"))), month, 1)
            points.append(Period(*match.span(), first, None, "month" if word else "year"))
    return sorted(days + points)
