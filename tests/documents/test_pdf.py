import io
import subprocess
import sys

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.graphics import renderPDF
from reportlab.graphics.barcode.qr import QrCodeWidget
from reportlab.graphics.shapes import Drawing
from reportlab.lib.utils import ImageReader

from sheaf.documents.model import RawPage, Rule
from sheaf.documents.read import Stages, read_document
from sheaf.documents.reading import Reading
from sheaf.documents.render import render_page
from sheaf.errors import SheafError
from tests.documents.making import (
    PROSE,
    first,
    opened,
    pdf,
    picture,
    prose,
    qr_code,
    raw_pdf,
    texts,
    warnings,
    word,
)
from tests.support import missing

WORDS = " ".join(PROSE).split()
PAYLOAD = "01,32,,26312000000123456789,226.00,20260304,,5836"


def no_ocr(picture):
    return Reading(RawPage(picture.number, picture.width, picture.height, "scan", ()))


def ink_in(data, document, box):
    image = opened(render_page(data, "a.pdf", document.pages[0], 2)).convert("L")
    return image.crop([round(2 * side) for side in box]).getextrema()[0] < 128


def test_words_have_boxes_from_the_top_left_with_size_and_weight():
    def draw(canvas):
        canvas.drawString(40, 250, "Total")
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawString(200, 100, "226.00")

    found = first(pdf(draw))
    label, figure = found.page.words
    assert (label.x0, label.top, label.bottom) == pytest.approx((40, 40.4, 52.4), abs=0.1)
    assert (label.size, label.bold, figure.size, figure.bold) == (12, False, 20, True)


@given(st.lists(st.text("abcXYZ0189.,-é€", min_size=1, max_size=8), min_size=1, max_size=4))
def test_whatever_is_written_is_read_back(words):
    found = first(pdf(lambda canvas: canvas.drawString(10, 150, " ".join(words))))
    assert texts(found) == words


def test_figures_spread_over_columns_by_character_spacing_are_separate_words():
    assert texts(first(raw_pdf(b"BT/F 12 Tf 60 Tc 40 200 Td(121)Tj ET"))) == ["1", "2", "1"]


@pytest.mark.parametrize("passes", ["word", "page", "character"])
def test_bold_faked_by_drawing_twice_is_read_once(passes):
    lines = [f"Line{n} 1100.00" for n in range(8)]

    def draw(canvas):
        calls = [(n, shift) for n in range(8) for shift in (0, 0.3)]
        for n, shift in sorted(calls, key=lambda call: call[1]) if passes == "page" else calls:
            if passes != "character":
                canvas.drawString(40 + shift, 250 - 20 * n - shift, lines[n])
            elif not shift:
                for index, character in enumerate(lines[n]):
                    for x in 0, 0.3:
                        at = 40 + x + canvas.stringWidth(lines[n][:index])
                        canvas.drawString(at, 250 - 20 * n, character)

    assert texts(first(pdf(draw))) == " ".join(lines).split()


def test_radical_look_alikes_become_the_characters_they_resemble():
    mapping = b"4 beginbfchar<41><2FA6><42><2ED8><43><2ED3><44><2EA0>endbfchar"
    data = raw_pdf(
        b"BT/F 12 Tf 40 200 Td(ABCD)Tj ET",
        b"/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R",
        more=b"5 0 obj<</Length %d>>stream\n%s\nendstream endobj" % (len(mapping), mapping),
    )
    assert texts(first(data)) == ["金青长民"]


def test_a_chinese_font_that_is_not_embedded_and_has_no_map_is_read_and_drawn():
    font = (
        b"/Subtype/Type0/BaseFont/SimSun/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font"
        b"/Subtype/CIDFontType2/BaseFont/SimSun/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)"
        b"/Supplement 2>>/FontDescriptor<</FontName/SimSun/Flags 6>>>>]"
    )
    data = raw_pdf(b"BT/F 20 Tf 40 200 Td<%s>Tj ET" % "发票号码".encode("gbk").hex().encode(), font)
    document = read_document(data, "a.pdf")
    assert document.text == "发票号码"
    if not ink_in(data, document, document.pages[0].lines[0].box):
        missing("no Chinese font is installed")


