"""Accuracy and speed of the resume and contract templates on labelled folders.

Usage: python benchmarks/prose.py resume|contract FOLDER... [--third]

Each folder holds documents and a truth.jsonl. `--third` takes every third document only, from the
first. Clause verdicts are reported apart from the other fields.
"""

import argparse
import json
import time
from collections import defaultdict
from datetime import date
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from sheaf.documents.read import read_document
from sheaf.fields.checks import apply_checks
from sheaf.fields.reader.read import read_fields
from sheaf.fields.score import matches
from sheaf.fields.template import Template


def measure(folder: Path, template: Template, step: int) -> None:
    lines = (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()[::step]
    outcomes: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    seconds = pages = 0.0
    for truth in map(json.loads, lines):
        document = read_document((folder / truth["file"]).read_bytes(), truth["file"])
        started = time.process_time()
        record = apply_checks(read_fields(document, template, today=date.today()), template)
        seconds += time.process_time() - started
        pages += len(document.pages)
        for name, wanted in truth["fields"].items():
            value = record.fields.get(name)
            right = value is not None and matches(wanted, value.data)
            flagged = value is None or value.flag is not None
            outcomes["clauses" if wanted in ("yes", "no") else "fields"].append((right, flagged))
    for group, scored in outcomes.items():
        accuracy = fmean(right for right, _ in scored)
        silent = fmean(not right and not flagged for right, flagged in scored)
        review = fmean(flagged for _, flagged in scored)
        figures = f"{accuracy:.3f}\t{silent:.3f}\t{review:.3f}\t{1000 * seconds / pages:.0f}"
        print(f"{folder.name}\t{group}\t{len(scored)}\t{figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["resume", "contract"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--third", action="store_true")
    arguments = parser.parse_args()
    source = files("sheaf").joinpath("templates", f"{arguments.job}.json").read_bytes()
    template = Template.of(json.loads(source))
    print("set\tgroup\tcount\taccuracy\tsilent\tflagged\tms a page")
    for folder in arguments.folders:
        measure(folder, template, 3 if arguments.third else 1)


if __name__ == "__main__":
    main()
