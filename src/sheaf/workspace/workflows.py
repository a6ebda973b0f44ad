"""`workspace.workflows`: check, save, compare and share workflows."""

import builtins
import inspect
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeGuard

from msgspec import Struct

from sheaf.engine.diff import Change, diff
from sheaf.engine.hosts import refusal
from sheaf.engine.node import OK
from sheaf.engine.plan import Plan
from sheaf.engine.planner import DEEPEST_NESTING, Planner
from sheaf.engine.problems import PreflightError, Problem
from sheaf.engine.versions import Positions, Version, Versions
from sheaf.engine.workflow import Text, Workflow, parse_workflow
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.nodes import flows
from sheaf.nodes.flows import Flow
from sheaf.nodes.registry import Registry
from sheaf.nodes.services import Services
from sheaf.records.schema import Column, Schema
from sheaf.storage.atomic import replacing

LONGEST_NAME = 100


class WorkflowInfo(Struct, frozen=True):
    name: str
    title: Text
    description: Text
    builtin: bool
    version: int | None  # None unless it has been saved in this workspace.
    params: dict[str, dict[str, Any]]


class NodeType(Struct, frozen=True):
    type: str
    label: Message
    description: str
    schema: dict[str, Any]  # The JSON schema of its `config`.


class NodeOutline(Struct, frozen=True):
    outcomes: tuple[str, ...]  # The keys that its `next` may map, beside "error".
    upstream: tuple[Column, ...]
    provides: tuple[Column, ...]


