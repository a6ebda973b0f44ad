"""The `agent` node: a parser, judge, writer or validator, or one saved under a name."""

from sheaf.agents.roles import build
from sheaf.agents.spec import RENDERED, AgentSpec
from sheaf.engine.node import Contract, Result, Step
from sheaf.errors import Message
from sheaf.nodes.base import WorkspaceNode
from sheaf.nodes.services import Services
from sheaf.records.record import Record
from sheaf.records.schema import Schema


class AgentNode(WorkspaceNode[AgentSpec]):
    """Reads a document's fields, judges a row, writes about it, or validates it."""

    Config = AgentSpec
    rendered = RENDERED
    label = Message("node.agent", "Agent", "智能体")

    def __init__(self, config: AgentSpec, services: Services) -> None:
        super().__init__(config, services)
        self.agent = build(config, services)

    def contract(self, upstream: Schema) -> Contract:
        return self.agent.contract(upstream)

    async def run(self, record: Record, step: Step) -> Result:
        return await self.agent.run(record, step)


NODE = AgentNode
