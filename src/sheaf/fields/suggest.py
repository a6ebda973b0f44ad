"""Propose a template from samples: the labels that repeat, over values that vary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sheaf.documents.model import Cell, Document, Table
from sheaf.errors import SheafError
from sheaf.fields.pagetext import letters
from sheaf.fields.reader.candidates import Sort, candidates_of
from sheaf.fields.vocabulary.matcher import concepts_of, is_label
from sheaf.records.amounts import parse_number

REPEATS = 0.6  # The share of samples that must have a label.
MOST_FIELDS = 30
MOST_SAMPLES = 12
FIRST_PAGES = 3
LONGEST_VALUE = 80
SHORTEST_CODE = 6  # So many digits with no decimals are a reference, not a quantity.

_TYPES: dict[Sort, str] = {
    "date": "date",
    "number": "number",
    "code": "identifier",
    "text": "string",
}
_PLAIN_NAMES: dict[Sort, tuple[str, str]] = {
    "code": ("Reference", "编号"),
    "date": ("Date", "日期"),
    "name": ("Company", "单位名称"),
    "number": ("Total amount", "金额"),
}
_SHAPES: dict[Sort, set[str]] = {
    "date": {"date"},
    "number": {"amount", "number", "percent"},
    "code": {"identifier", "tax_id", "account", "phone"},
}
_FIGURES = _SHAPES["date"] | _SHAPES["number"]
_LEADING = ("before", "left", "above", "sentence")
Proposal = dict[str, object]


class _Pair(NamedTuple):
    label: str
    value: str
    type: str
    top: float


def suggest(documents: Sequence[Document], name: str) -> Proposal:
    """A template as JSON. From one sample, every labelled value is proposed."""
    samples = [document.part(1, FIRST_PAGES) for document in documents[:MOST_SAMPLES]]
    columns = [_by_meaning(_columns(sample)) for sample in samples]
    pairs = [
        {key: pair for key, pair in _by_meaning(_pairs(sample)).items() if key not in table}
        for sample, table in zip(samples, columns, strict=True)
    ]
    fields = _common(pairs)
    if not fields:  # Letters and contracts have few labels, but do have dates, sums and parties.
        fields = _common([dict(_by_kind(sample)) for sample in samples])
    if not fields:
        raise SheafError(
            "template.nothing_to_suggest",
            "These samples share no labelled values that vary. Give a few different documents of"
            " one kind, or write the fields yourself.",
            "这些样例中没有共同的、取值不同的字段。请提供几份同类但内容不同的文档，或自行填写字段。",
        )
    return {"template_name": name, "fields": fields, "items": _common(columns)}


def _pairs(document: Document) -> Iterator[_Pair]:
    candidates = candidates_of(document)
    headed = list(_headed(document))
    headings = {letters(cell.text) for _, row in headed for cell in row}
    in_rows = {letters(cell.text) for table, _ in headed for cell in table.cells}
    for sort, type_ in _TYPES.items():
        for found in candidates.of(sort):
            # A value in a sentence has no label of its own, but may follow a known one.
            known = (t.label for t in found.ties.all if t.way in _LEADING and is_label(t.label))
            label = found.ties.own or (next(known, "") if sort != "text" else "")
            label, data = label.strip(" .:："), found.data
            if not letters(label) or len(data) > LONGEST_VALUE or is_label(data):
                continue
            if {letters(label), letters(data)} <= headings:  # Two headings, side by side.
                continue
            if not is_label(label) and letters(found.spot.text) in in_rows:
                continue  # A line item's figure, after its description.
            shapes = {concept.shape for concept in concepts_of(label)}
            if shapes and not (shapes & _SHAPES[sort] if sort in _SHAPES else shapes - _FIGURES):
                continue  # "Total" means a number, whatever else stands next to it.
            is_money = found.amount is not None and bool(found.amount.symbol)
            if sort == "number" and _is_code(data):
                continue
            if found.whole or is_money or sort == "date" or (sort == "code" and len(data) > 5):
                yield _Pair(label, data, type_, found.spot.top)


def _by_kind(document: Document) -> Iterator[tuple[str, _Pair]]:
    candidates = candidates_of(document)
    chinese = sum(character >= "\u2e80" for character in document.text) * 5 > len(document.text)
    for turn, (sort, names) in enumerate(_PLAIN_NAMES.items()):
        found = [c.data for c in candidates.of(sort) if c.amount is None or c.amount.symbol]
        if found:
            yield sort, _Pair(names[chinese], " ".join(found), _TYPES.get(sort, "string"), turn)


def _is_code(text: str) -> bool:
    return text.isdigit() and len(text) >= SHORTEST_CODE


def _headed(document: Document) -> Iterator[tuple[Table, list[Cell]]]:
    """The tables that have figures under a row of words, largest first, with those words."""
    tables = (table for page in document.pages for table in page.tables)
    for table in sorted(tables, key=lambda table: -len(table.cells)):
        headings = [cell for cell in table.cells if cell.row == 0 and cell.text]
        if len(headings) < 3 or any(map(_has_digit, headings)):
            continue
        known = sum(is_label(cell.text) for cell in headings) * 3 >= len(headings) * 2
        rows = {cell.row for cell in table.cells if parse_number(cell.text) is not None}
        if known or len(rows) * 2 > max(cell.row for cell in table.cells) > 1:
            yield table, headings


def _has_digit(cell: Cell) -> bool:
    return any(map(str.isdigit, cell.text))


def _columns(document: Document) -> Iterator[_Pair]:
    for table, headings in islice(_headed(document), 1):
        for heading in headings:
            below = [c.text for c in table.cells if c.col == heading.col and c.row and c.text]
            figures = sum(parse_number(text) is not None and not _is_code(text) for text in below)
            type_ = "number" if figures * 2 > len(below) else "string"
            yield _Pair(" ".join(heading.text.split()), " ".join(below), type_, heading.col)


def _by_meaning(pairs: Iterator[_Pair]) -> dict[str, _Pair]:
    """Two layouts' words for one concept count as one label."""
    found: dict[str, _Pair] = {}
    for pair in pairs:
        concepts = concepts_of(pair.label)
        found.setdefault(concepts[0].id if len(concepts) == 1 else letters(pair.label), pair)
    return found


def _common(samples: Sequence[dict[str, _Pair]]) -> list[Proposal]:
    fields: dict[str, tuple[float, Proposal]] = {}
    for key in dict.fromkeys(key for sample in samples for key in sample):
        pairs = [sample[key] for sample in samples if key in sample]
        constant = len(pairs) > 1 and len({pair.value for pair in pairs}) == 1
        if len(pairs) < REPEATS * len(samples) or constant:
            continue
        name, *others = (label for label, _ in Counter(p.label for p in pairs).most_common())
        types = {pair.type for pair in pairs}
        field: Proposal = {"name": name, "type": types.pop() if len(types) == 1 else "string"}
        fields.setdefault(name, (pairs[0].top, field | {"labels": others}))
    return [field for _, field in sorted(fields.values(), key=lambda x: x[0])[:MOST_FIELDS]]
