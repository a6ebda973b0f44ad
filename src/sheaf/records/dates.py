"""Dates as people write them, in Chinese, English, German, French, Dutch and Spanish."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import Literal, NamedTuple

from sheaf.records.numerals import ENGLISH_ORDINAL, chinese_number, english_number, narrow

Order = Literal["dmy", "mdy", "ymd"]

YEARS = range(1900, 2200)
CENTURY_PIVOT = 69  # As POSIX has it: 69 is 1969 and 68 is 2068.
MINGUO_EPOCH = 1911

_MONTH_NAMES = (
    "january jan januar jänner janvier janv januari enero ene",
    "february feb febr februar février fevrier févr fevr fév fev februari febrero",
    "march mar märz maerz marz mär mrz mars maart mrt marzo",
    "april apr avril avr abril abr",
    "may mai mei mayo",
    "june jun juni juin junio",
    "july jul juli juillet juil juill julio",
    "august aug août aout augustus agosto ago",
    "september sep sept septembre septiembre setiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre decembre déc diciembre dic",
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))


class DateMatch(NamedTuple):
    """`other` is the second reading of 03/04/2026; `order` is what 25/03/2026 proves."""

    start: int
    end: int
    value: date
    other: date | None = None
    order: Order | None = None


# OCR often drops the space before a time, so a date may end where "8:13" starts.
_END = r"(?:(?!\d)|(?=\d{1,2}:\d\d))"
_YEAR = r"(?:19|2[01])\d\d"
_DAY = rf"(?:\d{{1,2}}(?: ?(?:st|nd|rd|th|er|ste|de|[º°]))?|(?<![a-z]){ENGLISH_ORDINAL})"
_HAN = "[零〇○ΟОOo0一二三四五六七八九十廿卅壹贰貳叁參肆伍陆陸柒捌玖拾元正]"
_SOURCES = {
    "year_first": (
        rf"(?<!\d)(?P<y>{_YEAR}) ?(?P<s>[-/.]) ?(?P<m>\d\d?) ?(?P=s) ?(?P<d>\d\d?){_END}"
    ),
    "year_last": (
        r"(?<!\d)(?<!\d[/.])(?P<a>\d\d?) ?(?P<s>[-/.]) ?(?P<b>\d\d?) ?(?P=s)"
        rf"(?P<y> ?{_YEAR}|\d\d(?![/.,]\d)(?!-\d+(?![\d/.]))){_END}"
    ),
    "chinese": (
        r"(?P<era>民[国國]\s*)?(?<!\d)"
        rf"(?P<y>\d{{2,4}}|(?:\d ){{3}}\d|(?:{_HAN} ?){{4}})[\s_]*[年년]"
        rf"[\s_]*(?P<m>\d ?\d?|{_HAN}{{1,3}})[\s_]*[月월]"
        rf"[\s_]*(?P<d>\d \d(?= ?日)|\d\d?|{_HAN}{{1,4}})(?:[\s_]*[日号號일]|{_END})"
    ),
    "day_month": (
        rf"(?<![\d'])(?P<d>{_DAY})[\s_]*(?:day\s*)?(?:of|de)?[-/.,\s_]*(?P<m>{MONTH})\.?"
        r"[-/,\s_]*(?:del?|of|in the year(?: of)?|a\.d\.)?[,\s]*"
        rf"(?P<y>{_YEAR}|'?\d\d(?![:.,]\d)(?!,? ?{_YEAR})){_END}"
    ),
    "month_day": (
        rf"(?P<m>{MONTH})\.?[-/\s_]*(?:the\s+)?(?P<d>{_DAY})"
        rf"(?P<y>[-/.,\s_]*(?:of\s+)?{_YEAR}|(?:[-/]|, ?'?)\d\d(?![:.,]\d)){_END}"
    ),
    "year_month": rf"(?<!\d)(?P<y>{_YEAR})[-/. ]?(?P<m>{MONTH})[-/. ]{{0,2}}(?P<d>\d\d?){_END}",
    "compact": rf"(?<![\d.])(?P<y>{_YEAR})( ?)(?P<m>\d\d)\2(?P<d>\d\d)(?![\d]|[.,]\d)",
    "start_of_range": (
        rf"(?<![\d/.-])(?P<part>(?:(?:{MONTH})\.? )?\d\d?(?:st|nd|rd|th)?(?: (?:{MONTH})\.?)?)"
        r" ?(?:-|to|until|through|bis) ?$"
    ),
    "end_of_range": r"起? ?[至到~-] ?(?P<part>(?:(?P<m>\d\d?)月)?(?P<d>\d\d?)日)",
    "month_name": rf"(?:{MONTH})",
    "trimmings": (
        r"(?:[\s,.()\[\]:]|\d\d?[:时h]\d\d(?:[:分]\d\d(?:\.\d+)?)?[分秒]?|[ap]\.?m|uhr|utc|gmt|z"
        r"|[+-]\d\d:?\d\d|(?:星期|周|週)[一二三四五六日天]|the|this|le|den|am|el|at|on"
        r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|T)*+"
    ),
}
_NUMERIC = re.compile(r"\d ?[-/.] ?\d\d? ?[-/.]")
_TWO_DIGITS = re.compile(r"\d\d")
_LETTERS = re.compile(r"[A-Za-z]{2}")


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_SOURCES[name], re.IGNORECASE)


def find_dates(text: str, order: Order | None = None, *, compact: bool = False) -> list[DateMatch]:
    """`order` settles 03/04/2026. `compact` also takes 20260304, which may be any number."""
    if "年" not in text and not _TWO_DIGITS.search(text):
        return []
    found: list[DateMatch] = []
    for match in sorted(_readings(narrow(text), order, compact), key=lambda m: (m.start, -m.end)):
        if not found or match.start >= found[-1].end:
            found.append(match)
    return sorted(found + _rest_of_ranges(narrow(text), found)) if found else found


def parse_date(text: str, order: Order | None = None) -> DateMatch | None:
    """The date, if the text is one date with at most a weekday and a time."""
    found = find_dates(text, order, compact=True)
    if len(found) != 1:
        return None
    rest = narrow(f"{text[: found[0].start]} {text[found[0].end :]}")
    return found[0] if _pattern("trimmings").fullmatch(rest) else None


def order_of(matches: Iterable[DateMatch]) -> Order | None:
    """The order of day and month that a document's dates prove, if they agree."""
    orders = {match.order for match in matches if match.order in ("dmy", "mdy")}
    return orders.pop() if len(orders) == 1 else None


