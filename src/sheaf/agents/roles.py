"""From an agent's settings to the agent."""

from importlib import import_module

from sheaf.agents.agent import Agent, Desk
from sheaf.agents.spec import AgentSpec


def build(spec: AgentSpec, desk: Desk) -> Agent:
    role: type[Agent] = getattr(import_module(f"sheaf.agents.{spec.agent}"), spec.agent.title())
    return role(spec, desk)
