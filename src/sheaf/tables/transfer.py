"""Whole tables to and from files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sheaf.errors import Language, NotFoundError
from sheaf.records.record import Record, Status
from sheaf.records.schema import Column
from sheaf.storage.database import Database
from sheaf.tables import reading, rows
from sheaf.tables.catalog import Catalog, check_width
from sheaf.tables.change import ADDED, MERGED, changing
from sheaf.tables.export.records import Report, frame, write_report, write_result_rows
from sheaf.tables.export.sheets import format_of
from sheaf.tables.importing.records import value_of
from sheaf.tables.merges import drawn
from sheaf.tables.model import FILE, NOTES, PART, STATUS, Cell, Detail, Row, Span, Table
from sheaf.tables.query import View
from sheaf.tables.sheet import Flagged, Line, Merge, Sheet, distinct, flattened
from sheaf.tables.views import Views

ROWS_A_COMMIT = 20_000  # Between commits, others can write.
UNFINISHED = "[incomplete 未完成]"

Choice = Mapping[
    str, str | None
]  # The columns to write, in order, each with its heading if changed.


class Export:
    def __init__(self, database: Database, views: Views, table: Table, view: View) -> None:
        self._connection = database.connection
        self._views = views
        self._table = table
        self._view = view
        self._items = Catalog(database).items(table)

    def write(self, path: Path, language: Language, choice: Choice | None, flatten: bool) -> None:
        self._connection.execute("BEGIN")  # One state of the table, whatever is written meanwhile.
        try:
            self._write(path, language, choice, flatten)
        finally:
            self._connection.execute("ROLLBACK")

    def records(self, statuses: Sequence[Status] = tuple(Status)) -> Iterator[Record]:
        for batch in rows.batches(self._connection, self._ids(statuses)):
            yield from reading.records(self._connection, self._table, self._items, batch)

    def _write(self, path: Path, language: Language, choice: Choice | None, flatten: bool) -> None:
        table, counters = self._table, self._views.counters(self._table)
        if format_of(path) == "jsonl" and not choice:
            write_result_rows(self.records(), [c.name for c in table.columns], path, language)
            return
        statuses = frozenset(status for status in Status if counters.get(status))
        columns, chosen = self._all(statuses), self._chosen(choice or {})
        known = (table.by_name.get(column.name) for column in chosen or columns)
        ids = [column.id if column else None for column in known]
        merged = counters.get(MERGED)
        report = Report(
            columns,
            self._items.columns if self._items else (),
            self.records,
            statuses,
            key=table.layout.key,
            balance=table.layout.balance,
            name=table.name,
            merges=(lambda wanted: drawn(self._spans(wanted), ids)) if merged else None,
            chosen=chosen,
            listed=self._view.statuses,
            flatten=flatten,
        )
        write_report(report, path, language)

    def _ids(self, statuses: Sequence[Status]) -> Sequence[int]:
        wanted = tuple(s for s in statuses if s in (self._view.statuses or statuses))
        return self._views.ids(self._table, replace(self._view, statuses=wanted)) if wanted else ()

    def _spans(self, statuses: Sequence[Status]) -> Iterator[tuple[int, Sequence[Span]]]:
        ids = self._ids(statuses)
        batches = rows.batches(self._connection, ids)
        return enumerate(row.detail.spans for batch in batches for row in batch)

    def _all(self, statuses: frozenset[Status]) -> list[Column]:
        part = " OR ".join(
            f"json_extract(CAST(detail AS TEXT), '$.source.{name}') IS NOT NULL"
            for name in ("member", "pages")
        )
        files, parts = (
            self._connection.execute(
                "SELECT EXISTS (SELECT 1 FROM table_rows WHERE table_id = ? AND hidden = 0"
                f" AND file_id IS NOT NULL AND ({condition}))",
                (self._table.id,),
            ).fetchone()[0]
            for condition in ("1", part)
        )
        return frame(self._table.columns, files, parts, bool(statuses - {Status.DONE}))

    def _chosen(self, choice: Choice) -> list[Column]:
        return [
            replace(column, titles={"en": heading, "zh": heading}) if heading else column
            for name, heading in choice.items()
            for column in [_exportable(self._table, name)]
        ]


def choice_of(
    table: Table, columns: Choice | Sequence[str] | None, saved: str | None = None
) -> Choice:
    """By the columns' own names. A saved choice passes over columns that were since removed."""
    if saved is None:
        headings = columns if isinstance(columns, Mapping) else dict.fromkeys(columns or ())
        return {_exportable(table, name).name: heading for name, heading in headings.items()}
    if saved not in table.layout.exports:
        names = ", ".join(table.layout.exports) or "-"
        raise NotFoundError(
            "export.no_choice",
            f"{table.name} has no saved choice of columns named {saved}. It has: {names}.",
            f"表格“{table.name}”没有名为“{saved}”的导出方案。现有：{names}。",
        )
    choice = table.layout.exports[saved]
    return {name: choice[name] for name in choice if name.startswith("@") or table.find(name)}


