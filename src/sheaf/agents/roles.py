"""From an agent's settings, or a saved name, to the agent."""

import json
from collections.abc import Mapping
from importlib import import_module

from pydantic import ValidationError

from sheaf.agents.agent import Agent, Desk
from sheaf.agents.spec import SETTINGS, AgentSpec
from sheaf.errors import NotFoundError, SheafError
from sheaf.storage.database import Database

MAX_NAME = 100


def build(spec: AgentSpec, desk: Desk) -> Agent:
    spec = SavedAgents(desk.database).resolve(spec)
    role: type[Agent] = getattr(import_module(f"sheaf.agents.{spec.agent}"), spec.agent.title())
    return role(spec, desk)


def spec_of(settings: Mapping[str, object]) -> AgentSpec:
    try:
        return AgentSpec.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise SheafError(
            "agent.invalid",
            f"The agent's settings cannot be used ({cause}). Correct that setting.",
            f"智能体的设置无法使用（{cause}）。请更正该项。",
        ) from None


class SavedAgents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> dict[str, AgentSpec]:
        rows = self._database.connection.execute("SELECT name, settings FROM agents ORDER BY name")
        return {name: spec_of(json.loads(settings)) for name, settings in rows}

    def resolve(self, spec: AgentSpec) -> AgentSpec:
        """The settings of one of the four roles: a saved agent's, under those that `spec` gives."""
        if spec.agent not in SETTINGS:
            saved = self.all().get(spec.agent)
            if saved is None:
                raise self._unknown(spec.agent)
            given = {name: getattr(spec, name) for name in spec.model_fields_set - {"agent"}}
            spec = saved.model_copy(update=given)
        own = SETTINGS[spec.agent]
        if strays := [name for name in spec.model_dump(exclude_defaults=True) if name not in own]:
            raise SheafError(
                "agent.stray_setting",
                f"A {spec.agent} has no setting {strays[0]}. It has: {', '.join(own[1:])}.",
                f"{spec.agent} 智能体没有 {strays[0]} 这项设置。可用的设置：{'、'.join(own[1:])}。",
            )
        return spec

    def save(self, name: str, spec: AgentSpec) -> None:
        name = name.strip()
        if name in SETTINGS or not 0 < len(name) <= MAX_NAME:
            raise SheafError(
                "agent.bad_name",
                f"Give the agent a name of its own, of up to {MAX_NAME} characters.",
                f"请为智能体另取一个名称，最多 {MAX_NAME} 个字符。",
            )
        settings = self.resolve(spec).model_dump_json(exclude_defaults=True)
        with self._database.write("agents") as connection:
            connection.execute("REPLACE INTO agents VALUES (?, ?)", (name, settings))

    def delete(self, name: str) -> None:
        with self._database.write("agents") as connection:
            if not connection.execute("DELETE FROM agents WHERE name = ?", (name,)).rowcount:
                raise self._unknown(name)

    def _unknown(self, name: str) -> NotFoundError:
        known = ", ".join([*SETTINGS, *self.all()])
        return NotFoundError(
            "agent.unknown",
            f"No saved agent is named {name}. The agents are: {known}.",
            f"没有名为 {name} 的已保存智能体。现有的智能体：{known}。",
        )
