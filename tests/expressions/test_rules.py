import contextlib
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheaf.errors import SheafError
from sheaf.expressions.rule import Rule
from sheaf.expressions.template import Shape, TextTemplate

NAMES = {
    "total": Decimal("226.00"),
    "金额": 5,
    "Unit price": "12",
    "day": date(2026, 3, 4),
    "skills": ["Python", "SQL"],
    "items": [{"amount": Decimal("0.1")}, {"amount": Decimal("0.2")}],
    "exclusive": "no",
    "gap": None,
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sum(item.amount for item in items) == 0.3", True),
        ("fields['Unit price'] > 9", True),
        ("金额 ≥ 5 and （total = 226） and “SQL” in skills", True),
        ("day < '2026-12-01' and day.month == 3 and day + 1 - day == 1", True),
        ("exclusive or exclusive == true", False),
        ("total > {{ 金额 }}", True),
        ("round(2.675, 2)", Decimal("2.68")),
        ("index(skills, 'SQL')", 1),
        ("'1.50' + '2' == 3.5 and max('9', '10') == 10", True),
        ("gap < 60", None),
        ("not gap == 1", None),
        ("gap > 1 or total > 1", True),
        ("gap > 1 or total < 1", None),
        ("gap > 1 and total < 1", False),
        ("gap is None and total != null", True),
        ("gap or 'none'", "none"),
    ],
)
def test_a_rule_means_what_it_says(text, expected):
    assert Rule(text).evaluate(NAMES) == expected


@pytest.mark.parametrize(
    "text",
    [
        "open('x')",
        "total.__class__",
        "9 ** 9 ** 9",
        "'a' * 1000",
        "(lambda: 1)()",
        "total > 'many'",
        "total / 0",
        "-" * 5000 + "1",
        "[[[1 for a in big] for b in big] for c in big]",
    ],
    ids=range(9),
)
def test_what_is_not_a_rule_gives_a_message(text):
    with pytest.raises(SheafError):
        Rule(text).evaluate(NAMES | {"big": [0] * 600_000})


def test_references_leave_out_functions_and_bound_names():
    assert Rule("any(x > least for x in fields['a b'])").references == ("a b", "least")


sums = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: st.tuples(inner, st.sampled_from("+-*"), inner).map(lambda p: f"({' '.join(p)})"),
    max_leaves=8,
)


@given(sums, st.sampled_from(["<", "<=", "==", "!="]), sums)
def test_whole_numbers_agree_with_python(left, sign, right):
    assert Rule(f"{left} {sign} {right}").evaluate({}) is eval(f"{left} {sign} {right}")


@given(
    st.lists(
        st.sampled_from([*NAMES, *"()[]{}.,+-*/<|%'1 ", "{{", "}}", " in ", "max"]), max_size=9
    )
)
def test_any_text_gives_a_value_or_a_message(words):
    with contextlib.suppress(SheafError):
        Rule("".join(words)).evaluate(NAMES)
    with contextlib.suppress(SheafError):
        TextTemplate("{{" + "".join(words) + "}}").render(NAMES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ total }} on {{ day }}{{ gap }}: {{ skills }}", "226.00 on 2026-03-04: Python, SQL"),
        ("{% for s in skills[:金额 - 4] %}{{ s }}{% endfor %} {{ exclusive[1:] }}", "Python o"),
        ("{% if total > 100 %}{{ total }} {{ gap | default('x') | upper }}{% endif %}", "226.00 X"),
    ],
)
def test_text_shows_values_as_people_write_them(text, expected):
    assert TextTemplate(text).render(NAMES) == expected


@pytest.mark.parametrize(
    "text",
    [
        "{% set n = namespace(s='x') %}{% for i in range(99) %}{% set n.s = n.s*2 %}{% endfor %}",
        "{% set s = 'x' %}" + "{% for s in [s ~ s] %}" * 60 + "{% endfor %}" * 60,
        "{% macro f(s) %}{{ f(s ~ s) }}{% endmacro %}{{ f('x') }}",
        "{% set s = 'x' * 1000000 %}{% for i in range(9999) %}{{ s }}{% endfor %}",
    ],
    ids=["set", "for", "macro", "repeated"],
)
def test_text_that_keeps_growing_is_stopped_early(text):
    with pytest.raises(SheafError, match=r"cannot be filled in"):
        TextTemplate(text).render({})


def test_a_value_is_never_read_as_a_template():
    filled = Shape({"a": ["{{ x }}", "<{{ x }}>", "{{ n }}"]}).fill({"x": "{{ n }}", "n": 1})
    assert filled == {"a": ["{{ n }}", "<{{ n }}>", 1]}
