"""What a document calls itself, and the number and date that go with its title."""

import re
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, key_of
from sheaf.fields.reader.names import A_COMPANY, company_likeness
from sheaf.fields.reader.parts import width
from sheaf.fields.reader.phrases import any_of, unspaced
from sheaf.fields.reader.spots import Spot

LONGEST_TITLE = 70
LARGE = 1.2  # Times the size of the body text.
FIRST_LINES, HEAD_LINES, LARGE_LINES = 3, 15, 30  # How far down plain, bold and large titles come.

# How surely a value is the document's own, by where it stands.
IN_TITLE, NEXT_TO_TITLE, NEAR_TITLE = 1.15, 0.8, 0.55
OF_ANOTHER_KIND = -0.5

_SUBJECT = re.compile(r"(?i)(?:re|subject|betreff|objet|betreft|asunto|your|ihre|votre|uw)[ :]+")


class Titles:
    def __init__(self, front: Sequence[Spot], wordings: tuple[str, ...]) -> None:
        """`front` is the first page, and `wordings` are the template's titles."""
        self.front = front
        self.wording = any_of(wordings)
        self._body_size = median(spot.size for spot in front) if front else 0.0

    def is_large(self, spot: Spot) -> bool:
        return spot.size >= LARGE * self._body_size

    @cached_property
    def prominent(self) -> list[Spot]:
        """Short lines that are large or come first, the largest first."""
        highest = sorted(self.front, key=lambda spot: spot.top)[:LARGE_LINES]
        lines = (s for rank, s in enumerate(highest) if rank < FIRST_LINES or self.is_large(s))
        return sorted(filter(_is_short, lines), key=lambda spot: -round(spot.size))

    @cached_property
    def spots(self) -> list[Spot]:
        """The likeliest first."""
        if named := list(filter(self._is_named, self.front)):
            return sorted(named, key=lambda spot: (-round(spot.size), spot.top))[:2]
        heads = [*self.prominent, *filter(_may_be_title, self.front[:HEAD_LINES])]
        heads = [spot for spot in heads if company_likeness(spot.text) < A_COMPANY]
        return ([spot for spot in heads if words.A_DOCUMENT.search(spot.text)] or heads)[:1]

    @property
    def is_named(self) -> bool:
        """Whether the page has one of the template's titles."""
        return any(map(self._is_named, self.spots))

    def _is_named(self, spot: Spot) -> bool:
        match = self.wording.search(unspaced(spot.text)) if _is_short(spot) else None
        if match is None:
            return False
        opens = match.start() < 3 or _SUBJECT.fullmatch(spot.text, 0, match.start())
        return bool(opens) or 2 * len(match[0]) > len(spot.text) or spot in self.prominent

    def nearness(self, c: Candidate) -> float:
        labelled = c.ties.own or c.part.label
        if c.sort == "date" and not labelled and self._is_dateline(c):
            return IN_TITLE if c.spot.top < c.spot.page.height / 2 else NEXT_TO_TITLE
        if (
            c.sort == "code"
            and c.ties.own
            and c.spot not in self.spots
            and (named := self._names_this_kind(c.ties.own))
        ):
            return named
        for title in self.spots:
            if c.spot is title:
                aside = title.text[c.end : c.end + 1] == ")" and c.end < len(title.text) - 3
                first = c.gap == c.part.start or c.sort == "date"
                return IN_TITLE if first and not aside else 0.0
            deep_in_line = c.start - c.part.start > 12
            if title.page is not c.spot.page or deep_in_line or (c.sort == "date" and labelled):
                continue
            if c.spot is c.sheet.right(title) or c.spot is c.sheet.below(title):
                return NEXT_TO_TITLE
            if abs(c.spot.middle - title.middle) < 3 * title.height:
                return NEAR_TITLE
        return 0.0

    def _is_dateline(self, c: Candidate) -> bool:
        """A date alone on its line, or after the name of a town."""
        spot = c.spot
        if spot.page is not self.front[0].page or c.end < len(spot.text) - 1:
            return False
        above = any(tie.way == "above" and tie.strength > 0.9 for tie in c.ties.all)
        headed = spot.cell and (above or c.sheet.right(spot))  # It is a cell of a table.
        return bool(words.DATELINE.fullmatch(spot.text, 0, c.start) and (c.start or not headed))

    def _names_this_kind(self, label: str) -> float:
        """A "delivery note no." is the number of a delivery note, but not of a goods receipt."""
        own = self.wording.search(label)
        kind = own or words.A_DOCUMENT.search(label)
        if kind and any(key_of(kind[0])[-6:] in key_of(title.text) for title in self.spots):
            return NEXT_TO_TITLE
        return OF_ANOTHER_KIND if own and self.is_named else 0.0


def _is_short(spot: Spot) -> bool:
    return width(spot.text) <= LONGEST_TITLE


def _may_be_title(spot: Spot) -> bool:
    says_so = words.A_DOCUMENT.search(spot.text) and not spot.parts[0].label
    return _is_short(spot) and bool(spot.bold or says_so)
