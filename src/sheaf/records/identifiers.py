"""Tax numbers, bank accounts, identity numbers, telephones and e-mail addresses."""

import re
from functools import cache, lru_cache
from importlib import import_module
from typing import Literal, NamedTuple

from sheaf.records.numerals import narrow

IdentifierKind = Literal["tax_id", "iban", "email", "phone", "person_id"]


class IdentifierMatch(NamedTuple):
    """`valid` is None where the number has no check digit."""

    start: int
    end: int
    kind: IdentifierKind
    value: str
    valid: bool | None = None


# Each shape of tax number, and the python-stdnum module that knows its check digit.
_TAX_SHAPES = {
    r"[1-9ANY][1-9]\d{6}[0-9A-Z]{10}": "cn.uscc",
    r"\d\d[A-Z]{5}\d{4}[A-Z][0-9A-Z]Z[0-9A-Z]": "in_.gstin",
    r"GB\d{9}(?:\d{3})?": "gb.vat",
    r"CHE\d{9}": "ch.uid",
    r"ATU\d{8}|BE[01]\d{9}|(?:DE|EE|EL|PT)\d{9}|(?:DK|FI|HU|LU|MT|SI)\d{8}|ES[0-9A-Z]\d{7}[0-9A-Z]"
    r"|FR[0-9A-Z]{2}\d{9}|(?:HR|IT|LV)\d{11}|IE\d{7}[A-Z]{1,2}|NL\d{9}B\d\d|(?:PL|SK)\d{10}"
    r"|SE\d{12}|(?:BG|CZ|RO)\d{8,10}|LT\d{9}(?:\d{3})?|CY\d{8}[A-Z]": "eu.vat",
    r"[A-HJNP-SUVW]\d{7}[0-9A-J]": "es.nif",
}
_COUNTRIES = (
    "ATU?|BE|BG|CHE|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE|SI|SK"
)
_TAX_ID = re.compile(
    r"(?<![0-9A-Z])(?:[0-9][0-9A-Z]{14}(?:[0-9A-Z]{3})?|[A-HJNP-SUVW]-?\d{7}[0-9A-J])(?![0-9A-Z])"
    rf"|(?:{_COUNTRIES})[ -]?[A-Z]{{0,2}} ?\d(?:[ .-]?\d){{6,11}}"
    r"(?:[ .]?B[ .]?\d\d|[A-Z]{1,2}\b)?"
)
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: ?[0-9A-Z]){11,30}")
_IBAN_LENGTHS = range(15, 35)
_PERSON_ID = re.compile(r"(?<!\d)[1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx](?![\dA-Za-z])")
_AT = re.compile(r"[@＠]|\[at\]|\(at\)")
_EMAIL = re.compile(
    r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9][A-Za-z0-9._%+-]{0,63} ?(?:@|\[at\]|\(at\)) ?"
    r"(?:[A-Za-z0-9-]{1,63}\.){1,6}(?:[a-z]{2,24}|[A-Z]{2,24}(?![a-z])|[A-Z][a-z]{1,23})"
)
_PHONE = re.compile(
    r"""(?<![\d+])(?<!\d[.-])(?:
        (?:\(?(?:\+|00)?86\)?[ -]?)?1[3-9]\d[ .-]{0,3}\d{4}[ .-]{0,3}\d{4}   # A Chinese mobile.
      | \(?\+\d{1,3}\)?[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){6,11}      # With a country code.
      | (?:1[ .-])?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}              # North American.
      | (?:\(0\d{1,4}\)\ ?|0[1-9]\d{0,3}[ ./-])\d(?:[ .-]?\d){5,8}           # With a trunk prefix.
      | [48]00[ -]\d{3,4}[ -]\d{3,4}
    )(?!\d)""",
    re.VERBOSE,
)
_PHONE_DIGITS = range(9, 16)


def find_tax_ids(text: str) -> list[IdentifierMatch]:
    found = []
    for match in _TAX_ID.finditer(narrow(text)):
        value = _compact(match[0])
        valid = check_tax_id(value)
        # A long run of digits is a tax number only if its check digit says so.
        if valid or (valid is not None and not value.isdecimal() and len(value) > 9):
            found.append(IdentifierMatch(*match.span(), "tax_id", value, valid))
    return found


@lru_cache(maxsize=4096)
def check_tax_id(text: str) -> bool | None:
    """Whether the check digit holds; None for a shape that has none that we know."""
    value = _compact(text)
    if value.isdecimal() and _PERSON_ID.fullmatch(value) and _holds("cn.ric", value):
        return True  # Sole traders are taxed under their identity number.
    for shape, module in _tax_shapes():
        if shape.fullmatch(value):
            return _holds(module, value)
    return None


def find_ibans(text: str) -> list[IdentifierMatch]:
    found = []
    for match in _IBAN.finditer(narrow(text)):
        # The pattern may run on into a following "BIC": take the longest part that checks.
        ends = [i for i in range(len(match[0]), 14, -1) if match[0][i : i + 1] in ("", " ")]
        end = next((i for i in ends if check_iban(match[0][:i])), None)
        value = _compact(match[0][:end])
        if end is not None or (" " in match[0][4:5] and len(value) in _IBAN_LENGTHS):
            stop = match.start() + (end or len(match[0]))
            found.append(IdentifierMatch(match.start(), stop, "iban", value, end is not None))
    return found


def check_iban(text: str) -> bool | None:
    value = _compact(text)
    return _holds("iban", value) if _IBAN.fullmatch(value) else None


def find_person_ids(text: str) -> list[IdentifierMatch]:
    """Chinese resident identity numbers."""
    return [
        IdentifierMatch(*match.span(), "person_id", match[0].upper(), _holds("cn.ric", match[0]))
        for match in _PERSON_ID.finditer(narrow(text))
    ]


def find_emails(text: str) -> list[IdentifierMatch]:
    if not _AT.search(text):
        return []
    return [
        IdentifierMatch(*match.span(), "email", _AT.sub("@", match[0]).replace(" ", ""))
        for match in _EMAIL.finditer(narrow(text))
    ]


def find_phones(text: str) -> list[IdentifierMatch]:
    """The value is the number as printed."""
    return [
        IdentifierMatch(*match.span(), "phone", match[0])
        for match in _PHONE.finditer(narrow(text))
        if sum(map(str.isdecimal, match[0])) in _PHONE_DIGITS
    ]


@cache
def _tax_shapes() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(shape), module) for shape, module in _TAX_SHAPES.items()]


def _compact(text: str) -> str:
    return re.sub(r"[\s.-]", "", narrow(text)).upper()


def _holds(module: str, value: str) -> bool:
    if module == "cn.ric":  # Its `is_valid` also wants a birthplace from a list that ages.
        return bool(import_module("stdnum.cn.ric").calc_check_digit(value) == value[-1].upper())
    return bool(import_module(f"stdnum.{module}").is_valid(value))
