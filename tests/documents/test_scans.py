import cv2
import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter
from reportlab.lib.utils import ImageReader

from sheaf.documents.read import read_document
from sheaf.documents.render import page_image
from tests.documents.making import PROSE, first, pdf, picture, prose, qr_code, saved, texts, word
from tests.support import missing

WORDS = " ".join(PROSE).split()
ROWS = [
    ["Item", "Qty", "Amount"],
    ["Copy paper", "1", "100.00"],
    ["Steel bolts", "2", "-11.00"],
    ["Green tape", "11", "10000.00"],
]


def table(canvas):
    canvas.drawString(40, 270, "Delivery note for Alder Supplies")
    canvas.grid([40, 200, 240, 360], [240, 216, 192, 168, 144])
    for index, (name, quantity, amount) in enumerate(ROWS):
        y = 224 - 24 * index
        canvas.drawString(44, y, name)
        canvas.drawRightString(237, y, quantity)
        canvas.drawString(243, y, amount)


def cells(document):
    (found,) = document.pages[0].tables
    return [[cell.text for cell in found.cells if cell.row == row] for row in range(len(ROWS))]


def has_ink_under_every_word(data, name, page):
    image = page_image(data, name, page, 2).convert("L")
    boxes = [(w.x0, w.top, w.x1, w.bottom) for line in page.lines for w in line.words]
    return all(np.ptp(np.array(image.crop([round(2 * v) for v in box]))) > 60 for box in boxes)


def test_words_lie_where_the_original_has_them_and_are_never_certain():
    original = first(pdf(prose))
    scan = first(saved(picture(pdf(prose)), dpi=(150, 150)), "a.png")
    assert (scan.page.kind, texts(scan)) == ("scan", WORDS)
    for read, true in zip(scan.page.words, original.page.words, strict=True):
        assert (read.x0, read.top, read.x1) == pytest.approx((true.x0, true.top, true.x1), abs=3)
        assert 0.8 < read.confidence < 1


@pytest.mark.parametrize("angle", [1, -7, 90, 181, 270])
def test_a_tilted_or_turned_table_keeps_each_figure_in_its_cell(angle):
    image = picture(pdf(table)).rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white")
    data = saved(image, "JPEG")
    document = read_document(data, "a.jpg")
    assert cells(document) == ROWS
    assert document.pages[0].rotation == pytest.approx(angle % 360, abs=0.4)
    assert has_ink_under_every_word(data, "a.jpg", document.pages[0])


@pytest.mark.parametrize(
    "corners",
    [[(150, 90), (830, 70), (950, 730), (40, 720)], [(60, 40), (900, 130), (910, 670), (50, 760)]],
)
def test_a_photograph_taken_at_an_angle_in_uneven_light_is_straightened(corners):
    page = np.array(picture(pdf(table)))
    height, width = page.shape[:2]
    square = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    matrix = cv2.getPerspectiveTransform(square, np.float32(corners))
    photo = cv2.warpPerspective(page, matrix, (1000, 800), borderValue=(110, 80, 50))
    data = saved(
        Image.fromarray((photo * np.linspace(0.5, 0.95, 1000)[:, None]).astype("u1")), "JPEG"
    )
    document = read_document(data, "a.jpg")
    assert cells(document) == ROWS
    assert has_ink_under_every_word(data, "a.jpg", document.pages[0])


def test_a_date_under_a_red_seal_is_read_and_so_is_red_text_elsewhere():
    def draw(canvas):
        canvas.drawString(40, 150, "Date of issue 2026-03-04")
        canvas.setFillColorRGB(0.9, 0.1, 0.1)
        canvas.drawString(40, 270, "No. 00123456")

    def seal(canvas):
        canvas.setStrokeColorRGB(0.92, 0.15, 0.15)
        canvas.setFillColorRGB(0.92, 0.15, 0.15)
        canvas.setLineWidth(3)
        canvas.circle(145, 155, 42)
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawCentredString(145, 147, "PAID#8")

    stamped = ImageChops.multiply(picture(pdf(draw)), picture(pdf(seal)))
    found = first(saved(stamped, "JPEG"), "a.jpg")
    assert texts(found) == ["No.", "00123456", "Date", "of", "issue", "2026-03-04"]


