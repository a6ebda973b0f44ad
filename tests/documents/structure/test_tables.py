import pytest
from reportlab.lib.pagesizes import A4

from sheaf.documents.read import read_document
from tests.documents.structure.typeset import RULINGS, drawn, sample, texts

HEADER = ["Item", "Qty", "Price", "Amount"]
ITEMS = [
    ["Copy paper", "12", "4.50", "54.00"],
    ["Toner", "1", "80.00", "80.00"],
    ["Desk lamp", "2", "15.25", "30.50"],
]
XS = [60, -330, -410, -500]


def only_table(draw):
    (table,) = drawn(draw).pages[0].tables
    return table


@pytest.mark.parametrize("ruling", RULINGS)
def test_typeset_tables_come_out_cell_for_cell(ruling):
    exact = 0
    for seed in range(1000, 1010):
        made = sample(seed, ruling)
        (table,) = read_document(made.pdf, "sample.pdf").pages[0].tables
        cells = [(c.row, c.col, " ".join(c.text.split())) for c in table.cells if c.text]
        exact += cells == [(row, col, text) for row, col, _, _, text in made.cells]
    assert exact >= 9


def test_merged_cells_keep_their_spans():
    def draw(pen):
        pen.grid([50, 350], [100, 140, 160, 180])
        pen.line(150, 100, 150, 180)
        pen.line(250, 120, 250, 180)
        pen.line(150, 120, 350, 120)
        pen.text(55, 124, "Region")
        pen.text(235, 114, "Sales")
        pen.rows(
            [55, 155, 255],
            134,
            [["", "2025", "2026"], ["North", "1", "2"], ["South", "3", "4"]],
            20,
        )

    table = only_table(draw)
    merged = [(c.text, c.rowspan, c.colspan) for c in table.cells if c.rowspan * c.colspan > 1]
    assert merged == [("Region", 2, 1), ("Sales", 1, 2)]
    assert table.header_rows == 2


def test_a_three_line_description_with_centred_figures_is_one_row():
    def draw(pen):
        pen.rows(XS, 100, [HEADER, ITEMS[0]], 20)
        pen.rows(
            XS, 140, [["Hydraulic hose assembly"], ["Swivel fittings", "3", "9.00", "27.00"]], 12
        )
        pen.rows(XS, 164, [["Pressure tested"], ITEMS[1], ITEMS[2]], 20)

    rows = texts(only_table(draw))
    assert rows[2] == [
        "Hydraulic hose assembly Swivel fittings Pressure tested",
        "3",
        "9.00",
        "27.00",
    ]
    assert rows[:2] + rows[3:] == [HEADER, *ITEMS]


def test_a_form_ruled_only_by_column_has_a_row_for_each_item():
    def draw(pen):
        pen.grid([50, 280, 340, 420, 510], [86, 105, 260])
        pen.rows(XS, 100, [HEADER, ITEMS[0], ["for laser printers"], *ITEMS[1:]])

    assert [row[0] for row in texts(only_table(draw))] == [
        "Item",
        "Copy paper for laser printers",
        "Toner",
        "Desk lamp",
    ]


def test_a_form_ruled_only_by_section_gives_its_items_as_a_table():
    items = [
        ["项目名称", "单位", "数量", "金额"],
        ["*电线电缆*铜芯聚氯乙", "米", "59", "522.12"],
        ["烯绝缘软电缆"],
        ["*纸制品*复印纸", "", "97", "11245.13"],
    ]

    def draw(pen):
        pen.grid([40, 550], [60, 120, 240, 270])
        for x in (62, 300, 322):
            pen.line(x, 60, x, 120)
        pen.rows([46, 306], 78, ["购销", "买售", "方方"], 14)
        pen.rows([68, 328], 92, [["名称：甲公司", "名称：乙公司"]])
        pen.rows([44, 240, -380, -520], 134, items, 12)
        pen.rows([60, 110, -520], 232, [["合", "计", "11767.25"]])

    parties, table = drawn(draw).pages[0].tables
    assert texts(parties) == [["购买方", "名称：甲公司", "销售方", "名称：乙公司"]]
    assert texts(table)[1:] == [
        ["*电线电缆*铜芯聚氯乙 烯绝缘软电缆", "米", "59", "522.12"],
        ["*纸制品*复印纸", "", "97", "11245.13"],
        ["合计", "", "", "11767.25"],
    ]


