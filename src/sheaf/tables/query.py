"""A view as SQL. Users' text enters only as parameters."""

from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from sheaf.errors import SheafError
from sheaf.records.record import Status
from sheaf.records.value import Data, Kind
from sheaf.tables import entry
from sheaf.tables.change import CELL_STATES, MEMBERS, SOURCES, STATUSES, column_version
from sheaf.tables.collation import loose_key, sort_key
from sheaf.tables.formulas import stored_inputs
from sheaf.tables.model import FILE, LISTED, STATUS, Hidden, Table, TableColumn
from sheaf.tables.rows import as_json
from sheaf.tables.sheet import text_of

MAX_TERMS = 100

Operator = Literal[
    "=",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "contains",
    "lacks",
    "in",
    "empty",
    "filled",
    "flagged",
    "edited",
]


class Sort(Struct, frozen=True):
    column: str  # Or "@file" or "@status", here and in a filter.
    descending: bool = False


class Filter(Struct, frozen=True):
    column: str
    operator: Operator = "="
    value: Data = None


class View(Struct, frozen=True):
    sort: tuple[Sort, ...] = ()
    filters: tuple[Filter, ...] = ()
    search: str = ""  # Each word must stand in some cell, or in the file's name.
    statuses: tuple[Status, ...] = ()  # By default, all but skipped and failed.
    parent: int | None = None  # In a table of line items: only this row's.
    file_id: int | None = None
    deleted: bool = False  # The rows that can be restored, in place of the others.
    rows: tuple[int, ...] | None = None  # Only those with these ids.


