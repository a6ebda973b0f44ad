"""A learned layout: how it is recognised, and how it reads a document beside the reader."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.ground import same
from sheaf.fields.learning.features import Sheet, is_prose, mark, words_of
from sheaf.fields.learning.rules import Rule
from sheaf.fields.learning.search import Span, best_spans
from sheaf.fields.pagetext import letters
from sheaf.fields.spellings import TEXT
from sheaf.fields.template import Field, Template
from sheaf.records.record import Fields
from sheaf.records.value import Alternative, Data, Kind, Value

# The share of a layout's words that a document must have. One example's words include its own
# values, so less is asked than of the words that several examples share.
RECOGNISED = {1: 0.35, 2: 0.55}
RECOGNISED_WELL_KNOWN = 0.6
FEWEST_WORDS = 4
ENOUGH_WORDS = 14
# The share of a rule's weight that a span must have, and its lead over the next value.
SURE_FIT = 0.55
SURE_LEAD = 0.08
NO_FIT = 0.3
END_PAGES = 6  # Only this many pages from each end of a document are learned from.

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
DISAGREES = Message(
    "layout.disagrees",
    "The label on the page and the learned layout point to different values. Choose one.",
    "页面上的标签与已学到的版式指向不同的值。请选择其中一个。",
)
NOT_PRINTED = Message(
    "layout.not_printed",
    "This is what was entered for other documents of this layout. It is not on the page: check it.",
    "这是同一版式的其他文档中填写过的值，页面上并没有。请核对。",
)


class Lesson(Struct, frozen=True, omit_defaults=True):
    """All that a layout knows about one field."""

    examples: int
    rules: tuple[Rule, ...] = ()
    reader_was_right: bool = False  # On every example.
    absent: int = 0  # How many examples did not state it.
    constant: Data = None  # What every example was given though no page printed it.
    senders: frozenset[int] = frozenset()  # Whose examples these were, where that is known.


class Layout(Struct, frozen=True):
    marks: frozenset[int]
    examples: int
    lessons: dict[str, Lesson]


class Snapshot(Struct, frozen=True):
    """A template's layouts as they were when a run began."""

    digest: str = ""
    layouts: tuple[Layout, ...] = ()
    wordings: dict[str, tuple[str, ...]] = {}


def marks_of(document: Document) -> frozenset[int]:
    lines = document.pages[0].lines if document.pages else ()
    short = [line for line in lines if not is_prose(line.text)]
    words = words_of("\n".join(line.text for line in short))
    if len(words) < ENOUGH_WORDS:  # A letter or a contract: its sentences are its layout.
        words = words_of("\n".join(line.text for line in lines))
    if document.pages and document.pages[0].kind == "text":
        for line in short:
            style = f"{line.words[0].size:.1f} {line.words[0].bold}"
            words.add(f"{style} {round(line.box.x0)}")
    return frozenset(map(mark, words))


def sheets_of(document: Document) -> list[Sheet]:
    count = len(document.pages)
    return [
        Sheet(page, index, count)
        for index, page in enumerate(document.pages)
        if index < END_PAGES or index >= count - END_PAGES
    ]


def sender_of(template: Template, fields: Fields) -> int | None:
    """Many senders share one layout, when they use the same software."""
    for field in template.fields:
        value = fields.get(field.name)
        if "letterhead" in field.where and value is not None and value.data is not None:
            return mark(letters(str(value.data)))
    return None


def likeness(marks: frozenset[int], examples: int, document_marks: frozenset[int]) -> float:
    """How well a document fits a layout's words; 0 if it is not of that layout."""
    found = len(marks & document_marks)
    share = found / max(len(marks), 1)
    needed = RECOGNISED.get(examples, RECOGNISED_WELL_KNOWN)
    return share * found**0.25 if share >= needed and found >= FEWEST_WORDS else 0.0


def recognise(layouts: Sequence[Layout], document: Document) -> Layout | None:
    if not layouts:
        return None
    marks = marks_of(document)
    best = max(layouts, key=lambda layout: likeness(layout.marks, layout.examples, marks))
    return best if likeness(best.marks, best.examples, marks) else None


def read_layout(layout: Layout, document: Document, template: Template, read: Fields) -> Fields:
    """The values that the layout changes or confirms among those that the reader gave."""
    sheets, sender = sheets_of(document), sender_of(template, read)
    values: Fields = {}
    for name, lesson in layout.lessons.items():
        if (field := template.by_name.get(name)) and name in read:
            stranger = bool(lesson.senders) and sender not in lesson.senders
            value = _settle(lesson, _follow(lesson, sheets, field), read[name], stranger)
            if value is not read[name]:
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
    if best.score < max(SURE_FIT, rule.look_alike + SURE_LEAD):
        value = replace(value, flag=STOPPED_FITTING)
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


def _settle(lesson: Lesson, learned: Value | None, read: Value, stranger: bool) -> Value:
    agrees = learned is not None and same(read.kind, learned.data, read.data)
    sure = learned is not None and learned.flag is None
    if stranger and read.flag is not None and _same_place(learned, read):
        return read  # The doubt is about its spelling, which another sender may mean otherwise.
    if agrees:
        return replace(read, flag=None) if sure and read.flag and _is_legible(read) else read
    if lesson.reader_was_right:
        if learned is None or not sure:
            return read
        if read.data is None or read.flag is not None:
            return learned
        return _doubted(read, DISAGREES, learned) if lesson.examples > 1 else read
    if learned is not None and (sure or not lesson.absent):
        return learned if sure else _doubted(learned, learned.flag or STOPPED_FITTING, read)
    if stranger:
        return read
    if lesson.constant is not None:
        constant = Value(lesson.constant, read.kind)
        if same(read.kind, constant.data, read.data):
            return read
        return _doubted(constant, NOT_PRINTED, read)
    if lesson.absent == lesson.examples:
        absent = Value(None, read.kind)
        return (
            absent
            if lesson.examples > 1 or read.data is None
            else _doubted(absent, DISAGREES, read)
        )
    if lesson.absent and learned is None and read.data is None:
        return read
    return _doubted(read, STOPPED_FITTING, learned)


def _same_place(first: Value | None, second: Value) -> bool:
    here, there = first and first.evidence, second.evidence
    return bool(here and there and here.page == there.page and here.text == there.text)


def _is_legible(value: Value) -> bool:
    """Knowing where a value stands settles no doubt about what its characters are."""
    return value.flag is None or not any(w in value.flag.code for w in ("ocr", "faint", "digit"))


def _doubted(value: Value, flag: Message, other: Value | None) -> Value:
    offered = (
        () if other is None or other.data is None else (Alternative(other.data, other.evidence),)
    )
    return replace(value, flag=flag, alternatives=(*offered, *value.alternatives))
