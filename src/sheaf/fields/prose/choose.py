"""From scored answers to one value, flagged where the text leaves doubt."""

from collections.abc import Sequence
from dataclasses import replace

from sheaf.errors import Message
from sheaf.fields.prose import doubts
from sheaf.fields.prose.answers import Answer
from sheaf.fields.prose.spec import Prose
from sheaf.records.names import company_key, is_full_name
from sheaf.records.value import Alternative, Kind, Value

# A rule's weight is its author's estimate of how often it is right, so these read as chances.
SURE = 0.65  # Below this a value is flagged.
SURE_OF_EXTRA = 0.8  # And so is a list that is longer than usual.
LAG = 0.12  # How far a further member of a list may trail the usual ones.
LIKELY = 0.5  # From here a clause, a choice or a member of a list counts as present.
GIVEN = 0.35  # Below this an answer is only offered, beside an empty and flagged value.
POSSIBLE = 0.3  # Below this an answer is neither given nor a reason for doubt.
MARGIN = 0.1  # A different answer this close to the best is a rival.
MOST_ALTERNATIVES = 3
MOST_NAMES = 200  # Merging names costs the square of this.


def choose(answers: list[Answer], kind: Kind, prose: Prose) -> Value:
    possible = [answer for answer in answers if answer.score >= POSSIBLE]
    if kind is Kind.YESNO:
        return _verdict(possible)
    if kind is Kind.LIST:
        return _members(possible, prose)
    if not possible:
        return Value(None, kind, alternatives=_offered(answers))
    if prose.order:
        return _highest(possible, kind, prose.order)
    best, *rest = possible
    if best.score < GIVEN:
        return Value(None, kind, flag=doubts.MAYBE_STATED, alternatives=_offered(possible))
    flag = best.doubt
    if rest and best.score - rest[0].score < _margin(rest[0].score):
        flag = flag or doubts.rival(rest[0].data)
    elif best.score < SURE:
        flag = flag or (doubts.WEAK if best.data else doubts.MAYBE_STATED)
    return _value(best, kind, flag, rest)


def _margin(rival: float) -> float:
    """Near certainty a small lead is a large one: it is enough to halve the rival's doubt."""
    return min(MARGIN, max((1 - rival) / 2, MARGIN / 2))


def _value(best: Answer, kind: Kind, flag: Message | None, rest: Sequence[Answer]) -> Value:
    other = (Alternative(best.other, best.evidence),) if best.other and best.doubt else ()
    confidence = round(min(best.score, SURE - 0.01 if flag else 0.99), 2)
    return Value(best.data, kind, best.evidence, flag, confidence, other + _offered(rest))


def _offered(answers: Sequence[Answer]) -> tuple[Alternative, ...]:
    return tuple(Alternative(a.data, a.evidence) for a in answers[:MOST_ALTERNATIVES])


def _verdict(answers: list[Answer]) -> Value:
    """Silence is "no". A sentence that says so is cited."""
    yes = next((answer for answer in answers if answer.data == "yes"), None)
    no = next((answer for answer in answers if answer.data != "yes"), None)
    if yes and yes.score >= max(LIKELY, no.score if no else 0):
        doubtful = yes.score < SURE or (no and yes.score - no.score < MARGIN)
        return _value(
            yes, Kind.YESNO, doubts.MAYBE_CLAUSE if doubtful else None, [no] if no else []
        )
    flag = doubts.MAYBE_CLAUSE if yes and not (no and no.score - yes.score > 2 * MARGIN) else None
    cited = no or yes
    confidence = round(1 - yes.score, 2) if yes and flag else 0.9
    offered = _offered([yes] if yes else [])
    return Value("no", Kind.YESNO, cited.evidence if cited else None, flag, confidence, offered)


def _highest(answers: list[Answer], kind: Kind, order: Sequence[str]) -> Value:
    ranked = sorted(answers, key=lambda a: -order.index(a.data) if a.data in order else 1)
    best = next((answer for answer in ranked if answer.score >= LIKELY), answers[0])
    flag = doubts.WEAK if best.score < SURE else None
    if ranked[0] is not best:
        flag = doubts.rival(ranked[0].data)
    return _value(best, kind, flag, [answer for answer in ranked if answer is not best])


def _members(answers: list[Answer], prose: Prose) -> Value:
    least, most = prose.between or (0, len(answers))
    blank = prose.between and any(a.data is None and a.score >= LIKELY for a in answers)
    least -= bool(blank)  # So that no stray name is taken to fill its place.
    distinct = (
        _full_names(answers[:MOST_NAMES]) if prose.between else [a for a in answers if a.data]
    )
    # Beyond the usual number, a member must be nearly as sure as the others.
    usual = distinct[: int(least)]
    enough = max(LIKELY, min(usual[-1].score - LAG, SURE)) if usual else LIKELY
    count = max(int(least), sum(answer.score >= enough for answer in distinct))
    members, rest = distinct[:count], distinct[count:]
    if not members:
        return Value(None, Kind.LIST, flag=doubts.MAYBE_STATED if rest else None)
    weakest = members[-1].score
    flag = next(filter(None, (member.doubt for member in members)), None) if prose.between else None
    needed = SURE_OF_EXTRA if prose.between and len(members) > least else SURE
    if weakest < needed or (rest and prose.between) or not least <= len(members) <= most:
        flag = doubts.MEMBERS
    if blank:
        flag = doubts.BLANK_MEMBER
    members.sort(key=lambda answer: answer.start)
    data = [member.data for member in members]
    offered = tuple(Alternative([*data, a.data], a.evidence) for a in rest[:MOST_ALTERNATIVES])
    return Value(data, Kind.LIST, members[0].evidence, flag, round(min(weakest, 0.99), 2), offered)


def _full_names(answers: list[Answer]) -> list[Answer]:
    """ "Acme" and "Acme Widgets Ltd" are one member, under the longer name."""
    kept: dict[str, Answer] = {}
    for answer in answers:
        key = company_key(answer.data or "")
        whole = is_full_name(answer.data or "")
        alike = (
            k
            for k in kept
            if k == key
            or (key in k and not whole)
            or (k in key and not (whole and is_full_name(kept[k].data or "")))
        )
        same = next(alike, None)
        if same is None and key:
            kept[key] = answer
        elif same and key.startswith(same) and not is_full_name(kept[same].data or ""):
            kept[same] = replace(answer, score=kept[same].score)
    return list(kept.values())
