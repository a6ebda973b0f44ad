"""The order in which people expect text: no case or accents, 9 before 10, Chinese by pinyin."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from sheaf.tables.sheet import PLAIN_NUMBER

SORTED_LENGTH = 200  # Texts that agree this far keep their rows' order.
LONGEST_WORD = 4

_DIGITS = re.compile(r"[0-9]+")
_HAN = re.compile("[\u3400-\u9fff]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def sort_key(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value[:SORTED_LENGTH].casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = _HAN.sub(lambda run: _pinyin(run[0]), text)
    return _DIGITS.sub(_by_size, text) or None


def loose_key(value: Any) -> Any:
    """For a column of mixed kinds, where a decimal string is a number."""
    if isinstance(value, str) and PLAIN_NUMBER.fullmatch(value):
        return float(value)
    return sort_key(value)


def _by_size(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"{len(number):03}{number}"


@lru_cache(maxsize=1 << 16)
def _pinyin(run: str) -> str:
    """Whole words first, so that 重庆 is chong qing and 重量 is zhong liang."""
    from pypinyin.constants import PHRASES_DICT, PINYIN_DICT

    syllables, at = [], 0
    while at < len(run):
        words = (run[at : at + size] for size in range(LONGEST_WORD, 1, -1))
        if word := next((word for word in words if word in PHRASES_DICT), None):
            readings = [options[0] for options in PHRASES_DICT[word]]
        else:
            word = run[at]
            readings = [PINYIN_DICT.get(ord(word), word).partition(",")[0]]
        syllables += [_syllable(*pair) for pair in zip(readings, word, strict=False)]
        at += len(word)
    return "".join(syllables)


@cache
def _syllable(reading: str, character: str) -> str:
    """The character follows its sound, so that all the 张 stand together, apart from the 章."""
    return f"{_ACCENTS.sub('', unicodedata.normalize('NFKD', reading))}\x01{character}"
