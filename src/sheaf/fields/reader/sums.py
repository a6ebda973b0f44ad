"""Let the template's checks choose between candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, product

from sheaf.fields.arithmetic import corrections, outcome, slack
from sheaf.fields.reader.candidates import Candidate, Candidates
from sheaf.fields.reader.ranking import Ranked
from sheaf.fields.template import ITEM, Check, Template
from sheaf.records.record import Fields

ADDS_UP = 0.4  # For each member of a sum that holds.
VOUCHED = 0.6  # The least that such a member is worth, whatever its label.
A_TERM = 0.5  # Against taking one of a sum's terms for its result.
IN_WORDS = 0.3
ITEMS_SUM = 0.15
LABELLED = 0.42  # All members of a sum but one must have this much on their own.
BESIDE_A_TERM = 0.41  # Enough to try in a sum, and not enough to be taken without one.
MAY_LOSE = 0.9  # How much worse than the best labels a set that adds up may be.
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
    adjustments = [
        _number(ranks[n][0]) for n in check.adjust if ranks.get(n) and ranks[n][0].score > LABELLED
    ]
    _lift_neighbours(columns)
    sets = _sets_that_hold(check, columns, corrections(adjustments))
    best = max(sets, key=lambda found: found[0], default=None)
    unchecked = sum(max(ranks[name][0].score, 0) for name in names)
    if best is None or best[0] < unchecked - MAY_LOSE:
        return
    telling = all(map(_number, best[1]))  # Adding nothing proves little.
    for name, ranked in zip(names, best[1], strict=True):
        ranked.score = (
            max(ranked.score + ADDS_UP, VOUCHED) if telling else ranked.score + ADDS_UP / 3
        )
        ranked.checked = ranked.checked or telling
        if ranked.parts:
            for other in ranks[name]:
                other.score -= A_TERM * (other.candidate in ranked.parts)
            ranks[name].append(ranked)
    terms = {_number(ranked) for ranked in best[1][:-1]} - {_number(best[1][-1])}
    for ranked in ranks[names[-1]] if telling else ():
        ranked.score -= A_TERM * (_number(ranked) in terms)


def _lift_neighbours(columns: list[dict[Decimal, list[Ranked]]]) -> None:
    """Sums are written downwards: the first term stands over the second, and the result below."""
    middle = next(iter(columns[1].values()), [])[:1] if len(columns) == 3 else []
    for term in (ranked.candidate for ranked in middle if ranked.label > 0.8):
        sides = (term.sheet.above(term.spot), term.sheet.below(term.spot))
        for column, spot in zip(columns[::2], sides, strict=True):
            for ranked in (r for ranks in column.values() for r in ranks[:1]):
                if ranked.candidate.spot is spot and ranked.label > -0.5:
                    ranked.score = max(ranked.score, BESIDE_A_TERM)


def _sets_that_hold(
    check: Check, columns: list[dict[Decimal, list[Ranked]]], allowed: set[Decimal]
) -> Iterator[tuple[float, list[Ranked]]]:
    """Each member in turn may go without a label; the others are drawn from the labelled."""
    labelled = [
        [v for v, ranks in column.items() if ranks[0].score >= BESIDE_A_TERM][:12]
        for column in columns
    ]
    for free in range(len(columns)):
        pools = [list(columns[free])[:60] if i == free else pool for i, pool in enumerate(labelled)]
        for count, terms in enumerate(product(*pools[:-1])):
            if count > MOST_COMBINATIONS:
                break
            made, room = outcome(check, terms), slack(check, terms)
            for result in pools[-1]:
                off = min(min(abs(result - made - c), abs(result + made + c)) for c in allowed)
                if off <= room and result and (members := _members(columns, (*terms, result))):
                    values = [abs(v) for v in (*terms, result)]
                    loose = members[free].score < LABELLED
                    # A small figure with another label (freight, say) may close a sum by right.
                    named = members[free].candidate.ties.own and members[free].label < 0.2
                    alien = named and (0 < free < len(terms) or values[free] < values[-1] / 2)
                    if not (loose and (alien or off > room / 2 or not all(values))):
                        yield sum(max(r.score, 0) for r in members) - 0.1 * bool(off), members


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
