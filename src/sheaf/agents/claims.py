"""What a model says that a field is, held against the field's type and against the page."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic import Field as Setting

from sheaf.agents.passages import Passages
from sheaf.expressions.operations import truth
from sheaf.fields.ground import Occurrence
from sheaf.fields.pagetext import letters
from sheaf.fields.spellings import respelled
from sheaf.fields.template import Field
from sheaf.llm.prompt import object_of
from sheaf.records.amounts import parse_number
from sheaf.records.dates import parse_date
from sheaf.records.value import Data, Evidence, Kind

MAX_VALUE_CHARACTERS = 2000
LABEL_CHARACTERS = 60
QUOTE_ROWS = 3  # How far from the start of its quote a value may stand.

_NOTHING = {"", "null", "none", "na", "unknown", "notfound", "notstated", "无", "未知", "未提及"}
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
_TEXT: dict[str, Any] = {"type": ["string", "null"]}
_FORMS = {
    Kind.NUMBER: "number with its sign, like -1234.50",
    Kind.DATE: "YYYY-MM-DD",
    Kind.YESNO: "yes or no",
    Kind.LIST: "list",
}

Scalar = str | bool | None


class _Said(BaseModel):
    value: Scalar | list[Scalar] = Setting(
        validation_alias=AliasChoices("value", "Value", "answer")
    )
    quote: str | list[str] | None = Setting(
        None, validation_alias=AliasChoices("quote", "Quote", "evidence", "source")
    )


class Claim(NamedTuple):
    """With `data` and no `evidence`, the page does not say it."""

    data: Data
    evidence: Evidence | None = None
    label: str = ""  # What stands with the value on the page, if the model's quote is really there.
    complaint: str | None = None


def described(field: Field) -> str:
    form = " | ".join(field.options) or _FORMS.get(field.kind)
    about = field.desc or " / ".join(field.title.values())
    return f"- {field.name}{f' ({form})' if form else ''}{f': {about}' if about else ''}"


def value_schema(field: Field) -> dict[str, Any]:
    if field.kind is Kind.LIST:
        return {"anyOf": [{"type": "array", "items": {"type": "string"}}, {"type": "null"}]}
    if options := ("yes", "no") if field.kind is Kind.YESNO else field.options:
        return {"anyOf": [{"type": "string", "enum": list(options)}, {"type": "null"}]}
    return _TEXT


def claim_schema(field: Field) -> dict[str, Any]:
    # The quote comes first, so that the model finds the place before it commits to a value.
    return object_of({"quote": _TEXT, "value": value_schema(field)})


def read_claim(field: Field, said: object, passages: Passages, rows: Collection[int]) -> Claim:
    try:
        reply = _Said.model_validate(said if isinstance(said, dict) else {"value": said})
    except ValidationError:
        return Claim(None, complaint=f'{field.name} must be {{"quote": …, "value": …}}.')
    try:
        data = typed(field, reply.value)
    except ValueError as error:
        return Claim(None, complaint=f"{field.name}: {error}.")
    if data is None:
        return Claim(None)
    quote = " … ".join(reply.quote) if isinstance(reply.quote, list) else reply.quote or ""
    return _grounded(field, data, quote, passages, rows)


def _grounded(
    field: Field, data: Data, quote: str, passages: Passages, rows: Collection[int]
) -> Claim:
    if field.kind is Kind.YESNO and data == "no" and not letters(quote):
        return Claim(None)  # Passages that lack a clause do not show that the document does.
    quoted = passages.quoted(rows, quote)
    places = [] if field.kind is Kind.YESNO else _places(field, data, passages, rows)
    if places:
        best = min(places, key=lambda place: _distance(passages, place, quoted))
        evidence = best.text.evidence(best.start, best.end, "model")
        in_quote = letters(evidence.text) in letters(quote)
        near = _distance(passages, best, quoted)[0] <= QUOTE_ROWS
        label = _label(best) if in_quote and near else ""
        return Claim(_as_printed(field, data, evidence), evidence, label)
    # A yes, a no or a choice is seldom printed as such, so only its quote can be held to the page.
    if field.kind in (Kind.YESNO, Kind.CHOICE):
        if quoted is not None:
            return Claim(data, quoted.text.evidence(quoted.start, quoted.end, "model"))
        return Claim(data, complaint=f"{field.name}: its quote is not in the document.")
    complaint = (
        f"{field.name}: the document does not say {data}. Copy it with its sign, or give null."
    )
    return Claim(data, complaint=complaint)


def _places(
    field: Field, data: Data, passages: Passages, rows: Collection[int]
) -> list[Occurrence]:
    if isinstance(data, list):
        found = [passages.places(rows, Kind.TEXT, member) for member in data]
        return found[0] if all(found) else []
    if field.kind is Kind.NUMBER and field.scale != 1:
        data = str(Decimal(str(data)) * Decimal(str(field.scale)))
    return passages.places(rows, field.kind, data)


def _distance(passages: Passages, place: Occurrence, quoted: Occurrence | None) -> tuple[int, int]:
    """In rows, then in characters."""
    if quoted is None:
        return len(passages.rows) + QUOTE_ROWS, 0
    if place.text is quoted.text and place.start < quoted.end and quoted.start < place.end:
        return 0, 0
    rows = abs((passages.row_at(place) or 0) - (passages.row_at(quoted) or 0))
    return rows, 1 + abs(place.start - quoted.start)


def _label(place: Occurrence) -> str:
    """The words before a value on its line, else the line before."""
    text = place.text
    line = text.line_at(place.start)
    before = text.text[text.starts[line] : place.start]
    if not any(map(str.isalpha, before)) and line:
        before = text.page.lines[line - 1].text
    return before.strip()[-LABEL_CHARACTERS:] or text.page.lines[line].text


def _as_printed(field: Field, data: Data, evidence: Evidence) -> Data:
    """Grounding overlooks case and punctuation, so the page's own spelling is the one kept."""
    if field.kind in (Kind.TEXT, Kind.IDENTIFIER):
        printed = respelled(evidence.text, "text")
        return data if str(data).replace(" ", "") == printed.replace(" ", "") else printed
    return data


