import shutil

import httpx
import pytest

from sheaf.server.app import VIEW
from sheaf.server.serving import serving
from tests.support import missing
from tests.window.driving import PATIENCE, Windows


@pytest.fixture
def server(workspace):
    with serving(workspace) as running:
        yield running


@pytest.fixture
def client(server):
    headers = {"authorization": f"Bearer {server.token}"}
    with httpx.Client(base_url=server.origin, headers=headers, trust_env=False, timeout=60) as made:
        yield made


# Playwright keeps an event loop running in this thread, so it must end with these tests.
@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import Error, expect, sync_playwright

    if not (VIEW / "index.html").exists():
        missing("The view is not built: run `npm run build` in web/.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            missing("Chromium is not installed.")
        yield launched
        launched.close()


@pytest.fixture
def windows(browser, server):
    opened = Windows(browser, server)
    yield opened
    opened.close()
    assert opened.faults == []


@pytest.fixture
def window(windows):
    return windows.open()
