import asyncio
import io
import struct
import zlib
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sheaf.documents import limits, read
from sheaf.documents.read import Stages, read_document, read_spread
from sheaf.documents.structure.page import structure
from sheaf.errors import NotADocumentError, SheafError
from tests.documents.making import pdf, picture, prose, saved, zipped
from tests.documents.test_ofd import INVOICE

PDF = pdf(prose)
PNG = saved(picture(PDF, 50))


def word_file():
    document = docx.Document()
    document.add_paragraph("Total")
    document.save(file := io.BytesIO())
    return file.getvalue()


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + PNG[24:29]
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


BAD = {
    "empty.pdf": (b"", "file.empty"),
    "blank.txt": (b" \n", "file.empty"),
    "half.pdf": (PDF[: len(PDF) // 2], "file.damaged"),
    "half.png": (PNG[: len(PNG) // 2], "file.damaged"),
    "half.docx": (word_file()[:9000], "file.damaged"),
    "broken.docx": (zipped({"word/document.xml": "<a>"}), "file.damaged"),
    "broken.xlsx": (zipped({"xl/workbook.xml": "<a>"}), "file.damaged"),
    "login page.pdf": (b"<!DOCTYPE html><html>Please sign in</html>", "file.misnamed"),
    "locked.docx": (
        b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"),
        "file.password",
    ),
    "noise.bin": (bytes(range(256)), "file.unsupported"),
    "a.rar": (b"Rar!\x1a\x07", "file.archive"),
    "huge.png": (png_claiming(50_000, 50_000), "file.too_large"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_fails_with_a_reason_that_names_the_file_in_both_languages(name):
    data, code = BAD[name]
    with pytest.raises(SheafError) as raised:
        read_document(data, name)
    assert raised.value.code == code
    assert name in raised.value.message.en
    assert name in raised.value.message.zh


@pytest.mark.parametrize(
    "name", ["Thumbs.db", "x/~$a.docx", ".DS_Store", "__MACOSX/a.pdf", "a.pdf.crdownload"]
)
def test_clutter_is_not_a_document(name):
    with pytest.raises(NotADocumentError):
        read_document(PDF[:500], name)


@pytest.mark.parametrize("name", ["a.docx", "a.jpg", "a.txt", "a"])
def test_content_counts_and_not_the_suffix(name):
    assert read_document(PDF, name) == read_document(PDF, "a.pdf")


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    with pytest.raises(SheafError, match="more than 2 pages"):
        read_document(pdf(prose, prose, prose), "a.pdf")


SAMPLES = [pdf(prose, pageCompression=0), INVOICE, b"<html><table><tr><td colspan=2>a</table>"]


@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255))))
def test_a_corrupted_file_is_read_or_refused_but_never_crashes(data, changes):
    corrupted = bytearray(data)
    for at, value in changes:
        corrupted[at % len(data)] = value
    try:
        assert read_document(bytes(corrupted), "a").pages
    except SheafError as error:
        assert error.code.startswith("file.")


def test_a_stage_can_be_replaced():
    def first_word_only(raw):
        return structure(replace(raw, words=raw.words[:1]))

    assert read_document(PDF, "a.pdf", stages=Stages(structure=first_word_only)).text == "Invoice"


def spread(data, deliver=lambda argument: argument):
    calls, steps = [], []

    async def compute(function, *arguments):
        calls.append(arguments)
        await asyncio.sleep(0.001 * (len(calls) % 3))
        return function(*map(deliver, arguments))

    document = asyncio.run(read_spread(data, "a.pdf", compute, lambda *step: steps.append(step)))
    return document, calls, steps


@pytest.fixture
def long_pdf(monkeypatch):
    monkeypatch.setattr(read, "SHORT_SECONDS", 0.001)
    monkeypatch.setattr(read, "SPOOL_BYTES", 100)
    return pdf(*(lambda canvas, n=n: canvas.drawString(40, 150, f"Clause {n}") for n in range(40)))


def test_a_short_document_takes_one_call():
    document, calls, steps = spread(PDF)
    assert (document, len(calls), steps) == (read_document(PDF, "a.pdf"), 1, [(1, 1)])


def test_a_long_document_is_shared_out_with_progress_and_its_bytes_are_sent_once(long_pdf):
    document, calls, steps = spread(long_pdf)
    assert document == read_document(long_pdf, "a.pdf")
    assert (len(calls) > 2, steps[-1], sorted(steps)) == (True, (40, 40), steps)
    assert [long_pdf in arguments for arguments in calls].count(True) == 1
    assert not calls[-1][1].exists()


def test_workers_on_another_machine_are_sent_the_bytes(long_pdf):
    def elsewhere(argument):
        return argument / "absent" if isinstance(argument, Path) else argument

    assert spread(long_pdf, elsewhere)[0] == read_document(long_pdf, "a.pdf")


def test_a_slow_share_hands_back_the_pages_that_it_did_not_reach(long_pdf, monkeypatch):
    monkeypatch.setattr(read, "CALL_SECONDS", 0)
    assert spread(long_pdf)[0] == read_document(long_pdf, "a.pdf")


def test_a_part_keeps_its_page_numbers():
    part = read_document(pdf(prose, prose, prose), "a.pdf").part(2, 3)
    assert [page.number for page in part.pages] == [2, 3]
