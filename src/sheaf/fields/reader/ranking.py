"""How well each candidate suits a field: by its labels, its own shape and its place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, Candidates, with_block
from sheaf.fields.reader.fit import fits_of
from sheaf.fields.reader.implied import unit_in
from sheaf.fields.reader.labels import is_role
from sheaf.fields.reader.mentions import mentions, spaced_codes, spelt_counts
from sheaf.fields.reader.names import A_COMPANY, company_likeness
from sheaf.fields.reader.ties import FIRM, FURTHER, PAIR, Ties
from sheaf.fields.reader.traits import Traits
from sheaf.fields.reader.wanted import SAME_WORDS, WEAK, Wanted, wordings
from sheaf.fields.vocabulary.matcher import find_labels, is_label

# A score is the label's worth, from -1 to 1, plus these.
ABOUT_SOMETHING_ELSE = -0.2  # Its own label is a known wording of another thing.
UNKNOWN_LABEL = 0.12  # Its own label is new to us, so it may mean anything.
SECOND_LABEL = 0.85  # One label beside it and another above: either may be its own.
FITS = 0.3  # The least that a label must be worth to be taken for the field's.
SILENCED = 0.35  # The share left to other labels when its own does not fit.
DENIES = -0.5  # Only a known look-alike counts against a value that it is merely near.
PAIR_FLOOR = 0.68  # Two labels read as one must match well, or one of them is just noise.
HEADING = 0.88  # A party's heading, for the first name under it...
DEEPER = 0.07  # ...less this for each line further down.
RIGHT_SIDE = 0.3  # The right end of a range.
SECTION = 0.25  # Under one of the field's `under` headings.
REPEATED = 0.04  # For each of up to two other places that show the same value.
LATER_PAGE = 0.02
SPEAKS = 0.65  # It looks as values of this concept do.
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
    found, ranks = traits.found, []
    for c, fit in _fitting(wanted, found):
        label = label_worth(c, wanted)
        if wanted.gist and label > DENIES and (c.sort != "text" or c.ties.own or not c.whole):
            gist = wanted.gist.worth(c)
            label += gist * (1 - label) * (0.5 if label < 0 else 1) if gist > 0 else gist
        score = label + fit - c.doubt - LATER_PAGE * (c.sheet is not found.sheets[0])
        if wanted.where and label > DENIES:
            place = sum(worth * traits.of(trait, c) for trait, worth in wanted.where.items())
            # The better the label, the less the place matters.
            score += place * (1 - 0.7 * max(label, 0) * (place > 0)) * (0.7 if label < 0 else 1)
        if wanted.shape == "address" and score > 0.3:
            c = with_block(c)
        ranks.append(Ranked(c, score, label))
    return pooled(ranks)


def _fitting(wanted: Wanted, found: Candidates) -> list[tuple[Candidate, float]]:
    """The candidates that could be of the field's shape, and how well each is."""
    more: list[Candidate] = []
    if wanted.sorts == ("text",):
        more += mentions(wanted, found)
    if wanted.unit:
        more += spelt_counts(found)
    if wanted.pattern is not None:
        every = [*(c for sort in wanted.sorts for c in found.of(sort)), *more]
        return [(c, MATCHES_PATTERN) for c in _matching(every, wanted.pattern)]
    if wanted.shape not in found.fits:
        found.fits[wanted.shape] = fits_of(
            (c for s in wanted.sorts for c in found.of(s)), wanted.shape
        )
    fitting = found.fits[wanted.shape] + fits_of(more, wanted.shape)
    if wanted.form and wanted.shape == "identifier":
        fitting += ((c, 0.1) for c in spaced_codes(wanted.form, found))
        spaced = (c for c in found.of("text") if " " in c.data and wanted.form.fullmatch(c.data))
        fitting += ((c, 0.0) for c in spaced)
    if wanted.form or wanted.unit:
        return [(c, fit + _speaks(c, wanted)) for c, fit in fitting]
    return fitting


def _speaks(c: Candidate, wanted: Wanted) -> float:
    if wanted.form and wanted.form.fullmatch(c.data) and not is_label(c.data):
        # A page names many places, so the form of one says less.
        return SPEAKS * (
            0.3 if wanted.shape in ("place", "address") and not wanted.field.concepts else 1
        )
    if wanted.unit and (unit := unit_in(f"{c.spot.text[c.end : c.end + 9]} {c.ties.own}")):
        return SAME_UNIT if unit == wanted.unit else OTHER_UNIT
    return OTHER_UNIT if wanted.unit and c.amount and c.amount.symbol else 0.0


