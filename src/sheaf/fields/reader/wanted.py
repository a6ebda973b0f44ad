"""A template's field as the reader looks for it."""

import re
from functools import cached_property, partial
from itertools import pairwise

from sheaf.fields.reader import implied, words
from sheaf.fields.reader.candidates import Sort
from sheaf.fields.reader.gist import Gist
from sheaf.fields.reader.parts import width
from sheaf.fields.template import Field
from sheaf.fields.vocabulary.keys import words_of
from sheaf.fields.vocabulary.matcher import concepts_of, find_labels, is_label, meaning_of
from sheaf.fields.vocabulary.meaning import (
    COMPOSED,
    CONCEPT,
    OPPOSED,
    OTHER_CONCEPT,
    Meaning,
    Signal,
)
from sheaf.fields.vocabulary.meaning import WEAK as WEAK_WORDING
from sheaf.fields.vocabulary.terms import lexicon, shape_of, terms_of
from sheaf.records.value import Kind

WEAK = 0.55  # What one of a field's `weak_labels` is worth.
SAME_WORDS = 0.85  # From here up, the matcher means "this very wording".
# A looser likeness than these is noise: for a field whose wordings are all known, for a party
# (any words may stand near a name), and for a field that has only a name and a description.
LOOSE, LOOSE_NAME, LOOSE_INFERRED = 0.42, 0.58, 0.2
OWN_WORDS = 0.3
HOLDS_NAME = 0.9  # A label that is the field's name with more words around it.
HOLDS_WORDING = 0.6
AS_ISSUED = 0.85  # A wording of "date of issue", for any document's own date.
LAST_RESORT = 0.22
REMEMBERED_LABELS = 20_000

_OF_A_DATE = re.compile(r"(?i)(?:\w+ )?(\w{4,}) (?:vom|du|dated|van|de fecha)")  # "Auftrag vom"
_EARLIER = re.compile(r"(?i)(?:your )?(?:previous|prior|last(?! da[yt]| name| work)) |上[期次月年]")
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