def _exportable(table: Table, name: str) -> Column:
    ours = {column.name: column for column in (FILE, PART, STATUS, NOTES)}
    return ours.get(name) or table.column(name)


def import_sheet(database: Database, name: str, sheet: Sheet) -> Table:
    """A new table, or none if the file turns out to be faulty.

    It gets its name last, so that one which a power cut left unfinished says so.
    """
    catalog = Catalog(database)
    check_width(name, len(sheet.columns))
    table = catalog.create(catalog.unused(f"{UNFINISHED} {catalog.free(name)}"))
    try:
        names = distinct(column.name.lstrip("@") or "_" for column in sheet.columns)
        headings = sheet.headings or names
        catalog.adopt(
            table,
            (
                replace(
                    column, name=name, titles={} if title == name else {"en": title, "zh": title}
                )
                for column, name, title in zip(sheet.columns, names, headings, strict=True)
            ),
        )
        spans = _spans_by_row(sheet.merges, len(sheet.head))
        lines = enumerate(flattened(sheet))
        while batch := [
            _stored(table, line, spans.get(i, ())) for i, line in islice(lines, ROWS_A_COMMIT)
        ]:
            _append(database, table, batch, bool(spans))
        catalog.rename(table, name)
    except BaseException:
        catalog.erase(table)
        raise
    return catalog.get(table.id)


def _spans_by_row(merges: Sequence[Merge], head: int) -> dict[int, list[Span]]:
    spans = defaultdict(list)
    for number, merge in enumerate(merges):
        span = Span(str(number), tuple(range(merge.col, merge.col + merge.colspan)))
        for row in range(max(merge.row, head), merge.row + merge.rowspan):
            spans[row - head].append(span)
    return spans


def _stored(table: Table, line: Line, spans: Sequence[Span]) -> tuple[int, str, str, bytes | None]:
    if not spans and Flagged not in map(type, line):
        return table.id, Status.DONE.value, rows.as_json(line), None
    row = Row(table.id, [], Detail(spans=tuple(spans), announced=True))
    for column, cell in zip(table.layout.columns, line, strict=True):
        row.put(column, Cell(value_of(cell, column)))
    return (
        table.id,
        row.status(table).value,
        rows.as_json(row.data),
        msgspec.json.encode(row.detail),
    )


def _append(
    database: Database, table: Table, batch: list[tuple[int, str, str, bytes | None]], merged: bool
) -> None:
    """These rows have no key, file or items, so they need none of `Change.save`."""
    with changing(database) as change:
        [(last,)] = change.connection.execute("SELECT coalesce(max(id), 0) FROM table_rows")
        change.connection.executemany(
            "INSERT INTO table_rows (table_id, status, data, detail) VALUES (?, ?, ?, ?)", batch
        )
        change.connection.execute(
            "INSERT INTO table_events (table_id, row, kind)"
            " SELECT table_id, id, 'added' FROM table_rows WHERE id > ?",
            (last,),
        )
        change.counters.update((table.id, status) for _, status, _, _ in batch)
        change.counters.update({(table.id, ADDED): len(batch), (table.id, MERGED): int(merged)})
