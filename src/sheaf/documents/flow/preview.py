"""A nominal page as a PDF, to be drawn."""

from sheaf.documents.characters import ems
from sheaf.documents.model import Page
from sheaf.documents.pdf.canvas import Canvas

GREY = 0.6, 0.6, 0.6


def as_pdf(page: Page) -> bytes:
    canvas = Canvas(page.width, page.height)
    for rule in page.rules:
        canvas.path([("m", (rule.x0, rule.top)), ("l", (rule.x1, rule.bottom))], stroke=GREY)
    for line in page.lines:
        for word in line.words:
            advances = [ems(character) * word.size for character in word.text]
            origin = word.x0, word.bottom - 0.15 * word.size
            canvas.text(word.text, advances, origin, word.size, bold=word.bold)
    return canvas.finish()
