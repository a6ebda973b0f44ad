"""A workflow as it is written. Whether it makes sense is for the planner to say."""

import json
from typing import Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)
from pydantic_core import PydanticSerializationError

from sheaf.engine.problems import PreflightError, Problem, invalid_settings
from sheaf.errors import Language, Message
from sheaf.records.value import Kind

MOST_NODES = 2_000
MOST_RETRIES = 20
DEEPEST_JSON = 64

Text = str | dict[Language, str]
Targets = str | list[str] | None
ParameterType = Literal["text", "number", "yesno", "date", "choice", "list"]

_TYPE_NAMES = {
    **dict.fromkeys(("string", "str"), "text"),
    **dict.fromkeys(("integer", "int", "float"), "number"),
    **dict.fromkeys(("boolean", "bool"), "yesno"),
    "enum": "choice",
    "array": "list",
}


class _Written(BaseModel):
    # Unknown keys are kept, so that preflight can name them along with every other problem.
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)

    def data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


class Parameter(_Written):
    type: ParameterType = "text"
    default: Any = None
    required: bool = False
    title: Text = ""
    description: Text = ""
    options: list[str] = []
    aliases: dict[str, str] = {}  # Other words for an option.

    @field_validator("type", mode="before")
    @classmethod
    def _usual_names(cls, name: Any) -> Any:
        return _TYPE_NAMES.get(name, name) if isinstance(name, str) else name


class NodeSpec(_Written):
    id: str = Field(min_length=1, max_length=200, pattern=r"^[^/\[\]\n]+$")
    type: str
    config: dict[str, Any] = {}
    next: Targets | dict[str, Targets] = None
    title: Text = ""
    retries: int = Field(0, ge=0, le=MOST_RETRIES)
    backoff: float = Field(0.5, ge=0, le=3600)  # Seconds before the first retry; then it doubles.
    timeout: float | None = Field(None, gt=0, le=7 * 24 * 3600)

    @property
    def routes(self) -> dict[str | None, tuple[str, ...]]:
        """Targets by outcome. The key None stands for a `next` that is not a map."""
        if isinstance(self.next, dict):
            return {outcome: _listed(targets) for outcome, targets in self.next.items()}
        return {None: _listed(self.next)}


class Workflow(_Written):
    name: str = ""
    title: Text = ""
    description: Text = ""
    on_error: Literal["skip", "abort"] = "skip"
    params: dict[str, Parameter] = Field({}, validation_alias=AliasChoices("params", "parameters"))
    inputs: dict[str, Kind] = {}  # The columns that its input records must have.
    nodes: list[NodeSpec] = Field(max_length=MOST_NODES)
    positions: dict[str, tuple[float, float]] = {}

    @field_validator("params", mode="before")
    @classmethod
    def _declared(cls, params: Any) -> Any:
        """`{"least": 3}` and `[{"name": "least", "default": 3}]` both declare a number."""
        if isinstance(params, list) and all(isinstance(p, dict) and "name" in p for p in params):
            params = {p["name"]: {key: p[key] for key in p if key != "name"} for p in params}
        if not isinstance(params, dict):
            return params
        return {name: _declaration(written) for name, written in params.items()}


def _declaration(written: Any) -> Any:
    if isinstance(written, Parameter):
        return written
    written = written if isinstance(written, dict) else {"default": written}
    kinds = {bool: "yesno", int: "number", float: "number", list: "list"}
    kind = "choice" if written.get("options") else kinds.get(type(written.get("default")), "text")
    return {"type": kind, **written}


def _listed(targets: Targets) -> tuple[str, ...]:
    return (targets,) if isinstance(targets, str) else tuple(dict.fromkeys(targets or ()))


def parse_workflow(data: Any) -> Workflow:
    if isinstance(data, Workflow):
        return data
    if _too_deep(data):
        raise _unreadable(
            f"The workflow is nested more than {DEEPEST_JSON} deep. Flatten it.",
            f"工作流嵌套超过 {DEEPEST_JSON} 层。请简化。",
        )
    try:
        workflow = Workflow.model_validate(data)
        workflow.model_dump_json()
        return workflow
    except PydanticSerializationError as error:
        raise _unreadable(
            f"The workflow holds something that is not JSON or not text ({error!a}). Remove it.",
            f"工作流含有不是 JSON 或不是文本的内容（{error!a}）。请删除。",
        ) from None
    except ValidationError as error:
        raise PreflightError.listing(invalid_settings(error, None, Workflow)) from None


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_once_each, parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise _unreadable(
            f"{name} is not valid JSON: {cause}. Correct it there.",
            f"{name} 不是有效的 JSON（{cause}）。请在该处更正。",
        ) from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f'the key "{key}" is written twice in one object')
        entries[key] = value
    return entries


def _no_constant(word: str) -> None:
    raise ValueError(f"{word} is not a number")


def _too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(DEEPEST_JSON):
        lists = (v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list))
        level = [entry for entries in lists for entry in entries]
    return bool(level)


def _unreadable(en: str, zh: str) -> PreflightError:
    return PreflightError.listing([Problem(None, Message("workflow.unreadable", en, zh))])
