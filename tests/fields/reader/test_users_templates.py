import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sheaf.documents.model import Entry
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Template
from sheaf.records.value import Box
from tests.fields.reader.pages import TODAY, data, drawn, read


def field(name, type="string", desc="", **more):
    return {"name": name, "type": type, "desc": desc, **more}


@pytest.mark.parametrize(
    "page",
    [
        "Vessel: Coral Envoy      Voyage: 051W",
        "Ship name        Coral Envoy\nVoyage           051W",
        "Shipper      Vessel          Due in port\nAcme Ltd     Coral Envoy     19 May 2026",
        "Vessel / Voyage\nCoral Envoy / 051W",
        "Coral Envoy\nVessel",
        "The goods left Bremen last week aboard the Coral Envoy. She will berth soon.",
    ],
    ids=["inline", "beside", "above", "shared", "below", "sentence"],
)
def test_every_way_that_a_page_ties_a_label_to_a_value(page):
    assert data(read(page, [field("Vessel", desc="name of the ship")]), "Vessel") == "Coral Envoy"


def test_a_heading_and_a_label_are_read_as_one():
    record = read(
        """
        付    户名    成都砚川新材料有限公司        收    户名    杭州昀拓器械有限公司
        款    账号    9047061240171240812           款    账号    918439837714763817
        人    开户行  泓泰银行天河支行              人    开户行  澜江银行营业部
        """,
        [field("付款方", desc="是谁付的钱"), field("收款账号", desc="钱转入的银行账号")],
    )
    assert data(record, "付款方", "收款账号") == ["成都砚川新材料有限公司", "918439837714763817"]


def test_a_row_is_crossed_with_a_column():
    record = read(
        """
                           Existing lease      Proposed lease
        Base rent              $1,590.00           $1,712.50
        Parking                   $45.00              $50.00
        """,
        [
            field("New rent", "number", "monthly rent after renewal"),
            field("Current rent", "number", "monthly rent paid now"),
        ],
    )
    assert data(record, "New rent", "Current rent") == ["1712.50", "1590.00"]


def test_a_range_gives_a_start_and_an_end():
    fields = [field("出院日期", "date"), field("入院日期", "date")]
    record = read("住院期间：2026/05/17 至 2026/05/21", fields)
    assert data(record, "入院日期", "出院日期") == ["2026-05-17", "2026-05-21"]


def test_a_letter_gives_its_sender_addressee_date_and_a_count_in_words():
    record = read(
        """
        !              上海叠云软件有限公司
        !                  录用通知书

        程语桐女士：
        合同期限三年，其中试用期三个月，期间月薪13200元。
        请于2026年3月16日到人力资源部办理入职。

                                                                2026年2月28日
        """,
        [
            field("员工姓名", desc="被录用的人"),
            field("录用单位", desc="发通知的公司全称"),
            field("报到日期", "date", "哪天来上班"),
            field("试用期月数", "number", "试用期几个月"),
        ],
    )
    assert [v.data for v in record.fields.values()] == [
        "程语桐",
        "上海叠云软件有限公司",
        "2026-03-16",
        "3",
    ]


def test_numbered_questions_of_a_form_are_labels_and_not_values():
    record = read(
        """
        1. Name of Registrant                     2. Registration No.
           Larkin Mercer LLP                         6123

        3. Name of Foreign Principal
           Tourism Board of Examplia
        """,
        [field("registrant_name"), field("registration_num"), field("foreign_principal_name")],
    )
    assert [v.data for v in record.fields.values()] == [
        "Larkin Mercer LLP",
        "6123",
        "Tourism Board of Examplia",
    ]


@pytest.mark.parametrize(
    "page",
    [
        "用工类别：□全日制 ☑劳务派遣 □非全日制",
        "用工形式    [ ] 全日制   [x] 劳务派遣",
        "并非全日制，而以劳务派遣方式聘用。",
    ],
)
def test_an_option_is_ticked_or_named_and_not_denied(page):
    fields = [field("用工形式", "enum", options=["全日制", "劳务派遣"])]
    assert data(read(page, fields), "用工形式") == "劳务派遣"


@pytest.mark.parametrize(
    ("page", "answer"),
    [
        ("Insured: Yes", "yes"),
        ("Insured     ☐ Yes  ☑ No", "no"),
        ("The goods are not insured during the voyage.", "no"),
        ("The goods are insured during the voyage.", "yes"),
    ],
)
def test_yes_or_no(page, answer):
    assert data(read(page, [field("Insured", "yesno")]), "Insured") == answer


