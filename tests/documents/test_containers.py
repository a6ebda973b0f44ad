import struct
from email.message import EmailMessage

import pytest

from sheaf.documents import limits
from sheaf.documents.containers import members
from sheaf.documents.read import read_document
from sheaf.errors import SheafError
from tests.documents.making import pdf, prose, zipped

PDF = pdf(prose)


def listed(data, name="a.zip"):
    return [(each.name, each.error and each.error.code) for each in members(data, name)]


def test_documents_that_are_zips_inside_are_not_containers():
    assert members(PDF, "a.zip") is None
    assert members(zipped({"word/document.xml": "<a/>"}), "a.zip") is None


def test_nested_archives_are_flattened_in_order_with_tidy_names():
    data = zipped({"../a.pdf": PDF, "a.pdf": PDF, "m/b.zip": zipped({"c.pdf": PDF}), "m/": ""})
    assert listed(data) == [("a.pdf", None), ("a (2).pdf", None), ("m/b.zip/c.pdf", None)]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize(
    "name", ["发票.pdf", "三月/增值税专用发票_001.pdf", "张三简历.docx", "合同.pdf"]
)
def test_chinese_names_are_read_from_archives_that_do_not_state_their_encoding(name, encoding):
    stored = name.encode(encoding)
    data = zipped({"x" * len(stored): PDF}).replace(b"x" * len(stored), stored)
    assert listed(data) == [(name, None)]


def test_a_locked_or_corrupt_member_fails_alone():
    data = bytearray(zipped({"a.pdf": PDF, "b.pdf": PDF, "c.pdf": PDF}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    data[data.index(b"b.pdf") + 200] ^= 0xFF
    assert listed(bytes(data)) == [
        ("a.pdf", "file.password"),
        ("b.pdf", "file.damaged"),
        ("c.pdf", None),
    ]


def test_an_archive_that_would_unpack_past_the_limit_is_refused_unopened():
    data = bytearray(zipped({"a.txt": "a", "b.txt": "b"}))
    for entry in data.index(b"PK\x01\x02"), data.rindex(b"PK\x01\x02"):
        struct.pack_into("<I", data, entry + 24, 3000 * limits.MEGABYTE)
    with pytest.raises(SheafError, match="4,096 MB"):
        members(bytes(data), "a.zip")


def test_nesting_stops_at_the_limit():
    data = PDF
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        data = zipped({"a": data})
    assert listed(data) == [("a/a/a/a/a", "file.too_large")]


def test_an_e_mail_gives_its_body_and_attachments_but_not_its_logo():
    forwarded = EmailMessage()
    forwarded["From"], forwarded["Subject"] = "c@example.com", "Earlier"
    forwarded.set_content("See below")
    forwarded.add_attachment(zipped({"b.pdf": PDF}), "application", "zip", filename="b.zip")
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.com", "三月发票"
    mail.set_content("<p>金额 <b>226.00</b></p>", "html", charset="gb2312")
    mail.add_related(b"GIF89a", "image", "gif", cid="<logo>")
    mail.add_attachment(PDF, "application", "octet-stream", filename="发票.pdf")
    mail.add_attachment(forwarded)
    body, invoice, *others = members(mail.as_bytes(), "saved mail")
    assert read_document(body.data, body.name).text.splitlines()[1:] == [
        "Subject: 三月发票",
        "金额 226.00",
    ]
    assert (invoice.name, invoice.data) == ("发票.pdf", PDF)
    assert [each.name for each in others] == ["message.eml/body.txt", "message.eml/b.zip/b.pdf"]
