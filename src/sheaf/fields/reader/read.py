"""Read a template's fields from a document."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as changed
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.reader import words
from sheaf.fields.reader.assign import Assignment
from sheaf.fields.reader.candidates import Candidates, key_of
from sheaf.fields.reader.choices import rank_currencies, rank_options
from sheaf.fields.reader.confidence import Signs, signs_of
from sheaf.fields.reader.entries import form_page
from sheaf.fields.reader.items.read import ItemReader, Items
from sheaf.fields.reader.items.totals import in_place_of_items
from sheaf.fields.reader.kinds import (
    FIRM_LABEL,
    doubt_of_kind,
    is_exempt,
    marks_in_prose,
    other_kind,
    with_signs,
)
from sheaf.fields.reader.marks import habits_of
from sheaf.fields.reader.parts import LONGEST_LABEL, width
from sheaf.fields.reader.ranking import Ranked, rank
from sheaf.fields.reader.sheet import Sheet
from sheaf.fields.reader.spots import join_wrapped, spots_of
from sheaf.fields.reader.sums import weigh_checks
from sheaf.fields.reader.traits import Traits
from sheaf.fields.reader.values import against_the_calendar, value_of
from sheaf.fields.reader.wanted import Wanted, wanted_for
from sheaf.fields.template import ITEM, Template
from sheaf.fields.vocabulary.meaning import COMPOSED, Signal
from sheaf.records.record import Fields, Record, Status
from sheaf.records.value import Kind, Value

KNOWN = 5.0  # The score of a value that a higher rung gave: nothing outranks it.


def read_fields(
    document: Document,
    template: Template,
    *,
    today: date,
    known: Fields | None = None,
    wordings: Mapping[str, Sequence[str]] | None = None,
    set_aside: bool = True,
    signal: Signal | None = None,
) -> Record:
    """Every field of the template, helpers too; `apply_checks` finishes the record.

    `known` values are kept, claim their candidates and feed the checks. `wordings` are more
    labels, by field. `signal` is asked about the labels of fields that have only a description.
    """
    reading = Reading(document, template, known or {}, wordings or {}, signal)
    if set_aside and (reason := reading.other_kind(today)):
        return Record(verdict=Status.SKIPPED, reason=reason)
    return reading.record(today)


class Reading:
    """One document against one template."""

    def __init__(
        self,
        document: Document,
        template: Template,
        known: Fields,
        wordings: Mapping[str, Sequence[str]],
        signal: Signal | None = None,
    ) -> None:
        self.document, self.template, self.known = document, template, known
        self._record: Record | None = None
        every = {
            name: wanted_for(template.digest, name, field, tuple(wordings.get(name, ())), signal)
            for name, field in template.by_name.items()
            if field.prose is None or field.labels or field.concepts
        }
        self.wanted = {name: w for name, w in every.items() if not name.startswith(ITEM)}
        self._lay_out([w for name, w in every.items() if name.startswith(ITEM)])
        self.assignment = Assignment(self.wanted)
        self._assign()

    def _lay_out(self, columns: list[Wanted]) -> None:
        habits = habits_of(self.document)
        # Where all is read from running text, only the first page matters: it has the title.
        wanted_pages = self.document.pages[: None if self.wanted or columns else 1]
        pages = [spots_of(page) for page in wanted_pages]
        self.items = Items()
        if columns:
            totals = [w for w in self.wanted.values() if w.shape == "amount" and not w.field.helper]
            self.items = ItemReader(self.template, columns, totals, habits).read(pages)
        taken = self.items.spots
        sheets = [
            Sheet(join_wrapped([s for s in spots if s not in taken]), self.items.columns.get(i, ()))
            for i, spots in enumerate(pages)
        ]
        self._mark_labels(sheets)
        if form := form_page(self.document):
            sheets.append(Sheet(spots_of(form)))
        self.rows = Sheet([s for spots in pages for s in spots if s in taken][:40])
        self.traits = Traits(Candidates(sheets, habits), self.template)

    def _mark_labels(self, sheets: list[Sheet]) -> None:
        """A user's own words for a field are a label too, though the vocabulary lacks them."""
        own = [wanted for wanted in self.wanted.values() if not wanted.field.concepts]
        own = [wanted for wanted in own if not wanted.field.helper]
        for spot in (spot for sheet in sheets for spot in sheet.spots) if own else ():
            plain = len(spot.parts) == 1 and not spot.parts[0].label
            if plain and width(spot.text) < LONGEST_LABEL and not words.DIGIT.search(spot.text):
                named = (w.shape for w in own if w.meaning.score(spot.text) >= COMPOSED)
                spot.labels_a = next(named, "")

    def _assign(self) -> None:
        """Choices first and `near` fields last, as the others lean on them and they on others."""
        assignment, traits = self.assignment, self.traits
        options = [w for w in self.wanted.values() if w.is_choice and w.shape != "currency"]
        assignment.add({w.name: self._with_known(w, rank_options(w, traits)) for w in options})
        plain = [w for w in self.wanted.values() if not w.is_choice]
        ranks = {w.name: self._with_known(w, rank(w, traits)) for w in plain}
        for wanted in plain:
            if is_exempt(wanted.field, traits):
                ranks[wanted.name] = [r for r in ranks[wanted.name] if r.label >= FIRM_LABEL]
            assignment.weigh_conditions(wanted, ranks[wanted.name])
        weigh_checks(self.template, ranks, self.items.rows, traits.found)
        assignment.add({w.name: ranks[w.name] for w in plain if not self._follows(w)})
        for wanted in filter(self._follows, plain):
            assignment.weigh_belonging(wanted, ranks[wanted.name])
        assignment.add({w.name: ranks[w.name] for w in plain if self._follows(w)})
        assignment.eliminate()
        for wanted in (w for w in self.wanted.values() if w.shape == "currency"):
            near = wanted.field.near
            chosen = assignment.chosen.items()
            amounts = [r.candidate for n, r in chosen if r.candidate.amount and near in (None, n)]
            found = rank_currencies(wanted, traits, amounts, self.rows)
            assignment.add({wanted.name: found})

    def _follows(self, wanted: Wanted) -> bool:
        return wanted.field.near in self.wanted

    def _with_known(self, wanted: Wanted, ranks: list[Ranked]) -> list[Ranked]:
        value = self.known.get(wanted.name)
        if value is None:
            return ranks
        if not isinstance(value.data, str):
            return []
        key = Decimal(value.data) if value.kind is Kind.NUMBER else key_of(value.data)
        same = (
            r
            for r in ranks
            if r.candidate.key == key
            or (r.candidate.amount and r.candidate.amount.value.copy_negate() == key)
        )
        return [changed(ranked, score=KNOWN) for ranked in same][:1]

    def other_kind(self, today: date) -> Message | None:
        if len(self.wanted) < len(self.template.fields) and not self.template.other_titles:
            return None
        stated = 0
        if any(field.prose and field.required for field in self.template.fields):
            self._record = self.record(today)
            stated = marks_in_prose(self.template, self._record.fields)
        chosen, items = self.assignment.chosen, len(self.items.rows)
        return other_kind(self.document, self.template, self.traits, chosen, items, stated)

    def signs(self, name: str) -> Signs | None:
        if name not in self.assignment.chosen:
            return None
        pick, contest = self.assignment.pick(name), self.assignment.contest(name)
        return signs_of(pick, contest, self.wanted[name])

    def record(self, today: date) -> Record:
        if self._record is not None:
            return self._record
        fields = {field.name: Value(None, field.kind) for field in self.template.fields}
        fields |= {n: self._value(w, today) for n, w in self.wanted.items() if n not in self.known}
        fields |= self._from_prose(fields, today)
        record = Record(
            fields | self.known, tuple(self.items.rows) or in_place_of_items(self.template)
        )
        return with_signs(record, self.template, self.traits, self.known)

    def _value(self, wanted: Wanted, today: date) -> Value:
        name = wanted.name
        chosen = self.assignment.chosen.get(name)
        if wanted.field.helper and chosen is None:
            return Value(None, wanted.field.kind)
        if chosen is None and is_exempt(wanted.field, self.traits):
            return Value(None, wanted.field.kind, checked=True)
        blank = chosen is None and not wanted.spelt_out and self._has_label_of(wanted)
        pick = self.assignment.pick(name)
        value = value_of(self.document, wanted, pick, self.signs(name), left_blank=blank)
        if chosen and self.template.key[:1] == (name,) and wanted.shape == "identifier":
            flag = doubt_of_kind(self.template, self.traits, chosen)
            value = replace(value, flag=flag) if flag else value
        return against_the_calendar(value, today) if wanted.field.past else value

    def _has_label_of(self, wanted: Wanted) -> bool:
        """Whether a page that was read as text shows the field's label with nothing after it."""
        return any(
            spot.page.kind != "scan"
            and words.NOTHING.fullmatch(spot.text, part.start, max(part.start, part.end))
            and wanted.score(part.label) >= FIRM_LABEL
            for _, spot, part in self.traits.found.parts()
        )

    def _from_prose(self, fields: Fields, today: date) -> Fields:
        wanted = {f.name: (f.kind, f.prose) for f in self.template.fields if f.prose is not None}
        if not wanted:
            return {}
        from sheaf.fields.prose.read import read_prose

        labelled = {name: fields[name] for name in self.wanted}
        sections = self.template.sections
        return read_prose(
            self.document, wanted, sections, today=today, labelled=labelled, known=self.known
        )
