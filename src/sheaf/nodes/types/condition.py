"""The `condition` node."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import model_validator

from sheaf.engine.node import ERROR, UNKNOWN, Contract, Node, NodeConfig, Result, Step, setting
from sheaf.errors import Message
from sheaf.expressions.rule import Rule
from sheaf.expressions.template import Shape
from sheaf.records.record import Record
from sheaf.records.schema import Schema

OTHERWISE = "otherwise"
Comparing = Literal["==", "=", "!=", ">", ">=", "<", "<=", "in", "not in"]
Matching = Literal["contains", "not contains", "starts with", "ends with", "empty", "not empty"]
Operator = Literal[Comparing, Matching]
_RULES = {
    "contains": "value in field",
    "not contains": "value not in field",
    "starts with": "startswith(field, value)",
    "ends with": "endswith(field, value)",
    "empty": "field is None or field in ['', []]",
    "not empty": "field is not None and field not in ['', []]",
}


class Case(NodeConfig):
    when: str = setting("条件", "A rule.", "一条规则。")
    outcome: str = setting("分支", "The branch that it takes.", "满足时走的分支。")


class ConditionConfig(NodeConfig):
    field: str | None = setting("字段", "The field to test.", "要判断的字段。", None)
    operator: Operator = setting("运算符", "How to compare.", "比较方式。", "==")
    value: Any = setting("值", "What to compare with.", "用于比较的值。", None)
    expression: str | None = setting(
        "表达式", "Or a rule, such as total > 100.", "或写规则，如 total > 100。", None
    )
    cases: list[Case] = setting(
        "多路分支",
        "Or several ways: the first rule that holds decides, else `otherwise`.",
        "或多路分支：第一条成立的规则生效，否则走 `otherwise`。",
        [],
    )

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if [bool(self.field), bool(self.expression), bool(self.cases)].count(True) != 1:
            raise ValueError("give exactly one of field, expression and cases")
        has_value = "value" in self.model_fields_set or self.operator.endswith("empty")
        if self.field and not has_value:
            raise ValueError("give a value to compare the field with")
        if any(case.outcome in (UNKNOWN, ERROR) for case in self.cases):
            raise ValueError("the outcomes unknown and error have their own meanings")
        return self


class _Comparison:
    """The field, operator and value form. The value is data, and never becomes part of a rule."""

    def __init__(self, field: str, operator: str, value: Any) -> None:
        self._field, self._value = field, Shape(value)
        if value is None and operator in ("==", "=", "!="):
            operator = "not empty" if operator == "!=" else "empty"
        self._rule = Rule(_RULES.get(operator, f"field {operator} value"))
        self._rule.text = f"{field} {operator} {value}"
        self.references = (field, *self._value.references)
        is_numeric = operator[0] in "<>" and isinstance(value, int | float)
        self.numbers = (field,) if is_numeric else ()

    def test(self, names: Mapping[str, Any]) -> bool | None:
        return self._rule.test({"field": names.get(self._field), "value": self._value.fill(names)})


class Condition(Node[ConditionConfig]):
    """Choose a branch. A comparison with a missing value takes the branch `unknown`."""

    Config = ConditionConfig
    rendered = ("value", "expression", "when")
    label = Message("node.condition", "Condition", "条件分支")

    def contract(self, upstream: Schema) -> Contract:
        config = self.config
        self._tests: list[tuple[Rule | _Comparison, str]]
        self._tests = [(Rule(case.when), case.outcome) for case in config.cases]
        self._otherwise = OTHERWISE if config.cases else "false"
        if config.field:
            self._tests = [(_Comparison(config.field, config.operator, config.value), "true")]
        elif config.expression:
            self._tests = [(Rule(config.expression), "true")]
        outcomes = (*(outcome for _, outcome in self._tests), self._otherwise, UNKNOWN)
        return Contract(
            outcomes=tuple(dict.fromkeys(outcomes)),
            decides=True,
            references=tuple(name for test, _ in self._tests for name in test.references),
            numbers=tuple(name for test, _ in self._tests for name in test.numbers),
        )

    async def run(self, record: Record, step: Step) -> Result:
        names = step.names(record)
        for test, outcome in self._tests:
            if (holds := test.test(names)) is None:
                missing = [name for name in test.references if names.get(name) in (None, "")]
                return Result(outcome=UNKNOWN, reason=_undecided(missing or test.references))
            if holds:
                return Result(outcome=outcome)
        return Result(outcome=self._otherwise)


def _undecided(names: Sequence[str]) -> Message:
    listed = ", ".join(names)
    return Message(
        "condition.unknown",
        f"A condition could not be decided, as {listed} has no value. Check this row.",
        f"{listed} 没有值，无法判断条件。请核对此行。",
    )


NODE = Condition
