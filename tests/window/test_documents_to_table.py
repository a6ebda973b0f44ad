import json
import re
import shutil

import openpyxl
from playwright.sync_api import expect

from sheaf.workspace.documents import sample_folder
from tests.window.driving import (
    answer,
    button,
    cell,
    choose,
    command,
    drop,
    eventually,
    run_samples,
)


def value(workspace, file, column):
    rows = workspace.tables.page("invoice").rows
    return next(row for row in rows if row.source.file.endswith(file)).cells[column]


def confirm_until(page, heading):
    """Whatever else the reader doubts on the way."""
    shown = page.locator(".review-card h2")
    while (before := shown.inner_text()) != heading:
        page.keyboard.press("Enter")
        expect(shown).not_to_have_text(before)


def test_drop_run_review_correct_and_export(window, workspace, tmp_path):
    inbox = tmp_path / "三月" / "inner"
    inbox.mkdir(parents=True)
    shutil.copy(sample_folder("invoice") / "uk-services.pdf", inbox)
    shutil.copy(sample_folder("invoice") / "us-goods.pdf", inbox.parent)
    (inbox.parent / "torn.pdf").write_bytes(b"%PDF-1.4 torn")

    drop(window, inbox.parent)
    expect(window.get_by_text("Added 3 files")).to_be_visible()
    window.locator(".job").first.click()
    window.get_by_label("Review above").fill("10")
    button(window, "Run").click()
    expect(button(window, "Review 2").first).to_be_visible()
    expect(window.get_by_role("treeitem", name="torn.pdf").get_by_label("Failed")).to_be_visible()
    assert workspace.tables.page("invoice").rows[0].source.file == "三月/inner/uk-services.pdf"

    window.keyboard.press("Alt+r")
    confirm_until(window, "Total")
    right_value = window.get_by_label("The right value")
    expect(right_value).to_have_value(value(workspace, "uk-services.pdf", "total_amount").data)
    expect(window.locator(".mark.value")).to_be_in_viewport()
    window.keyboard.press("Enter")
    expect(window.get_by_text("1 row left")).to_be_visible()
    confirm_until(window, "Total")
    window.keyboard.type("not a number")
    window.keyboard.press("Enter")
    expect(window.get_by_role("alert")).to_contain_text("not a number")
    right_value.fill("1,234.50")
    window.keyboard.press("Enter")
    expect(window.get_by_text("Nothing is left to review")).to_be_visible()

    window.keyboard.press("Control+Home")
    window.keyboard.press("ArrowRight")
    expect(window.locator(".document-name")).to_have_text("uk-services.pdf")
    word = window.locator(".text-layer span", has_text="PO-4559")
    word.click()
    expect(cell(window, 0, 1)).to_have_text("PO-4559")
    assert value(workspace, "uk-services.pdf", "invoice_number").evidence.box
    eventually(window, lambda: workspace.templates.layouts("invoice"))
    box = window.locator(".text-layer span", has_text="TAX INVOICE").bounding_box()
    window.keyboard.press("ArrowRight")
    window.mouse.move(box["x"] - 4, box["y"] - 2)
    window.mouse.down()
    window.mouse.move(box["x"] + box["width"] + 4, box["y"] + box["height"] + 2, steps=2)
    window.mouse.up()
    expect(cell(window, 0, 2)).to_contain_text("INVOICE")

    button(window, "Failed 1").click()
    expect(window.get_by_text("This file could not be read")).to_be_visible()
    button(window, "Type its row").first.click()
    expect(window.locator(".cell-bar")).not_to_contain_text("Type its row")
    expect(window.get_by_role("textbox", name="Invoice number")).to_be_focused()
    window.keyboard.type("00123\n")
    eventually(window, lambda: value(workspace, "torn.pdf", "invoice_number").data == "00123")

    button(window, "Export").click()
    with window.expect_download() as downloading:
        choose(window, "Excel workbook")
    assert downloading.value.suggested_filename == "invoice.xlsx"
    downloading.value.save_as(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0]
    assert {"PO-4559", "00123", 1234.5} <= {each for row in sheet.values for each in row}


def test_the_samples_give_a_table_in_three_clicks(window):
    window.locator(".job", has_text="Stock").click()
    button(window, "Run").click()
    expect(window.get_by_text("4 rows")).to_be_visible()
    button(window, "Balances").click()
    expect(window.locator(".figures th").last).to_have_text("Balance")


def test_a_document_can_be_searched_corrected_and_its_table_opened(window, workspace):
    files = {file.name: file.id for file in workspace.documents.samples()}
    window.get_by_role("treeitem", name="uk-services.pdf").click()
    expect(window.get_by_role("img", name="Page 1")).to_be_visible()
    button(window, "Find in the document").click()
    window.keyboard.type("vat")
    expect(window.locator(".found-count")).to_have_text(re.compile(r"1 / [2-9]"))
    window.keyboard.press("Enter")
    expect(window.locator(".found-count")).to_contain_text("2 /")
    window.keyboard.press("Escape")

    window.locator(".text-layer span", has_text="TAX INVOICE").click(button="right")
    choose(window, "Correct this line…")
    answer(window, "<b>TAX</b> BILL")
    expect(window.locator(".text-layer")).to_contain_text("<b>TAX</b> BILL")
    text = workspace.documents.document(files["samples/invoice/uk-services.pdf"]).text
    assert "<b>TAX</b> BILL" in text

    button(window, "Show the structure").click()
    button(window, "Open as a table").first.click()
    expect(cell(window, 0, 0)).to_have_text("Equipment calibration")


