from hypothesis import given
from hypothesis import strategies as st

from sheaf.documents.model import Document, RawPage, Rule, Word
from sheaf.documents.output.as_json import to_json
from sheaf.documents.output.as_markdown import to_markdown
from sheaf.documents.structure.across import link_pages
from sheaf.documents.structure.page import structure
from sheaf.documents.structure.tolerances import Tolerances
from tests.documents.structure.typeset import drawn


def lines(draw):
    return [line.text for line in drawn(draw).pages[0].lines]


def test_a_sidebar_is_not_interleaved_with_the_work_history():
    side = ["Contact", "Leeds", "Skills", "Python", "Welding"]
    main = ["Work history", "Acme Ltd, senior fitter", "Built the line", "Bolt plc", "Ran the shop"]

    def draw(pen):
        for index in range(5):  # Drawn across, as a scan is read.
            pen.text(40, 100 + 19 * index, side[index])
            pen.text(200, 94 + 15 * index, main[index])

    assert lines(draw) == side + main


def test_columns_of_prose_are_read_one_after_the_other_under_their_title():
    left = [f"the left column has {n} lines of plain running text" for n in range(5)]
    right = [f"the right column has {n} lines of plain running text" for n in range(5)]
    title = "A title that runs across both of the columns of this page"

    def draw(pen):
        pen.text(50, 70, title, 16)
        pen.rows([50, 310], 100, list(zip(left, right, strict=True)), 12)

    page = drawn(draw).pages[0]
    assert [line.text for line in page.lines] == [title, *left, *right]
    assert [block.kind for block in page.blocks] == ["heading", "paragraph", "paragraph"]


def test_a_label_is_followed_by_its_value_even_if_all_labels_were_drawn_first():
    def draw(pen):
        pen.rows([50], 100, [["Payer:"], ["Payee:"], ["Purpose:"]])
        pen.rows([150], 100, [["Acme Ltd"], ["Bolt plc"], ["Rent"]])

    assert lines(draw) == ["Payer:", "Acme Ltd", "Payee:", "Bolt plc", "Purpose:", "Rent"]


def test_a_spread_chinese_label_is_one_line():
    assert lines(lambda pen: pen.rows([50, 90, 160], 100, [["名", "称：", "甲公司"]])) == [
        "名称：",
        "甲公司",
    ]


def test_a_line_never_crosses_a_border():
    def draw(pen):
        pen.grid([50, 92, 140], [86, 106, 126])
        pen.rows([-91, 93], 100, [["Qty", "Unit"], ["12", "EA"]], 20)

    assert lines(draw) == ["Qty", "Unit", "12", "EA"]


def test_a_subscript_drawn_later_stays_with_its_word():
    def draw(pen):
        pen.rows([50, 72], 100, [["CO", "levels rose"]])
        pen.text(65, 104, "2", 6)

    assert lines(draw) == ["CO2 levels rose"]


def test_headings_paragraphs_and_nested_lists_are_told_apart():
    def draw(pen):
        pen.text(50, 60, "Terms", 18)
        pen.text(50, 90, "Delivery", font="Helvetica-Bold")
        pen.rows(
            [50],
            106,
            [["Goods leave the warehouse within three working days of"], ["The order."]],
            12,
        )
        pen.text(50, 140, "A second paragraph follows a gap.")
        pen.rows([50, 65], 160, [["1.", "By road"]])
        pen.rows([75, 92], 174, [["(a)", "On pallets"]])

    page = drawn(draw).pages[0]
    assert [(b.kind, b.level, b.stop - b.start) for b in page.blocks] == [
        ("heading", 1, 1),
        ("heading", 3, 1),
        ("paragraph", 0, 2),
        ("paragraph", 0, 1),
        ("list_item", 1, 1),
        ("list_item", 2, 1),
    ]


def test_tolerances_can_be_changed():
    raw = RawPage(
        1, 200, 100, "text", (Word("Net", 10, 10, 26, 20, 10), Word("30", 46, 10, 57, 20, 10))
    )
    assert len(structure(raw).lines) == 2
    assert [line.text for line in structure(raw, Tolerances(line_gap=3)).lines] == ["Net 30"]


TEXTS = [
    "Total",
    "of the",
    "12",
    "1,040.50",
    "2026",
    "合",
    "计",
    "名称：",
    "•",
    "$",
    "-",
    "1.",
    "Table 1",
]
XS = st.sampled_from([10, 14, 40, 60, 100, 104, 150, 200, 260])
YS = st.sampled_from([10, 16, 22, 34, 46, 58, 70, 90, 110, 170])
WORDS = st.builds(
    lambda text, x, y, size: Word(text, x, y, x + size * len(text) / 2, y + size, size),
    st.sampled_from(TEXTS),
    XS,
    YS,
    st.sampled_from([10, 10, 10, 6, 14]),
)
RULES = st.one_of(
    st.builds(lambda a, b, y: Rule(min(a, b) - 2, y - 1, max(a, b), y - 1), XS, XS, YS),
    st.builds(lambda x, a, b: Rule(x - 2, min(a, b) - 1, x - 2, max(a, b)), XS, YS, YS),
)
PAGES = st.tuples(st.lists(WORDS, min_size=12, max_size=60), st.lists(RULES, max_size=20))


def check_page(raw, page):
    def characters(words):
        return sorted("".join(word.text for word in words))

    assert characters(word for line in page.lines for word in line.words) == characters(raw.words)
    spanned = [index for block in page.blocks for index in range(block.start, block.stop)]
    assert spanned == list(range(len(page.lines)))
    for block in (block for block in page.blocks if block.kind == "table"):
        cells = page.tables[block.table].cells
        assert sorted(i for cell in cells for i in cell.lines) == list(
            range(block.start, block.stop)
        )
        places = [
            (cell.row + r, cell.col + c)
            for cell in cells
            for r in range(cell.rowspan)
            for c in range(cell.colspan)
        ]
        rows, cols = (max(axis) + 1 for axis in zip(*places, strict=True))
        assert len(places) == len(set(places)) == rows * cols


@given(st.lists(PAGES, min_size=2, max_size=2))
def test_any_page_keeps_all_its_text_once_and_its_cells_tile_their_grid(contents):
    raws = [RawPage(n, 300, 200, "text", (*w,), (*r,)) for n, (w, r) in enumerate(contents, 1)]
    pages = link_pages(map(structure, raws))
    for raw, page in zip(raws, pages, strict=True):
        check_page(raw, page)
    assert to_json(Document("pdf", pages), "any.pdf") and to_markdown(Document("pdf", pages))


def test_a_mark_on_a_mark_is_read_once():
    words = (
        Word("n", 29, 8, 31, 12, 4),
        Word("x", 10, 10, 24, 24, 14),
        Word("of", 90, 60, 99, 70, 10),
    )
    words += Word("2", 24, 8, 29, 16, 8), Word("to", 10, 60, 19, 70, 10)
    page = structure(RawPage(1, 200, 100, "text", words))
    assert page.lines[0].text == "x2n"
    assert len(page.lines) == 3
