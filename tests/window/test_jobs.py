import re

import pytest
from playwright.sync_api import expect

from sheaf.errors import SheafError
from tests.llm.connecting import connect  # noqa: F401
from tests.window.driving import answer, assert_accessible, button, cell, command


def test_a_hiring_round_is_estimated_and_opens_ranked_with_its_reasons(workspace, windows, request):
    files = workspace.documents.samples("resume")
    model = request.getfixturevalue("connect")(input_price=2, output_price=8)
    window = windows.open()
    button(window, re.compile("^Resume screening Score")).click()
    dialog = window.get_by_role("dialog")
    dialog.get_by_label("Documents").select_option(label=f"samples/resume/ · {len(files)} files")
    dialog.get_by_role("textbox", name="Skills").fill("Python, SQL、Excel")
    window.keyboard.press("Enter")
    expect(button(dialog, re.compile("^Remove"))).to_have_count(3)
    expect(dialog).to_contain_text(re.compile(r"About \d+ model calls .* costs 0\.\d*[1-9]"))
    assert model.requests == []

    workspace.models.remove("cheap")
    button(dialog, "Run").click()
    expect(window.get_by_text("Sorted by Rank")).to_be_visible()
    expect(button(window, "Pause the run")).to_be_hidden()
    ranked = sorted(workspace.tables.records("resume"), key=lambda row: row.fields["rank"].data)
    for place, row in enumerate(ranked):
        expect(cell(window, place, 1)).to_have_text(row.fields["candidate_name"].data)
    cell(window, 0, 1).click()
    names = [column.name for column in workspace.tables.info("resume").columns]
    for _ in range(names.index("reasons")):
        window.keyboard.press("ArrowRight")
    whole = window.get_by_role("region", name="The whole value")
    expect(whole).to_have_text(ranked[0].fields["reasons"].data)
    assert_accessible(window)


def test_a_new_template_is_tried_on_the_newest_file(workspace, windows, tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.txt").write_text(f"Permit: P-{name}", encoding="utf-8")
    [old] = workspace.add(tmp_path / "a.txt")
    workspace.runs.start("invoice", records=workspace.documents.records([old.id])).wait()
    workspace.add(tmp_path / "b.txt")
    window = windows.open()
    command(window, "New template")
    answer(window, "permits")
    button(window, "Add a field").click()
    window.keyboard.type("Permit")
    button(window, "Save and run…").click()
    button(window.get_by_role("dialog"), "Run").click()
    expect(cell(window, 0, 1)).to_have_text("P-b")
    window.get_by_role("tab", name="permits").first.click()
    expect(button(window, re.compile("^Permit .*P-b"))).to_be_visible()


def test_broken_text_and_paths_are_refused_in_words(workspace, tmp_path):
    tables = workspace.tables
    [row] = tables.add_rows(tables.create("notes", {"text": "text"}).id)
    for attempt in (
        lambda: tables.set("notes", row, "text", "\ud800"),
        lambda: tables.rename("notes", "\ud800"),
        lambda: tables.info("\ud800"),
    ):
        with pytest.raises(SheafError, match="broken character"):
            attempt()
    with pytest.raises(SheafError, match="Could not write"):
        tables.export("notes", tmp_path / "a\0.csv")
