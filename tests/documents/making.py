"""Small documents, made as their real producers make them."""

import io
import zipfile
from contextlib import closing

import pypdfium2
from PIL import Image
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from sheaf.documents.read import read_pages

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))

PROSE = [
    "Invoice number 48213 for Alder Supplies",
    "Payment is due within thirty days",
    "Please quote the number when paying",
    "Total amount 1,200.00",
]


def pdf(*pages, size=(400, 300), **options):
    """Each page is a function that draws on a ReportLab canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=size, **options)
    for draw in pages:
        canvas.setFont("Helvetica", 12)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def prose(canvas):
    for index, line in enumerate(PROSE):
        canvas.drawString(40, 250 - 24 * index, line)


def raw_pdf(content, font=b"/Subtype/Type1/BaseFont/Helvetica", page=b"", more=b""):
    """PDFium rebuilds the missing table of offsets."""
    return (
        b"%%PDF-1.7\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 300]%s/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font%s>>>>>>>>endobj\n"
        b"4 0 obj<</Length %d>>stream\n%s\nendstream endobj\n%s\ntrailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (page, font, len(content), content, more)


def picture(data, dpi=150):
    return pypdfium2.PdfDocument(data)[0].render(scale=dpi / 72).to_pil().convert("RGB")


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def first(data, name="a.pdf", **options):
    with closing(read_pages(data, name, **options)) as pages:
        return next(pages)


def texts(reading):
    return [word.text for word in reading.page.words]


def word(reading, text):
    return next(each for each in reading.page.words if each.text == text)


def warnings(found):
    return [warning.code for warning in getattr(found, "extras", found).warnings]


def qr_code(text, scale=4):
    import numpy
    import zxingcpp

    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode)
    return Image.fromarray(numpy.array(code.to_image(scale=scale)))
