"""What a document calls itself: another kind to set aside, or one whose amounts are negative."""

import re
from collections.abc import Mapping
from decimal import Decimal

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.reader.labels import is_role
from sheaf.fields.reader.phrases import any_of, unspaced
from sheaf.fields.reader.ranking import Ranked
from sheaf.fields.reader.traits import Traits
from sheaf.fields.template import ITEM, Field, Template
from sheaf.records.record import Fields, Record
from sheaf.records.value import Value

OWN_WORDING, FIRM_LABEL, LOOSE_LABEL = 0.8, 0.7, 0.4
DATA_LINES = 0.3  # The share of a text file's lines with quoted keys that makes it data.
FEW_LINES = 12  # A scan with fewer lines was probably misread, which is no proof of its kind.

_MARKUP = ("markdown", "xml")  # Notes and settings, which name fields without being forms.
_TYPED = (*_MARKUP, "text", "csv")


def other_kind(
    document: Document,
    template: Template,
    traits: Traits,
    chosen: Mapping[str, Ranked],
    items: int,
    stated: int = 0,
) -> Message | None:
    """Only on clear signs: a row that is wrongly set aside is worse than one that is flagged.

    `items` counts its line items, and `stated` the values that its running text gave.
    """
    en, zh = (template.title.get(language, template.name) for language in ("en", "zh"))
    shown = {n: r for n, r in chosen.items() if not template.by_name[n].helper}
    labelled = {n for n, r in shown.items() if r.label >= FIRM_LABEL and r.candidate.ties.own}
    required = {field.name for field in template.fields if field.required}
    named = any(traits.titles.wording.search(unspaced(s.text)) for s in traits.titles.spots)
    if (title := _other_title(template, traits)) and not (named and required <= labelled):
        return Message(
            "reader.other_kind",
            f'It is headed "{title}", so it does not belong under {en}. Run it with another job.',
            f"文件标题为“{title}”，不属于{zh}。请改用其他任务处理。",
        )
    if stated + named > 1:
        return None
    if not _is_data(document):
        if not template.titles and document.format not in _MARKUP:
            return None  # Nothing says what its kind looks like, and a row can be taught.
        if items or _may_be_one(document, template, traits, named=named):
            return None
        if _has_marks(document, shown, labelled, required):
            return None
    return Message(
        "reader.other_kind",
        f"It has none of the marks of {en}. Run it with another job, or restore its row.",
        f"文件没有{zh}的任何特征。请改用其他任务处理；若确属此类，请恢复该行。",
    )


def _other_title(template: Template, traits: Traits) -> str | None:
    heads = [unspaced(spot.text) for spot in traits.titles.prominent]
    if any(map(traits.titles.wording.search, heads)):
        return None
    other = any_of(template.other_titles)
    titled = (h for h in heads if (match := other.search(h)) and _is_title(match))
    sections = [spot.text for spot in traits.titles.front if other.fullmatch(spot.text)]
    return next(titled, sections[0] if len(set(sections)) > 1 else None)


def _is_title(match: re.Match[str]) -> bool:
    """It is much of its line, or ends one that a Chinese company's name begins."""
    ends = match.end() == len(match.string) and match[0].endswith(("单", "凭证", "书", "通知"))
    return ends or 3 * len(match[0]) > len(match.string)


def doubt_of_kind(template: Template, traits: Traits, number: Ranked) -> Message | None:
    """For the key of a document that neither its title nor that key's label shows to be one."""
    titles, own = traits.titles, number.candidate.ties.own
    if not template.titles or number.label >= OWN_WORDING or titles.wording.search(own):
        return None
    if any(titles.wording.search(unspaced(s.text)) and not is_role(s.text) for s in titles.spots):
        return None
    en, zh = (template.title.get(language, template.name) for language in ("en", "zh"))
    return Message(
        "reader.unsure_kind",
        f"Nothing on the page says that it belongs under {en}. Confirm it, or delete its row.",
        f"页面上没有任何字样表明它属于{zh}。请确认，或删除该行。",
    )


def is_exempt(field: Field, traits: Traits) -> bool:
    """Whether documents with this title do not state the field: a rail ticket names no seller."""
    heads = (unspaced(spot.text) for spot in traits.titles.spots)
    return bool(field.absent_from) and any(map(any_of(field.absent_from).search, heads))


def _is_data(document: Document) -> bool:
    lines = [line.text for page in document.pages[:3] for line in page.lines]
    keyed = sum('":' in line for line in lines)
    return document.format in _TYPED and keyed > DATA_LINES * len(lines)


def _is_scanned(document: Document) -> bool:
    return any(page.kind == "scan" for page in document.pages)


def _may_be_one(document: Document, template: Template, traits: Traits, *, named: bool) -> bool:
    """By its look, though no field was found by its label."""
    lines = [spot.text for spot in traits.titles.front]
    scanned = _is_scanned(document)
    if scanned and (named or len(lines) < FEW_LINES):
        return True
    if not any(field.required and field.shape == "amount" for field in template.fields):
        return False
    amounts = ((c, c.amount) for c in traits.found.of("number"))
    prices = sum(bool(a and a.decimal and (c.whole or a.symbol)) for c, a in amounts)
    mentioned = document.format not in _MARKUP and any(
        map(traits.titles.wording.search, lines[:25])
    )
    return prices >= (1 if named and mentioned else 2) and (named or scanned or mentioned)


def _has_marks(
    document: Document, chosen: Mapping[str, Ranked], labelled: set[str], required: set[str]
) -> bool:
    scanned = _is_scanned(document)
    if not required:
        return len(labelled) > 1 or (document.format not in _MARKUP and (bool(chosen) or scanned))
    figures = {n for n, r in chosen.items() if r.candidate.sort in ("date", "number", "code")}
    found = {name for name in figures & required if chosen[name].label >= LOOSE_LABEL}
    return bool(labelled & required) or len(found) > (0 if scanned else 1)


def marks_in_prose(template: Template, fields: Fields) -> int:
    """How many values the running text gave, if one of them is what such documents must state."""
    read = [
        field
        for field in template.fields
        if field.prose and fields[field.name].data not in (None, "no")
    ]
    return len(read) if any(field.required for field in read) else 0


def with_signs(record: Record, template: Template, traits: Traits, known: Fields) -> Record:
    """A credit note that is printed positive is made negative, so that a column's sum is right."""
    rule = template.negative
    if rule is None:
        return record
    wording = any_of(rule.titles)
    title = unspaced(traits.titles.spots[0].text) if traits.titles.spots else ""
    # "Invoice / credit note" is a form for both, whose figures carry their own signs.
    if not wording.search(title) or (
        "/" in title and any_of(template.titles).search(wording.sub("", title))
    ):
        return record
    names = [name for name in rule.fields if name in record.fields and name not in known]
    fields = record.fields | {name: _negative(record.fields[name]) for name in names}
    columns = [name.removeprefix(ITEM) for name in rule.fields if name.startswith(ITEM)]
    items = record.items
    if columns and not any(
        str(item[column].data).startswith("-") for item in items[:1] for column in columns
    ):
        items = tuple(item | {c: _negative(item[c], flip=True) for c in columns} for item in items)
    return replace(record, fields=fields, items=items)


def _negative(value: Value, *, flip: bool = False) -> Value:
    if not isinstance(value.data, str) or not (number := Decimal(value.data)):
        return value
    return replace(value, data=format(-number if flip else -abs(number), "f"))
