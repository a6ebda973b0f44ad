import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum.cn import uscc

from sheaf.records import identifiers as ids


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("0123456789ABCDEFGHJKLMNPQRTUWXY", min_size=8, max_size=8))
def test_a_credit_code_is_valid_only_with_its_own_check_character(body):
    stem = f"91310115M{body}"
    right = uscc.calc_check_digit(stem)
    wrong = "1" if right == "0" else "0"
    assert ids.find_tax_ids(f"税号：{stem}{right}")[0][3:] == (stem + right, True)
    assert ids.find_tax_ids(f"税号：{stem}{wrong}")[0].valid is False


def test_european_numbers_are_found_through_their_spaces():
    assert ids.find_tax_ids("USt-IdNr. DE 136 695 976")[0][3:] == ("DE136695976", True)
    (iban,) = ids.find_ibans("IBAN DE89 3704 0044 0532 0130 00 BIC COBADEFF")
    assert (iban.value, iban.valid) == ("DE89370400440532013000", True)
    assert ids.check_iban("DE89 3704 0044 0532 0130 01") is False
    assert ids.check_tax_id("12-3456789") is None


def test_an_identity_number_is_checked():
    assert ids.find_person_ids("身份证11010519491231002X")[0].valid
    assert not ids.find_person_ids("身份证110105194912310021")[0].valid


@pytest.mark.parametrize(
    "phone",
    ["158 4131 5257", "+86 138-0013-8000", "(415) 555-0134", "+44 (0)20 7946 0958", "010-88886666"],
)
def test_a_phone_is_found_as_printed(phone):
    assert [match.value for match in ids.find_phones(f"电话{phone} | 2019.07-2021.03")] == [phone]


def test_an_address_ends_where_the_next_label_starts():
    assert ids.find_emails("邮箱li.na@example.comPhone 1")[0].value == "li.na@example.com"
