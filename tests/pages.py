"""Small born-digital PDFs for tests."""

import io

from reportlab.pdfgen.canvas import Canvas

from sheaf.documents.read import read_document

HEIGHT = 842


def pdf(*pages, **options):
    """Each page is a list of (x, y from the top, text) or (x, y, text, size)."""
    data = io.BytesIO()
    canvas = Canvas(data, invariant=True, **options)
    for page in pages:
        for x, y, text, *size in page:
            canvas.setFont("Helvetica", size[0] if size else 10)
            canvas.drawString(x, HEIGHT - y, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def document(*pages):
    return read_document(pdf(*pages), "test.pdf")


def invoice_page(number="INV-1001", day="14 March 2026", net=200, seller="Larkmoor Tools Ltd"):
    return [
        (50, 60, seller, 16),
        (420, 60, "INVOICE", 16),
        (50, 120, "Bill to:"),
        (50, 134, "Penhallow Bakery Ltd"),
        (380, 120, f"Invoice number: {number}"),
        (380, 134, f"Invoice date: {day}"),
        *[(x, 200, text) for x, text in ((50, "Description"), (300, "Qty"), (370, "Unit price"))],
        (480, 200, "Amount"),
        *[(x, 220, text) for x, text in ((50, "Oven tray"), (300, "2"), (370, f"{net / 2:.2f}"))],
        (480, 220, f"{net:.2f}"),
        *[(370, 280, "Subtotal"), (480, 280, f"£{net:.2f}")],
        *[(370, 296, "VAT 20%"), (480, 296, f"£{net * 0.2:.2f}")],
        *[(370, 312, "Total"), (480, 312, f"£{net * 1.2:.2f}")],
    ]
