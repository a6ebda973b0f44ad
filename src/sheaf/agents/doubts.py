"""Which fields a model is asked for, and which passages it is shown for them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from sheaf.agents.passages import Passages
from sheaf.documents.model import Document
from sheaf.fields.pagetext import letters
from sheaf.fields.spellings import USUAL, readings
from sheaf.fields.template import Field, Template
from sheaf.fields.vocabulary.matcher import meaning_of
from sheaf.fields.vocabulary.meaning import Meaning
from sheaf.records.record import Record
from sheaf.records.value import Kind, Value

SURE = 0.93  # The reader's confidence. Below it, a second opinion is worth its tokens.
ITS_LABEL = 0.7
# The page itself leaves these open, and a model that is sent the same letters cannot mend a digit.
BEYOND_A_MODEL = ("reader.ambiguous_date", "reader.ambiguous_number", "prose.two_readings")
MISREAD = "reader.check_digit"

# Tokens of passages for one field: a label and its look-alikes; most of a page, when the reader
# has no idea where it is; or a few clauses.
FORM_TOKENS, SEARCH_TOKENS, PROSE_TOKENS = 110, 600, 900
FORM_REACH, PROSE_REACH = 1, 2  # Rows on each side of a promising one.
# What makes a row promising, beside the words that it shares with the field (0 to 1).
HOLDS_A_READING = 1.5  # The reader's own value, or a runner-up.
HOLDS_ITS_KIND = 0.3  # Some date, for a date.
UNEXPLAINED = 0.2  # Nothing was read from it, so it may hold what is missing under strange words.
EXPLAINED = -0.6
EARLY = 0.1  # At the top, falling to nothing at the end.


def doubtful_fields(
    record: Record, template: Template, document: Document, *, empty_too: bool, sees: bool
) -> list[Field]:
    """Those that are flagged or barely passed, and empty ones that the reader may have missed."""

    def in_doubt(field: Field, value: Value) -> bool:
        if value.edited or (value.evidence and value.evidence.method in ("exact", "person")):
            return False
        if value.flag is not None:
            return value.flag.code not in BEYOND_A_MODEL and (sees or value.flag.code != MISREAD)
        if value.data not in (None, []):
            return not value.checked and (value.confidence or 1) < SURE and not _in_prose(field)
        known = field.concepts or field.prose or field.exact or field.derive
        return empty_too or not known or _has_unread_label(field, record, document)

    fields = record.fields
    return [f for f in template.fields if f.name in fields and in_doubt(f, fields[f.name])]


def _has_unread_label(field: Field, record: Record, document: Document) -> bool:
    """The page has "its label: something", and no field was read from that something."""
    meaning = meaning_for(field)
    read = [value.evidence.text for value in record.fields.values() if value.evidence]
    for line in document.pages[0].lines if document.pages and not field.prose else ():
        label, _, rest = line.text.replace("：", ":").partition(":")
        unread = letters(rest) and not any(text in line.text for text in read)
        if unread and meaning.score(label) >= ITS_LABEL:
            return True
    return False


def meaning_for(field: Field) -> Meaning:
    return meaning_of(
        field.name, field.desc, labels=field.labels, concepts=field.concepts, avoid=field.avoid
    )


def doubtful_items(record: Record, template: Template, document: Document) -> bool:
    """None were read, or they do not add up. A faint letter is no clearer to a model."""
    values = [value for item in record.items for value in item.values()]
    if not template.items or any(v.evidence and v.evidence.method == "exact" for v in values):
        return False
    if not record.items:
        strange = not any(column.concepts for column in template.items)
        return strange or any(page.tables for page in document.pages)
    return any(value.flag and value.flag.code.startswith("check.") for value in values)


class Chooser:
    def __init__(self, passages: Passages, record: Record) -> None:
        self._passages = passages
        self._record = record

    @cached_property
    def _explained(self) -> set[int]:
        """Rows that hold a line item, or nothing but one sure value and its label."""
        passages, record = self._passages, self._record
        sure = [value for value in record.fields.values() if value.flag is None]
        rows = {i for i in self._rows_of(sure) if passages.rows[i].text.count(" | ") < 2}
        return rows | self._rows_of(value for item in record.items for value in item.values())

    def _rows_of(self, values: Iterable[Value]) -> set[int]:
        return {row for value in values for row in self._passages.cited(value.evidence)}

    def rows_for(self, fields: Sequence[Field], most_tokens: int) -> set[int]:
        wishes = [self._wish(field) for field in fields]
        chosen: set[int] = set()
        for field, wish in zip(fields, wishes, strict=True):
            tokens = wish * min(most_tokens, sum(wishes)) // sum(wishes)
            reach = PROSE_REACH if _in_prose(field) else FORM_REACH
            chosen = self._passages.best(self._scores(field), tokens, reach, chosen)
        return chosen

    def _wish(self, field: Field) -> int:
        if _in_prose(field):
            return PROSE_TOKENS
        value = self._record.fields[field.name]
        has_a_lead = value.data is not None or value.alternatives or field.concepts
        return FORM_TOKENS if has_a_lead else SEARCH_TOKENS

    def _scores(self, field: Field) -> list[float]:
        passages, value = self._passages, self._record.fields[field.name]
        meaning = meaning_for(field)
        about = [field.name, field.desc, *field.title.values(), *field.options, *meaning.wordings]
        cited = [value.evidence, *(other.evidence for other in value.alternatives)]
        own = {row for evidence in cited for row in passages.cited(evidence)}
        scores = passages.relevance(" ".join(about))
        for index, row in enumerate(passages.rows):
            scores[index] += EARLY * (1 - index / len(scores))
            if index in own:
                scores[index] += HOLDS_A_READING
            elif not _in_prose(field):
                scores[index] += EXPLAINED if index in self._explained else UNEXPLAINED
                if field.kind in USUAL and any(readings(row.text, USUAL[field.kind][0])):
                    scores[index] += HOLDS_ITS_KIND
        return scores


def _in_prose(field: Field) -> bool:
    return field.prose is not None or field.kind is Kind.YESNO
