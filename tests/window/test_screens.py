import re

import pytest
from playwright.sync_api import expect

from tests.window.driving import button, command, violations
from tests.window.tour import tour


@pytest.mark.parametrize(("language", "theme"), [("en", "light"), ("zh", "dark")])
def test_no_screen_has_a_serious_accessibility_fault(windows, workspace, language, theme):
    workspace.settings.language = language
    workspace.settings.set("theme", theme)
    workspace.documents.samples("contract")
    files = [file.id for file in workspace.documents.samples() if re.search("/u.-", file.name)]
    records = workspace.documents.records(files)
    workspace.runs.start("invoice", records=records, params={"max_total": 1}, table="March").wait()
    window = windows.open()
    screens = tour(window, language, "March", "uk-services", "cn-services")
    assert [(screen, *fault) for screen in screens for fault in violations(window)] == []


def test_settings_reach_the_workspace(window, workspace):
    command(window, "Allowed hosts")
    window.get_by_role("textbox", name="Allowed hosts").fill("API.example.com")
    window.keyboard.press("Enter")
    expect(button(window, "Remove api.example.com")).to_be_visible()

    button(window, "Variables").click()
    button(window.get_by_role("tabpanel"), "Add").click()
    window.get_by_label("Name", exact=True).fill("account")
    window.get_by_label("Value of account").fill("00123")
    button(window, "Save").click()
    expect(button(window, "Save")).to_be_disabled()

    button(window, "Models").click()
    button(window, "Connect a model").click()
    dialog = window.get_by_role("dialog")
    dialog.get_by_role("textbox", name="Model", exact=True).fill("small")
    dialog.get_by_label("Address").fill("http://127.0.0.1:9/v1")
    dialog.get_by_label("API key").fill("sk-hush")
    dialog.get_by_label("passphrase").fill("a long passphrase")
    button(dialog, "Save").click()
    expect(window.get_by_label("In use")).to_be_checked()

    assert workspace.settings.variables == {"account": "00123"}
    assert [secret.name for secret in workspace.models.secrets()] == ["model.small"]
    assert "sk-hush" not in window.content()


def test_a_window_with_no_token_says_what_to_do(windows, server):
    page = windows.context.new_page()
    page.goto(server.origin)
    expect(page.get_by_text("The token is missing or wrong")).to_be_visible()
