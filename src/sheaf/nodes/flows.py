"""From a FLOW, as a user names it, to its workflow."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sheaf.engine.problems import suggest
from sheaf.engine.versions import Versions
from sheaf.engine.workflow import Workflow, parse_json, parse_workflow
from sheaf.errors import NotFoundError, SheafError
from sheaf.nodes.services import Services
from sheaf.records.text import decode
from sheaf.storage.places import expanded

BUILT_IN = Path(__file__).parent.parent / "templates" / "workflows"
LARGEST_FILE = 64 << 20
UNNAMED = "workflow"

Flow = Workflow | Mapping[str, Any] | str | os.PathLike[str]


class Found(NamedTuple):
    written: Workflow
    reference: str | None = None  # Finds it again, from any folder.
    fallback_name: str = UNNAMED

    @property
    def workflow(self) -> Workflow:
        return self.written.model_copy(update={"name": self.written.name or self.fallback_name})


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.json"))


def find(flow: Flow, services: Services) -> Found:
    """A saved workflow hides a built-in one of its name, and both hide a file."""
    if isinstance(flow, Workflow):
        return Found(flow)
    if isinstance(flow, Mapping):
        return Found(_from_json(dict(flow), None, services))
    name = os.fspath(flow)
    versions = Versions(services.database)
    saved = versions.latest()
    stem, _, number = name.rpartition("@")
    if isinstance(flow, str):
        if name in saved:
            return Found(versions.load(name), name)
        if stem in saved and number.isdecimal() and len(number) < 10:
            return Found(versions.load(stem, int(number)), name)
        if name in built_in_names():
            return Found(_read(BUILT_IN / f"{name}.json", services), name, name)
    if os.path.isfile(expanded(name)):  # noqa: PTH113 (no error for an odd name)
        path = expanded(name).absolute()
        return Found(_read(path, services), str(path), path.stem)
    templates = services.templates.names()
    if name in templates:
        return Found(_reading(name, services), name)
    en = f"There is no workflow, template or file named {name}."
    zh = f"没有名为 {name} 的工作流、模板或文件。"
    known = dict.fromkeys([*built_in_names(), *saved, *templates])
    raise NotFoundError.of(suggest("workflow.unknown", en, zh, name, known))


def _read(path: Path, services: Services) -> Workflow:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise OSError(0, f"it is larger than {LARGEST_FILE >> 20} MB")
        raw = path.read_bytes()
        text = raw.decode() if path.parent == BUILT_IN else decode(raw, path.name)
    except OSError as error:
        raise SheafError(
            "workflow.unopened",
            f"{path} could not be read as a workflow: {error.strerror}. Check the file.",
            f"无法把 {path} 作为工作流读取（{error.strerror}）。请检查该文件。",
        ) from None
    data = parse_json(text, path.name)
    workflow = _from_json(data, path, services)
    if path.parent == BUILT_IN or "nodes" not in data:
        return workflow
    for _, config in configs(data["nodes"]):
        for key in ("template", "workflow"):
            named = config.get(key)
            if isinstance(named, str) and named.lower().endswith(".json"):
                beside = path.parent / named
                config[key] = str(beside) if os.path.isfile(beside) else named  # noqa: PTH113
    return parse_workflow(data)


def _from_json(data: Any, path: Path | None, services: Services) -> Workflow:
    if isinstance(data, dict) and "fields" in data and "nodes" not in data:
        return _reading(data if path is None else str(path), services)
    return parse_workflow(data)


def _reading(template: str | dict[str, Any], services: Services) -> Workflow:
    """The job that a field template stands for."""
    parser = {"agent": "parser", "template": template}
    nodes = [
        {"id": "parse", "type": "agent", "config": parser, "next": "validate"},
        {"id": "validate", "type": "agent", "config": {"agent": "validator"}, "next": "write"},
        {"id": "write", "type": "write_table"},
    ]
    return parse_workflow({"name": services.templates.get(template).name, "nodes": nodes})


def configs(nodes: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each node's type and settings, in JSON, including those in loops and inline workflows."""
    for node in nodes if isinstance(nodes, list) else ():
        if isinstance(node, dict) and isinstance(config := node.get("config"), dict):
            yield node.get("type"), config
            yield from configs(config.get("body"))
            if isinstance(inner := config.get("workflow"), dict):
                yield from configs(inner.get("nodes"))
