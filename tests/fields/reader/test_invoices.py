import pytest

from sheaf.records.record import Status
from sheaf.records.value import Kind, Value
from tests.fields.reader.pages import data, drawn, items, read

LETTER = """
!                                                   Eschwald Technik GmbH

    Eschwald Technik GmbH · Talweg 4 · 34117 Kassel
    Moorbach Handel AG                              Kunden-Nr.:      17928
    z. Hd. Ida Roth                                 Lieferdatum:     10.04.2025
    Ringstraße 12                                   Ihre USt-IdNr.:  DE201430739
    55127 Mainz
                                                    Kassel, den 20.04.2025
!   Rechnung Nr. RE-1675

    Gemäß Ihrer Bestellung 319066 vom 02.04.2025 berechnen wir:

    Bezeichnung                  Menge      Einzelpreis      Gesamtpreis
    Drehstuhl                        4         299,00 €       1.196,00 €
    Transport                        1          54,00 €          54,00 €

                                 Summe netto                  1.250,00 €
                                 zzgl. 19 % USt.                237,50 €
                                 Rechnungsbetrag              1.487,50 €


    USt-IdNr.: DE368204234
""".replace("\n    ", "\n")


def invoice(*lines, title="INVOICE", head="Invoice No: A-1001      Date: 4 March 2026", **options):
    top = ["!Harbour Tools Ltd", "", f"!{title}", head, "", "Bill to:", "Fenwick Homes plc", "", ""]
    return read("\n".join([*top, *lines]), **options)


def test_a_letter_with_unlabelled_parties_and_date_needs_no_review():
    record = read(LETTER)
    assert {name: value.data for name, value in record.fields.items() if value.data} == {
        "invoice_number": "RE-1675",
        "issue_date": "2025-04-20",
        "seller_name": "Eschwald Technik GmbH",
        "seller_tax_id": "DE368204234",
        "buyer_name": "Moorbach Handel AG",
        "buyer_tax_id": "DE201430739",
        "net_amount": "1250.00",
        "tax_amount": "237.50",
        "total_amount": "1487.50",
        "currency": "EUR",
    }
    assert items(record) == [
        ["Drehstuhl", "4", "299.00", "1196.00"],
        ["Transport", "1", "54.00", "54.00"],
    ]
    assert record.review == []


def test_evidence_is_the_text_and_its_place():
    document = drawn(LETTER)
    evidence = read(document).fields["total_amount"].evidence
    line = next(line for line in document.pages[0].lines if "1.487,50" in line.text)
    assert (evidence.text, evidence.page, evidence.method) == ("1.487,50 €", 1, "reader")
    assert evidence.box == pytest.approx(line.box, abs=0.1)


def test_the_number_and_date_are_read_at_the_very_top_of_every_page():
    head = "Invoice No: A-1001                     Date: 4 March 2026\n\n\n\n"
    record = read(f"{head}Harbour Tools Ltd\n---\n{head}Total      $10.00")
    assert data(record, "invoice_number", "issue_date") == ["A-1001", "2026-03-04"]


def test_upright_labels_keep_the_parties_apart_when_the_seller_comes_first():
    record = read("""
        !              电子发票（普通发票）        发票号码：25422000000352973255
                                                   开票日期：2025年02月26日
        销    名称：武汉澜屿贸易有限公司        购    名称：成都联荞机电设备有限公司
        售                                      买
        方    纳税人识别号：91420111MAGGFCCF44  方    纳税人识别号：91510107839989918F

        价税合计（大写）      壹佰壹拾叁圆整      （小写）¥113.00
    """)
    assert data(record, "seller_name", "seller_tax_id") == [
        "武汉澜屿贸易有限公司",
        "91420111MAGGFCCF44",
    ]
    assert data(record, "buyer_name", "buyer_tax_id") == [
        "成都联荞机电设备有限公司",
        "91510107839989918F",
    ]
    assert record.fields["total_amount"].checked  # By the amount in words.


@pytest.mark.parametrize("written", ["$108.43 CR", "(108.43)", "¥-108.43", "108,43-"])
def test_every_way_to_write_a_minus(written):
    assert data(invoice(f"Total          {written}"), "total_amount") == "-108.43"