def full_year(year: int) -> int:
    if year >= 100:
        return year
    return year + (1900 if year >= CENTURY_PIVOT else 2000)


def _readings(text: str, order: Order | None, compact: bool) -> Iterator[DateMatch]:
    names = ["compact"] if compact else []
    if _NUMERIC.search(text):
        names.append("year_first")
        for match in _pattern("year_last").finditer(text):
            if reading := _year_last(match, order, compact):
                yield reading
    if "年" in text or "년" in text:
        names.append("chinese")
    if _LETTERS.search(text) and _pattern("month_name").search(text):
        names += ("day_month", "month_day", "year_month")
    for name in names:
        for match in _pattern(name).finditer(text):
            year = _number(match["y"])
            year = year + MINGUO_EPOCH if name == "chinese" and match["era"] else full_year(year)
            if name == "month_day" and _ends_a_word(text, match.start()):
                continue
            month = MONTHS.get(match["m"].lower()) or _number(match["m"])
            if value := _date(year, month, _number(match["d"])):
                yield DateMatch(match.start(), match.end(), value)


def _rest_of_ranges(text: str, found: list[DateMatch]) -> list[DateMatch]:
    """A range writes its year once: "1 March to 31 May 2026", "2026年3月1日至5月31日"."""
    others = []
    for floor, whole in zip([0, *(match.end for match in found)], found, strict=False):
        year, month = whole.value.year, whole.value.month
        if text[whole.end - 1] == "日":
            part = _pattern("end_of_range").match(text, whole.end)
            if part and (day := _date(year, int(part["m"] or month), int(part["d"]))):
                later = day if day >= whole.value else _date(year + 1, day.month, day.day)
                others += [DateMatch(*part.span("part"), later)] if later else []
        elif _LETTERS.search(text, whole.start, whole.end):
            part = _pattern("start_of_range").search(
                text, max(floor, whole.start - 24), whole.start
            )
            if part and (name := _pattern("month_name").search(part["part"])):
                day = _date(
                    year, MONTHS.get(name[0].lower(), 0), int(re.sub(r"\D", "", part["part"]))
                )
                earlier = day and (
                    day if day <= whole.value else _date(year - 1, day.month, day.day)
                )
                others += [DateMatch(*part.span("part"), earlier)] if earlier else []
    return others


def _ends_a_word(text: str, start: int) -> bool:
    """ "Summar 5 2020" holds no date, but OCR's "DateMar 5 2020" does."""
    return (
        text[start].islower() and text[start - 1 : start].isalpha() and text[start - 1] < "\u2e80"
    )


def _year_last(match: re.Match[str], order: Order | None, compact: bool) -> DateMatch | None:
    a, b, year = int(match["a"]), int(match["b"]), int(match["y"])
    dotted = match["s"] == "."
    if year < 100 and dotted and not compact and len(match[0]) < len("01.02.03"):
        return None  # A clause or version number.
    day_first, month_first = _date(full_year(year), b, a), _date(full_year(year), a, b)
    year_first = _date(full_year(a), b, year) if year < 100 else None
    start, end = match.span()
    if year_first and (order == "ymd" or not (day_first or month_first)):
        return DateMatch(start, end, year_first)
    if day_first and month_first:
        if order == "mdy":
            return DateMatch(start, end, month_first)
        # Where dates are written with dots, the day comes first.
        settled = order == "dmy" or dotted or a == b
        return DateMatch(start, end, day_first, None if settled else month_first)
    if day_first:
        return DateMatch(start, end, day_first, order="dmy")
    return DateMatch(start, end, month_first, order="mdy") if month_first else None


def _number(text: str) -> int:
    if digits := re.fullmatch(r"\D*?(\d+)[a-zA-Zº°]*", text.replace(" ", ""), re.ASCII):
        return int(digits[1])
    if text.isascii():
        return english_number(text)
    spelled = text.replace(" ", "").replace("廿", "二十").replace("卅", "三十")
    return chinese_number(spelled.replace("元", "一").replace("正", "一"))


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError:
        return None
