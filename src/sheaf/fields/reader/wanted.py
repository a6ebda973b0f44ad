"""A template's field as the reader looks for it."""

import re
from functools import cached_property, lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Side, Sort
from sheaf.fields.template import Field, Trait
from sheaf.fields.vocabulary.matcher import concepts_of, meaning_of
from sheaf.fields.vocabulary.meaning import OTHER_CONCEPT, Meaning
from sheaf.fields.vocabulary.meaning import WEAK as WEAK_WORDING
from sheaf.records.value import Kind

WEAK = 0.55  # What one of a field's `weak_labels` is worth.
SAME_WORDS = 0.85  # From here up, the matcher means "this very wording".
NOISE = 0.58  # A looser likeness means nothing for a field whose wordings are all known...
OTHER_THING = 0.2  # ...or this, for one that has only a name and a description.
COMPOUND = 8  # Letters.
REMEMBERED_LABELS = 20_000

_SORTS: dict[str, tuple[Sort, ...]] = {
    "date": ("date",),
    "amount": ("number",),
    "number": ("number",),
    "percent": ("number",),
    "identifier": ("code", "text"),
    "tax_id": ("code",),
    "account": ("code",),
    "company": ("name",),
    "person": ("name",),
    "party": ("name",),
    "email": ("email",),
    "phone": ("phone", "code"),
}
_NUMERIC = ("amount", "number", "percent")
_ISSUER = re.compile(r"(?i)issu(?:ed|er|ing)|letterhead|sent (?:by|it|this)|出具|开具|签发|抬头")


class Wanted:
    def __init__(self, field: Field, extra: tuple[str, ...] = ()) -> None:
        self.field = field
        self.name = field.name
        # A field that names its concepts or labels has said all; the rest are worked out.
        self.spelt_out = bool(field.concepts or field.labels)
        self.meaning = meaning_of(
            "" if field.concepts else field.name,
            "" if field.concepts else field.desc,
            labels=(*field.labels, *(() if field.concepts else field.title.values()), *extra),
            concepts=field.concepts,
            avoid=field.avoid,
        )
        self.shape = self._shape()
        self.sorts = _SORTS.get(self.shape, ("text",))
        self.pattern = re.compile(field.pattern) if field.pattern else None
        self._weak = wordings(field.weak_labels) if field.weak_labels else None
        self._scores: dict[str, float] = {}

    def _shape(self) -> str:
        kind, shape = self.field.kind, self.field.shape or self.meaning.shape
        if kind is Kind.DATE:
            return "date"
        if kind is Kind.NUMBER:
            return shape if shape in _NUMERIC else "number"
        if kind is Kind.IDENTIFIER:
            return shape if shape in ("tax_id", "account", "phone") else "identifier"
        if kind is Kind.LIST or shape in (None, "date", *_NUMERIC):
            return "text"
        return str(shape)

    @property
    def is_choice(self) -> bool:
        return self.field.kind in (Kind.CHOICE, Kind.YESNO) or self.shape == "currency"

    @cached_property
    def side(self) -> Side | None:
        """Which end of a range of dates it asks for."""
        for text in (re.sub(r"[_-]", " ", self.name), self.field.desc):
            starts, ends = words.STARTS.search(text), words.ENDS.search(text)
            if bool(starts) != bool(ends):
                return "start" if starts else "end"
        return None

    @cached_property
    def where(self) -> dict[Trait, float]:
        if self.field.where or self.spelt_out:
            return self.field.where
        concepts = {concept.id for concept in self.meaning.concepts}
        if self.shape in ("company", "party"):
            issues = "seller" in concepts or _ISSUER.search(self.field.desc)
            return {"letterhead": 0.5 if issues else 0.25, "addressee": 0.1 if issues else 0.35}
        if self.shape == "identifier":
            return {"title": 0.35}
        if self.shape == "date":
            return {"title": 0.15}
        return {"largest": 0.1} if "total_amount" in concepts else {}

    def score(self, label: str) -> float:
        """From -1 (a known near-miss) to 1 (its own wording)."""
        score = self._scores.get(label)
        if score is None:
            score = self.meaning.score(label)
            if 0 < score < (NOISE if self.field.concepts else OTHER_THING) or self._is_other(
                label, score
            ):
                score = 0.0
            if self._weak and score < 0.99 and self._weak.score(label) > 0.99:
                score = WEAK
            if len(self._scores) < REMEMBERED_LABELS:
                self._scores[label] = score
        return score

    def _is_other(self, label: str, score: float) -> bool:
        """The label resembles the field, but is a known wording of something else."""
        if not 0 < score < SAME_WORDS or not (theirs := concepts_of(label)):
            return False
        if score <= OTHER_CONCEPT:
            return True
        mine = self.meaning.concepts
        return bool(self.field.concepts) and score != WEAK_WORDING and set(theirs).isdisjoint(mine)


def wordings(labels: tuple[str, ...]) -> Meaning:
    return meaning_of("", labels=labels)


_known: dict[tuple[str, str, tuple[str, ...]], Wanted] = {}


def wanted_for(digest: str, name: str, field: Field, extra: tuple[str, ...] = ()) -> Wanted:
    """Kept from one document to the next, with the scores of the labels that it has met."""
    key = (digest, name, extra)
    if key not in _known:
        if len(_known) > 2000:
            _known.clear()
        _known[key] = Wanted(field, extra)
    return _known[key]


@lru_cache(maxsize=1024)
def any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the longest of the phrases, in any case, also with Chinese spaced out."""

    def source(phrase: str) -> str:
        if words.HAN.search(phrase):
            return " ?".join(map(re.escape, phrase.replace(" ", "")))
        tight = r"[ -]?".join(map(re.escape, phrase.split()))
        return tight + ("(?![a-z])" if phrase[-1:].isalpha() else "")

    longest = sorted(filter(str.strip, phrases), key=len, reverse=True)
    # A long word also counts at the end of a compound, as Rechnung does in Mietrechnung.
    short = [p for p in longest if p[0].isascii() and p[0].isalpha() and len(p) < COMPOUND]
    words_alone = "|".join(map(source, short))
    anywhere = "|".join(source(p) for p in longest if p not in short)
    either = filter(None, (anywhere, words_alone and f"(?<![a-z])(?:{words_alone})"))
    return re.compile("|".join(either) or "(?!)", re.IGNORECASE)
