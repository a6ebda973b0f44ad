"""Sums by group, done in the database. They leave duplicates out and never mix currencies."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Message
from sheaf.records.record import Status
from sheaf.records.value import Data, Kind
from sheaf.tables.model import COUNTED, LISTED, Table, TableColumn
from sheaf.tables.query import Query, View, is_number
from sheaf.tables.views import Views

MAX_GROUPS = 10_000
PERIODS = {"year": 4, "month": 7}  # "issue_date:month" groups by so many of the date's characters.
CURRENCY_HEADINGS = ("currency", "币种", "货币", "币别", "währung", "devise", "moneda")


class Group(Struct, frozen=True):
    key: dict[str, Data]  # The columns grouped by, and any currency column.
    rows: int
    sums: dict[str, str | None]


class Totals(Struct, frozen=True):
    groups: list[Group]
    duplicates: int  # Rows left out.
    review: int  # Rows counted although they still need review.
    notes: list[Message]


def totals(
    views: Views,
    table: Table,
    parent: Table | None,
    view: View,
    by: Sequence[str] = (),
    of: Sequence[str] | None = None,
) -> Totals:
    numeric = [column for column in table.columns if column.kind is Kind.NUMBER]
    summed = numeric if of is None else [table.column(name) for name in of]
    query = Query(table, parent)
    names = list(dict.fromkeys([*by, *(_currencies(table, parent) if summed else ())]))
    keys = [_grouping(query, name) for name in names]
    counted = tuple(status for status in view.statuses or LISTED if status in COUNTED)
    where = query.where(replace(view, statuses=view.statuses or LISTED))
    cells = [f"{key} AS k{index}" for index, (key, _) in enumerate(keys)]
    cells += [f"{query.data(column)} AS n{index}" for index, column in enumerate(summed)]
    outputs = ["count(*)", "sum(status = 'review')", *(f"k{i}" for i in range(len(keys)))]
    for index in range(len(summed)):
        number = is_number(f"n{index}")
        outputs += [f"sheaf_sum(iif({number}, n{index}, NULL))", f"total(NOT {number})"]
    grouping = ", ".join(f"k{index}" for index in range(len(keys)))
    order = ", ".join(f"{query.key(f'k{i}', kind)} NULLS LAST" for i, (_, kind) in enumerate(keys))
    # LIMIT keeps SQLite from folding the inner query in, and so extracting each cell many times.
    sql = (
        f"SELECT {', '.join(outputs)} FROM (SELECT {', '.join(['status', *cells])}"
        f" FROM table_rows r WHERE {where} AND r.status IN ('done', 'review') LIMIT -1)"
        + (f" GROUP BY {grouping} ORDER BY {order} LIMIT {MAX_GROUPS + 1}" if keys else "")
    )
    found = views.execute(query, sql).fetchall() if counted else []
    left_out = (
        f"SELECT count(*) FROM table_rows r WHERE r.status = '{Status.DUPLICATE}' AND {where}"
    )
    [(duplicates,)] = views.execute(query, left_out)
    groups, misfits = [], dict.fromkeys(range(len(summed)), 0)
    for count, _, *values in found[:MAX_GROUPS]:
        sums = values[len(names) :]
        by_column = {column.name: sums[2 * index] for index, column in enumerate(summed)}
        groups.append(Group(dict(zip(names, values, strict=False)), count, by_column))
        misfits = {index: n + int(sums[2 * index + 1]) for index, n in misfits.items()}
    review = sum(row[1] or 0 for row in found)
    odd = [(summed[index], count) for index, count in misfits.items() if count]
    return Totals(groups, duplicates, review, _notes(duplicates, review, odd, len(found)))


def _currencies(table: Table, parent: Table | None) -> list[str]:
    columns = [*table.layout.columns, *(parent.layout.columns if parent else ())]
    declared = {column.currency for column in columns}
    return [c.name for c in columns if c.name in declared or c.name.casefold() in CURRENCY_HEADINGS]


def _grouping(query: Query, name: str) -> tuple[str, Kind]:
    column, _, period = name.rpartition(":")
    if period in PERIODS and column and not query.table.find(name):
        return f"substr({query.named(column)[0]}, 1, {PERIODS[period]})", Kind.DATE
    return query.named(name)


def _notes(
    duplicates: int, review: int, misfits: list[tuple[TableColumn, int]], groups: int
) -> list[Message]:
    notes = [
        Message(
            "totals.not_numbers",
            f"Left out of {column.title('en')}, as they are not numbers: {count}.",
            f"“{column.title('zh')}”列有 {count} 个值不是数字，未计入。",
        )
        for column, count in misfits
    ]
    if duplicates:
        en, zh = f"Duplicates left out: {duplicates}.", f"未计入 {duplicates} 行重复记录。"
        notes.append(Message("totals.duplicates", en, zh))
    if review:
        en, zh = f"Rows counted that still need review: {review}.", f"其中 {review} 行尚待核对。"
        notes.append(Message("totals.review", en, zh))
    if groups > MAX_GROUPS:
        en = f"Only the first {MAX_GROUPS:,} groups are shown. Filter the rows to see others."
        notes.append(Message("totals.cut", en, f"只显示前 {MAX_GROUPS:,} 组。请先筛选再查看其余。"))
    return notes
