import io

import docx
import openpyxl
import pytest
from docx.shared import Pt, RGBColor

from sheaf.documents import convert
from sheaf.documents.read import read_document
from sheaf.documents.render import page_image
from sheaf.errors import SheafError
from tests.documents.making import PROSE, pdf, picture, prose, saved, warnings, zipped
from tests.support import missing

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)


def from_xml(body, **parts):
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    files = {f"word/{n}.xml": f"<w:{n} {NAMESPACES}>{xml}</w:{n}>" for n, xml in parts.items()}
    return read_document(zipped(files), "a.docx")


def as_bytes(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def text_box(x, y, *texts):
    content = f"<w:txbxContent>{''.join(f'<w:p>{run(t)}</w:p>' for t in texts)}</w:txbxContent>"
    offsets = "".join(
        f'<wp:position{side} relativeFrom="page"><wp:posOffset>{at * 12700}</wp:posOffset>'
        f"</wp:position{side}>"
        for side, at in (("H", x), ("V", y))
    )
    return (
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing><wp:anchor>{offsets}"
        f'<wp:extent cx="1905000"/>{content}</wp:anchor></w:drawing></mc:Choice>'
        f"<mc:Fallback><w:pict>{content}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )


def test_headings_lists_headers_and_footers_are_marked():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "No. 48213"
    document.sections[0].footer.paragraphs[0].text = "Alder Ltd"
    document.add_heading("Terms", 2)
    document.add_paragraph("Pay soon", "List Number")
    document.add_paragraph("Keep quiet", "List Number")
    (page,) = read_document(as_bytes(document), "a.docx").pages
    assert [(block.kind, block.level, page.block_text(block)) for block in page.blocks] == [
        ("header", 0, "No. 48213"),
        ("heading", 2, "Terms"),
        ("list_item", 1, "1. Pay soon"),
        ("list_item", 1, "2. Keep quiet"),
        ("footer", 0, "Alder Ltd"),
    ]


def test_tracked_changes_give_the_final_text_and_a_warning():
    document = from_xml(
        f"<w:p>{run('Total ')}<w:del><w:r><w:delText>100</w:delText></w:r></w:del>"
        f"<w:ins>{run('200')}</w:ins><w:moveFrom>{run(' moved')}</w:moveFrom></w:p>"
    )
    assert (document.text, warnings(document)) == ("Total 200", ["document.revisions"])


def test_text_boxes_are_read_once_and_a_sidebar_is_not_interleaved():
    boxes = [
        text_box(300, 100, "Work", "Alder 2020"),
        text_box(30, 160, "Skills", "Python"),
        text_box(300, 150, "Study", "Leeds 2016"),
        text_box(30, 100, "Contact", "555 0191"),
    ]
    assert from_xml(f"<w:p>{''.join(boxes)}</w:p>").text.splitlines() == [
        "Contact", "555 0191", "Skills", "Python", "Work", "Alder 2020", "Study", "Leeds 2016",
    ]  # fmt: skip


def test_content_controls_give_their_value_but_not_their_prompt():
    def control(settings, text):
        return (
            f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"
        )

    filled = control('<w:alias w:val="Buyer"/>', "Alder")
    document = from_xml(f"<w:p>{run('To ')}{filled}{control('<w:showingPlcHdr/>', 'Click')}</w:p>")
    assert document.text == "To Alder"
    assert [(entry.name, entry.value) for entry in document.entries] == [("Buyer", "Alder")]


def test_automatic_numbering_counts_levels_in_their_own_formats():
    levels = [("chineseCounting", "第%1条"), ("lowerRoman", "(%2)")]
    definitions = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (format, text) in enumerate(levels)
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{definitions}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
        f"{run('x')}</w:p>"
        for depth in (0, 1, 1, 0, 1)
    )
    lines = from_xml(body, numbering=numbering).text.splitlines()
    assert lines == ["第一条 x", "(i) x", "(ii) x", "第二条 x", "(i) x"]


def test_merged_cells_keep_their_spans_and_values_lie_beside_their_labels():
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Buyer"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Alder"
    table.cell(2, 0).text, table.cell(2, 1).text = "Total", "226.00"
    (page,) = read_document(as_bytes(document), "a.docx").pages
    cells = {cell.text: cell for cell in page.tables[0].cells}
    assert (cells["Buyer"].rowspan, cells["Alder"].colspan, cells["226.00"].row) == (2, 2, 2)
    label, value = (page.lines[cells[text].lines[0]].box for text in ("Total", "226.00"))
    assert label.top == value.top
    assert label.x1 < value.x0


def coloured(colour):
    return f'<w:p><w:r><w:rPr><w:color w:val="{colour}"/></w:rPr><w:t>Secret</w:t></w:r></w:p>'


def in_cell(fill, colour):
    shading = f'<w:tcPr><w:shd w:val="clear" w:fill="{fill}"/></w:tcPr>'
    return f"<w:tbl><w:tr><w:tc>{shading}{coloured(colour)}</w:tc></w:tr></w:tbl>"


def in_shape(fill, content="", behind=0):
    box = f"<w:txbxContent>{content}</w:txbxContent>" if content else ""
    shape = f"<wp:wsp><wp:spPr>{fill}</wp:spPr>{box}</wp:wsp>"
    return f'<w:p><w:r><wp:anchor behindDoc="{behind}">{shape}</wp:anchor></w:r></w:p>'


WHITE = coloured("FFFFFF")
NO_FILL = "<wp:noFill/>"
NAVY = '<wp:solidFill><wp:srgbClr val="102050"/></wp:solidFill>'


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        (in_cell("F8F8F8", "FFFFFF"), False),
        (in_cell("102050", "102050"), False),
        (in_cell("102050", "FFFFFF"), True),
        (in_shape(NO_FILL, WHITE), False),
        (in_shape('<wp:solidFill><wp:schemeClr val="lt1"/></wp:solidFill>', WHITE), False),
        (in_shape(NO_FILL, behind=1) + WHITE, False),
        (in_shape(NAVY, WHITE), True),
        (in_shape(NAVY) + in_shape(NO_FILL, WHITE), True),
        (in_shape(NAVY, behind=1) + WHITE, True),
    ],
)
def test_text_is_left_out_only_if_it_has_the_colour_of_its_ground(body, seen):
    found = from_xml(f"<w:p>{run('Clerk')}</w:p>{body}")
    assert ("Secret" in found.text, not warnings(found)) == (seen, seen)


