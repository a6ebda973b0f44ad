"""A page's text as one string, so that a value can be found across a line break."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from sheaf.documents.model import Page
from sheaf.fields.spellings import Reading, readings
from sheaf.records.value import Evidence, Method

_NOT_A_LETTER = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """What two spellings of one name or number share: no case, width, spaces or punctuation."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


class PageText:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.text = "\n".join(line.text for line in page.lines)
        self.starts = [0, *accumulate(len(line.text) + 1 for line in page.lines)]
        self._readings: dict[str, list[Reading]] = {}

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def readings(self, spelling: str) -> list[Reading]:
        if spelling not in self._readings:
            self._readings[spelling] = list(readings(self.text, spelling))
        return self._readings[spelling]

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        folded = {character: letters(character) for character in set(self.text)}
        places = [i for i, character in enumerate(self.text) for _ in folded[character]]
        return "".join(map(folded.__getitem__, self.text)), places

    def find(self, wanted: str, *, whole: bool = True) -> Iterator[tuple[int, int]]:
        """Where `wanted` stands, ignoring case, spaces and punctuation."""
        needle = letters(wanted)
        haystack, places = self._letters
        at = haystack.find(needle) if needle else -1
        while at >= 0:
            start, end = places[at], places[at + len(needle) - 1] + 1
            if not whole or not (self._inside_word(start) or self._inside_word(end)):
                # A closing "Ltd." or ")" is part of the value only if the value has it too.
                yield (
                    start - self._also(start - 1, wanted.strip()[0]),
                    end + self._also(end, wanted.strip()[-1]),
                )
            at = haystack.find(needle, at + 1)

    def _inside_word(self, offset: int) -> bool:
        pair = self.text[offset - 1 : offset + 1] if offset else ""
        return len(pair) == 2 and max(pair) < "\u2e80" and (pair.isalpha() or pair.isdigit())

    def _also(self, offset: int, character: str) -> bool:
        here = unicodedata.normalize("NFKC", self.text[offset : offset + 1])
        return not character.isalnum() and here == unicodedata.normalize("NFKC", character)

    def evidence(self, start: int, end: int, method: Method) -> Evidence:
        parts = [
            self.page.evidence(
                line,
                max(start - self.starts[line], 0),
                min(end, self.starts[line + 1] - 1) - self.starts[line],
                method,
            )
            for line in range(self.line_at(start), self.line_at(end - 1) + 1)
        ]
        return Evidence.joined(parts)
