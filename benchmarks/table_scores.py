"""The ICDAR 2013 measure of table recovery, with detection included.

Each cell that has text is related to its nearest such neighbour to the right and below. The
relations of a page are compared as multisets. Precision and recall are averaged over documents,
and F1 is the harmonic mean of those averages.
"""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

Relation = tuple[int, str, str, str]  # Page, direction, text and the neighbour's text.


class Score(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0


def relations(page: int, cells: Sequence[dict[str, Any]]) -> Iterator[Relation]:
    texts = ["".join(unicodedata.normalize("NFKC", cell["text"]).split()) for cell in cells]
    lanes: defaultdict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
    for index, cell in enumerate(cells):
        for direction, lane, along in (("right", "row", "col"), ("down", "col", "row")):
            for place in range(cell[f"{lane}span"] if texts[index] else 0):
                lanes[direction, cell[lane] + place].append((cell[along], index))
    # A set, so that two cells that touch along several rows or columns count once.
    pairs = {
        (direction, first, second)
        for (direction, _), members in lanes.items()
        for (_, first), (_, second) in pairwise(sorted(members))
    }
    return ((page, direction, texts[first], texts[second]) for direction, first, second in pairs)


def read(path: Path) -> Counter[Relation]:
    tables = json.loads(path.read_bytes())["tables"] if path.exists() else []
    return Counter(found for table in tables for found in relations(table["page"], table["cells"]))


def compare(truth: Counter[Relation], found: Counter[Relation]) -> Score:
    if not truth or not found:
        return Score(float(truth == found), float(truth == found))
    right = (truth & found).total()
    return Score(right / found.total(), right / truth.total())


def score(pdfs: Sequence[Path], out: Path) -> Score:
    """Where a document has two readings that are equally right, the better match counts."""
    scores = []
    for pdf in pdfs:
        found = read(out / f"{pdf.stem}.json")
        readings = pdf.parent.glob(f"{pdf.stem}.truth*.json")
        scores.append(max((compare(read(path), found) for path in readings), key=lambda s: s.f1))
    return Score(fmean(s.precision for s in scores), fmean(s.recall for s in scores))
