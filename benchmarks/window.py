"""How the window behaves with a million rows, 300 nodes, 10,000 files, and OCR on every core.

python benchmarks/window.py SCRATCH [--parts grid canvas files busy] [--rows N]

SCRATCH keeps the generated workspaces between runs. The server is a real `sheaf serve`.
"""

import argparse
import io
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

import sheaf
from sheaf.workspace.documents import sample_folder

JUMPS = 30
FRAMES = 150
SCANS = 16

# Milliseconds from setting the scroll position until that part's rows are drawn with their data.
JUMP = """async (share) => {
  const viewport = document.querySelector(".slick-viewport");
  const frame = () => new Promise(requestAnimationFrame);
  const start = performance.now();
  viewport.scrollTop = share * (viewport.scrollHeight - viewport.clientHeight);
  do await frame(); while (document.querySelector(".cell.waiting"));
  return performance.now() - start;
}"""
SCROLL = """async (frames) => {
  const viewport = document.querySelector(".slick-viewport");
  for (let frame = 0; frame < frames; frame++) {
    viewport.scrollTop += 64;
    await new Promise(requestAnimationFrame);
  }
}"""
COUNT_FRAMES = """() => {
  window.frameTimes = [];
  const note = (time) => { window.frameTimes.push(time); requestAnimationFrame(note); };
  requestAnimationFrame(note);
}"""


@contextmanager
def opened(browser: Browser, folder: Path) -> Iterator[Page]:
    command = [sys.executable, "-m", "sheaf", "serve", "-w", str(folder)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8"
    ) as server:
        assert server.stdout is not None
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        try:
            page.set_default_timeout(120_000)
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(".job")
            yield page
        finally:
            page.close()
            server.terminate()


def prepared(folder: Path, fill: Callable[[sheaf.Workspace], object]) -> Path:
    with sheaf.Workspace(folder) as workspace:
        if not workspace.settings.get("prepared"):
            fill(workspace)
            workspace.settings.set("prepared", True)
        workspace.settings.set("layout", None)
    return folder


