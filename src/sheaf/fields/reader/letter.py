"""Who sent a document and to whom, where no label says so."""

import re
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, Candidates, key_of
from sheaf.fields.reader.labels import tidy
from sheaf.fields.reader.names import A_COMPANY, company_likeness
from sheaf.fields.reader.parts import parts_of, width
from sheaf.fields.reader.phrases import unspaced
from sheaf.fields.reader.spots import Spot
from sheaf.fields.reader.titles import LARGE, Titles
from sheaf.fields.vocabulary.matcher import is_label

HEAD, TOP, FOOT = 0.08, 0.35, 0.86  # Of the page's height.
TILL_ROLL = 28  # Line heights across. Such a narrow page is not posted to anyone.

# The signs that a name is the sender's, and what each is worth.
BY_RANK = (0.42, 0.23, 0.17, 0.13, 0.08, 0.08, 0.08, 0.08, 0.08)  # From the top of the page.
BIG = 0.25  # Half of that on a scan, where sizes are guessed.
BOLD = 0.04
SIGNS = 0.3  # It is in the foot, in a one-line return address, or under a closing.
OWN_DOMAIN = 0.3
CONTACT_BELOW = 0.15
ADDRESS_BELOW = 0.15
ATTENTION_BELOW = -0.3
BRAND = -0.15  # On a till roll a brand often stands over the company behind it.
SUREST = 1.2

# The signs that a name is the addressee's.
OVER_ADDRESS, OVER_LINES, ALONE = 0.85, 0.7, 0.45
GREETED_COMPANY, GREETED = 0.7, 0.4
UNDER_RETURN_ADDRESS = 0.15
UNDER_A_PERSON, INSIDE_A_BLOCK = -0.1, -0.7
IN_FOOT = -0.5  # The small print there is about the sender.
FOR_ATTENTION, WITH_CONTACT, IN_HEAD, LIKE_SENDER = 0.2, -0.25, -0.4, -0.3

_DOMAIN = re.compile(r"(?:@|www\.|://)(?:www\.)?([a-z0-9-]{3,})\.", re.IGNORECASE)
_CHINESE_DATE = re.compile(r"\S{2,4} ?年.{3,9}日")
_FOR_SOMEONE = re.compile(r"(?i)attn|attention|à l'attention|z\. ?h|t\.a\.v")
_AFTER_A_TOWN = re.compile(r", (?:le|den|am|a|el|op) \d")
_OF_THE_ISSUER = re.compile(r"(?i)issued by|(?:单位|公司)(?:名称)?[(（]?[盖公签]章[)）]?")
_INITIALS = re.compile(r"[A-Z]{3,5} [A-Z][a-z]")
_HONORIFICS = ("先生", "女士", "同志", "同学", "（男", "（女")


