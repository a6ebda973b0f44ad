"""Split a file that holds a stack of documents."""

import re
from datetime import date
from typing import Literal

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.ground import same
from sheaf.fields.ladder import climb
from sheaf.fields.learning.layout import Snapshot, marks_of
from sheaf.fields.template import Template
from sheaf.records.record import Fields, Record, Status
from sheaf.records.value import Value

Pages = tuple[int, int]
Break = Literal["sure", "doubtful", "none"]

# With no key to go by, a page begins a document if it looks like the one before, gives most of
# the fields by itself, and gives other values.
ALIKE = 0.45
MOST_FIELDS = 0.6
OTHER_VALUES = 0.4
# OCR can misread a character or two of a number that a later page repeats.
MISREAD_CHARACTERS = 2

_PAGE_NUMBER = re.compile(
    r"(?:page|seite|página|pagina|blad|第)\s*:?\s*([1-9]\d{0,2})\s*"
    r"(?:页|(?:of|von|sur|de|van|/) ?\d{1,3}(?![\d/]))",
    re.IGNORECASE,
)

DOUBTFUL = Message(
    "split.doubtful",
    "This file seems to hold several documents, and it is not clear where this one begins or ends."
    " Check its pages.",
    "该文件似乎包含多份单据，但无法确定这一份的起止页。请核对页码范围。",
)


def read_parts(
    document: Document, template: Template, layouts: Snapshot, today: date
) -> list[tuple[Pages | None, Record]]:
    """One record with no page range, unless the file is a stack."""
    if not _may_be_a_stack(document, template):
        return [(None, climb(document, template, layouts, today))]
    pages = [document.part(page.number, page.number) for page in document.pages]
    singles = [climb(page, template, layouts, today) for page in pages]
    starts: dict[int, Break] = {0: "sure"}
    so_far: Fields = {}  # The first value of each field since the latest start.
    for index in range(1, len(pages)):
        so_far = _stated(singles[index - 1]) | so_far
        opening = pages[next(reversed(starts))]
        if (kind := _break(template, opening, so_far, pages[index], singles[index])) != "none":
            starts[index], so_far = kind, {}
    if len(starts) == 1:
        return [(None, climb(document, template, layouts, today))]
    parts: list[tuple[Pages | None, Record]] = []
    for start, stop in zip(starts, [*list(starts)[1:], len(pages)], strict=True):
        span = (document.pages[start].number, document.pages[stop - 1].number)
        record = singles[start]
        if stop - start > 1:
            record = climb(document.part(*span), template, layouts, today)
        if record.verdict is None and "doubtful" in (starts[start], starts.get(stop)):
            record = replace(record, verdict=Status.REVIEW, reason=DOUBTFUL)
        parts.append((span, record))
    return parts


def _may_be_a_stack(document: Document, template: Template) -> bool:
    """Not an e-invoice, whose data describes the whole file, nor a job that reads running text."""
    in_prose = sum(field.prose is not None for field in template.fields) * 2 > len(template.fields)
    described = any(a.name.lower().endswith((".xml", ".xbrl")) for a in document.attachments)
    return len(document.pages) > 1 and not in_prose and not described


def _break(
    template: Template, opening: Document, so_far: Fields, page: Document, alone: Record
) -> Break:
    """Whether `page` begins a new document after the pages that gave `so_far`."""
    counted = _PAGE_NUMBER.search(page.text)
    if alone.verdict is not None or (counted and int(counted[1]) > 1):
        return "none"
    if not so_far:
        return "none"
    here = _stated(alone)
    shared = here.keys() & so_far.keys()
    differing = {n for n in shared if not same(here[n].kind, here[n].data, so_far[n].data)}
    required = {field.name for field in template.fields if field.required}
    whole = len(required - here.keys()) * 3 <= len(required) and len(here) > 1
    repeated = shared.intersection(template.same)
    if repeated and repeated.isdisjoint(differing) and not required <= here.keys():
        return "none"  # A page of details, which repeats the total but not the date.
    if template.key and (key := template.key[0]) in shared:
        if key not in differing:
            return "none"
        if _could_be_misread(here[key], so_far[key], page) and len(differing) == 1:
            return "doubtful" if whole else "none"
        if whole:
            return "sure" if here[key].flag is None or counted else "doubtful"
        return "doubtful" if here[key].flag is None and len(differing) > 1 else "none"
    if len(differing) < OTHER_VALUES * max(len(shared), 1) or len(differing) < 2:
        return "none"
    if required:
        finished = len(required - so_far.keys()) * 3 <= len(required)
        return ("sure" if counted else "doubtful") if whole and finished else "none"
    if len(here) < MOST_FIELDS * len(template.fields):
        return "none"
    first, second = marks_of(opening), marks_of(page)
    alike = len(first & second) >= ALIKE * max(len(first), len(second))
    return "sure" if alike or counted else "doubtful"


def _stated(record: Record) -> Fields:
    return {name: value for name, value in record.fields.items() if value.data is not None}


def _could_be_misread(first: Value, second: Value, page: Document) -> bool:
    from rapidfuzz.distance import Levenshtein

    distance = Levenshtein.distance(str(first.data), str(second.data))
    return page.pages[0].kind == "scan" and distance <= MISREAD_CHARACTERS
