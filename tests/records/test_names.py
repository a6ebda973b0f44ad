import pytest

from sheaf.records.names import find_companies, find_people, find_schools, person_likeness


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "BETWEEN Acme Group Labs, Inc., a Delaware corporation, and Ash, Bell & Co. Ltd",
            ["Acme Group Labs, Inc.", "Ash, Bell & Co. Ltd"],
        ),
        ("Lieferant: Müller GmbH & Co. KG", ["Müller GmbH & Co. KG"]),
        (
            "甲方蔚岑传媒（成都）有限公司与广州青砚商行",
            ["蔚岑传媒（成都）有限公司", "广州青砚商行"],
        ),
        ("The Company shall pay. 开户银行", []),
    ],
)
def test_a_company_is_found_without_the_words_around_it(text, names):
    assert [match.value for match in find_companies(text)] == names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("2015年毕业于北京航空航天大学", "北京航空航天大学"),
        ("云岫大学（学士）", "云岫大学"),
        ("栖川市第一中学", "栖川市第一中学"),
        ("BSc, University of Port Macleay May 2019", "University of Port Macleay"),
    ],
)
def test_a_school_is_found_without_its_degree_or_date(text, name):
    assert [match.value for match in find_schools(text)] == [name]


def test_people_are_told_from_titles_and_headings():
    assert [m.value for m in find_people("Li Ming Phone: 1; 欧阳娜的简历")] == ["Li Ming", "欧阳娜"]
    assert max(map(person_likeness, ["Senior Engineer", "高级经理", "成都"])) < 0.3
