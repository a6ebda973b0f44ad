"""A view's rows, in order. Once its ids are listed, a page from anywhere costs the same."""

import threading
from array import array
from collections import OrderedDict
from collections.abc import Sequence
from datetime import date
from decimal import MAX_PREC, Context, Decimal, InvalidOperation
from sqlite3 import Connection
from typing import Any, NamedTuple

import msgspec

from sheaf.storage.database import Database
from sheaf.tables.change import ADDED
from sheaf.tables.collation import loose_key, sort_key
from sheaf.tables.formulas import value_of
from sheaf.tables.model import Detail, Row, Table
from sheaf.tables.query import Query, View
from sheaf.tables.rows import as_json

VIEWS_KEPT = 12  # At eight bytes a row.

_EXACT = Context(prec=MAX_PREC)
_asking = threading.local()  # The tables whose formulas this thread's query may call.


class _Built(NamedTuple):
    versions: list[int]
    added: int
    ids: "array[int]"


class Views:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._built: OrderedDict[str, _Built] = OrderedDict()
        self._lock = threading.Lock()
        database.prepare(self._add_functions)

    def counters(self, table: Table) -> dict[str, int]:
        query = "SELECT name, count FROM table_counters WHERE table_id = ?"
        return dict(self._database.connection.execute(query, (table.id,)))

    def ids(self, table: Table, view: View) -> Sequence[int]:
        """Built again only when something that it depends on has changed."""
        query = Query(table)
        where, order = query.where(view), query.order(view)
        formulas = (sorted(query.formulas), date.today()) if query.formulas else None
        name = repr((where, order, query.values, formulas))
        counters = self.counters(table)
        versions = [counters.get(counter, 0) for counter in sorted(query.depends)]
        added = counters.get(ADDED, 0)
        built = self._built.get(name)
        if built is None or built.versions != versions:
            built = _Built(versions, added, self._list(query, f"WHERE {where}", order))
        elif built.added != added:
            if order == "r.id" and built.ids:  # New rows can only follow the others.
                newer = f"NOT INDEXED WHERE r.id > {built.ids[-1]} AND {where}"
                built = _Built(versions, added, built.ids + self._list(query, newer, order))
            else:
                built = _Built(versions, added, self._list(query, f"WHERE {where}", order))
        with self._lock:
            self._built[name] = built
            self._built.move_to_end(name)
            while len(self._built) > VIEWS_KEPT:
                self._built.popitem(last=False)
        return built.ids

    def execute(self, query: Query, sql: str) -> Any:
        """Read the cursor to its end before this thread asks anything else."""
        _asking.tables = {table.id: table for table in (query.table, query.parent) if table}
        return self._database.connection.execute(sql, query.values)

    def _list(self, query: Query, where: str, order: str) -> "array[int]":
        rows = self.execute(query, f"SELECT r.id FROM table_rows r {where} ORDER BY {order}")
        return array("q", (row_id for (row_id,) in rows))

    def _add_functions(self, connection: Connection) -> None:
        connection.create_function("sheaf_sort_key", 1, sort_key, deterministic=True)
        connection.create_function("sheaf_loose_key", 1, loose_key, deterministic=True)
        connection.create_function("sheaf_fold", 1, _fold, deterministic=True)
        connection.create_function("sheaf_formula", 3, _formula)
        connection.create_aggregate("sheaf_sum", 1, _Sum)  # type: ignore[arg-type]


def _formula(table_id: int, column_id: int, data: str) -> Any:
    table: Table = _asking.tables[table_id]
    row = Row(table_id, msgspec.json.decode(data), Detail())
    result = value_of(table, row, table.layout.columns[column_id]).data
    return as_json(result) if isinstance(result, list) else result


def _fold(value: object) -> str | None:
    return None if value is None else str(value).casefold()


class _Sum:
    """Exact, as SQLite's own sum is in floating point."""

    def __init__(self) -> None:
        self.total: Decimal | None = None

    def step(self, value: str | float | None) -> None:
        if value is not None:
            try:
                self.total = _EXACT.add(
                    0 if self.total is None else self.total, Decimal(str(value))
                )
            except InvalidOperation:
                return

    def finalize(self) -> str | None:
        return None if self.total is None else format(self.total, "f")
