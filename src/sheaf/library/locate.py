"""Between a page's text and places on it, for a viewer."""

import re

from sheaf.documents.model import Document, Line, Page
from sheaf.records.value import Box, Evidence

MOST_MATCHES = 2000


def find(document: Document, text: str) -> list[Evidence]:
    """Every place where a line holds the text, whatever its case and spacing."""
    characters = "".join(text.split())[:200]
    pattern = re.compile(r"\s*".join(map(re.escape, characters)), re.IGNORECASE)
    found: list[Evidence] = []
    for page in document.pages if characters else ():
        for index, line in enumerate(page.lines):
            found += (
                page.evidence(index, *m.span(), "person") for m in pattern.finditer(line.text)
            )
        if len(found) >= MOST_MATCHES:
            break
    return found[:MOST_MATCHES]


def inside(page: Page, box: Box) -> Evidence | None:
    """The text within a box that a person drew. A box with no size takes the word under it."""
    parts = [
        page.evidence(index, *span, "person")
        for index, line in enumerate(page.lines)
        if (span := _span(line, box))
    ]
    return Evidence.joined(parts) if parts else None


def _span(line: Line, box: Box) -> tuple[int, int] | None:
    shared = min(line.box.bottom, box.bottom) - max(line.box.top, box.top)
    if shared < min(line.box.bottom - line.box.top, box.bottom - box.top) / 2:
        return None
    if box.x0 == box.x1:
        words = re.finditer(r"[^\s:：]+", line.text)
        boxes = ((word.span(), line.box_of(*word.span())) for word in words)
        return next((span for span, b in boxes if b.x0 <= box.x0 <= b.x1), None)
    boxes_by_index = {i: line.box_of(i, i + 1) for i, c in enumerate(line.text) if c != " "}
    within = [i for i, b in boxes_by_index.items() if box.x0 <= (b.x0 + b.x1) / 2 <= box.x1]
    return (within[0], within[-1] + 1) if within else None
