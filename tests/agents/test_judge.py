import re

import pytest

from sheaf.agents.sides import Sides
from sheaf.documents.read import read_document
from sheaf.errors import SheafError
from tests.llm.scripted import Raw

CLAUSE = "The Supplier shall not work for a competitor for two years."
FILLER = [
    f"Schedule {n} lists the spare parts that are kept at depot {n} and their sizes."
    for n in range(150)
]
COMPETES = {"name": "bound", "question": "Is work for a competitor forbidden?"}


def judge(workspace, criteria, row=None, text=None, **settings):
    given = {"records": [row]}
    if text is not None:
        given = {"files": [file.id for file in workspace.documents.put("a.txt", text.encode())]}
    [envelope] = workspace.agents.run({"agent": "judge", "criteria": criteria, **settings}, **given)
    return envelope


def reads(window=None, keep="end"):
    """A model that answers rightly from as much as its server lets through."""

    def answer(request):
        text = request.text
        if window:
            text = text[-window:] if keep == "end" else text[:window]
        found = CLAUSE in text
        return {
            "quote": CLAUSE if found else None,
            "reason": "It says so." if found else "Nothing says so.",
            "verdict": "yes" if found else "no",
            "marks": re.findall(r"\[mark (\d+)\]", text),
        }

    return answer


def test_rules_give_verdicts_and_their_points_add_up(workspace):
    criteria = [{"rule": "years >= 3", "points": 60}, {"rule": "city == 'Leeds'", "points": 30}]
    envelope = judge(workspace, criteria, {"years": 4, "city": "York"}, pass_score=60)
    assert set(envelope.as_json()) == {"task_id", "input", "context", "output", "status", "error"}
    assert (envelope.status, envelope.output["score"], envelope.output["decision"]) == (
        "done",
        "60",
        "yes",
    )
    assert envelope.output["reasons"] == "✓ years >= 3: 4\n✗ city == 'Leeds': York"


@pytest.mark.parametrize(
    ("a", "b", "score", "decision", "status"),
    [
        (1, 1, "66.67", "unknown", "review"),
        (0, 1, "33.33", "no", "review"),
        (None, None, None, "unknown", "review"),
    ],
)
def test_a_missing_value_is_unknown_and_never_a_no(workspace, a, b, score, decision, status):
    envelope = judge(
        workspace, ["a > 0", "b > 0", "c > 0"], {"a": a, "b": b, "c": None}, pass_score=100
    )
    assert (envelope.output["score"], envelope.output["decision"], envelope.status) == (
        score,
        decision,
        status,
    )


def test_a_required_criterion_outweighs_the_score(workspace):
    criteria = [{"rule": "a > 0", "points": 90}, {"rule": "b > 0", "required": True}]
    assert judge(workspace, criteria, {"a": 1, "b": 0}, pass_score=50).output["decision"] == "no"


def test_words_are_found_whole_and_quoted(workspace):
    criteria = [{"each": "['java', 'C', 'C++', '数据分析']", "find": "{{ item }}"}]
    verdicts = judge(workspace, criteria, text="JavaScript and C++.\n\n负责数据分析工作").output[
        "verdicts"
    ]
    assert [each["verdict"] for each in verdicts] == ["no", "no", "yes", "yes"]
    assert verdicts[3]["quote"] == "负责数据分析工作"


def test_with_no_model_a_question_is_unknown(workspace):
    envelope = judge(workspace, [COMPETES], text=CLAUSE)
    assert (envelope.status, envelope.output["bound"]) == ("review", "unknown")


def test_a_models_verdict_comes_with_a_quote_from_the_document(workspace, connect):
    server = connect(reads())
    [verdict] = judge(workspace, [COMPETES], text="\n\n".join([*FILLER, CLAUSE])).output["verdicts"]
    assert (verdict["verdict"], verdict["quote"], verdict["reason"]) == (
        "yes",
        CLAUSE,
        "It says so.",
    )
    assert len(server.requests) == 1


def test_a_row_with_no_document_is_asked_about_its_fields(workspace, connect):
    connect(reads())
    assert judge(workspace, [COMPETES], {"terms": CLAUSE}).output["bound"] == "yes"


