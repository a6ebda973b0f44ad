"""CPU time that the built-in reader takes for one parsed document.

python benchmarks/reader.py FOLDER [--job invoice] [--most 300]
"""

import argparse
import json
import time
from datetime import date
from importlib.resources import files
from pathlib import Path

from sheaf.documents.read import read_document
from sheaf.fields.checks import apply_checks
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Template


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the built-in reader.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--job", default="invoice")
    parser.add_argument("--most", type=int, default=300, help="how many of its PDFs to read")
    arguments = parser.parse_args()
    source = files("sheaf").joinpath("templates", f"{arguments.job}.json")
    template = Template.of(json.loads(source.read_text(encoding="utf-8")))
    paths = sorted(arguments.folder.glob("*.pdf"))[: arguments.most]
    documents = [read_document(path.read_bytes(), path.name) for path in paths]
    times = []
    for document in documents:
        start = time.process_time()
        apply_checks(read_fields(document, template, today=date.today()), template)
        times.append(1000 * (time.process_time() - start))
    first, *others = times
    print(f"first document, with loading the vocabulary: {first:.0f} ms")
    print(f"each of the other {len(others)}: {sum(others) / len(others):.1f} ms")


if __name__ == "__main__":
    main()
