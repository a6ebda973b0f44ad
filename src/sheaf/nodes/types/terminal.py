"""The `terminal` node."""

from typing import Literal

from sheaf.engine.node import Contract, Node, NodeConfig, Result, Step, setting
from sheaf.errors import Message
from sheaf.expressions.template import TextTemplate
from sheaf.records.record import Record, Status
from sheaf.records.schema import Schema


class TerminalConfig(NodeConfig):
    status: Literal["review", "skipped", "failed"] | None = setting(
        "状态", "The status of rows that end here.", "在此结束的行的状态。", None
    )
    reason: str = setting("原因", "Why, for whoever reads the row.", "原因说明。", "")


class Terminal(Node[TerminalConfig]):
    """End a path, and optionally give its rows a status."""

    Config = TerminalConfig
    rendered = ("reason",)
    label = Message("node.terminal", "End", "结束")

    def contract(self, upstream: Schema) -> Contract:
        self._reason = TextTemplate(self.config.reason)
        return Contract(references=self._reason.references, final=True)

    async def run(self, record: Record, step: Step) -> Result:
        if self.config.status is None:
            return Result()
        text = self._reason.render(step.names(record))
        reason = Message("terminal.reason", text) if text else _BY_WORKFLOW
        return Result(verdict=Status(self.config.status), reason=reason)


_BY_WORKFLOW = Message(
    "terminal.status", "The workflow gave it this status.", "工作流给出了此状态。"
)

NODE = Terminal
