"""Apply a field's rules to the running text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from sheaf.fields.prose.flow import LONGEST_LEAD, Flow, same_row
from sheaf.fields.prose.patterns import Pattern
from sheaf.fields.prose.sections import sections_of
from sheaf.fields.prose.slots import SPACED_OUT, Filler, fillers, person_fit
from sheaf.fields.prose.spec import Prose, Rule, Sections
from sheaf.records.dates import Order, find_dates, order_of

LOOK_BACK = 700  # Characters before a slot in which its pattern may start.
LONGEST_SENTENCE = 1500  # Characters either side of a match in which `also` and `unless` look.

_MONTH_DAY = re.compile(r"[A-Z][a-z]+ \d\d?, \d{4}|[A-Z]{2} \d{5}\b")  # Or a US address.
_DAY_MONTH = re.compile(r"\b\d\d? [A-Z][a-z]+ \d{4}")
_TEXT_ENDS = re.compile(r"[,;]|\.?$", re.MULTILINE)


@dataclass
class Hit:
    """One place in the text that a field's rules point at."""

    filler: Filler
    weights: dict[int, float] = field(default_factory=dict)  # By the rule that found it.
    boost: float = 0.0
    cited: tuple[int, int] | None = None  # More than the value itself, such as its sentence.

    @property
    def score(self) -> float:
        return max(self.weights.values()) * self.filler.fit + self.boost


