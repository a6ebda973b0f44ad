import pytest

from sheaf.documents.output.grids import grids
from tests.documents.structure.typeset import drawn

HEADER = ["Item", "Qty", "Price", "Amount"]
ITEMS = [[f"Part {name}", str(n), "2.50", f"{2.5 * n:.2f}"] for n, name in enumerate("ABCDEFGH", 1)]
XS = [60, -330, -410, -500]


def page_of(rows, number, *, ruled, above=None):
    def draw(pen):
        y = 760 - 18 * len(rows) if number == 1 else 110
        pen.text(60, 40, "Acme Ltd, statement of goods")
        pen.text(60, 85, above or ("Dear customer" if number == 1 else ""))
        pen.rows(XS, y, rows, 18)
        if ruled:
            pen.grid([50, 280, 340, 420, 510], [y - 13 + 18 * n for n in range(len(rows) + 1)])
        pen.text(270, 810, f"Page {number} of 2")

    return draw


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param([HEADER], ITEMS, id="the header ends the page"),
        pytest.param([HEADER, *ITEMS[:4]], [HEADER, *ITEMS[4:]], id="the header repeats"),
        pytest.param([HEADER, *ITEMS[:4]], ITEMS[4:], id="no header repeats"),
        pytest.param([HEADER, *ITEMS[:7]], ITEMS[7:], id="one row is left over"),
    ],
)
def test_a_table_over_two_pages_is_one_with_no_header_among_its_rows(first, second, ruled):
    document = drawn(page_of(first, 1, ruled=ruled), page_of(second, 2, ruled=ruled))
    (grid,) = grids(document).values()
    assert (grid.rows, grid.header_rows) == ([HEADER, *ITEMS], 1)


def test_a_column_that_is_blank_on_the_next_page_keeps_its_place():
    rest = [[name, "", price, amount] for name, _, price, amount in ITEMS[4:]]
    document = drawn(page_of([HEADER, *ITEMS[:4]], 1, ruled=False), page_of(rest, 2, ruled=False))
    (grid,) = grids(document).values()
    assert grid.rows[5:] == rest


@pytest.mark.parametrize(("above", "count"), [("Invoice 20417", 2), ("Goods (continued)", 1)])
def test_text_between_two_parts_makes_them_two_tables_unless_it_says_continued(above, count):
    rows = [HEADER, *ITEMS[:4]]
    document = drawn(page_of(rows, 1, ruled=True), page_of(rows, 2, ruled=True, above=above))
    assert len(grids(document)) == count


def test_running_headers_are_marked_and_kept():
    document = drawn(page_of(ITEMS, 1, ruled=True), page_of(ITEMS, 2, ruled=True))
    for page in document.pages:
        running = [
            (b.kind, page.block_text(b)) for b in page.blocks if b.kind in ("header", "footer")
        ]
        assert running == [
            ("header", "Acme Ltd, statement of goods"),
            ("footer", f"Page {page.number} of 2"),
        ]


def test_each_invoice_number_of_a_stack_is_no_running_header():
    pages = [lambda pen, n=n: pen.text(400, 30, f"Invoice No. {n}") for n in (204171, 204172)]
    assert [b.kind for page in drawn(*pages).pages for b in page.blocks] == ["paragraph"] * 2
