import shutil

from playwright.sync_api import expect

from tests.automation.jobs import INVOICE
from tests.window.driving import assert_accessible, button, command


def test_a_folder_is_watched_from_the_window_and_its_failures_show(workspace, window, tmp_path):
    inbox = tmp_path / "inbox"
    command(window, "Watch a folder")
    dialog = window.get_by_role("dialog")
    dialog.get_by_label("Folder").fill(f'"{inbox}"')
    button(dialog, "Save").click()
    expect(dialog).to_contain_text("There is no folder")
    assert_accessible(window)
    inbox.mkdir()
    shutil.copy(INVOICE, inbox)
    (inbox / "broken.pdf").write_text("%PDF-1.4 nothing %%EOF")
    button(dialog, "Save").click()
    expect(dialog).to_be_hidden()

    history = window.get_by_role("region", name="The trigger's history")
    with workspace.triggers.active():
        expect(history).to_contain_text("Some failed")
        expect(window.get_by_text("Items failed in 1 of its runs")).to_be_visible()
    assert_accessible(window)
    button(window, "Dismiss").click()
    expect(window.get_by_text("Items failed in")).to_be_hidden()
    button(window, "Pause").click()
    expect(button(window, "Resume")).to_be_visible()
    assert workspace.triggers.all()[0].paused
    button(history, "Show the run").click()
    expect(window.get_by_role("region", name="The run's items")).to_contain_text("broken.pdf")