def test_a_date_is_flagged_only_if_nothing_shows_its_order():
    def issued(date, more=""):
        text = f"!Invoice\nInvoice No: 7731\nDate: {date}\n{more}\n\nTotal     10.00"
        return read(text).fields["issue_date"]

    assert (issued("2026-03-04").data, issued("2026-03-04").flag) == ("2026-03-04", None)
    unsure = issued("03/04/2026")
    assert unsure.flag.code == "reader.ambiguous_date"
    assert {unsure.data, unsure.alternatives[0].data} == {"2026-03-04", "2026-04-03"}
    for clue, meant in [("Due date: 04/30/2026", "2026-03-04"), ("VAT   £0.00", "2026-04-03")]:
        assert (issued("03/04/2026", clue).data, issued("03/04/2026", clue).flag) == (meant, None)


def test_the_currency_is_never_guessed():
    assert invoice("Total     10.00").fields["currency"] == Value(None, Kind.CHOICE)
    assert data(invoice("Total     10.00", "", "ABN 43 946 086 040"), "currency") is None
    assert data(invoice("Total     $10.00", "", "ABN 43 946 086 040"), "currency") == "AUD"


def test_the_total_is_not_the_balance_after_a_deposit():
    record = invoice(
        "Subtotal        $900.00",
        "Total           $900.00",
        "Deposit        -$400.00",
        "Amount due      $500.00",
    )
    assert data(record, "net_amount", "tax_amount", "total_amount") == ["900.00", None, "900.00"]


def test_a_sum_finds_amounts_whose_labels_are_unknown():
    record = invoice(
        "Sweat and bricks     1,128.00",
        "VAT 20%                225.60",
        "The damage           1,353.60",
    )
    assert data(record, "net_amount", "total_amount") == ["1128.00", "1353.60"]
    assert record.fields["total_amount"].checked


def test_tax_at_several_rates_is_added_up_and_cites_its_parts():
    record = invoice(
        "Subtotal      200.00",
        "VAT 7%          7.00",
        "VAT 19%        19.00",
        "Total         226.00",
    )
    tax = record.fields["tax_amount"]
    assert (tax.data, tax.evidence.method, tax.evidence.text) == (
        "26.00",
        "derived",
        "7.00 + 19.00",
    )


def test_amounts_that_do_not_add_up_are_flagged_unless_freight_explains_it():
    lines = ["Subtotal      200.00", "VAT            40.00", "Total         255.00"]
    assert invoice(*lines).fields["total_amount"].flag.code == "check.sum"
    assert invoice("Shipping       15.00", *lines).review == []


def test_a_credit_note_is_negative_and_names_its_invoice():
    record = invoice(
        "Description          Qty      Unit price       Amount",
        "Hammer                 2           10.00        20.00",
        "",
        "                              Total            £20.00",
        title="CREDIT NOTE",
        head="Credit note no: C-77      Original invoice: A-1001      Date: 4 March 2026",
    )
    assert data(record, "invoice_number", "original_invoice_number", "total_amount") == [
        "C-77",
        "A-1001",
        "-20.00",
    ]
    assert items(record) == [["Hammer", "-2", "10.00", "-20.00"]]


def test_a_till_roll_gives_its_rounded_total_through_misread_labels():
    record = read(
        """
        KEDAI MAJU SDN 8HD (123456-A)
        No 2, Jalan Reko 8
        TAX INVOICE
        19-04-18 18:04

        Sponge
          2 @ 1.19            2.38
        1 Colander            5.50
        Totai Sales           7.88
        Rounding Adj          0.02
        Total                 7.90
        Cash                 10.00
        Change                2.10
        """,
        kind="scan",
    )
    assert data(record, "seller_name", "buyer_name", "issue_date", "total_amount") == [
        "KEDAI MAJU SDN BHD",
        None,
        "2018-04-19",
        "7.90",
    ]
    assert items(record) == [["Sponge", "2", "1.19", "2.38"], ["Colander", "1", None, "5.50"]]


def test_faint_figures_are_flagged_unless_a_sum_confirms_them():
    options = {"kind": "scan", "faint": ("A-1001", "240.00")}
    record = invoice(
        "Subtotal      200.00", "VAT            40.00", "Total         240.00", **options
    )
    assert record.fields["total_amount"].flag is None
    plain = read("Harbour Tools Ltd\nReceipt\nRef   A-1001\n\nAmount   240.00", **options)
    assert plain.fields["invoice_number"].flag.code == "reader.ocr_unclear"


