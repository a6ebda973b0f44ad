"""Node types by name: the modules of `nodes/types`, and other packages' entry points."""

import pkgutil
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sheaf.engine.node import Node, NodeConfig
from sheaf.errors import SheafError
from sheaf.nodes import types
from sheaf.nodes.base import WorkspaceNode
from sheaf.nodes.services import Services

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "sheaf.nodes"
ALIASES = {"subworkflow": "workflow", "sub_workflow": "workflow", "rank": "batch"}


class Registry:
    """A type is imported only when a workflow names it. No package can replace one of ours."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._ours = [module.name for module in pkgutil.iter_modules(types.__path__)]

    @cached_property
    def _theirs(self) -> "dict[str, EntryPoint]":
        from importlib.metadata import entry_points

        return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}

    def names(self) -> list[str]:
        return sorted({*self._ours, *self._theirs})

    def find(self, name: str) -> type[Node[Any]] | None:
        ours = ALIASES.get(name.replace("-", "_"), name.replace("-", "_"))
        if ours in self._ours:
            return _checked(import_module(f"{types.__name__}.{ours}").NODE)
        if name not in self._theirs:
            return None
        try:
            return _checked(self._theirs[name].load())
        except Exception as error:
            raise SheafError(
                "node.broken_plugin",
                f"The node type '{name}' could not be loaded: {error}. Reinstall its package.",
                f"无法加载节点类型“{name}”（{error}）。请重新安装它的软件包。",
            ) from error

    def build(self, node_type: type[Node[Any]], config: NodeConfig) -> Node[Any]:
        if issubclass(node_type, WorkspaceNode):
            return node_type(config, self._services)
        return node_type(config)


def _checked(found: object) -> type[Node[Any]]:
    if not (isinstance(found, type) and issubclass(found, Node)):
        raise TypeError("it is not a subclass of Node")
    return found
