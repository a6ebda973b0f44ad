"""Rows in and out of SQLite."""

from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import Any

import msgspec

from sheaf.errors import NotFoundError
from sheaf.records.record import Status
from sheaf.tables.model import Detail, Row, Table
from sheaf.tables.twins import fingerprint

ROWS_A_QUERY = 1000
AMONG = "IN (SELECT value FROM json_each(?))"

_SELECT = (
    "SELECT table_id, data, detail, id, parent, identity, digest, hidden, touched, twin, likeness"
    " FROM table_rows"
)
_WRITTEN = (
    "table_id, parent, identity, digest, hidden, status, touched, file_id, content, key, copy,"
    " marks, twin, likeness, data, detail"
)
_PLACES = ", ".join("?" * len(_WRITTEN.split(",")))
_DETAIL = msgspec.json.Decoder(Detail)


def as_json(data: object) -> str:
    return msgspec.json.encode(data).decode()


def select(connection: Connection, where: str, *values: Any) -> list[Row]:
    decode = msgspec.json.decode
    return [
        Row(
            table, decode(data), _DETAIL.decode(detail) if detail else Detail(announced=True), *rest
        )
        for table, data, detail, *rest in connection.execute(f"{_SELECT} WHERE {where}", values)
    ]


def by_ids(connection: Connection, ids: Iterable[int]) -> list[Row]:
    """In the order asked for, without those that no longer exist."""
    wanted = list(ids)
    found = {row.id: row for row in select(connection, f"id {AMONG}", as_json(wanted))}
    return [found[row_id] for row_id in wanted if row_id in found]


def batches(connection: Connection, ids: Sequence[int]) -> Iterator[list[Row]]:
    for start in range(0, len(ids), ROWS_A_QUERY):
        yield by_ids(connection, ids[start : start + ROWS_A_QUERY])


def one(connection: Connection, row_id: int, table: Table | None = None) -> Row:
    for row in by_ids(connection, [row_id]):
        if table is None or row.table == table.id:
            return row
    raise NotFoundError(
        "table.no_row",
        f"This table has no row {row_id}. It may have been deleted for good.",
        f"此表格中没有编号为 {row_id} 的行，它可能已被永久删除。",
    )


def children(connection: Connection, parents: Iterable[int]) -> list[Row]:
    return select(connection, f"parent {AMONG} ORDER BY id", as_json(list(parents)))


def store(connection: Connection, table: Table, row: Row, status: Status) -> tuple[str | None, ...]:
    """Insert or update the row, and return its key, copy and marks."""
    source = row.detail.source
    marks = fingerprint(table, row)
    values = (
        *(row.table, row.parent, row.identity, row.digest, int(row.hidden), status.value),
        *(row.touched, source and source.file_id, (source and source.content) or None),
        *(*marks, row.twin, row.likeness, as_json(row.data), msgspec.json.encode(row.detail)),
    )
    if row.id:
        update = f"UPDATE table_rows SET ({_WRITTEN}) = ({_PLACES}) WHERE id = ?"
        connection.execute(update, (*values, row.id))
    else:
        insert = f"INSERT INTO table_rows ({_WRITTEN}) VALUES ({_PLACES})"
        row.id = connection.execute(insert, values).lastrowid or 0
    return marks
