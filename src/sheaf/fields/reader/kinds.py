"""What a document calls itself: another kind to set aside, or one whose amounts are negative."""

from collections.abc import Mapping
from decimal import Decimal

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.reader.phrases import any_of, unspaced
from sheaf.fields.reader.ranking import Ranked
from sheaf.fields.reader.traits import Traits
from sheaf.fields.template import ITEM, Template
from sheaf.records.record import Fields, Record
from sheaf.records.value import Value

FIRM_LABEL = 0.7
DATA_LINES = 0.3  # The share of a text file's lines with quoted keys that makes it data.
FEW_WORDS = 12  # A scan with fewer lines was probably misread, which is no proof of its kind.


def other_kind(
    document: Document,
    template: Template,
    traits: Traits,
    chosen: Mapping[str, Ranked],
    items: int,
    stated: int = 0,
) -> Message | None:
    """Only on clear signs: a row that is wrongly set aside is worse than one that is flagged."""
    en, zh = (template.title.get(language, template.name) for language in ("en", "zh"))
    own, other = any_of(template.titles), any_of(template.other_titles)
    lines = [spot.text for sheet in traits.found.sheets for spot in sheet.spots]
    heads = [unspaced(spot.text) for spot in traits.prominent]
    labelled = {
        name
        for name, ranked in chosen.items()
        if ranked.label >= FIRM_LABEL
        and ranked.candidate.ties.own
        and not template.by_name[name].helper
    }
    required = {field.name for field in template.fields if field.required}
    named = any(own.search(unspaced(spot.text)) for spot in traits.titles)
    title = next((h for h in heads if (m := other.search(h)) and 3 * len(m[0]) > len(h)), None)
    if (
        title
        and not any(own.search(head) for head in heads)
        and not (named and required <= labelled)
    ):
        return Message(
            "reader.other_kind",
            f'It is headed "{title}", so it does not belong under {en}. Run it with another job.',
            f"文件标题为“{title}”，不属于{zh}。请改用其他任务处理。",
        )
    if stated + named > 1:
        return None
    is_data = all(page.kind == "flow" for page in document.pages) and sum(
        '":' in line for line in lines
    ) > DATA_LINES * len(lines)
    markup = document.format in ("markdown", "md")
    scanned = any(page.kind == "scan" for page in document.pages)
    if not is_data:
        money = sum(
            bool(c.amount and c.amount.decimal and (c.whole or c.amount.symbol))
            for c in traits.found.of("number")
        )
        priced = any(f.required and f.shape == "amount" for f in template.fields) and money >= 2
        if (
            items
            or (
                priced
                and (
                    named
                    or scanned
                    or (any(own.search(line) for line in lines[:25]) and not markup)
                )
            )
            or (scanned and (len(lines) < FEW_WORDS or named))
        ):
            return None
        found = {
            name
            for name, ranked in chosen.items()
            if ranked.label >= 0.4 and ranked.candidate.sort in ("date", "number", "code")
        }
        if required and (
            labelled & required
            or len(found & required) > 1
            or (scanned and required & set(chosen) > found)
        ):
            return None
        worded = document.format in ("markdown", "xml")
        if not required and (len(labelled) > 1 or (not worded and (chosen or scanned))):
            return None
    return Message(
        "reader.other_kind",
        f"It has none of the marks of {en}. Run it with another job, or restore the row if it is one.",
        f"文件没有{zh}的任何特征。请改用其他任务处理；若确属此类，请恢复该行。",
    )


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
    title = unspaced(traits.titles[0].text) if traits.titles else ""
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
