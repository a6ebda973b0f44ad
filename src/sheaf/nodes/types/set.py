"""The `set` node."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from sheaf.engine.names import as_value
from sheaf.engine.node import Contract, Node, NodeConfig, Result, Step, setting
from sheaf.errors import Message
from sheaf.expressions.template import Shape
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Evidence, Kind, Value


class SetConfig(NodeConfig):
    values: dict[str, Any] = setting(
        "字段值",
        "Each field and its value. Text may hold {{ name }} or {{ a * b }}.",
        "各字段及其值。文本中可以写 {{ 名称 }} 或 {{ a * b }}。",
    )


class SetNode(Node[SetConfig]):
    """Set fields to fixed or computed values."""

    Config = SetConfig
    rendered = ("values",)
    label = Message("node.set", "Set fields", "设置字段")

    def contract(self, upstream: Schema) -> Contract:
        self._shapes = {name: Shape(value) for name, value in self.config.values.items()}
        kinds = {column.name: column.kind for column in upstream.columns}
        shapes = self._shapes.values()
        return Contract(
            provides=Schema(tuple(Column(n, _kind(s, kinds)) for n, s in self._shapes.items())),
            references=tuple(name for shape in shapes for name in shape.references),
            numbers=tuple(name for shape in shapes for name in shape.numbers),
        )

    async def run(self, record: Record, step: Step) -> Result:
        names = step.names(record)
        return Result({name: _value(s, record, names) for name, s in self._shapes.items()})


def _kind(shape: Shape, upstream: Mapping[str, Kind]) -> Kind:
    """Computed text may spell a number or a date, so only fixed words are known to be text."""
    if shape.name is not None:
        return upstream.get(shape.name, Kind.ANY)
    match shape.written:
        case str(text) if not shape.references and not any(map(str.isdigit, text)):
            return Kind.ANY if "{{" in text else Kind.TEXT
        case list():
            return Kind.LIST
    return Kind.ANY


def _value(shape: Shape, record: Record, names: Mapping[str, Any]) -> Value:
    if shape.name in record.fields:
        return record.fields[shape.name]
    value = as_value(shape.fill(names))
    if record.source is None or value.data is None:
        return value
    # It is as doubtful as what it was made from, and cites that.
    sources = tuple(name for name in shape.references if name in record.fields)
    flag = next(filter(None, (record.fields[name].flag for name in sources)), None)
    evidence = Evidence(str(shape.written)[:200], "derived", sources=sources) if sources else None
    return replace(value, flag=flag, evidence=evidence)


NODE = SetNode
