import pytest

from sheaf.documents.read import read_document
from sheaf.documents.render import page_image
from tests.documents.making import qr_code, saved, zipped

PARTS = {
    "OFD.xml": "<DocBody><DocRoot>Doc_0/Document.xml</DocRoot></DocBody>",
    "Doc_0/Document.xml": """<CommonData><PageArea><PhysicalBox>0 0 210 140</PhysicalBox></PageArea>
        <DocumentRes>Res.xml</DocumentRes><TemplatePage ID="9" BaseLoc="Form.xml"/></CommonData>
        <Pages><Page ID="1" BaseLoc="/Doc_0/Page.xml"/></Pages>
        <CustomTags>Tags.xml</CustomTags><Attachments>Files.xml</Attachments>""",
    "Doc_0/Res.xml": '<MultiMedia ID="5"><MediaFile>qr.png</MediaFile></MultiMedia>',
    "Doc_0/Form.xml": """<Content><Layer><TextObject Boundary="50.8 25.4 40 5" Size="4">
        <TextCode X="0" Y="4" DeltaX="g 2 4">名称：</TextCode></TextObject>
        <PathObject Boundary="25.4 50.8 100 1"><AbbreviatedData>M 0 0 L 127 0</AbbreviatedData>
        </PathObject></Layer></Content>""",
    "Doc_0/Page.xml": """<Template TemplateID="9"/><Content><Layer>
        <TextObject ID="7" Boundary="76.2 25.4 60 5" Size="4">
        <TextCode X="0" Y="4" DeltaX="g 4 4 2">云栖𠮷公1100</TextCode></TextObject>
        <ImageObject ResourceID="5" Boundary="5 5 20 20" CTM="20 0 0 20 0 0"/></Layer></Content>""",
    "Doc_0/Tags.xml": "<CustomTag><FileLoc>Tag.xml</FileLoc></CustomTag>",
    "Doc_0/Tag.xml": '<Buyer><BuyerName><ObjectRef PageRef="1">7</ObjectRef></BuyerName></Buyer>',
    "Doc_0/Files.xml": "<Attachment><FileLoc>original_invoice.xml</FileLoc></Attachment>",
    "Doc_0/original_invoice.xml": "",
}
INVOICE = zipped(
    {name: f'<Root xmlns="http://www.ofdspec.org/2016">{xml}</Root>' for name, xml in PARTS.items()}
    | {"Doc_0/qr.png": saved(qr_code("01,32,,26312000000123456789"))}
)


def test_the_template_and_the_page_give_text_and_rules_in_points():
    (page,) = read_document(INVOICE, "a.ofd").pages
    words = [(word.text, round(word.x0)) for line in page.lines for word in line.words]
    assert words == [("名称：", 144), ("云栖𠮷公1100", 216)]
    assert (page.rules[0].x0, page.rules[0].top, page.rules[0].x1) == pytest.approx(
        (72, 144, 432), abs=0.1
    )


def test_tags_codes_and_attachments_come_along():
    document = read_document(INVOICE, "invoice.zip")
    (entry,) = document.entries
    assert (entry.name, entry.value, entry.page) == ("Buyer/BuyerName", "云栖𠮷公1100", 1)
    assert entry.box == pytest.approx(document.pages[0].lines[-1].box, abs=0.5)
    assert [code.text for code in document.codes] == ["01,32,,26312000000123456789"]
    assert [each.name for each in document.attachments] == ["original_invoice.xml"]


def test_the_page_is_drawn():
    (page,) = read_document(INVOICE, "a.ofd").pages
    image = page_image(INVOICE, "a.ofd", page, 2).convert("L")
    assert image.size == (1191, 794)
    assert image.getpixel((400, 288)) < 128
