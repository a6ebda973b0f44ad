"""Read a document's line items, across its pages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sheaf.fields.reader import words
from sheaf.fields.reader.items.body import Item, Row, is_figure, read_body
from sheaf.fields.reader.items.cells import cell_number, cell_value, item_values
from sheaf.fields.reader.items.columns import Mapped, by_arithmetic, by_elimination, by_heading
from sheaf.fields.reader.items.headings import Column, Header, header_at, with_unheaded
from sheaf.fields.reader.items.totals import hold_to_total
from sheaf.fields.reader.items.unheaded import unheaded_items
from sheaf.fields.reader.labels import tidy
from sheaf.fields.reader.marks import Habits
from sheaf.fields.reader.spots import Spot, rows_of
from sheaf.fields.reader.wanted import Wanted
from sheaf.fields.template import ITEM, Template
from sheaf.records.record import Fields
from sheaf.records.value import Kind

IS_A_TOTAL = 0.8  # A row whose label matches one of the document's own amounts this well.
AS_GOOD = 0.6  # Another table holds items too if its headings fit this well, beside the best.
UNHEADED = 0.3  # What a column is worth that was not found by its heading.
MOST_TABLES = 20  # On one page.

_RATE = re.compile(r"(?: (?:at|à|de|@))? ?\(?\d[\d.,]* ?%")


@dataclass(slots=True)
class Items:
    rows: list[Fields] = field(default_factory=list)
    spots: set[Spot] = field(default_factory=set)  # What the table took from the pages.
    columns: dict[int, list[Spot]] = field(default_factory=dict)  # Headings, by page index.


@dataclass(slots=True)
class _Part:
    """One page's part of a table."""

    page: int
    columns: list[Column]
    mapped: Mapped
    items: list[Item]
    heading: list[Spot]
    closed: bool
    total: Row | None


