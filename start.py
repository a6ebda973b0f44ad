"""Set Sheaf up in .venv, once, and run it.

python start.py demo    any `sheaf` command; with none, the window
python start.py test    the tests; further arguments go to pytest
python start.py setup   only the set-up, with the development tools
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def fingerprint() -> str:
    """Changes when the dependencies or the view's sources do."""
    paths = [ROOT / "pyproject.toml", ROOT / "constraints.txt", *ROOT.glob("web/src/**/*.*")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()


def set_up(extras: str) -> None:
    stamp = VENV / "sheaf-installed"
    if stamp.exists() and stamp.read_text() in (fingerprint() + extras, fingerprint() + "[dev]"):
        return
    print("Setting Sheaf up. This takes a few minutes, once.", file=sys.stderr)
    if not stamp.exists():
        venv.create(VENV, with_pip=True)
    install = ["-m", "pip", "install", "-qq", "-c", "constraints.txt"]
    if status := subprocess.call([PYTHON, *install, "-e", f".{extras}"], cwd=ROOT, stdout=2):
        sys.exit(status)
    compileall.compile_dir(ROOT / "src", quiet=1)
    stamp.write_text(fingerprint() + extras)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Sheaf needs Python 3.11 or later.")
    command = arguments[0] if arguments else ""
    set_up("[dev]" if command in ("test", "setup") else "")
    if command == "setup":
        return 0
    if command == "test":
        pytest = ["-m", "pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
        return subprocess.call([PYTHON, *pytest, *arguments[1:]], cwd=ROOT)
    with subprocess.Popen([PYTHON, "-m", "sheaf", *arguments]) as sheaf:
        while True:
            try:
                return sheaf.wait()
            except KeyboardInterrupt:
                continue  # Sheaf got it too, and is saving its place.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
