"""The dates, numbers and codes in a piece of text, each claimed by one reading."""

import re
from functools import lru_cache
from typing import NamedTuple

from sheaf.documents.model import Document
from sheaf.fields.reader.words import DAY_FIRST_LAND, DIGIT, HAN, US_ADDRESS
from sheaf.records.amounts import AmountMatch, Mark, decimal_mark_of, find_amounts
from sheaf.records.dates import DateMatch, Order, find_dates, order_of
from sheaf.records.numerals import narrow

LONGEST_COUNT = 9  # A longer run of bare digits is a code, not a number.

_TOKEN = re.compile(r"[A-Za-z0-9]+(?:(?:[-/._]|(?<=\d),(?=\d))[A-Za-z0-9]+)*")
_GLUED_LABEL = re.compile(
    r"(?:[A-Za-z]*[a-z]{3}|[A-Za-z]*N[or]|(?:INVOICE)?N[OR](?=\.|\d{6}))\.?(?=[A-Z]*-?\d)"
)
_TIME = re.compile(r"(?<!\d)[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?![\d.,]\d)")
_SPLIT_CENTS = re.compile(r"(?<=\d)(?:([.,]) | ([.,]) ?)(\d\d)(?![\d:/.-])(?= ?[A-Z€元]{0,3}$)")
_IN_WORDS = re.compile(r"[元圆圓]|(?i:hundred|thousand|only|/100)")
_UNIT = re.compile(r"[A-Za-z]{0,5}[23]?(?:/[A-Za-z]+)?")
_DECIMAL = re.compile(r"\d[.,]\d\d(?!\d)")
_MAYBE_GROUPED = re.compile(r"\d[.,]\d{3}(?![\d.,])")
_MAYBE_SWAPPED = re.compile(r"(?<![\d/-])\d\d?[-/]\d\d?[-/]\d\d")


class Habits(NamedTuple):
    """How one document writes its dates and numbers, where it shows that."""

    order: Order | None = None
    decimal: Mark | None = None


class Marks(NamedTuple):
    dates: tuple[DateMatch, ...] = ()
    numbers: tuple[AmountMatch, ...] = ()
    codes: tuple[tuple[int, int], ...] = ()


_NONE = Marks()


def habits_of(document: Document) -> Habits:
    text = narrow(document.text)
    return Habits(_date_order(text), _decimal_mark(text))


def _date_order(text: str) -> Order | None:
    dates = [text[m.start() : m.end() + 3] for m in _MAYBE_SWAPPED.finditer(text)]
    if not dates:
        return None
    if proved := order_of(find_dates(" ; ".join(dates[:50]))):
        return proved
    if len(HAN.findall(text[:400])) > 30 and not re.search(r"\d[-/]\d{4}", " ".join(dates)):
        return "ymd"
    american, other = US_ADDRESS.search(text), DAY_FIRST_LAND.search(text)
    if bool(american) == bool(other):
        return None
    return "mdy" if american else "dmy"


def _decimal_mark(text: str) -> Mark | None:
    if not _MAYBE_GROUPED.search(text):
        return None
    cents = re.findall(r"(?<![\d.,])\d[\d.,]*[.,]\d\d(?![\d.,]\d|\d)", text)
    proved = decimal_mark_of(find_amounts(" ; ".join(c for c in cents[:30] if c.count(".") < 2)))
    if proved is None and (HAN.search(text) or re.search(r"(?i)\b(?:the|and|date|of|by)\b", text)):
        return "."
    return proved


@lru_cache(maxsize=8192)
def marks_of(text: str, habits: Habits) -> Marks:
    if not DIGIT.search(text):
        if _IN_WORDS.search(text) or "年" in text:
            return Marks(tuple(find_dates(text)), tuple(find_amounts(text)))
        return _NONE
    text = narrow(text)
    tokens = [m.span() for m in _TOKEN.finditer(text) if DIGIT.search(m[0])]
    dates = [d for d in find_dates(text, habits.order) if not _inside_code(text, d, tokens)]
    spent = [(d.start, d.end) for d in dates]
    if ":" in text:
        spent += [m.span() for m in _TIME.finditer(text)]
    tokens = [(a, b) for a, b in tokens if not any(a < end and start < b for start, end in spent)]
    if not tokens and not _IN_WORDS.search(text):
        return Marks(tuple(dates))
    for start, end in spent:
        text = text[:start] + "_" * (end - start) + text[end:]
    text = _SPLIT_CENTS.sub(lambda m: f"{m[1] or m[2]}{m[3]}".ljust(len(m[0])), text)
    numbers = [n for n in find_amounts(text, habits.decimal) if _stands_alone(text, n, tokens)]
    figures = [n for n in numbers if n.symbol or n.percent or _DECIMAL.search(text, n.start, n.end)]
    codes = [
        (glued.end() if (glued := _GLUED_LABEL.match(text, a, b)) else a, b)
        for a, b in tokens
        if not any(n.start < b and a < n.end and b - n.end < 3 for n in figures)
    ]
    return Marks(tuple(dates), tuple(numbers), tuple(codes))


def _inside_code(text: str, date: DateMatch, tokens: list[tuple[int, int]]) -> bool:
    """As in INV-2026-03-04 or 2026/03/04/17."""
    for start, end in tokens:
        if start <= date.start and date.end <= end:
            after = text[date.end : end]
            joined = start < date.start and text[date.start - 1] in "-/"
            return joined or bool(re.fullmatch(r"[-/]\w{1,5}", after))
    return False


def _stands_alone(text: str, number: AmountMatch, tokens: list[tuple[int, int]]) -> bool:
    """Not a piece of a code, though a unit or a label may touch it."""
    figure = text[number.start : number.end]
    if number.words:
        return True
    if figure.isdigit() and (len(figure) > LONGEST_COUNT or (figure[0] == "0" and len(figure) > 2)):
        return False
    for start, end in tokens:
        if start < number.end and number.start < end:
            before, after = text[start : number.start], text[number.end : end]
            if before and not (before.rstrip(".").isalpha() and _DECIMAL.search(figure)):
                return False
            if not _UNIT.fullmatch(after):
                return False
    return True
