"""Read a document's line items, across its pages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from sheaf.fields.arithmetic import holds
from sheaf.fields.reader import words
from sheaf.fields.reader.items.body import Item, is_figure, read_body
from sheaf.fields.reader.items.cells import cell_number, cell_value, item_values
from sheaf.fields.reader.items.headings import NAMES_IT, Column, Header, header_at
from sheaf.fields.reader.items.unheaded import unheaded_items
from sheaf.fields.reader.marks import Habits
from sheaf.fields.reader.spots import Spot, rows_of
from sheaf.fields.reader.wanted import Wanted
from sheaf.fields.template import ITEM, Template
from sheaf.fields.vocabulary.matcher import concepts_of, is_label
from sheaf.records.record import Fields
from sheaf.records.value import Kind

IS_A_TOTAL = 0.8  # A row whose label matches one of the document's own amounts this well.
MULTIPLIES = 1.2  # What it is worth if quantity times price gives the amount in every row.

Mapped = dict[str, Column]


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

    @property
    def signature(self) -> frozenset[str]:
        return frozenset(self.mapped)


class ItemReader:
    def __init__(
        self, template: Template, wanted: Sequence[Wanted], totals: Sequence[Wanted], habits: Habits
    ) -> None:
        self.template = template
        self.wanted = wanted
        self.totals = totals
        self.habits = habits
        self.numbers = [w for w in wanted if w.field.kind is Kind.NUMBER and not w.field.helper]
        texts = [w for w in wanted if w.field.kind is Kind.TEXT and not w.field.helper]
        self.naming = next((w for w in texts if w.shape == "text"), next(iter(texts), None))

    def read(self, pages: Sequence[list[Spot]]) -> Items:
        parts: list[_Part] = []
        for index, spots in enumerate(pages):
            parts += self._on_page(index, spots, parts[-1] if parts else None)
        found = Items()
        if not parts:
            return self._unheaded(pages[0]) if pages else found
        best = max(parts, key=self._worth)
        for part in parts:
            if len(part.signature ^ best.signature) > 1 or self._worth(part) < 0.6 * self._worth(
                best
            ):
                continue
            found.columns[part.page] = [_over(column) for column in part.columns]
            found.spots.update(part.heading)
            for item, values in zip(
                part.items,
                item_values(part.items, part.mapped, self.wanted, self.habits),
                strict=True,
            ):
                if item.figures.spots[0] in found.spots:
                    continue  # Its table ran on under repeated headings.
                if self.naming is None or any(
                    v.data for n, v in values.items() if v.kind is not Kind.NUMBER
                ):
                    found.rows.append(values)
                    found.spots.update(spot for row in item.rows for spot in row.spots)
        return found

    def _unheaded(self, spots: list[Spot]) -> Items:
        """The template's product check says which fields are quantity, price and amount."""
        checks = (c for c in self.template.checks if c.check == "product" and len(c.of) == 2)
        check = next((c for c in checks if c.equals[0].startswith(ITEM)), None)
        found = Items()
        if check is None or self.naming is None:
            return found
        names = [name.removeprefix(ITEM) for name in (*check.of, check.equals[0])]
        for entry in unheaded_items(spots, self.habits):
            cells = dict(
                zip(
                    (self.naming.name, *names),
                    (entry.name, entry.quantity, entry.price, entry.amount),
                    strict=True,
                )
            )
            found.rows.append(
                {w.name: cell_value(w, cells.get(w.name), self.habits) for w in self.wanted}
            )
            found.spots.update(entry.spots)
        return found

    def _worth(self, part: _Part) -> float:
        shown = (w for w in self.wanted if not w.field.helper and w.name in part.mapped)
        return sum(max(0.3, part.mapped[w.name].score(w)) * (1 + (w is self.naming)) for w in shown)

    def _on_page(self, page: int, spots: list[Spot], before: _Part | None) -> Iterator[_Part]:
        rows = rows_of(_body_of(spots))
        index, found = 0, False
        while index < len(rows):
            header = header_at(rows, index, self.wanted)
            part, stop = self._under(page, header, rows) if header else (None, 0)
            if part is None:
                index += 1
            else:
                found, index = True, header.stop if header else stop
                yield part
        if not found and before is not None and not before.closed and before.page == page - 1:
            start = next(
                (
                    i
                    for i, row in enumerate(rows[:12])
                    if len(row) >= len(before.items[-1].figures.spots) - 1
                    and is_figure(row[-1].text)
                    and len(row) > 2
                ),
                None,
            )
            if start is not None and (
                part := self._under(page, Header(before.columns, start, start), rows)[0]
            ):
                yield part

    def _under(self, page: int, header: Header, rows: list[list[Spot]]) -> tuple[_Part | None, int]:
        mapped = _by_heading(header.columns, self.wanted)
        figures = [mapped[w.name] for w in self.numbers if w.name in mapped]
        if not figures:
            figures = header.columns[-1:] if not self.numbers else _numeric(header, rows, mapped)
        names = mapped.get(self.naming.name) if self.naming else None
        names = names or _widest(header, rows, mapped)
        if not figures or (self.naming and names is None):
            return None, 0
        if self.naming and names:
            mapped[self.naming.name] = names
        body = read_body(rows[header.stop :], header.columns, figures, names, self._is_total)
        if not body.items:
            return None, 0
        self._by_arithmetic(header.columns, body.items, mapped)
        again = [mapped[w.name] for w in self.numbers if w.name in mapped]
        if set(again) - set(figures):
            body = read_body(rows[header.stop :], header.columns, again, names, self._is_total)
        if not body.items:
            return None, 0
        self._by_elimination(header.columns, body.items, mapped)
        heading = [spot for row in rows[header.first : header.stop] for spot in row]
        part = _Part(page, header.columns, mapped, body.items, heading, body.closed)
        return part, header.stop + body.stop

    def _is_total(self, label: str) -> bool:
        return any(wanted.score(label) >= IS_A_TOTAL for wanted in self.totals)

    def _by_arithmetic(self, columns: list[Column], items: list[Item], mapped: Mapped) -> None:
        """Of look-alike columns, take those that multiply out."""
        by_name = {wanted.name: wanted for wanted in self.wanted}
        for check in self.template.checks:
            if check.check != "product" or not check.equals[0].startswith(ITEM):
                continue
            names = [name.removeprefix(ITEM) for name in (*check.of, check.equals[0])]
            table = {
                c: [cell_number(i.figures.text(c), self.habits) for i in items[:8]] for c in columns
            }

            def share(chosen: Sequence[Column]) -> float:
                rows = [
                    [n for n in row if n is not None]
                    for row in zip(*(table[c] for c in chosen), strict=True)
                ]
                whole = [row for row in rows if len(row) == len(chosen)]
                return sum(holds(check, row[:-1], row[-1]) for row in whole) / max(1, len(whole))  # noqa: B023

            if all(n in mapped for n in names) and share([mapped[n] for n in names]) > 0.7:
                continue
            others = {c for name, c in mapped.items() if name not in names}
            pools = [
                [
                    c
                    for c in columns
                    if any(table[c]) and c not in others and _may_be(c, by_name[name])
                ]
                for name in names
            ]
            best, most = None, sum(mapped[n].score(by_name[n]) for n in names if n in mapped)
            for chosen in product(*(pool[:6] for pool in pools)):
                if len(set(chosen)) == len(chosen) and (held := share(chosen)) > 0.5:
                    scores = (
                        max(0, c.score(by_name[n])) for c, n in zip(chosen, names, strict=True)
                    )
                    worth = (
                        sum(scores) + MULTIPLIES * held + 0.001 * (chosen[-1].x0 > chosen[-2].x0)
                    )
                    if worth > most:
                        best, most = chosen, worth
            mapped |= dict(zip(names, best, strict=True)) if best else {}

    def _by_elimination(self, columns: list[Column], items: list[Item], mapped: Mapped) -> None:
        """A field with no heading takes the one spare column of its kind with an unknown one."""
        for wanted in self.wanted:
            if wanted.name in mapped or wanted.field.helper:
                continue
            spare = [
                c for c in columns
                if c not in mapped.values() and (c.score(wanted) > 0.2 or not is_label(c.heading.text)) and _looks_like(wanted, [i.figures.text(c) for i in items])
            ]  # fmt: skip
            if len(spare) == 1 or (spare and wanted.field.required):
                mapped[wanted.name] = max(reversed(spare), key=lambda c: c.score(wanted))


