"""The standard names that exact data fills, and how their text becomes a value."""

import re
from decimal import Decimal

from sheaf.records.value import Data, Evidence, Kind, Value

KINDS = {
    "invoice_number": Kind.IDENTIFIER,
    "invoice_code": Kind.IDENTIFIER,
    "original_invoice_number": Kind.IDENTIFIER,
    "issue_date": Kind.DATE,
    "due_date": Kind.DATE,
    "seller_name": Kind.TEXT,
    "seller_tax_id": Kind.IDENTIFIER,
    "buyer_name": Kind.TEXT,
    "buyer_tax_id": Kind.IDENTIFIER,
    "net_amount": Kind.NUMBER,
    "tax_amount": Kind.NUMBER,
    "total_amount": Kind.NUMBER,
    "currency": Kind.CHOICE,
    "description": Kind.TEXT,
    "quantity": Kind.NUMBER,
    "unit_price": Kind.NUMBER,
    "amount": Kind.NUMBER,
}

# What a credit note that is written positive shows negative, so that a column's sum is right.
SIGNED = frozenset({"net_amount", "tax_amount", "total_amount", "quantity", "amount"})

# Machines write a decimal point and no grouping, so 1.000 is never a thousand here.
_NUMBER = re.compile(r"[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})")
_CURRENCY_SIGNS = str.maketrans("", "", "¥￥ ")


def exact_value(name: str, evidence: Evidence, *, negate: bool = False) -> Value | None:
    """None if the text is not a value of the name's kind."""
    kind = KINDS[name]
    data = _data(kind, " ".join(evidence.text.split()), negate and name in SIGNED)
    return None if data is None else Value(data, kind, evidence, confidence=1.0)


def _data(kind: Kind, text: str, negate: bool) -> Data:
    if kind is Kind.NUMBER:
        figure = text.translate(_CURRENCY_SIGNS)
        if not _NUMBER.fullmatch(figure):
            return None
        number = Decimal(figure)
        return format(number.copy_negate() if negate and number else number, "f")
    if kind is Kind.DATE:
        from sheaf.records.dates import find_dates

        found = find_dates(text.partition("T")[0], "ymd", compact=True)
        return found[0].value.isoformat() if found else None
    return text or None
