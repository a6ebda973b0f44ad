"""How likely a reading is to be right, and why it is flagged if that is not likely enough.

benchmarks/fit_confidence.py fits the weights and the threshold in confidence.json.
"""

import json
from functools import cache
from importlib.resources import files
from math import exp
from typing import NamedTuple

from sheaf.errors import Message
from sheaf.fields.reader.assign import Pick
from sheaf.fields.reader.names import A_COMPANY, company_likeness
from sheaf.fields.reader.wanted import Wanted

# Which cause is given for a flag.
CLOSE, FAINT = 0.6, 0.3
UNREADABLE = 0.5  # OCR's confidence. No label makes up for a character that is a toss-up.
OWN_WORDING = 0.8
CLEAR_MARGIN = 0.5  # A lead over the runner-up beyond this says no more.


class Signs(NamedTuple):
    """What a reading's confidence rests on. Each runs from 0 to about 1."""

    score: float
    label: float
    margin: float
    contested: float
    illegible: float
    scanned: float
    name: float
    free_text: float
    checked: float
    inferred_field: float
    date: float
    choice: float
    legal_form: float
    in_sentence: float
    own_wording: float  # Its label is a wording of the field, and the runner-up's is not.


@cache
def _fitted() -> dict[str, float]:
    text = files("sheaf.fields.reader").joinpath("confidence.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


def signs_of(pick: Pick, contest: float, wanted: Wanted) -> Signs:
    chosen = pick.chosen
    assert chosen is not None
    c = chosen.candidate
    lead = chosen.score - (pick.rivals[0].score if pick.rivals else 0)
    worded = [wanted.meaning.score(r.candidate.ties.own) for r in (chosen, *pick.rivals[:1])]
    return Signs(
        score=min(chosen.score, 1.1),
        label=min(max(chosen.label, 0), 1),
        margin=min(max(lead, 0), CLEAR_MARGIN) / CLEAR_MARGIN,
        contested=min(1, max(0, 1 + contest / 0.3)),
        illegible=0 if chosen.checked else min(1, 5 * (1 - c.spot.legibility(c.start, c.end))),
        scanned=c.spot.page.kind == "scan" and not chosen.checked,
        name=c.sort == "name",
        free_text=c.sort == "text",
        checked=chosen.checked,
        inferred_field=not wanted.spelt_out,
        date=c.sort == "date",
        choice=c.sort == "choice",
        legal_form=c.sort == "name" and company_likeness(c.data) > A_COMPANY,
        in_sentence=c.sort != "choice" and c.part.end - c.part.start > 2 * (c.end - c.start) + 20,
        own_wording=worded[0] >= OWN_WORDING and all(w < OWN_WORDING for w in worded[1:]),
    )


def confidence(signs: Signs) -> float:
    weights = _fitted()
    odds = weights["bias"] + sum(weights[n] * x for n, x in zip(Signs._fields, signs, strict=True))
    return 1 / (1 + exp(-odds))


def _has_twin(pick: Pick) -> bool:
    """Another code or date has the very same label on the page, so only its place chose."""
    if pick.chosen is None or pick.chosen.label < CLOSE:
        return False
    c = pick.chosen.candidate
    same = (r.candidate for r in pick.rivals if r.candidate.ties.own == c.ties.own != "")
    return c.sort in ("code", "date") and any(
        other.spot.page is c.spot.page and other.headings.role == c.headings.role and other.whole
        for other in same
    )


def doubt(signs: Signs, pick: Pick) -> Message | None:
    """The likeliest cause, if the reading is below the threshold."""
    if pick.chosen and not pick.chosen.checked:
        c = pick.chosen.candidate
        if c.spot.legibility(c.start, c.end) <= UNREADABLE:
            return UNCLEAR
    twin = _has_twin(pick)
    if confidence(signs) >= _fitted()["threshold"] and not twin:
        return None
    close = twin or (bool(pick.rivals) and signs.margin < CLOSE)
    if signs.illegible > FAINT and (not close or signs.illegible > 1 - signs.margin):
        return UNCLEAR
    if close:
        other = pick.rivals[0].candidate.data
        return Message(
            "reader.rival",
            f"The page also shows {other}, which could be meant. Choose the right one.",
            f"页面上的 {other} 也可能是该值。请选择正确的一个。",
        )
    if signs.label < 0.3:
        return Message(
            "reader.no_label",
            "No label on the page names this value; it was taken for its place or form. Check it.",
            "页面上没有标签说明该值，仅根据位置和形式判断。请确认。",
        )
    return Message(
        "reader.weak_label",
        "The words beside this value only roughly match the field. Confirm it.",
        "该值旁边的文字与字段只是大致相符。请确认。",
    )


UNCLEAR = Message(
    "reader.ocr_unclear",
    "The scan is hard to read here. Compare the value with the picture.",
    "扫描件此处不清晰。请对照图片核对。",
)
MAYBE_THERE = Message(
    "reader.maybe_there",
    "Nothing was read, but the page has a value that may be meant. Choose it or confirm the blank.",
    "未读到该值，但页面上有可能相符的内容。请选择或确认留空。",
)
NOT_FOUND = Message(
    "reader.not_found",
    "Nothing was found under any wording that Sheaf knows. Type the value in or confirm the blank.",
    "按已知的各种说法均未找到该值。请填写或确认留空。",
)


def two_readings(text: str, data: str, other: str, *, is_date: bool) -> Message:
    return Message(
        "reader.ambiguous_date" if is_date else "reader.ambiguous_number",
        f"{text} can mean {data} or {other}, and the page does not show which. Choose one.",
        f"{text} 可能是 {data}，也可能是 {other}，页面上无法判断。请选择其一。",
    )
