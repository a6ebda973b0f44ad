"""Numbers written in words, Chinese and English, and full-width figures."""

import re
from decimal import Decimal

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(wide): ord(plain)
    for wide, plain in zip("\u3000−‐‑‒–—―﹣￥￡’‘“”﹕∶", " --------¥£''\"\"::", strict=True)
}

CHINESE_DIGITS = {
    character: digit
    for digit, characters in enumerate(
        (
            "零〇○ΟО0Oo",
            "一壹",
            "二贰貳弍两兩",
            "三叁參参叄",
            "四肆",
            "五伍",
            "六陆陸",
            "七柒",
            "八捌",
            "九玖",
        )
    )
    for character in characters
}
_CHINESE_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_CHINESE_GROUPS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
CHINESE_NUMERAL = "[零〇一二两兩三四五六七八九十百千万亿壹贰貳弍叁參参叄肆伍陆陸柒捌玖拾佰仟萬億]"

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 20 + 10 * n for n, word in enumerate(_TENS.split())
}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_RANKS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
ENGLISH_SCALES = {
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
}


def _either(*tables: dict[str, int]) -> str:
    return "|".join(sorted((word for table in tables for word in table), key=len, reverse=True))


ENGLISH_SMALL = rf"(?:{_either(_ENGLISH)})"
ENGLISH_WORD = rf"(?:{_either(_ENGLISH, ENGLISH_SCALES)}|hundred)"
ENGLISH_ORDINAL = rf"(?:(?:twenty|thirty)[ -]?)?(?:{_either(_RANKS)})"
_WORD = re.compile(f"{_either(_ENGLISH, _RANKS, ENGLISH_SCALES)}|hundred")


def narrow(text: str) -> str:
    """Full-width forms, dashes and curly quotes as ASCII, each character keeping its place."""
    return text if text.isascii() else text.translate(_NARROW)


def chinese_number(text: str) -> int:
    """壹万贰仟零伍, 十二, 一万二 (12,000), or digit by digit as in 二〇二六."""
    if all(character in CHINESE_DIGITS for character in text):
        return int("".join(str(CHINESE_DIGITS[character]) for character in text) or 0)
    total = group = digit = 0
    for character in text:
        if unit := _CHINESE_UNITS.get(character):
            group, digit = group + (digit or 1) * unit, 0
        elif unit := _CHINESE_GROUPS.get(character):
            group += digit
            total = (total + group or 1) * unit if total < unit else total + group * unit
            group = digit = 0
        else:
            digit = CHINESE_DIGITS.get(character, 0)
    # In speech a last bare digit takes the next unit down; the bankers' digits never do.
    if text[-1] in "一二三四五六七八九" and text[-2:-1] in ("百", "千", "万"):
        digit *= (_CHINESE_UNITS | _CHINESE_GROUPS)[text[-2]] // 10
    return total + group + digit


def english_number(text: str) -> int:
    """ "One thousand two hundred and five" or "twenty-first"; other words are passed over."""
    total = group = 0
    for word in _WORD.findall(text.lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in ENGLISH_SCALES:
            total, group = total + (group or 1) * ENGLISH_SCALES[word], 0
        else:
            group += _ENGLISH.get(word) or _RANKS.get(word, 0)
    return total + group


def count_of(text: str) -> Decimal:
    """A plain count in figures, Chinese or English."""
    if text[0].isdecimal():
        return Decimal(text)
    return Decimal(english_number(text) if text.isascii() else chinese_number(text))