def typed(field: Field, said: object) -> Data:
    """The value as the field stores it. A `ValueError` says what to tell the model."""
    if field.kind is Kind.LIST:
        members = said if isinstance(said, list) else re.split(r"[;；、\n]", str(said or ""))
        texts = (str(member or "").strip() for member in members)
        return list(dict.fromkeys(text for text in texts if letters(text) not in _NOTHING)) or None
    if isinstance(said, list | dict):
        raise ValueError("give one value, not several")
    text = "" if said is None else str(said).strip()
    if len(text) > MAX_VALUE_CHARACTERS:
        raise ValueError("give only the value")
    if option := next((o for o in field.options if o.casefold() == text.casefold()), None):
        return option
    if letters(text) in _NOTHING:
        return None
    if field.kind is Kind.YESNO and text.lower() in ("yes", "no", "true", "false", "是", "否"):
        return "yes" if truth(text) else "no"
    if field.kind is Kind.NUMBER:
        if _PLAIN_NUMBER.fullmatch(text):
            return format(Decimal(text), "f")
        if number := parse_number(text):
            return format(number.value, "f")
    if field.kind is Kind.DATE and (day := parse_date(text)) and day.other is None:
        return day.value.isoformat()
    if field.kind in _FORMS or field.options:
        raise ValueError(
            f"{text} is not of the form: {' | '.join(field.options) or _FORMS[field.kind]}"
        )
    if field.pattern and not re.search(field.pattern, text):
        raise ValueError(f"{text} does not match the pattern {field.pattern}")
    return text.upper() if field.shape == "currency" else text
