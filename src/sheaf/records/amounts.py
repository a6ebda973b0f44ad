"""Amounts and numbers as people write them: in figures, in Chinese capitals, in English words."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

from sheaf.records.currencies import CODES, CURRENCY
from sheaf.records.numerals import (
    CHINESE_DIGITS,
    CHINESE_NUMERAL,
    ENGLISH_SCALES,
    ENGLISH_SMALL,
    ENGLISH_WORD,
    chinese_number,
    english_number,
    narrow,
)

Mark = Literal[".", ","]


class AmountMatch(NamedTuple):
    """`other` is the second reading of 1.234; `decimal` is the mark that 1.234,5 proves."""

    start: int
    end: int
    value: Decimal
    other: Decimal | None = None
    currency: str | None = None
    symbol: str = ""
    percent: bool = False
    words: bool = False
    decimal: Mark | None = None


_SCALES = ENGLISH_SCALES | {
    "千": 10**3,
    "万": 10**4,
    "萬": 10**4,
    "百万": 10**6,
    "千万": 10**7,
    "亿": 10**8,
    "億": 10**8,
    "k": 10**3,
    "w": 10**4,
    "m": 10**6,
    "mm": 10**6,
    "mn": 10**6,
    "mio": 10**6,
    "bn": 10**9,
}
_NEEDS_CURRENCY = ("m", "mm", "w")  # Or they are metres and watts.
_LOOK_BEHIND = 10  # Characters: enough for a bracket, a sign and a currency's code.

_FIGURE = re.compile(
    r"""\d{1,2}(?:,\d\d)+,\d{3}(?:\.\d+)?(?!\d)              # 12,34,567.00
      | [1-9]\d{0,2}(?:,\ ?\d{3})+\.\d\d(?!\d)               # OCR's 1, 234.00
      | [1-9]\d{0,2}(?:,\d{3})+(?:\.\d+|(?!,?\d))
      | [1-9]\d{0,2}(?:\.\d{3})+(?:,\d+|(?!\.?\d))
      | [1-9]\d{0,2}(?:['\u00a0\u202f\u2009]\d{3})+(?:[.,]\d+|(?!\d))
      | [1-9]\d{0,2}(?:\ \d{3})+(?:,\d\d(?!\d)|(?:\.\d\d)?(?=\ ?(?:€|EUR|CHF|kr|zł|Kč)))
      | [1-9]\d{0,2}(?:[.,]\d{3})+[.,]\d\d(?![.,]?\d)        # OCR's 1.234.56
      | \d+(?:[.,]\d+)?
      | (?<![\w.])\.\d+""",
    re.VERBOSE,
)
_SOURCES = {
    "before": (
        rf"(?P<open>\( ?)?(?P<minus>(?<![A-Za-z\d%.-])-|^- )?"
        rf"(?:(?P<symbol>{CURRENCY})[ :]{{0,2}}(?:[$¥€£] ?)?(?P<inner>- ?|\()?)?$"
    ),
    "after": (
        r"(?P<whole>[.,/]-{1,2}(?!\d))?"
        r"(?: ?(?P<scale>[百千]?[万萬]|[亿億]|千(?![克米瓦卡])"
        rf"|(?i:{'|'.join(ENGLISH_SCALES)}|mio|mn|bn|mm|[kmw])(?=s?(?![A-Za-z]))))?"
        r"(?P<percent> ?%)?(?P<minus>-(?![\w-]| ?[\d$¥€£]))?(?P<early>\))?"
        rf"(?: ?(?P<symbol>{CURRENCY})(?! ?\d)|(?P<unit>元))?"
        r"(?P<close> ?\))?(?P<credit> ?C[Rr](?![A-Za-z]))?"
    ),
    "chinese": (
        r"(?P<minus>\(负数\)|负数?|\(負數\))? ?(?P<symbol>人民币|人民幣|美元|港币|欧元)? ?"
        rf"(?:(?P<whole>(?:{CHINESE_NUMERAL} ?){{1,32}})"
        r"(?P<unit>[美欧港日]?[元圆圓]|英镑)|(?=.[角分]))"
        rf" ?零?(?:(?P<jiao>{CHINESE_NUMERAL}) ?角)?"
        rf" ?零?(?:(?P<fen>{CHINESE_NUMERAL}) ?分)? ?[整正]?"
    ),
    "english": (
        rf"(?i:\b(?P<whole>{ENGLISH_SMALL}(?:(?:[\s,-]+(?:and\s+)?)?{ENGLISH_WORD}s?){{0,24}})\b)"
        rf"(?:\s+(?P<symbol>{CURRENCY}|(?i:pounds)))?"
        r"(?i:,?\s+and\s+(?:(?P<hundredths>\d\d?|no)/100|(?:cents|sen|paise)\s+(?P<late>"
        rf"{ENGLISH_SMALL}(?:[ -]{ENGLISH_SMALL})?)\b"
        rf"|(?P<cents>{ENGLISH_SMALL}(?:[ -]{ENGLISH_SMALL})?)"
        r"\s+(?:cents?|pence|sen|paise)))?"
        rf"(?:\s+(?P<last>{CURRENCY}))?(?i:(?P<only>\s+only))?"
    ),
}
_HAS_CHINESE_WORDS = re.compile(rf"{CHINESE_NUMERAL} ?(?:[美欧港日]?[元圆圓角]|英镑)")
_HAS_ENGLISH_WORDS = re.compile(r"hundred|thousand|illion|lakh|dollar|pound|euro|only|/100")
_RESTATES = re.compile(
    r"(?i:dollars?|pounds|sterling|euros?|cents|only|/100|[元圆整正角分写币]) ?$"
)
_RUNS_ON = re.compile(r"[,;]? ?[a-z\u4e00-\u9fff。]|\.(?: |$)")


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_SOURCES[name])


def find_amounts(text: str, decimal: Mark | None = None) -> list[AmountMatch]:
    """Every number in the text, dates' and identifiers' too. `decimal` settles 1.234."""
    text = narrow(text)
    found: list[AmountMatch] = []
    for figure in _FIGURE.finditer(text):
        found.append(_in_figures(text, figure, found[-1].end if found else 0, decimal))
    if words := list(_in_words(text)):
        inside = {place for match in words for place in range(match.start, match.end)}
        found = sorted([match for match in found if match.end - 1 not in inside] + words)
    return found


def parse_number(text: str, decimal: Mark | None = None) -> AmountMatch | None:
    """The number, if the text is one number with at most a sign, a scale and a currency."""
    # Standing alone, "1 234.50" and OCR's "9. 00" can only be one number.
    tight = re.sub(
        r"(?<=\d) (?=\d{3}(?!\d))|(?<=\d[.,]) (?=\d)|(?<=\d) (?=[.,]\d)", "", narrow(text)
    )
    tight = re.sub(r"^\+|^(-) ", r"\1", tight.strip())
    if re.fullmatch(r"\(\d+\)", tight):
        tight = f"-{tight[1:-1]}"
    found = find_amounts(tight, decimal)
    if (
        len(found) != 1
        or tight[: found[0].start].strip(" *⊗ⓧ")
        or tight[found[0].end :].strip(" *")
    ):
        return None
    return found[0]._replace(start=len(text) - len(text.lstrip()), end=len(text.rstrip()))


def decimal_mark_of(matches: Iterable[AmountMatch]) -> Mark | None:
    """The decimal mark that most of a document's numbers prove."""
    marks = [match.decimal for match in matches]
    points, commas = marks.count("."), marks.count(",")
    if points == commas:
        return None
    return "." if points > commas else ","


def _in_figures(text: str, figure: re.Match[str], floor: int, mark: Mark | None) -> AmountMatch:
    value, other, proved = _digits(figure[0], mark)
    start, end = figure.span()
    if start == 0 and end == len(text):
        return AmountMatch(start, end, value, other, decimal=proved)
    before = _pattern("before").search(text, max(floor, start - _LOOK_BEHIND), start)
    after = _pattern("after").match(text, end)
    assert before is not None and after is not None  # Every part of them is optional.
    symbol = before["symbol"] or after["symbol"] or after["unit"] or ""
    if symbol in ("元", "圆") and before["symbol"]:
        symbol = ""  # As in 3单元201.
    scale = (after["scale"] or "").lower()
    if scale in _NEEDS_CURRENCY and not symbol:
        scale = ""
    opened = before["open"] or before["inner"] == "("
    bracketed = (
        opened and (after["close"] or after["early"]) and (symbol or not figure[0].isdigit())
    )
    bracketed = (
        bracketed and not after["percent"] and not _is_aside(text, before.start(), after.end())
    )
    minus = before["minus"] or "-" in (before["inner"] or "") or after["minus"] or after["credit"]
    factor = _SCALES.get(scale, 1) * (-1 if minus or bracketed else 1)
    if bracketed:
        start, end = before.start(), after.end()
    else:
        start = min(
            [start]
            + [
                before.start(g)
                for g in ("minus", "symbol")
                if before[g] and (symbol or g == "minus")
            ]
        )
        kept = ("whole", "percent", "minus", "symbol", "unit", "credit", *["scale"] * bool(scale))
        end = max(end, *(after.end(group) for group in kept))
    if scale or symbol in ("¥", "元", "$", "£"):
        other = None  # Where these are used, the decimal mark is not in doubt.
    currency = CODES.get(symbol.lower())
    other = None if other is None else other * factor
    percent = bool(after["percent"])
    return AmountMatch(
        start, end, value * factor or abs(value), other, currency, symbol, percent, False, proved
    )


def _is_aside(text: str, start: int, end: int) -> bool:
    """Brackets mean a minus in accounts, but not in "ten dollars ($10) a day"."""
    return bool(_RESTATES.search(text, max(0, start - 12), start) or _RUNS_ON.match(text, end))


def _digits(figure: str, mark: Mark | None) -> tuple[Decimal, Decimal | None, Mark | None]:
    """The value, its other reading, and the decimal mark that the spelling proves."""
    if figure.isdecimal():
        return Decimal(figure), None, None
    cut = max(figure.rfind("."), figure.rfind(","))
    whole = Decimal(re.sub(r"\D", "", figure))
    if cut < 0:
        return whole, None, None
    last: Mark = "." if figure[cut] == "." else ","
    head, tail = figure[:cut], figure[cut + 1 :].strip()
    fraction = Decimal(f"{re.sub(r'[^0-9]', '', head) or 0}.{tail}")
    if len(tail) != 3:
        return fraction, None, last
    if last in head:
        return whole, None, "," if last == "." else "."
    if not (head.isdecimal() and len(head) <= 3 and head[0] != "0"):
        return fraction, None, last
    if mark is not None:
        return (fraction if mark == last else whole), None, None
    return (fraction, whole, None) if last == "." else (whole, fraction, None)


def _in_words(text: str) -> Iterator[AmountMatch]:
    if not text.isascii() and _HAS_CHINESE_WORDS.search(text):
        for match in _pattern("chinese").finditer(text):
            if amount := _in_chinese(text, match):
                yield amount
    if _HAS_ENGLISH_WORDS.search(text.lower()):
        for match in _pattern("english").finditer(text):
            if amount := _in_english(match):
                yield amount


def _in_chinese(text: str, match: re.Match[str]) -> AmountMatch | None:
    whole = (match["whole"] or "").replace(" ", "")
    if whole[:1] in ("万", "萬", "亿", "億", "千", "百") or not (whole or match["jiao"]):
        return None  # The unit of a figure, as in 3.5万元.
    if len(match[0].strip()) <= 2 and match[0].strip() != text.strip():
        return None  # 三元 and 五角 are more often parts of names.
    cents = 10 * CHINESE_DIGITS.get(match["jiao"], 0) + CHINESE_DIGITS.get(match["fen"], 0)
    value = chinese_number(whole) + Decimal(cents).scaleb(-2)
    symbol = match["symbol"] or match["unit"] or "元"
    start = match.end() - len(match[0].lstrip())
    end = match.start() + len(match[0].rstrip())
    signed = -value if match["minus"] else value
    return AmountMatch(start, end, signed, None, CODES[symbol.lower()], symbol, words=True)


def _in_english(match: re.Match[str]) -> AmountMatch | None:
    symbol = match["symbol"] or match["last"] or ""
    cents = match["hundredths"] or match["late"] or match["cents"]
    large = re.search("hundred|thousand|illion|lakh|crore", match["whole"], re.IGNORECASE)
    if not (symbol or cents or large or (match["only"] and match[0].isupper())):
        return None
    value = Decimal(english_number(match["whole"]))
    if cents:
        value += Decimal(cents if cents.isdecimal() else english_number(cents)).scaleb(-2)
    currency = CODES.get(symbol.lower(), "GBP") if symbol else None
    return AmountMatch(match.start(), match.end(), value, None, currency, symbol, words=True)
