import json
from datetime import date
from decimal import Decimal
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import pytest

from sheaf.documents.read import read_document
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Template
from sheaf.records.value import Kind

RESUME, CONTRACT = (
    Template.of(json.loads(files("sheaf").joinpath("templates", f"{name}.json").read_bytes()))
    for name in ("resume", "contract")
)


def read(text, template, today=date(2026, 1, 1)):
    document = read_document(text.replace("¶", "\n\n").encode(), "a.txt")
    return read_fields(document, template, today=today, set_aside=False).fields


def sample(job, name):
    return read_document(files("sheaf").joinpath("samples", job, name).read_bytes(), name)


def wordings():
    field = None
    for line in Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            field = line.strip("[]")
        elif " | " in line:
            yield field, *line.split(" | ", 1)


@pytest.mark.parametrize(("field", "wanted", "text"), list(wordings()))
def test_a_value_is_read_however_it_is_worded(field, wanted, text):
    value = read(text, RESUME if field in RESUME.by_name else CONTRACT)[field]
    if wanted == "-":
        assert value.data is None
    elif value.kind is Kind.NUMBER:
        assert value.typed == Decimal(wanted)
    else:
        assert value.data == (wanted.split("+") if value.kind is Kind.LIST else wanted)


def test_overlapping_jobs_add_up_to_the_reference_date_and_cite_their_periods():
    text = "张三¶工作经历¶2020.01–2022.12 甲¶2022.01–至今 乙¶教育经历¶2015.09-2019.06 南京大学 本科"
    years = read(text, RESUME, date(2023, 12, 15))["work_years"]
    assert (years.data, years.flag, years.evidence.method) == ("4", None, "derived")
    assert years.evidence.text == "2020.01–2022.12; 2022.01–至今"


@pytest.mark.parametrize(
    "entries",
    [
        "江屿大学¶本科¶云岫理工大学¶硕士",
        "Master of Science¶云岫理工大学¶Bachelor of Arts¶江屿大学",
        "2012年本科毕业于江屿大学；2015年获云岫理工大学硕士学位",
    ],
)
def test_the_school_is_that_of_the_highest_degree(entries):
    fields = read(f"张三¶教育背景¶{entries}¶工作经历¶指导3名博士", RESUME)
    assert (fields["education"].data, fields["school"].data) == ("硕士", "云岫理工大学")


def test_an_emergency_contact_is_not_the_candidate():
    fields = read("紧急联系人：王丽 13955107730¶姓名：蒯振宇¶手机：13855104726", RESUME)
    assert (fields["candidate_name"].data, fields["phone"].data) == ("蒯振宇", "13855104726")


@pytest.mark.parametrize("name", [["Marit", "Oyelaran"], ["M a r i t   O y e l a r a n"]])
def test_a_name_set_on_two_lines_or_spaced_out_is_one_name(name):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(pdf := BytesIO())
    for row, text in enumerate([*name, "Lives in Leeds and works there as a nurse."]):
        canvas.setFont("Helvetica", 28 if text in name else 10)
        canvas.drawString(60, 760 - 32 * row, text)
    canvas.save()
    document = read_document(pdf.getvalue(), "a.pdf")
    record = read_fields(document, RESUME, today=date(2026, 1, 1), set_aside=False)
    assert record.fields["candidate_name"].data == "Marit Oyelaran"


def test_a_salary_in_another_currency_is_flagged():
    assert read("Ann Lee¶Expected salary: $90,000 per year", RESUME)["expected_salary"].flag


def test_skills_end_with_their_section_in_a_sidebar():
    record = read_fields(sample("resume", "wei-huang.pdf"), RESUME, today=date(2026, 1, 1))
    skills = record.fields["skills"].data
    assert 3 <= len(skills) <= 8
    assert not any("alary" in skill or "team" in skill for skill in skills)


def test_a_clause_is_quoted_whole_and_silence_is_an_unflagged_no():
    clause = "Neither party may assign this Agreement without consent."
    fields = read(f"Fees are due monthly. {clause} Notices are in writing.", CONTRACT)
    assert " ".join(fields["anti_assignment"].evidence.text.split()) == clause
    assert (fields["insurance"].data, fields["insurance"].flag) == ("no", None)


def test_an_end_counted_from_a_doubtful_start_is_doubtful_too():
    fields = read("Start date: 03/04/2026¶Term: two years", CONTRACT)
    assert fields["effective_date"].flag.code == "prose.two_readings"
    assert fields["end_date"].flag.code == "prose.doubtful_start"
    assert fields["end_date"].evidence.sources == ("effective_date",)


def test_one_party_alone_is_flagged():
    assert (
        read("甲方：杭州云帆科技有限公司¶乙方：", CONTRACT)["parties"].flag.code == "prose.members"
    )


@pytest.mark.parametrize(
    ("job", "name", "template", "kept"),
    [
        ("resume", "chen-nan.pdf", RESUME, True),
        ("contract", "us-services.pdf", CONTRACT, True),
        ("invoice", "cn-digital.pdf", RESUME, False),
        ("invoice", "uk-services.pdf", CONTRACT, False),
        ("resume", "chen-nan.pdf", CONTRACT, False),
        ("contract", "us-services.pdf", RESUME, False),
    ],
)
def test_only_another_kind_of_document_is_set_aside(job, name, template, kept):
    record = read_fields(sample(job, name), template, today=date(2026, 1, 1))
    assert (record.verdict is None) == kept


def test_a_party_left_blank_is_reported_and_no_stray_name_takes_its_place():
    text = 'This Agreement is between Norvale Inc. and ________ (the "Employee").¶Harlow Corp.'
    parties = read(text, CONTRACT)["parties"]
    assert (parties.data, parties.flag.code) == (["Norvale Inc."], "prose.blank_member")
