"""How well each candidate suits a field: by its labels, its own shape and its place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, with_block
from sheaf.fields.reader.implied import unit_in
from sheaf.fields.reader.labels import is_role, reads_as_label
from sheaf.fields.reader.mentions import mentions, spelt_counts
from sheaf.fields.reader.names import A_COMPANY, company_likeness, name_likeness
from sheaf.fields.reader.parts import width
from sheaf.fields.reader.ties import PAIR
from sheaf.fields.reader.traits import Traits
from sheaf.fields.reader.wanted import SAME_WORDS, Wanted, wordings
from sheaf.fields.vocabulary.matcher import find_labels, is_label
from sheaf.records.identifiers import check_iban, check_tax_id, find_phones

# A score is the label's worth, from -1 to 1, plus these.
ABOUT_SOMETHING_ELSE = -0.2  # Its own label is a known wording of another thing.
UNKNOWN_LABEL = 0.12  # Its own label is new to us, so it may mean anything.
SILENCED = 0.35  # The share left to other labels when its own does not fit.
DENIES = -0.5  # Only a known look-alike counts against a value that it is merely near.
PAIR_FLOOR = 0.68  # Two labels read as one must match well, or one of them is just noise.
HEADING = 0.88  # A party's heading, for the first name under it...
DEEPER = 0.07  # ...less this for each line further down.
RIGHT_SIDE = 0.3  # The right end of a range.
SECTION = 0.25  # Under one of the field's `under` headings.
REPEATED = 0.04  # For each of up to two other places that show the same value.
LATER_PAGE = 0.02
LABEL_LIKE = -0.3
SPEAKS = 0.5  # It looks as values of this concept do.
SAME_UNIT, OTHER_UNIT = 0.25, -0.5
MATCHES_PATTERN = 0.25

_NAMES = ("company", "person", "party")


@dataclass(slots=True)
class Ranked:
    candidate: Candidate
    score: float
    label: float = 0.0
    checked: bool = False
    parts: tuple[Candidate, ...] = ()  # What was added up to give it.


def rank(wanted: Wanted, traits: Traits) -> list[Ranked]:
    """Best first."""
    found = traits.found
    candidates = [c for sort in wanted.sorts for c in found.of(sort)]
    if wanted.sorts == ("text",):
        candidates += mentions(wanted, found)
    if wanted.unit:
        candidates += spelt_counts(found)
    if wanted.pattern is not None:
        candidates = list(_matching(candidates, wanted.pattern))
    ranks = []
    for c in candidates:
        fit = MATCHES_PATTERN if wanted.pattern else shape_fit(c, wanted.shape)
        if fit is None:
            continue
        label = label_worth(c, wanted, traits)
        if (
            c.sort in ("name", "text")
            and not c.part.label
            and not c.doubt
            and len(c.data) > 3
            and reads_as_label(c.data)
        ):
            fit += LABEL_LIKE
        if wanted.gist and label > DENIES and (c.sort != "text" or c.ties.own or not c.whole):
            gist = wanted.gist.worth(c)
            label += gist * (1 - label) * (0.5 if label < 0 else 1) if gist > 0 else gist
        if wanted.form and wanted.form.fullmatch(c.data) and not is_label(c.data):
            fit += SPEAKS * (0.4 if wanted.shape == "place" and not wanted.field.concepts else 1)
        if wanted.unit and (unit := unit_in(f"{c.spot.text[c.end : c.end + 9]} {c.ties.own}")):
            fit += SAME_UNIT if unit == wanted.unit else OTHER_UNIT
        elif wanted.unit and c.amount and c.amount.symbol:
            fit += OTHER_UNIT
        score = label + fit - c.doubt - LATER_PAGE * (c.sheet is not found.sheets[0])
        if label > DENIES:
            place = sum(worth * traits.of(trait, c) for trait, worth in wanted.where.items())
            score += place * (1 - 0.7 * max(label, 0) * (place > 0)) * (0.7 if label < 0 else 1)
        if wanted.shape == "address" and score > 0.3:
            c = with_block(c)
        ranks.append(Ranked(c, score, label))
    return pooled(ranks)


def _matching(candidates: Iterable[Candidate], pattern: re.Pattern[str]) -> Iterable[Candidate]:
    for c in candidates:
        if pattern.fullmatch(c.data) and not pattern.groups:
            yield c
        elif c.sort == "text" and c.cited is None and (match := pattern.search(c.data[:500])):
            start, end = match.span(1 if pattern.groups else 0)
            inside = c.data[end : end + 1].isdigit() or c.data[max(start - 1, 0) : start].isdigit()
            if start < end and not inside:
                span = {"start": c.start + start, "end": c.start + end}
                yield replace(c, data=c.data[start:end], found_ties=None, **span)  # type: ignore[arg-type]


def pooled(ranks: list[Ranked]) -> list[Ranked]:
    """Sorted, with a value that is shown twice worth more, and a name that is another's less."""
    groups: dict[object, list[Ranked]] = {}
    for ranked in ranks:
        groups.setdefault(ranked.candidate.key, []).append(ranked)
    for group in groups.values():
        if len(group) > 1:
            places = len({id(r.candidate.spot) for r in group if r.score > 0.25})
            bonus = REPEATED * min(2, max(0, places - 1))
            labels = [r.label for r in group]
            if group[0].candidate.sort == "name" and min(labels) < -0.3 and max(labels) < 0.5:
                bonus -= 0.25
            for ranked in group:
                ranked.score += bonus
    return sorted(ranks, key=lambda ranked: -ranked.score)


