"""A learned layout: what it knows, and how its documents are recognised."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from sheaf.documents.model import Document
from sheaf.fields.learning.features import Sheet, is_prose, mark, words_of
from sheaf.fields.learning.rules import Rule
from sheaf.fields.pagetext import letters
from sheaf.fields.template import Template
from sheaf.records.record import Fields
from sheaf.records.value import Data

# The share of a layout's words that a document must have. One example's words include its own
# values, so less is asked than of the words that several examples share.
RECOGNISED = {1: 0.35, 2: 0.55}
RECOGNISED_WELL_KNOWN = 0.6
FEWEST_WORDS = 4
ENOUGH_WORDS = 14
END_PAGES = 6  # Only this many pages from each end of a document are learned from.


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
    signal: Callable[[str, str], float] | None = None  # An embedding model's view of a label.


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
