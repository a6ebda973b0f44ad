"""Which fields a model is asked for, and which passages it is shown for them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from sheaf.agents.passages import Passages
from sheaf.fields.spellings import USUAL, readings
from sheaf.fields.template import Field, Template
from sheaf.fields.vocabulary.matcher import meaning_of
from sheaf.records.record import Record
from sheaf.records.value import Kind, Value

# Tokens of passages for one field: a label and its look-alikes, or a few clauses.
FORM_TOKENS, PROSE_TOKENS = 130, 900
FORM_REACH, PROSE_REACH = 1, 2  # Rows on each side of a promising one.
# What makes a row promising, beside the words that it shares with the field (0 to 1).
HOLDS_A_READING = 1.5  # The reader's own value, or a runner-up.
HOLDS_ITS_KIND = 0.3  # Some date, for a date.
UNEXPLAINED = 0.2  # Nothing was read from it, so it may hold what is missing under strange words.
EXPLAINED = -0.6
EARLY = 0.1  # At the top, falling to nothing at the end.


def doubtful_fields(record: Record, template: Template, *, empty_too: bool) -> list[Field]:
    """Flagged fields, and empty ones of which the reader knows no more than a description."""

    def in_doubt(field: Field, value: Value) -> bool:
        settled = value.evidence is not None and value.evidence.method in ("exact", "person")
        if settled or value.edited:
            return False
        known = field.concepts or field.prose or field.exact or field.derive
        return value.flag is not None or (value.data in (None, []) and (empty_too or not known))

    fields = record.fields
    return [f for f in template.fields if f.name in fields and in_doubt(f, fields[f.name])]


def doubtful_items(record: Record, template: Template, has_tables: bool) -> bool:
    values = [value for item in record.items for value in item.values()]
    if any(value.evidence and value.evidence.method == "exact" for value in values):
        return False
    strange = not any(column.concepts for column in template.items)
    missing = not record.items and (has_tables or strange)
    return bool(template.items) and (missing or any(value.flag for value in values))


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
        wishes = [PROSE_TOKENS if _in_prose(field) else FORM_TOKENS for field in fields]
        chosen: set[int] = set()
        for field, wish in zip(fields, wishes, strict=True):
            tokens = wish * min(most_tokens, sum(wishes)) // sum(wishes)
            reach = PROSE_REACH if _in_prose(field) else FORM_REACH
            chosen |= self._passages.best(self._scores(field), tokens, reach)
        return chosen

    def _scores(self, field: Field) -> list[float]:
        passages, value = self._passages, self._record.fields[field.name]
        meaning = meaning_of(field.name, field.desc, labels=field.labels, concepts=field.concepts)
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
