import pytest

from sheaf.records.text import decode


@pytest.mark.parametrize("plain_lines", [0, 5000])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("n,name\n1,李四\n", "gbk"),
        ("sum\n$5\n€5\n", "utf-8"),
        ("sum\n€5\n", "utf-8-sig"),
        ("a;b\nCafé Noël;5 €\n", "cp1252"),
        ("a,b\r\n上海,1\r\n", "utf-16"),
    ],
)
def test_text_is_read_as_office_programs_save_it(text, encoding, plain_lines):
    text = "a,b\n" * plain_lines + text
    assert decode(text.encode(encoding), "a.csv") == text
