"""What preflight finds."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Literal, Self

from msgspec import Struct

from sheaf.errors import Message, SheafError

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

LISTED_CHOICES = 12


class Problem(Struct, frozen=True):
    node: str | None  # "each/post" is the node `post` in the body of `each`.
    message: Message
    severity: Literal["error", "warning"] = "error"

    @property
    def located(self) -> Message:
        if self.node is None:
            return self.message
        code, en, zh = self.message.code, self.message.en, self.message.text("zh")
        return Message(code, f"Node '{self.node}': {en}", f"节点“{self.node}”：{zh}")


class PreflightError(SheafError):
    problems: Sequence[Problem] = ()

    @classmethod
    def listing(cls, problems: Iterable[Problem]) -> Self:
        problems = list(problems)
        errors = [problem.located for problem in problems if problem.severity == "error"]
        error = cls(
            "workflow.preflight",
            "\n- ".join(["The workflow cannot run:", *(message.en for message in errors)]),
            "\n- ".join(["工作流无法运行：", *(message.text("zh") for message in errors)]),
        )
        error.problems = problems
        return error


def suggest(code: str, en: str, zh: str, name: str, known: Iterable[str]) -> Message:
    """The message, followed by the likeliest of `known` for the mistyped `name`, or by them all."""
    known = list(known)
    if close := get_close_matches(name, known, 1):
        return Message(code, f"{en} Did you mean '{close[0]}'?", f"{zh}是否应为“{close[0]}”？")
    if not known:
        return Message(code, en, zh)
    listed = ", ".join(known[:LISTED_CHOICES]) + (", …" if known[LISTED_CHOICES:] else "")
    return Message(code, f"{en} There are: {listed}.", f"{zh}可选：{listed}。")


def unknown_setting(node: str | None, name: str, known: Iterable[str]) -> Problem:
    en, zh = f"There is no setting '{name}'; remove it.", f"没有“{name}”这项设置，请删除。"
    return Problem(node, suggest("workflow.unknown_setting", en, zh, name, known))


def invalid_settings(
    error: "ValidationError", node: str | None, model: "type[BaseModel]"
) -> list[Problem]:
    problems = {}
    for fault in error.errors(include_url=False):
        # A union's alternatives, such as "list[str]", each report the one fault again.
        path = [str(part) for part in fault["loc"] if "[" not in str(part) and part != "str"]
        name = ".".join(path) or ("config" if node else "workflow")
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if fault["type"] == "extra_forbidden":
            known = [field.alias or key for key, field in model.model_fields.items()]
            problems[name] = unknown_setting(node, name, known if len(path) == 1 else ())
        elif fault["type"] == "missing":
            en, zh = f"The setting '{name}' is missing; add it.", f"缺少设置“{name}”，请添加。"
            problems[name] = Problem(node, Message("workflow.missing_setting", en, zh))
        else:
            en, zh = f"Correct '{name}': {cause}.", f"请更正“{name}”：{cause}。"
            problems.setdefault(name, Problem(node, Message("workflow.bad_setting", en, zh)))
    return list(problems.values())