def test_a_boxed_header_joins_the_plain_rows_under_it():
    def draw(pen):
        pen.grid([50, 280, 340, 420, 510], [86, 105])
        pen.rows(XS, 100, [HEADER, *ITEMS], 18)

    assert texts(only_table(draw)) == [HEADER, *ITEMS]


def test_headings_outside_the_frame_belong_to_the_table():
    def draw(pen):
        pen.grid([280, 340, 420, 510], [106, 126, 146, 166])
        pen.rows([190, *XS[1:]], 100, [HEADER, *ITEMS], 20)

    assert texts(only_table(draw)) == [HEADER, *ITEMS]


def test_white_gaps_between_shaded_cells_are_borders():
    rows = [
        ["Term", "Meaning", "Owner"],
        ["Net", "Before tax", "Sales"],
        ["Gross", "With tax", "Tax"],
    ]

    def draw(pen):
        pen.canvas.setFillGray(0.8)
        for x in (50, 152, 254):
            for y in (100, 132, 164):
                pen.canvas.rect(x, A4[1] - y - 30, 100, 30, stroke=0, fill=1)
        pen.canvas.setFillGray(0)
        pen.rows([55, 157, 259], 118, rows, 32)

    assert texts(only_table(draw)) == rows


def test_a_title_and_notes_inside_the_frame_are_not_rows():
    def draw(pen):
        pen.grid([50, 510], [66, 86, 106, 126, 146, 166, 186])
        for x in (280, 340, 420):
            pen.line(x, 86, x, 166)
        pen.rows(XS, 80, [["Table 3. Supplies"], HEADER, *ITEMS, ["Source: the stores"]], 20)

    page = drawn(draw).pages[0]
    assert texts(page.tables[0]) == [HEADER, *ITEMS]
    assert [block.kind for block in page.blocks] == ["paragraph", "table", "paragraph"]


def test_an_amount_broken_over_lines_is_one_amount():
    def draw(pen):
        pen.grid([50, 130, 190], [86, 106, 140])
        pen.rows([55, 135], 100, [["项目", "金额"]])
        pen.rows([55, 135], 120, [["其他应收款坏账", "12,345,678"], ["准备", ".90"]], 12)

    assert texts(only_table(draw))[1:] == [["其他应收款坏账 准备", "12,345,678.90"]]


def test_leaders_and_typed_rules_are_not_cell_text():
    typed = [
        "Share            Low   High",
        "---------------------------",
        "Wheat ........ 1,040  1,120",
        "Rye..........    960  1,200",
        "Oats .........    80     96",
    ]
    table = only_table(
        lambda pen: pen.rows([60], 100, [[line] for line in typed], 12, font="Courier")
    )
    assert texts(table) == [
        ["Share", "Low", "High"],
        ["Wheat", "1,040", "1,120"],
        ["Rye", "960", "1,200"],
        ["Oats", "80", "96"],
    ]


def test_tables_one_under_another_stay_apart():
    other = [
        ["Tax", "Rate", "Base", "Due"],
        ["State", "5", "164.50", "8.23"],
        ["City", "1", "164.50", "1.65"],
    ]

    def draw(pen):
        pen.rows(XS, 100, [HEADER, *ITEMS])
        pen.rows(XS, 178, other)

    assert [texts(table) for table in drawn(draw).pages[0].tables] == [[HEADER, *ITEMS], other]


def test_items_go_on_past_a_long_remark():
    remark = [
        "Delivered to the loading dock and signed for by the night porter on the second of May"
    ]

    def draw(pen):
        pen.rows(XS, 100, [HEADER, *ITEMS[:2], remark, remark, remark])
        pen.rows(XS, 240, ITEMS[2:])

    assert [row[-1] for row in texts(only_table(draw)) if len(row) == 4] == [
        row[-1] for row in (HEADER, *ITEMS)
    ]


