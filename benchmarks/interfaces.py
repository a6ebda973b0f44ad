"""The usual tasks through the command line, Python and HTTP, at two sizes, in seconds.

python benchmarks/interfaces.py
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from invoice_maker import make

import sheaf

SIZES = (100, 1000)
TOKEN = os.urandom(16).hex()


@contextmanager
def timing(task: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"  {task} {time.perf_counter() - start:.2f}", end="")


def by_command(folder: Path) -> None:
    tasks: dict[str, list[str | Path]] = {
        "run": ["run", "invoice", folder / "inbox", "-o", folder / "a.xlsx"],
        "first search": ["search", "bracket"],
        "search": ["search", "gloves"],
        "export": ["table", "export", "invoice", folder / "b.xlsx"],
    }
    for task, arguments in tasks.items():
        with timing(task):
            command = [sys.executable, "-m", "sheaf", "-w", folder / "cli", *arguments]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)


def by_python(folder: Path) -> None:
    with sheaf.Workspace(folder / "python") as workspace:
        with timing("run"):
            workspace.run("invoice", folder / "inbox").export(folder / "c.xlsx")
        for task, query in (("first search", "bracket"), ("search", "gloves")):
            with timing(task):
                workspace.search(query)
        with timing("export"):
            workspace.tables.export("invoice", folder / "d.xlsx")


def by_http(folder: Path) -> None:
    command = [sys.executable, "-m", "sheaf", "-w", str(folder / "http"), "serve"]
    environment = os.environ | {"SHEAF_TOKEN": TOKEN}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        assert server.stdout is not None
        api = httpx.Client(
            base_url=f"http://127.0.0.1:{httpx.URL(server.stdout.readline().strip()).port}/api/",
            headers={"Authorization": f"Bearer {TOKEN}"},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            timeout=300,
        )
        try:
            with timing("upload"):
                files = [
                    api.post("files", params={"name": p.name}, content=p.read_bytes()).json()[0][
                        "id"
                    ]
                    for p in sorted((folder / "inbox").iterdir())
                ]
            with timing("run"):
                run = api.post("runs", json={"flow": "invoice", "files": files}).json()["run"]
                api.get(f"runs/{run}/events")
                api.get(f"runs/{run}/export", params={"format": "xlsx"})
            for task, query in (("first search", "bracket"), ("search", "gloves")):
                with timing(task):
                    api.get("search", params={"query": query})
        finally:
            server.terminate()


if __name__ == "__main__":
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            make(Path(name), size)
            for interface in (by_command, by_python, by_http):
                print(size, interface.__name__, end="")
                interface(Path(name))
                print()
