import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from sheaf.cli.app import build
from sheaf.workspace.documents import sample_folder

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(sample_folder("invoice"), tmp_path / "inbox", ignore=lambda *_: ["cn-scan.png"])
    (tmp_path / "example.py").write_text("\n".join(examples(page)), "utf-8")
    command = [sys.executable, "-X", "utf8", "example.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr


def test_links_lead_somewhere():
    broken = [
        (page.name, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_every_command_is_documented():
    text = (ROOT / "docs" / "cli.md").read_text("utf-8")
    missing = []
    for name, command in typer.main.get_command(build()).commands.items():
        rows = " ".join(line for line in text.splitlines() if re.search(rf"`sheaf {name}\b", line))
        parts = getattr(command, "commands", None) or [name]
        missing += [f"{name} {part}" for part in parts if not re.search(rf"\b{part}\b", rows)]
    assert missing == []