class ItemReader:
    def __init__(
        self, template: Template, wanted: Sequence[Wanted], totals: Sequence[Wanted], habits: Habits
    ) -> None:
        """`wanted` are the items' columns, and `totals` the document's own amounts."""
        self.wanted, self.totals, self.habits = wanted, totals, habits
        self.shown = [w for w in wanted if not w.field.helper]
        self.numbers = [w for w in self.shown if w.field.kind is Kind.NUMBER]
        texts = [w for w in self.shown if w.field.kind is Kind.TEXT]
        self.naming = next((w for w in texts if w.shape == "text"), next(iter(texts), None))
        by_name = {ITEM + w.name: w for w in wanted}
        self.products = [
            (check, [by_name[name] for name in names])
            for check in template.checks
            if check.check == "product"
            and by_name.keys() >= set(names := (*check.of, check.equals[0]))
            and len(names) == 3
        ]

    def read(self, pages: Sequence[list[Spot]]) -> Items:
        parts: list[_Part] = []
        for index, spots in enumerate(pages):
            parts += self._on_page(index, spots, parts[-1] if parts else None)
        if not parts:
            return self._unheaded(pages[0] if pages else [])
        found, best = Items(), max(parts, key=self._worth)
        least = AS_GOOD * self._worth(best)
        for part in parts:
            if len(part.mapped.keys() ^ best.mapped.keys()) <= 1 and self._worth(part) >= least:
                self._take(part, found)
        return found

    def _take(self, part: _Part, found: Items) -> None:
        found.columns[part.page] = [_over(column) for column in part.columns]
        found.spots.update(part.heading)
        # A table may have run on under its repeated headings.
        fresh = [item for item in part.items if item.figures.spots[0] not in found.spots]
        rows = item_values(fresh, part.mapped, self.wanted, self.habits)
        for item, values in zip(fresh, rows, strict=True):
            named = any(value.data for value in values.values() if value.kind is not Kind.NUMBER)
            # A payment on a hotel's bill has its figure in a column of credits.
            counted = any(w.field.required or values[w.name].data for w in self.numbers)
            if (named or self.naming is None) and (counted or not self.products):
                found.rows.append(values)
                found.spots.update(spot for row in item.rows for spot in row.spots)
        for w in (w for w in self.numbers if w.field.adds_up and w.name in part.mapped):
            stated = part.total.text(part.mapped[w.name]) if part.total else ""
            if (total := cell_number(stated, self.habits)) is not None:
                hold_to_total(w.field, found.rows, total)

    def _unheaded(self, spots: list[Spot]) -> Items:
        """The template's product check says which fields are quantity, price and amount."""
        found = Items()
        if not self.products or self.naming is None:
            return found
        fields = (self.naming, *self.products[0][1])
        for entry in unheaded_items(spots, self.habits):
            if self._is_total(entry.name.text):
                continue  # Tax adds up to the total as an item does.
            texts = (entry.name, entry.quantity, entry.price, entry.amount)
            cells = dict(zip(fields, texts, strict=True))
            found.rows.append(
                {w.name: cell_value(w, cells.get(w), self.habits) for w in self.wanted}
            )
            found.spots.update(entry.spots)
        return found

    def _worth(self, part: _Part) -> float:
        """How well its headings fit, with the column that names the items counting twice."""
        scores = ((w, part.mapped[w.name].score(w)) for w in self.shown if w.name in part.mapped)
        return sum(max(UNHEADED, score) * (1 + (w is self.naming)) for w, score in scores)

    def _on_page(self, page: int, spots: list[Spot], before: _Part | None) -> list[_Part]:
        rows = rows_of(_body_of(spots))
        parts: list[_Part] = []
        index = 0
        while index < len(rows) and len(parts) < MOST_TABLES:
            header = header_at(rows, index, self.wanted)
            if header and (part := self._under(page, header, rows)):
                parts.append(part)
                index = header.stop
            else:
                index += 1
        if parts or before is None or before.closed or before.page != page - 1:
            return parts
        start = _first_item(rows, before)  # It goes on without its headings.
        going_on = (
            None if start is None else self._under(page, Header(before.columns, start, start), rows)
        )
        return [going_on] if going_on else []

    def _under(self, page: int, header: Header, rows: list[list[Spot]]) -> _Part | None:
        lines = rows[header.stop :]
        columns = with_unheaded(header.columns, lines[0]) if lines else header.columns
        mapped = by_heading(columns, self.wanted)
        figures = self._figures(mapped) or _numeric(header, rows, mapped)
        names = None
        if self.naming is not None:
            if (names := mapped.get(self.naming.name) or _widest(header, rows, mapped)) is None:
                return None
            mapped[self.naming.name] = names
        body = read_body(lines, columns, figures, names, self._is_total, texts=not self.numbers)
        for check, members in self.products:
            mapped |= by_arithmetic(check, members, columns, body.items, mapped, self.habits)
        if set(self._figures(mapped)) - set(figures):
            body = read_body(lines, columns, self._figures(mapped), names, self._is_total)
        if not body.items:
            return None
        for wanted in (w for w in self.shown if w.name not in mapped):
            if column := by_elimination(wanted, columns, body.items, mapped):
                mapped[wanted.name] = column
        heading = [spot for row in rows[header.first : header.stop] for spot in row]
        return _Part(page, columns, mapped, body.items, heading, body.closed, body.total)

    def _figures(self, mapped: Mapped) -> list[Column]:
        """The columns in which an item has its one line: its numbers, or else its first column."""
        anchors = self.numbers or self.shown[:1]
        return [mapped[w.name] for w in anchors if w.name in mapped]

    def _is_total(self, label: str) -> bool:
        rated = _RATE.search(label)  # "VAT at 20% on £45.00" is known by its first words.
        forms = (label, tidy(label[: rated.start()])) if rated else (label,)
        return any(w.score(form) >= IS_A_TOTAL for w in self.totals for form in forms)


def _first_item(rows: list[list[Spot]], before: _Part) -> int | None:
    least = max(3, len(before.items[-1].figures.spots) - 1)
    full = (i for i, row in enumerate(rows[:12]) if len(row) >= least and is_figure(row[-1].text))
    return next(full, None)


def _sample(column: Column, header: Header, rows: list[list[Spot]]) -> list[str]:
    below = (spot for row in rows[header.stop : header.stop + 3] for spot in row)
    return [spot.text for spot in below if column.x0 < spot.x1 and spot.x0 < column.x1]


def _numeric(header: Header, rows: list[list[Spot]], mapped: Mapping[str, Column]) -> list[Column]:
    if len(mapped) < 2:
        return []
    spare = (c for c in header.columns[1:] if c not in mapped.values())
    return [c for c in spare if any(map(is_figure, _sample(c, header, rows)[:1]))]


def _widest(header: Header, rows: list[list[Spot]], mapped: Mapping[str, Column]) -> Column | None:
    """The spare column with the most words under it."""
    if len(mapped) < 2:
        return None
    letters = {
        c: sum(len(words.LETTER.findall(text)) for text in _sample(c, header, rows)[:1])
        for c in header.columns
        if c not in mapped.values()
    }
    best = max(letters, key=letters.__getitem__, default=None)
    return best if best and letters[best] > 1 else None


def _body_of(spots: list[Spot]) -> list[Spot]:
    if not spots:
        return []
    blocks = spots[0].page.blocks
    margins = {i for b in blocks if b.kind == "footer" for i in range(b.start, b.stop)}
    return [spot for spot in spots if not spot.upright and spot.runs[0].line not in margins]


def _over(column: Column) -> Spot:
    """The heading, as wide as its column."""
    return replace(column.heading, x0=column.x0, x1=column.x1)