@pytest.mark.parametrize("start", [0xE000, 0x0190, 0x7E00, 0x0003])
def test_a_page_whose_text_layer_is_nonsense_goes_to_ocr(start):
    mapping = b"1 beginbfrange<21><7a><%04x>endbfrange" % (start + (0x21 if start > 3 else 1))
    lines = b"".join(b"(%s)'" % line.encode() for line in PROSE * 2)
    data = raw_pdf(
        b"BT/F 12 Tf 24 TL 40 280 Td%s ET" % lines,
        b"/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R",
        more=b"5 0 obj<</Length %d>>stream\n%s\nendstream endobj" % (len(mapping), mapping),
    )
    found = first(data, stages=Stages(read_picture=no_ocr))
    assert (found.page.kind, warnings(found)) == ("scan", ["document.broken_text"])


def white(canvas):
    canvas.setFillColorRGB(1, 1, 0.99)
    canvas.drawString(40, 60, "Secret")


def tiny(canvas):
    canvas.setFont("Helvetica", 0.5)
    canvas.drawString(40, 60, "Secret")


def off_the_page(canvas):
    canvas.drawString(500, 60, "Secret")


def unpainted(canvas):
    canvas.drawString(40, 60, "Secret", mode=3)


def transparent(canvas):
    canvas.setFillAlpha(0)
    canvas.drawString(40, 60, "Secret")


def black_on_black(canvas):
    canvas.rect(30, 50, 100, 30, fill=1)
    canvas.drawString(40, 60, "Secret")


def covered(canvas):
    canvas.drawString(40, 60, "Secret")
    canvas.setFillGray(1)
    canvas.rect(30, 50, 100, 30, fill=1, stroke=0)


def white_on_a_white_picture(canvas):
    canvas.drawImage(ImageReader(picture(pdf(lambda _: None), 10)), 30, 50, 100, 30)
    white(canvas)


def under_a_picture(canvas):
    canvas.drawString(40, 60, "Secret")
    canvas.drawImage(ImageReader(qr_code("x")), 30, 50, 100, 30)


def clip(canvas, *box):
    path = canvas.beginPath()
    path.rect(*box)
    canvas.clipPath(path, stroke=0)


def clipped_away(canvas):
    clip(canvas, 300, 50, 20, 20)
    canvas.drawString(40, 60, "Secret")


def in_a_clipped_form(canvas):
    canvas.beginForm("form")
    canvas.drawString(40, 60, "Secret")
    canvas.endForm()
    clip(canvas, 300, 50, 20, 20)
    canvas.doForm("form")


def test_text_that_is_cut_short_or_under_a_clear_seal_is_kept():
    def draw(canvas):
        prose(canvas)
        seal = qr_code("x").convert("RGBA")
        seal.putalpha(90)
        canvas.drawImage(ImageReader(seal), 30, 170, 100, 60, mask="auto")
        canvas.translate(100, 20)
        clip(canvas, 30, 50, 30, 30)
        canvas.drawString(40, 60, "Alder Supplies Limited")

    found = first(pdf(draw))
    assert (texts(found), warnings(found)) == ([*WORDS, "Alder", "Supplies", "Limited"], [])


@pytest.mark.parametrize("secret", [b"/OC/Off BDC BT/F 12 Tf 40 200 Td(Secret)Tj ET EMC", b"/X Do"])
def test_a_layer_that_is_switched_off_is_left_out(secret):
    form = b"BT/F 12 Tf 40 200 Td(Secret)Tj ET"
    more = (
        b"5 0 obj<</Type/OCG/Name(On)>>endobj 6 0 obj<</Type/OCG/Name(Off)>>endobj\n"
        b"7 0 obj<</Subtype/Form/BBox[0 0 400 300]/OC 6 0 R/Length %d>>stream\n%s\nendstream endobj"
    ) % (len(form), form)
    layers = b"/Catalog/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[6 0 R]>>>>"
    named = b"/Resources<</Properties<</On 5 0 R/Off 6 0 R>>/XObject<</X 7 0 R>>"
    data = raw_pdf(b"/OC/On BDC BT/F 12 Tf 40 204 Td(Clerk)Tj ET EMC " + secret, more=more)
    found = first(data.replace(b"/Catalog", layers).replace(b"/Resources<<", named))
    assert (texts(found), warnings(found)) == (["Clerk"], ["document.hidden_text"])