def test_a_value_in_a_word_file_is_marked_and_can_be_picked(window, workspace):
    path = sample_folder("contract") / "uk-supply.docx"
    workspace.run("contract", [path])
    columns = [column.name for column in workspace.tables.info("contract").columns]
    window.get_by_role("navigation").get_by_text("contract", exact=True).click()
    cell(window, 0, 0).click()
    for _ in range(columns.index("governing_law") + 1):
        window.keyboard.press("ArrowRight")
    expect(window.locator("mark.value").first).to_contain_text("England")
    expect(window.locator("mark.value").first).to_be_in_viewport()

    window.locator("[data-line]", has_text="Law and jurisdiction").click()
    expect(window.locator("mark.value")).to_have_text("Law and jurisdiction")
    law = workspace.tables.page("contract").rows[0].cells["governing_law"]
    assert (law.data, law.evidence.method) == ("Law and jurisdiction", "person")


def test_files_are_renamed_moved_binned_and_deleted_for_good(window, workspace):
    def names():
        return [file.name for file in workspace.documents.tree().files]

    command(window, "New note…")
    answer(window, "plan")
    window.get_by_label("The note's text").fill("# 计划\n\n<script>alert(1)</script> pay *soon*")
    expect(window.locator(".block.heading")).to_have_text("计划")
    command(window, "New folder…")
    answer(window, "later")

    expect(window.get_by_role("treeitem")).to_have_count(2)
    item = window.get_by_role("treeitem", name="plan.md")
    item.drag_to(window.get_by_role("treeitem", name="later"))
    eventually(window, lambda: names() == ["later/plan.md"])
    expect(item).to_have_attribute("aria-level", "2")
    item.click()
    window.keyboard.press("F2")
    answer(window, "要点.md")
    expect(window.get_by_role("tab", name="要点.md")).to_be_visible()
    window.keyboard.press("Delete")
    expect(window.get_by_role("tab", name="要点.md")).to_be_hidden()
    button(window, "Undo").click()
    window.get_by_role("treeitem", name="要点.md").click(button="right")
    choose(window, "Move to the bin")
    button(window, "Bin").click()
    button(window, "Empty the bin…").click()
    button(window, "Delete for good").click()
    expect(window.get_by_text("The bin is empty")).to_be_visible()
    assert names() == []


def test_a_template_is_previewed_as_it_is_written_and_then_run(window, workspace):
    workspace.documents.put("a.pdf", (sample_folder("invoice") / "uk-services.pdf").read_bytes())
    button(window, re.compile("Another kind of document")).click()
    answer(window, "orders")
    button(window, "Add a field").click()
    window.keyboard.type("Reference")
    expect(window.locator(".template-value").first).to_have_text("PO-4559")
    expect(window.locator(".mark.value")).to_be_visible()
    button(window, "Suggest fields").click()
    expect(window.locator(".template-field").nth(2)).to_be_visible()

    window.wait_for_timeout(600)  # The layout is saved shortly after a change.
    window.reload()
    button(window, "Save").click()
    button(window, "Run…").click()
    button(window, "Run").click()
    expect(cell(window, 0, 1)).to_have_text("PO-4559")


def test_agents_are_run_by_hand_and_saved_as_a_workflow(window, workspace):
    run_samples(workspace, "resume")
    window.get_by_role("treeitem", name="wei-huang.pdf").click()
    window.keyboard.press("Control+i")
    window.get_by_role("combobox", name="Template").select_option(label="Resumes")
    button(window, "Run the parser").click()
    window.get_by_text("Envelope").click()
    assert json.loads(window.locator("pre.code").inner_text())["output"]["candidate_name"]
    button(window, "Accept").click()
    button(window, "Open").click()

    expect(window.get_by_text("Sorted by Rank")).to_be_visible()
    cell(window, 0, 1).click()
    top = cell(window, 0, 1).inner_text()
    cell(window, 1, 1).click(modifiers=["Shift"])
    button(window, "Writer").click()
    window.get_by_role("textbox", name="Text", exact=True).fill("Dear {{ candidate_name }}")
    expect(window.get_by_text("2 selected rows")).to_be_visible()
    button(window, "Run the writer").click()
    expect(window.locator(".draft")).to_have_count(2)
    draft = window.locator(".draft").first.inner_text()
    button(window, "Accept").click()
    button(window, "Save as a workflow").click()
    rows = workspace.tables.page("resume").rows
    [first] = [row.cells for row in rows if row.cells["candidate_name"].data == top]
    assert draft == f"Dear {first['candidate_name'].data}"
    assert draft in [each.data for each in first.values()]
    answer(window, "letters")
    expect(window.locator(".node strong")).to_have_text(["Parser", "Writer", "Write table"])