class Wanted:
    def __init__(
        self, field: Field, extra: tuple[str, ...] = (), signal: Signal | None = None
    ) -> None:
        self.field = field
        self.name = field.name
        # A field that names its concepts or labels has said all; the rest are worked out.
        self.spelt_out = bool(field.concepts or field.labels)
        self.meaning = _meaning(field, (*field.labels, *extra), None if self.spelt_out else signal)
        self.shape = implied.shape_of(field, self.meaning)
        self.side = implied.side_of(field)
        self.form = implied.form_of(self.meaning)
        self.unit = implied.unit_of(field) if self.shape == "number" else None
        self.where = field.where
        if not (field.where or self.spelt_out):
            self.where = implied.places_of(field, self.shape, self.meaning)
        self._dated = not self.spelt_out and implied.is_own_date(field, self.meaning)
        self.gist = None if self.spelt_out else Gist(field, self.meaning)
        self.sorts = _SORTS.get(self.shape, ("text",))
        self.pattern = re.compile(field.pattern) if field.pattern else None
        self._weak = wordings(field.weak_labels) if field.weak_labels else None
        self._noise = LOOSE_NAME if self.sorts == ("name",) else LOOSE
        self._noise = self._noise if field.concepts else LOOSE_INFERRED
        self._scores: dict[str, float] = {}

    @property
    def is_choice(self) -> bool:
        return self.field.kind in (Kind.CHOICE, Kind.YESNO) or self.shape == "currency"

    def score(self, label: str) -> float:
        """From -1 (a known near-miss) to 1 (its own wording)."""
        score = self._scores.get(label)
        if score is None:
            score = self.meaning.score(label)
            if (
                self.shape == "date"
                and not is_label(label)
                and (thing := _OF_A_DATE.fullmatch(label))
            ):
                score = self.meaning.score(f"{thing[1]} date") or score
            if 0 < score < SAME_WORDS and not is_label(label):
                score = self._discounted(label, score)
            if 0 < score < self._noise or self._is_other(label, score):
                score = 0.0
            if self.side and words.SIDES[self.side].fullmatch(label):
                score = max(score, WEAK)
            if self._dated:
                score = (
                    max(score, AS_ISSUED * meaning_of("", concepts=["issue_date"]).score(label))
                    if score > -0.5
                    else score
                )
            if OPPOSED <= score <= 0 and not is_label(label):
                score = self._by_parts(label) or score
            if score > 0 and _EARLIER.match(label) and self._is_of_now(label):
                score = OPPOSED
            if self._weak and score < 0.99 and self._weak.score(label) > 0.99:
                score = WEAK
            elif not self.field.concepts:
                score = self._with_own_words(label, score)
            if len(self._scores) < REMEMBERED_LABELS:
                self._scores[label] = score
        return score

    def _is_of_now(self, label: str) -> bool:
        """Neither the field nor a known wording explains the label's "last" or "previous"."""
        said = terms_of(" ".join((self.name, self.field.desc, *self.field.labels)))
        return not is_label(label) and "previous" not in said and "current" not in said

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
        if self.gist and self.gist.says(label):
            score = max(score, WEAK)
        if name and name <= pieces and not is_label(label):
            score = max(score, HOLDS_NAME * (len(name) / len(pieces)) ** 0.15)
        if score < 0.3:
            return score
        return score * (1 - OWN_WORDS / 3) + OWN_WORDS * len(pieces & all_words) / len(pieces)

    def _discounted(self, label: str, score: float) -> float:
        """For a likeness that rests on "No." alone, or that confuses a thing with its cost."""
        if all(term in lexicon().shapes for term in terms_of(label)) and len(label.split()) > 1:
            return score / 2
        costs = self.shape == "number" and shape_of(label) == "amount"
        return (
            score / 2
            if costs or (max(map(len, label.split()), default=0) < 3 and label.isascii())
            else score
        )

    def _by_parts(self, label: str) -> float:
        """An unknown label that holds a known wording, as "Add VAT at" does, and no other."""
        parts = [label[start:end] for start, end in find_labels(label)] if width(label) < 40 else []
        scores = [self.meaning.score(part) for part in parts]
        # Beside an amount's own wording, neutral words ("for the job") do no harm.
        opens = scores and scores[0] >= SAME_WORDS and label.startswith(parts[0])
        least = 0 if self.shape == "amount" and opens else WEAK_WORDING
        if not scores or min(scores) < least or self.sorts == ("name",):
            return 0.0
        return HOLDS_WORDING * max(scores)

    def _is_other(self, label: str, score: float) -> bool:
        """The label resembles the field, but is a known wording of something else."""
        if not 0 < score < SAME_WORDS or not (theirs := concepts_of(label)):
            return False
        if score <= OTHER_CONCEPT:
            return True
        mine = self.meaning.concepts
        if self.field.required and score >= COMPOSED * CONCEPT - 0.01:
            return False  # The very same terms, and the field must be somewhere.
        return bool(self.field.concepts) and score != WEAK_WORDING and set(theirs).isdisjoint(mine)


def _meaning(field: Field, labels: tuple[str, ...], signal: Signal | None) -> Meaning:
    if field.concepts:
        return meaning_of("", labels=labels, concepts=field.concepts, avoid=field.avoid)
    labels, shapes = (*labels, *field.title.values()), implied.shapes_for(field)
    said = f"{field.name.replace('_', ' ')}: {field.desc}"
    opinion = None if signal is None else lambda _, label: signal(said, label)
    infer = partial(
        meaning_of, field.name, field.desc, labels=labels, avoid=field.avoid, signal=opinion
    )
    meaning = infer(shapes=shapes)
    if "company" not in shapes and any(concept.shape == "person" for concept in meaning.concepts):
        # "Buyer" is a company in one office and a clerk in another.
        return infer(shapes=["person"])
    return meaning


def _pieces(text: str) -> set[str]:
    """Words, and pairs of Chinese characters."""
    pieces: set[str] = set()
    for word in words_of(text):
        chinese = len(word) > 1 and words.HAN.match(word)
        pieces.update(map("".join, pairwise(word)) if chinese else (word.removesuffix("s"),))
    return pieces


def wordings(labels: tuple[str, ...]) -> Meaning:
    return meaning_of("", labels=labels)


_known: dict[tuple[str, str, tuple[str, ...], Signal | None], Wanted] = {}


def wanted_for(
    digest: str, name: str, field: Field, extra: tuple[str, ...] = (), signal: Signal | None = None
) -> Wanted:
    """Kept from one document to the next, with the scores of the labels that it has met."""
    key = (digest, name, extra, signal)
    if key not in _known:
        if len(_known) > 2000:
            _known.clear()
        _known[key] = Wanted(field, extra, signal)
    return _known[key]
