"""What position, size and company alone say about a value that has no label."""

import re
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from statistics import median

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, Candidates, key_of
from sheaf.fields.reader.names import A_COMPANY, company_likeness
from sheaf.fields.reader.parts import parts_of, width
from sheaf.fields.reader.phrases import any_of, unspaced
from sheaf.fields.reader.spots import Spot
from sheaf.fields.reader.ties import Headings, headings_of
from sheaf.fields.template import Template, Trait
from sheaf.fields.vocabulary.matcher import is_label

LONGEST_TITLE = 70
LARGE = 1.2  # Times the size of the body text.
HEAD, FOOT = 0.08, 0.86  # Of the page's height.

# The signs that a name is the sender's, and what each is worth.
TOPMOST = 0.42
BIG = 0.25
IN_FOOT = 0.3  # Or in a one-line return address, or under a greeting.
OWN_DOMAIN = 0.3
CONTACT_BELOW = 0.15
ADDRESS_BELOW = 0.15
BRAND = 0.15
TILL_ROLL = 28  # Line heights across. Such a narrow page is not posted to anyone.

_STATION = re.compile(r"\w{2,5}(?<![油务电气])站")  # A ticket names two; neither sold it.
_DOMAIN = re.compile(r"(?:@|www\.|://)(?:www\.)?([a-z0-9-]{3,})\.", re.IGNORECASE)


