import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from tests.support import missing

ROOT = Path(__file__).parents[2]


def build(project, target, out):
    """With no Node on PATH."""
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", str(out)]
    subprocess.run(command, cwd=project, env=os.environ | {"PATH": ""}, check=True)
    [built] = out.iterdir()
    return built


def test_a_checkout_gives_an_sdist_and_then_a_wheel_that_hold_the_view(tmp_path):
    installed = ROOT / "web/node_modules"
    if not (installed / ".sheaf-lock.json").exists():
        missing("The view's packages are not installed: install Sheaf from this checkout.")
    checkout = tmp_path / "checkout"
    for folder in ("src", "web"):
        made = shutil.ignore_patterns("node_modules", "static", "__pycache__")
        shutil.copytree(ROOT / folder, checkout / folder, ignore=made)
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    (checkout / "web/node_modules").mkdir()
    for package in installed.iterdir():  # Linked, so that the test needs no registry.
        (checkout / "web/node_modules" / package.name).symlink_to(package)

    with tarfile.open(build(checkout, "sdist", tmp_path / "sdist")) as sdist:
        assert not any("node_modules" in name for name in sdist.getnames())
        sdist.extractall(tmp_path / "unpacked", filter="data")
    [unpacked] = (tmp_path / "unpacked").iterdir()
    with zipfile.ZipFile(build(unpacked, "wheel", tmp_path / "wheel")) as wheel:
        page = wheel.read("sheaf/server/static/index.html").decode()
        [script] = (name for name in wheel.namelist() if name.endswith(".js"))
    assert script.removeprefix("sheaf/server/static") in page
    assert not (unpacked / "web/node_modules").exists()


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (ROOT / "web/package-lock.json").read_text(encoding="utf-8")
