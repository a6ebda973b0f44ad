"""The base of every node type, ours or another package's."""

from sheaf.engine.node import C, Node
from sheaf.nodes.services import Services


class WorkspaceNode(Node[C]):
    def __init__(self, config: C, services: Services) -> None:
        super().__init__(config)
        self.services = services