class Letter:
    def __init__(self, found: Candidates, titles: Titles) -> None:
        self.found = found
        self.titles = titles

    def sender(self, c: Candidate) -> float:
        if c.sort == "name" and _OF_THE_ISSUER.fullmatch(c.ties.own):
            return 1.0
        return self._senders.get(self._name_over(c), 0.0)

    def addressee(self, c: Candidate) -> float:
        if c.ties.own.lower() in ("致", "to", "dear") or c.spot.text.startswith(_HONORIFICS, c.end):
            return 1.0
        if c.start == 0 and c.spot.text[c.end :] in ("：", ":") and not is_label(c.data):
            return GREETED_COMPANY if _is_company(c) else GREETED
        if c.spot.top > FOOT * c.spot.page.height and c.spot.page.kind != "flow":
            return IN_FOOT
        name = self._name_over(c)
        if name not in self._senders:
            return 0.0
        spot = name.spot
        if name in self._greeted:
            return self._greeted[name]
        if words.SALUTATION.match(spot.text) or spot.text[name.end :] in ("：", ":"):
            return GREETED_COMPANY if company_likeness(name.data) >= A_COMPANY else GREETED
        if spot.top > spot.page.height / 2 or not name.whole or self._is_till_roll:
            return 0.0
        if not (below := _from_below(name)):
            return 0.0
        against = LIKE_SENDER * self._senders[name] + IN_HEAD * (spot.top < HEAD * spot.page.height)
        return max(0.0, below + _from_above(name) + against)

    def _name_over(self, c: Candidate) -> Candidate:
        """An address has the place of the name above it."""
        if c.sort == "name" or not words.ADDRESS.search(c.data):
            return c
        upper = next(c.sheet.upwards(c.spot, 2.5), None)
        return next((name for name in self._senders if name.spot is upper), c)

    @cached_property
    def _greeted(self) -> dict[Candidate, float]:
        """ "Dear Ms Reyes" points to the full name above it."""
        for short in (c for c in self._senders if words.SALUTATION.match(c.spot.text)):
            surname = " " + short.data.rpartition(" ")[2]
            for full in self._senders:
                above = full.spot.top < short.spot.top and full.spot.page is short.spot.page
                fuller = f"{surname} " in f" {full.data} " and len(full.data) > len(short.data)
                if above and fuller and not any(map(_is_company_line, self._block_of(full))):
                    return {full: OVER_ADDRESS, short: 0.0}
        return {}

    def _block_of(self, c: Candidate) -> list[Spot]:
        return [*c.sheet.upwards(c.spot, 1.1), *c.sheet.downwards(c.spot, 1.1)]

    @cached_property
    def _is_till_roll(self) -> bool:
        front = self.titles.front
        across = max(spot.x1 for spot in front) - min(spot.x0 for spot in front)
        return across < TILL_ROLL * median(spot.height for spot in front)

    @cached_property
    def _senders(self) -> dict[Candidate, float]:
        """For each name that no label claims, how much it looks like the letterhead."""
        free = list(filter(self._is_free, self.found.of("name")))
        front = [c for c in free if c.spot.page is free[0].spot.page]
        front.sort(key=lambda c: (round(c.spot.top / 6), c.spot.x0))
        anywhere = self._signs_anywhere(free)
        senders = {c: anywhere[c.key] for c in free}
        incorporated = any(company_likeness(c.data) > A_COMPANY for c in front[:4])
        for c, by_rank in zip(front, BY_RANK, strict=False):
            brand = incorporated and c.spot.page.kind == "scan" and not _is_company(c)
            senders[c] = min(SUREST, senders[c] + self._at_top(c, by_rank) + BRAND * brand)
        for logo in (c for c in front[:3] if company_likeness(c.data) <= A_COMPANY):
            # A logo's word stands for the company whose name holds it.
            companies = (c for c in free if company_likeness(c.data) > A_COMPANY)
            word = key_of(re.sub(r"\.[a-z]+$", "", logo.data))
            if full := next((c for c in companies if _stands_for(word, logo, c)), None):
                senders[full] = min(SUREST, senders[full] / 2 + senders[logo])
                senders[logo] /= 3
        return senders

    def _signs_anywhere(self, names: Sequence[Candidate]) -> dict[object, float]:
        """What any place that shows a name says for all that show it."""
        text = "\n".join(spot.text for sheet in self.found.sheets for spot in sheet.spots)
        domains = {key_of(name) for name in _DOMAIN.findall(text)[:20]}
        signs: dict[object, float] = {}
        for c in names:
            key = key_of(c.data)
            own = any(d in key or (len(key) > 5 and key[:7] in d) for d in domains)
            signs[c.key] = max(signs.get(c.key, 0), OWN_DOMAIN * own + SIGNS * _signs_off(c))
        return signs

    def _is_free(self, c: Candidate) -> bool:
        own, spot = c.ties.own, c.spot
        claimed = own and not (words.JUST_A_NAME.fullmatch(own) or words.CLOSING.search(own))
        if _is_company(c):
            return not (claimed and is_label(own)) and not c.headings.role
        low = spot.page is not self.titles.front[0].page or spot.top > 0.4 * spot.page.height
        if claimed or low or c.part.label:
            return False
        text = unspaced(c.data)
        titled = spot in self.titles.spots and words.A_DOCUMENT.search(text)
        return not (titled or self.titles.wording.search(text) or _is_noise(c) or c.headings.role)

    def _at_top(self, c: Candidate, by_rank: float) -> float:
        spot = c.spot
        if words.HAN.match(c.data) and not _is_company(c) and spot not in self.titles.prominent[:2]:
            return 0.0
        block = [lower.text for lower in c.sheet.downwards(spot)][:6]
        score = by_rank if spot.top < TOP * spot.page.height else by_rank / 2
        big = BIG * self.titles.is_large(spot)
        score += big / 2 if spot.page.kind == "scan" else big + BOLD * spot.bold
        score += CONTACT_BELOW * any(map(words.CONTACT.search, block))
        score += ADDRESS_BELOW * any(map(words.ADDRESS.search, block[:4]))
        return score + ATTENTION_BELOW * any(map(words.ATTENTION.match, block[:1]))


