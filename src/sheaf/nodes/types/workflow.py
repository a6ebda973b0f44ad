"""The `workflow` node."""

from typing import Any

from sheaf.engine.node import Contract, NodeConfig, Result, setting
from sheaf.engine.plan import Body, Container, Inside, additions
from sheaf.errors import Message
from sheaf.nodes import flows
from sheaf.nodes.base import WorkspaceNode
from sheaf.records.record import Record
from sheaf.records.schema import Schema


class SubWorkflowConfig(NodeConfig):
    workflow: str | dict[str, Any] = setting(
        "工作流", "A workflow's name or file, or the workflow.", "工作流名称、文件或其内容。"
    )
    params: dict[str, Any] = setting("参数", "Its parameters.", "它的参数。", {})


class SubWorkflow(WorkspaceNode[SubWorkflowConfig], Container[SubWorkflowConfig]):
    """Pass the item through another workflow."""

    Config = SubWorkflowConfig
    rendered = ("workflow",)
    label = Message("node.workflow", "Sub-workflow", "子工作流")

    def body(self, upstream: Schema) -> Body:
        found = flows.find(self.config.workflow, self.services)
        return Body(found.workflow, params=self.config.params)

    def contract(self, upstream: Schema) -> Contract:
        return Contract(
            provides=self.plan.provides, open=self.plan.open, documents=self.plan.documents
        )

    async def run_inside(self, record: Record, step: Inside) -> Result:
        endings = await step.enter(None, {})
        if len(endings) > 1 or endings[0].record.source != record.source:
            return Result(parts=tuple(ending.record for ending in endings))
        ended = endings[0].record
        items = None if ended.items is record.items else ended.items
        return Result(additions(record.fields, ended.fields), items, ended.verdict, ended.reason)


NODE = SubWorkflow
