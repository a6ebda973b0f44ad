"""What position, size and company alone say about a value that has no label."""

from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, Candidates, Sort
from sheaf.fields.reader.inline import RUNNING
from sheaf.fields.reader.letter import Letter
from sheaf.fields.reader.titles import Titles
from sheaf.fields.template import Template, Trait
from sheaf.fields.vocabulary.matcher import is_label

FIRST_UNCLAIMED = 0.4  # The first value, once those with known labels are left out.
MOST_AMOUNTS, LONGEST_SUM, LONGEST_BREAKDOWN = 200, 20, 4


class Traits:
    """Each trait runs from 0 to about 1, or down to -1 if the page speaks against it."""

    def __init__(self, found: Candidates, template: Template) -> None:
        self.found = found
        pages = [Titles(sheet.spots, template.titles) for sheet in found.sheets[:3] if sheet.spots]
        # A cover note or a workbook's sheet of notes may come before the document itself.
        named = (titles for titles in pages if titles.is_named)
        self.titles = next(named, pages[0] if pages else Titles((), ()))
        self._letter = Letter(found, self.titles)
        self._ends: dict[tuple[Trait, Sort], dict[Candidate, float]] = {}

    def of(self, trait: Trait, c: Candidate) -> float:
        match trait:
            case "letterhead":
                return self._letter.sender(c)
            case "addressee":
                return self._letter.addressee(c)
            case "signature":
                return c.spot.text.startswith("/s/") or any(
                    words.CLOSING.search(s.text) for s in c.sheet.upwards(c.spot, 4)
                )
            case "title":
                return self.titles.nearness(c)
            case "sum":
                return self._sums.get(c, 0.0)
            case "largest":
                return c.amount is not None and abs(c.amount.value) >= self._largest
            case "first" | "last":
                return self._end(trait, c.sort).get(c, 0.0)

    def _end(self, trait: Trait, sort: Sort) -> dict[Candidate, float]:
        if (trait, sort) not in self._ends:
            peers = [c for c in self.found.of(sort) if c.start - c.part.start < RUNNING]
            first_page = self.titles.front[0].page.number
            peers = [c for c in peers if c.spot.page.number >= first_page]
            peers = peers if trait == "first" else peers[::-1]
            unclaimed = next((c for c in peers if not is_label(c.ties.own)), None)
            ends = {unclaimed: FIRST_UNCLAIMED} if unclaimed else {}
            self._ends[trait, sort] = ends | dict.fromkeys(peers[:1], 1.0)
        return self._ends[trait, sort]

    @cached_property
    def _money(self) -> list[tuple[Candidate, Decimal]]:
        numbers = ((c, c.amount) for c in self.found.of("number"))
        return [(c, a.value) for c, a in numbers if a and a.value and (a.symbol or a.decimal)]

    @cached_property
    def _largest(self) -> Decimal:
        return max((abs(value) for _, value in self._money), default=Decimal(0))

    @cached_property
    def _sums(self) -> dict[Candidate, float]:
        """1 for an amount that its neighbours add up to, and -1 for those neighbours."""
        money = [(c, value) for c, value in self._money if value > 0]
        roles: dict[Candidate, float] = {}
        for index, (c, value) in enumerate(money[:MOST_AMOUNTS]):
            before = money[max(0, index - LONGEST_SUM) : index][::-1]
            for run in (before, money[index + 1 : index + 1 + LONGEST_BREAKDOWN]):
                totals = list(accumulate(amount for _, amount in run))
                if value in totals[1:]:
                    roles |= {part: -1.0 for part, _ in run[: totals.index(value) + 1]} | {c: 1.0}
        return roles
