"""All the exact data of a document."""

from collections.abc import Iterable

from sheaf.documents.model import Document, Entry
from sheaf.fields.exact.codes import read_code
from sheaf.fields.exact.names import exact_value
from sheaf.fields.exact.syntaxes import CHINESE_TAGS
from sheaf.records.record import Fields, Record
from sheaf.records.value import Evidence

_NAMES_BY_TAG = {tag: name for name, tag in CHINESE_TAGS.items()}


def read_exact(document: Document) -> list[Record]:
    """One record for each source, under the standard names: XML first, then tags, then codes."""
    sources: list[Record | None] = []
    if document.attachments:
        from sheaf.fields.exact.xml import read_xml

        sources += map(read_xml, document.attachments)
    sources.append(_read_tags(document.entries))
    sources += map(read_code, document.codes)
    return [source for source in sources if source is not None and source.fields]


def _read_tags(entries: Iterable[Entry]) -> Record:
    fields: Fields = {}
    for entry in entries:
        name = _NAMES_BY_TAG.get(entry.name.rpartition("/")[2])
        if name is not None and name not in fields:
            evidence = Evidence(entry.value, "exact", entry.page, entry.box, path=entry.name)
            if value := exact_value(name, evidence):
                fields[name] = value
    return Record(fields)
