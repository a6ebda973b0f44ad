"""Find the spans of a document that best fit a set of weighted features."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sheaf.fields.learning.features import Sheet
from sheaf.fields.spellings import TEXT, respelled

# Text can start and end anywhere, so only the likeliest lines and starts are tried.
LINES_TRIED = 8
STARTS_A_LINE = 3
ENDS_A_START = 3
MOST_TOKENS = 80

Weigh = Callable[[Iterable[str]], float]


class Span(NamedTuple):
    score: float
    sheet: Sheet
    start: int
    end: int
    data: str


def weigher(weights: Mapping[str, float]) -> Weigh:
    """Summed in name order, so that a score never depends on how a set was hashed."""
    return lambda features: sum(weights[name] for name in sorted(weights.keys() & features))


def features_of(sheet: Sheet, start: int, end: int, spelling: str) -> frozenset[str]:
    features = sheet.place(sheet.line_at(start)).union(
        sheet.edge(start, -1), sheet.edge(end, 1), sheet.own(start, end)
    )
    if spelling in TEXT:
        return features
    return features.union(sheet.ranks(spelling).get((start, end), ()))


def best_spans(sheets: Sequence[Sheet], spelling: str, weigh: Weigh) -> list[Span]:
    spans = (_texts if spelling in TEXT else _figures)(sheets, spelling, weigh)
    return sorted(spans, key=lambda span: -span.score)


def _figures(sheets: Sequence[Sheet], spelling: str, weigh: Weigh) -> Iterator[Span]:
    for sheet in sheets:
        ranks = sheet.ranks(spelling)
        places: dict[int, float] = {}
        for start, end, data in sheet.readings(spelling):
            line = sheet.line_at(start)
            if line not in places:
                places[line] = weigh(sheet.place(line))
            rest = (*sheet.edge(start, -1), *sheet.edge(end, 1), *sheet.own(start, end))
            yield Span(places[line] + weigh((*rest, *ranks[start, end])), sheet, start, end, data)


def _texts(sheets: Sequence[Sheet], spelling: str, weigh: Weigh) -> Iterator[Span]:
    lines = [(sheet, line) for sheet in sheets for line in range(len(sheet.page.lines))]
    for sheet, line in heapq.nlargest(LINES_TRIED, lines, key=lambda x: weigh(x[0].place(x[1]))):
        place = weigh(sheet.place(line))
        first, stop, beyond = (
            bisect_left(sheet.tokens, (sheet.starts[index], 0))
            for index in (line, line + 1, _last_line(sheet, line) + 1)
        )
        starts = {i: weigh(sheet.edge(sheet.tokens[i][0], -1)) for i in range(first, stop)}
        ends = {i: weigh(sheet.edge(sheet.tokens[i][1], 1)) for i in range(first, beyond)}
        for opening in heapq.nlargest(STARTS_A_LINE, starts, key=starts.__getitem__):
            later = range(opening, min(beyond, opening + MOST_TOKENS))
            for closing in heapq.nlargest(ENDS_A_START, later, key=ends.__getitem__):
                start, end = sheet.tokens[opening][0], sheet.tokens[closing][1]
                score = place + starts[opening] + ends[closing] + weigh(sheet.own(start, end))
                yield Span(score, sheet, start, end, respelled(sheet.text[start:end], spelling))


def _last_line(sheet: Sheet, line: int) -> int:
    """A value may wrap onto the next two lines, if each stands right under the one before."""
    lines, last = sheet.page.lines, line
    while last < min(line + 2, len(lines) - 1):
        above, below = lines[last].box, lines[last + 1].box
        height = above.bottom - above.top
        if not (-height / 2 < below.top - above.bottom < height and below.x0 < above.x1):
            break
        last += 1
    return last
