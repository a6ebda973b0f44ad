from datetime import date

from sheaf.fields.learning.layout import Snapshot
from sheaf.fields.split import read_parts
from sheaf.fields.store import built_in
from sheaf.fields.template import Template
from tests.pages import document, invoice_page

TERMS = [(50, 60, "Terms of sale"), (50, 80, "Goods remain ours until they are paid for.")]


def parts(*pages, template=None):
    template = template or built_in("invoice")
    return read_parts(document(*pages), template, Snapshot(), date(2026, 4, 1))


def test_a_stack_gives_a_row_for_each_invoice():
    found = parts(
        invoice_page("A-100"), TERMS, invoice_page("A-101"), invoice_page("A-102", net=50)
    )
    assert [(pages, r.fields["invoice_number"].data, r.verdict) for pages, r in found] == [
        ((1, 2), "A-100", None),
        ((3, 3), "A-101", None),
        ((4, 4), "A-102", None),
    ]
    assert found[2][1].fields["total_amount"].evidence.page == 4


def test_pages_that_repeat_one_number_are_one_invoice():
    [(pages, record)] = parts(invoice_page()[:-6], invoice_page(), TERMS)
    assert (pages, record.fields["total_amount"].data) == (None, "240.00")


def test_a_split_with_no_number_to_go_by_is_flagged():
    def unnumbered(**values):
        return [line for line in invoice_page(**values) if "number" not in line[2]]

    found = parts(unnumbered(), unnumbered(day="20 March 2026", net=75))
    assert [record.reason.code for _, record in found] == ["split.doubtful"] * 2


def test_a_users_template_splits_pages_that_look_alike():
    fields = [{"name": "Invoice date", "type": "date"}, {"name": "Total", "type": "number"}]
    pages = invoice_page(), invoice_page(day="20 March 2026", net=75)
    found = parts(*pages, template=Template.of({"fields": fields}))
    assert [record.fields["Total"].data for _, record in found] == ["240.00", "90.00"]