def label_worth(c: Candidate, wanted: Wanted, traits: Traits) -> float:
    ties = c.ties
    own = wanted.score(ties.own) if ties.own else 0.0
    silenced = bool(ties.own) and own < 0.3
    denied = own < 0 or any(
        way == "row" and wanted.score(label) < DENIES for label, way, _ in ties.all
    )
    best = worst = 0.0
    for label, way, strength in ties.all:
        score = wanted.score(label)
        if way == "pair":
            if score >= (PAIR_FLOOR if not (denied or wanted.spelt_out) else SAME_WORDS):
                best = max(best, score * strength)
        elif score > 0:
            best = max(best, score * strength * (SILENCED if silenced and way != "column" else 1))
        elif strength >= 0.8 and score < DENIES:
            worst = min(worst, score * strength)
    if own < SAME_WORDS and any(
        way == "column" and wanted.score(label) < DENIES for label, way, _ in ties.all
    ):
        best *= SILENCED  # The right row, but another column.
    if not ties.own and any(
        w == "sentence" and wanted.score(x) < DENIES for x, w, _ in ties.all[:2]
    ):
        best *= SILENCED  # The nearest words say otherwise.
    if c.side and not wanted.side and best < 0.5:
        return best - RIGHT_SIDE / 2
    if c.side and wanted.side:
        return max(best, 0.25) + RIGHT_SIDE if c.side == wanted.side else best - RIGHT_SIDE
    if best < SAME_WORDS and (c.sort != "text" or ties.own):
        headed = _heading_worth(c, wanted, traits, best)
        if headed < 0:
            return headed
        best = max(best, headed)
    if wanted.field.under and best > 0:
        under = wordings(wanted.field.under)
        headings = traits.headings(c)
        inside = max(under.score(headings.role), under.score(headings.plain)) >= PAIR_FLOOR
        best += SECTION if inside else -SECTION
    if best >= 0.3:
        return best + 0.3 * worst * (not ties.own)
    if own < 0 or worst < 0:
        return best + min(own, worst)
    if silenced:
        if c.sort == "name" and words.JUST_A_NAME.fullmatch(ties.own):
            return best
        if is_label(ties.own) or (wanted.field.concepts and c.sort in ("code", "text")):
            return best + ABOUT_SOMETHING_ELSE
        if find_labels(ties.own):
            return best + ABOUT_SOMETHING_ELSE / 3
        return best + (0 if wanted.field.concepts else UNKNOWN_LABEL)
    return best


def _heading_worth(c: Candidate, wanted: Wanted, traits: Traits, best: float) -> float:
    own = c.ties.own
    names_it = wanted.shape in _NAMES and (not own or words.JUST_A_NAME.fullmatch(own))
    if not names_it and not own and wanted.shape not in ("phone", "email", "address"):
        return 0.0
    role, depth, plain = traits.headings(c)
    if names_it:
        score = wanted.score(role) if role else wanted.score(plain) if plain else 0.0
        if role and score <= 0:
            return min(score, ABOUT_SOMETHING_ELSE)
        if not own and _follows_a_company(c, depth):
            return max(0.0, score) * SILENCED
        return max(0.0, score) * (PAIR if own else HEADING - DEEPER * depth)
    if own and is_role(own):
        return 0.0
    worth = 0.0
    for heading in filter(None, (role, plain)):
        score = wanted.score(f"{heading} {own or wanted.shape}")
        if score < 0 and heading == role and best > 0 and not wanted.field.near:
            return score
        floor = PAIR_FLOOR if heading == role or not wanted.spelt_out else SAME_WORDS
        if score >= floor and score > wanted.score(heading) + 0.05:
            worth = max(worth, score * PAIR)
    return worth


