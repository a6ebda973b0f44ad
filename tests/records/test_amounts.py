from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sheaf.records.amounts import decimal_mark_of, find_amounts, parse_number
from sheaf.records.currencies import find_currencies

quick = settings(max_examples=60, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    "text",
    ["$108.43 CR", "(108.43)", "¥-108.43", "108,43-", "-€108,43", "($108.43)", "$(108.43)",
     "−108.43", "- 108,43 €", "（负数）壹佰零捌圆肆角叁分"],
)  # fmt: skip
def test_every_way_to_write_a_minus(text):
    assert parse_number(text).value == Decimal("-108.43")


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("1,234,567.80", "1234567.80", None),
        ("1.234.567,80 EUR", "1234567.80", "EUR"),
        ("1 234 567,80 €", "1234567.80", "EUR"),
        ("CHF 1'234.50", "1234.50", "CHF"),
        ("Rs. 12,34,567/-", "1234567", "INR"),
        ("100,- €", "100", "EUR"),
        ("RM9. 00", "9.00", "MYR"),
        ("￥１，２００．５", "1200.5", "CNY"),
        ("3.5万元", "35000", "CNY"),
        ("120万美元", "1200000", "USD"),
        ("15k", "15000", None),
        ("US$2.5 million", "2500000", "USD"),
        ("HK$1.2m", "1200000", "HKD"),
        ("人民币壹拾万零伍佰元整", "100500", "CNY"),
        ("Twelve Thousand Five Hundred Dollars and Fifty Cents", "12500.50", "USD"),
        ("one hundred and five and 20/100 dollars", "105.20", "USD"),
    ],
)
def test_spellings_scales_and_currencies(text, value, currency):
    match = parse_number(text)
    assert (match.value, match.other, match.currency) == (Decimal(value), None, currency)


def test_three_decimals_are_in_doubt_until_another_number_settles_them():
    doubtful, proof = find_amounts("1.234 Stück zu 5,50")
    assert (doubtful.value, doubtful.other) == (Decimal("1.234"), 1234)
    assert parse_number("1.234", decimal_mark_of([doubtful, proof]))[2:4] == (1234, None)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("ten thousand dollars ($10,000)", [10000, 10000]),
        ("伍万元整（¥50,000.00）", [50000, 50000]),
        ("15-25k", [15, 25000]),
        ("2 100.00", [2, 100]),
        ("5 m of cable, 3kg", [5, 3]),
        ("Discount (5.00)", [-5]),
        ("三元里", []),
    ],
)
def test_numbers_inside_text(text, values):
    assert [match.value for match in find_amounts(text)] == values


def test_words_that_look_like_currencies_are_not():
    assert find_currencies("三单元, skilled in PHP and CAD drawing") == []
    assert [match.code for match in find_currencies("金额（元） Amount in EUR")] == ["CNY", "EUR"]


@quick
@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", "'.", "\u00a0,"]))
def test_any_amount_survives_any_separators(cents, marks):
    value = Decimal(cents).scaleb(-2)
    written = f"{value:,.2f}".translate(str.maketrans(",.", marks))
    (match,) = find_amounts(f"Total: {written} net")
    assert (match.value, match.start, match.end) == (value, 7, 7 + len(written))


@quick
@given(st.integers(100, 10**12))
def test_capitals_agree_with_an_independent_writer(cents):
    import cn2an

    value = Decimal(cents).scaleb(-2)
    assert parse_number(cn2an.an2cn(str(value), "rmb")).value == value


@quick
@given(st.text("0123456789.,-() '$¥万元角壹拾零k%CRone", max_size=20))
def test_any_text_gives_spans_inside_it(text):
    parse_number(text)
    for match in find_amounts(text):
        assert 0 <= match.start < match.end <= len(text)
