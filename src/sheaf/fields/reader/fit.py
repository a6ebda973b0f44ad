"""What a value's own spelling says for a shape, before any label is looked at."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate
from sheaf.fields.reader.labels import reads_as_label
from sheaf.fields.reader.names import company_likeness, name_likeness
from sheaf.fields.reader.parts import width
from sheaf.records.identifiers import check_iban, check_tax_id, find_phones
from sheaf.records.names import find_places

# On the scale of a label's worth, where 0.42 is enough to be taken. A common shape earns about
# 0.1, one that only this kind of value has about 0.3, and a misfit loses up to 0.5.
LABEL_LIKE = -0.3
LIMIT = -0.45  # "≥ 15" is what a measure should be, and not what it is.
LONGEST_COUNTRY = 22
NEARBY = 40  # Characters.

_CHINESE_CODE = re.compile(r"\S{1,6}[〔\[(（-]?\d\S*")
_A_LIMIT = re.compile(r"(?:[≥≤]|不[低高少多大小]于|不超过|not (?:less|more) than) ?$")
_HONORIFIC = re.compile(r"(?:Mrs?|Ms|Miss)\b")
_A_DAY = re.compile(r"\d\d?(?:st|nd|rd|th)? [A-Z][a-z]{2,8} \d{4}|\d{4}年\d\d?月\d\d?日")
_BANK = re.compile(r"银行|\bBank\b")
_SPACED_CODE = re.compile(r"[A-Z]{1,5} [\dA-Z/-]+|[A-Z]{1,3}\d{2,6} [\dA-Z]{2,4}")


def fits_of(candidates: Iterable[Candidate], shape: str) -> list[tuple[Candidate, float]]:
    """Without those that cannot be of the shape."""
    fitting = []
    for c in candidates:
        if (fit := _fit(c, shape)) is None:
            continue
        if c.sort in ("name", "text") and not (c.part.label or c.doubt) and len(c.data) > 3:
            fit += LABEL_LIKE * reads_as_label(c.data)
        fitting.append((c, fit))
    return fitting


def _fit(c: Candidate, shape: str) -> float | None:
    if c.amount is not None:
        return _number_fit(c, shape)
    if c.sort == "name":
        return _name_fit(c, shape)
    if c.sort == "code":
        return _code_fit(c, shape)
    if c.sort != "text":
        return 0.12 if c.sort == "date" else 0.42
    if shape == "identifier":
        return _spelt_code_fit(c)
    if shape == "address":
        return 0.25 if words.ADDRESS.search(c.data) else 0.0
    if shape == "place" and not c.whole and c.data.isascii():
        if name_likeness(c.data, "person") >= 0.8:
            return -0.4
        return 0.25 * c.spot.text.endswith((" in ", " at ", " on "), 0, c.start)
    if c.data[0].isdigit() and _A_DAY.fullmatch(c.data):
        return -0.25  # As any other figure.
    return -0.25 * (not words.LETTER.search(c.data)) - 0.15 * (width(c.data) > 90)


def _number_fit(c: Candidate, shape: str) -> float | None:
    amount = c.amount
    assert amount is not None
    if shape != "amount" and _A_LIMIT.search(c.spot.text, max(0, c.start - 16), c.start):
        return LIMIT
    if amount.percent:
        return {"percent": 0.2, "number": 0.0}.get(shape)
    if shape == "amount":
        if not amount.value:
            return -0.05
        if amount.symbol or amount.decimal:
            return 0.04 if amount.words else 0.1 + 0.02 * bool(amount.symbol)
        return -0.08 if c.whole else -0.55 if amount.value < 100 or _in_address(c) else -0.2
    if amount.symbol:
        return (
            -0.4 if shape == "percent" or c.spot.text[c.end :].startswith((" per ", "/")) else -0.25
        )
    return 0.03 if c.start == c.part.start else -0.05


def _code_fit(c: Candidate, shape: str) -> float | None:
    digits = len(words.DIGIT.findall(c.data))
    grouped = " " in c.data
    if shape == "tax_id":
        if digits < 7 or len(c.data) > 24 or (c.data[0].isalpha() and check_iban(c.data)):
            return None
        valid = check_tax_id(c.data)
        spoken = valid is not None and not c.data.isdigit()
        return (0.35 if valid else 0.25) if spoken else 0.02 * grouped
    if shape == "account":
        return None if digits < 4 else 0.2 if digits >= 10 else -0.1 + 0.05 * grouped
    if shape == "phone":
        return -0.1 + 0.05 * grouped if digits >= 6 else None
    if c.data.isdigit() and digits < 3:
        return -0.2 if c.whole else -0.4 if c.ties.own else None
    if not c.ties.own and find_phones(c.data):
        return -0.4
    if not c.whole and (c.ties.anchor or not c.ties.own) and _in_address(c):
        return -0.5
    if not c.whole and re.fullmatch(r"\d{1,3}[.,]\d", c.data):
        return None
    return 0.05 + 0.1 * c.whole + 0.02 * (digits >= 4) - 0.03 * grouped


def _spelt_code_fit(c: Candidate) -> float | None:
    """A code with Chinese or spaces in it, such as 入字〔2026〕12号, is its label's whole value."""
    text = c.data
    if len(text) > 24 or c.doubt > 0.3:
        return None
    if not words.DIGIT.search(text):
        fit = -0.2 if text.isupper() and " " not in text else None
    elif words.HAN.search(text):
        fit = 0.17 if _CHINESE_CODE.fullmatch(text) and "年" not in text else None
    else:
        fit = 0.16 if _SPACED_CODE.fullmatch(text) else None
    return fit if fit is not None and c.ties.own else None


def _name_fit(c: Candidate, shape: str) -> float:
    likeness = name_likeness(c.data, shape)
    if likeness < 1 and (_is_a_country(c.data) or (c.data[0].isdigit() and _in_address(c))):
        return -0.5
    if likeness >= 0.5:
        # Most forms name a bank, which is seldom one of their parties.
        return 0.3 * likeness - 0.15 * (shape != "person" and bool(_BANK.search(c.data)))
    fit = 0.3 * likeness
    if (shape == "person" and company_likeness(c.data) >= 0.7) or (
        shape == "company" and _HONORIFIC.match(c.data)
    ):
        fit -= 0.3
    elif shape == "person" and (len(c.data.split()) > 3 or words.HAN.match(c.data)):
        fit -= 0.2  # Too long, or with no Chinese surname.
    if words.ADDRESS.search(c.spot.text[c.start : c.end + NEARBY]) or "@" in c.data:
        fit -= 0.5
    elif len(words.DIGIT.findall(c.data)) > 2 or len(c.data.split()) > 7:
        fit -= 0.35
    return fit


@lru_cache(maxsize=4096)
def _is_a_country(text: str) -> bool:
    places = find_places(text) if len(text) < LONGEST_COUNTRY and text.isascii() else []
    return any(place.end - place.start == len(text) for place in places)


def _in_address(c: Candidate) -> bool:
    return bool(words.ADDRESS.search(c.spot.text[max(0, c.start - NEARBY) : c.end + NEARBY]))
