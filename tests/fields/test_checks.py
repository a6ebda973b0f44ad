from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from sheaf.fields.checks import apply_checks
from sheaf.fields.template import Template
from sheaf.records.record import Record
from sheaf.records.value import Evidence, Kind, Value

TEMPLATE = Template.of(
    {
        "fields": [
            {"name": "net", "type": "number"},
            {"name": "tax", "type": "number"},
            {"name": "total", "type": "number", "derive": "net + tax"},
            {"name": "freight", "type": "number", "helper": True},
            {"name": "from", "type": "date"},
            {"name": "to", "type": "date"},
            {"name": "iban", "shape": "account"},
        ],
        "checks": [
            {"check": "sum", "of": ["net", "tax"], "equals": "total", "adjust": "freight"},
            {"check": "order", "of": ["from", "to"]},
        ],
    }
)


def checked(edited=(), **data):
    def value(field):
        text = data.get(field.name)
        evidence = text and Evidence(text, "reader")
        return Value(text, field.kind, evidence, edited=field.name in edited)

    return apply_checks(Record({f.name: value(f) for f in TEMPLATE.fields}), TEMPLATE)


def test_a_derived_value_cites_its_sources_and_confirms_nothing():
    fields = checked(net="100.00", tax="19.00").fields
    assert fields["total"].data == "119.00"
    assert fields["total"].evidence == Evidence("100.00 + 19.00", "derived", sources=("net", "tax"))
    assert not any(value.checked for value in fields.values())
    assert checked(net="100.00").fields["total"] == Value(None, Kind.NUMBER)


def test_a_failed_sum_says_the_figures_and_spares_what_a_person_typed():
    record = checked(net="100.00", tax="19.00", total="191.00", edited=["net"])
    assert record.review == ["tax", "total"]
    assert "net + tax gives 119.00, but total is 191.00" in record.fields["tax"].flag.en


def test_a_subtotal_that_includes_the_tax_is_the_only_one_flagged():
    assert checked(net="119.00", tax="19.00", total="119.00").review == ["net"]


def test_dates_out_of_order_and_a_wrong_check_digit_are_flagged():
    record = checked(iban="DE89370400440532013001", **{"from": "2026-05-02", "to": "2026-05-01"})
    codes = [record.fields[name].flag.code for name in record.review]
    assert codes == ["check.order", "check.order", "check.digit"]
    assert checked(iban="DE89370400440532013000").review == []


CENTS = st.integers(1, 10**7).map(lambda cents: Decimal(cents).scaleb(-2))


@given(CENTS, CENTS, CENTS)
def test_a_sum_with_its_helper_holds_and_still_holds_once_the_helper_is_dropped(net, tax, freight):
    amounts = {"net": net, "tax": tax, "freight": freight, "total": net + tax + freight}
    record = checked(**{name: str(amount) for name, amount in amounts.items()})
    assert record.fields["total"].checked
    assert "freight" not in record.fields
    assert apply_checks(record, TEMPLATE) == record
