import pytest

from sheaf.fields.ground import ground
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from tests.pages import document

PAGE = document(
    [
        (50, 60, "Refund of -226.00 on 4 March 2026, order AB-12345, to Penhallow"),
        (50, 72, "Bakery Ltd. Deposit 1,300.00. The supplier keeps insurance."),
        (50, 200, "Balance 1,300.00"),
    ]
)


@pytest.mark.parametrize(
    ("kind", "data", "text"),
    [
        (Kind.NUMBER, "-226", "-226.00"),
        (Kind.NUMBER, "226.00", None),
        (Kind.NUMBER, "300.00", None),
        (Kind.NUMBER, "2026", None),
        (Kind.DATE, "2026-03-04", "4 March 2026"),
        (Kind.DATE, "2026-04-03", None),
        (Kind.IDENTIFIER, "AB-1234", None),
        (Kind.TEXT, "penhallow bakery ltd.", "Penhallow\nBakery Ltd."),
        (Kind.LIST, ["Penhallow", "Invented"], None),
    ],
)
def test_a_value_is_grounded_only_whole_and_with_its_sign(kind, data, text):
    evidence = ground(PAGE, Column("x", kind), data)
    assert (evidence and evidence.text) == text


def test_the_quote_chooses_between_two_places():
    evidence = ground(PAGE, Column("x", Kind.NUMBER), "1300", quote="Balance 1,300.00")
    assert evidence.box.top > 150


def test_a_verdict_needs_a_real_quote():
    column = Column("x", Kind.YESNO)
    assert ground(PAGE, column, "yes", "supplier keeps insurance").page == 1
    assert ground(PAGE, column, "yes", "supplier is insured") is None
