"""Which named section each line stands in.

It goes by place on the page, not by reading order, which a column of dates or a sidebar upsets.
"""

import re
from typing import NamedTuple

from sheaf.fields.prose.flow import Flow, Placed, same_row
from sheaf.fields.prose.spec import Sections
from sheaf.fields.vocabulary.keys import key_of, readings
from sheaf.records.names import find_companies, find_schools, person_likeness

TOP = "top"  # The section before the first heading.
HEADING = "heading"  # The headings themselves.
UNKNOWN = "unknown"  # Under a heading that looks like the others but is not listed.
LONGEST_HEADING = 48
COLUMN_GAP = 0.2  # Of the page's width: headings that start this far apart head different columns.
SLACK = 0.04  # Of the page's width: text may start this far left of its column's headings.

_JOINED = re.compile(r"\s(?:and|&)\s|[/&与及和、]", re.IGNORECASE)


class _Heading(NamedTuple):
    name: str
    x: float
    top: float


def sections_of(flow: Flow, sections: Sections) -> list[str]:
    """The section of each of the flow's lines."""
    names = {key_of(heading): name for name, headings in sections.items() for heading in headings}
    found: list[str] = []
    carried: list[_Heading] = []
    styles: set[object] = set()
    pages: dict[int, list[Placed]] = {}
    for placed in flow.lines:
        pages.setdefault(placed.page.number, []).append(placed)
    for lines in pages.values():
        width = lines[0].page.width
        own = {p.start: heading for p in lines if (heading := _heading(p, lines, names))}
        styles |= {_style(p) for p in lines if p.start in own and _stands_out(p, flow)}
        for placed in lines:
            if placed.start not in own and _style(placed) in styles and _is_title(placed.line.text):
                own[placed.start] = _Heading(UNKNOWN, placed.box.x0, placed.box.top - 1)
        columns = _columns([*carried, *own.values()], width)
        for placed in lines:
            if placed.start in own:
                found.append(HEADING)
                continue
            column = next(
                (c for c in columns[::-1] if c[0].x <= placed.box.x0 + SLACK * width), None
            )
            middle = (placed.box.top + placed.box.bottom) / 2
            above = [h for h in column or (columns[0] if columns else ()) if h.top <= middle]
            found.append(max(above, key=lambda h: h.top).name if above else TOP)
        carried = [max(column, key=lambda h: h.top)._replace(top=-1.0) for column in columns]
    return found


def _heading(placed: Placed, page: list[Placed], names: dict[str, str]) -> _Heading | None:
    text = placed.line.text
    cell = [other for other in page if other.cell == placed.cell] if placed.cell else []
    if 1 < len(cell) <= 4 and all(len(other.line.text) <= 2 for other in cell):
        text = "".join(other.line.text for other in cell)  # Written downwards in a narrow cell.
    if len(text) > LONGEST_HEADING:
        return None
    keys = [key for _, key in readings(text)] + [key_of(_JOINED.split(text)[0])]
    name = next((names[key] for key in keys if key in names), None)
    if name is None or (not text.isascii() and re.search(r"[:：]\s*\S", text)):
        return None
    # In the middle of a row, "Education" heads a column or labels one value of a form.
    if placed.cell and any(
        other.cell
        and other.cell.x1 <= placed.cell.x0 + 1
        and same_row(other.box, placed.box)
        and other.cell.bottom - other.cell.top < 4 * (placed.box.bottom - placed.box.top)
        for other in page
    ):
        return None
    top = placed.cell.top if placed.cell and len(cell) <= 4 else placed.box.top
    return _Heading(name, placed.box.x0, top - 1)


def _style(placed: Placed) -> object:
    bold = all(word.bold for word in placed.line.words)
    return round(placed.size * 2), bold, placed.line.text.isupper(), round(placed.box.x0 / 4)


def _stands_out(placed: Placed, flow: Flow) -> bool:
    return placed.page.kind != "scan" and placed.size > flow.body_size + 0.75


def _is_title(text: str) -> bool:
    plain = len(text.split()) <= 4 and len(text) <= (30 if text.isascii() else 8)
    return (
        plain
        and not re.search(r"[\d,，|:：]", text)
        and not find_companies(text)
        and not find_schools(text)
        and person_likeness(text) < 0.5
    )


def _columns(headings: list[_Heading], width: float) -> list[list[_Heading]]:
    """Left to right, each with its leftmost heading first."""
    columns: list[list[_Heading]] = []
    for heading in sorted(headings, key=lambda h: h.x):
        if columns and heading.x - columns[-1][-1].x < COLUMN_GAP * width:
            columns[-1].append(heading)
        else:
            columns.append([heading])
    return columns
