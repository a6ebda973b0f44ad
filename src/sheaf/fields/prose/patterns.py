"""A template's sentence pattern: a regular expression with one slot, such as "pay by {date}"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from sheaf.records.numerals import narrow

SLOTS = (
    "date", "amount", "number", "percent", "term", "periods", "name", "company", "person",
    "school", "place", "email", "phone", "text", "item", "currency",
)  # fmt: skip
GAP = r".{0,100}?"  # What "..." stands for. It never leaves the sentence.

_SLOT = re.compile(r"\{([a-z]+)\}")
_PIECES = re.compile(
    r"\\.|\(\?<[!=][^)]*\)|\[\^?\]?(?:\\.|[^\]\\])*\]|\.\.\.| [?*+]?|(?<!\?P)<\w+>"
)
_ANY_WORD = r"(?:\\w|\[\\w[^\]]*\])\+"
_WORD_BEFORE = re.compile(rf"{_ANY_WORD}(?:,\?)?\Z")
_WORD_AFTER = re.compile(_ANY_WORD)
_FLAGS = re.IGNORECASE | re.MULTILINE


@dataclass(frozen=True)
class Pattern:
    """With no slot, `after` is the whole pattern."""

    slot: str | None
    before: re.Pattern[str] | None
    after: re.Pattern[str] | None
    opening: re.Pattern[str] | None = None  # `before`, not tied to the slot's start.


@lru_cache(maxsize=4096)
def compile_pattern(source: str, words: tuple[tuple[str, str], ...] = ()) -> Pattern:
    """Raises `re.error` if it is not a pattern."""
    before, *rest = _SLOT.split(source)
    if not rest:
        return Pattern(None, None, re.compile(_expand(before, dict(words)), _FLAGS))
    if len(rest) > 2 or rest[0] not in SLOTS:
        raise re.error(f"it may hold one slot, out of {', '.join(SLOTS)}")
    before, after = _expand(before, dict(words)), _expand(rest[1], dict(words))
    return Pattern(
        rest[0],
        re.compile(rf"(?:{before})\Z", _FLAGS) if before else None,
        re.compile(after, _FLAGS) if after else None,
        re.compile(before, _FLAGS) if before and rest[0] == "text" else None,
    )


def _expand(source: str, words: dict[str, str]) -> str:
    def piece(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "<" and text[1:-1] in words:
            name = text[1:-1]
            return f"(?:{_expand(words[name], {k: v for k, v in words.items() if k != name})})"
        if text[0] == " ":
            # OCR drops spaces, and a line may break at any. But "any word" needs one to end it.
            bounds = _WORD_BEFORE.search(literal, 0, match.start()) or _WORD_AFTER.match(
                literal, match.end()
            )
            return r"\s{1,3}" if bounds and text == " " else r"\s{0,3}"
        return GAP if text == "..." else text

    # Text is matched in its narrow form, where a full-width bracket is a plain one.
    literal = re.sub("[\uff01-\uff5e]", lambda wide: re.escape(narrow(wide[0])), source)
    return _PIECES.sub(piece, literal)
