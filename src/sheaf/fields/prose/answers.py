"""Turn the places that rules found into scored answers, one for each distinct value."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from math import prod

from msgspec import structs

from sheaf.errors import Message
from sheaf.fields.prose import doubts
from sheaf.fields.prose.flow import Flow
from sheaf.fields.prose.hits import Hit
from sheaf.fields.prose.spec import Prose
from sheaf.fields.vocabulary.keys import key_of
from sheaf.records.names import company_key
from sheaf.records.periods import Period, Term, months_covered
from sheaf.records.value import Evidence, Kind, Value

SUPPORT = 0.35  # Each further rule that agrees closes this share of the gap to 1, times its weight.
OCR_SURE = 0.8
COUNTED = 0.5  # The least score of a rule that supports another, or a period that joins the union.
UNSETTLED = 0.55  # The score of a union that the doubtful periods would change.


@dataclass(frozen=True)
class Answer:
    data: str | None
    score: float
    start: int
    evidence: Evidence | None
    doubt: Message | None = None
    other: str | None = None  # A second way to read the same words.


@dataclass(frozen=True)
class Reading:
    """What one field's answers depend on."""

    flow: Flow
    kind: Kind
    prose: Prose
    today: date
    start: Value | None  # The value of `prose.counted_from`.

    def answers(self, hits: list[Hit]) -> list[Answer]:
        """Best first."""
        periods = [hit for hit in hits if isinstance(hit.filler.content, Period)]
        groups: dict[object, list[tuple[Hit, Answer]]] = {}
        for hit in hits:
            if hit.score > 0 and (answer := self._answer(hit)):
                groups.setdefault(self._key(answer.data), []).append((hit, answer))
        found = [_merged(group) for group in groups.values()]
        if union := self._union(periods):
            found.append(union)
        found.sort(key=lambda a: a.start)
        if self.prose.ties == "latest":
            found.sort(key=lambda a: a.data or "", reverse=True)
        ranked = sorted(found, key=lambda a: -round(a.score, 3))
        best = {answer.data: answer for answer in reversed(ranked)}
        return [answer for answer in ranked if best[answer.data] is answer]

    def _key(self, data: str | None) -> object:
        if data is None:
            return None
        return Decimal(data) if self.kind is Kind.NUMBER else company_key(data)

    def _answer(self, hit: Hit) -> Answer | None:
        start, end, content, _, other = hit.filler
        if isinstance(content, Period):
            return None
        cited = hit.cited if hit.cited and self.kind is Kind.YESNO else (start, end)
        evidence, doubt = self.flow.evidence(*cited), None
        if isinstance(content, Term) and self.kind is Kind.DATE:
            if self.start is None or not isinstance(first := self.start.typed, date):
                return Answer(None, hit.score, start, evidence, doubts.NO_START)
            sources = (self.prose.counted_from or "",)
            evidence = structs.replace(evidence, method="derived", sources=sources)
            content, doubt = content.last_day(first), self.start.flag and doubts.DOUBTFUL_START
        elif isinstance(content, Term) and self.kind is Kind.NUMBER:
            content = Decimal(content.months) / (12 if self.prose.counts == "years" else 1)
        elif isinstance(content, Term):
            content = self.flow.raw[start:end]
        if not self._suits(content):
            return None
        if other is not None:
            doubt = doubts.two_readings(evidence.text, _written(content), _written(other))
        elif hit.cited is None and self.flow.sureness(start, end) < OCR_SURE:
            doubt = doubts.unclear(evidence.text)
        data = None if content is None else self._usual(_written(content))
        return Answer(
            data, hit.score, start, evidence, doubt, None if other is None else _written(other)
        )

    def _suits(self, content: object) -> bool:
        if content is None or self.kind not in (Kind.NUMBER, Kind.DATE):
            return True
        if self.kind is Kind.DATE:
            return isinstance(content, date)
        if isinstance(content, str) and content.replace(".", "", 1).isdecimal():
            content = Decimal(content)
        low, high = self.prose.between or (float("-inf"), float("inf"))
        return isinstance(content, Decimal) and low <= content <= high

    def _usual(self, text: str) -> str:
        for usual, others in self.prose.spellings.items():
            if key_of(text) in map(key_of, others):
                return usual
        return text

    def _union(self, hits: list[Hit]) -> Answer | None:
        def length(chosen: list[Hit]) -> int:
            periods = [p for hit in chosen if isinstance(p := hit.filler.content, Period)]
            return months_covered(periods, self.today) // (
                12 if self.prose.counts == "years" else 1
            )

        possible = [hit for hit in hits if hit.score >= COUNTED / 2]
        counted = [hit for hit in possible if hit.score >= COUNTED] or possible
        if not counted or self.kind is not Kind.NUMBER:
            return None
        score = max(hit.score for hit in counted)
        if length(possible) != length(counted):
            score = min(score, UNSETTLED)
        start, end = counted[0].filler[:2]
        quote = "; ".join(self.flow.raw[hit.filler.start : hit.filler.end] for hit in counted)
        evidence = structs.replace(self.flow.evidence(start, end, "derived"), text=quote)
        return Answer(str(length(counted)), score, start, evidence)


def _merged(group: list[tuple[Hit, Answer]]) -> Answer:
    """One value found in several places: other rules add to the best, repeats of a rule do not."""
    best_hit, best = max(group, key=lambda pair: (pair[1].score, pair[1].doubt is None))
    by_rule: dict[int, float] = {}
    for hit, _ in group:
        for rule, weight in hit.weights.items():
            by_rule[rule] = max(by_rule.get(rule, 0), min(1, weight * hit.filler.fit + hit.boost))
    del by_rule[max(best_hit.weights, key=best_hit.weights.__getitem__)]
    gap = prod(1 - SUPPORT * weight for weight in by_rule.values() if weight >= COUNTED)
    doubt = best.doubt if all(answer.doubt for _, answer in group) else None
    return replace(best, score=max(best.score, 1 - (1 - best.score) * gap), doubt=doubt)


def _written(content: object) -> str:
    if isinstance(content, Decimal):
        exponent = content.as_tuple().exponent
        long = isinstance(exponent, int) and exponent < -4  # Left by a division.
        return format(content.quantize(Decimal("0.01")) if long else content, "f")
    return content.isoformat() if isinstance(content, date) else str(content)
