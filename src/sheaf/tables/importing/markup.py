"""Tables in Markdown and HTML."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from sheaf.tables.importing.grid import MAX_CELLS, MAX_COLUMNS, Grid, too_large
from sheaf.tables.sheet import Merge

if TYPE_CHECKING:
    from lxml.etree import _Element
    from markdown_it import MarkdownIt

_RULE = re.compile(r":?-+:?")
_CELL = re.compile(r"((?:\\.?|[^|\\])*+)\|")
_PLAIN = re.compile(r"[^\\`*_\[<&~]*")
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_STYLING = re.compile(r"</(?:b|i|u|em|strong|code|span|sub|sup|font|a)>", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_BLOCKS = frozenset(("p", "div", "li", "tr", "h1", "h2", "h3", "h4"))


def read_markdown(text: str, name: str, stem: str) -> list[Grid]:
    grids, title, fenced = [], stem, False
    rows: list[list[str]] | None = None
    previous = ""
    for line in re.split(r"\r\n|\r|\n", text):
        line = line.strip(" \t").lstrip("> ") if line.startswith(">") else line.strip(" \t")
        if rows is not None and "|" in line:
            rows.append(_cells(line))
            continue
        rows = None
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif (
            not fenced
            and "|" in previous
            and "|" in line
            and all(map(_RULE.fullmatch, _cells(line)))
        ):
            rows = [_cells(previous)]
            grids.append(Grid(title, partial(iter, rows), decimal=".", headed=True, ragged=True))
        elif not fenced and re.match(r"#+ ", line):
            title = _inline(line.strip("# "))
        previous = line
    return grids or read_html(text, name, stem)


def _cells(line: str) -> list[str]:
    cells = _CELL.findall(line.removeprefix("|") + " |")
    if len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return [_inline(cell.strip(" \t")) for cell in cells]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")


def _inline(source: str) -> str:
    """A lone "<b>" or the stars of "2*3*4" are text, as whoever typed them meant."""
    if _PLAIN.fullmatch(source):
        return source
    styled = _STYLING.search(source)
    source = re.sub(r"(?<=[0-9A-Za-z])\*(?=[0-9A-Za-z])", r"\\*", source)
    parts = []
    for token in _parser().parseInline(source)[0].children or ():
        if token.type == "html_inline":
            parts.append(
                "\n" if _BREAK.fullmatch(token.content) else "" if styled else token.content
            )
        else:
            parts.append(
                token.content.replace("\\|", "|") if token.type == "code_inline" else token.content
            )
    return "".join(parts)


def read_html(text: str, name: str, stem: str) -> list[Grid]:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(f"{text}<p></p>".encode(), parser)
    ours = root.find("head/meta[@name='generator'][@content='Sheaf']") is not None
    tables = [table for table in root.iter("table") if not _is_frame(table)]
    return [_html_grid(table, name, stem, ours) for table in tables]


def _is_frame(table: "_Element") -> bool:
    """A table that only lays out the page, or one that is part of a real table's cell."""
    if table.find(".//table") is not None and len(_table_rows(table)) < 2:
        return True
    return any(len(_table_rows(outer)) > 1 for outer in table.iterancestors("table"))


def _table_rows(table: "_Element") -> list["_Element"]:
    return [
        row for path in ("thead/tr", "tr", "tbody/tr", "tfoot/tr") for row in table.findall(path)
    ]


def _html_grid(table: "_Element", name: str, stem: str, ours: bool) -> Grid:
    elements = _table_rows(table)
    rows, merges, size = [], [], 0
    covered: dict[int, int] = {}  # For each column, the first row below its span.
    for index, element in enumerate(elements):
        row: list[str] = []
        for cell in element.iterchildren("td", "th"):
            while covered.get(len(row), 0) > index:
                row.append("")
            left = len(elements) - index
            rowspan = min(_span(cell, "rowspan") or left, left)
            colspan = _span(cell, "colspan") or 1
            if len(row) + colspan > MAX_COLUMNS:
                raise too_large(name)
            colspan = next(
                (n for n in range(1, colspan) if covered.get(len(row) + n, 0) > index), colspan
            )
            if rowspan * colspan > 1:
                merges.append(Merge(index, len(row), rowspan, colspan))
                covered.update(dict.fromkeys(range(len(row), len(row) + colspan), index + rowspan))
            row += [_text(cell, ours), *[""] * (colspan - 1)]
        rows.append(row)
        if (size := size + len(row)) > MAX_CELLS:
            raise too_large(name)
    caption = table.find("caption")
    title = "" if caption is None else _text(caption, ours)
    return Grid(title or stem, partial(iter, rows), merges, decimal=".", headed=ours)


def _span(cell: "_Element", attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", cell.get(attribute) or "")
    return int(digits[1]) if digits else 1


def _text(cell: "_Element", ours: bool) -> str:
    """Our own pages keep their white space; a browser collapses anyone else's."""
    if ours:
        return "".join("\n" if piece is None else piece for piece in _pieces(cell))
    text = "".join("\n" if piece is None else _SPACES.sub(" ", piece) for piece in _pieces(cell))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _pieces(cell: "_Element") -> Iterator[str | None]:
    """The text inside, with None for each line break."""
    from lxml import etree

    for event, element in etree.iterwalk(cell, events=("start", "end")):
        if element.tag in _BLOCKS or (element.tag == "br" and event == "start"):
            yield None
        if event == "start" and element.tag not in ("script", "style"):
            yield element.text or ""
        elif event == "end" and element is not cell:
            yield (" " if element.tag in ("td", "th") else "") + (element.tail or "")
