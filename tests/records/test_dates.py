from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sheaf.records.dates import find_dates, order_of, parse_date
from sheaf.records.periods import find_periods, find_terms, months_covered

quick = settings(max_examples=60, derandomize=True, deadline=None)
days = st.dates(date(1970, 1, 1), date(2060, 12, 31))


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04",
        "2026/3/4",
        "2026.03.04",
        "２０２６年３月４日",
        "2026 年 03 月 04 日",
        "2026年3月4号",
        "26年3月4日",
        "二〇二六年三月四日",
        "二O二六年三月四日",
        "贰零贰陆年零叁月零肆日",
        "民國115年3月4日",
        "20260304",
        "04.03.2026",
        "4.3.26",
        "4 March 2026",
        "March 4, 2026",
        "Mar. 4th, 2026",
        "04-Mar-26",
        "04MAR2026",
        "March4,2026",
        "2026-Mar-04",
        "the 4th day of March, 2026",
        "this fourth day of March 2026",
        "4. März 2026",
        "4 mars 2026",
        "4 maart 2026",
        "4 de marzo de 2026",
        "Wednesday, 4 March 2026",
        "2026-03-04T10:15:00Z",
        "2026-03-0410:15",
        "2026年03月04日 星期三",
        "04 Mar '26",
        "Mar 4 2026 8:13 PM",
    ],
)
def test_every_spelling_is_the_same_day(text):
    match = parse_date(text)
    assert (match.value, match.other) == (date(2026, 3, 4), None)


def test_day_and_month_in_doubt_are_reported_until_another_date_settles_them():
    doubtful, proof = find_dates("03/04/2026, due 04/25/2026")
    assert (doubtful.value, doubtful.other) == (date(2026, 4, 3), date(2026, 3, 4))
    assert order_of([doubtful, proof]) == "mdy"
    assert parse_date("03/04/2026", "mdy")[2:4] == (date(2026, 3, 4), None)


@pytest.mark.parametrize(
    "text",
    [
        "clause 1.2.10",
        "01.23.45.67.89",
        "2026-02-30",
        "March 2026",
        "No. 20260304",
        "192.168.10.12",
    ],
)
def test_look_alikes_are_not_dates(text):
    assert find_dates(text) == []


def test_a_date_run_into_its_label_and_time_is_found():
    assert find_dates("Date25/12/20188:13:39PM")[0][:3] == (4, 14, date(2018, 12, 25))


@quick
@given(days, st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%d/%m/%Y"]))
def test_any_day_is_found_where_it_stands(day, spelling):
    written = day.strftime(spelling)
    (match,) = find_dates(f"日期 {written} (final)")
    assert (match.start, match.end, match.value) == (3, 3 + len(written), day)


@quick
@given(st.text("0123456789年月日二〇十廿元-/.,' MarchstOo至今", max_size=24))
def test_any_text_gives_spans_inside_it(text):
    for match in (*find_dates(text, compact=True), *find_periods(text), *find_terms(text)):
        assert 0 <= match.start < match.end <= len(text)


@pytest.mark.parametrize(
    "text",
    [
        "2019.07-2021.03",
        "2019/7 – 2021/3",
        "2019年7月至2021年3月",
        "07/2019 - 03/2021",
        "Jul 2019 to March 2021",
        "2019-07 ~ 2021-03",
        "2019-07-2021-03",
        "Jul '19 – Mar '21",
        "201907-202103",
        "07.2019–03.2021",
    ],
)
def test_every_spelling_is_the_same_period(text):
    (period,) = find_periods(text)
    assert (period.first, period.last) == (date(2019, 7, 1), date(2021, 3, 1))


def test_overlapping_jobs_count_once_up_to_the_reference_date():
    assert months_covered(find_periods("2020.01–2022.12; 2022.01–至今"), date(2023, 12, 9)) == 48


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("one (1) year", "2026-02-28"),
        ("twenty-four months", "2027-02-28"),
        ("有效期叁年", "2028-02-29"),
        ("一年零六个月", "2026-08-31"),
        ("自2025年3月1日起半年", "2025-08-31"),
        ("90 days", "2025-05-29"),
    ],
)
def test_a_term_ends_the_day_before_its_anniversary(text, last):
    (term,) = find_terms(text)
    assert term.last_day(date(2025, 3, 1)).isoformat() == last


@pytest.mark.parametrize("text", ["1 December to 31 January 2027", "2026年12月1日至1月31日"])
def test_a_range_that_writes_its_year_once_gives_both_days(text):
    assert [match.value for match in find_dates(text)] == [date(2026, 12, 1), date(2027, 1, 31)]
