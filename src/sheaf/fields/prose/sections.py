"""Which named section each line stands in.

It goes by place on the page, not by reading order, which a column of dates or a sidebar upsets.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from sheaf.fields.prose.flow import Flow, Placed, same_row
from sheaf.fields.prose.spec import HEADING, TOP, UNKNOWN, Sections
from sheaf.fields.vocabulary.keys import key_of, readings, words_of
from sheaf.records.names import find_companies, find_schools

LONGEST_HEADING = 48
# These are shares of the page's width.
COLUMN_GAP = 0.2  # Headings that start this far apart head different columns.
SLACK = 0.09  # Text may start this far left of its column's headings, which follow an icon.
CENTRED = 0.02
NEIGHBOUR = 0.13  # Text this close on the left is the same row, not a sidebar.

_JOINED = re.compile(r"\s(?:and|&)\s|[/&与及和、]", re.IGNORECASE)


class _Heading(NamedTuple):
    name: str
    x: float
    top: float


class _Names(NamedTuple):
    whole: dict[str, str]  # A heading's key to its section.
    stems: dict[str, str]  # A part of a word that only one section's headings have.


def sections_of(flow: Flow, sections: Sections) -> list[str]:
    """The section of each of the flow's lines."""
    headings = _headings(flow, _names(tuple(sections.items())))
    found: list[str] = []
    carried: list[_Heading] = []
    for _, group in groupby(flow.lines, lambda placed: placed.page.number):
        lines = list(group)
        own = [headings[placed.start] for placed in lines if placed.start in headings]
        columns = _columns(carried + own, lines[0].page.width)
        found += (HEADING if p.start in headings else _section(p, columns) for p in lines)
        carried = [max(column, key=lambda h: h.top)._replace(top=-1.0) for column in columns]
    return found


def _section(placed: Placed, columns: list[list[_Heading]]) -> str:
    x, width = placed.box.x0, placed.page.width
    if not columns or x < columns[0][0].x - COLUMN_GAP * width:
        return TOP  # A sidebar with no headings of its own.
    column = next(
        (c for c in columns[::-1] if c[0].x <= min(x + SLACK * width, placed.box.x1)), columns[0]
    )
    above = [h for h in column if h.top <= (placed.box.top + placed.box.bottom) / 2]
    return max(above, key=lambda heading: heading.top).name if above else TOP


def _headings(flow: Flow, names: _Names) -> dict[int, _Heading]:
    """The listed headings, and other short lines in a style that mostly listed ones have."""
    short = [placed for placed in flow.lines if len(placed.line.text) <= LONGEST_HEADING]
    found = {placed.start: heading for placed in short if (heading := _listed(placed, names))}
    every = Counter(map(_style, flow.lines))
    listed = Counter(_style(p) for p in short if p.start in found and _stands_out(p, flow))
    for placed in short:
        style, text = _style(placed), placed.line.text
        if placed.start in found and not _stands_out(placed, flow) and _is_mid_row(placed):
            del found[placed.start]  # A job called "Internship", say.
        if placed.start not in found and 2 * listed[style] >= every[style] > 2 and _is_title(text):
            name = next((names.stems[s] for s in _stems(text) if s in names.stems), UNKNOWN)
            found[placed.start] = _Heading(name, _left(placed), placed.box.top - 1)
    return found


def _listed(placed: Placed, names: _Names) -> _Heading | None:
    text, page, top = placed.line.text, placed.page, placed.box.top
    cell = [page.lines[number].text for number in placed.cell.lines] if placed.cell else []
    if 1 < len(cell) <= 4 and all(len(part) <= 2 for part in cell):
        text = "".join(cell)  # Written downwards in a narrow cell.
    keys = [key for _, key in readings(text)] + [key_of(_JOINED.split(text)[0])]
    name = next((names.whole[key] for key in keys if key in names.whole), None)
    if name is None or re.search(r"[:：]\s*\S", text):
        return None
    ruled = page.kind == "flow" or any(rule.x0 == rule.x1 for rule in page.rules)
    if placed.cell and ruled:
        # In the middle of a row, "Education" heads a column or labels one value of a form.
        if placed.cell.col and not placed.cell.colspan > 1 and _has_left_neighbour(placed):
            return None
        if text == "".join(cell):
            top = placed.cell.box.top  # It is centred beside its rows.
    return _Heading(name, _left(placed), top - 1)


def _is_mid_row(placed: Placed) -> bool:
    box, reach = placed.box, NEIGHBOUR * placed.page.width
    beside = (line.box for line in placed.page.lines if same_row(line.box, box))
    return any(0 < box.x0 - other.x1 < reach for other in beside)


def _has_left_neighbour(placed: Placed) -> bool:
    height = placed.box.bottom - placed.box.top
    cells = (cell for table in placed.page.tables for cell in table.cells if cell.text)
    return any(
        cell.box.x1 <= placed.box.x0 + 1
        and same_row(cell.box, placed.box)
        and cell.box.bottom - cell.box.top < 4 * height
        for cell in cells
    )


def _left(placed: Placed) -> float:
    """A centred heading heads the whole width."""
    middle = (placed.box.x0 + placed.box.x1) / 2 / placed.page.width
    return 0.0 if abs(middle - 0.5) < CENTRED else placed.box.x0


def _style(placed: Placed) -> tuple[int, bool, bool]:
    bold = all(word.bold for word in placed.line.words)
    return round(placed.size * 2), bold, placed.line.text.isupper()


def _stands_out(placed: Placed, flow: Flow) -> bool:
    _, bold, capitals = _style(placed)
    return bold or capitals or placed.size > flow.body_size + 0.75


def _is_title(text: str) -> bool:
    text = readings(text)[0][0] if readings(text) else text
    plain = len(text.split()) <= 4 and len(text) <= (30 if text.isascii() else 8)
    return plain and not (
        re.search(r"[\d,，|]", text) or find_companies(text) or find_schools(text)
    )


def _stems(text: str) -> list[str]:
    return [
        stem
        for word in words_of(text)
        for stem in ([word[:4]] if word.isascii() else map(str.__add__, word, word[1:]))
        if len(stem) == 4 or not stem.isascii()
    ]


@lru_cache(maxsize=32)
def _names(sections: tuple[tuple[str, tuple[str, ...]], ...]) -> _Names:
    whole = {key_of(heading): name for name, headings in sections for heading in headings}
    users: dict[str, set[str]] = {}
    for name, headings in sections:
        for stem in (stem for heading in headings for stem in _stems(heading)):
            users.setdefault(stem, set()).add(name)
    return _Names(whole, {stem: min(used) for stem, used in users.items() if len(used) == 1})


def _columns(headings: list[_Heading], width: float) -> list[list[_Heading]]:
    """Left to right, each with its leftmost heading first."""
    columns: list[list[_Heading]] = []
    for heading in sorted(headings, key=lambda h: h.x):
        if columns and heading.x - columns[-1][-1].x < COLUMN_GAP * width:
            columns[-1].append(heading)
        else:
            columns.append([heading])
    return columns
