import re

import pytest
from playwright.sync_api import expect

from sheaf.workspace.documents import sample_folder
from tests.llm.connecting import connect  # noqa: F401
from tests.llm.scripted import Say
from tests.window.driving import assert_accessible, button, command

QUOTE = "governed by the laws of the State of New York"


@pytest.fixture
def contract(workspace):
    return workspace.add(sample_folder("contract") / "us-services.pdf")[0]


def ask(window, question):
    window.get_by_role("textbox", name="Question").fill(question)
    window.keyboard.press("Enter")


def test_a_question_leads_to_a_cited_answer_and_its_highlighted_page(
    workspace, contract, window, request
):
    command(window, "Ask the assistant")
    ask(window, "Which law governs?")
    expect(button(window, "Connect a model")).to_be_visible()

    column = {"name": "laws", "fields": [{"name": "law", "desc": "The governing law"}]}
    request.getfixturevalue("connect")(
        f'New York law [1: "{QUOTE}"], <b>not</b> Ohio\'s [1: "the laws of Ohio"].',
        Say(tool=("draft_template", column)),
        "Here is a draft.",
    )
    ask(window, "What is the governing law?")
    log = window.get_by_role("log")
    expect(log).to_contain_text("not in the source")
    expect(log).to_contain_text("<b>not</b>")
    expect(button(log, re.compile("^Source"))).to_have_count(1)
    button(log, "Source 1").click()
    mark = window.locator(".mark")
    expect(mark).to_be_in_viewport()
    [place] = workspace.documents.find(contract.id, QUOTE)
    page = workspace.documents.page(contract.id, place.page)
    left, top = mark.evaluate(
        "({offsetLeft, offsetTop, offsetParent: page}) =>"
        " [offsetLeft / page.offsetWidth, offsetTop / page.offsetHeight]"
    )
    assert (left * page.width, top * page.height) == pytest.approx(place.box[:2], abs=5)

    ask(window, "Draft a template for that.")
    expect(log).to_contain_text("Not done yet")
    assert workspace.services.templates.saved_names() == []
    assert_accessible(window)
    button(log, "Apply").click()
    expect(button(log, "Undo")).to_be_visible()
    assert workspace.services.templates.saved_names() == ["laws"]
    button(log, "Undo").click()
    expect(log).to_contain_text("Undone")
    assert workspace.services.templates.saved_names() == []


def test_a_search_hit_opens_at_the_highlighted_words(contract, window):
    window.keyboard.press("Control+k")
    window.get_by_role("combobox", name=re.compile("command")).fill("governing law")
    window.get_by_role("option", name="Show all results").click()
    hit = button(window, re.compile("us-services.pdf, page 3")).first
    expect(hit.locator("mark").first).to_have_text("GOVERNING")
    assert_accessible(window)
    hit.click()
    expect(window.locator(".mark").first).to_be_in_viewport()

    command(window, "Search the documents")
    button(window, "Search by meaning too…").click()
    window.get_by_label("Embedding model").fill("no such folder")
    button(window, "Turn on").click()
    expect(window.get_by_text("not a usable embedding model")).to_be_visible()
