from datetime import date

import pytest

from sheaf.documents.read import read_document
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Template
from sheaf.fields.template_errors import TemplateError


def read(text, type, sections=None, **prose):
    field = {"name": "it", "type": type, "prose": prose}
    template = Template.of({"fields": [field], "sections": sections or {}})
    document = read_document(text.replace("¶", "\n\n").encode(), "a.txt")
    return read_fields(document, template, today=date(2026, 1, 1)).fields["it"]


def test_one_pattern_is_enough_and_cites_the_value():
    value = read("Sent 1 May 2026. Please reply by 9 May 2026.", "date", rules="reply by {date}")
    assert (value.data, value.flag, value.evidence.text) == ("2026-05-09", None, "9 May 2026")


def test_full_width_punctuation_in_a_pattern_is_plain_text():
    assert read("押金(元): 3,000", "number", rules="押金（元）： {number}").data == "3000"


def test_a_pattern_matches_over_a_wrapped_line_but_not_past_the_sentence():
    filler = "and all of the many other things that are listed in the first schedule "
    assert read(f"The deposit {filler}is $50.", "number", rules="deposit...{amount}").data == "50"
    assert (
        read("No deposit is due. The rent is $50.", "number", rules="deposit...{amount}").data
        is None
    )


def test_free_text_runs_to_the_end_of_its_clause():
    value = read("We met to discuss the new roof, then left.", "string", rules="to discuss {text}")
    assert value.data == "the new roof"


def test_a_denial_outweighs_a_mention_and_is_cited():
    rules = ["pets", {"pattern": "no pets", "gives": "no", "weight": 1}]
    value = read("Strictly no pets.", "yesno", rules=rules)
    assert (value.data, value.evidence.text) == ("no", "Strictly no pets.")


def test_two_equal_answers_are_flagged_with_the_other_offered():
    value = read("The fee is $5. The fee is $7.", "number", rules="fee is {amount}")
    assert (value.data, value.flag.code, value.alternatives[0].data) == ("5", "prose.rival", "7")


def test_one_number_in_two_spellings_is_no_rival_to_itself():
    value = read("总价捌万元整（80,000元）", "number", rules="总价...{amount}")
    assert (value.typed, value.flag) == (80000, None)


def test_a_faint_sign_gives_a_flagged_blank():
    value = read("About $5.", "number", rules={"pattern": "{amount}", "weight": 0.32})
    assert (value.data, value.flag.code) == (None, "prose.maybe_stated")


def test_a_list_keeps_to_its_section():
    sections = {"present": ["Attendees"], "rest": ["Apologies"]}
    rules = {"pattern": "{item}", "in": "present"}
    value = read("Attendees¶Ann Lee, Bo Chen¶Apologies¶Cy Hart", "list", sections, rules=rules)
    assert value.data == ["Ann Lee", "Bo Chen"]


def test_the_highest_of_ordered_choices_wins():
    rules = [{"pattern": f"{level} risk", "gives": level} for level in ("low", "high")]
    value = read("Low risk here. High risk there.", "string", rules=rules, order=["low", "high"])
    assert (value.data, value.flag) == ("high", None)


def test_a_rule_changes_the_unit():
    rules = ["rent is {amount}", {"pattern": "{amount} a year", "divide": 12}]
    assert read("The rent is $24,000 a year.", "number", rules=rules).data == "2000"


@pytest.mark.parametrize(
    ("prose", "named"),
    [
        ({"rules": "due ( {date}"}, "due ("),
        ({"rules": "due {day}"}, "one slot"),
        ({"rules": {"pattern": "{date}", "in": "terms"}}, "section terms"),
        ({"rules": "{term}", "counted_from": "start"}, "start"),
    ],
)
def test_a_faulty_rule_is_refused_by_name(prose, named):
    with pytest.raises(TemplateError) as raised:
        read("", "date", **prose)
    assert named in str(raised.value)