def test_hidden_white_and_tiny_runs_are_left_out():
    document = docx.Document()
    paragraph = document.add_paragraph("Clerk")
    paragraph.add_run(" hidden").font.hidden = True
    paragraph.add_run(" white").font.color.rgb = RGBColor(255, 255, 255)
    paragraph.add_run(" tiny").font.size = Pt(1)
    found = read_document(as_bytes(document), "a.docx")
    assert (found.text, warnings(found)) == ("Clerk", ["document.hidden_text"])


def test_a_scan_pasted_into_word_is_read_and_drawn():
    document = docx.Document()
    document.add_picture(io.BytesIO(saved(picture(pdf(prose)))), width=Pt(400))
    data = as_bytes(document)
    found = read_document(data, "a.docx")
    assert found.text.splitlines() == PROSE
    assert page_image(data, "a.docx", found.pages[0], 1).convert("L").getextrema()[0] < 128


RTF = rb"{\rtf1\ansi Total 226.00\par}"


def test_old_formats_go_through_libreoffice():
    if convert.find_libreoffice() is None:
        missing("LibreOffice is not installed")
    assert read_document(convert.convert(RTF, "a.rtf", "doc"), "a.wps").text == "Total 226.00"


@pytest.mark.parametrize("format", ["xls", "ods"])
def test_older_and_open_workbooks_are_read(format):
    if convert.find_libreoffice() is None:
        missing("LibreOffice is not installed")
    workbook = openpyxl.Workbook()
    workbook.active.append(["Total", 226.5])
    data = convert.convert(as_bytes(workbook), "a.xlsx", format)
    assert read_document(data, "a").text == "Total\n226.5"


def test_without_libreoffice_the_message_says_what_to_do(monkeypatch):
    monkeypatch.setattr(convert, "find_libreoffice", lambda: None)
    with pytest.raises(SheafError, match="Install LibreOffice"):
        read_document(RTF, "a.doc")
