"""Find any of a template's phrases in a text."""

import re
from functools import lru_cache

from sheaf.fields.reader.words import HAN

COMPOUND = 8  # Letters. So long a word also counts at a compound's end: Miet-rechnung.


@lru_cache(maxsize=1024)
def any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the longest of the phrases, in any case, also with Chinese spaced out."""
    longest = sorted(filter(str.strip, phrases), key=len, reverse=True)
    short = [p for p in longest if p[0].isascii() and p[0].isalpha() and len(p) < COMPOUND]
    alone = "|".join(map(_source, short))
    anywhere = "|".join(_source(p) for p in longest if p not in short)
    either = "|".join(filter(None, (anywhere, alone and f"(?<![a-z])(?:{alone})")))
    starts = re.escape("".join(sorted({phrase.strip()[0] for phrase in longest})))
    return re.compile(f"(?=[{starts}])(?:{either})" if either else "(?!)", re.IGNORECASE)


def _source(phrase: str) -> str:
    if HAN.search(phrase):
        return " ?".join(map(re.escape, phrase.replace(" ", "")))
    tight = r"[ -]?".join(map(re.escape, re.split(r"[\s-]+", phrase.strip())))
    return tight + ("(?![a-z])" if phrase[-1].isalpha() else "")


def unspaced(text: str) -> str:
    """A title whose letters are set apart, closed up."""
    return re.sub(r"(?<=\b\w) (?=\w\b)", "", text) if text[1:2] == " " else text
