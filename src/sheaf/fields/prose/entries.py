"""Values that belong together: a school with its degree, or the members of one list."""

import re
from itertools import pairwise

from sheaf.fields.prose.flow import same_row
from sheaf.fields.prose.hits import Finder, Hit

SAME_ENTRY = 0.2  # Added for standing with the other field's value, and taken off for another's.
FARTHEST_LINES = 6
MOST_ENTRIES = 100  # Pairing costs the square of this.
FIRM = 0.7  # Two members this sure make their sentence the one that lists them all.
ELSEWHERE = 0.4  # Taken off what is found outside that sentence.


_CONJUNCTION = re.compile(r"\band\b|[&与和及]", re.IGNORECASE)


def favour_one_sentence(finder: Finder, hits: list[Hit]) -> None:
    flow = finder.flow
    for one, other in pairwise(hit.filler for hit in hits if hit.score >= FIRM):
        start, end = flow.sentence_at(one.start, one.end)
        two = other.start < end and other.content != one.content
        if two and _CONJUNCTION.search(flow.text, one.end, other.start):
            for hit in hits:
                hit.boost -= 0 if start <= hit.filler.start < end else ELSEWHERE
            return


def favour_partners(finder: Finder, hits: list[Hit], others: list[Hit], chosen: object) -> None:
    hits, others = hits[:MOST_ENTRIES], others[:MOST_ENTRIES]
    for hit in hits:
        if partners := _partners(finder, hit, hits, others):
            agrees = any(partner.filler.content == chosen for partner in partners)
            hit.boost += SAME_ENTRY if agrees else -SAME_ENTRY


def _partners(finder: Finder, hit: Hit, hits: list[Hit], others: list[Hit]) -> list[Hit]:
    flow, start = finder.flow, hit.filler.start
    section, placed = finder.section_at(start), flow.line_at(start)
    mine = [h for h in hits if finder.section_at(h.filler.start) == section]
    theirs = [h for h in others if finder.section_at(h.filler.start) == section]

    def in_row(other: Hit) -> bool:
        line = flow.line_at(other.filler.start)
        return line.page is placed.page and same_row(line.box, placed.box)

    if (row := list(filter(in_row, theirs))) and sum(map(in_row, mine)) == 1:
        return row
    first, last = flow.sentence_at(start, hit.filler.end)
    first, stop = max(first, flow.text.rfind(";", first, start)), flow.text.find(";", start, last)
    clause = range(first, last if stop < 0 else stop)
    if sum(h.filler.start in clause for h in mine) == 1 and (
        beside := [h for h in theirs if h.filler.start in clause]
    ):
        return beside
    if not theirs:
        return []
    # Whichever of the two opens the section opens every entry.
    starts = [h.filler.start for h in mine]
    if starts[0] <= theirs[0].filler.start:
        low, high = start, min((s for s in starts if s > start), default=len(flow.text))
    else:
        low, high = max((s for s in starts if s < start), default=-1), start
    between = [h for h in theirs if low <= h.filler.start <= high]
    nearest = min(between, key=lambda h: abs(h.filler.start - start), default=None)
    if (
        nearest
        and abs(flow.index_at(nearest.filler.start) - flow.index_at(start)) <= FARTHEST_LINES
    ):
        return [nearest]
    return []
