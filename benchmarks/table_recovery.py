"""Tables and speed on born-digital PDFs, beside pdfplumber, liteparse and PyMuPDF.

    python benchmarks/table_recovery.py DATA --peers PYTHON [--tools ...] [--sets ...]

DATA holds `icdar2013`, `zh_tables` and `long_report`. PYTHON has `peers-parsing.txt` installed.
Every tool is a whole process on one core (Linux), from start to its last JSON file. Times are
the CPU time of the process and its workers, the least of `--repeat` runs, after a
first one that fills the bytecode cache as an installer would.
"""

import argparse
import os
import resource
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from table_scores import score

TOOLS = ["sheaf", "liteparse", "pdfplumber", "pymupdf"]
SETS = ["icdar2013", "zh_tables", "long_report"]


def command(tool: str, peers: str, pdfs: Sequence[Path], out: str) -> list[str | Path]:
    if tool == "sheaf":
        return [sys.executable, "-m", "sheaf", "parse", *pdfs, "--out", out, "--jobs", "1"]
    return [peers, Path(__file__).with_name("parse_peers.py"), tool, out, *pdfs]


def cpu_seconds(arguments: Sequence[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(arguments, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--repeat", type=int, default=1)
    options = parser.parse_args()
    short = min((options.data / "icdar2013").glob("*.pdf"), key=lambda pdf: pdf.stat().st_size)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cache = TemporaryDirectory()
    os.environ["PYTHONPYCACHEPREFIX"] = cache.name
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| set | tool | precision | recall | F1 | CPU s | ms a page |\n" + "|---" * 7 + "|")
    for name in options.sets:
        pdfs = sorted((options.data / name).glob("*.pdf"))
        pages = sum(len(pypdfium2.PdfDocument(pdf)) for pdf in pdfs)
        for tool in options.tools:
            with TemporaryDirectory() as out:
                cpu_seconds(command(tool, options.peers, [short], out))
                arguments = command(tool, options.peers, pdfs, out)
                seconds = min(cpu_seconds(arguments) for _ in range(options.repeat))
                accuracy = ["", "", ""]
                if any((options.data / name).glob("*.truth.json")):
                    found = score(pdfs, Path(out))
                    accuracy = [f"{figure:.3f}" for figure in (*found, found.f1)]
            times = f"{seconds:.2f}", f"{1000 * seconds / pages:.1f}"
            print(
                "|",
                " | ".join((f"{name} ({pages} pages)", tool, *accuracy, *times)),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