def _is_company(c: Candidate) -> bool:
    return company_likeness(c.data) >= A_COMPANY


def _stands_for(word: str, logo: Candidate, company: Candidate) -> bool:
    """The name holds the logo's words, or starts as they do and stands in the small print."""
    first = logo.data.split()[0].lower()
    starts = len(first) > 3 and company.data.lower().startswith(f"{first} ")
    return word in key_of(company.data) or (starts and _signs_off(company))


def _is_company_line(spot: Spot) -> bool:
    return company_likeness(spot.text) > A_COMPANY


def _is_noise(c: Candidate) -> bool:
    text = unspaced(c.data)
    if not width(text) >= 4 or len(text.split()) > 7 or len(words.DIGIT.findall(text)) > 3:
        return True
    smudge = width(text) < 10 and c.spot.legibility(c.start, c.end) < 0.3
    others = (words.COURTESY, words.ADDRESS, words.CONTACT)
    if is_label(tidy(text)) or _FOR_SOMEONE.match(text) or _AFTER_A_TOWN.match(c.spot.text, c.end):
        return True
    return smudge or text[0] in "(（" or any(pattern.search(text) for pattern in others)


def _signs_off(c: Candidate) -> bool:
    spot = c.spot
    if spot.top > FOOT * spot.page.height or words.CLOSING.search(spot.text):
        return True
    if c.start == 0 and words.DIGIT.search(spot.text, c.end + 12):
        return True  # Its address follows on the same line.
    lower, upper = c.sheet.below(spot), c.sheet.above(spot)
    if c.whole and lower and spot.x0 > spot.page.width / 2 and _CHINESE_DATE.fullmatch(lower.text):
        return True  # A Chinese letter ends with its sender over the date.
    return bool(upper and words.CLOSING.search(upper.text)) and _is_company(c)


def _from_below(c: Candidate) -> float:
    spot = c.spot
    lines = list(c.sheet.downwards(spot))[:5]
    block = [lower.text for lower in lines]
    flush = [s for s in lines[:2] if abs(s.x0 - spot.x0) < 3 and not s.parts[0].label]
    if any(map(words.ADDRESS.search, block)):
        score = OVER_ADDRESS
    elif len(flush) == 2 and any(map(words.STREET.search, block[:3])) and width(block[0]) < 40:
        score = OVER_LINES
    elif company_likeness(c.data) > A_COMPANY and spot.top < TOP * spot.page.height:
        score = ALONE
    else:
        return 0.0
    score += FOR_ATTENTION * any(map(words.ATTENTION.match, block[:2]))
    return score + WITH_CONTACT * any(map(words.CONTACT.search, block))


def _from_above(c: Candidate) -> float:
    """A name inside a block is a contact or a branch, unless only it is a company."""
    score = 0.0
    for upper in c.sheet.upwards(c.spot, 1.1):
        if _opens_an_address(upper, c.spot):
            return score + UNDER_RETURN_ADDRESS
        if upper.size > LARGE * c.spot.size and words.A_DOCUMENT.search(upper.text):
            return score  # The title is no part of the block under it.
        alone = _is_company(c) and company_likeness(upper.text) < A_COMPANY
        # Under initials such as "ABC Mutual" it is the second line of one name.
        score += UNDER_A_PERSON if alone and not _INITIALS.match(upper.text) else INSIDE_A_BLOCK
    return score


def _opens_an_address(upper: Spot, name: Spot) -> bool:
    text = upper.text
    one_line = len(parts_of(text)) > 1 or text.count(",") > 1 or upper.size < 0.9 * name.size
    return bool(
        one_line
        or (words.ADDRESS.search(text) and company_likeness(text) >= A_COMPANY)
        or words.JUST_A_NAME.fullmatch(text)
        or words.ATTENTION.fullmatch(text)
        or words.DEPARTMENT.search(text)
    )
