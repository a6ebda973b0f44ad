"""After a person's edit, the template's sums are checked and its derived values worked out anew."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sheaf.fields.checks import apply_checks
from sheaf.fields.template import ITEM, Field, Template
from sheaf.records.record import Fields, Record
from sheaf.records.value import Value
from sheaf.tables import rows
from sheaf.tables.history import Action
from sheaf.tables.model import Row, Table

_BETWEEN_FIELDS = ("check.sum", "check.product", "check.items", "check.order")


def recheck(action: Action, template: Template) -> None:
    """In the edit's own step of undo. It lifts or rewords flags, and raises none."""
    change = action.change
    edited = rows.by_ids(change.connection, sorted({c.row for c in action.corrections}))
    for row in rows.by_ids(change.connection, sorted({r.parent or r.id for r in edited})):
        items = [item for item in rows.children(change.connection, [row.id]) if not item.hidden]
        lines = [(row, template.fields), *((item, template.items) for item in items)]
        given = [_afresh(change.table(line.table), line, group) for line, group in lines]
        checked = apply_checks(Record(given[0], tuple(given[1:])), template)
        kept = () if _has_totals(template, checked.fields) else ("check.items",)
        for (line, _), values in zip(lines, (checked.fields, *checked.items), strict=True):
            _take(action, line, values.items(), kept)


def _has_totals(template: Template, fields: Fields) -> bool:
    """Without the total that they were compared with, the items' flag has to stay."""
    return all(
        any(name in fields and fields[name].data is not None for name in check.equals)
        for check in template.checks
        if check.check == "sum" and check.of[0].startswith(ITEM) and ITEM not in check.equals[0]
    )


def _in_doubt(value: Value) -> bool:
    """A date with other readings may have been doubted before it was found out of order."""
    code = value.flag.code if value.flag else None
    return code in _BETWEEN_FIELDS and not (code == "check.order" and value.alternatives)


def _is_derived(value: Value) -> bool:
    return not value.edited and value.evidence is not None and bool(value.evidence.sources)


def _afresh(table: Table, row: Row, group: Sequence[Field]) -> Fields:
    """A row keeps no helper fields. They count as empty, so a sum must hold without them."""
    values = {}
    for field in group:
        column = table.by_name.get(field.name)
        value = row.cell(column).value if column else Value(None)
        if value.kind is not field.kind or (field.derive and _is_derived(value)):
            value = Value(None, field.kind)
        values[field.name] = replace(value, flag=None) if _in_doubt(value) else value
    return values


def _take(
    action: Action, row: Row, values: Iterable[tuple[str, Value]], kept: Sequence[str]
) -> None:
    table, changed = action.change.table(row.table), False
    for name, value in values:
        if (column := table.by_name.get(name)) is None or value.data is None:
            continue
        cell = row.cell(column)
        if cell.value.flag and cell.value.flag.code in kept:
            continue
        if value != cell.value and (_in_doubt(cell.value) or _rederived(cell.value, value)):
            action.set_cell(row, column, replace(cell, value=value))
            changed = True
    if changed:
        action.save(row)


def _rederived(old: Value, new: Value) -> bool:
    return _is_derived(old) and _is_derived(new) and old.evidence != new.evidence
