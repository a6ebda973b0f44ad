"""Lay exact data over what was read from the page, and flag where the two disagree."""

from collections.abc import Sequence

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.exact.names import KINDS
from sheaf.fields.exact.read import read_exact
from sheaf.fields.ground import occurrences, same
from sheaf.fields.pagetext import PageText, letters
from sheaf.fields.template import Field, Template
from sheaf.records.record import Fields, Record
from sheaf.records.value import Alternative, Kind, Value


def exact_record(document: Document, template: Template) -> Record:
    """What the file states exactly, under the template's names."""
    sources = read_exact(document)
    fields: Fields = {}
    for source in sources:
        for name, value in _renamed(source.fields, template.fields).items():
            first = fields.setdefault(name, value)
            if first.flag is None and not same(value.kind, first.data, value.data):
                fields[name] = _contradicted(first, value, _two_sources(first, value))
    lines = next((source.items for source in sources if source.items), ())
    items = tuple(
        {f.name: Value(None, f.kind) for f in template.items if not f.helper} | found
        for line in lines
        if (found := _renamed(line, template.items))
    )
    return Record(fields, items)


def _renamed(values: Fields, fields: Sequence[Field]) -> Fields:
    renamed: Fields = {}
    for field in fields:
        for name in field.exact or (field.name,):
            figures = {field.kind, KINDS.get(name)} & {Kind.NUMBER, Kind.DATE}
            if name in values and (not figures or field.kind is KINDS[name]):
                renamed.setdefault(field.name, replace(values[name], kind=field.kind))
    return renamed


def compared(exact: Fields, read: Fields, document: Document) -> Fields:
    """Exact data wins. It gains its place on the page, or a flag if the page says otherwise."""
    if document.format == "xml":  # Its page is made from the same data.
        return exact
    texts = [PageText(page) for page in document.pages]
    return {name: _compared(value, read.get(name), texts) for name, value in exact.items()}


def _compared(exact: Value, read: Value | None, texts: Sequence[PageText]) -> Value:
    assert exact.evidence is not None
    agrees = read is not None and same(exact.kind, exact.data, read.data)
    seen = read.evidence if read is not None and agrees else None
    if not agrees and (places := occurrences(texts, exact.kind, exact.data)):
        seen = places[0].text.evidence(places[0].start, places[0].end, "exact")
    if seen is not None and seen.page is not None:
        evidence = replace(seen, method="exact", path=exact.evidence.path, sources=())
        exact = replace(exact, evidence=evidence, checked=True)
    if read is None or read.data is None or agrees:
        return exact
    stated, shown = letters(str(exact.data)), letters(str(read.data))
    if exact.kind is Kind.TEXT and (stated in shown or shown in stated):  # With or without "Mr".
        return exact
    if exact.kind is Kind.IDENTIFIER and seen is not None and shown in stated:
        return exact
    # If the value is printed somewhere, the likelier fault is the reader's, unless it was sure.
    if seen is not None and (read.flag is not None or exact.kind in (Kind.TEXT, Kind.CHOICE)):
        return exact
    return _contradicted(exact, read, _page_differs(exact, read))


def _contradicted(value: Value, other: Value, flag: Message) -> Value:
    offered = (Alternative(other.data, other.evidence),)
    return replace(value, flag=flag, alternatives=offered, checked=False)


def _page_differs(exact: Value, read: Value) -> Message:
    return Message(
        "exact.page_differs",
        f"The file's own data says {exact.data}, but the page shows {read.data}. Check which is"
        " right.",
        f"文件内的数据是 {exact.data}，但页面上显示 {read.data}。请核对哪个正确。",
    )


def _two_sources(first: Value, second: Value) -> Message:
    return Message(
        "exact.sources_differ",
        f"The file's own data gives both {first.data} and {second.data}. Check which is right.",
        f"文件内的数据同时给出了 {first.data} 和 {second.data}。请核对哪个正确。",
    )