class Workflows:
    """A `flow` is a name, a version ("name@3"), a file, a field template, or JSON as a dict."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._versions = Versions(services.database)
        self._registry = Registry(services)

    def list(self) -> list[WorkflowInfo]:
        saved, built_in = self._versions.latest(), flows.built_in_names()
        infos = []
        for name in dict.fromkeys([*built_in, *saved]):
            workflow = self.get(name)
            params = {key: p.model_dump(mode="json") for key, p in workflow.params.items()}
            about = (workflow.title or name, workflow.description)
            infos.append(WorkflowInfo(name, *about, name in built_in, saved.get(name), params))
        return infos

    def get(self, flow: Flow, version: int | None = None) -> Workflow:
        """With its nodes' places on the canvas."""
        workflow = flows.find(
            flow if version is None else f"{flow}@{version}", self._services
        ).workflow
        if not isinstance(flow, str) or Path(flow).suffix == ".json":
            return workflow
        positions = workflow.positions | self.positions(workflow.name)
        return workflow.model_copy(update={"positions": positions})

    def save(self, flow: Flow, name: str | None = None, note: str = "") -> Version:
        """A draft with problems can be saved too."""
        workflow = flows.find(flow, self._services).workflow
        name = _checked(workflow.name if name is None else name)
        return self._versions.save(workflow.model_copy(update={"name": name}), note)

    def rename(self, name: str, new_name: str) -> None:
        self._versions.rename(name, _checked(new_name))

    def delete(self, name: str) -> None:
        """With all its versions. Deleting a changed built-in workflow brings the original back."""
        self._versions.delete(name)

    def versions(self, name: str) -> builtins.list[Version]:
        """The latest first."""
        return self._versions.of(name)

    def restore(self, name: str, number: int) -> Version:
        return self._versions.save(self._versions.load(name, number), f"= @{number}", always=True)

    def positions(self, name: str) -> dict[str, tuple[float, float]]:
        return self._versions.positions(name)

    def set_positions(self, name: str, positions: Positions) -> None:
        self._versions.place(name, parse_workflow({"nodes": [], "positions": positions}).positions)

    def diff(self, before: Flow, after: Flow) -> builtins.list[Change]:
        return diff(*(flows.find(flow, self._services).written for flow in (before, after)))

    def plan(self, workflow: Workflow, params: Mapping[str, Any], inputs: Schema | None) -> Plan:
        planner = Planner(self._registry, self._services.settings.variables)
        return planner.plan(workflow, params, inputs)

    def check(
        self,
        flow: Flow,
        params: Mapping[str, Any] | None = None,
        records: str | os.PathLike[str] | Schema | None = None,
        allow_hosts: Iterable[str] = (),
    ) -> builtins.list[Problem]:
        """Preflight. With `records`, names are checked against their columns too."""
        if records is not None and not isinstance(records, Schema):
            from sheaf.tables.importing.records import read_records

            records = read_records(Path(records))[0]
        try:
            plan = self.plan(flows.find(flow, self._services).workflow, params or {}, records)
        except PreflightError as error:
            return builtins.list(error.problems)
        except NotFoundError:
            raise
        except SheafError as error:
            return [Problem(None, error.message)]
        # A host is allowed when a run starts, so it is no fault in the workflow itself.
        hosts = [Problem(p.node, p.message, "warning") for p in self.refused(plan, allow_hosts)]
        return [*plan.problems, *hosts]

    def refused(self, plan: Plan, allow_hosts: Iterable[str]) -> builtins.list[Problem]:
        allowed = [*self._services.settings.allowed_hosts, *allow_hosts]
        return [
            Problem(planned.path, message)
            for planned in plan.everywhere()
            for url in planned.contract.urls
            if (message := refusal(url, allowed))
        ]

    def outline(self, flow: Flow) -> dict[str, NodeOutline]:
        """What each node can branch on, sees and sets: for the canvas's handles and forms."""
        plan = self.plan(flows.find(flow, self._services).workflow, {}, None)
        return {
            planned.path: NodeOutline(
                planned.contract.outcomes or (OK,),
                planned.upstream.columns,
                planned.contract.provides.columns,
            )
            for planned in plan.everywhere()
        }

    def node_types(self) -> builtins.list[NodeType]:
        types = []
        for name in self._registry.names():
            with suppress(SheafError):  # A broken plug-in is reported where a workflow uses it.
                if node := self._registry.find(name):
                    label = node.label or Message(f"node.{name}", name.replace("_", " ").title())
                    about = inspect.cleandoc(node.__doc__ or "").partition("\n\n")[0]
                    types.append(NodeType(name, label, about, node.Config.model_json_schema()))
        return types

    def shareable(self, flow: Flow) -> dict[str, Any]:
        """As JSON that holds its templates and sub-workflows, and no credential."""
        data = self.get(flow).data()
        self._embed(data, 0)
        return data

    def export(self, flow: Flow, path: str | os.PathLike[str]) -> None:
        text = json.dumps(self.shareable(flow), ensure_ascii=False, indent=2)
        with replacing(Path(path)) as partial:
            partial.write_text(f"{text}\n", encoding="utf-8")

    def _embed(self, data: dict[str, Any], depth: int) -> None:
        from sheaf.agents.roles import SavedAgents, spec_of
        from sheaf.fields.store import built_in_names
        from sheaf.nodes.types.http import without_credentials

        templates, agents = self._services.templates, SavedAgents(self._services.database)
        everywhere = set(built_in_names()) - set(templates.saved_names())
        for node_type, config in builtins.list(flows.configs(data["nodes"])):
            if node_type == "agent" and config.get("agent") in agents.all():
                resolved = agents.resolve(spec_of(config))
                config.update(resolved.model_dump(mode="json", exclude_defaults=True))
                config["agent"] = resolved.agent
            if node_type == "http":
                config.update(without_credentials(config))
            if _is_name(template := config.get("template")) and template not in everywhere:
                config["template"] = json.loads(templates.get(template).to_json())
            if _is_name(inner := config.get("workflow")) and depth < DEEPEST_NESTING:
                config["workflow"] = self.get(inner).data()
                self._embed(config["workflow"], depth + 1)


def _is_name(setting: Any) -> TypeGuard[str]:
    return isinstance(setting, str) and "{{" not in setting


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or set(name) & set("@/\\"):
        raise SheafError(
            "workflow.bad_name",
            f"Give the workflow a name of 1 to {LONGEST_NAME} characters, without @, / or \\.",
            f"工作流名称须为 1 到 {LONGEST_NAME} 个字符，且不含 @、/ 或 \\。",
        )
    return name