def _matching(candidates: Iterable[Candidate], pattern: re.Pattern[str]) -> Iterable[Candidate]:
    for c in candidates:
        if pattern.fullmatch(c.data) and not pattern.groups:
            yield c
        elif c.sort == "text" and c.cited is None and (match := pattern.search(c.data[:500])):
            start, end = match.span(1 if pattern.groups else 0)
            inside = c.data[end : end + 1].isdigit() or c.data[max(start - 1, 0) : start].isdigit()
            if start < end and not inside:
                data, start, end = c.data[start:end], c.start + start, c.start + end
                yield replace(c, data=data, start=start, end=end, found_ties=None)


def pooled(ranks: list[Ranked]) -> list[Ranked]:
    """Sorted, with a value that is shown twice worth more, and a name that is another's less."""
    groups: dict[object, list[Ranked]] = {}
    for ranked in ranks:
        if ranked.score > 0.25 or ranked.candidate.sort == "name":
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


def label_worth(c: Candidate, wanted: Wanted) -> float:
    """From -1, for a value that is labelled as a look-alike, to about 1."""
    ties = c.ties
    own = wanted.score(ties.own) if ties.own else 0.0
    best, worst = _best_and_worst(ties, own, wanted)
    if c.sort == "name" and wanted.shape != "person" and words.ATTENTION.match(ties.own):
        best *= 1 if company_likeness(c.data) >= A_COMPANY else SILENCED  # Only a contact.
    if c.side and wanted.side:
        return max(best, 0.25) + RIGHT_SIDE if c.side == wanted.side else best - RIGHT_SIDE
    if c.side and best < 0.5:
        return best - RIGHT_SIDE / 2
    if best < SAME_WORDS and (best > 0 or c.sort == "name" or not wanted.field.concepts):
        headed = _heading_worth(c, wanted, best) if c.sort != "text" or ties.own else 0.0
        if headed < 0:
            return headed
        best = max(best, headed)
    if wanted.field.under and best > 0:
        under, (role, _, plain) = wordings(wanted.field.under), c.headings
        best += SECTION if max(under.score(role), under.score(plain)) >= PAIR_FLOOR else -SECTION
    if best >= FITS:
        return best if ties.own else best + FITS * worst
    if own < 0 or worst < 0:
        return best + min(own, worst)
    return best + _other_label(c, wanted) if ties.own and own < FITS else best


def _best_and_worst(ties: Ties, own: float, wanted: Wanted) -> tuple[float, float]:
    """What the best tie says for the field, and the worst against it."""
    others = SILENCED if ties.own and own < FITS else 1.0
    best = worst = paired = 0.0
    denied, vetoed = own < 0, False
    for label, way, strength in ties.all:
        if not (score := wanted.score(label)):
            continue
        if way == "pair":
            paired = max(paired, score * strength if score >= PAIR_FLOOR else 0)
        elif score > 0:
            if way == "column" and denied and score < SAME_WORDS:
                continue
            if way == "sentence" and wanted.field.concepts and score < WEAK:
                continue
            best = max(best, score * strength * (1 if way == "column" else others))
            if way in ("above", "left") and strength > 0.85 and score >= SAME_WORDS:
                best = max(best, score * strength * SECOND_LABEL)
        elif score < DENIES:
            if strength >= FIRM or (way == "before" and strength >= FURTHER):
                worst = min(worst, score * strength)
            denied = denied or way == "row"
            # The right row but another column; or the nearest words say otherwise.
            vetoed = vetoed or (
                own < SAME_WORDS if way == "column" else way == "sentence" and not ties.own
            )
    if paired >= SAME_WORDS * PAIR or not (denied or wanted.spelt_out):
        best = max(best, paired)
    if vetoed and best < SAME_WORDS:
        return best * SILENCED, min(worst, ABOUT_SOMETHING_ELSE)
    return best, worst


def _other_label(c: Candidate, wanted: Wanted) -> float:
    own = c.ties.own
    if c.sort == "name" and (words.JUST_A_NAME.fullmatch(own) or own.endswith("证明")):
        return 0.0
    if c.ties.anchor and c.ties.anchor.labels_a:
        return ABOUT_SOMETHING_ELSE
    if is_label(own) or (wanted.field.concepts and c.sort in ("code", "text")):
        return ABOUT_SOMETHING_ELSE
    if find_labels(own):
        return ABOUT_SOMETHING_ELSE / 3
    return 0.0 if wanted.field.concepts else UNKNOWN_LABEL


def _heading_worth(c: Candidate, wanted: Wanted, best: float) -> float:
    own = c.ties.own
    names_it = wanted.shape in _NAMES and (not own or words.JUST_A_NAME.fullmatch(own))
    if not names_it and not own and wanted.shape not in ("phone", "email", "address"):
        return 0.0
    role, depth, plain = c.headings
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