def test_a_misread_tax_number_is_mended_by_its_check_digit_or_flagged():
    def tax_id(number):
        text = (
            f"!发票\n销售方名称：广州岚川贸易有限公司\n纳税人识别号：{number}\n\n价税合计：¥10.00"
        )
        return read(text, kind="scan").fields["seller_tax_id"]

    assert (tax_id("91440112MAFUOLQPNT").data, tax_id("91440112MAFUOLQPNT").flag) == (
        "91440112MAFU0LQPNT",
        None,
    )
    assert "digit" in tax_id("91440112MAFU1LQPNT").flag.code


def test_two_values_under_one_label_are_flagged_with_the_other_offered():
    number = invoice("Total     10.00", head="Invoice No: A-1001      Invoice No: B-2002").fields[
        "invoice_number"
    ]
    assert number.flag.code == "reader.rival"
    assert {number.data, number.alternatives[0].data} == {"A-1001", "B-2002"}


def test_a_missing_total_and_a_future_date_are_flagged():
    record = invoice(head="Invoice No: A-1001      Date: 4 March 2036")
    assert record.fields["total_amount"].flag.code == "check.missing"
    assert record.fields["issue_date"].flag.code == "reader.future_date"


def test_a_known_value_is_kept_and_claims_its_candidate():
    seller = Value("Moorbach Handel AG", Kind.TEXT, edited=True)
    record = read(LETTER, known={"seller_name": seller})
    assert record.fields["seller_name"] is seller
    assert data(record, "buyer_name") != "Moorbach Handel AG"


def test_a_rail_ticket_is_a_row():
    record = read("""
        !                电子发票（铁路电子客票）
        发票号码：25119110010000123456            开票日期：2025年03月18日

           北京南站          G101          上海虹桥站
           2025年03月15日   07:00开      05车12A号
           票价：￥553.00

        购买方名称：成都联荞机电设备有限公司      统一社会信用代码：91510107839989918F
    """)
    assert data(record, "issue_date", "total_amount", "buyer_tax_id") == [
        "2025-03-18",
        "553.00",
        "91510107839989918F",
    ]
    assert data(record, "seller_name", "seller_tax_id") == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        "!个人简历\n姓名：林晓\n电话：13800138000\n\n2020.01-2022.12  云岫科技",
        "!Jo Marsh\njo@example.org\n\nExperience\nHarbour Ltd, 2019\nBilling",
        "!PURCHASE ORDER\nOrder no: 4711\nDate: 4 March 2026\n\nTotal     $10.00",
    ],
)
def test_another_kind_of_document_is_set_aside_with_a_reason(text):
    record = read(text)
    assert (record.status, record.reason.code) == (Status.SKIPPED, "reader.other_kind")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "README.md",
            "# Invoices\n\nEach invoice of 2026 is here. The total is in `total_amount`.\n",
        ),
        ("truth.txt", '{"file": "a.pdf", "invoice_number": "A-1", "total_amount": "10.00"}\n' * 3),
    ],
)
def test_notes_and_data_about_invoices_are_set_aside(name, text):
    from sheaf.documents.read import read_document

    assert read(read_document(text.encode(), name)).status is Status.SKIPPED


def test_a_reference_is_neither_a_currency_nor_an_original_invoice():
    record = invoice("Total     10.00", head="Invoice No: A-1001      Our ref: RM/jt/4402")
    assert record.fields["currency"].data is None
    assert record.fields["original_invoice_number"] == Value(None, Kind.IDENTIFIER)


def test_a_rail_ticket_is_not_flagged_for_the_seller_that_it_never_states():
    record = read("""
        !                电子发票（铁路电子客票）
        发票号码：25119110010000123456            开票日期：2025年03月18日
           票价：￥553.00
    """)
    assert data(record, "seller_name") is None
    assert not record.review


def test_an_untitled_order_is_never_a_clean_invoice():
    record = read("""
        !Elstrand Technologies plc
        Our ref: PUR/3415/26                   Date: 19 August 2025

        Please supply the goods below.
        Total      £590.64
    """)
    assert record.fields["invoice_number"].flag.code == "reader.unsure_kind"


def test_a_banks_advice_is_set_aside():
    record = read("!泓泰商业银行客户收款入账通知\n凭证号：4711009  日期：2024/04/18\n金额：￥10.00")
    assert record.reason.code == "reader.other_kind"


def test_tax_under_unheaded_charges_is_no_item():
    record = read("""
        !Note d'honoraires n° 2026-031
        Honoraires                  1 500,00 €
        T.V.A. à 20 %                 300,00 €
        Total T.T.C.                1 800,00 €
    """)
    assert (data(record, "tax_amount"), len(record.items)) == ("300.00", 1)
