import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec

import httpx
import pytest

import sheaf
from tests.support import missing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These drive an X display.")


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(holds, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


@pytest.fixture
def display(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("qtpy")):
        missing("The real window needs Xvfb, xdotool and the qt extra.")
    screen = ("-screen", "0", "1400x900x24", "-nolisten", "tcp")
    with started("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE) as xvfb:
        monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        if os.geteuid() == 0:  # Chromium's sandbox cannot start as root, as in a container.
            monkeypatch.setenv("QTWEBENGINE_DISABLE_SANDBOX", "1")
        yield


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, encoding="utf-8").stdout


def test_the_real_window_takes_typing_copy_paste_and_an_export(display, tmp_path):
    def names():
        return [row.cells["name"].data for row in workspace.tables.page("books").rows]

    def find(title):
        return wait_until(lambda: xdotool("search", "--onlyvisible", "--name", title).split())[0]

    def press_until(holds, *keys):
        """Nothing outside the window says when it is ready, so the keys are tried again."""
        wait_until(lambda: xdotool("key", "--delay", "250", *keys) or time.sleep(0.5) or holds())

    with sheaf.Workspace() as workspace:
        table = workspace.tables.import_file("books.csv", data="name\n发票\nfig\n".encode()).tables[
            0
        ]
        tabs = [{"kind": "home", "id": ""}, {"kind": "table", "id": str(table.id), "name": "books"}]
        workspace.settings.set("layout", {"tabs": tabs, "active": f"table:{table.id}"})
        with started(sys.executable, "-m", "sheaf") as process:
            window = find("^Sheaf$")
            xdotool("windowfocus", window, "mousemove", "--window", window, "700", "500")
            press_until(lambda: names()[1] == "发票", "ctrl+Home", "ctrl+c", "Down", "ctrl+v")
            press_until(lambda: names()[0] == "7", "ctrl+Home", "7", "Return")

            xdotool("key", "ctrl+e")
            xdotool("windowfocus", "--sync", find("^Save"), "key", "ctrl+a")
            xdotool("type", f"{tmp_path}/out.xlsx")
            xdotool("key", "Return")
            wait_until((tmp_path / "out.xlsx").exists)
            process.terminate()
            assert process.wait(20) == 0
            wait_until(lambda: not xdotool("search", "--name", "^Sheaf$"))


def test_where_the_window_cannot_open_the_browser_does(monkeypatch, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("DISPLAY", "none")
    monkeypatch.setenv("PYWEBVIEW_GUI", "qt")
    monkeypatch.setenv("QT_QPA_PLATFORM", "missing")  # Qt aborts, as when a library is missing.
    with started(sys.executable, "-m", "sheaf", stdout=subprocess.PIPE) as process:
        token = process.stdout.readline().strip().partition("#token=")[2]
        opened = tmp_path / "opened"
        address = wait_until(lambda: opened.exists() and opened.read_text().strip())
        assert token not in address
        assert httpx.get(address, trust_env=False).headers["location"] == f"/#token={token}"
