"""What a user can set on an agent, in a workflow's node or under a saved name."""

from typing import Any

from pydantic import Field

from sheaf.engine.node import NodeConfig


class AgentSpec(NodeConfig):
    agent: str = Field(description="parser, judge, writer, validator, or a saved agent's name.")
    template: str | dict[str, Any] | None = Field(
        None, description="Parser, validator: a template's name or file, or the template itself."
    )
