"""Computed columns. They are worked out when read, so they are never stale and cost no writes."""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from sheaf.errors import Message, SheafError
from sheaf.records.value import Evidence, Kind, Value
from sheaf.tables.model import Row, Table, TableColumn

if TYPE_CHECKING:
    from sheaf.expressions.rule import Rule

TODAY = "today"


@lru_cache(maxsize=256)
def rule(formula: str) -> "Rule":
    from sheaf.expressions.rule import Rule

    return Rule(formula.strip().removeprefix("=").strip())


def inputs(table: Table, column: TableColumn) -> dict[str, TableColumn]:
    """The columns that a formula names. It can use only older formulas, so none can loop."""
    named = {}
    for name in sorted(rule(column.formula or "").references):
        renamed = (other for other in table.layout.columns if name in other.former)
        found = table.by_name.get(name) or next(renamed, None) or table.find(name)
        if found is None and name == TODAY:
            continue
        named[name] = found or table.column(name)
        if named[name].formula and named[name].id >= column.id:
            raise SheafError(
                "formula.order",
                f"A formula can use only formulas that were made before it, and {name} was not.",
                f"公式只能引用在它之前建立的公式列，“{name}”不符合。",
            )
    return named


def stored_inputs(table: Table, column: TableColumn) -> Iterator[TableColumn]:
    if not column.formula:
        yield column
        return
    for source in inputs(table, column).values():
        yield from stored_inputs(table, source)


def value_of(table: Table, row: Row, column: TableColumn) -> Value:
    if not column.formula:
        return row.cell(column).value
    try:
        named = inputs(table, column)
        names: Mapping[str, Any] = {TODAY: date.today()} | {
            name: value_of(table, row, source).typed for name, source in named.items()
        }
        result = rule(column.formula).evaluate(names)
    except SheafError as error:
        return Value(None, column.kind, flag=error.message)
    except (ArithmeticError, ValueError):
        misfit = Message(
            "formula.input",
            "A value that this formula uses is not of its column's type. Correct that value.",
            "此公式引用的某个值与所在列的类型不符。请先更正该值。",
        )
        return Value(None, column.kind, flag=misfit)
    evidence = Evidence(column.formula, "derived", sources=tuple(c.name for c in named.values()))
    if isinstance(result, bool):
        return Value("yes" if result else "no", Kind.YESNO, evidence)
    if isinstance(result, Decimal | int | float):
        return Value(format(Decimal(str(result)), "f"), Kind.NUMBER, evidence)
    if isinstance(result, date):
        return Value(result.isoformat(), Kind.DATE, evidence)
    if isinstance(result, list | tuple):
        return Value([str(part) for part in result], Kind.LIST, evidence)
    return Value(None, column.kind) if result is None else Value(str(result), Kind.TEXT, evidence)
