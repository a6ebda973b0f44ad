"""A model's text, as it arrives, to words and checked citations."""

import re

from msgspec import Struct

from sheaf.assistant.sources import Citation, Sources

LONGEST_MARKER = 800

# [2: "its exact words"], in either language's punctuation, or a bare [2].
_MARKER = re.compile(
    r"""[\[【]\s*(?:source\s*)?(\d{1,3})\s*"""
    r"""(?:[:：,，]?\s*["“「'](.*?)["”」']\s*|[:：]\s*([^"“「'\]】\s][^\]】]*))?[\]】]""",
    re.DOTALL | re.IGNORECASE,
)
_BEGUN = re.compile(r"[\[【]\s*(?:\d|[a-z]{0,6}\s*$|source\s*\d)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?]\s+|[。！？\n]")


class Saying(Struct, frozen=True, omit_defaults=True):
    """Some words of an answer, or a citation among them."""

    text: str = ""
    citation: Citation | None = None


class Citing:
    """What may be the start of a citation is held back until it is whole."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._held = self._before = ""
        self.unfounded = 0

    def feed(self, text: str) -> list[Saying]:
        self._held += text
        said: list[Saying] = []
        while begun := _BEGUN.search(self._held):
            said += self._words(begun.start())
            if marker := _MARKER.match(self._held):
                self._held = self._held[marker.end() :]
                said += self._cited(int(marker[1]), marker[2] or marker[3])
            elif len(self._held) > LONGEST_MARKER:
                said += self._words(1)
            else:
                return said
        return said + self._words(len(self._held))

    def end(self) -> list[Saying]:
        said: list[Saying] = []
        while self._held:
            said += self._words(1) + self.feed("")
        return said

    def _words(self, count: int) -> list[Saying]:
        words, self._held = self._held[:count], self._held[count:]
        self._before = (self._before + words)[-LONGEST_MARKER:]
        return [Saying(words)] if words else []

    def _cited(self, number: int, quote: str | None) -> list[Saying]:
        """A bare number counts only if the sentence before it is the source's own."""
        sentence = _SENTENCE_END.split(self._before.rstrip(" .。"))[-1]
        citation = self._sources.cite(number, quote or sentence)
        self.unfounded += citation is None
        return [Saying(citation=citation)] if citation else []
