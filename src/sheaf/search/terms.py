"""Text as the terms that are indexed and sought.

Chinese has no spaces, so every pair of neighbouring characters is a term. An identifier or amount
is a term as a whole, however it is punctuated, and so is each of its parts.
"""

import re
import unicodedata
from functools import cache
from operator import add
from typing import TYPE_CHECKING

from sheaf.documents.characters import is_wide, plain

if TYPE_CHECKING:
    from tantivy import TextAnalyzer

LONGEST_TERM = 64

# A lone Chinese character or a little word says something, but far less than a word does.
CHARACTER_WEIGHT = 0.5
LITTLE_WEIGHT = 0.2

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_RUNS = re.compile(rf"[{_UNSPACED}]+|{_LETTERS}(?:[-_./,@]{_LETTERS})*")
_PARTS = re.compile(r"\d+|[^\W\d_]+")
_AMOUNT = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_ACCENTS = re.compile("[\u0300-\u036f]|['’]s\\b")
# "名  称" and "合 计": labels are spaced out to fill their cell.
_SPACED = re.compile(rf"(?<![{_UNSPACED}])([{_UNSPACED}]) +(?=[{_UNSPACED}](?![{_UNSPACED}]))")
_ASKING = re.compile(
    "请问|为什么|什么样|是什么|什么|怎么样|怎么|怎样|如何|多少|哪些|哪里|哪个|哪[一几]?|是谁|谁|[吗呢]"
)
_LITTLE = frozenset(
    re.findall(
        r"\w+",
        "a an the of in on at to for from by with as and or is are was were be been being do does"
        " did has have had it its this that these those there i we you my our can could would will"
        " what which who whom whose when where why how many much",
    )
)


def terms(text: str) -> list[str]:
    """Before stemming, which the index does itself."""
    found: list[str] = []
    for run in _RUNS.findall(_folded(text)):
        if is_wide(run[0]):
            found += run
            found += map(add, run, run[1:])
        elif run.isalpha():
            found.append(run)
        else:
            found += _of_code(run)
    return found


def weights(query: str) -> dict[str, float]:
    """The query's stemmed terms, and how much each counts."""
    asked = terms(_ASKING.sub("，", query)) or terms(query)
    weighed: dict[str, float] = {}
    for term in asked:
        lone = len(term) == 1 and is_wide(term)
        weight = CHARACTER_WEIGHT if lone else LITTLE_WEIGHT if term in _LITTLE else 1.0
        weighed |= dict.fromkeys(analyzer().analyze(term), weight)
    return weighed


def telling(weighed: dict[str, float]) -> set[str]:
    """The terms of which a passage needs one to be a hit. The rest only order the hits."""
    words = {term for term, weight in weighed.items() if weight == 1}
    paired = {character for word in words if is_wide(word[0]) for character in word}
    lone = {term for term in weighed if is_wide(term[0]) and term not in paired}
    return words | lone or set(weighed)


def stems(text: str) -> set[str]:
    return set(analyzer().analyze(" ".join(terms(text))))


def spans(text: str, sought: set[str]) -> list[tuple[int, int]]:
    """Where the text has these terms. Neighbours are joined."""
    found: list[tuple[int, int]] = []
    codes = [term for term in sought if is_code(term)]
    for run in _RUNS.finditer(text):
        start, word = run.start(), run[0]
        if is_wide(word[0]):
            pieces = ((at, word[at : at + size]) for at in range(len(word)) for size in (1, 2))
            places = [(start + at, start + at + len(p)) for at, p in pieces if p in sought]
        else:
            own = stems(word)
            holds = own & sought or any(code in term for code in codes for term in own)
            places = [run.span()] if holds else []
        for first, last in places:
            if found and first <= found[-1][1]:
                first = found.pop()[0]
            found.append((first, last))
    return found


def is_code(term: str) -> bool:
    """Long enough to be looked for inside longer identifiers, as with an account's last digits."""
    return term.isascii() and term.isalnum() and sum(map(str.isdigit, term)) >= 4


@cache
def analyzer() -> "TextAnalyzer":
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    builder = TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.remove_long(LONGEST_TERM))
    return builder.filter(Filter.stemmer("english")).build()


def _folded(text: str) -> str:
    if text.isascii():
        return _ACCENTS.sub("", text.lower())
    # A Chinese comma must not become one that joins two numbers.
    text = unicodedata.normalize("NFKD", plain(text).replace("，", ";"))
    return _SPACED.sub(r"\1", unicodedata.normalize("NFC", _ACCENTS.sub("", text.casefold())))


def _of_code(run: str) -> list[str]:
    if _AMOUNT.fullmatch(run):
        whole, _, fraction = run.replace(",", "").partition(".")
        return [whole, f"{whole}.{fraction.rstrip('0')}"] if fraction.strip("0") else [whole]
    parts = _PARTS.findall(run)
    return [*parts, "".join(parts)] if len(parts) > 1 else parts
