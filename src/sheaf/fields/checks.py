"""The checks that a template declares."""

from sheaf.fields.template import Template
from sheaf.records.record import Record


def apply_checks(record: Record, template: Template) -> Record:
    return record