def test_lists_patterns_units_scales_and_sections():
    record = read(
        """
        Colours: red, green; blue
        Gross weight: 40,609 lbs      Gross weight: 18,420 kg
        Budget: $25,000
        Sealed under tag ZX/4471 today

        Outward:
        Gate: 12

        Return:
        Gate: 31
        """,
        [
            field("Colours", "list"),
            field("Gross weight", "number", "in kg"),
            field("Budget", "number", scale=1000),
            field("Seal", pattern=r"tag ([A-Z]{2}/\d+)"),
            field("Gate", "number", under=["Return"]),
        ],
    )
    assert [v.data for v in record.fields.values()] == [
        ["red", "green", "blue"],
        "18420",
        "25",
        "ZX/4471",
        "31",
    ]


def test_a_blank_is_flagged_unless_the_form_shows_that_it_was_left_blank():
    fields = [field("Applicant"), field("Expected salary", "number")]
    left_blank = read("Applicant: Jo Marsh\nExpected salary: 面议", fields).fields[
        "Expected salary"
    ]
    assert (left_blank.data, left_blank.flag) == (None, None)
    unfound = read("Applicant: Jo Marsh\nHoping for: 52,000.00", fields).fields["Expected salary"]
    assert unfound.flag is not None
    assert "52000.00" in [unfound.data, *(other.data for other in unfound.alternatives)]


def test_a_pdf_forms_own_fields_are_exact():
    entry = Entry("form[0].applicantName[0]", "Jo Marsh", 1, Box(10, 20, 90, 32))
    document = replace(drawn("Application for a permit"), entries=(entry,))
    value = read(document, [field("Applicant")]).fields["Applicant"]
    assert (value.data, value.evidence.method, value.evidence.box) == (
        "Jo Marsh",
        "exact",
        entry.box,
    )


PIECES = [
    *(
        "Total",
        "Date",
        "No.",
        "Qty",
        "Amount",
        "Description",
        "Bill to",
        "合",
        "计",
        "名称",
        "金额",
    ),
    *(
        "Acme Ltd",
        "1,234.50",
        "-0.00",
        "03/04/2026",
        "A-17",
        "13%",
        "$",
        "☑",
        "壹佰圆整",
        "2 x",
        "0",
    ),
    *(":", "：", " ", " ", "      ", "      ", "\n", "\n", "\n", " / ", "(", ")", "·", "，", "-"),
]
EVERY_TYPE = [
    *(field(name) for name in ("Customer", "Address", "Phone", "Remarks")),
    *(field(name, name) for name in ("identifier", "number", "date", "yesno", "list")),
    field("Kind", "enum", options=["A", "Total"]),
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=70).map("".join),
    st.sampled_from(["invoice", "stock", EVERY_TYPE]),
    st.sampled_from(["text", "scan"]),
)
def test_any_page_is_read_and_every_value_is_quoted_from_it(text, template, kind):
    document = drawn(f"Invoice No: 1001\n{text}", kind=kind)
    record = read(document, template)
    letters = set(document.text) | {" ", "+"}
    for values in (record.fields, *record.items):
        for value in values.values():
            assert value.data is None or set(value.evidence.text) <= letters
            assert value.data is None or value.typed is not None


def test_a_bare_cross_ticks_an_option_and_a_box_number_is_no_value():
    record = read(
        """
        35 Gross weight        38 Net weight
        3,862                  3,640

        Class of work
        Electrical       X Solar        Signage
        """,
        [field("Gross weight", "number"), field("Work", "enum", options=["Electrical", "Solar"])],
    )
    assert data(record, "Gross weight", "Work") == ["3862", "Solar"]


def test_a_broader_concepts_label_serves_when_the_page_has_nothing_closer():
    fields = [{"name": "Tenant", "desc": "who rents it"}]
    assert data(read("Customer: Colleen Abernathy\nAgent: Sam Rourke", fields), "Tenant") == (
        "Colleen Abernathy"
    )


def test_an_event_and_its_place_are_found_inside_a_sentence():
    text = "经研究，定于2026年5月22日在云汀大厦三楼报告厅召开绿色包装研讨会。"
    record = read(text, [{"name": "会议名称"}, {"name": "地点"}])
    assert data(record, "会议名称", "地点") == ["绿色包装研讨会", "云汀大厦三楼报告厅"]


def test_a_signal_is_asked_with_the_fields_description():
    template = Template.of({"fields": [{"name": "handle_xq", "desc": "what it is known by"}]})

    def signal(field, label):
        return float((field, label) == ("handle xq: what it is known by", "Moniker"))

    document = drawn("Zorp: Alpha\nMoniker: Bravo")
    assert data(read_fields(document, template, today=TODAY, signal=signal), "handle_xq") == "Bravo"