def _follows_a_company(c: Candidate, depth: int) -> bool:
    """Then it is a contact or a line of the address."""
    between = islice(c.sheet.upwards(c.spot), depth or 3)
    return any(
        company_likeness(spot.text) >= A_COMPANY or words.ADDRESS.search(spot.text)
        for spot in between
    )


def shape_fit(c: Candidate, shape: str) -> float | None:
    """What the value says for itself; None if it cannot be of that shape."""
    if c.amount is not None:
        return _number_fit(c, shape)
    if c.sort == "name":
        return _name_fit(c, shape)
    if c.sort == "code":
        return _code_fit(c, shape)
    if c.sort != "text":
        return 0.12 if c.sort == "date" else 0.42
    if shape == "identifier":
        return _spelt_code_fit(c)
    if shape == "address":
        return 0.25 if words.ADDRESS.search(c.data) else 0.0
    return -0.25 * (not words.LETTER.search(c.data)) - 0.1 * (width(c.data) > 150)


def _number_fit(c: Candidate, shape: str) -> float | None:
    amount = c.amount
    assert amount is not None
    if amount.percent:
        return {"percent": 0.2, "number": 0.0}.get(shape)
    if shape == "amount":
        if not amount.value:
            return -0.05
        if amount.symbol or amount.decimal:
            return 0.04 if amount.words else 0.1 + 0.02 * bool(amount.symbol)
        return (
            -0.08
            if c.whole
            else -0.45
            if amount.value < 100 or words.ADDRESS.search(c.spot.text)
            else -0.2
        )
    if amount.symbol:
        return (
            -0.4 if shape == "percent" or c.spot.text[c.end :].startswith((" per ", "/")) else -0.25
        )
    return 0.03 if c.start == c.part.start else -0.05


def _code_fit(c: Candidate, shape: str) -> float | None:
    digits = len(words.DIGIT.findall(c.data))
    grouped = " " in c.data
    if shape == "tax_id":
        valid = check_tax_id(c.data)
        if digits < 7 or check_iban(c.data) or len(c.data) > 24:
            return None
        spoken = valid is not None and not c.data.isdigit()
        return (0.35 if valid else 0.25) if spoken else 0.02 * grouped
    if shape == "account":
        return None if digits < 4 else 0.2 if digits >= 10 else -0.1 + 0.05 * grouped
    if shape == "phone":
        return -0.1 + 0.05 * grouped if digits >= 6 else None
    if c.data.isdigit() and digits < 3:
        return -0.2 if c.whole else -0.4
    if not c.ties.own and find_phones(c.data):
        return -0.4
    if not c.whole and (c.ties.anchor or not c.ties.own) and words.ADDRESS.search(c.spot.text):
        return -0.5
    if not c.whole and re.fullmatch(r"\d{1,3}[.,]\d", c.data):
        return None
    return 0.05 + 0.1 * c.whole + 0.02 * (digits >= 4) - 0.03 * grouped


def _spelt_code_fit(c: Candidate) -> float | None:
    """A code with Chinese or spaces in it, such as 入字〔2026〕12号, is its label's whole value."""
    text = c.data
    if (
        not c.ties.own
        or len(text) > 24
        or (" " not in text and text.isascii() and words.DIGIT.search(text))
    ):
        return None
    if not words.DIGIT.search(text):
        return -0.2 if text.isupper() and " " not in text and not c.doubt else None
    if words.HAN.search(text):
        return 0.12 if re.fullmatch(r"\S{1,6}[〔\[(（-]?\d\S*", text) and "年" not in text else None
    return 0.11 if re.fullmatch(r"[A-Z]{1,5} [\dA-Z/-]+", text) else None


def _name_fit(c: Candidate, shape: str) -> float:
    likeness = name_likeness(c.data, shape)
    if likeness >= 0.5:
        return 0.3 * likeness
    fit = 0.3 * likeness
    if shape == "person" and company_likeness(c.data) >= 0.7:
        fit -= 0.3
    if words.ADDRESS.search(c.spot.text[c.start :]) or "@" in c.data:
        fit -= 0.5
    elif len(words.DIGIT.findall(c.data)) > 2 or len(c.data.split()) > 7:
        fit -= 0.35
    return fit
