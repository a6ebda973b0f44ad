"""Read a document by its layout's rules, and settle each value with the reader's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.ground import same
from sheaf.fields.learning.features import Sheet
from sheaf.fields.learning.layout import Layout, Lesson, sender_of, sheets_of
from sheaf.fields.learning.rules import Rule
from sheaf.fields.learning.search import Span, best_spans
from sheaf.fields.pagetext import letters
from sheaf.fields.spellings import TEXT
from sheaf.fields.template import Field, Template
from sheaf.records.record import Fields
from sheaf.records.value import Alternative, Kind, Value

# The share of a rule's weight that a span must have, and its lead over the next value.
SURE_FIT = 0.55
SURE_LEAD = 0.08
NO_FIT = 0.3
LEGIBLE = 0.8  # OCR's confidence in the least sure character.
_ABOUT_CHARACTERS = re.compile("ocr|digit")  # In the code of a reader's flag.

STOPPED_FITTING = Message(
    "layout.stopped_fitting",
    "This sender's layout has changed here, so the learned place no longer fits. Check the value.",
    "该来源的版式在此处有变化，已学到的位置不再适用。请核对该值。",
)
LOOK_ALIKE = Message(
    "layout.look_alike",
    "Two values fit what was learned about this layout. Choose the right one.",
    "有两个值都符合已学到的版式。请选择正确的一个。",
)
USUALLY_ABSENT = Message(
    "layout.usually_absent",
    "Other documents of this layout do not state this. Check whether this one does.",
    "同一版式的其他文档没有这一项。请核对这一份是否有。",
)
UNCLEAR = Message(
    "layout.ocr_unclear",
    "The scan is unclear here. Check each character.",
    "扫描件此处不清晰。请逐字核对。",
)
NOT_PRINTED = Message(
    "layout.not_printed",
    "This is what was entered for other documents of this layout. It is not on the page: check it.",
    "这是同一版式的其他文档中填写过的值，页面上并没有。请核对。",
)


def read_layout(layout: Layout, document: Document, template: Template, read: Fields) -> Fields:
    """The values that the layout changes or confirms among those that the reader gave."""
    sheets, sender = sheets_of(document), sender_of(template, read)
    values: Fields = {}
    for name, lesson in layout.lessons.items():
        field, given = template.by_name.get(name), read.get(name)
        # A reader that was right on this layout, and has no doubt now, is not overridden.
        if field is None or given is None or (lesson.reader_was_right and given.flag is None):
            continue
        stranger = bool(lesson.senders) and sender not in lesson.senders
        value = _settle(lesson, _follow(lesson, sheets, field), given, stranger)
        if value is not given:
            values[name] = value
    return values


class _Found(NamedTuple):
    value: Value
    fit: float


def _follow(lesson: Lesson, sheets: Sequence[Sheet], field: Field) -> Value | None:
    found = [x for rule in lesson.rules if (x := _apply(rule, sheets, field))]
    if not found:
        return None
    found.sort(key=lambda x: (x.value.flag is not None, -x.fit))
    best = found[0].value
    for other in (x.value for x in found[1:]):
        if other.flag is None and not same(field.kind, other.data, best.data):
            return _doubted(best, LOOK_ALIKE, other)
    return best


def _apply(rule: Rule, sheets: Sequence[Sheet], field: Field) -> _Found | None:
    spans = best_spans(sheets, rule.spellings[0], rule.weigher())
    if field.kind is Kind.CHOICE:
        spans = [s._replace(data=option) for s in spans if (option := _option(field, s.data))]
    if not spans or spans[0].score < NO_FIT:
        return None
    best = spans[0]
    value = _value(best, field)
    rival = next((s for s in spans if not same(field.kind, s.data, best.data)), None)
    if not letters(best.data) and field.kind is not Kind.CHOICE:  # A dash stands for nothing.
        value = replace(value, data=None, evidence=None)
    if best.score < rule.look_alike + SURE_LEAD / 2:  # Likely the look-alike of a missing value.
        value = _doubted(Value(None, field.kind), STOPPED_FITTING, value)
    elif best.score < max(SURE_FIT, rule.look_alike + SURE_LEAD):
        value = replace(value, flag=STOPPED_FITTING)
    elif _legibility(best) < LEGIBLE:
        value = replace(value, flag=UNCLEAR)
    elif rival is not None and best.score - rival.score < SURE_LEAD:
        value = _doubted(value, LOOK_ALIKE, _value(rival, field))
    elif rule.spellings[0] not in TEXT:
        for spelling in rule.spellings[1:]:  # The examples left day and month, say, open.
            for start, end, data in best.sheet.readings(spelling):
                if (start, end) == (best.start, best.end) and not same(field.kind, data, best.data):
                    value = _doubted(value, LOOK_ALIKE, replace(value, data=data))
    return _Found(value, best.score)


def _option(field: Field, printed: str) -> str | None:
    from sheaf.fields.vocabulary.matcher import option_wordings

    wanted = letters(printed) or printed
    for option in field.options:
        wordings = (option, *option_wordings(option), *field.cues.get(option, ()))
        if any(wanted == (letters(wording) or wording) for wording in wordings):
            return option
    return None


def _value(span: Span, field: Field) -> Value:
    evidence = span.sheet.evidence(span.start, span.end, "layout")
    return Value(span.data, field.kind, evidence, confidence=round(span.score, 3))


def _legibility(span: Span) -> float:
    sheet = span.sheet
    lines = sheet.page.lines[sheet.line_at(span.start) : sheet.line_at(span.end - 1) + 1]
    text = sheet.text[span.start : span.end]
    words = (word for line in lines for word in line.words)
    return min((w.confidence for w in words if w.text in text or text in w.text), default=1.0)


def _settle(lesson: Lesson, learned: Value | None, read: Value, stranger: bool) -> Value:
    """`stranger`: another sender's document, in the layout of the same software."""
    if learned is None or (learned.data is None and learned.flag is not None):
        return _unfound(lesson, learned, read, stranger)
    doubt = "" if read.flag is None else read.flag.code
    if _same_place(learned, read) and (stranger or learned.flag is LOOK_ALIKE) and "ambig" in doubt:
        return read  # Nothing has shown how this sender spells it.
    if same(read.kind, learned.data, read.data):
        # Two ways to one value settle where it stands, but not what its characters are.
        settled = learned.flag in (None, STOPPED_FITTING) and not _ABOUT_CHARACTERS.search(doubt)
        return replace(read, flag=None) if doubt and settled else read
    if learned.flag is None:
        return learned
    if lesson.reader_was_right and read.data is not None:
        return _doubted(read, read.flag or LOOK_ALIKE, learned)
    return _doubted(learned, learned.flag, read)


