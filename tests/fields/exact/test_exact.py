from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sheaf.documents.model import Attachment, Code, Document, Entry
from sheaf.fields.exact.codes import read_code
from sheaf.fields.exact.read import read_exact
from sheaf.fields.exact.xml import read_xml
from sheaf.fields.ladder import climb
from sheaf.fields.learning.layout import Snapshot
from sheaf.fields.store import built_in
from sheaf.records.value import Box
from tests.pages import document, invoice_page

CII = """<r:CrossIndustryInvoice xmlns:r="urn:r" xmlns="urn:ram">
<r:ExchangedDocumentContext><ID>profile</ID></r:ExchangedDocumentContext>
<r:ExchangedDocument><ID>INV-1001</ID><TypeCode>{type}</TypeCode>
 <IssueDateTime><DateTimeString format="102">20260314</DateTimeString></IssueDateTime>
</r:ExchangedDocument><r:SupplyChainTradeTransaction>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Larkmoor Tools Ltd</Name>
 <SpecifiedTaxRegistration><ID schemeID="FC">201/113</ID></SpecifiedTaxRegistration>
 <SpecifiedTaxRegistration><ID schemeID="VA">GB123</ID></SpecifiedTaxRegistration>
</SellerTradeParty></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>GBP</InvoiceCurrencyCode>
<SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>200.00</TaxBasisTotalAmount>
 <TaxTotalAmount currencyID="EUR">47.00</TaxTotalAmount>
 <TaxTotalAmount currencyID="GBP">40.00</TaxTotalAmount>
 <GrandTotalAmount>{total}</GrandTotalAmount><DuePayableAmount>5.00</DuePayableAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement>
</r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""

UBL = """<CreditNote xmlns="urn:ubl"><ID>CN-7</ID><IssueDate>2026-03-04</IssueDate>
<DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<BillingReference><InvoiceDocumentReference><ID>F-6</ID></InvoiceDocumentReference></BillingReference>
<AccountingSupplierParty><Party><PartyName><Name>Veldt BV</Name></PartyName></Party>
</AccountingSupplierParty>
<LegalMonetaryTotal><TaxInclusiveAmount>1.210</TaxInclusiveAmount></LegalMonetaryTotal>
<CreditNoteLine><CreditedQuantity>2</CreditedQuantity><LineExtensionAmount>1</LineExtensionAmount>
<Item><Name>Bolt</Name></Item><Price><PriceAmount>0.5</PriceAmount></Price></CreditNoteLine>
</CreditNote>"""

DIGITAL = """<EInvoice><SellerName>青禾商贸有限公司</SellerName><BuyerIdNum/>
<TotalTax-includedAmount>-226.00</TotalTax-includedAmount>
<InvoiceNumber>26312000000123456789</InvoiceNumber><IssueTime>2026-03-04 10:20:30</IssueTime>
</EInvoice>"""

RAIL = """<x:xbrl xmlns:x="urn:x" xmlns:r="urn:r"><r:TravelDate>2026-02-27</r:TravelDate>
<r:ElectronicInvoiceRailwayETicketNumber>26119110010000000001
</r:ElectronicInvoiceRailwayETicketNumber>
<r:DateOfIssue>2026-03-04</r:DateOfIssue><r:Fare>553.00</r:Fare></x:xbrl>"""


def attached(xml):
    return Attachment("invoice.xml", xml.encode())


def data(fields):
    return {name: value.data for name, value in fields.items()}


def code(text):
    return Code(text, 1, Box(0, 0, 9, 9))


def read(**parts):
    page = replace(document(invoice_page()), **parts)
    return climb(page, built_in("invoice"), Snapshot(), date(2026, 4, 1)).fields


def test_cii_gives_the_total_and_the_tax_in_the_invoices_currency():
    assert data(read_xml(attached(CII.format(type=380, total="240.00"))).fields) == {
        "invoice_number": "INV-1001",
        "issue_date": "2026-03-14",
        "seller_name": "Larkmoor Tools Ltd",
        "seller_tax_id": "GB123",
        "net_amount": "200.00",
        "tax_amount": "40.00",
        "total_amount": "240.00",
        "currency": "GBP",
    }


@pytest.mark.parametrize("written", ["240.00", "-240.00"])
def test_a_credit_note_is_negative_however_it_is_written(written):
    fields = read_xml(attached(CII.format(type=381, total=written))).fields
    assert fields["total_amount"].data == "-240.00"


def test_a_ubl_credit_note_has_its_lines_and_its_original():
    record = read_xml(attached(UBL))
    assert record.fields["total_amount"].data == "-1.210"
    assert record.fields["original_invoice_number"].data == "F-6"
    assert [data(item) for item in record.items] == [
        {"description": "Bolt", "quantity": "-2", "unit_price": "0.5", "amount": "-1"}
    ]


@pytest.mark.parametrize(("xml", "total"), [(DIGITAL, "-226.00"), (RAIL, "553.00")])
def test_chinese_xml_is_in_yuan_and_dated_by_issue(xml, total):
    fields = data(read_xml(attached(xml)).fields)
    found = [fields[name] for name in ("total_amount", "issue_date", "currency")]
    assert found == [total, "2026-03-04", "CNY"]
    assert "buyer_tax_id" not in fields


def test_xml_never_reads_another_file(tmp_path):
    (tmp_path / "private").write_text("secret")
    entity = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    record = read_xml(attached(entity + DIGITAL.replace("青禾商贸有限公司", "&e;")))
    assert "seller_name" not in record.fields


def test_a_qr_amount_includes_tax_only_on_a_digital_invoice():
    digital = read_code(code("01,32,,26312000000123456789,226.00,20260304,,A1B2"))
    older = read_code(code("01,10,031002000111,00123456,200.00,20210304,1234567,A1B2,"))
    assert data(digital.fields)["total_amount"] == "226.00"
    assert data(older.fields) == {
        "invoice_number": "00123456",
        "invoice_code": "031002000111",
        "issue_date": "2021-03-04",
        "net_amount": "200.00",
    }


def test_ofd_tags_are_read():
    entries = (Entry("TaxInclusiveTotalAmount", "¥4449.00"), Entry("IssueDate", "2024年05月28日"))
    [record] = read_exact(Document("ofd", (), entries=entries))
    assert data(record.fields) == {"total_amount": "4449.00", "issue_date": "2024-05-28"}


def test_exact_data_that_the_page_shows_cites_both():
    total = read(attachments=(attached(CII.format(type=380, total="240.00")),))["total_amount"]
    assert total.flag is None
    assert total.evidence.path.endswith("GrandTotalAmount")
    assert (total.evidence.method, total.evidence.page) == ("exact", 1)


@pytest.mark.parametrize("stated", ["999.00", "200.00"])
def test_exact_data_wins_but_is_flagged_where_the_page_differs(stated):
    total = read(attachments=(attached(CII.format(type=380, total=stated)),))["total_amount"]
    assert (total.data, total.state) == (stated, "flagged")
    assert total.alternatives[0].data == "240.00"


@given(st.lists(st.text("0123456789.-e,", max_size=21), max_size=8))
def test_any_qr_payload_gives_typed_values_or_nothing(parts):
    record = read_code(code(",".join(["01", "32", "", "0" * 20, *parts])))
    for value in record.fields.values() if record else ():
        assert value.typed is not None


@given(st.integers(0, len(UBL)), st.text("<>/&;0.-x ", max_size=6))
def test_spoiled_xml_gives_typed_values_or_nothing(at, noise):
    record = read_xml(attached(UBL[:at] + noise + UBL[at + len(noise) :]))
    for value in record.fields.values() if record else ():
        assert value.typed is not None