def busy_milliseconds(page: Page, action: Callable[[], object]) -> float:
    """The CPU time of the page's main thread, which other programs do not change."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    before = used()
    action()
    return 1000 * (used() - before)


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"


def fill_table(workspace: sheaf.Workspace, rows: int) -> None:
    lines = (
        f"INV-{n:07},2026-{n % 12 + 1:02}-{n % 28 + 1:02},供应商 {n % 997},{n % 9973}.50,note {n}"
        for n in range(rows)
    )
    text = "\n".join(["number,date,seller,amount,note", *lines])
    workspace.tables.import_file("ledger.csv", data=text.encode())


def open_ledger(page: Page) -> None:
    page.get_by_role("navigation").get_by_text("ledger").click()
    page.wait_for_selector(".cell.date")


def one_grid(browser: Browser, scratch: Path, rows: int) -> tuple[float, float]:
    folder = prepared(scratch / f"rows-{rows}", lambda workspace: fill_table(workspace, rows))
    with opened(browser, folder) as page:
        opening = timed(lambda: open_ledger(page))
        page.wait_for_selector(".column-foot:not(.first):not(:empty)")
        scrolling = busy_milliseconds(page, lambda: page.evaluate(SCROLL, FRAMES)) / FRAMES
        chance = random.Random(1)
        jumps = [page.evaluate(JUMP, chance.random()) for _ in range(JUMPS)]
        elements = page.evaluate("document.querySelectorAll('*').length")
    print(
        f"{rows:>9,} rows: open {opening:.0f} ms; scroll {scrolling:.1f} ms CPU a frame;"
        f" jump {spread(jumps)}; {elements} elements"
    )
    return scrolling, statistics.median(jumps)


def grid(browser: Browser, scratch: Path, rows: int) -> None:
    few, many = (one_grid(browser, scratch, count) for count in (1000, rows))
    print(f"ratio: scroll {many[0] / few[0]:.2f}, jump {many[1] / few[1]:.2f}")


def canvas(browser: Browser, scratch: Path) -> None:
    nodes = [
        {
            "id": f"n{n}",
            "type": "set",
            "config": {"values": {f"f{n}": n}},
            "next": f"n{n + 1}" if n < 299 else None,
        }
        for n in range(300)
    ]
    positions = {f"n{n}": [n % 15 * 220, n // 15 * 80] for n in range(300)}
    flow = {"name": "large", "nodes": nodes, "positions": positions}
    folder = prepared(scratch / "canvas", lambda workspace: workspace.workflows.save(flow))
    with opened(browser, folder) as page:
        page.get_by_role("navigation").get_by_text("large").click()
        page.get_by_label("Make this pane larger").click()
        page.get_by_role("button", name="Ready").wait_for()
        page.get_by_label("Show the whole workflow").click()
        node = page.locator('.react-flow__node[data-id="n157"]')
        node.hover()
        start = node.bounding_box()
        assert start is not None
        page.mouse.down()
        page.evaluate(COUNT_FRAMES)
        goal = (start["x"] + 300, start["y"] + 150)
        busy = busy_milliseconds(page, lambda: page.mouse.move(*goal, steps=FRAMES)) / FRAMES
        frames = page.evaluate("frameTimes.slice(1).map((time, n) => time - frameTimes[n])")
        assert node.bounding_box() != start
    print(f"300 nodes, all in view: drag {busy:.1f} ms CPU a move; frames {spread(frames)}")


def files(browser: Browser, scratch: Path) -> None:
    def fill(workspace: sheaf.Workspace) -> None:
        with workspace.services.database.write():
            for n in range(10_000):
                workspace.documents.put(f"month {n % 12}/invoice {n}.txt", f"No. {n}".encode())

    with opened(browser, prepared(scratch / "files", fill)) as page:

        def listed() -> None:
            page.reload()
            page.get_by_role("treeitem").first.wait_for()

        times = [timed(listed) for _ in range(5)]
        drawn = page.get_by_role("treeitem").count()
    print(f"10,000 files: from loading the page to the tree, {spread(times)}; {drawn} rows drawn")


def scans() -> list[bytes]:
    """Each differs by a pixel, so that none is reused."""
    scan = Image.open(sample_folder("invoice") / "cn-scan.png").convert("RGB")
    made = []
    for n in range(SCANS):
        scan.putpixel((n, 0), (n, 0, 0))
        scan.save(data := io.BytesIO(), "PNG", compress_level=1)
        made.append(data.getvalue())
    return made


def busy(browser: Browser) -> None:
    pictures, chance = scans(), random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        prepared(Path(folder), lambda workspace: fill_table(workspace, 20_000))
        with opened(browser, Path(folder)) as page:
            open_ledger(page)
            idle = [page.evaluate(JUMP, chance.random()) for _ in range(JUMPS)]
            headers = {"authorization": f"Bearer {page.evaluate('sessionStorage.token')}"}
            with httpx.Client(base_url=page.url, headers=headers, trust_env=False) as api:
                ids = [
                    api.post("api/files", params={"name": f"{n}.png"}, content=data).json()[0]["id"]
                    for n, data in enumerate(pictures)
                ]
                run = api.post("api/runs", json={"flow": "invoice", "files": ids}).json()
                during = []
                while run["state"] == "running":
                    during.append(page.evaluate(JUMP, chance.random()))
                    time.sleep(0.2)
                    run = api.get(f"api/runs/{run['run']}").json()
    assert run["state"] == "finished" and not run["items"]["failed"], run
    print(f"jump when idle: {spread(idle)}; during OCR: {spread(during)} ({len(during)} jumps)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--parts", nargs="+", default=["grid", "canvas", "files", "busy"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        parts: dict[str, Callable[[], None]] = {
            "grid": lambda: grid(browser, options.scratch, options.rows),
            "canvas": lambda: canvas(browser, options.scratch),
            "files": lambda: files(browser, options.scratch),
            "busy": lambda: busy(browser),
        }
        for part in options.parts:
            parts[part]()


if __name__ == "__main__":
    main()
