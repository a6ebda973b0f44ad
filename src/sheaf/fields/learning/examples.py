"""Turn a corrected document into examples, and a layout's examples into lessons."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sheaf.fields.ground import Occurrence, occurrences, same
from sheaf.fields.learning.features import Sheet
from sheaf.fields.learning.layout import Lesson
from sheaf.fields.learning.rules import Sighting, learn, sight
from sheaf.fields.template import Field
from sheaf.records.value import Data, Evidence, Kind, Value

MOST_PLACES = 6
MOST_EXAMPLES = 12  # The latest; a layout that changes is relearned.
NEARLY = 80  # Likeness out of 100.
USUALLY = 0.75  # A word on this share of a layout's examples belongs to the layout.
_LABEL = re.compile(r"([^\d:：,，;；。|]{2,30}?)[\s:：#.]*$")


class Example(Struct, frozen=True, omit_defaults=True):
    """One field of one document, as a person confirmed it."""

    data: Data
    reader_was_right: bool
    sightings: tuple[Sighting, ...] = ()
    label: str | None = None
    sender: int | None = None


def example(
    sheets: Sequence[Sheet], field: Field, given: Value, read: Value | None, sender: int | None
) -> Example:
    right = read is not None and same(field.kind, given.data, read.data)
    if field.kind in (Kind.LIST, Kind.YESNO):  # These stand in no one place.
        return Example(given.data, right, sender=sender)
    places = occurrences(sheets, field.kind, given.data, however_written=True)
    if not places and given.data is not None and field.kind in (Kind.TEXT, Kind.IDENTIFIER):
        places = list(_misread(sheets, str(given.data)))
    if given.evidence is not None:
        places = [place for place in places if _is_at(place, given.evidence)] or places
    sightings = tuple(sight(sheets, p, field.kind, given.data) for p in places[:MOST_PLACES])
    label = _label(places[0]) if len(places) == 1 else None
    return Example(given.data, right, sightings, label, sender)


def _misread(sheets: Sequence[Sheet], text: str) -> Iterator[Occurrence]:
    """Where OCR nearly read the text, as a correction often mends a character or two."""
    from rapidfuzz.fuzz import partial_ratio_alignment

    for sheet in sheets:
        if sheet.page.kind == "scan":
            found = partial_ratio_alignment(text, sheet.text, score_cutoff=NEARLY)
            if found is not None:
                near = sheet.text[found.dest_start : found.dest_end]
                start = found.dest_start + len(near) - len(near.lstrip())
                yield Occurrence(sheet, start, start + len(near.strip()), ("text",))


def _is_at(place: Occurrence, pointed: Evidence) -> bool:
    here = place.text.evidence(place.start, place.end, "person")
    if here.page != pointed.page:
        return False
    if here.box is None or pointed.box is None:
        return here.block == pointed.block
    a, b = here.box, pointed.box
    return a.x0 < b.x1 and b.x0 < a.x1 and a.top < b.bottom and b.top < a.bottom


def _label(place: Occurrence) -> str | None:
    sheet = place.text
    assert isinstance(sheet, Sheet)
    line = sheet.line_at(place.start)
    before = sheet.text[sheet.starts[line] : place.start].strip() or sheet.beside(line, -1)
    found = _LABEL.fullmatch(before)
    return found[1].strip() if found and any(map(str.isalpha, found[1])) else None


def lesson(field: Field, examples: Sequence[Example]) -> Lesson | None:
    """None if the examples give nothing to go by."""
    examples = examples[-MOST_EXAMPLES:]
    if field.kind in (Kind.LIST, Kind.YESNO):
        return None
    latest = examples[-1].data
    unprinted = all(not e.sightings and same(field.kind, e.data, latest) for e in examples)
    return Lesson(
        examples=len(examples),
        rules=tuple(learn([e.sightings for e in examples])),
        reader_was_right=all(e.reader_was_right for e in examples),
        absent=sum(e.data is None for e in examples),
        constant=latest if unprinted else None,
        senders=frozenset(e.sender for e in examples if e.sender is not None),
    )


def wording(field: Field, examples: Sequence[Example]) -> str | None:
    """The label that the reader did not know, if it can mean this field in other layouts too."""
    from sheaf.fields.vocabulary.matcher import is_label, meaning_of

    labels = {e.label for e in examples if e.data is not None}
    if len(labels) != 1 or all(e.reader_was_right for e in examples):
        return None
    label = labels.pop()
    if label is None:
        return None
    # A known label of something else, such as "Date" over a due date, is this sender's quirk.
    meaning = meaning_of(field.name, field.desc, labels=field.labels, concepts=field.concepts)
    return None if is_label(label) or meaning.score(label) < 0 else label


def usual_marks(documents: Sequence[frozenset[int]]) -> frozenset[int]:
    counts = Counter(mark for marks in documents for mark in marks)
    return frozenset(mark for mark, count in counts.items() if count >= USUALLY * len(documents))
