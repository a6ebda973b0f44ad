"""How much the words around a value share with a field's description, in whatever order.

It is what is left when no wording matches: "You presently pay $1,925" for "rent paid now".
"""

import re
from collections import Counter
from functools import lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate
from sheaf.fields.template import Field
from sheaf.fields.vocabulary.meaning import Meaning
from sheaf.fields.vocabulary.terms import KIN_CREDIT, Terms, lexicon, terms_of, weight

MOST = 0.62  # What a perfect gist is worth: about as much as a weak wording.
HALF_WAY = 1.0  # The shared weight that gives half of that.
DESCRIBED, TYPICAL = 0.7, 0.6  # A term of the description, or of the concept; the name's count 1.
TYPICAL_SHARE = 0.12  # Of a concept's wordings.
ELSEWHERE = 0.4  # In the same sentence, but nearer to another value.
CONTRARY = -0.3  # "Existing" where the field says "new".
REACH = 160  # Characters.

_SENTENCE_END = re.compile(r"[。；;！？]|(?<=[a-z\d)])[.!?] (?=[A-Z])")
_BREAK = re.compile(r"\d|[，]|, (?=and|but|which)| and ")
_PER = re.compile(r"^(?:an? |each |/ ?)(day|night|month|year)")
_FROM = re.compile(r"(?i)(?:\bfrom|[由从]) ?$")
_TO = re.compile(r"(?i)(?:\bfrom|[由从]) ?\S{1,14}(?: \w+)? ?(?:to|[至到为]|调整[至到为]) ?$")


class Gist:
    def __init__(self, field: Field, meaning: Meaning) -> None:
        heads = lexicon().shapes
        self._said = dict.fromkeys(terms_of(field.desc), DESCRIBED) | dict.fromkeys(
            terms_of(field.name), 1.0
        )
        self._meant = terms_of(f"{field.name} {words.NEGATION.split(field.desc)[0]}")
        typical: dict[str, float] = {}
        for concept in meaning.concepts:
            counts = Counter(term for wording in concept.wordings for term in terms_of(wording))
            least = max(2, TYPICAL_SHARE * len(concept.wordings))
            typical |= {term: TYPICAL for term, count in counts.items() if count >= least}
        self._worth = {
            t: w * weight(t) for t, w in (typical | self._said).items() if t not in heads
        }
        named = terms_of(field.name) - heads.keys()
        self._contrary = (
            frozenset(r for t in named for r in lexicon().rivals.get(t, ())) - self._said.keys()
        )

    def says(self, label: str) -> bool:
        """Whether the description has every idea of the label, or of one side of its slash."""
        halves = (terms_of(half) for half in label.split("/"))
        return any(terms - lexicon().shapes.keys() and terms <= self._meant for terms in halves)

    def worth(self, c: Candidate) -> float:
        near, far = _around(c)
        kin = lexicon().kin
        shared = 0.0
        for term, worth in self._worth.items():
            if term in near:
                shared += worth
            elif not near.isdisjoint(kin.get(term, ())):
                shared += worth * KIN_CREDIT
            elif term in far:
                shared += worth * ELSEWHERE
        contrary = not self._contrary.isdisjoint(near) and not any(
            rival in near and rival in self._said
            for term in self._contrary & near
            for rival in lexicon().rivals[term]
        )
        return MOST * shared / (shared + HALF_WAY) + CONTRARY * contrary


def _around(c: Candidate) -> tuple[Terms, Terms]:
    labels = (
        tie.label
        for tie in c.ties.all
        if tie.way in ("left", "above", "row", "column", "pair") and tie.strength >= 0.5
    )
    text, part = c.spot.text, c.part
    before = text[max(part.start, c.start - REACH) : c.start]
    after = text[c.end : min(part.end, c.end + REACH)]
    return _terms(" ".join((part.label, *(labels if c.whole else ()))), before, after)


@lru_cache(maxsize=4096)
def _terms(labels: str, before: str, after: str) -> tuple[Terms, Terms]:
    before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    # In Chinese the verb follows its date, and often its place.
    tail = (
        re.sub(r"^[上下]午\d+[时点:：]\d*分?", "", after)
        if words.HAN.search(after)
        else _PER.sub(r"per \1", " ".join(after.split()[:4]))
    )
    near = terms_of(f"{labels} {_BREAK.split(before)[-1]}") | terms_of(_BREAK.split(f" {tail}")[0])
    if _TO.search(before):
        near |= {"new", "end"} | terms_of(before)
    elif _FROM.search(before):
        near |= {"current", "previous", "start"}
    return near, terms_of(f"{before} {after}")
