"""Read a document's fields: exact data, then a learned layout, then the built-in reader."""

from datetime import date
from functools import partial

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.fields.checks import apply_checks
from sheaf.fields.exact.merge import compared, exact_record
from sheaf.fields.ground import same
from sheaf.fields.learning.layout import Snapshot, recognise
from sheaf.fields.learning.reading import read_layout
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Template
from sheaf.records.record import Fields, Record


def climb(document: Document, template: Template, layouts: Snapshot, today: date) -> Record:
    # The reader goes first and alone, so that the higher rungs have something to be checked by.
    reader = partial(
        read_fields,
        document,
        template,
        today=today,
        wordings=layouts.wordings,
        signal=layouts.signal,
    )
    read = reader()
    exact = exact_record(document, template)
    layout = recognise(layouts.layouts, document)
    if read.verdict is not None:
        if layout is None and not exact.fields:
            return read
        read = reader(set_aside=False)  # A known layout or exact data proves its kind.
    known: Fields = {}
    if layout is not None:
        known = read_layout(layout, document, template, read.fields)
    if exact.fields:
        known |= compared(exact.fields, read.fields | known, document)
    if any(_overturns(name, known, read.fields) for name in known):
        # What the reader gave to the wrong field may belong to another.
        again = reader(known=known, set_aside=False)
        taught = layout.lessons if layout is not None else {}
        kept = {name: value for name, value in read.fields.items() if name in taught}
        read = replace(again, fields=again.fields | kept)
    checked = apply_checks(Record(read.fields | known, () if exact.items else read.items), template)
    # Exact line items cannot be misread: where they don't add up, there is a discount or a charge.
    return replace(checked, items=exact.items) if exact.items else checked


def _overturns(name: str, known: Fields, read: Fields) -> bool:
    return name not in read or not same(known[name].kind, known[name].data, read[name].data)
