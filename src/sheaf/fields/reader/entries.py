"""A PDF form's fields as one more page of labels and values."""

import re

from msgspec.structs import replace

from sheaf.documents.model import Block, Document, Entry, Line, Page, Word
from sheaf.records.value import Box, Evidence

FORM_PAGE = 0
_STEP = 100  # Points between entries, so that none is another's neighbour.


def _label(entry: Entry) -> str:
    name = re.sub(r"\[\d+\]", "", entry.name).rpartition("/")[2].rpartition(".")[2]
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_:：-]+", " ", name).strip()


def form_page(document: Document) -> Page | None:
    lines = []
    for index, entry in enumerate(document.entries):
        text = f"{_label(entry)}: {' '.join(entry.value.split())}"
        box = Box(0, _STEP * index, 5 * len(text), _STEP * index + 10)
        lines.append(Line(text, box, (Word(text, *box, 10),)))
    if not lines:
        return None
    block = Block("paragraph", Box(0, 0, 1e6, _STEP * len(lines)), 0, len(lines))
    return Page(FORM_PAGE, 1e6, 1e9, "text", tuple(lines), (block,))


def cite(document: Document, evidence: Evidence) -> Evidence:
    """Evidence on the form's page becomes evidence of the entry itself."""
    if evidence.page != FORM_PAGE or evidence.box is None:
        return evidence
    entry = document.entries[round(evidence.box.top / _STEP)]
    return replace(evidence, method="exact", page=entry.page, box=entry.box, path=entry.name)
