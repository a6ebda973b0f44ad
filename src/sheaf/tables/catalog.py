"""The list of a workspace's tables, and their columns."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from sheaf.errors import NotFoundError, SheafError
from sheaf.records.schema import Column
from sheaf.records.value import Kind
from sheaf.storage.database import Database
from sheaf.tables.model import Layout, Table, TableColumn

MAX_NAME = 200
MAX_COLUMNS = 2000
ITEMS_SUFFIX = ".items"

_SELECT = "SELECT id, name, parent, layout FROM tables"
_layout = lru_cache(maxsize=64)(msgspec.json.Decoder(Layout).decode)


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, binned: bool = False) -> list[Table]:
        return self._select("binned = ? ORDER BY coalesce(parent, id), id", binned)

    def find(self, table: int | str) -> Table | None:
        """By id or name. Line items go by their table's name and ".items"."""
        if isinstance(table, int):
            found = self._select("id = ?", table) if 0 <= table < 1 << 63 else []
        else:
            found = self._select("name = ? AND NOT binned ORDER BY parent", table.strip())
        return found[0] if found else None

    def get(self, table: int | str) -> Table:
        if found := self.find(table):
            return found
        raise NotFoundError(
            "table.unknown",
            f"There is no table {table}. `sheaf table list` shows those that exist.",
            f"没有名为“{table}”的表格。可用 `sheaf table list` 查看现有表格。",
        )

    def items(self, table: Table) -> Table | None:
        return next(iter(self._select("parent = ?", table.id)), None)

    def create(self, name: str, parent: int | None = None) -> Table:
        with self._database.write("tables") as connection:
            name = self.free(name) if parent is None else name + ITEMS_SUFFIX
            [(table_id,)] = connection.execute(
                "INSERT INTO tables (name, parent, layout) VALUES (?, ?, ?) RETURNING id",
                (name, parent, b"{}"),
            )
        return Table(table_id, name, parent, Layout())

    def rename(self, table: Table, name: str) -> None:
        with self._database.write("tables", f"table:{table.id}") as connection:
            if name.strip() != table.name:
                self._name(table, self.free(name))
            connection.execute("UPDATE tables SET binned = 0 WHERE ? IN (id, parent)", (table.id,))

    def bin(self, table: Table) -> None:
        with self._database.write("tables", f"table:{table.id}") as connection:
            connection.execute("UPDATE tables SET binned = 1 WHERE ? IN (id, parent)", (table.id,))

    def restore(self, table: Table) -> None:
        """Out of the bin, under a numbered name if its own has since been taken."""
        holder = self.find(table.name)
        taken = holder is not None and holder.id != table.id
        self.rename(table, self.unused(table.name) if taken else table.name)

    def unused(self, name: str) -> str:
        base = candidate = name.strip()[: MAX_NAME - 10]
        number = 1
        while self.find(candidate):
            number += 1
            candidate = f"{base} ({number})"
        return candidate

    def erase(self, table: Table) -> None:
        family = "(SELECT id FROM tables WHERE ? IN (id, parent))"
        with self._database.write("tables", f"table:{table.id}") as connection:
            connection.execute(f"DELETE FROM table_rows WHERE table_id IN {family}", (table.id,))
            connection.execute("DELETE FROM tables WHERE id = ?", (table.id,))

    def arrange(self, table: Table, layout: Layout) -> None:
        if layout == table.layout:
            return
        check_width(table.name, len(layout.columns))
        with self._database.write("tables", f"table:{table.id}") as connection:
            connection.execute(
                "UPDATE tables SET layout = ? WHERE id = ?", (msgspec.json.encode(layout), table.id)
            )
        table.arrange(layout)

    def place(self, table: Table, column: TableColumn) -> None:
        known = table.layout.columns
        columns = (*known[: column.id], column, *known[column.id + 1 :])
        self.arrange(table, replace(table.layout, columns=columns))

    def adopt(self, table: Table, columns: Iterable[Column]) -> None:
        """Add the columns that the table lacks. What a person set on the others stays."""
        known = dict(table.by_name)
        for column in columns:
            old = known.get(column.name)
            if old is None:
                place = len(known)
                known[column.name] = TableColumn(**asdict(column), id=place, position=place)
                continue
            if column.titles not in ({}, old.titles) and not old.renamed:
                old = replace(old, titles=column.titles)
            retypes = (column.kind, column.options) != (old.kind, old.options)
            if retypes and column.kind is not Kind.ANY and not old.retyped:
                old = replace(old, kind=column.kind, options=column.options)
            if column.currency not in (None, old.currency):
                old = replace(old, currency=column.currency)
            known[column.name] = old
        self.arrange(table, replace(table.layout, columns=tuple(known.values())))

    def _name(self, table: Table, name: str) -> None:
        self._database.connection.execute(
            "UPDATE tables SET name = ?1 || iif(id = ?2, '', ?3) WHERE ?2 IN (id, parent)",
            (name, table.id, ITEMS_SUFFIX),
        )

    def free(self, name: str) -> str:
        name = checked_name(name)
        if self.find(name):
            raise SheafError(
                "table.exists",
                f"There is already a table {name}. Choose another name.",
                f"已有名为“{name}”的表格。请换一个名称。",
            )
        return name

    def _select(self, where: str, *values: Any) -> list[Table]:
        rows = self._database.connection.execute(f"{_SELECT} WHERE {where}", values)
        return [Table(id, name, parent, _layout(body)) for id, name, parent, body in rows]


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SheafError(
            "table.too_wide",
            f"A table holds at most {MAX_COLUMNS} columns. Split {name} into several.",
            f"一个表格最多 {MAX_COLUMNS} 列。请把“{name}”拆成多个表格。",
        )


def checked_name(name: str) -> str:
    if not 0 < len(name.strip()) <= MAX_NAME:
        raise SheafError(
            "table.bad_name",
            f"A name needs between 1 and {MAX_NAME} characters.",
            f"名称长度须在 1 到 {MAX_NAME} 个字符之间。",
        )
    return name.strip()
