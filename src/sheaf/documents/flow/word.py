"""A Word document's final text: revisions applied, text boxes once, lists numbered."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from sheaf.documents import limits, problems
from sheaf.documents.flow import word_grounds
from sheaf.documents.flow.content import (
    BODY_SIZE,
    Alignment,
    Content,
    Grid,
    GridCell,
    Item,
    PageBreak,
    Paragraph,
    Span,
    TextBox,
    paragraphs,
)
from sheaf.documents.flow.word_boxes import EMU, place_of
from sheaf.documents.flow.word_grounds import Ground, blends, shaded
from sheaf.documents.flow.word_styles import (
    Numbering,
    Properties,
    Styles,
    attribute,
    is_on,
    number,
    properties,
)
from sheaf.documents.model import BlockKind, Entry
from sheaf.documents.package import Element, Package, local, resolve
from sheaf.documents.reading import Extras
from sheaf.errors import Message

TINY = 2.0  # Points.
FEW_CHARACTERS = 200  # With less text than this, large pictures are the real content.
SCAN_WIDTH = 250.0  # Points. A portrait or a logo is narrower.
MOST_COLUMNS = 64  # Word's own limit.
TWIPS = 20  # To a point.

_REMOVED = {"del", "moveFrom", "Fallback", "sdtPr", "pPr", "rPr", "rt"}
_REVISIONS = "{*}ins", "{*}del", "{*}moveFrom"  # A drawing has a "moveTo" of its own.
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BOXES = {"F052": "☑", "F0FE": "☑", "F0A3": "☐", "F0A8": "☐", "F06F": "☐", "F0FC": "✓"}
_ALIGNMENTS: dict[str, Alignment] = {"center": "center", "right": "right", "end": "right"}


def read_word(data: bytes, name: str) -> Content:
    package = Package(data, name)
    main = min(part for part in package.names() if re.fullmatch(r"word/document\d*\.xml", part))
    root = package.xml(main)
    reader = _Reader(package, root, name)
    links = _relationships(package, main)

    def margins(kind: BlockKind) -> list[Item]:
        used = (links.get(attribute(each, "id"), "") for each in root.iter(f"{{*}}{kind}Reference"))
        parts = [package.xml(part) for part in dict.fromkeys(used) if part in package]
        found = {each.text.strip(): each for p in parts for each in paragraphs(reader.items(p))}
        return [replace(each, kind=kind) for text, each in found.items() if text]

    body = [*margins("header"), *reader.items(root)]
    for part in ("word/footnotes.xml", "word/endnotes.xml"):
        notes = package.xml(part) if part in package else ()
        body += [
            item for note in notes if not attribute(note, "type") for item in reader.items(note)
        ]
    body += margins("footer")
    pictures: tuple[bytes, ...] = ()
    if sum(len(each.text.strip()) for each in paragraphs(body)) < FEW_CHARACTERS:
        parts = (links.get(key, "") for key in _large_pictures(root))
        pictures = tuple(package.read(part) for part in parts if part in package)
    extras = Extras(entries=tuple(reader.entries), warnings=tuple(reader.warnings))
    return Content(tuple(body), extras, pictures)


def _relationships(package: Package, part: str) -> dict[str, str]:
    listing = part.replace("word/", "word/_rels/") + ".rels"
    links = package.xml(listing) if listing in package else ()
    return {link.get("Id", ""): resolve(part, link.get("Target", "")) for link in links}


def _large_pictures(root: Element) -> Iterator[str]:
    for drawing in root.iter("{*}inline", "{*}anchor"):
        if number(attribute(drawing.find("{*}extent"), "cx")) > SCAN_WIDTH * EMU:
            yield from (attribute(picture, "embed") for picture in drawing.iter("{*}blip"))


class _Reader:
    def __init__(self, package: Package, root: Element, name: str) -> None:
        def part(path: str) -> Element | None:
            return package.xml(path) if path in package else None

        self._name = name
        self._styles = Styles(part("word/styles.xml"))
        self._numbering = Numbering(part("word/numbering.xml"))
        self._margin = number(attribute(root.find(".//{*}pgMar"), "left"), 1440) / TWIPS
        # White text may lie on a coloured page, or on a shape behind the text or in a header.
        headers = (p for p in package.names() if re.fullmatch(r"word/(head|foot)er\d*\.xml", p))
        self._laid_out = [root, *map(package.xml, headers)]
        self._page = word_grounds.of_page(self._laid_out)
        self._cells = 0
        self.entries: list[Entry] = []
        self.warnings: dict[Message, None] = {}
        if next(root.iter(*_REVISIONS), None) is not None:
            self.warnings[problems.PENDING_REVISIONS] = None

    def _within(self, parent: Element, *wanted: str) -> Iterator[Element]:
        """The nearest such elements, through content controls, links and insertions."""
        for child in parent:
            name = local(child)
            if name in wanted:
                yield child
            elif name not in _REMOVED and (name != "sdt" or self._control(child)):
                yield from self._within(child, *wanted)

    def _control(self, control: Element) -> bool:
        """Note a content control's value. False if it only shows its prompt."""
        settings = properties(control.find("{*}sdtPr"))
        if is_on(settings, "showingPlcHdr") and "docPartObj" not in settings:
            return False
        if name := settings.get("alias") or settings.get("tag"):
            value = "".join(text.text or "" for text in control.iter("{*}t")).strip()
            self.entries += [Entry(name, value)] if value else []
        return True

    def items(self, part: Element) -> Iterator[Item]:
        return self._items(part, self._page)

    def _items(self, parent: Element, ground: Ground) -> Iterator[Item]:
        for element in self._within(parent, "p", "tbl"):
            if local(element) == "p":
                yield from self._paragraph(element, ground)
            else:
                yield from self._table(element, ground)

    def _paragraph(self, element: Element, ground: Ground) -> Iterator[Item]:
        own = properties(element.find("{*}pPr"))
        inherited = self._styles.defaults | self._styles[own.get("pStyle", self._styles.normal)]
        settings = inherited | own
        spans: list[Span] = []
        new_page = False
        if is_on(settings, "pageBreakBefore"):
            yield PageBreak()
        for run in self._within(element, "r"):
            for content in self._within(run, "txbxContent"):
                yield from self._text_box(content)
            if any(attribute(each, "type") == "page" for each in run.iterfind("{*}br")):
                if spans:
                    new_page = True
                else:
                    yield PageBreak()
            spans += self._run(run, inherited, shaded(settings, ground))
        if spans or element.find("{*}pPr/{*}rPr/{*}del") is None:
            yield self._styled(spans, settings)
        if new_page:
            yield PageBreak()

    @cached_property
    def _under_boxes(self) -> Ground:
        return word_grounds.under_boxes(self._laid_out, self._page)

    def _text_box(self, content: Element) -> Iterator[Item]:
        items = tuple(self._items(content, word_grounds.of_box(content, self._under_boxes)))
        place = place_of(content, self._margin)
        if place is None:
            yield from items
        else:
            yield TextBox(place.x, place.y, place.width, items, place.on_page)

    def _run(self, run: Element, inherited: Properties, ground: Ground) -> list[Span]:
        text = "".join(map(self._characters, run))
        if not text:
            return []
        own = properties(run.find("{*}rPr"))
        direct = self._styles[own.get("rStyle", "")] | own
        settings = inherited | direct
        size = min(number(settings.get("sz", ""), 2 * BODY_SIZE) / 2, 96)
        unseen = blends(
            settings.get("color", ""), shaded(settings | {"shd": direct.get("shd", "")}, ground)
        )
        if is_on(settings, "vanish") or size < TINY or unseen:
            if text.strip():
                self.warnings[problems.HIDDEN_TEXT] = None
            return []
        return [Span(text, is_on(settings, "b"), size)]

    def _characters(self, child: Element) -> str:
        name = local(child)
        if name == "t":
            return (child.text or "").replace("\n", " ")
        if name == "sym":
            return _BOXES.get(attribute(child, "char").upper(), "")
        if name == "ruby":
            return "".join(each.text or "" for each in self._within(child, "t"))
        if name == "fldChar" and (box := child.find(".//{*}checkBox")) is not None:
            state = properties(box)
            return "☑" if is_on(state, "checked" if "checked" in state else "default") else "☐"
        return "" if attribute(child, "type") == "page" else _SIGNS.get(name, "")

    def _styled(self, spans: list[Span], settings: Properties) -> Paragraph:
        kind: BlockKind = "paragraph"
        level, depth = 0, int(number(settings.get("ilvl", "")))
        label = self._numbering.next_label(settings.get("numId", ""), depth)
        if label and spans:
            spans.insert(0, replace(spans[0], text=label + " "))
            kind, level = "list_item", depth + 1
        outline = int(number(settings.get("outlineLvl", ""), 9))
        if named := re.fullmatch(r"heading (\d)|title", settings.get("name", "")):
            kind, level = "heading", int(named[1] or 1)
        elif 0 <= outline < 9:
            kind, level = "heading", outline + 1
        alike = groupby(spans, key=lambda span: (span.bold, span.size))
        return Paragraph(
            tuple(Span("".join(span.text for span in run), *style) for style, run in alike),
            kind,
            level,
            _ALIGNMENTS.get(settings.get("jc", ""), "left"),
            max(number(settings.get("ind", "")) / TWIPS, 0),
            tuple(sorted(number(tab) / TWIPS for tab in settings.get("tabs", "").split())),
        )

    def _table(self, table: Element, ground: Ground) -> Iterator[Item]:
        cells: list[GridCell] = []
        above: dict[int, int] = {}  # The index of the last cell that began in each column.
        header_rows = 0
        look = properties(table.find("{*}tblPr"))
        styled = [self._styles.shades(look.get("tblStyle", ""), first) for first in (False, True)]
        rows = (r for r in self._within(table, "tr") if r.find("{*}trPr/{*}del") is None)
        for row, element in enumerate(rows):
            row_settings = properties(element.find("{*}trPr"))
            header_rows += row == header_rows and is_on(row_settings, "tblHeader")
            beneath = None if styled[row < max(header_rows, 1)] else shaded(look, ground)
            col = _count(row_settings.get("gridBefore", ""), 0)
            for cell in self._within(element, "tc"):
                settings = properties(cell.find("{*}tcPr"))
                span = _count(settings.get("gridSpan", ""), 1)
                items = tuple(self._items(cell, shaded(settings, beneath)))
                if settings.get("vMerge") in ("", "continue") and col in above:
                    begun = cells[above[col]]
                    cells[above[col]] = replace(begun, rowspan=row - begun.row + 1)
                elif settings.get("hMerge") in ("", "continue") and col and cells:
                    cells[-1] = replace(cells[-1], colspan=cells[-1].colspan + span)
                else:
                    above[col] = len(cells)
                    cells.append(GridCell(row, col, items, 1, span))
                col += span
        self._cells += len(cells)
        limits.check_cells(self._cells, self._name)
        yield Grid(tuple(cells), header_rows)


def _count(text: str, least: int) -> int:
    return min(max(int(number(text)), least), MOST_COLUMNS)
