"""What was found, drawn over the page that it was found on."""

import io

from PIL import Image, ImageDraw

from sheaf.documents.model import Page

SCALE = 1.5  # Pixels a point.
WORD, RULE, CELL, HEADER, BLOCK = "#2f6fde", "#e02020", "#0a9648", "#0a964830", "#c06000"


def draw_page(picture: bytes, page: Page) -> bytes:
    """A PNG with words in blue, rules in red, cells in green and blocks numbered in order."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    pen = ImageDraw.Draw(image, "RGBA")
    scale = image.width / page.width

    def at(x0: float, top: float, x1: float, bottom: float) -> list[float]:
        return [scale * x for x in (min(x0, x1), min(top, bottom), max(x0, x1), max(top, bottom))]

    for line in page.lines:
        for word in line.words:
            pen.rectangle(at(word.x0, word.top, word.x1, word.bottom), outline=WORD + "70")
    for rule in page.rules:
        pen.line(at(rule.x0, rule.top, rule.x1, rule.bottom), fill=RULE, width=3)
    for table in page.tables:
        for cell in table.cells:
            shade = HEADER if cell.row < table.header_rows else None
            pen.rectangle(at(*cell.box), fill=shade, outline=CELL, width=2)
    for number, block in enumerate(page.blocks, 1):
        box = at(*block.box)
        if block.kind != "table":
            pen.rectangle(box, outline=BLOCK)
        label = str(number) if block.kind == "paragraph" else f"{number} {block.kind}"
        pen.text((box[0] - 3, box[1]), label, fill=BLOCK, anchor="ra")
    written = io.BytesIO()
    image.save(written, "PNG", compress_level=3)
    return written.getvalue()
