"""From a folder of invoices to a workbook, beside pdfplumber reading only text and tables.

    python benchmarks/invoices.py [--count 1000] [--peers PYTHON]

PYTHON has the packages of peers-parsing.txt. Each program is timed whole, held to one core (Linux).
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from invoice_maker import make

PEER = """
import sys, pdfplumber
for path in sys.argv[1:]:
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            page.extract_text(), page.extract_tables()
"""


def timed(*command: str | Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU with all its processes."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return time.perf_counter() - start, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--peers", default=sys.executable)
    options = parser.parse_args()
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make(folder, options.count)
        files = sorted((folder / "inbox").iterdir())
        sheaf = (sys.executable, "-m", "sheaf", "-w", folder / "workspace")
        run = (*sheaf, "run", "invoice", folder / "inbox", "-o", folder / "out.xlsx")
        peer = timed(options.peers, "-c", PEER, *files)
        first, again = timed(*run), timed(*run)
        for label, (clock, cpu) in {"pdfplumber": peer, "Sheaf": first, "again": again}.items():
            print(f"{label:12}{clock:7.2f} s {cpu:7.2f} CPU s")
        for index, unit in enumerate(("clock", "CPU")):
            share, repeat = first[index] / peer[index], again[index] / first[index]
            print(f"{unit}: {share:.2f} of pdfplumber's time; again, {repeat:.2f} of the first run")
        scores = subprocess.check_output(
            [*sheaf, "eval", "invoice", folder / "truth.jsonl"], text=True
        )
        print(*scores.splitlines()[-9:], sep="\n")


if __name__ == "__main__":
    main()