def bar_chart(pen):
    pen.grid([100, 400], [100, 150, 200, 250, 300])
    pen.rows([-95], 103, [["80"], ["60"], ["40"], ["20"], ["0"]], 50)
    for x in (120, 220, 320):
        pen.grid([x, x + 60], [150, 200, 300])
        pen.rows([x + 20], 180, [["20"], ["40"]], 90)


def bars_with_values(pen):
    for index, name in enumerate(["Austria", "Belgium", "Cyprus", "Denmark", "Estonia", "Finland"]):
        pen.rows([60, 300 - 9 * index], 100 + 16 * index, [[name, f"{60 - 3 * index}.5"]])


def numbered_list(pen):
    pen.rows([60, 90], 100, [[f"{n}.", "Keep the receipt"] for n in range(1, 8)])


def contents(pen):
    pen.rows(
        [60, -400], 100, [[f"Chapter {name}", str(3 + 4 * n)] for n, name in enumerate("ABCDEF")]
    )


def labelled_values(pen):
    rows = [
        ["Acme Ltd", "Invoice:", "1042"],
        ["1 High St", "Date:", "04/03/2026"],
        ["Leeds", "Order:", "77"],
    ]
    pen.rows([60, 350, 430], 100, rows)


def typed_prose(pen):
    lines = [
        "The  Agent  shall,  on  May 31, 2004,  deliver to the Bank",
        "all  books  which,  on  May 30, 2003,  were  held  for it,",
        "and  shall  after,  on  May 29, 2005,  return  every copy.",
    ]
    pen.rows([60], 100, [[line] for line in lines], 12, font="Courier")


@pytest.mark.parametrize(
    "draw", [bar_chart, bars_with_values, numbered_list, contents, labelled_values, typed_prose]
)
def test_what_only_lines_up_is_no_table(draw):
    assert drawn(draw).pages[0].tables == ()


def test_the_only_label_between_two_rules_spans_their_rows():
    rows = [["Region", "Country", "Sales"], ["", "France", "12"], ["Europe", "Spain", "9"]]
    rows += [["", "Italy", "7"], ["Asia and the", "Japan", "22"], ["Pacific", "Korea", "13"]]

    def draw(pen):
        pen.rows([60, 160, -300], 100, rows)
        for y in (88, 104, 152, 184):
            pen.line(56, y, 304, y)

    labels = [(c.text, c.rowspan) for c in only_table(draw).cells if c.col == 0]
    assert labels == [("Region", 1), ("Europe", 3), ("Asia and the\nPacific", 2)]


def test_a_statement_keeps_its_header_signs_and_subheadings():
    def draw(pen):
        pen.text(318, 84, "Year ended 31 March")
        pen.line(290, 88, 440, 88)
        rows = [
            ["", "", "2026", "", "2025"],
            ["Revenue:"],
            ["Goods", "$", "12,400", "$", "(1,200)"],
        ]
        rows += [["Services", "", "900", "", "—"], ["Total", "$", "13,300", "$", "(1,200)"]]
        pen.rows([60, 295, -350, 385, -440], 100, rows)

    assert texts(only_table(draw)) == [
        ["", "Year ended 31 March"],
        ["", "2026", "2025"],
        ["Revenue:", "", ""],
        ["Goods", "$ 12,400", "$ (1,200)"],
        ["Services", "900", "—"],
        ["Total", "$ 13,300", "$ (1,200)"],
    ]


def test_labels_of_totals_do_not_close_the_gutter_that_they_cross():
    rows = [
        ["Item", "Qty", "Unit", "Amount"],
        ["Paper", "6", "box", "31.86"],
        ["Toner", "1", "each", "80.00"],
    ]

    def draw(pen):
        pen.rows([60, -330, 340, -500], 100, rows)
        pen.rows(
            [305, -500],
            148,
            [["Subtotal net", "111.86"], ["Sales tax due", "8.14"], ["Grand total", "120.00"]],
        )

    assert texts(only_table(draw))[:3] == rows
