"""Read a template's fields from a document."""

from collections.abc import Mapping, Sequence
from datetime import date

from sheaf.documents.model import Document
from sheaf.fields.template import Template
from sheaf.records.record import Fields, Record
from sheaf.records.value import Value


def read_fields(
    document: Document,
    template: Template,
    *,
    today: date,
    known: Fields | None = None,
    wordings: Mapping[str, Sequence[str]] | None = None,
) -> Record:
    return Record({f.name: Value(None, f.kind) for f in template.fields} | (known or {}))