def _unfound(lesson: Lesson, weak: Value | None, read: Value, stranger: bool) -> Value:
    """No rule fits: the document leaves the value out, or the layout has changed."""
    nothing = weak or Value(None, read.kind)
    if stranger and not lesson.rules:
        return read
    if lesson.constant is not None:
        # A name or a currency may hold for a layout; one document's number or date does not.
        its_own = lesson.examples == 1 and read.kind not in (Kind.TEXT, Kind.CHOICE)
        if its_own or same(read.kind, lesson.constant, read.data):
            return read
        return _doubted(Value(lesson.constant, read.kind), NOT_PRINTED, read)
    if any(same(read.kind, other.data, read.data) for other in nothing.alternatives):
        return read
    if read.data is None and lesson.absent:
        # The reader's doubt about a gap is settled by examples that all had it.
        return Value(None, read.kind) if lesson.absent == lesson.examples else read
    if lesson.reader_was_right:
        return read
    if read.data is not None and read.flag is None:
        return replace(read, flag=STOPPED_FITTING if lesson.rules else USUALLY_ABSENT)
    if lesson.absent == lesson.examples > 1:
        return Value(None, read.kind)
    return _doubted(nothing, STOPPED_FITTING if lesson.rules else USUALLY_ABSENT, read)


def _same_place(first: Value | None, second: Value) -> bool:
    here, there = first and first.evidence, second.evidence
    return bool(here and there and here.page == there.page and here.text == there.text)


def _doubted(value: Value, flag: Message, other: Value | None) -> Value:
    offered = (
        () if other is None or other.data is None else (Alternative(other.data, other.evidence),)
    )
    return replace(value, flag=flag, alternatives=(*offered, *value.alternatives))