class Traits:
    """Each trait runs from 0 to about 1."""

    def __init__(self, found: Candidates, template: Template) -> None:
        self.found = found
        self._own_titles = any_of(template.titles)
        self.fits: dict[str, list[tuple[Candidate, float]]] = {}  # By shape, kept for `rank`.
        self._headings: dict[Candidate, Headings] = {}

    def of(self, trait: Trait, c: Candidate) -> float:
        if trait == "letterhead":
            return self._senders.get(self._name_over(c), 0.0)
        if trait == "addressee":
            if c.ties.own in ("致", "To", "TO", "Dear") or c.spot.text[c.end :].startswith(
                ("先生", "女士", "同志", "同学", "（男", "（女")
            ):
                return 1.0
            return self._addressee(name) if (name := self._name_over(c)) in self._senders else 0.0
        if trait == "signature":
            return float(any(words.CLOSING.search(s.text) for s in c.sheet.upwards(c.spot, 4)))
        if trait == "title":
            return self._by_title(c)
        if trait == "sum":
            return self._sums.get(c, 0.0)
        if trait == "largest":
            return float(c.amount is not None and abs(c.amount.value) >= self._largest)
        peers = self.found.of(c.sort) if c.sort != "choice" else []
        peers = peers if trait == "first" else peers[::-1]
        if peers and c is peers[0]:
            return 1.0
        return 0.4 * (c is next((p for p in peers if not is_label(p.ties.own)), None))

    def _name_over(self, c: Candidate) -> Candidate:
        """An address has the place of the name above it."""
        if c.sort == "name" or not words.ADDRESS.search(c.data):
            return c
        upper = next(c.sheet.upwards(c.spot, 2.5), None)
        return next((name for name in self._senders if name.spot is upper), c)

    def headings(self, c: Candidate) -> Headings:
        if c not in self._headings:
            self._headings[c] = headings_of(c)
        return self._headings[c]

    @cached_property
    def _front(self) -> list[Spot]:
        return next((list(sheet.spots) for sheet in self.found.sheets if sheet.spots), [])

    @cached_property
    def _body_size(self) -> float:
        return median(spot.size for spot in self._front) or 1.0 if self._front else 1.0

    @cached_property
    def prominent(self) -> list[Spot]:
        """Short lines of the first page that are large or come first, the most so first."""
        highest = sorted(self._front, key=lambda spot: spot.top)
        short = [
            spot
            for rank, spot in enumerate(highest)
            if width(spot.text) <= LONGEST_TITLE
            and (rank < 3 or (spot.size >= LARGE * self._body_size and rank < 30))
        ]
        return sorted(short, key=lambda spot: -round(spot.size))

    @cached_property
    def titles(self) -> list[Spot]:
        """Where the document says what it is; the likeliest first."""
        named = [
            spot
            for spot in self._front
            if width(spot.text) <= LONGEST_TITLE
            and (match := self._own_titles.search(unspaced(spot.text)))
            and (spot in self.prominent or match.start() < 3 or len(match[0]) > len(spot.text) / 2)
        ]
        heads = [*self.prominent, *(s for s in self._front[:15] if _may_be_title(s))]
        heads = [spot for spot in heads if company_likeness(spot.text) < A_COMPANY]
        largest = ([spot for spot in heads if words.A_DOCUMENT.search(spot.text)] or heads)[:1]
        return sorted(named, key=lambda spot: (-round(spot.size), spot.top))[:2] or largest

    def _by_title(self, c: Candidate) -> float:
        labelled = c.ties.own or c.part.label
        if c.sort == "date" and not labelled and self._is_dateline(c):
            return 1.0 if c.spot.top < c.spot.page.height / 2 else 0.8
        if c.sort == "code" and c.ties.own and (named := self._names_this_kind(c.ties.own)):
            return named
        for title in self.titles:
            if c.spot is title:
                if c.spot.text[c.end : c.end + 1] == ")" and c.end < len(title.text) - 3:
                    return 0.0  # An aside in the title, such as a form's number.
                return 1.0 if c.gap == c.part.start or c.sort == "date" else 0.1
            if title.page is not c.spot.page or c.start - c.part.start > 12:
                continue
            if c.sort == "date" and labelled:
                continue
            if c.spot is c.sheet.right(title) or c.spot is c.sheet.below(title):
                return 0.8
            if abs(c.spot.middle - title.middle) < 3 * title.height:
                return 0.55
        return 0.0

    def _is_dateline(self, c: Candidate) -> bool:
        """A date alone on its line, or after the name of a town."""
        spot = c.spot
        if c.sheet is not self.found.sheets[0] or c.end < len(spot.text) - 1:
            return False
        headed = spot.cell and any(t.way == "above" and t.strength > 0.9 for t in c.ties.all)
        return bool(words.DATELINE.fullmatch(spot.text, 0, c.start)) and bool(c.start or not headed)

    def _names_this_kind(self, label: str) -> float:
        """ "Delivery note no." is the number of a delivery note, but not of a goods receipt."""
        own = self._own_titles.search(label)
        kind = own or words.A_DOCUMENT.search(label)
        if kind and any(key_of(kind[0])[-6:] in key_of(title.text) for title in self.titles):
            return 0.8
        return -0.5 if own and self.titles else 0.0

    @cached_property
    def _largest(self) -> Decimal:
        amounts = (c.amount for c in self.found.of("number") if c.amount)
        return max((abs(a.value) for a in amounts if a.decimal or a.symbol), default=Decimal(0))

    @cached_property
    def _sums(self) -> dict[Candidate, float]:
        """1 for an amount that its neighbours add up to, and -1 for those neighbours."""
        money = [
            (c, c.amount.value)
            for c in self.found.of("number")
            if c.amount and c.amount.value > 0 and (c.amount.symbol or c.amount.decimal)
        ]
        roles: dict[Candidate, float] = {}
        for index, (c, value) in enumerate(money[:200]):
            for run in (money[max(0, index - 20) : index][::-1], money[index + 1 : index + 5]):
                totals = list(accumulate(amount for _, amount in run))
                if value in totals[1:]:
                    roles |= {part: -1.0 for part, _ in run[: totals.index(value) + 1]} | {c: 1.0}
        return roles

    @cached_property
    def _senders(self) -> dict[Candidate, float]:
        """For each name that no label claims, how much it looks like the letterhead."""
        free = [c for c in self.found.of("name") if self._is_free(c)]
        if not free:
            return {}
        text = "\n".join(spot.text for sheet in self.found.sheets for spot in sheet.spots)
        domains = {key_of(name) for name in _DOMAIN.findall(text)}
        front = sorted((c for c in free if c.spot.page is free[0].spot.page), key=_from_top)
        ranks = {c: rank for rank, c in enumerate(front)}
        by_key: dict[object, float] = {}
        for c in free:
            key = key_of(c.data)
            own = any(d in key or (len(key) > 5 and key[:7] in d) for d in domains)
            by_key[c.key] = max(by_key.get(c.key, 0), OWN_DOMAIN * own + IN_FOOT * self._signs(c))
        legal = any(company_likeness(c.data) > A_COMPANY for c in front[:4])
        for c in free:  # A brand often stands over the name of the company behind it.
            by_key[c.key] -= BRAND * (
                legal and company_likeness(c.data) < A_COMPANY and c.spot.page.kind == "scan"
            )
        senders = {c: min(1.2, by_key[c.key] + self._at_top(c, ranks.get(c, 99))) for c in free}
        for brand in front[:3]:  # A logo's word stands for the company whose name holds it.
            word = key_of(brand.data)
            full = [
                c for c in free if word in key_of(c.data) and company_likeness(c.data) > A_COMPANY
            ]
            if full and company_likeness(brand.data) <= A_COMPANY:
                senders[full[0]] = min(1.2, senders[full[0]] / 2 + senders[brand])
                senders[brand] /= 3
        return senders

    def _is_free(self, c: Candidate) -> bool:
        if _STATION.fullmatch(c.data):
            return False
        if company_likeness(c.data) >= 0.7:
            own = c.ties.own
            labelled = is_label(own) and not (
                words.CLOSING.search(own) or words.JUST_A_NAME.fullmatch(own)
            )
            return not labelled and not self.headings(c).role
        if (
            c.part.label
            or c.spot.top > 0.4 * c.spot.page.height
            or c.spot.page is not self._front[0].page
        ):
            return False
        text = unspaced(c.data)
        return not (
            len(text.split()) > 7
            or width(text) < 4
            or (c.spot.legibility(c.start, c.end) < 0.3 and width(text) < 10)
            or len(words.DIGIT.findall(text)) > 3
            or self._own_titles.search(text)
            or (c.spot in self.titles and words.A_DOCUMENT.search(text))
            or text[0] in "(（"
            or words.COURTESY.search(text)
            or words.ADDRESS.search(c.data)
            or words.CONTACT.search(text)
            or (c.ties.own and not words.JUST_A_NAME.fullmatch(c.ties.own))
            or self.headings(c).role
        )

    def _signs(self, c: Candidate) -> bool:
        spot = c.spot
        if spot.top > FOOT * spot.page.height or words.CLOSING.search(spot.text):
            return True
        if (
            c.start == 0
            and c.end < len(spot.text) - 15
            and words.DIGIT.search(spot.text, c.end + 12)
        ):
            return True
        lower = c.sheet.below(spot)
        if (
            c.whole
            and lower
            and spot.x0 > spot.page.width / 2
            and re.fullmatch(r"\S{2,4} ?年.{3,9}日", lower.text)
        ):
            return True  # A Chinese letter ends with its sender over the date.
        upper = c.sheet.above(spot)
        closes = upper is not None and words.CLOSING.search(upper.text)
        return bool(closes) and company_likeness(c.data) >= A_COMPANY

    def _at_top(self, c: Candidate, rank: int) -> float:
        if rank > 8 or (
            words.HAN.match(c.data)
            and company_likeness(c.data) < A_COMPANY
            and c.spot not in self.prominent[:2]
        ):
            return 0.0
        block = [spot.text for spot in c.sheet.downwards(c.spot)][:6]
        high = c.spot.top < 0.35 * c.spot.page.height
        score = TOPMOST * (1, 0.55, 0.4, 0.3, 0.2)[min(rank, 4)] * (1 if high else 0.5)
        if c.spot.page.kind == "scan":
            score += 0.5 * BIG * (c.spot.size >= LARGE * self._body_size)
        else:
            score += BIG * (c.spot.size >= LARGE * self._body_size) + 0.04 * c.spot.bold
        score += CONTACT_BELOW * any(map(words.CONTACT.search, block))
        score += ADDRESS_BELOW * any(map(words.ADDRESS.search, block[:4]))
        return score - 0.3 * any(map(words.ATTENTION.match, block[:1]))

    @cached_property
    def _is_till_roll(self) -> bool:
        across = max(spot.x1 for spot in self._front) - min(spot.x0 for spot in self._front)
        return across < TILL_ROLL * median(spot.height for spot in self._front)

    def _addressee(self, c: Candidate) -> float:
        spot = c.spot
        if words.SALUTATION.match(spot.text) or (
            spot.text[-1] in "：:" and c.end >= len(spot.text) - 1
        ):
            return 0.7 if company_likeness(c.data) >= 0.7 else 0.3
        if spot.top > 0.5 * spot.page.height or not c.whole or self._is_till_roll:
            return 0.0
        lines = list(c.sheet.downwards(spot))[:5]
        block = [lower.text for lower in lines]
        flush = len(lines) > 1 and all(
            abs(s.x0 - spot.x0) < 3 and not parts_of(s.text)[0].label for s in lines[:2]
        )
        if any(map(words.ADDRESS.search, block)):
            score = 0.85
        elif flush and any(map(words.STREET.search, block[:3])) and max(map(width, block[:2])) < 40:
            score = 0.7
        elif company_likeness(c.data) > A_COMPANY and spot.top < 0.35 * spot.page.height:
            score = 0.45
        else:
            return 0.0
        for upper in c.sheet.upwards(spot, 1.1):
            returns = (
                len(parts_of(upper.text)) > 1
                or (words.ADDRESS.search(upper.text) and company_likeness(upper.text) >= A_COMPANY)
                or upper.size < 0.9 * spot.size
                or upper.text.count(",") > 1
            )
            if (
                returns
                or words.JUST_A_NAME.fullmatch(upper.text)
                or words.ATTENTION.fullmatch(upper.text)
                or words.DEPARTMENT.search(upper.text)
            ):
                score += 0.15
                break
            # A name inside a block is a contact or a branch, unless only it is a company.
            contact = company_likeness(c.data) >= 0.7
            score -= 0.1 if contact and company_likeness(upper.text) < 0.7 else 0.7
        score += 0.2 * any(map(words.ATTENTION.match, block[:2]))
        score -= 0.25 * any(map(words.CONTACT.search, block))
        return max(0.0, score - 0.3 * self._senders[c] - 0.4 * (spot.top < HEAD * spot.page.height))


def _may_be_title(spot: Spot) -> bool:
    says_so = words.A_DOCUMENT.search(spot.text) and not parts_of(spot.text)[0].label
    return width(spot.text) <= LONGEST_TITLE and bool(spot.bold or says_so)


def _from_top(c: Candidate) -> tuple[float, float]:
    return round(c.spot.top / 6), c.spot.x0