@pytest.mark.parametrize(
    "hide",
    [
        white,
        tiny,
        off_the_page,
        unpainted,
        transparent,
        black_on_black,
        covered,
        white_on_a_white_picture,
        under_a_picture,
        clipped_away,
        in_a_clipped_form,
    ],
)
def test_text_that_nobody_can_see_is_left_out_with_a_warning(hide):
    found = first(pdf(lambda canvas: (prose(canvas), hide(canvas))))
    assert (texts(found), warnings(found)) == (WORDS, ["document.hidden_text"])


def test_white_figures_in_the_middle_of_a_number_are_left_out():
    found = first(raw_pdf(b"BT/F 12 Tf 40 200 Td(12)Tj 1 g(99)Tj 0 g(34)Tj ET"))
    assert texts(found) == ["12", "34"]


@pytest.mark.parametrize("banner", ["rectangle", "rounded", "picture"])
def test_white_text_on_a_dark_banner_is_kept(banner):
    def draw(canvas):
        prose(canvas)
        if banner == "picture":
            canvas.drawImage(ImageReader(qr_code("x").point(lambda _: 40)), 30, 50, 100, 30)
        else:
            canvas.roundRect(30, 50, 100, 30, 12 * (banner == "rounded"), fill=1)
        white(canvas)

    found = first(pdf(draw))
    assert (texts(found)[-1], warnings(found)) == ("Secret", [])


def test_a_scans_own_ocr_layer_is_kept_but_not_what_lies_on_blank_paper():
    def draw(canvas):
        canvas.drawImage(ImageReader(picture(pdf(prose))), 0, 0, 400, 300)
        for index, line in enumerate(PROSE):
            canvas.drawString(40, 250 - 24 * index, line, mode=3)
        unpainted(canvas)

    found = first(pdf(draw))
    assert (found.page.kind, texts(found)) == ("scan", WORDS)


