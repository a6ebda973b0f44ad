"""Write different born-digital invoices, in five styles and three languages, with their labels.

python benchmarks/invoice_maker.py FOLDER [--count 1000]
"""

import argparse
import json
import random
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

CENT = Decimal("0.01")
TOP = 842
EDGES = (40, 70, 320, 380, 465, 555)


class Style(NamedTuple):
    labels: str  # Title, number, date, order, buyer; five headings; net, tax, total.
    form: str
    day: str
    money: str
    tax: str
    ruled: bool
    font: str = "Helvetica"


STYLES = (
    Style(
        "INVOICE|Invoice no.|Invoice date|Your order|Bill to|#|Description|Qty|Unit price|Amount"
        "|Subtotal|VAT 20%|Total",
        *("{} Supplies Ltd", "%d %B %Y", "£{}", "0.20", True),
    ),
    Style(
        "Invoice|Invoice #|Date|PO number|Sold to|Ln|Item|Quantity|Rate|Line total"
        "|Subtotal|Sales tax|Invoice total",
        *("{} Industries, Inc.", "%b %d, %Y", "${}", "0.0725", False),
    ),
    Style(
        "Rechnung|Rechnungsnummer|Rechnungsdatum|Bestellnummer|Rechnungsempfänger|Pos.|Bezeichnung"
        "|Menge|Einzelpreis|Betrag|Nettobetrag|MwSt. 19%|Gesamtbetrag",
        *("{} Handel GmbH", "%d.%m.%Y", "{} €", "0.19", False),
    ),
    Style(
        "TAX INVOICE|Number|Issued|Reference|Customer|No.|Details|Units|Price|Value"
        "|Net total|VAT|Total due",
        *("{} Services Limited", "%Y-%m-%d", "EUR {}", "0.23", True),
    ),
    Style(
        "电子发票（普通发票）|发票号码|开票日期|订单号|购买方名称|序号|项目名称|数量|单价|金额"
        "|合计金额|合计税额|价税合计",
        *("{}贸易有限公司", "%Y年%m月%d日", "￥{}", "0.13", True, "STSong-Light"),
    ),
)
SYLLABLES = ("Ar", "Bel", "Cor", "Dun", "El", "Fal", "Gor", "Hal", "Ink", "Jor", "Kel", "Lum")
ENDINGS = ("wick", "ford", "mere", "ston", "dale", "bury", "holt", "combe")
GOODS = ("Steel bracket", "Copy paper", "Cable reel", "Safety gloves", "Filter set", "Floor paint")
CHINESE_GOODS = ("*金属制品*支架", "*纸制品*复印纸", "*电线电缆*电缆", "*劳保用品*手套")
TERMS = (
    "Payment is due within thirty days. Please quote the invoice number with your payment.",
    "Goods remain our property until they are paid for in full. Report damage within a week.",
)


def _company(chance: random.Random, style: Style) -> str:
    if style.form.isascii():
        return style.form.format(
            "".join(chance.sample(SYLLABLES, 2)).title() + chance.choice(ENDINGS)
        )
    city = chance.choice(("上海", "杭州", "成都", "武汉"))
    return style.form.format(city + "".join(chance.sample("青禾远岚恒瑞屿帆启衡澄川", 3)))


def _figure(amount: Decimal, style: Style) -> str:
    text = f"{amount:,.2f}"
    return text.translate(str.maketrans(",.", ".,")) if style.money.endswith("€") else text


def write(path: Path, seed: int) -> dict[str, str]:
    chance = random.Random(seed)
    style = STYLES[seed % len(STYLES)]
    title, *labels = style.labels.split("|")
    canvas = Canvas(str(path), invariant=True)

    def put(x: float, y: float, text: str, size: float = 9, *, right: bool = False) -> None:
        canvas.setFont(style.font, size)
        (canvas.drawRightString if right else canvas.drawString)(x, TOP - y, text)

    seller, buyer = _company(chance, style), _company(chance, style)
    number, day = f"{2_600_000 + seed * 7}", date(2026, 1, 1) + timedelta(chance.randrange(300))
    put(40, 60, seller, 15)
    put(555, 60, title, 15, right=True)
    put(40, 76, f"{chance.randrange(1, 200)} {chance.choice(SYLLABLES)}ton Road")
    put(40, 88, f"Tel. 01632 96{chance.randrange(1000, 9999)}")
    heading = (number, day.strftime(style.day), f"PO-{chance.randrange(10**5, 10**6)}")
    for row, (label, value) in enumerate(zip(labels, heading, strict=False)):
        put(360, 120 + 14 * row, f"{label}:")
        put(555, 120 + 14 * row, value, right=True)
    put(40, 120, f"{labels[3]}:")
    put(40, 134, buyer)
    put(40, 148, f"{chance.randrange(1, 200)} {chance.choice(SYLLABLES)}ley Street")

    rows, net = [labels[4:9]], Decimal(0)
    for line in range(chance.randrange(3, 22)):
        count, price = chance.randrange(1, 40), Decimal(chance.randrange(100, 30000)) * CENT
        goods = chance.choice(GOODS if style.form.isascii() else CHINESE_GOODS)
        figures = (str(count), _figure(price, style), _figure(count * price, style))
        rows.append(
            [str(line + 1), f"{goods} {chance.choice('ABCD')}{chance.randrange(99)}", *figures]
        )
        net += count * price
    for index, cells in enumerate(rows):
        for column, text in enumerate(cells):
            x = EDGES[column + 1] - 4 if column > 1 else EDGES[column] + 4
            put(x, 202 + 17 * index, text, right=column > 1)
    lines = [TOP - 190 - 17 * index for index in range(len(rows) + 1)]
    if style.ruled:
        canvas.grid(EDGES, lines)
    for y in () if style.ruled else (lines[1], lines[-1]):
        canvas.line(EDGES[0], y, EDGES[-1], y)

    tax = (net * Decimal(style.tax)).quantize(CENT)
    foot = TOP - lines[-1] + 24
    for row, (label, amount) in enumerate(zip(labels[9:], (net, tax, net + tax), strict=True)):
        put(380, foot + 15 * row, label)
        put(551, foot + 15 * row, style.money.format(_figure(amount, style)), right=True)
    for row, text in enumerate(TERMS):
        put(40, 770 + 12 * row, text, 8)
    canvas.save()
    names = ("invoice_number", "issue_date", "seller_name", "buyer_name", "total_amount")
    return dict(zip(names, map(str, (number, day, seller, buyer, net + tax)), strict=True))


def make(folder: Path, count: int) -> None:
    """The invoices go in FOLDER/inbox, and their labels in FOLDER/truth.jsonl."""
    registerFont(UnicodeCIDFont("STSong-Light"))
    (folder / "inbox").mkdir(parents=True, exist_ok=True)
    with (folder / "truth.jsonl").open("w", encoding="utf-8") as truth:
        for seed in range(count):
            file = f"inbox/{seed:05}.pdf"
            print(json.dumps({"file": file, "fields": write(folder / file, seed)}), file=truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    make(options.folder, options.count)
