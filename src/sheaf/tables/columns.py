"""A person's changes to columns. Only a new type touches the rows."""

from collections.abc import Sequence

from msgspec.structs import replace

from sheaf.errors import Language, SheafError
from sheaf.records.value import Kind
from sheaf.tables import formulas, rows
from sheaf.tables.catalog import checked_name
from sheaf.tables.entry import converted
from sheaf.tables.history import Action
from sheaf.tables.model import Table, TableColumn

ROWS_TO_TRY = 20  # A formula's kind is that of its first result among these.


def kind_named(name: Kind | str) -> Kind:
    try:
        return Kind({"string": "text", "enum": "choice"}.get(name, name))
    except ValueError:
        kinds = ", ".join(kind for kind in Kind if kind is not Kind.ANY)
        raise SheafError(
            "column.bad_kind",
            f"{name} is not a column type. Choose one of: {kinds}.",
            f"“{name}”不是列类型。请从以下类型中选择：{kinds}。",
        ) from None


def add(
    action: Action,
    title: str,
    kind: Kind = Kind.TEXT,
    options: Sequence[str] = (),
    formula: str | None = None,
    ask: str | None = None,
) -> TableColumn:
    table = action.table
    name = title = _free(table, title, None)
    while name in table.by_name or name.startswith("@"):  # A removed column keeps its name.
        name = name.lstrip("@") + "_"
    column = TableColumn(
        name,
        kind,
        {} if name == title else {"en": title, "zh": title},
        tuple(options),
        id=len(table.layout.columns),
        position=max((c.position for c in table.layout.columns), default=0) + 1,
        ask=ask,
    )
    column = _with_formula(action, column, formula) if formula else column
    action.set_column(column)
    return column


def rename(action: Action, name: str, title: str) -> None:
    column = action.table.column(name)
    title = _free(action.table, title, column)
    # A formula may know it by its old heading, which is about to go.
    used = {
        word
        for other in action.table.columns
        if other.formula
        for word in formulas.rule(other.formula).references
    }
    former = tuple(sorted({*column.former, *(used & set(column.titles.values()))}))
    titles: dict[Language, str] = {"en": title, "zh": title}
    action.set_column(replace(column, titles=titles, renamed=True, former=former))


def set_formula(action: Action, name: str, formula: str) -> None:
    column = action.table.column(name)
    if not column.formula:
        raise SheafError(
            "column.not_computed",
            f"{column.title('en')} holds values, which a formula would hide. Add a new column.",
            f"“{column.title('zh')}”列存有数据，改为公式会将其遮盖。请新增一列。",
        )
    action.set_column(_with_formula(action, column, formula))


def retype(action: Action, name: str, kind: Kind, options: Sequence[str] = ()) -> int:
    """Gives the number of values that do not fit. They stay as they were, flagged."""
    old = action.table.column(name)
    column = replace(old, kind=kind, options=tuple(options), retyped=True)
    action.set_column(column)
    misfits = 0
    filled = f"(json_extract(data, '$[{column.id}]') IS NOT NULL OR detail IS NOT NULL)"
    for batch in action.change.batches(action.table, filled):
        for row in batch:
            cell = row.cell(old)
            value = converted(cell.value, column)
            misfits += value.flag != cell.value.flag and value.flag is not None
            if value != row.cell(column).value:
                action.set_cell(row, column, replace(cell, value=value), cell)
                action.change.save(row)
    action.corrections.clear()  # Nobody looked at these values.
    return misfits


def move(action: Action, name: str, index: int) -> None:
    column = action.table.column(name)
    others = [other for other in action.table.columns if other.id != column.id]
    others.insert(max(index, 0), column)
    for place, other in enumerate(others):
        action.set_column(replace(other, position=place - len(others)))


def set_removed(action: Action, name: str, removed: bool) -> None:
    table = action.table
    column = table.by_name.get(name) or table.column(name)
    action.set_column(replace(column, removed=removed))


def _free(table: Table, title: str, owner: TableColumn | None) -> str:
    title = checked_name(title)
    if any(c is not owner and title in (c.title("en"), c.title("zh")) for c in table.columns):
        raise SheafError(
            "column.exists",
            f"{table.name} already has a column {title}. Choose another name.",
            f"表格“{table.name}”已有“{title}”列。请换一个名称。",
        )
    return title


def _with_formula(action: Action, column: TableColumn, formula: str) -> TableColumn:
    table, column = action.table, replace(column, formula=formula, kind=Kind.NUMBER)
    formulas.inputs(table, column)
    where = "table_id = ? AND hidden = 0 AND status IN ('done', 'review') LIMIT ?"
    sample = rows.select(action.change.connection, where, table.id, ROWS_TO_TRY)
    values = (formulas.value_of(table, row, column) for row in sample)
    return replace(column, kind=next((v.kind for v in values if v.data is not None), Kind.NUMBER))