def _may_be(column: Column, wanted: Wanted) -> bool:
    """Arithmetic is good proof, so nearly any column of figures may try."""
    counts_rows = any(concept.id == "line_number" for concept in concepts_of(column.heading.text))
    return column.score(wanted) > 0 or not (counts_rows or "%" in column.heading.text)


def _looks_like(wanted: Wanted, texts: list[str]) -> bool:
    if not all(texts) or (
        texts[0].strip("0.") == "1"
        and all(
            t.strip(".").isdigit() and int(t.strip(".")) in (i + 1, 10 * i + 10)
            for i, t in enumerate(texts)
        )
    ):
        return False
    if wanted.field.kind is Kind.NUMBER:
        return (
            all(map(is_figure, texts))
            and not any("%" in text for text in texts)
            and (wanted.field.required or not wanted.spelt_out)
        )
    if wanted.shape == "identifier":
        return all(words.DIGIT.search(text) and " " not in text and len(text) > 3 for text in texts)
    return not any(map(words.DIGIT.search, texts)) and max(map(len, texts)) <= (
        6 if wanted.spelt_out else 80
    )


def _by_heading(columns: Sequence[Column], wanted: Sequence[Wanted]) -> Mapped:
    """The best pair first. Of equal headings, text takes the left one and numbers the right."""
    offers = []
    for w in wanted:
        for place, column in enumerate(columns):
            if (score := column.score(w)) >= NAMES_IT:
                lean = place if w.field.kind is Kind.NUMBER else -place
                offers.append((score - 0.02 * w.field.helper + 0.001 * lean, w.name, place))
    mapped: Mapped = {}
    for _, name, place in sorted(offers, reverse=True):
        if name not in mapped and columns[place] not in mapped.values():
            mapped[name] = columns[place]
    return mapped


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
    heading = column.heading
    return Spot(
        heading.page,
        heading.text,
        heading.runs,
        column.x0,
        heading.top,
        column.x1,
        heading.bottom,
        heading.height,
        heading.size,
        heading.bold,
    )
