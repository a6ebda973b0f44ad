"""Fit the reader's confidence weights and its flagging threshold on labelled documents.

    python benchmarks/fit_confidence.py invoice=FOLDER stock=FOLDER FOLDER… [--cache DIR] [--write]

Each folder has a truth.jsonl, and a template.json unless a built-in job is named. A reader that was
developed on these documents makes too few errors on them to learn from, so each is also read with
some of its labels garbled, as if an office had used words that the vocabulary lacks.
"""

import argparse
import hashlib
import json
import random
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

import sheaf.fields.reader
from sheaf.documents.model import Document, Line
from sheaf.documents.read import read_document
from sheaf.fields.reader.confidence import Signs
from sheaf.fields.reader.read import Reading
from sheaf.fields.reader.values import value_of
from sheaf.fields.score import matches
from sheaf.fields.template import Template
from sheaf.fields.vocabulary.matcher import is_label

GARBLED_SHARE = 0.3
GARBLED_COPIES = 2  # Together they weigh as much as the clean reading.
UNSEEN_ERRORS = 2  # Users' templates have erred about this much more often on a first run.
MOST_FLAGGED = 0.08  # The threshold is the highest that flags no more than this share of values.
RIDGE = 1.0

READER = Path(sheaf.fields.reader.__path__[0])
Array = NDArray[np.float64]


def load(path: Path, cache: Path | None) -> Document:
    kept = cache / hashlib.md5(str(path).encode()).hexdigest() if cache else None
    if kept and kept.exists():
        return msgspec.msgpack.decode(kept.read_bytes(), type=Document)
    document = read_document(path.read_bytes(), path.name)
    if kept:
        kept.write_bytes(msgspec.msgpack.encode(document))
    return document


def garbled(document: Document, chance: random.Random) -> Document:
    def line_of(line: Line) -> Line:
        label = line.text.replace("：", ":").partition(":")[0]
        if not is_label(label) or chance.random() > GARBLED_SHARE:
            return line
        text = "".join(map(_other_letter, label)) + line.text[len(label) :]
        words, at = [], 0
        for word in line.words:
            at = line.text.find(word.text, at)
            words.append(replace(word, text=text[at : at + len(word.text)]))
            at += len(word.text)
        return Line(text, line.box, tuple(words))

    pages = (replace(page, lines=tuple(map(line_of, page.lines))) for page in document.pages)
    return replace(document, pages=tuple(pages))


def _other_letter(letter: str) -> str:
    if not letter.isalpha():
        return letter
    if not letter.isascii():
        return chr(ord(letter) + 7)
    first = ord("A" if letter.isupper() else "a")
    return chr(first + (ord(letter) - first + 7) % 26)


def readings(source: str, cache: Path | None) -> Iterator[tuple[Signs, bool, float]]:
    """Each value's signs, whether it is right, and its weight."""
    job, _, name = source.rpartition("=")
    folder = Path(name)
    path = READER.parents[1] / "templates" / f"{job}.json" if job else folder / "template.json"
    template = Template.of(json.loads(path.read_text(encoding="utf-8")))
    chance = random.Random(0)
    for line in (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines():
        truth = json.loads(line)
        clean = load(folder / truth["file"], cache)
        copies = [(garbled(clean, chance), 1 / GARBLED_COPIES) for _ in range(GARBLED_COPIES)]
        for document, weight in [(clean, 1.0), *copies]:
            reading = Reading(document, template, {}, {})
            for field, wanted in truth["fields"].items():
                if (signs := reading.signs(field)) is not None:
                    pick = reading.assignment.pick(field)
                    data = value_of(document, reading.wanted[field], pick, signs).data
                    # A credit note's sign is set later, and is no matter of confidence.
                    right = matches(wanted, data) or matches(wanted, f"-{data}")
                    yield signs, right, weight * (1 if right or job else UNSEEN_ERRORS)


def fit(inputs: Array, right: Array, weights: Array) -> Array:
    """Logistic regression by Newton's method."""
    fitted = np.zeros(inputs.shape[1])
    for _ in range(30):
        sure = 1 / (1 + np.exp(-inputs @ fitted))
        slope = inputs.T @ (weights * (right - sure)) - RIDGE * fitted
        curve = (inputs.T * weights * sure * (1 - sure)) @ inputs + RIDGE * np.eye(len(fitted))
        fitted += np.linalg.solve(curve, slope)
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the reader's confidence.")
    parser.add_argument("sources", nargs="+", metavar="[JOB=]FOLDER")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep parsed documents")
    parser.add_argument("--write", action="store_true", help="replace the reader's weights")
    arguments = parser.parse_args()
    rows = [row for source in arguments.sources for row in readings(source, arguments.cache)]
    inputs = np.array([(1.0, *signs) for signs, _, _ in rows], dtype=float)
    right = np.array([row[1] for row in rows], dtype=float)
    weights = np.array([row[2] for row in rows])
    fitted = fit(inputs, right, weights)
    sure = 1 / (1 + np.exp(-inputs @ fitted))

    def share(chosen: NDArray[np.bool_]) -> float:
        return float(weights[chosen].sum() / weights.sum())

    threshold = max(step / 100 for step in range(100) if share(sure < step / 100) <= MOST_FLAGGED)
    result = dict(zip(("bias", *Signs._fields), map(float, fitted.round(2)), strict=True))
    result["threshold"] = threshold
    print(json.dumps(result), f"\n{len(rows)} values, {share(right == 0):.1%} wrong")
    print("confidence\tshare\tright")
    for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 0.9), (0.9, 0.97), (0.97, 1.01)):
        band = (sure >= low) & (sure < high)
        print(f"from {low}\t{share(band):.3f}\t{share(band & (right == 1)) / share(band):.3f}")
    if arguments.write:
        text = json.dumps(result, indent=2) + "\n"
        (READER / "confidence.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
