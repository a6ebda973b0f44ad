"""Tables of many shapes, typeset into real PDFs, with the cells that they should give."""

import io
import random
from dataclasses import dataclass, field

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Frame,
    KeepTogether,
    PageTemplate,
    Paragraph,
    Spacer,
    Table,
)

from sheaf.documents.read import read_document

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))

WORDS = [
    "annual",
    "budget",
    "capital",
    "demand",
    "energy",
    "freight",
    "growth",
    "health",
    "income",
    "labour",
    "market",
    "network",
    "output",
    "policy",
    "quality",
    "region",
    "supply",
    "transport",
    "urban",
    "volume",
    "water",
    "yield",
    "of",
    "and",
    "for",
    "with",
]
FONTS = [("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold")]
RULINGS = ["grid", "three_line", "rows", "columns", "stub", "box", "banded", "header", "none"]


def words(rng, least, most):
    chosen = [rng.choice(WORDS[:-4]), *rng.choices(WORDS, k=rng.randint(least, most) - 1)]
    chosen[-1] = rng.choice(WORDS[:-4])
    return " ".join(chosen).capitalize()


def prose(rng, sentences=4):
    return " ".join(words(rng, 8, 18) + "." for _ in range(sentences))


def drawn(*pages):
    """Parse a PDF whose pages are functions of a `Pen`."""
    file = io.BytesIO()
    canvas = Canvas(file, A4)
    for page in pages:
        page(Pen(canvas))
        canvas.showPage()
    canvas.save()
    return read_document(file.getvalue(), "drawn.pdf")


class Pen:
    """Draws from the top left, as pages are read."""

    def __init__(self, canvas):
        self.canvas = canvas

    def text(self, x, y, text, size=10, font="Helvetica", right=False):
        self.canvas.setFont(font if text.isascii() or "•" in text else "STSong-Light", size)
        (self.canvas.drawRightString if right else self.canvas.drawString)(x, A4[1] - y, text)

    def rows(self, xs, y, rows, step=16, **style):
        for index, row in enumerate(rows):
            for x, text in zip(xs, row, strict=False):
                if text:
                    self.text(abs(x), y + index * step, text, right=x < 0, **style)

    def line(self, x0, top, x1, bottom):
        self.canvas.line(x0, A4[1] - top, x1, A4[1] - bottom)

    def grid(self, xs, ys):
        for x in xs:
            self.line(x, ys[0], x, ys[-1])
        for y in ys:
            self.line(xs[0], y, xs[-1], y)


def texts(table):
    """The table's rows, with each cell on one line."""
    rows = {}
    for cell in table.cells:
        rows.setdefault(cell.row, []).append(" ".join(cell.text.split()))
    return list(rows.values())


@dataclass
class Sample:
    """`cells` holds the row, column, spans and text of each cell that has text."""

    ruling: str
    traits: set[str] = field(default_factory=set)
    cells: list[tuple[int, int, int, int, str]] = field(default_factory=list)
    pdf: bytes = b""


def sample(seed, ruling=None):
    rng = random.Random(seed)
    made = Sample(ruling or rng.choice(RULINGS))
    odds = {"grouped": 0.35, "wrapped": 0.4, "sections": 0.25, "blanks": 0.3, "wordy": 0.2}
    odds |= {"two_columns": 0.25, "bold": 0.6, "tall_header": 0.3, "justified": 0.5}
    made.traits = {trait for trait, chance in odds.items() if rng.random() < chance}
    narrow = "two_columns" in made.traits
    count = 2 if narrow else rng.choice([2, 4, 6] if "grouped" in made.traits else range(1, 7))
    if "wordy" in made.traits:
        count = min(count, 2)
    head, spans = _header(rng, made.traits, count)
    rows = head + _body(rng, made.traits, count)
    made.cells = [
        (r, c, *spans.get((r, c), (1, 1)), text)
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
        if text
    ]
    made.pdf = _typeset(rng, made, rows, spans, len(head))
    return made


def _header(rng, traits, count):
    length = (2, 3) if "tall_header" in traits else (1, 1)
    leaves = [words(rng, *length) for _ in range(count)]
    if "grouped" not in traits or count < 2:
        return [["Category", *leaves]], {}
    groups = [words(rng, 2, 2) if index % 2 == 0 else "" for index in range(count)]
    spans = {(0, 0): (2, 1)} | {(0, col): (1, 2) for col in range(1, count, 2)}
    return [["Category", *groups], ["", *leaves]], spans