@pytest.mark.parametrize("quote", ["The Supplier may never compete.", None])
def test_a_yes_without_a_real_quote_is_unknown(workspace, connect, quote):
    connect({"verdict": "yes", "reason": "It is so.", "quote": quote})
    envelope = judge(workspace, [COMPETES], text=FILLER[0])
    assert (envelope.status, envelope.output["bound"]) == ("review", "unknown")


def test_a_clause_is_absent_only_once_all_the_text_has_been_read(workspace, connect):
    server = connect(reads())
    assert judge(workspace, [COMPETES], text="\n\n".join(FILLER)).output["bound"] == "no"
    sent = "\n".join(request.text for request in server.requests)
    assert all(f"Schedule {n} " in sent for n in range(150))


@pytest.mark.parametrize("keep", ["start", "end"])
def test_a_server_that_silently_truncates_never_gives_clause_absent(workspace, connect, keep):
    connect(reads(3000, keep))
    text = "\n\n".join([*FILLER[:70], CLAUSE, *FILLER[70:]])
    assert (
        judge(workspace, [{"name": "bound", "question": "Any restraint?"}], text=text).output[
            "bound"
        ]
        == "yes"
    )


def test_a_failed_model_leaves_the_rules_standing(workspace, connect):
    connect(Raw(401))
    envelope = judge(workspace, ["1 < 2", COMPETES], text=CLAUSE)
    assert (envelope.output["score"], envelope.status, envelope.error.code) == (
        "50",
        "review",
        "model.key",
    )


ENGLISH = (
    'This Agreement (the "Agreement") is between Acme Ltd, of Leeds (the "Supplier")'
    " and Birch Inc. (“Customer”)."
)
CHINESE = "甲方（买方）：云岫科技有限公司\n\n乙方（卖方）：东汀机械有限公司"


@pytest.mark.parametrize(
    ("opening", "side", "clause", "favours_us"),
    [
        (ENGLISH, "acme", CLAUSE, False),
        (ENGLISH, "Customer", CLAUSE, True),
        (ENGLISH, "Birch", "Either party may end it, and the Supplier shall comply.", False),
        (ENGLISH, "Birch", "The Supplier shall keep books and Customer may audit them.", True),
        (ENGLISH, "Birch", "The Supplier shall be paid damages.", False),
        (ENGLISH, "Birch", "The Supplier shall have the right to end it.", False),
        (ENGLISH, "Nobody", CLAUSE, False),
        (CHINESE, "云岫科技", "乙方应向甲方支付违约金。", True),
        (CHINESE, "卖方", "乙方应向甲方支付违约金。", False),
        (CHINESE, "卖方", "甲方有权收取违约金。", False),
        (CHINESE, "有限公司", "乙方应向甲方支付违约金。", False),
    ],
)
def test_a_clause_is_in_our_favour_only_when_that_is_plain(opening, side, clause, favours_us):
    assert Sides(read_document(opening.encode(), "a.txt"), side).favours_us(clause) is favours_us


def test_a_job_description_becomes_criteria_with_no_model(workspace):
    text = (
        "任职要求：\n1、本科及以上学历，35岁以下；\n2、三年以上开发经验；"
        "\n3、熟悉Python或Go；\n4、沟通能力强者优先。"
    )
    assert workspace.agents.criteria(text) == [
        {
            "title": "本科及以上学历",
            "rule": "education in ['本科', '硕士', '博士']",
            "required": True,
        },
        {"title": "三年以上开发经验", "rule": "work_years >= 3", "required": True},
        {"title": "Python / Go", "find": ["Python", "Go"]},
        {"title": "沟通能力强者优先", "question": "文档是否符合以下要求：沟通能力强者优先？"},
    ]


def test_a_models_criteria_are_checked_and_leave_out_the_person(workspace, connect):
    entries = [
        {"title": "Years", "rule": "work_years >= 5", "required": True},
        {"title": "Drives", "rule": "has_licence"},
        {"title": "Age under 35", "question": "Is the age under 35?"},
    ]
    connect({"criteria": entries})
    assert workspace.agents.criteria("Five years, a driving licence, under 35.") == [
        {"title": "Years", "rule": "work_years >= 5", "required": True},
        {"title": "Drives", "question": "Drives"},
    ]


def test_a_misspelt_field_is_named_before_anything_runs(workspace):
    with pytest.raises(SheafError, match="yeers"):
        judge(workspace, ["yeers > 3"], {"years": 4})
