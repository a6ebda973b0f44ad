"""The validator."""

from sheaf.agents.agent import Agent, Task
from sheaf.engine.node import Contract, Result
from sheaf.errors import Message
from sheaf.records.schema import Schema
from sheaf.records.value import Value


class Validator(Agent):
    def contract(self, upstream: Schema) -> Contract:
        return Contract()

    async def work(self, task: Task) -> Result:
        flagged = {}
        for name, value in task.record.fields.items():
            try:
                _ = value.typed
            except (ValueError, ArithmeticError):
                flag = Message("check.kind", f"{name} is not a {value.kind}.", f"{name} 类型不符。")
                flagged[name] = Value(value.data, flag=flag)
        return Result(flagged)
