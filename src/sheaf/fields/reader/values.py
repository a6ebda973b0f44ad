"""From a chosen candidate to a value, with its evidence, confidence and flag."""

import re
from datetime import date, timedelta
from decimal import Decimal

from msgspec.structs import replace

from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.checks import CHINESE_TAX_ID, digits_hold, wrong_digit
from sheaf.fields.reader.assign import Pick
from sheaf.fields.reader.candidates import Candidate
from sheaf.fields.reader.confidence import (
    MAYBE_THERE,
    NOT_FOUND,
    UNCLEAR,
    Signs,
    confidence,
    doubt,
    two_readings,
)
from sheaf.fields.reader.entries import cite
from sheaf.fields.reader.ranking import Ranked
from sheaf.fields.reader.wanted import Wanted
from sheaf.records.value import Alternative, Data, Evidence, Kind, Value

WORTH_A_LOOK = 0.3  # A blank is flagged if a candidate that nobody took is this good...
WORTH_A_GLANCE = 0.03  # ...or this good, where the template gave only a name and a description.

_LIST_JOINT = re.compile(r"\s*(?:[、，,;；|]| / | and | & )\s*")
_HEADING_SCALE = re.compile(r"[(（][^()（）]{0,6}(万|亿)元[)）]")


def value_of(
    document: Document, wanted: Wanted, pick: Pick, signs: Signs | None, *, left_blank: bool = False
) -> Value:
    """`left_blank`: the page has the field's label, with nothing filled in."""
    kind, chosen = wanted.field.kind, pick.chosen
    if chosen is None or signs is None:
        flag = _doubt_of_blank(wanted, pick, left_blank)
        return Value(None, kind, flag=flag, alternatives=_others(document, wanted, pick, flag))
    c = chosen.candidate
    evidence, flag, sure = _evidence(document, chosen), doubt(signs, pick), confidence(signs)
    others = _others(document, wanted, pick, flag)
    if c.other is not None and not chosen.checked:
        flag = two_readings(evidence.text, c.data, c.other, is_date=kind is Kind.DATE)
        others, sure = (Alternative(c.other, evidence), *others), sure / 2
    data = _data(wanted, c)
    if c.spot.page.kind == "scan" and isinstance(data, str):
        data = _mended_code(data) if wanted.shape == "tax_id" else data
        if (valid := digits_hold(data, wanted.shape)) is False:
            flag = wrong_digit("reader.check_digit", data)
        elif valid and flag is UNCLEAR:
            flag, others = None, ()
    return Value(data, kind, evidence, flag, round(sure, 3), others, checked=chosen.checked)


def _doubt_of_blank(wanted: Wanted, pick: Pick, left_blank: bool) -> Message | None:
    if wanted.field.rare:
        return None
    best = pick.rivals[0].score if pick.rivals else -1.0
    if best >= (WORTH_A_LOOK if wanted.spelt_out or left_blank else WORTH_A_GLANCE):
        return MAYBE_THERE
    # Only a description is known, so a blank is more often a missed wording than an absent value.
    return None if wanted.spelt_out or left_blank else NOT_FOUND


def _others(
    document: Document, wanted: Wanted, pick: Pick, flag: Message | None
) -> tuple[Alternative, ...]:
    rivals = pick.rivals if flag else ()
    return tuple(Alternative(_data(wanted, r.candidate), _evidence(document, r)) for r in rivals)


def _mended_code(code: str) -> str:
    """A Chinese tax number has no I, O, S or Z; the check digit must confirm what they were."""
    mended = code.upper().translate(str.maketrans("IOSZ", "1052"))
    return mended if len(code) == CHINESE_TAX_ID and digits_hold(mended, "tax_id") else code


def _data(wanted: Wanted, c: Candidate) -> Data:
    if wanted.field.kind is Kind.LIST:
        return [member for member in _LIST_JOINT.split(c.data) if member]
    if c.amount is not None:
        number = c.amount.value
        unit = _HEADING_SCALE.search(c.ties.own)
        if unit and unit[1] not in wanted.name + wanted.field.desc and not c.amount.symbol:
            number = (number * (10**4 if unit[1] == "万" else 10**8)).normalize()
        if wanted.field.scale != 1:
            number = (number / Decimal(str(wanted.field.scale))).normalize()
        return format(number, "f")
    if wanted.shape in ("tax_id", "account") and c.sort == "code":
        return c.data.replace(" ", "")
    return c.data


def _evidence(document: Document, ranked: Ranked) -> Evidence:
    first = cite(document, ranked.candidate.evidence())
    if not ranked.parts:
        return first
    parts = [part.evidence() for part in ranked.parts]
    box = first.box
    for other in (part.box for part in parts if part.page == first.page):
        if box and other:
            box = box._replace(top=min(box.top, other.top), bottom=max(box.bottom, other.bottom))
    return replace(first, text=" + ".join(part.text for part in parts), method="derived", box=box)


def against_the_calendar(value: Value, today: date) -> Value:
    """For a date that should be past: OCR turns 2018 into 2078."""
    if value.kind is not Kind.DATE or not isinstance(value.data, str) or value.flag:
        return value
    if date.fromisoformat(value.data) <= today + timedelta(days=2):
        return value
    flag = Message(
        "reader.future_date",
        f"{value.data} is still to come, which is odd for this date. Compare it with the page.",
        f"{value.data} 是将来的日期，不太合理。请对照页面核对。",
    )
    return replace(value, flag=flag)
