import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheaf.documents.read import read_document
from sheaf.documents.render import page_image
from sheaf.errors import SheafError
from tests.documents.making import warnings


def grid(document):
    rows = {}
    for page in document.pages:
        for index, table in enumerate(page.tables):
            for cell in table.cells:
                rows.setdefault((page.number, index, cell.row), []).append(cell.text)
    return list(rows.values())


def read_sheet(rows, prepare=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    prepare(workbook.active)
    workbook.save(file := io.BytesIO())
    return read_document(file.getvalue(), "a.xlsx")


def test_a_sheets_table_is_set_apart_from_its_title_and_labels():
    document = read_sheet(
        [
            ["入库单"],
            ["单号：", "RK-001", "日期：", date(2026, 3, 4)],
            [],
            ["编码", "名称", "数量", "单价"],
            ["00123", "螺栓", 12, 0.1 + 0.2],
            ["合计", None, 12],
            ["制单人：赵婷"],
        ],
        lambda sheet: sheet.merge_cells("A6:B6"),
    )
    assert grid(document) == [
        ["编码", "名称", "数量", "单价"],
        ["00123", "螺栓", "12", "0.3"],
        ["合计", "12", ""],
    ]
    assert document.text.splitlines()[:5] == ["入库单", "单号：", "RK-001", "日期：", "2026-03-04"]
    assert document.pages[0].tables[0].cells[8].colspan == 2


def test_hidden_sheets_and_formulas_without_results_are_reported():
    def prepare(sheet):
        hidden = sheet.parent.create_sheet()
        hidden.append(["secret"])
        hidden.sheet_state = "hidden"

    document = read_sheet([["Total", "=1+1"]], prepare)
    assert document.text == "Total"
    assert set(warnings(document)) == {"document.hidden_text", "document.uncalculated"}


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_memory():
    with pytest.raises(SheafError, match="cells"):
        read_sheet([["a"]], lambda sheet: sheet.cell(1_000_000, 16_000, "b"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_gives_the_same_table_however_it_was_saved(encoding, delimiter):
    text = "三月入库单\r\n\r\n存货名称|数量|备注\r\n"
    text += '复印纸|"1,200"|"第一行\n第二行"\r\n螺栓|3|\r\n||\r\n'
    document = read_document(text.replace("|", delimiter).encode(encoding), "a.csv")
    assert grid(document) == [
        ["存货名称", "数量", "备注"],
        ["复印纸", "1,200", "第一行\n第二行"],
        ["螺栓", "3", ""],
    ]


def test_a_long_table_continues_over_pages_and_loses_no_row():
    rows = [["name", "n"], *([f"item{n}", str(n)] for n in range(400))]
    document = read_document("\n".join(map(",".join, rows)).encode(), "a.csv")
    assert grid(document) == rows
    assert [page.tables[0].continues for page in document.pages] == [False, True, True]


def test_html_gives_its_visible_text_and_spans():
    html = """<html><head><title>x</title><style>.gone{display:none}</style></head><body>
    <h1>Invoice</h1><p>No. <b>48</b>213 <span class="gone">secret</span><script>a()</script>
    <ol start="3"><li>Pay<li>Sign</ol>
    <table><tr><th rowspan=2>Item<th colspan=2>Price<tr><th>Net<th>Tax
    <tr><td>Ink<td>5<td>1</table>"""
    document = read_document(html.encode(), "export.xls")
    assert document.text.splitlines()[:4] == ["Invoice", "No. 48213", "3. Pay", "4. Sign"]
    (table,) = document.pages[0].tables
    assert [(c.text, c.row, c.col) for c in table.cells][2:4] == [("Net", 1, 1), ("Tax", 1, 2)]
    assert (table.header_rows, warnings(document)) == (2, ["document.hidden_text"])


def test_markdown_gives_headings_and_tables():
    document = read_document(b"# Order\n\n| a | b |\n|---|---|\n| 1 \\| 2 | **3** |\n", "a.md")
    assert document.pages[0].blocks[0].kind == "heading"
    assert grid(document) == [["a", "b"], ["1 | 2", "3"]]


def test_an_xml_invoice_is_an_outline_and_its_own_attachment():
    xml = "<?xml version='1.0' encoding='GBK'?>"
    xml += "<EInvoice><Seller><Name>云栖</Name></Seller></EInvoice>"
    document = read_document(xml.encode("gbk"), "a.xml")
    assert document.text.splitlines() == ["EInvoice", "Seller", "Name:", "云栖"]
    assert document.attachments[0].data == xml.encode("gbk")


def test_xml_entities_cannot_pull_in_a_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("sesame")
    xml = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY x SYSTEM "{secret.as_uri()}">]><a>b&x;</a>'
    assert read_document(xml.encode(), "a.xml").text == "a:\nb"


@given(st.text("ab 12.\t\n，。合同甲方", min_size=1, max_size=400))
def test_layout_keeps_every_character_in_order_and_evidence_finds_it(text):
    document = read_document(f"x{text}".encode("utf-8-sig"), "a.txt")
    assert "".join(document.text.split()) == "".join(f"x{text}".split())
    for page in document.pages:
        for index, line in enumerate(page.lines):
            cited = page.evidence(index, 0, len(line.text))
            assert page.block_text(page.blocks[cited.block])[slice(*cited.span)] == line.text
            assert 0 <= line.box.x0 < line.box.x1 <= page.width


def test_wrapping_never_cuts_a_chinese_name():
    document = read_document(
        ("双方经协商一致，由杭州云栖电子科技有限公司供货，" * 9).encode(), "a.txt"
    )
    assert len(document.pages[0].lines) > 1
    assert document.text.count("杭州云栖电子科技有限公司") == 9


def test_a_flow_page_is_drawn_where_its_lines_are():
    data = b"Total\t226.00"
    (page,) = read_document(data, "a.txt").pages
    image = page_image(data, "a.txt", page, 1).convert("L").point(lambda tone: 255 * (tone < 200))
    x0, _, x1, _ = image.getbbox()
    assert (x0, x1) == pytest.approx((page.lines[0].box.x0, page.lines[1].box.x1), abs=2)


def test_a_sheet_keeps_its_leading_zeros_and_percentages():
    import io

    import openpyxl

    book, data = openpyxl.Workbook(), io.BytesIO()
    for place, value, shown in (("C2", 4512, "000000"), ("D2", 0.13, "0%"), ("E2", 7, "0.00")):
        book.active[place] = value
        book.active[place].number_format = shown
    book.save(data)
    assert read_document(data.getvalue(), "a.xlsx").text.split() == ["004512", "13%", "7"]
