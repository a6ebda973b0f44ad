"""What a field's name and description imply, where its template says no more."""

import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Side
from sheaf.fields.template import Field, Trait
from sheaf.fields.vocabulary.meaning import Meaning
from sheaf.fields.vocabulary.terms import terms_of
from sheaf.records.value import Kind

NUMERIC = frozenset({"amount", "number", "percent"})
_CODES = frozenset({"identifier", "tax_id", "account", "phone"})
_WORDS = frozenset({"text", "place", "address", "email", "currency", "company", "person", "party"})
_MONEY_TERMS = frozenset(
    {"amount", "fee", "price", "pay", "rent", "salary", "deposit", "premium", "balance", "tax"}
)
_ISSUERS = frozenset(
    {"seller", "issuing_body", "insurer", "employer", "laboratory", "hospital", "hotel", "lender"}
    | {"court", "organiser", "school", "bank_name"}
)
_WRITERS = frozenset({"orderer", "signatory", "prepared_by", "approver", "salesperson"})
_LATER = frozenset({"due_date", "deadline", "next_due", "return_date", "delivery_date"})
_PERSON = re.compile(
    r"^(?:the |name of the |full name of the )?(?:person|employee|clerk|individual)\b"
    r"|姓名|的人$|人员$",
    re.IGNORECASE,
)
_COMPANY = re.compile(r"(?i)\b(?:company|business|organi[sz]ation|firm)\b|单位|公司|企业|机构")
_WHO = re.compile(r"(?i)^who\b|^是?谁")
_ISSUER = re.compile(
    r"(?i)issu(?:ed|er|es|ing)|letterhead|sen[dt]s? (?:by|it|this|the)|wrote"
    r"|出具|开具|签发|抬头|发出?.{0,3}的"
)
_WE_BUY = re.compile(r"(?i)\b(?:buy|order)\w* from|\b(?:sent|addressed) to|向.{0,4}(?:采购|订货)")
_OWN_NUMBER = re.compile(r"(?i)\b(?:of|on) (?:this|the) \w+(?: \w+)?$|\bown\b|^本单|单据")
_OWN_DATE = re.compile(
    r"(?i)\b(?:written|issued|sent|dated|signed|filed|raised|placed|made out|date (?:of|on) the "
    r"(?:letter|notice|document|form|report|certificate))\b|落款|开具|签发|出具|发出通知|填|写"
)


def shapes_for(field: Field) -> Collection[str]:
    """The shapes of concept that the field can be an instance of."""
    if field.kind is Kind.DATE:
        return ("date",)
    if field.kind is Kind.NUMBER:
        return (*NUMERIC, "text")  # A period or a grade is text in one place and a number here.
    if field.kind is Kind.IDENTIFIER:
        return _CODES
    if field.kind in (Kind.CHOICE, Kind.YESNO):
        return ("text", "currency", "place")
    if _names(field) == "person":
        return ("person", "party")
    return (_WORDS - {"person"} if _names(field) == "company" else _WORDS) | _CODES


def _names(field: Field) -> str | None:
    person = _PERSON.search(field.desc) or field.name.endswith("姓名")
    company = _COMPANY.search(field.desc)
    if bool(person) != bool(company):
        return "person" if person else "company"
    return "party" if _WHO.search(field.desc) or person else None


def shape_of(field: Field, meaning: Meaning) -> str:
    kind, shape = field.kind, field.shape or meaning.shape
    if kind is Kind.DATE:
        return "date"
    if kind is Kind.NUMBER:
        if shape in NUMERIC:
            return str(shape)
        money = not _MONEY_TERMS.isdisjoint(terms_of(field.name)) and not unit_of(field)
        return "amount" if money else "number"
    if kind is Kind.IDENTIFIER:
        return shape if shape in _CODES else "identifier"
    named = _names(field) if not field.shape and kind is Kind.TEXT else None
    if named and shape in (None, "party"):
        return named
    return "text" if kind is Kind.LIST or shape in (None, "date", *NUMERIC) else str(shape)


def side_of(field: Field) -> Side | None:
    """Which end of a range it asks for."""
    for text in (re.sub(r"[_-]", " ", field.name), field.desc):
        starts, ends = words.STARTS.search(text), words.ENDS.search(text)
        if bool(starts) != bool(ends):
            return "start" if starts else "end"
    terms = terms_of(field.name)
    return "start" if terms & {"start", "arrive"} else "end" if terms & {"end", "depart"} else None


def unit_of(field: Field) -> str | None:
    name = field.name.replace("_", " ").replace("月数", "个月")
    return unit_in(name) or unit_in(re.sub(r"(?i)(?:per|a|each) \w+|每.", "", field.desc))


def unit_in(text: str) -> str | None:
    found = words.UNITS.search(text)
    return found.lastgroup if found else None


def places_of(field: Field, shape: str, meaning: Meaning) -> dict[Trait, float]:
    concepts = {concept.id for concept in meaning.concepts}
    issues = _ISSUER.search(field.desc) or (concepts & _ISSUERS and not _WE_BUY.search(field.desc))
    served = any("buyer" in (concept.id, *concept.broader) for concept in meaning.concepts)
    served = served and not _ISSUER.search(field.desc)
    if shape in ("company", "party"):
        if issues and not served:
            return {"letterhead": 0.6}
        if served or _WE_BUY.search(field.desc):
            return {"letterhead": -0.15, "addressee": 0.55}
        return {"letterhead": 0.15, "addressee": 0.45}
    if shape == "address":
        return {"letterhead": 0.4} if issues else {"letterhead": -0.3, "addressee": 0.3}
    if shape == "person":
        if concepts & _WRITERS:
            return {"signature": 0.35}
        return {"signature": 0.2, "addressee": 0.6 if served else 0.3, "letterhead": -0.2}
    if shape == "identifier":
        return {"title": 0.7 if _OWN_NUMBER.search(field.desc) else 0.15}
    if shape == "date":
        if is_own_date(field, meaning):
            return {"title": 0.55}
        return {"title": -0.15 if side_of(field) or concepts & _LATER else 0.04}
    whole = "total_amount" in concepts or (
        "total" in terms_of(f"{field.name} {field.desc}") and "amount_due" not in concepts
    )
    return {"largest": 0.1, "sum": 0.45} if whole and shape == "amount" else {}


def is_own_date(field: Field, meaning: Meaning) -> bool:
    """Whether it is the document's own date, which a page may simply label "Date"."""
    own = ("issue_date", "order_date", "report_date", "application_date", "statement_date")
    said = _OWN_DATE.search(field.desc) or any(
        c.id in (*own, "letter_date") for c in meaning.concepts
    )
    return field.kind is Kind.DATE and bool(said)


def form_of(meaning: Meaning) -> re.Pattern[str] | None:
    """What values of this kind look like, where that is known."""
    ids = [concept.id for concept in meaning.concepts[:1]] or [str(meaning.shape)]
    sources = map(_forms().get, ids)
    return next((re.compile(source) for source in sources if source), None)


@cache
def _forms() -> dict[str, str]:
    text = files("sheaf.fields.reader").joinpath("forms.txt").read_text(encoding="utf-8")
    lines = (line.split(" = ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {concept: pattern for concepts, pattern in lines for concept in concepts.split()}
