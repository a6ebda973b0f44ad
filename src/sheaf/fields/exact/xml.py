"""Read an e-invoice's XML."""

from lxml import etree

from sheaf.documents.model import Attachment
from sheaf.documents.package import parse_xml
from sheaf.fields.exact.names import exact_value
from sheaf.fields.exact.syntaxes import SYNTAXES, Paths, Syntax
from sheaf.records.record import Fields, Record
from sheaf.records.value import Evidence, Kind, Value


def read_xml(attachment: Attachment) -> Record | None:
    """None if it is not XML in a syntax that we know."""
    try:
        root = parse_xml(attachment.data.lstrip())
    except etree.XMLSyntaxError:
        return None
    for element in root.iter("*"):
        element.tag = etree.QName(element).localname
    for syntax in SYNTAXES:
        if root.xpath(f"boolean({syntax.recognised_by})"):
            return _invoice(root, syntax, attachment.name)
    return None


def _invoice(root: etree._Element, syntax: Syntax, file: str) -> Record:
    fields = _values(root, syntax.fields, file, negate=False)
    total = fields.get("total_amount")
    written_negative = total is not None and str(total.data).startswith("-")
    negate = bool(root.xpath(f"boolean({syntax.credit_note})")) and not written_negative
    if negate:
        fields = _values(root, syntax.fields, file, negate=True)
    if syntax.currency:
        evidence = Evidence(syntax.currency, "exact", path=f"{file}#/{etree.QName(root).localname}")
        fields["currency"] = Value(syntax.currency, Kind.CHOICE, evidence, confidence=1.0)
    lines = root.xpath(syntax.item) if syntax.item else []
    items = (
        _values(line, syntax.item_fields, file, negate, f"[{number}]")
        for number, line in enumerate(lines, 1)
    )
    return Record(fields, tuple(item for item in items if "amount" in item))


def _values(
    start: etree._Element, paths: Paths, file: str, negate: bool, position: str = ""
) -> Fields:
    values: Fields = {}
    for name, options in paths.items():
        for element in (element for path in options for element in start.xpath(path)):
            steps = [element, *element.iterancestors()]
            path = "/".join(step.tag + (position if step is start else "") for step in steps[::-1])
            evidence = Evidence((element.text or "").strip(), "exact", path=f"{file}#/{path}")
            if value := exact_value(name, evidence, negate=negate):
                values[name] = value
                break
    return values