def test_a_faint_minus_is_not_lost():
    def draw(canvas):
        canvas.drawString(40, 250, "Balance carried forward")
        canvas.drawString(250, 250, "226.00")
        canvas.drawString(250, 220, "118.00")
        canvas.setFillGray(0.8)
        canvas.drawRightString(249, 250, "–")

    assert {"-226.00", "118.00"} < set(texts(first(saved(picture(pdf(draw))), "a.png")))


def test_english_words_stay_apart_at_100_dpi():
    def draw(canvas):
        canvas.setFont("Times-Roman", 9)
        prose(canvas)

    image = picture(pdf(draw), 100).filter(ImageFilter.GaussianBlur(0.6))
    assert texts(first(saved(image, "JPEG", quality=60), "a.jpg")) == WORDS


def test_no_repeated_digit_is_dropped_from_a_long_line():
    numbers = ["100000000", "2611110000888899", "90000.00", "1111"]

    def draw(canvas):
        canvas.setFont("Times-Roman", 10)
        for index, number in enumerate(numbers):
            canvas.drawString(20, 250 - 24 * index, f"The sum that was agreed is {number} in all")

    found = texts(first(saved(picture(pdf(draw))), "a.png"))
    assert [text for text in found if text[0].isdigit()] == numbers


def test_chinese_is_read_with_vertical_labels_a_character_at_a_time():
    def draw(canvas):
        canvas.setFont("STSong-Light", 14)
        canvas.drawString(80, 240, "名称：杭州云栖电子科技有限公司")
        canvas.drawString(80, 210, "金额合计贰佰贰拾陆圆整")
        for index, character in enumerate("购买方"):
            canvas.drawString(36, 242 - 16 * index, character)

    image = picture(pdf(draw))
    if image.convert("L").getextrema()[0] > 200:
        missing("no Chinese font is installed")
    found = first(saved(image), "a.png")
    assert {"名称：杭州云栖电子科技有限公司", "金额合计贰佰贰拾陆圆整"} < set(texts(found))
    assert word(found, "购").top < word(found, "买").top < word(found, "方").top


def test_a_qr_code_on_a_scan_is_read_and_is_neither_text_nor_rules():
    image = picture(pdf(prose))
    image.paste(qr_code("01,10,050001700111"), (640, 420))
    found = first(saved(image), "a.png")
    assert [code.text for code in found.extras.codes] == ["01,10,050001700111"]
    assert (texts(found), found.page.rules) == (WORDS, ())


def test_text_typed_over_a_scan_is_kept_exactly_and_once():
    def draw(canvas):
        canvas.drawImage(ImageReader(picture(pdf(prose))), 0, 0, 400, 300)
        canvas.drawString(40, 40, "Filed 2026-03-04")

    found = first(pdf(draw))
    assert sorted(texts(found)) == sorted([*WORDS, "Filed", "2026-03-04"])
    assert word(found, "2026-03-04").confidence == 1


def line(text):
    return picture(pdf(lambda canvas: canvas.drawString(10, 15, text), size=(160, 40)))


def with_exif_turn(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", exif=exif)


def transparent(image):
    ink = Image.new("RGBA", image.size)
    ink.putalpha(ImageChops.invert(image.convert("L")))
    return saved(ink)


@pytest.mark.parametrize(
    "save",
    [
        with_exif_turn,
        transparent,
        lambda image: saved(image, "WEBP"),
        lambda image: saved(image.convert("CMYK"), "JPEG"),
        lambda image: saved(Image.fromarray(np.array(image.convert("L")).astype("u2") * 257)),
        lambda image: saved(ImageChops.invert(image)),
    ],
)
def test_an_image_is_read_however_it_was_saved_and_whatever_its_name(save):
    found = first(save(line("Total 226.00")), "scan.pdf")
    assert texts(found) == ["Total", "226.00"]
    assert round(found.page.rotation / 90) % 4 == 0


def test_each_frame_of_a_tiff_is_a_page():
    one, two = (line(text).convert("1", dither=None) for text in ("First page", "Second page"))
    data = saved(one, "TIFF", save_all=True, append_images=[two], compression="group4")
    assert read_document(data, "fax.tif").text == "First page\nSecond page"


def test_an_iphone_picture_is_read(request):
    data = (request.path.parent / "files" / "total.heic").read_bytes()
    assert read_document(data, "IMG_0001.HEIC").text == "Total 226.00"


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 2), (300, 300)])
def test_an_image_with_no_text_gives_a_page_with_none(size):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).point((0, 0), "black")
    assert texts(first(saved(image), "a.png")) == []
