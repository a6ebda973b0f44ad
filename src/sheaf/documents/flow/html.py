"""The visible text and tables of a web page. Nothing that it links to is fetched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lxml import etree

from sheaf.documents import limits, problems
from sheaf.documents.flow.content import (
    BODY_SIZE,
    HEADING_SIZES,
    Alignment,
    Content,
    Grid,
    GridCell,
    Item,
    Paragraph,
    Span,
)
from sheaf.documents.model import BlockKind
from sheaf.documents.package import Element, local
from sheaf.documents.reading import Extras

MOST_SPAN = 1000  # HTML's own limit on colspan.
LIST_INDENT = 18.0

_UNSHOWN = {"head", "script", "style", "template", "noscript", "svg", "iframe", "object", "select"}
_INLINE = {
    "a", "abbr", "b", "big", "cite", "code", "em", "font", "i", "img", "ins", "kbd", "label",
    "mark", "nobr", "q", "s", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "wbr",
    "br", "input", "o:p",
}  # fmt: skip
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(\.0*)?\s*(;|$)"
    r"|font-size\s*:\s*[01](px|pt)?\s*(;|$)(?!.)|(left|text-indent)\s*:\s*-\d{4}",
    re.IGNORECASE,
)
_WHITE = re.compile(r"(?<![-\w])color\s*:\s*(white|#fff(fff)?)\b", re.IGNORECASE)
_BOLD = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.IGNORECASE)
_ALIGN = re.compile(r"text-align\s*:\s*(center|right)", re.IGNORECASE)
_ALIGNMENTS: dict[str, Alignment] = {"center": "center", "right": "right"}
_CLASS_RULE = re.compile(r"(?:^|(?<=[}]))\s*\.([\w-]+)\s*\{([^{}]*)\}")


@dataclass(frozen=True)
class _Style:
    kind: BlockKind = "paragraph"
    level: int = 0
    align: Alignment = "left"
    bold: bool = False
    size: float = BODY_SIZE
    verbatim: bool = False
    grounded: bool = False  # Something around it has a background.


def read_html(text: str, name: str) -> Content:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(b"<html>" + text.encode(errors="replace"), parser)
    reader = _Reader(root, name)
    items = reader.items(root, _Style())
    return Content(items, Extras(warnings=(problems.HIDDEN_TEXT,) if reader.hid else ()))


class _Reader:
    def __init__(self, root: Element, name: str) -> None:
        self._name, self._cells, self.hid = name, 0, False
        sheet = "".join(style.text or "" for style in root.iter("style"))
        self._classes = dict(_CLASS_RULE.findall(sheet.partition("@media")[0]))
        self._has_backdrop = "background" in sheet
        self._markers: dict[Element, str] = {}

    def items(self, parent: Element, style: _Style) -> tuple[Item, ...]:
        items: list[Item] = []
        spans = [Span(self._markers.pop(parent))] if parent in self._markers else []
        for found in self._flow(parent, style):
            if isinstance(found, Span):
                spans.append(found)
            else:
                items += [*_paragraph(spans, style), found]
                spans = []
        return (*items, *_paragraph(spans, style))

    def _flow(self, parent: Element, style: _Style) -> Iterator[Span | Item]:
        yield _span(parent.text, style)
        for child in parent:
            tag = local(child)
            inner = self._style(child, style)
            if inner is None:
                pass
            elif tag == "br":
                yield Span("\n", style.bold, style.size)
            elif tag == "input":
                shown = child.get("type", "text") in ("text", "number", "date", "email")
                yield _span(f" {child.get('value', '')} " if shown else "", inner)
            elif tag == "table":
                yield from self._table(child, inner)
            elif tag in _INLINE or (tag == "p" and local(parent) == "li"):
                yield from self._flow(child, inner)
            else:
                self._number(child)
                yield from self.items(child, inner)
            yield _span(child.tail, style)

    def _number(self, element: Element) -> None:
        if local(element) in ("ol", "ul"):
            for count, item in enumerate(element.iterfind("li"), _count(element, "start", 10**9)):
                self._markers[item] = f"{count}. " if local(element) == "ol" else "• "

    def _style(self, element: Element, outer: _Style) -> _Style | None:
        """None if it is not shown."""
        tag = local(element)
        if tag in _UNSHOWN or tag == "del":
            return None
        rules = [self._classes.get(name, "") for name in element.get("class", "").split()]
        css = ";".join([*rules, element.get("style", "")]).strip(" ;")
        grounded = outer.grounded or "background" in css or "bgcolor" in element.attrib
        white = _WHITE.search(css) and not (grounded or self._has_backdrop)
        if "hidden" in element.attrib or _HIDING.search(css) or white:
            self.hid |= bool("".join(element.itertext()).strip())
            return None
        aligned = _ALIGN.search(css)
        align = (aligned[1] if aligned else element.get("align", tag)).lower()
        style = replace(
            outer,
            align=_ALIGNMENTS.get(align, "left" if tag == "table" else outer.align),
            bold=outer.bold or tag in ("b", "strong", "th") or bool(_BOLD.search(css)),
            verbatim=outer.verbatim or tag == "pre",
            grounded=grounded,
        )
        if re.fullmatch("h[1-6]", tag):
            level = int(tag[1])
            return replace(
                style, kind="heading", level=level, bold=True, size=HEADING_SIZES[level - 1]
            )
        return replace(style, kind="list_item", level=outer.level + 1) if tag == "li" else style

    def _table(self, table: Element, style: _Style) -> Iterator[Item]:
        for caption in table.iterfind("caption"):
            yield from self.items(caption, style)
        rows = [
            (row, inner)
            for path in ("thead/tr", "tr", "form/tr", "tbody/tr", "tfoot/tr")
            for row in table.iterfind(path)
            if (inner := self._style(row, style))
        ]
        cells: list[GridCell] = []
        taken_until: dict[int, int] = {}
        header_rows = 0
        for index, (row, row_style) in enumerate(rows):
            header_rows += index == header_rows and row.find("td") is None
            col = 0
            for cell in row.iterchildren("td", "th"):
                if (inner := self._style(cell, row_style)) is None:
                    continue
                while taken_until.get(col, 0) > index:
                    col += 1
                down, across = _count(cell, "rowspan", len(rows) - index), _count(cell, "colspan")
                self._cells += down * across
                limits.check_cells(self._cells, self._name)
                cells.append(GridCell(index, col, self.items(cell, inner), down, across))
                taken_until |= dict.fromkeys(range(col, col + across), index + down)
                col += across
        yield Grid(tuple(cells), header_rows)


def _count(element: Element, name: str, most: int = MOST_SPAN) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", element.get(name, ""))
    return min(max(int(digits[1]), 1), most) if digits else 1


def _span(text: str | None, style: _Style) -> Span:
    text = text or ""
    return Span(
        text if style.verbatim else re.sub(r"[ \t\r\n]+", " ", text), style.bold, style.size
    )


def _paragraph(spans: list[Span], style: _Style) -> Iterator[Paragraph]:
    kept: list[Span] = []
    for span in spans:
        opens_line = not kept or kept[-1].text[-1] in " \n"
        text = span.text.lstrip(" ") if opens_line and not style.verbatim else span.text
        kept += [Span(text, span.bold, span.size)] if text else []
    if any(span.text.strip() for span in kept):
        indent = LIST_INDENT * (style.level - 1) if style.kind == "list_item" else 0.0
        yield Paragraph(tuple(kept), style.kind, style.level, style.align, indent)