@pytest.mark.parametrize("stored", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_a_turned_page_is_read_upright_and_drawn_to_match(stored, drawn):
    def draw(canvas):
        canvas.translate(200, 200)
        canvas.rotate(drawn)
        canvas.translate(-200, -200)
        prose(canvas)

    turned = pypdfium2.PdfDocument(pdf(draw, size=(400, 400)))
    turned[0].set_rotation(stored)
    turned.save(file := io.BytesIO())
    document = read_document(file.getvalue(), "a.pdf")
    assert document.text.split() == WORDS
    box = document.pages[0].lines[-1].box
    assert box[:2] == pytest.approx((40, 212.4), abs=0.1)
    assert ink_in(file.getvalue(), document, box)


def test_coordinates_follow_the_crop_box():
    found = first(raw_pdf(b"BT/F 10 Tf 140 200 Td(Total)Tj ET", page=b"/CropBox[100 50 300 250]"))
    assert (found.page.width, word(found, "Total").x0, word(found, "Total").top) == (200, 40, 42)


def test_rules_fills_and_figures_are_told_apart_even_inside_a_scaled_form():
    def draw(canvas):
        canvas.beginForm("part")
        canvas.line(10, 10, 60, 10)
        canvas.rect(10, 20, 0.4, 30, fill=1, stroke=0)
        canvas.rect(70, 20, 20, 10, fill=1, stroke=0)
        canvas.circle(120, 40, 10)
        canvas.drawString(10, 100, "Inside")
        canvas.endForm()
        canvas.scale(2, 2)
        canvas.doForm("part")

    found = first(pdf(draw))
    assert set(found.page.rules) == {Rule(20, 280, 120, 280), Rule(20.4, 200, 20.4, 260)}
    assert (found.page.fills, found.page.figures) == (
        ((140, 240, 180, 260),),
        ((220, 200, 260, 240),),
    )
    assert (word(found, "Inside").x0, word(found, "Inside").size) == (20, 24)


def test_a_white_rule_counts_only_where_it_crosses_shading():
    def draw(canvas):
        prose(canvas)
        canvas.rect(40, 40, 200, 40, fill=1, stroke=0)
        canvas.setStrokeGray(1)
        canvas.line(40, 60, 240, 60)
        canvas.line(40, 20, 240, 20)

    assert first(pdf(draw)).page.rules == (Rule(40, 240, 240, 240),)


def test_form_fields_are_entries_and_part_of_the_text():
    def draw(canvas):
        canvas.drawString(40, 250, "Name:")
        canvas.acroForm.textfield(name="buyer", value="Alder Ltd", x=90, y=244, height=20)
        canvas.acroForm.checkbox(name="paid", checked=True, x=90, y=200)
        canvas.acroForm.checkbox(name="void", checked=False, x=90, y=160)

    document = read_document(pdf(draw), "a.pdf")
    assert [(e.name, e.value) for e in document.entries] == [
        ("buyer", "Alder Ltd"),
        ("paid", "Yes"),
    ]
    assert "Alder Ltd" in document.text


def test_attached_xml_comes_with_the_document():
    document = pypdfium2.PdfDocument(pdf(prose))
    document.new_attachment("factur-x.xml").set_data(b"<Invoice/>")
    document.save(file := io.BytesIO())
    (attachment,) = read_document(file.getvalue(), "a.pdf").attachments
    assert (attachment.name, attachment.data) == ("factur-x.xml", b"<Invoice/>")


@pytest.mark.parametrize("drawn_as", ["picture", "squares"])
def test_a_qr_code_is_read_and_gives_no_rules(drawn_as):
    def draw(canvas):
        prose(canvas)
        if drawn_as == "picture":
            canvas.drawImage(ImageReader(qr_code(PAYLOAD, 1)), 300, 20, 80, 80)
        else:
            renderPDF.draw(Drawing(90, 90, QrCodeWidget(PAYLOAD)), canvas, 300, 20)

    found = first(pdf(draw))
    assert ([code.text for code in found.extras.codes], found.page.rules) == ([PAYLOAD], ())


def test_a_password_is_asked_for_checked_and_not_forced_on_other_files():
    data = pdf(prose, encrypt="sesame")
    for password, code in (None, "file.password"), ("wrong", "file.wrong_password"):
        with pytest.raises(SheafError) as raised:
            read_document(data, "a.pdf", password=password)
        assert raised.value.code == code
    assert texts(first(data, password="sesame")) == WORDS
    assert texts(first(pdf(prose, encrypt=""), password="sesame")) == WORDS


def test_a_file_cut_short_is_refused_even_if_its_first_page_survives():
    whole = raw_pdf(b"BT/F 12 Tf 40 200 Td(Total)Tj ET")
    assert texts(first(whole + b"\n<html>saved by a portal</html>")) == ["Total"]
    with pytest.raises(SheafError, match="incomplete"):
        first(whole + b"\n9 0 obj<<>>endobj\n10 0 obj<</Length 900>>stream\nBT")


def test_only_the_scanned_pages_of_a_mixed_file_go_to_ocr():
    def scan(canvas):
        canvas.drawImage(ImageReader(picture(pdf(prose))), 0, 0, 400, 300)

    def stamped(canvas):
        scan(canvas)
        canvas.drawString(200, 10, "Scanned with a phone")

    data = pdf(prose, scan, stamped, lambda _: None)
    document = read_document(data, "a.pdf", stages=Stages(read_picture=no_ocr))
    assert [page.kind for page in document.pages] == ["text", "scan", "scan", "text"]


@pytest.mark.parametrize("pasted", ["scan", "chart"])
def test_a_scan_pasted_into_a_page_of_text_goes_to_ocr_and_a_chart_does_not(pasted):
    def content(canvas):
        for index in range(8):
            if pasted == "scan":
                canvas.drawString(20, 130 - 16 * index, PROSE[index % 3])
            else:
                canvas.rect(30 + 40 * index, 10, 12, 15 * index, fill=1)

    def draw(canvas):
        prose(canvas)
        canvas.drawImage(ImageReader(picture(pdf(content, size=(400, 150)))), 0, 0, 400, 150)

    found = first(pdf(draw), stages=Stages(read_picture=no_ocr))
    assert found.page.kind == ("scan" if pasted == "scan" else "text")


def test_a_file_with_no_scans_never_loads_ocr(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(prose))
    script = (
        "import sys; from sheaf.documents.read import read_document;"
        "read_document(open('a.pdf', 'rb').read(), 'a.pdf');"
        "print(sorted({'onnxruntime', 'cv2', 'rapidocr'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"[]"
