"""Which column of a table is which field: by its heading, by arithmetic, or by elimination."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import product

from sheaf.fields.arithmetic import holds
from sheaf.fields.reader import words
from sheaf.fields.reader.items.body import Item, is_figure
from sheaf.fields.reader.items.cells import cell_number
from sheaf.fields.reader.items.headings import NAMES_IT, Column
from sheaf.fields.reader.marks import Habits
from sheaf.fields.reader.wanted import Wanted
from sheaf.fields.template import Check
from sheaf.fields.vocabulary.matcher import concepts_of, is_label
from sheaf.records.value import Kind

MULTIPLIES = 1.2  # What it is worth if quantity times price gives the amount in every row.
MOSTLY, OFTEN = 0.7, 0.5  # Shares of rows that multiply out: to keep columns, and to try others.
SAMPLE_ROWS, MOST_COLUMNS = 8, 6
LONGEST_UNIT, LONGEST_TEXT = 6, 80
TIE_BREAK = 0.001

Mapped = dict[str, Column]


def by_heading(columns: Sequence[Column], wanted: Sequence[Wanted]) -> Mapped:
    """The best pair first. Of equal headings, text takes the left one and numbers the right."""
    offers = []
    for w in wanted:
        for place, column in enumerate(columns):
            if (score := column.score(w)) >= NAMES_IT:
                lean = place if w.field.kind is Kind.NUMBER else -place
                offers.append((score + TIE_BREAK * (lean - 20 * w.field.helper), w.name, place))
    mapped: Mapped = {}
    for _, name, place in sorted(offers, reverse=True):
        if name not in mapped and columns[place] not in mapped.values():
            mapped[name] = columns[place]
    return mapped


def by_arithmetic(
    check: Check,
    members: Sequence[Wanted],
    columns: Sequence[Column],
    items: Sequence[Item],
    mapped: Mapped,
    habits: Habits,
) -> Mapped:
    """For the `members` of a product, the columns that multiply out, if those named do not."""
    sample = items[:SAMPLE_ROWS]
    table = {c: [cell_number(item.figures.text(c), habits) for item in sample] for c in columns}
    named = [mapped[w.name] for w in members if w.name in mapped]
    if len(named) == len(members) and _share(check, table, named) > MOSTLY:
        return {}
    spare = [c for c in columns if any(table[c]) and (c in named or c not in mapped.values())]
    pools = [[c for c in spare if _may_be(c, w)][:MOST_COLUMNS] for w in members]
    best: Mapped = {}
    most = sum(mapped[w.name].score(w) for w in members if w.name in mapped)
    for chosen in product(*pools):
        if len(set(chosen)) == len(chosen) and (held := _share(check, table, chosen)) > OFTEN:
            pairs = list(zip(members, chosen, strict=True))
            worth = sum(max(0, column.score(w)) for w, column in pairs) + MULTIPLIES * held
            worth += TIE_BREAK * (chosen[-1].x0 > chosen[-2].x0)
            if worth > most:
                best, most = {w.name: column for w, column in pairs}, worth
    return best


def _share(
    check: Check, table: Mapping[Column, list[Decimal | None]], chosen: Sequence[Column]
) -> float:
    rows = (
        [n for n in row if n is not None]
        for row in zip(*map(table.__getitem__, chosen), strict=True)
    )
    whole = [row for row in rows if len(row) == len(chosen)]
    return sum(holds(check, row[:-1], row[-1]) for row in whole) / max(1, len(whole))


def _may_be(column: Column, wanted: Wanted) -> bool:
    """Arithmetic is good proof, so nearly any column of figures may try."""
    counts_rows = any(concept.id == "line_number" for concept in concepts_of(column.heading.text))
    return column.score(wanted) > 0 or not (counts_rows or "%" in column.heading.text)


def by_elimination(
    wanted: Wanted, columns: Sequence[Column], items: Sequence[Item], mapped: Mapped
) -> Column | None:
    """The one spare column of the field's kind whose heading is not known to mean another."""
    spare = [c for c in columns if c not in mapped.values()]
    spare = [c for c in spare if c.score(wanted) > 0.2 or not is_label(c.heading.text)]
    spare = [c for c in spare if _looks_like(wanted, [item.figures.text(c) for item in items])]
    if len(spare) == 1 or (spare and wanted.field.required):
        return max(reversed(spare), key=lambda column: column.score(wanted))
    return None


def _looks_like(wanted: Wanted, texts: list[str]) -> bool:
    bare = [text.strip(".").lstrip("0") for text in texts]
    counts_rows = all(text in (str(n), str(10 * n)) for n, text in enumerate(bare, 1))
    if counts_rows or not all(texts):
        return False
    if wanted.field.kind is Kind.NUMBER:
        expected = wanted.field.required or not wanted.spelt_out
        return expected and all(is_figure(text) and "%" not in text for text in texts)
    if wanted.shape == "identifier":
        return all(words.DIGIT.search(text) and " " not in text and len(text) > 3 for text in texts)
    longest = LONGEST_UNIT if wanted.spelt_out else LONGEST_TEXT
    return all(len(text) <= longest and not words.DIGIT.search(text) for text in texts)
