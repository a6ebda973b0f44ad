"""Born-digital pages: Sheaf beside pdfplumber and liteparse, each as a whole process.

    python benchmarks/pages.py DATA [--peers PYTHON]

PYTHON is an interpreter that has the packages of peers-parsing.txt. Each program gives the text
and the tables of the ICDAR 2013 and Chinese table sets; start-up and imports are counted.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import pypdfium2

PROGRAMS = {
    "pdfplumber": """
import pdfplumber
for path in sys.argv[1:]:
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            page.extract_text(), page.extract_tables()
""",
    "liteparse": """
from liteparse import LiteParse
parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
for path in sys.argv[1:]:
    parser.parse(path)
""",
    "Sheaf": """
from sheaf.documents.read import read_document
for path in sys.argv[1:]:
    read_document(open(path, "rb").read(), path)
""",
    "Sheaf, read stage": """
from sheaf.documents.read import read_pages
for path in sys.argv[1:]:
    list(read_pages(open(path, "rb").read(), path))
""",
}


def cpu_seconds(python: str, program: str, files: list[Path]) -> float:
    timed = f"import sys, time\n{program}\nprint(time.process_time())"
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([python, "-c", timed, *files], env=one_thread).split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", default=sys.executable)
    options = parser.parse_args()
    public = options.data / "public"
    files = sorted([*(public / "icdar2013").glob("*.pdf"), *(public / "zh_tables").glob("*.pdf")])
    pages = sum(len(pypdfium2.PdfDocument(file)) for file in files)
    seconds = {
        name: cpu_seconds(sys.executable if "Sheaf" in name else options.peers, program, files)
        for name, program in PROGRAMS.items()
    }
    print(f"{pages} pages")
    for name, spent in seconds.items():
        ratio = seconds["pdfplumber"] / spent
        print(f"{name:18}{spent / pages * 1000:6.1f} CPU ms a page, {ratio:4.1f} x pdfplumber")


if __name__ == "__main__":
    main()
