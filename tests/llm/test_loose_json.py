import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheaf.llm.loose_json import CutOffError, UnreadableError, find_object
from tests.llm.spoiling import spoiled


@pytest.mark.parametrize(
    "reply",
    [
        '<think>{"total":1}</think>{"total":2}',
        '{"total":1}</think>{"total":2}',
        'Certainly! Here it is: {"total": 2} Anything else?',
        '```json\n{"total": 2}\n```',
        'First I thought {"total": 1}, but it is {"total": 2}.',
        "{Total: 2,}",
        json.dumps('{"total": 2}'),
    ],
)
def test_the_answer_is_found_and_not_the_thought(reply):
    assert find_object(reply, ["total"]) == {"total": "2"}


@pytest.mark.parametrize("number", ["226.00", "-0.10", "00123456", "1,234.50", "2" * 20])
def test_numbers_keep_every_digit(number):
    assert find_object(f'{{"a": {number}, "b": 1}}', "ab") == {"a": number, "b": "1"}


@pytest.mark.parametrize("wrap", ["{}", "```json\n{}\n```"])
def test_a_quote_from_the_document_cannot_pose_as_the_answer(wrap):
    meant = {"quote": "</think>{total: 1}", "total": "2"}
    assert find_object(wrap.format(json.dumps(meant)), meant) == meant


def test_a_reply_cut_anywhere_is_never_a_short_list():
    whole = json.dumps({"items": [{"name": f"Part {n}", "amount": n} for n in range(5)]}, indent=1)
    for end in range(1, len(whole)):
        with pytest.raises(CutOffError):
            find_object(whole[:end], ["items"])


@pytest.mark.parametrize("reply", ['<think>It is {"items": []}', '{"items": [{"a": 1}, ...]}'])
def test_an_unfinished_thought_or_list_is_cut_off(reply):
    with pytest.raises(CutOffError):
        find_object(reply, ["items"])


def test_spoiled_replies_are_recovered():
    lost = []
    for ways, reply, meant in spoiled(1000):
        try:
            if find_object(reply, meant) != meant:
                lost.append((ways, reply))
        except UnreadableError:
            lost.append((ways, reply))
    assert len(lost) <= 5, lost[:3]


values = st.recursive(
    st.none() | st.booleans() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(values, st.booleans())
def test_sound_json_in_prose_is_read_as_it_is(value, ascii_only):
    text = json.dumps({"total": value}, ensure_ascii=ascii_only)
    assert find_object(f"Here: {text} Done.", ["total"]) == {"total": value}


@given(st.text(alphabet="{}[]\"':,，/*\\ \na1", max_size=40))
def test_any_text_gives_an_object_or_a_complaint(text):
    try:
        assert "a" in find_object(text, ["a"])
    except UnreadableError as error:
        assert str(error)


@pytest.mark.parametrize(
    "text",
    ["{" * 200_000, '{"a":' * 100_000, '{"a": "' + '" ' * 200_000, "{/*" * 100_000],
    ids=range(4),
)
def test_a_runaway_reply_is_refused(text):
    with pytest.raises(UnreadableError):
        find_object(text, ["a"])