class Query:
    """Builds expressions over `table_rows r`, and notes the counters that they depend on."""

    def __init__(self, table: Table, parent: Table | None = None) -> None:
        self.table = table
        self.parent = parent
        self.values: dict[str, Any] = {}
        self.depends = {MEMBERS}
        self.formulas: set[str] = set()

    def bind(self, value: object) -> str:
        name = f"v{len(self.values)}"
        self.values[name] = value
        return f":{name}"

    def where(self, view: View) -> str:
        words = view.search.split()
        if max(len(view.filters), len(view.sort), len(words)) > MAX_TERMS:
            raise SheafError(
                "table.view_too_large",
                f"A view takes at most {MAX_TERMS} filters, sorts or search words. Use fewer.",
                f"筛选条件、排序和搜索词各最多 {MAX_TERMS} 个。请减少后重试。",
            )
        hidden = f"IN ({Hidden.DELETED:d}, {Hidden.STALE:d})" if view.deleted else "= 0"
        statuses = ", ".join(f"'{Status(status)}'" for status in view.statuses or LISTED)
        terms = [f"r.table_id = {self.table.id} AND r.hidden {hidden} AND r.status IN ({statuses})"]
        if view.statuses:
            self.depends.add(STATUSES)
        for name, value in (("parent", view.parent), ("file_id", view.file_id)):
            if value is not None:
                terms.append(f"r.{name} = {self.bind(str(value))}")
        if view.rows is not None:
            terms.append(f"r.id IN (SELECT value FROM json_each({self.bind(as_json(view.rows))}))")
        terms += [self._filter(term) for term in view.filters]
        terms += [self._search(word) for word in words]
        return " AND ".join(f"({term})" for term in terms)

    def order(self, view: View) -> str:
        terms = [
            self.key(*self.named(sort.column)) + " DESC" * sort.descending + " NULLS LAST"
            for sort in view.sort
        ]
        return ", ".join([*terms, *["r.parent"] * (self.table.parent is not None), "r.id"])

    def named(self, name: str) -> tuple[str, Kind]:
        if name == FILE.name:
            self.depends.add(SOURCES)
            return "json_extract(CAST(r.detail AS TEXT), '$.source.file')", Kind.TEXT
        if name == STATUS.name:
            self.depends.add(STATUSES)
            return "r.status", Kind.TEXT
        # A removed column still counts here: without its currency, a total would mix them.
        own = self.table.find(name) or self.table.by_name.get(name)
        parent = self.parent
        if not own and parent and (column := parent.find(name) or parent.by_name.get(name)):
            data = "(SELECT data FROM table_rows WHERE id = r.parent)"
            return _extract(parent, column, data), column.kind
        column = own or self.table.column(name)
        return self.data(column), column.kind

    def data(self, column: TableColumn) -> str:
        self.depends.update(column_version(c.id) for c in stored_inputs(self.table, column))
        if column.formula:
            self.formulas.update(c.formula + c.kind for c in self.table.layout.columns if c.formula)
        return _extract(self.table, column, "r.data")

    def key(self, data: str, kind: Kind) -> str:
        if kind is Kind.NUMBER:
            return f"iif({is_number(data)}, CAST({data} AS REAL), NULL)"
        if kind is Kind.DATE:
            return data
        return f"sheaf_loose_key({data})" if kind is Kind.ANY else f"sheaf_sort_key({data})"

    def _filter(self, term: Filter) -> str:
        data, kind = self.named(term.column)
        match term.operator:
            case "empty" | "filled":
                return f"coalesce({data}, '') {'NOT ' * (term.operator == 'filled')}IN ('', '[]')"
            case "contains" | "lacks":
                return "NOT " * (term.operator == "lacks") + self._holds(data, text_of(term.value))
            case "flagged" | "edited":
                self.depends.add(CELL_STATES)
                mark = "flag" if term.operator == "flagged" else "edited"
                path = f'$.cells."{self.table.column(term.column).id}".value.{mark}'
                return f"json_extract(CAST(r.detail AS TEXT), '{path}') IS NOT NULL"
            case "in" | "=" | "!=":
                several = term.operator == "in" and isinstance(term.value, list)
                wanted = term.value if several and isinstance(term.value, list) else [term.value]
                return "NOT " * (term.operator == "!=") + self._among(term, data, kind, wanted)
            case "<" | "<=" | ">" | ">=":
                bound = self.bind(self._operand(term, kind, term.value))
                return f"{self.key(data, kind)} {term.operator} {bound}"
        raise SheafError(
            "table.bad_filter",
            f"A filter cannot use {term.operator}. Use =, !=, <, <=, >, >= or contains.",
            f"筛选不支持 {term.operator}。请使用 =、!=、<、<=、>、>= 或 contains。",
        )

    def _among(self, term: Filter, data: str, kind: Kind, wanted: list[Data]) -> str:
        if kind in (Kind.NUMBER, Kind.DATE, Kind.ANY):
            keys = [self._operand(term, kind, value) for value in wanted]
            found = self.key(data, kind)
        else:  # Not by the sort key, under which 007 is 7.
            column = self.table.find(term.column) if kind is Kind.YESNO else None
            keys = [text_of(entry.parse(v, column) if column else v).casefold() for v in wanted]
            found = f"sheaf_fold({data})"
        among = f"IN (SELECT value FROM json_each({self.bind(as_json(keys))}))"
        if kind is Kind.LIST:
            parts = f"json_each(iif(json_valid({data}), {data}, json_array({data})))"
            return f"EXISTS (SELECT 1 FROM {parts} part WHERE sheaf_fold(part.value) {among})"
        blank = any(value in (None, "") for value in wanted)
        return f"coalesce({found} {among}, {blank:d} AND {data} IS NULL)"

    def _operand(self, term: Filter, kind: Kind, value: Data) -> object:
        if kind not in (Kind.NUMBER, Kind.DATE):
            return loose_key(value) if kind is Kind.ANY else sort_key(text_of(value))
        data = entry.parse(value, self.table.column(term.column))
        return float(Decimal(str(data))) if kind is Kind.NUMBER and data is not None else data

    def _search(self, word: str) -> str:
        places = [self.data(column) for column in self.table.columns if not column.formula]
        # A quick look at the row's raw JSON spares most rows from being parsed.
        stored = self._holds("r.data", as_json(word)[1:-1])
        cells = _any_of([self._holds(place, word) for place in places])
        others = [self.data(column) for column in self.table.columns if column.formula]
        others.append(self.named(FILE.name)[0])
        return _any_of([f"({stored} AND {cells})", *(self._holds(place, word) for place in others)])

    def _holds(self, data: str, text: str) -> str:
        if all(c.isascii() or c.lower() == c.upper() for c in text) and len(text) < 1000:
            pattern = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
            return f"coalesce({data} LIKE {self._shared(f'%{pattern}%')} ESCAPE '!', 0)"
        return f"coalesce(instr(sheaf_fold({data}), {self._shared(text.casefold())}), 0)"

    def _shared(self, text: str) -> str:
        return next(
            (f":{n}" for n, value in self.values.items() if value == text), ""
        ) or self.bind(text)


def is_number(data: str) -> str:
    return f"({data} NOT GLOB '*[^0-9.-]*' AND {data} GLOB '*[0-9]' AND {data} NOT GLOB '?*-*')"


def _any_of(terms: list[str]) -> str:
    """As a list, since SQLite limits how deep a chain of ORs may be."""
    return f"(CASE {' '.join(f'WHEN {term} THEN 1' for term in terms or ['0'])} ELSE 0 END)"


def _extract(table: Table, column: TableColumn, data: str) -> str:
    if column.formula:
        return f"sheaf_formula({table.id}, {column.id}, {data})"
    return f"json_extract({data}, '$[{column.id}]')"
