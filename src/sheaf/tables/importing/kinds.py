"""What kind of value a column holds, judged on all of its cells, and each cell as that kind."""

import re
from collections import Counter
from datetime import date
from decimal import Decimal

from sheaf.errors import Message
from sheaf.records.amounts import AmountMatch, Mark, parse_number
from sheaf.records.dates import DateMatch, Order, parse_date
from sheaf.records.value import Kind
from sheaf.tables.export.xlsx import EPOCH
from sheaf.tables.importing.grid import Raw
from sheaf.tables.importing.workbook import ROUNDED
from sheaf.tables.sheet import ISO_DATE, PLAIN_NUMBER, Entry, Flagged, text_of

TYPED_SHARE = 0.6  # A column with this share of numbers or dates is one, and the rest are flagged.
LONGEST_VALUE = 48  # Longer text is no number or date.
TEXTS_TO_SETTLE = 200  # A column that is mostly text by then is no longer examined.
CODE_DIGITS = 11  # Whole numbers this long are phone, card or invoice numbers.
NAMED_CODE_DIGITS = 5  # Under a heading such as "No.", shorter ones are still counted with.

PLACEHOLDERS = frozenset(("-", "--", "—", "–", "/", "n/a", "na", "null", "none", "nan", "无"))
_BOOLEANS = {"true": True, "false": False}
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}|[0-9]{17}[Xx]|\+[0-9][0-9 ]{8,}")
_CODE_HEADING = re.compile(
    r"(?i)(?<![a-z])(id|no|nr|number|code|sku|zip|phone)(?![a-z])|[号码]|电话"
)
_DATE_HEADING = re.compile(r"(?i)(?<![a-z])(date|datum|fecha|day)(?![a-z])|日期")
_SERIAL = re.compile(r"[2-6][0-9]{4}")  # A spreadsheet's count of days, from 1954 to 2091.
_COMPACT = re.compile(r"(?:19|20)[0-9]{6}")
_SCIENTIFIC = re.compile(r"[-+]?[0-9]+(?:[.,][0-9]+)?[Ee][-+][0-9]{1,2}")
_TIME = re.compile(r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?")
_MIDNIGHT = re.compile(r"(?i)[ T]+(?:0?0:00(?::00(?:\.0+)?)?Z?|12:00(?::00)? AM)$")
_UNIT = re.compile(r"[^\W\d_]")
_SURE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,9})(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")


class Tally:
    """The cells of one column, counted by what they could be."""

    def __init__(self, heading: str) -> None:
        self.heading = heading
        self.dated = bool(_DATE_HEADING.search(heading))
        self.counts: Counter[str] = Counter()
        self.marks: set[Mark] = set()
        self.orders: set[Order] = set()
        self.currencies: set[str] = set()
        self.settled = False
        self.longest = 0
        self.shortest = LONGEST_VALUE
        self.fractions = False
        self.two_ways: dict[Kind, tuple[int, str]] = {}  # The first ambiguous cell, and its row.

    def add(self, raw: Raw, row: int) -> None:
        if self.dated and _day_number(raw):
            self.counts["date"] += 1
        elif isinstance(raw, str):
            if text := raw.strip():
                self.counts["text" if self.settled else self._class(text, row)] += 1
                if not self.settled and (texts := self.counts["text"]) > TEXTS_TO_SETTLE:
                    self.settled = texts > self.counts.total() * TYPED_SHARE
        elif isinstance(raw, Decimal):
            self.counts["number"] += 1
            self._measure(format(raw, "f"))
        elif isinstance(raw, bool | date):
            self.counts["date" if isinstance(raw, date) else "boolean"] += 1
        elif isinstance(raw, list | dict):
            self.counts["structure"] += 1

    def _class(self, text: str, row: int) -> str:
        if _SURE_NUMBER.fullmatch(text):
            self._measure(text)
            self.marks.update(["."] if "." in text else [])
            return "number"
        lowered = text.casefold()
        if lowered in PLACEHOLDERS or lowered in _BOOLEANS:
            return "boolean" if lowered in _BOOLEANS else "placeholder"
        if _CODE.fullmatch(text):
            return "code"
        if _is_iso_date(text):
            return "date"
        if day := _date(text, None):
            self.orders.update([day.order] if day.order in ("dmy", "mdy") else [])
            if day.other not in (None, day.value):
                self.two_ways.setdefault(Kind.DATE, (row, text))
            return "date"
        if number := _number(text, None):
            self._measure(format(number.value, "f"))
            self.marks.update([number.decimal] if number.decimal else [])
            self.currencies.update([number.currency] if number.currency else [])
            if number.other is not None:
                self.two_ways.setdefault(Kind.NUMBER, (row, text))
            return "number"
        return "text"

    def _measure(self, number: str) -> None:
        self.fractions |= not number.isdigit()
        self.longest = max(self.longest, len(number))
        self.shortest = min(self.shortest, len(number))

    def kind(self) -> Kind:
        counts = self.counts
        filled = counts.total() - counts["placeholder"]
        if counts["structure"] or counts["boolean"] == filled > 0:
            return Kind.ANY
        if counts["code"] and not self.fractions and counts["code"] >= counts["text"]:
            return Kind.IDENTIFIER
        if counts["date"] >= filled * TYPED_SHARE > 0:
            return Kind.DATE
        if counts["number"] >= filled * TYPED_SHARE > 0 and len(self.currencies) <= 1:
            named = _CODE_HEADING.search(self.heading)
            long = self.shortest >= CODE_DIGITS or (
                named and (self.longest >= NAMED_CODE_DIGITS or counts["text"])
            )
            return Kind.IDENTIFIER if long and not self.fractions else Kind.NUMBER
        return Kind.TEXT


def is_typed(raw: Raw) -> bool:
    """A number or a date, as a heading seldom is."""
    if isinstance(raw, str):
        return bool(_date(raw.strip(), None) or _number(raw.strip(), None))
    return isinstance(raw, Decimal | date)


def plain(raw: Raw) -> Entry:
    if isinstance(raw, Decimal):
        return format(raw, "f")
    return raw.isoformat() if isinstance(raw, date) else None if raw == "" else raw


def read(raw: Raw, kind: Kind, mark: Mark | None, order: Order | None) -> Entry:
    if kind is Kind.DATE and (numbered := _day_number(raw)):
        return numbered.isoformat()
    if not isinstance(raw, str):
        stray = kind in (Kind.NUMBER, Kind.DATE) and isinstance(raw, _STRAYS[kind])
        return Flagged(text_of(plain(raw)), _MISFITS[kind]) if stray else plain(raw)
    text = raw.strip()
    if kind is Kind.NUMBER:
        if _SURE_NUMBER.fullmatch(text) or (mark == "." and PLAIN_NUMBER.fullmatch(text)):
            return text
        if number := _number(text, mark):
            return format(number.value, "f")
    elif kind is Kind.DATE:
        if _is_iso_date(text):
            return text
        if day := _date(text, order):
            return day.value.isoformat()
    elif kind is Kind.ANY:
        return _BOOLEANS.get(text.casefold(), raw or None)
    if _SCIENTIFIC.fullmatch(text) and _scientific(text) is None:
        return Flagged(text, ROUNDED)
    if kind not in (Kind.NUMBER, Kind.DATE):
        return (text if kind is Kind.IDENTIFIER else raw) or None
    if not text or text.casefold() in PLACEHOLDERS:
        return text or None
    return Flagged(raw, _MISFITS[kind])


_NOT_A_NUMBER = Message(
    "import.not_a_number",
    "This is not a number, as the rest are.",
    "此列其余都是数字，而此值不是。",
)
_NOT_A_DATE = Message(
    "import.not_a_date", "This is not a date, as the rest are.", "此列其余都是日期，而此值不是。"
)
_MISFITS = {Kind.NUMBER: _NOT_A_NUMBER, Kind.DATE: _NOT_A_DATE}
_STRAYS = {Kind.NUMBER: (date, bool), Kind.DATE: (Decimal, bool)}


def _day_number(raw: Raw) -> date | None:
    """46106 or 20260325, which only a heading can tell from other numbers."""
    text = str(raw) if isinstance(raw, str | Decimal) else ""
    if _SERIAL.fullmatch(text):
        return date.fromordinal(EPOCH + int(text))
    day = parse_date(text) if _COMPACT.fullmatch(text) else None
    return day.value if day else None


def _is_iso_date(text: str) -> bool:
    try:
        return bool(ISO_DATE.fullmatch(text) and date.fromisoformat(text))
    except ValueError:
        return False


def _date(text: str, order: Order | None) -> DateMatch | None:
    """A time of day would be lost, so a date that has one stays text."""
    text = _MIDNIGHT.sub("", text) if len(text) <= LONGEST_VALUE else ""
    if len(text) < 6 or text.isdigit() or _TIME.search(text):
        return None
    return parse_date(text, order)


def _scientific(text: str) -> Decimal | None:
    """None for the 2.63E+19 that Excel makes of an invoice number."""
    value = Decimal(text.replace(",", "."))
    return value if value.adjusted() < CODE_DIGITS else None


def _number(text: str, mark: Mark | None) -> AmountMatch | None:
    if not 0 < len(text) <= LONGEST_VALUE or _CODE.fullmatch(text):
        return None
    if _SCIENTIFIC.fullmatch(text):
        value = _scientific(text)
        text, mark = "" if value is None else format(value, "f"), "."
    number = parse_number(text, mark) if any(map(str.isdigit, text)) else None
    if number is None or number.percent or number.words:
        return None
    # In a sheet, "5m" or "4K" is more often a size than a scaled amount.
    scaled = _UNIT.search(text) and not number.currency and "万" not in text and "亿" not in text
    return None if scaled and number.value >= 0 else number
