"""What the browser tests do again and again, in a user's terms."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support import missing

AXE = Path(__file__).parents[2] / "web/node_modules/axe-core/axe.min.js"
PATIENCE = 20_000  # Milliseconds. Generous, as a busy machine starts workers slowly.


class Windows:
    """Pages on one server. A script error, a policy breach or an outside request is a fault."""

    def __init__(self, browser, server):
        self.server = server
        self.faults = []
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 800},
            reduced_motion="reduce",
            permissions=["clipboard-read", "clipboard-write"],
        )

    def open(self):
        self.context.set_default_timeout(PATIENCE)
        page = self.context.new_page()
        page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        page.on("console", self._on_console)
        page.on("request", self._on_request)
        page.on("response", lambda r: r.status >= 500 and self.faults.append(r.url))
        page.goto(self.server.address)
        expect(page.get_by_role("heading", name="Sheaf", exact=True)).to_be_visible()
        return page

    def _on_console(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def _on_request(self, request):
        if not request.url.removeprefix("blob:").startswith(self.server.origin):
            self.faults.append(request.url)

    def close(self):
        self.context.close()


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=isinstance(name, str))


def choose(page, name):
    page.get_by_role("menu").get_by_text(name, exact=True).click()


def command(page, text):
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name=re.compile("command|命令")).fill(text)
    page.get_by_role("option", name=text).first.click()


def answer(page, text):
    """Type into the dialog that asks for one thing."""
    page.get_by_role("dialog").get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()


def cell(page, row, column):
    """By their places in the grid, from 0."""
    return page.locator(f'.slick-row[data-row="{row}"] [aria-colindex="{column + 2}"]')


def run_samples(workspace, job="invoice"):
    """Without the scans, which would load the OCR model."""
    files = [file.id for file in workspace.documents.samples(job) if not file.name.endswith(".png")]
    run = workspace.runs.start(job, records=workspace.documents.records(files))
    run.wait()
    return run


def violations(page):
    if not AXE.exists():
        missing("axe-core is not installed: run `npm ci` in web/.")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    return [
        (found["id"], node["html"][:160], node["failureSummary"][:300])
        for found in page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        if found["impact"] in ("serious", "critical")
        for node in found["nodes"][:3]
    ]


def assert_accessible(page):
    assert violations(page) == []


def eventually(page, holds):
    for _ in range(PATIENCE // 100):
        if holds():
            return
        page.wait_for_timeout(100)
    raise AssertionError("It never came to hold.")


def drop(page, path):
    """As from a file manager: the page is given a real folder to walk."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 300, "data": data})