class Finder:
    """One document, with whatever has been found in it so far."""

    def __init__(self, flow: Flow, sections: Sections) -> None:
        self.flow = flow
        self._sections = sections
        self._fillers: dict[tuple[str, int], list[Filler]] = {}

    def hits(self, prose: Prose, only: list[tuple[int, int]] | None = None) -> list[Hit]:
        found: dict[tuple[int, object], Hit] = {}
        sentences = self.flow.mentioning(prose.mentions) if only is None else only
        for number, rule in enumerate(prose.rules):
            for source in () if rule.adjusts else rule.pattern:
                pattern = prose.compiled(source)
                for filler in self._matches(pattern, rule, sentences):
                    if not self._allows(prose, rule, filler, prose.unless):
                        continue
                    cited = None if pattern.slot else self._sentence(filler)
                    if rule.absent or rule.gives is not None or pattern.slot is None:
                        filler = filler._replace(
                            content=None if rule.absent else rule.gives or "yes"
                        )
                    hit = found.setdefault((filler.start, filler.content), Hit(filler, cited=cited))
                    hit.weights[number] = rule.weight
        for hit in found.values():
            self._adjust(hit, prose)
        return sorted(found.values(), key=lambda hit: hit.filler.start)

    def section_at(self, offset: int) -> str:
        return self._section_of_line[self.flow.index_at(offset)]

    @cached_property
    def _section_of_line(self) -> list[str]:
        return sections_of(self.flow, self._sections)

    @cached_property
    def month_first(self) -> bool:
        """A writer of "May 4" probably means that by 5/4, which is a guess and no proof."""
        text = self.flow.text
        return len(_MONTH_DAY.findall(text)) > len(_DAY_MONTH.findall(text))

    @cached_property
    def _order(self) -> Order | None:
        return order_of(find_dates(" ; ".join(re.findall(r"\d+[/-]\d+[/-]\d+", self.flow.text))))

    def _matches(
        self, pattern: Pattern, rule: Rule, sentences: list[tuple[int, int]]
    ) -> Iterator[Filler]:
        stop = rule.first or len(self.flow.text)
        for start, end in sentences:
            if start >= stop:
                break
            if pattern.slot == "text":
                yield from self._free_text(pattern, start, end)
            elif pattern.slot:
                for filler in self._in_sentence(pattern.slot, start, end):
                    if filler.start < stop and self._fits(pattern, filler):
                        yield filler
            elif pattern.after:
                yield from self._phrases(pattern.after, start, end)

    def _phrases(self, phrase: re.Pattern[str], start: int, end: int) -> Iterator[Filler]:
        """A short line may be a value whose label, where the phrase starts, is beside it."""
        text = self.flow.text
        found = [match.span() for match in phrase.finditer(text, start, end) if match[0].strip()]
        if not found and end - start <= LONGEST_LEAD:
            for lead in self.flow.leads(start):
                match = phrase.search(lead + text[start:end])
                if match and match.start() < len(lead) < match.end():
                    found = [(start, end)]
        return (Filler(first, last, None) for first, last in found)

    def _in_sentence(self, slot: str, start: int, end: int) -> list[Filler]:
        if (slot, start) not in self._fillers:
            found = []
            for filler in fillers(slot, self.flow.text[start:end], self._order):
                if isinstance(filler.content, date) and filler.other and self.month_first:
                    filler = filler._replace(content=filler.other, other=filler.content)
                first, last = start + filler.start, start + filler.end
                printed = filler.content == self.flow.text[first:last] and slot != "phone"
                content = self.flow.raw[first:last] if printed else filler.content
                spaced = slot == "person" and SPACED_OUT.fullmatch(str(content))
                if spaced and content == self.flow.line_at(first).line.text:
                    content = self.flow.closed_up(first)
                    filler = filler._replace(fit=person_fit(content))
                found.append(filler._replace(start=first, end=last, content=content))
            self._fillers[slot, start] = found
        return self._fillers[slot, start]

    def _free_text(self, pattern: Pattern, start: int, end: int) -> Iterator[Filler]:
        """From the words before the slot up to the words after it, or else the clause's end."""
        text = self.flow.text
        opening = pattern.opening.search(text, start, end) if pattern.opening else None
        leads = self.flow.leads(start) if end - start <= LONGEST_LEAD else ()
        if pattern.before and not opening and not any(map(pattern.before.search, leads)):
            return
        first = opening.end() if opening else start
        if closing := (pattern.after or _TEXT_ENDS).search(text, first, end):
            value = self.flow.raw[first : closing.start()]
            if stripped := value.strip(' :："“”'):
                first += value.index(stripped)
                yield Filler(first, first + len(stripped), stripped)

    def _fits(self, pattern: Pattern, filler: Filler) -> bool:
        text, before = self.flow.text, pattern.before
        if pattern.after and not pattern.after.match(text, filler.end):
            return False
        if before is None or before.search(text, max(0, filler.start - LOOK_BACK), filler.start):
            return True
        return any(before.search(lead) for lead in self.flow.leads(filler.start))

    def _sentence(self, filler: Filler) -> tuple[int, int]:
        start, end = self.flow.sentence_at(filler.start, filler.end)
        return max(start, filler.start - LONGEST_SENTENCE), min(end, filler.end + LONGEST_SENTENCE)

    def _allows(self, prose: Prose, rule: Rule, filler: Filler, unless: tuple[str, ...]) -> bool:
        shape = prose.compiled(rule.value).after if rule.value else None
        if shape and not shape.fullmatch(self.flow.text[filler.start : filler.end]):
            return False
        if rule.large and not self.flow.is_large(filler.start):
            return False
        if rule.sections or rule.not_in:
            section = self.section_at(filler.start)
            if section in rule.not_in or (rule.sections and section not in rule.sections):
                return False
        if not (rule.also or rule.unless or unless):
            return True
        sentence = self._surroundings(filler)

        def holds(source: str) -> bool:
            pattern = prose.compiled(source)
            if pattern.slot and pattern.slot != "text":
                return any(fillers(pattern.slot, line, None) for line in sentence.split("\n"))
            return bool(pattern.after and pattern.after.search(sentence))

        return all(map(holds, rule.also)) and not any(map(holds, (*rule.unless, *unless)))

    def _surroundings(self, filler: Filler) -> str:
        """The sentence; for a value alone in its line or cell, the rest of its row too."""
        start, end = self._sentence(filler)
        sentence = self.flow.text[start:end]
        if filler.content is None or len(sentence) > filler.end - filler.start + 4:
            return sentence
        placed = self.flow.line_at(filler.start)
        row = [line for line in placed.page.lines if same_row(line.box, placed.box)]
        return "\n".join(line.text for line in row)

    def _adjust(self, hit: Hit, prose: Prose) -> None:
        divided = False
        for rule in prose.rules:
            filler = hit.filler
            if not rule.adjusts or filler.start >= (rule.first or filler.end):
                continue
            patterns = map(prose.compiled, rule.pattern)
            if any(self._touches(p, filler) for p in patterns) and self._allows(
                prose, rule, filler, ()
            ):
                hit.boost += rule.boost or 0.0
                if rule.divide and not divided and isinstance(filler.content, Decimal):
                    hit.filler = filler._replace(content=filler.content / Decimal(str(rule.divide)))
                    divided = True

    def _touches(self, pattern: Pattern, filler: Filler) -> bool:
        """In an adjusting rule, any slot stands for the value that was found."""
        if pattern.slot:
            return self._fits(pattern, filler)
        return bool(pattern.after and pattern.after.search(self.flow.text, *self._sentence(filler)))
