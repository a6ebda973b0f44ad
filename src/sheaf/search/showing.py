"""What to show of a hit: an excerpt with the query's words marked, and their places on the page."""

from bisect import bisect_left

from msgspec import Struct

from sheaf.documents.model import Page
from sheaf.records.value import Evidence
from sheaf.search import terms

EXCERPT_CHARACTERS = 200
LEAD_IN = 30


class Fragment(Struct, frozen=True):
    text: str
    matches: bool = False


def excerpt(text: str, query: str) -> list[Fragment]:
    """The stretch that has the most of the query."""
    text = " ".join(text.split())
    spans = terms.spans(text, terms.telling(terms.weights(query)))

    def worth(first: int) -> int:
        stop = bisect_left(spans, (spans[first][0] + EXCERPT_CHARACTERS - LEAD_IN, 0))
        return sum(map(len, {text[a:b].casefold() for a, b in spans[first:stop]}))

    anchor = spans[max(range(len(spans)), key=worth)][0] if spans else 0
    start = max(anchor - LEAD_IN, 0)
    if start:
        start = text.find(" ", start, anchor) + 1 or start
    at, end = start, start + EXCERPT_CHARACTERS
    fragments = [Fragment("…" if start else "")]
    for first, last in spans:
        if start <= first < end:
            fragments += Fragment(text[at:first]), Fragment(text[first:last], True)
            at = last
    fragments += Fragment(text[at:end]), Fragment("…" if max(at, end) < len(text) else "")
    return [fragment for fragment in fragments if fragment.text]


def places(page: Page, lines: tuple[int, int], query: str) -> list[Evidence]:
    """The query's words within these lines or, if they have none, the lines themselves."""
    sought = terms.telling(terms.weights(query))
    texts = list(enumerate(page.lines))[max(lines[0], 0) : lines[1]]
    found = [(at, *span) for at, line in texts for span in terms.spans(line.text, sought)]
    whole = [(at, 0, len(line.text)) for at, line in texts]
    return [page.evidence(*place) for place in found or whole]
