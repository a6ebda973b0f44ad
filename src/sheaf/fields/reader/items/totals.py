"""Flags for a table that may have lost rows: it has none, or its total row says otherwise."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

from msgspec.structs import replace

from sheaf.errors import Message
from sheaf.fields.template import Field, Template
from sheaf.records.record import Fields
from sheaf.records.value import Value

NO_ITEMS = Message(
    "reader.no_items",
    "No items were found, though such documents list them. Type them in or confirm the blank.",
    "未找到明细，而此类文件通常都有。请填写或确认留空。",
)


def in_place_of_items(template: Template) -> tuple[Fields, ...]:
    """One blank, flagged item, if the template requires a column."""
    if not any(field.required for field in template.items):
        return ()
    return (
        {
            f.name: Value(None, f.kind, flag=NO_ITEMS if f.required else None)
            for f in template.items
        },
    )


def hold_to_total(field: Field, rows: Sequence[Fields], total: Decimal) -> None:
    """A total may be that of the last page or group alone, so any last rows may add up to it."""
    numbers = [n for row in rows if isinstance(n := row[field.name].typed, Decimal)]
    if len(numbers) < len(rows) or abs(total) in map(abs, accumulate(reversed(numbers))):
        return  # A blank is flagged for itself.
    en, zh, made = field.called("en"), field.called("zh"), sum(numbers)
    flag = Message(
        "reader.total_row",
        f"{en} adds up to {made}, but the total row says {total}. Compare the items with the page.",
        f"{zh}相加为 {made}，但合计行为 {total}。请对照页面核对明细。",
    )
    for row in rows:
        row[field.name] = replace(row[field.name], flag=row[field.name].flag or flag)
