"""What a model's answer changes in a record.

It passes unflagged only if it is on the page, and a check confirms it, or the reader had found
the same, or the reader had found nothing and the quote shows it under a label that can be its own.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from sheaf.agents.claims import Claim
from sheaf.agents.doubts import meaning_for
from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.checks import apply_checks
from sheaf.fields.ground import same
from sheaf.fields.template import Field, Template
from sheaf.records.amounts import parse_number
from sheaf.records.dates import parse_date
from sheaf.records.record import Fields, Record
from sheaf.records.value import Alternative, Evidence, Kind, Value

CLEAR_PRINT = (
    0.9  # OCR confidence. The model is sent the same letters, so it cannot vouch for them.
)
CHECK_FLAGS = "check."
# The reader was unsure which of several candidates is meant: a second opinion settles that.
CHOICE_FLAGS = ("reader.rival", "reader.no_label", "reader.weak_label", "prose.rival", "prose.weak")

DIFFERS = Message(
    "model.differs",
    "The model and the built-in reader read this differently. Choose the right one.",
    "模型与内置读取的结果不一致。请选择正确的值。",
)
BOTH_ADD_UP = replace(DIFFERS, code="model.differs_from_checked")
UNCONFIRMED = Message(
    "model.unconfirmed",
    "Only the model found this, and nothing confirms it. Check it against the page.",
    "只有模型读到此值，且没有其他依据。请对照原文核对。",
)
NOT_ON_PAGE = Message(
    "model.not_on_page",
    "The model gave a value that is not in the document's text, so it was not taken. Look at the"
    " page.",
    "模型给出的值不在文档文字中，因此未采用。请查看原文。",
)


def weighed(
    record: Record, claims: Mapping[str, Claim], template: Template, document: Document
) -> Fields:
    """The claimed fields, before the template's checks."""
    fields = {}
    for name, claim in claims.items():
        field, read = template.by_name[name], record.fields[name]
        if claim.data is None:
            continue
        if claim.evidence is None:
            if not same(field.kind, claim.data, read.data):
                others = (*read.alternatives, Alternative(claim.data))
                fields[name] = replace(read, flag=read.flag or NOT_ON_PAGE, alternatives=others)
            continue
        plain = _plainly_printed(field, claim.evidence, document)
        if same(field.kind, claim.data, read.data):
            if plain and read.flag is not None and read.flag.code.startswith(CHOICE_FLAGS):
                fields[name] = replace(read, flag=None)
            continue
        if read.checked:  # A check that passes for both cannot choose between them.
            others = (Alternative(claim.data, claim.evidence), *read.alternatives)
            fields[name] = replace(read, flag=read.flag or BOTH_ADD_UP, alternatives=others)
            continue
        others = tuple(a for a in read.alternatives if not same(field.kind, a.data, claim.data))
        flag: Message | None = UNCONFIRMED
        if read.data not in (None, []):
            others, flag = (Alternative(read.data, read.evidence), *others), DIFFERS
        elif plain and _its_own(field, claim, record, claims):
            flag = None
        fields[name] = Value(claim.data, field.kind, claim.evidence, flag, alternatives=others)
    return fields


def rechecked(record: Record, template: Template, helpers: Fields) -> Record:
    """Run the checks afresh. One that passes outweighs the doubt about a model's value."""
    bare = Record(helpers | _unchecked(record.fields), tuple(map(_unchecked, record.items)))
    checked = apply_checks(bare, template)
    fields = {
        name: replace(value, flag=None)
        if value.checked and value.kind is Kind.NUMBER and value.flag in (DIFFERS, UNCONFIRMED)
        else value
        for name, value in checked.fields.items()
    }
    return replace(record, fields=fields, items=checked.items)


def failed_checks(record: Record) -> dict[str, Message]:
    return {
        name: value.flag
        for name, value in record.fields.items()
        if value.flag is not None and value.flag.code.startswith(CHECK_FLAGS)
    }


def _unchecked(fields: Fields) -> Fields:
    def fresh(value: Value) -> Value:
        if value.evidence is not None and value.evidence.sources and not value.edited:
            return value
        failed = value.flag is not None and value.flag.code.startswith(CHECK_FLAGS)
        return replace(value, flag=None if failed else value.flag, checked=False)

    return {name: fresh(value) for name, value in fields.items()}


def _plainly_printed(field: Field, evidence: Evidence, document: Document) -> bool:
    """Not faint, and not a date or number that can be read in two ways."""
    day = parse_date(evidence.text) if field.kind is Kind.DATE else None
    reading = parse_number(evidence.text) if field.kind is Kind.NUMBER else day
    if reading is not None and reading.other is not None:
        return False
    box = evidence.box
    return box is None or all(
        word.confidence >= CLEAR_PRINT
        for page in document.pages
        if page.number == evidence.page and page.kind == "scan"
        for line in page.lines
        for word in line.words
        if word.x0 < box.x1
        and box.x0 < word.x1
        and box.top < (word.top + word.bottom) / 2 < box.bottom
    )


def _its_own(field: Field, claim: Claim, record: Record, claims: Mapping[str, Claim]) -> bool:
    """No other field has this place, and its label is not a known near-miss, such as a due date."""
    if not claim.label or claim.evidence is None:
        return False
    taken = [value.evidence for name, value in record.fields.items() if name != field.name]
    taken += [other.evidence for name, other in claims.items() if name != field.name]
    if any(other is not None and _overlap(other, claim.evidence) for other in taken):
        return False
    return meaning_for(field).score(claim.label) >= 0


def _overlap(first: Evidence, second: Evidence) -> bool:
    if (first.page, first.block) != (second.page, second.block):
        return False
    if first.box is not None and second.box is not None:
        x, y = (second.box.x0 + second.box.x1) / 2, (second.box.top + second.box.bottom) / 2
        return first.box.x0 <= x <= first.box.x1 and first.box.top <= y <= first.box.bottom
    if first.span is not None and second.span is not None:
        return first.span[0] < second.span[1] and second.span[0] < first.span[1]
    return False
