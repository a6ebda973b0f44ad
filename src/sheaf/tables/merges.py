"""Merged cells. A merge belongs to rows and columns, not to places, and hides no value for good.

It is drawn wherever its rows and columns are neighbours, so no sort or filter can misplace it.
"""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby

from sheaf.tables import rows
from sheaf.tables.formulas import value_of
from sheaf.tables.history import Action
from sheaf.tables.model import Row, Span
from sheaf.tables.sheet import Merge
from sheaf.tables.twins import exact


def merge(action: Action, row_ids: Sequence[int], names: Sequence[str]) -> None:
    columns = tuple(dict.fromkeys(action.table.column(name).id for name in names))
    if len(row_ids) * len(columns) > 1:
        _assign(action, row_ids, columns, Span(os.urandom(6).hex(), columns))


def unmerge(action: Action, row_ids: Sequence[int], names: Sequence[str]) -> None:
    _assign(action, row_ids, tuple(action.table.column(name).id for name in names), None)


def merge_equal(action: Action, row_ids: Sequence[int], name: str) -> None:
    table, column = action.table, action.table.column(name)
    values = (
        (row.id, value_of(table, row, column).data)
        for batch in rows.batches(action.change.connection, row_ids)
        for row in batch
    )
    for spelled, run in groupby(values, key=lambda pair: exact(pair[1], column.kind)):
        if spelled:
            merge(action, [row_id for row_id, _ in run], [name])


def _assign(
    action: Action, row_ids: Sequence[int], columns: Sequence[int], span: Span | None
) -> None:
    for row_id in row_ids:
        row: Row = action.row(row_id)
        apart = tuple(old for old in row.detail.spans if set(columns).isdisjoint(old.columns))
        spans = (*apart, span) if span else apart
        if spans != row.detail.spans:
            action.set_spans(row, spans)
            action.change.save(row)


def drawn(
    spans: Iterable[tuple[int, Sequence[Span]]], columns: Sequence[int | None]
) -> list[Merge]:
    """The rectangles, given each row's place and spans, in order, and the ids of the columns."""
    places = {column: place for place, column in enumerate(columns)}
    found: list[Merge] = []
    growing: dict[tuple[str, int], int] = {}  # By merge and left edge, an index into `found`.
    for row, row_spans in spans:
        for span in row_spans:
            cols = sorted(places[column] for column in span.columns if column in places)
            for _, run in groupby(enumerate(cols), key=lambda pair: pair[1] - pair[0]):
                left, *rest = (col for _, col in run)
                index = growing.get((span.merge, left))
                if index is not None and found[index].row + found[index].rowspan == row:
                    found[index] = found[index]._replace(rowspan=found[index].rowspan + 1)
                else:
                    growing[span.merge, left] = len(found)
                    found.append(Merge(row, left, 1, len(rest) + 1))
    return [merge for merge in found if merge.rowspan * merge.colspan > 1]
