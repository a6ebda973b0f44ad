import pytest
from playwright.sync_api import expect

from sheaf.workspace.table_views import Range
from tests.window.driving import button, cell, choose, command, eventually


@pytest.fixture
def table(workspace):
    made = workspace.tables.create("books", {"name": "text", "price": "number"})
    at = Range(None, columns=("name",))
    workspace.tables.paste(made.id, at, "pear\t3\napple\t10.5\nfig\t2")
    return made.id


def stored(workspace, table):
    rows = workspace.tables.page(table).rows
    return [[value.data for value in row.cells.values()] for row in rows]


def open_books(page):
    page.get_by_role("navigation").get_by_text("books").click()
    cell(page, 0, 0).click()
    return page


def test_typing_chinese_pasting_copying_and_undoing(window, workspace, table):
    open_books(window)
    session = window.context.new_cdp_session(window)
    for text in ("f", "fa'p", "fa'piao"):
        composition = {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
        session.send("Input.imeSetComposition", composition)
    session.send("Input.insertText", {"text": "发票"})
    window.keyboard.press("Enter")
    expect(cell(window, 0, 0)).to_have_text("发票")

    from_excel = '"two\nlines"\t1,200.00\r\n<b>a|b</b>\t7\r\nnew\t1\r\n'
    window.evaluate("text => navigator.clipboard.writeText(text)", from_excel)
    window.keyboard.press("Control+v")
    expect(cell(window, 2, 0)).to_have_text("<b>a|b</b>")
    assert stored(workspace, table)[1:] == [
        ["two\nlines", "1200.00"],
        ["<b>a|b</b>", "7"],
        ["new", "1"],
    ]
    cell(window, 1, 0).hover()
    expect(cell(window, 1, 0).locator(".cell")).to_have_attribute("title", "two\nlines")
    assert cell(window, 1, 0).bounding_box()["height"] == 32

    for key in ("Shift+ArrowRight", "Shift+ArrowDown", "Control+c"):
        window.keyboard.press(key)
    copied = '"two\nlines"\t1200.00\n<b>a|b</b>\t7\n'
    read = "navigator.clipboard.readText()"
    eventually(window, lambda: window.evaluate(read).replace("\r", "") == copied)
    window.keyboard.press("Delete")
    expect(cell(window, 2, 0)).to_have_text("")
    window.keyboard.press("Control+z")
    expect(cell(window, 2, 0)).to_have_text("<b>a|b</b>")
    window.keyboard.press("Control+z")
    expect(cell(window, 1, 0)).to_have_text("apple")


def test_live_columns_sorting_filters_totals_and_merges(window, workspace, table):
    open_books(window)
    button(window, "Add a column…").click()
    window.keyboard.type("twice")
    button(window, "By a formula").click()
    window.get_by_label("Formula").fill("price * 2")
    button(window, "Add").last.click()
    expect(cell(window, 0, 2)).to_have_text("6")
    cell(window, 0, 1).click()
    window.keyboard.type("4\n")
    expect(cell(window, 0, 2)).to_have_text("8")
    expect(window.locator(".column-foot").nth(1)).to_have_text("16.5")

    button(window, "price").click()
    choose(window, "Sort down")
    expect(cell(window, 0, 0)).to_have_text("apple")
    button(window, "Filter…").click()
    window.keyboard.type("3\n")
    expect(window.get_by_text("2 rows")).to_be_visible()
    expect(window.locator(".column-foot").nth(1)).to_have_text("14.5")
    button(window, "Remove the filter: price is at least 3").click()
    button(window, "price").click()
    choose(window, "Sort down")

    expect(cell(window, 0, 0)).to_have_text("pear")
    cell(window, 0, 0).drag_to(cell(window, 1, 0), steps=4)
    cell(window, 1, 0).click(button="right")
    choose(window, "Merge cells")
    expect(cell(window, 0, 0)).to_have_attribute("aria-rowspan", "2")
    expect(cell(window, 0, 0)).to_have_text("pear / apple")
    command(window, "Unmerge")
    expect(cell(window, 1, 0)).to_have_text("apple")


def test_an_edit_stays_with_its_row_while_others_arrive_above_it(window, workspace, table):
    open_books(window)
    button(window, "name").click()
    choose(window, "Sort up")
    expect(cell(window, 0, 0)).to_have_text("apple")
    cell(window, 0, 1).click()
    window.keyboard.type("99")
    workspace.tables.paste(table, Range(None, columns=("name",)), "acorn\t1")
    expect(cell(window, 0, 0)).to_have_text("acorn")
    window.keyboard.press("Enter")
    eventually(window, lambda: ["apple", "99"] in stored(workspace, table))
    assert ["acorn", "1"] in stored(workspace, table)


def test_a_long_table_draws_only_the_rows_in_view(window, workspace):
    lines = "name,n\n" + "".join(f"row {n},{n}\n" for n in range(20_000))
    workspace.tables.import_file("books.csv", data=lines.encode())
    open_books(window)
    window.keyboard.press("Control+ArrowDown")
    expect(cell(window, 19_999, 0)).to_have_text("row 19999")
    expect(cell(window, 19_999, 0)).to_be_in_viewport()
    assert window.locator(".slick-row").count() < 100


def test_two_windows_stay_in_step_and_the_layout_is_remembered(windows, workspace, table):
    first, second = open_books(windows.open()), open_books(windows.open())
    first.keyboard.type("quince\n")
    expect(cell(second, 0, 0)).to_have_text("quince")

    command(first, "切换到中文")
    expect(second.get_by_role("tab", name="首页")).to_be_visible()
    expect(second.locator("html")).to_have_attribute("lang", "zh-CN")
    command(second, "使用深色外观")
    expect(first.locator("html")).to_have_attribute("data-theme", "dark")

    first.get_by_role("separator", name="文件栏宽度").press("ArrowRight")
    eventually(first, lambda: (workspace.settings.get("layout")["left"]["size"]) == 256)
    third = windows.open()
    expect(cell(third, 0, 0)).to_have_text("quince")
    assert third.get_by_role("navigation").bounding_box()["width"] == 256