def _body(rng, traits, count):
    spellings = [
        lambda: f"{rng.randint(1, 99999):,}",
        lambda: f"{rng.uniform(0, 99):.1f}%",
        lambda: f"${rng.uniform(1, 999):.2f}",
        lambda: f"{rng.uniform(-9, 9):.3f}",
    ]
    columns = [rng.choice(spellings) for _ in range(count)]
    if "wordy" in traits:
        columns = [lambda: words(rng, 1, 12 if "wrapped" in traits else 2)] * count
    rows = []
    for index in range(rng.randint(5, 10)):
        if "sections" in traits and "wordy" not in traits and index % 4 == 0:
            rows.append([words(rng, 1, 2)] + [""] * count)
        label = words(rng, 5, 9) if "wrapped" in traits and rng.random() < 0.3 else words(rng, 1, 2)
        values = [column() for column in columns]
        if "blanks" in traits and count > 1 and rng.random() < 0.3:
            values[rng.randrange(count)] = rng.choice(["", "–"])
        rows.append([label, *values])
    return rows


def _rules(ruling, depth, spans):
    def line(kind, first=(0, 0), last=(-1, -1)):
        return kind, first, last, 0.5, colors.black

    under = line("LINEBELOW", (0, depth - 1), (-1, depth - 1))
    three = [line("LINEABOVE", (0, 0), (-1, 0)), under, line("LINEBELOW", (0, -1), (-1, -1))]
    if depth > 1:
        three.append(line("LINEBELOW", (1, 0), (-1, 0)))
    return [("SPAN", (c, r), (c + w - 1, r + h - 1)) for (r, c), (h, w) in spans.items()] + {
        "grid": [line("GRID")],
        "three_line": three,
        "rows": [*three, line("LINEBELOW", (0, depth))],
        "columns": [*three, line("LINEBEFORE"), line("LINEAFTER")],
        "stub": [*three, line("LINEAFTER", (0, 0), (0, -1))],
        "box": [*three, line("BOX")],
        "banded": [("ROWBACKGROUNDS", (0, depth - 1), (-1, -1), [colors.lightgrey, None])],
        "header": [under],
        "none": [],
    }[ruling]


def _typeset(rng, made, rows, spans, depth):
    font, bold = rng.choice(FONTS)
    size, traits = rng.choice([8, 9, 10]), made.traits
    align = 0 if "wordy" in traits else rng.choice([1, 2, 2])

    def cell(r, c, text):
        section = r >= depth and not any(rows[r][1:])
        face = bold if section or (r < depth and "bold" in traits) else font
        side = 0 if c == 0 else 1 if (r, c) in spans else align
        style = ParagraphStyle("", fontName=face, fontSize=size, leading=size * 1.2, alignment=side)
        return Paragraph(text, style)

    narrow, count = "two_columns" in traits, len(rows[0]) - 1
    widths = [105] + [62] * count if narrow else [125] + [150 if "wordy" in traits else 60] * count
    pad = rng.choice([1, 2, 3])
    style = [
        *_rules(made.ruling, depth, spans),
        ("VALIGN", (0, 0), (-1, depth - 1), "BOTTOM"),
        ("VALIGN", (0, depth), (-1, -1), rng.choice(["TOP", "TOP", "MIDDLE", "BOTTOM"])),
        *((side + "PADDING", (0, 0), (-1, -1), pad) for side in ("TOP", "BOTTOM")),
    ]
    grid = [[cell(r, c, text) for c, text in enumerate(row)] for r, row in enumerate(rows)]
    text = ParagraphStyle("", fontName=font, spaceAfter=7, alignment=4 * ("justified" in traits))
    table = [
        Paragraph(f"Table 2. {words(rng, 3, 12)}", text),
        Table(grid, widths, style=style, hAlign=rng.choice(["LEFT", "CENTER"])),
        Spacer(1, 4),
        Paragraph(rng.choice(["Source: ", ""]) + prose(rng, 2), text),
    ]
    story = [Paragraph(prose(rng), text), KeepTogether(table)]
    story += [Paragraph(prose(rng), text) for _ in range(8 if narrow else 2)]
    frames = (
        [Frame(40, 40, 245, 760), Frame(305, 40, 245, 760)] if narrow else [Frame(40, 40, 515, 760)]
    )
    file = io.BytesIO()
    BaseDocTemplate(file, pagesize=A4, pageTemplates=[PageTemplate(frames=frames)]).build(story)
    return file.getvalue()
