"""Parameters: from what a user typed to typed values, and into the nodes' settings."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from sheaf.engine.problems import Problem
from sheaf.engine.workflow import Parameter, Workflow
from sheaf.errors import Message, SheafError
from sheaf.expressions.operations import ANSWERS, number, text
from sheaf.expressions.template import TextTemplate
from sheaf.records.value import Data

_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,9}[1-9])?|true|false")
_EXAMPLES = {"number": "3.5", "yesno": "yes, no", "date": "2026-03-04", "list": "a, b, c"}


def resolve(workflow: Workflow, given: Mapping[str, Any]) -> tuple[dict[str, Data], list[Problem]]:
    values: dict[str, Data] = {name: guessed(value) for name, value in given.items()}
    problems = []
    for name, parameter in workflow.params.items():
        value = given.get(name, parameter.default)
        values[name] = None
        if value is None and parameter.required:
            en = f"The parameter '{name}' has no value. Give one with -p {name}=VALUE."
            zh = f"参数“{name}”没有值。请用 -p {name}=值 指定。"
            problems.append(Problem(None, Message("param.missing", en, zh)))
            continue
        try:
            values[name] = None if value is None else _typed(value, parameter)
        except (TypeError, ValueError, KeyError):
            like = ", ".join([*parameter.options, *parameter.aliases]) or _EXAMPLES.get(
                parameter.type, "text"
            )
            en = f"The parameter '{name}' takes a {parameter.type} ({like}), not '{value}'."
            zh = f"参数“{name}”的值“{value}”无效。请参照：{like}。"
            problems.append(Problem(None, Message("param.invalid", en, zh)))
    return values, problems


def guessed(value: Any) -> Data:
    """An undeclared parameter is a number only if that loses nothing: 007 stays text."""
    return plain(json.loads(value) if type(value) is str and _PLAIN.fullmatch(value) else value)


def _typed(value: Any, parameter: Parameter) -> Data:
    if value == "" and parameter.type != "text" and "" not in parameter.options:
        return [] if parameter.type == "list" else None
    match parameter.type:
        case "number" if not isinstance(value, bool):
            return plain(number(value))
        case "yesno":
            return ANSWERS[text(value).strip().lower()]
        case "date":
            return date.fromisoformat(text(value).strip()).isoformat()
        case "choice":
            words = parameter.aliases | {option: option for option in parameter.options}
            return {word.casefold(): words[word] for word in words}[text(value).strip().casefold()]
        case "list" if isinstance(value, str):
            with suppress(ValueError):
                if isinstance(entries := json.loads(value), list):
                    return entries
            return [entry.strip() for entry in re.split("[,，、;；\n]", value) if entry.strip()]
        case "list":
            return plain(list(value))
        case "text":
            return text(value)
    raise TypeError


def plain(value: Any) -> Data:
    """A setting's value as JSON."""
    match value:
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case list() | tuple():
            return [plain(entry) for entry in value]
        case dict():
            return {str(key): plain(entry) for key, entry in value.items()}
        case str() | int() | float() | None:
            return value
    return str(value)


class Binder:
    """Fills variables into settings, and notes the names that it met."""

    def __init__(self, variables: Mapping[str, Data], leave: Collection[str]) -> None:
        self._variables = variables
        self._leave = leave
        self.used: set[str] = set()
        self.unbound: set[str] = set()

    def bind(self, setting: Any) -> Any:
        match setting:
            case dict():
                return {k: v if k in self._leave else self.bind(v) for k, v in setting.items()}
            case list():
                return [self.bind(entry) for entry in setting]
            case str() if "{{" in setting:
                with suppress(SheafError):  # Then it is not a template, and stays as it is.
                    template = TextTemplate(setting)
                    missing = set(template.references) - self._variables.keys()
                    self.used.update(template.references)
                    self.unbound |= missing
                    if not missing:
                        return plain(template.value(self._variables))
        return setting
