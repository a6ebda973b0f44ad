"""A template's field as the reader looks for it."""

import re
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import pairwise

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Side, Sort
from sheaf.fields.reader.parts import width
from sheaf.fields.template import Field, Trait
from sheaf.fields.vocabulary.keys import words_of
from sheaf.fields.vocabulary.matcher import concepts_of, find_labels, is_label, meaning_of
from sheaf.fields.vocabulary.meaning import OTHER_CONCEPT, Meaning
from sheaf.fields.vocabulary.meaning import WEAK as WEAK_WORDING
from sheaf.records.value import Kind

WEAK = 0.55  # What one of a field's `weak_labels` is worth.
SAME_WORDS = 0.85  # From here up, the matcher means "this very wording".
# A looser likeness than these is noise: for a field whose wordings are all known, for a party
# (any words may stand near a name), and for a field that has only a name and a description.
LOOSE, LOOSE_NAME, LOOSE_INFERRED = 0.42, 0.58, 0.2
OWN_WORDS = 0.3
HOLDS_NAME = 0.9  # A label that is the field's name with more words around it.
HOLDS_WORDING = 0.6
LAST_RESORT = 0.22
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
_PERSON = re.compile(
    r"(?i)^(?:the |name of the |full name of the )?(?:person|employee|clerk|individual)\b|姓名|的人$|人员$"
)
_COMPANY = re.compile(r"(?i)company|business|organi[sz]ation|单位|公司|企业")
_ISSUER = re.compile(r"(?i)issu(?:ed|er|ing)|letterhead|sent (?:by|it|this)|出具|开具|签发|抬头")


class Wanted:
    def __init__(self, field: Field, extra: tuple[str, ...] = ()) -> None:
        self.field = field
        self.name = field.name
        # A field that names its concepts or labels has said all; the rest are worked out.
        self.spelt_out = bool(field.concepts or field.labels)
        self.meaning = self._meaning((*field.labels, *extra))
        self.shape = self._shape()
        self.sorts = _SORTS.get(self.shape, ("text",))
        self.pattern = re.compile(field.pattern) if field.pattern else None
        self._weak = wordings(field.weak_labels) if field.weak_labels else None
        self._noise = LOOSE_NAME if self.sorts == ("name",) else LOOSE
        self._noise = self._noise if field.concepts else LOOSE_INFERRED
        self._scores: dict[str, float] = {}

    def _meaning(self, labels: tuple[str, ...]) -> Meaning:
        field = self.field
        if field.concepts:
            return meaning_of("", labels=labels, concepts=field.concepts, avoid=field.avoid)
        labels += tuple(field.title.values())
        meaning = meaning_of(field.name, field.desc, labels=labels, avoid=field.avoid)
        people = [concept.id for concept in meaning.concepts if concept.shape == "person"]
        if (
            self._is_a_person and people
        ):  # "Buyer" is a company in one office and a clerk in another.
            return meaning_of(field.name, labels=labels, concepts=people, avoid=field.avoid)
        return meaning

    @property
    def _we_buy(self) -> bool:
        return bool(
            re.search(
                r"(?i)\b(?:buy|order)\w* from|\bsent to|向.{0,4}(?:采购|订货)", self.field.desc
            )
        )

    @property
    def _is_a_person(self) -> bool:
        return bool(_PERSON.search(self.field.desc)) and not _COMPANY.search(self.field.desc)

    def _shape(self) -> str:
        kind, shape = self.field.kind, self.field.shape or self.meaning.shape
        if not self.field.shape and shape in (None, "party") and self._is_a_person:
            shape = "person"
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
            issues = _ISSUER.search(self.field.desc) or ("seller" in concepts and not self._we_buy)
            return {"letterhead": 0.5 if issues else 0.25, "addressee": 0.1 if issues else 0.35}
        if self.shape == "person":
            return {"signature": 0.2}
        if self.shape == "identifier":
            return {"title": 0.35}
        if self.shape == "date":
            return {"title": 0.15}
        return {"largest": 0.15} if "total_amount" in concepts else {}

    def score(self, label: str) -> float:
        """From -1 (a known near-miss) to 1 (its own wording)."""
        score = self._scores.get(label)
        if score is None:
            score = self.meaning.score(label)
            if 0 < score < self._noise or self._is_other(label, score):
                score = 0.0
            if not score and not is_label(label):
                score = self._by_parts(label)
            if self._weak and score < 0.99 and self._weak.score(label) > 0.99:
                score = WEAK
            elif not self.field.concepts:
                score = self._with_own_words(label, score)
            if len(self._scores) < REMEMBERED_LABELS:
                self._scores[label] = score
        return score

    @cached_property
    def _own_pieces(self) -> tuple[set[str], set[str]]:
        return _pieces(self.name), _pieces(f"{self.name} {self.field.desc}")

    def _with_own_words(self, label: str, score: float) -> float:
        """Of two labels with one meaning, the one in the user's own words is the one meant."""
        (name, all_words), pieces = self._own_pieces, _pieces(label)
        if not pieces or score >= 1:
            return score
        if score < 0:
            # "Total net value" is no total with tax, but where nothing else is, it is the total.
            return LAST_RESORT if self.shape == "amount" and "total" in name & pieces else score
        if name and name <= pieces and not is_label(label):
            score = max(score, HOLDS_NAME * (len(name) / len(pieces)) ** 0.15)
        if score < 0.3:
            return score
        return score * (1 - OWN_WORDS / 3) + OWN_WORDS * len(pieces & all_words) / len(pieces)

    def _by_parts(self, label: str) -> float:
        """An unknown label that holds a known wording, as "Add VAT at" does, and no other."""
        parts = [label[start:end] for start, end in find_labels(label)] if width(label) < 40 else []
        scores = [self.meaning.score(part) for part in parts]
        if not scores or min(scores) < WEAK_WORDING or self.sorts == ("name",):
            return 0.0
        return HOLDS_WORDING * max(scores)

    @cached_property
    def form(self) -> re.Pattern[str] | None:
        """What values of this kind look like, where the vocabulary knows."""
        known = _forms()
        return next(
            (re.compile(known[c.id]) for c in self.meaning.concepts[:1] if c.id in known), None
        )

    @cached_property
    def unit(self) -> str | None:
        return (
            unit_in(f"{self.name.replace('_', ' ')} {self.field.desc}")
            if self.shape == "number"
            else None
        )

    def _is_other(self, label: str, score: float) -> bool:
        """The label resembles the field, but is a known wording of something else."""
        if not 0 < score < SAME_WORDS or not (theirs := concepts_of(label)):
            return False
        if score <= OTHER_CONCEPT:
            return True
        mine = self.meaning.concepts
        return bool(self.field.concepts) and score != WEAK_WORDING and set(theirs).isdisjoint(mine)


@cache
def _forms() -> dict[str, str]:
    text = files("sheaf.fields.reader").joinpath("forms.txt").read_text(encoding="utf-8")
    lines = (line.split(" = ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {concept: pattern for concepts, pattern in lines for concept in concepts.split()}


def unit_in(text: str) -> str | None:
    found = words.UNITS.search(text)
    return found.lastgroup if found else None


def _pieces(text: str) -> set[str]:
    """Words, and pairs of Chinese characters."""
    pieces: set[str] = set()
    for word in words_of(text):
        chinese = len(word) > 1 and words.HAN.match(word)
        pieces.update(map("".join, pairwise(word)) if chinese else (word.removesuffix("s"),))
    return pieces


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
