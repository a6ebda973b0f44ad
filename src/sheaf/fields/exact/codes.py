"""Read the QR code of a Chinese invoice: 01,kind,code,number,amount,YYYYMMDD,check,CRC."""

import re

from sheaf.documents.model import Code
from sheaf.fields.exact.names import exact_value
from sheaf.records.record import Fields, Record
from sheaf.records.value import Evidence

_PAYLOAD = re.compile(
    r"01,(?P<kind>\d\d),(?P<code>\d{10}|\d{12}|),(?P<number>\d{8}|\d{20}),"
    r"(?P<amount>-?[\d.]*),(?P<date>\d{8})(,.*)?",
    re.ASCII,
)
DIGITAL_NUMBER_LENGTH = 20


def read_code(code: Code) -> Record | None:
    """None for any other code. The CRC is not checked, as issuers compute it differently."""
    found = _PAYLOAD.fullmatch(code.text.strip().replace("，", ","))
    if found is None:
        return None
    # The amount includes tax on a fully digital invoice, and excludes it on the older forms.
    digital = len(found["number"]) == DIGITAL_NUMBER_LENGTH
    parts = {
        "invoice_number": "number",
        "invoice_code": "code",
        "issue_date": "date",
        "total_amount" if digital else "net_amount": "amount",
    }
    fields: Fields = {}
    for name, part in parts.items():
        evidence = Evidence(found[part], "exact", code.page, code.box, path=f"QR code#{part}")
        if value := exact_value(name, evidence):
            fields[name] = value
    return Record(fields)
