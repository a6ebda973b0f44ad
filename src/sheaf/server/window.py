"""The native window. It is a child process, because a toolkit that cannot start may abort."""

import os
import subprocess
import sys
import threading
import webbrowser
from importlib import import_module
from pathlib import Path
from typing import Any

SHOWN = "shown"


def show_window(address: str) -> bool:
    """Return when the window is closed; False if there is no web view here to open one."""
    if not _has_display():
        return False
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,  # Unlike a command line, other users cannot read it.
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        errors="replace",
    ) as child:
        assert child.stdin is not None and child.stdout is not None
        try:
            print(address, file=child.stdin, flush=True)
            return SHOWN in child.stdout.read()
        finally:
            child.terminate()


def show_in_browser(address: str) -> None:
    if _has_display() or os.environ.get("BROWSER"):  # Else a text browser would take the terminal.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


def _has_display() -> bool:
    named = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or bool(named)


def _prepare(renderer: str) -> bool:
    """False stops the window: Internet Explorer's engine cannot run the view."""
    if renderer == "qtwebengine":
        import_module("webview.platforms.qt").BrowserView.on_download_requested = _save_with_qt
    return renderer != "mshtml"


def _save_with_qt(view: Any, download: Any) -> None:
    """In place of pywebview's own, which calls a method that Qt 6 no longer has."""
    offered = Path(download.downloadDirectory()) / download.downloadFileName()
    chosen, _ = import_module("qtpy.QtWidgets").QFileDialog.getSaveFileName(view, "", str(offered))
    if chosen:
        download.setDownloadDirectory(str(Path(chosen).parent))
        download.setDownloadFileName(Path(chosen).name)
        download.accept()


def _be_the_window() -> None:
    import webview

    webview.settings["ALLOW_DOWNLOADS"] = True
    webview.settings["ALLOW_FILE_URLS"] = False
    window = webview.create_window(
        "Sheaf",
        sys.stdin.readline().strip(),
        width=1360,
        height=860,
        min_size=(900, 560),
        text_select=True,
    )
    assert window is not None

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    window.events.initialized += _prepare
    window.events.shown += lambda: print(SHOWN, flush=True)
    threading.Thread(target=end_with_parent, daemon=True).start()
    webview.start()


if __name__ == "__main__":
    _be_the_window()
