"""Let the template's checks choose between candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, islice, product

from sheaf.fields.arithmetic import corrections, outcome, slack
from sheaf.fields.reader.candidates import Candidate, Candidates
from sheaf.fields.reader.ranking import Ranked
from sheaf.fields.template import ITEM, Check, Template
from sheaf.records.record import Fields

ADDS_UP = 0.4  # For each member of a sum that holds.
VOUCHED = 0.6  # The least that such a member is worth, whatever its label.
CLEARLY_BETTER = 0.15
IN_WORDS = 0.3
ITEMS_SUM = 0.15
LABELLED = 0.42  # All members of a sum but one must have this much on their own.
BESIDE_A_TERM = 0.41  # Enough to try in a sum, and not enough to be taken without one.
INEXACT = 0.1  # For needing a tolerance, and again for needing an adjustment.
MAY_LOSE = 1.15  # How much worse than the best labels a set that adds up may be.
MOST_COMBINATIONS = 600

Ranks = dict[str, list[Ranked]]


def weigh_checks(
    template: Template, ranks: Ranks, items: Sequence[Fields], found: Candidates
) -> None:
    for check in template.checks:
        if any(name.startswith(ITEM) for name in check.equals):
            continue
        if check.check == "words":
            _by_words(ranks.get(check.of[0], []), found)
        elif check.check == "order":
            _by_order(check, ranks)
        elif check.of[0].startswith(ITEM):
            _by_items(check, ranks, items)
        elif _worth_trying(check, ranks):
            _by_sum(check, ranks, template)
        for name in (*check.of, *check.equals):
            ranks.get(name, []).sort(key=lambda ranked: -ranked.score)


def _worth_trying(check: Check, ranks: Ranks) -> bool:
    best = [ranks[name][0].score for name in (*check.of, check.equals[0]) if ranks.get(name)]
    if len(best) <= len(check.of):
        return False
    return best[1] >= LABELLED or all(score >= LABELLED for score in best[::2])


def _number(ranked: Ranked) -> Decimal:
    amount = ranked.candidate.amount
    return Decimal(ranked.candidate.data) if amount is None else amount.value


def _by_words(ranks: list[Ranked], found: Candidates) -> None:
    spelt = {abs(c.amount.value) for c in found.of("number") if c.amount and c.amount.words}
    for ranked in ranks if spelt else ():
        amount = ranked.candidate.amount
        if amount and not amount.words and abs(amount.value) in spelt and ranked.label >= 0:
            ranked.score += IN_WORDS
            ranked.checked = True


def _by_order(check: Check, ranks: Ranks) -> None:
    """A later date cannot come before an earlier one that is well labelled."""
    for early, late in combinations(check.of, 2):
        if (
            ranks.get(early)
            and ranks[early][0].label > 0.8
            and ranks[early][0].candidate.sort == "date"
        ):
            for ranked in ranks.get(late, []):
                ranked.score -= (
                    ADDS_UP / 2 * (ranked.candidate.data < ranks[early][0].candidate.data)
                )


def _by_items(check: Check, ranks: Ranks, items: Sequence[Fields]) -> None:
    cells = (item.get(check.of[0].removeprefix(ITEM)) for item in items)
    amounts = [Decimal(cell.data) for cell in cells if cell and isinstance(cell.data, str)]
    total = abs(sum(amounts))
    taken = any(
        r.label > 0.5 and abs(_number(r)) == total
        for n in check.equals
        for r in ranks.get(n, [])[:1]
    )
    for position, name in enumerate(check.equals if amounts else ()):
        for ranked in ranks.get(name, []):
            if abs(_number(ranked)) != total:
                continue
            if ranked.label > 0.35:
                ranked.score += ITEMS_SUM if position == 0 else ITEMS_SUM / 5
            elif (
                ranked.label >= 0
                and ranked.candidate.whole
                and ranked.candidate.ties.own
                and not taken
            ):
                ranked.score = max(ranked.score, LABELLED if position == 0 else 2 * ITEMS_SUM)


def _distinct(ranks: list[Ranked]) -> dict[Decimal, list[Ranked]]:
    values: dict[Decimal, list[Ranked]] = {}
    for ranked in ranks:
        if ranked.score > -1.2:
            values.setdefault(_number(ranked), []).append(ranked)
    return values


def _in_parts(ranks: list[Ranked]) -> Iterator[Ranked]:
    lines = list(
        {
            id(r.candidate.spot): r for r in reversed(ranks) if r.label >= 0.45 and _number(r)
        }.values()
    )[-6:]
    for size in (2, 3, 4):
        for group in combinations(lines, size):
            total, first = sum(map(_number, group), Decimal(0)), group[-1].candidate
            if first.amount is not None:
                whole = replace(
                    first,
                    data=format(total, "f"),
                    amount=first.amount._replace(value=total),
                    other=None,
                )
                score = min(ranked.score for ranked in group) - 0.1
                yield Ranked(
                    whole, score, group[-1].label, parts=tuple(r.candidate for r in reversed(group))
                )


def _by_sum(check: Check, ranks: Ranks, template: Template) -> None:
    names = (*check.of, check.equals[0])
    columns = [_distinct(ranks[name]) for name in names]
    for name, column in zip(check.of, columns, strict=False):
        for whole in _in_parts(ranks[name]) if template.by_name[name].adds_up else ():
            known = column.setdefault(_number(whole), [whole])
            if known[0].score < LABELLED:
                known.insert(0, whole)
    lifted = _lift_neighbours(columns)
    adjustments = [ranks[name][0] for name in check.adjust if ranks.get(name)]
    allowed = corrections(_number(ranked) for ranked in adjustments if ranked.label > LABELLED)
    # Any figure could be a change or a rounding, so those must be labelled.
    may_be_free = [i for i, n in enumerate(names) if not (i and template.by_name[n].helper)]
    sets = (s for free in may_be_free for s in _sets_that_hold(check, columns, allowed, free))
    best = max(sets, key=lambda found: found[0], default=None)
    unchecked = sum(max(ranks[name][0].score, 0) for name in names)
    if (
        best is not None
        and best[0] >= unchecked - MAY_LOSE
        and not _is_partial(best[1][-1], ranks[names[-1]])
    ):
        _reward(dict(zip(names, best[1], strict=True)), ranks)
    for ranked, score in lifted:
        ranked.score = ranked.score if ranked.checked else score


def _is_partial(result: Ranked, ranks: list[Ranked]) -> bool:
    """The figures for one rate of tax add up too, but a larger one is labelled better."""
    best = ranks[0]
    larger = abs(_number(best)) > abs(_number(result)) + 1
    return (
        larger
        and best.label > result.label + CLEARLY_BETTER
        and best.label > 0.8
        and not result.checked
    )


def _reward(members: dict[str, Ranked], ranks: Ranks) -> None:
    *terms, _ = map(_number, members.values())
    if not all(terms):  # Adding nothing proves little.
        for ranked in members.values():
            ranked.score += ADDS_UP / 3
        return
    for name, ranked in members.items():
        others = [other for other in ranks[name] if _number(other) != _number(ranked)]
        if any(other.checked for other in others):
            continue  # An earlier check has chosen.
        ranked.score, ranked.checked = max(ranked.score + ADDS_UP, VOUCHED), True
        for other in others:
            other.score = min(other.score, ranked.score - ADDS_UP)
        if ranked.parts:
            ranks[name].append(ranked)


def _lift_neighbours(columns: list[dict[Decimal, list[Ranked]]]) -> list[tuple[Ranked, float]]:
    """Sums are written downwards: the first term stands over the second, and the result below.

    Returns those that were raised for a try, with their own scores.
    """
    lifted = []
    middle = next(iter(columns[1].values()), [])[:1] if len(columns) == 3 else []
    for term in (ranked.candidate for ranked in middle if ranked.label > 0.8):
        sides = (term.sheet.above(term.spot), term.sheet.below(term.spot))
        for column, spot in zip(columns[::2], sides, strict=True):
            for ranked in (r for ranks in column.values() for r in ranks[:1]):
                if ranked.candidate.spot is spot and -0.5 < ranked.score < BESIDE_A_TERM:
                    lifted.append((ranked, ranked.score))
                    ranked.score = BESIDE_A_TERM
    return lifted


def _sets_that_hold(
    check: Check, columns: list[dict[Decimal, list[Ranked]]], allowed: set[Decimal], free: int
) -> Iterator[tuple[float, list[Ranked]]]:
    """Each with its worth. The member at `free` may go without a label; the others may not."""
    *pools, results = (
        list(column)[:60]
        if index == free
        else [value for value, ranks in column.items() if ranks[0].score >= BESIDE_A_TERM][:12]
        for index, column in enumerate(columns)
    )
    for terms in islice(product(*pools), MOST_COMBINATIONS):
        made, room = outcome(check, terms), slack(check, terms)
        for result in filter(None, results):
            # A credit note may print the minus on only some of its figures.
            off, extra = min((abs(abs(result) - abs(made + c)), abs(c)) for c in allowed)
            if off > room or not (members := _members(columns, (*terms, result))):
                continue
            if members[free].score >= LABELLED or (off <= room / 2 and _may_close(members, free)):
                worth = sum(max(ranked.score, 0) for ranked in members)
                yield worth - INEXACT * (bool(off) + bool(extra)), members


def _may_close(members: list[Ranked], free: int) -> bool:
    """A small figure with a label of its own, such as packing, closes a sum without being tax."""
    values, loose = [abs(_number(ranked)) for ranked in members], members[free]
    small = 0 < free < len(members) - 1 or values[free] < values[-1] / 2
    return all(values) and not (small and loose.candidate.ties.own and loose.label < 0.2)


def _members(
    columns: list[dict[Decimal, list[Ranked]]], values: tuple[Decimal, ...]
) -> list[Ranked]:
    """The best place for each value, with no place used twice."""
    taken: list[Candidate] = []
    members = []
    for column, value in reversed(list(zip(columns, values, strict=True))):
        ranked = next((r for r in column[value] if r.candidate not in taken), None)
        if ranked is None:
            return []
        taken += ranked.parts or [ranked.candidate]
        members.append(ranked)
    return members[::-1]
