"""What a user can set on an agent, in a workflow's node or under a saved name."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sheaf.engine.node import NodeConfig, setting
from sheaf.errors import Language

MAX_CRITERIA = 100
MAX_TEXT_CHARACTERS = 20_000

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Wording = Text | dict[Language, Text]
Names = Annotated[
    list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


def worded(wording: Wording, language: Language) -> str:
    if isinstance(wording, str):
        return wording
    return wording.get(language) or next(iter(wording.values()), "")


def titled(wording: Wording) -> dict[Language, str]:
    """As a column's headings."""
    if not wording or "{{" in str(wording):
        return {}
    return {"en": worded(wording, "en"), "zh": worded(wording, "zh")}


class _Conditional(NodeConfig):
    when: Text | None = setting(
        "适用条件",
        "A rule. Unless it holds, this is left out.",
        "一条规则；不成立时不考虑此项。",
        None,
    )

    @model_validator(mode="before")
    @classmethod
    def _just_a_rule(cls, given: Any) -> Any:
        return {"rule": given} if isinstance(given, str) else given


class Criterion(_Conditional):
    """One thing to decide, by a rule, by a question to a model, or by finding words."""

    title: Wording = setting("标题", "What the reasons call it.", "在理由中显示的名称。", "")
    rule: Text | None = setting("规则", "Such as: work_years >= 3", "例如：work_years >= 3", None)
    question: Text | None = setting(
        "问题", "One narrow question for a model.", "交给模型回答的一个具体问题。", None
    )
    find: Names = setting(
        "查找词语",
        "Yes if the document has one of these words.",
        "文档中出现其中任一词语即为“是”。",
        [],
    )
    points: float | None = setting(
        "分值",
        "For a yes. By default, equal shares of 100.",
        "为“是”时的得分；默认平分 100 分。",
        None,
        allow_inf_nan=False,
    )
    required: bool = setting(
        "必须满足", "Without it, the decision is no.", "不满足时，结论为“否”。", False
    )
    name: str | None = setting(
        "列名", "A column for its verdict.", "用单独一列保存其结论。", None, min_length=1
    )
    each: Text | None = setting(
        "逐项判断",
        "A list, for each `item` of which it is decided.",
        "一个列表；对其中每个 item 分别判断。",
        None,
    )
    against_us: bool = setting(
        "仅计对我方不利的",
        "Not a yes if the clause is plainly in our side's favour.",
        "条款明显对我方有利时不算“是”。",
        False,
    )

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.rule) == bool(self.question or self.find):
            raise ValueError("a criterion needs either a rule, or a question or words to find")
        if self.each and self.name:
            raise ValueError("a criterion with `each` has several verdicts, so it takes no name")
        return self


class Requirement(_Conditional):
    """A rule that a row must meet, or the fields in it are flagged."""

    rule: Text = setting("规则", "Such as: total_amount <= 5000", "例如：total_amount <= 5000")
    flag: Wording = setting("提示", "What the flag says.", "标记上显示的文字。", "")


class AgentSpec(NodeConfig):
    agent: str = setting(
        "智能体",
        "parser, judge, writer, validator, or a saved agent.",
        "parser、judge、writer、validator，或已保存的智能体。",
    )
    template: str | dict[str, Any] | None = setting(
        "模板", "A template's name or file.", "模板的名称或文件。", None
    )
    ask: Literal["doubtful", "empty"] = setting(
        "询问范围",
        "Ask a model for doubtful fields, or empty ones too.",
        "向模型询问存疑字段，或连同空字段。",
        "doubtful",
    )
    criteria: list[Criterion] = setting(
        "判断标准", "Each is decided alone.", "每条单独判断。", [], max_length=MAX_CRITERIA
    )
    pass_score: float | None = setting(
        "合格分",
        "The least score for a decision of yes.",
        "结论为“是”所需的最低得分。",
        None,
        allow_inf_nan=False,
    )
    side: Text = setting(
        "我方", "Our name or role in a contract.", "我方在合同中的名称或称谓。", ""
    )
    rules: list[Requirement] = setting(
        "校验规则", "What a row must meet.", "每行必须满足的规则。", [], max_length=MAX_CRITERIA
    )
    prompt: Wording = setting("提示词", "Your own instructions to the model.", "给模型的指示。", "")
    tone: Wording = setting("语气", "Such as: formal", "例如：正式", "")
    format: Wording = setting(
        "格式", "Such as: five numbered questions", "例如：五个带编号的问题", ""
    )
    facts: Names | None = setting(
        "依据字段",
        "The fields to write from. By default, all.",
        "写作所依据的字段，默认为全部。",
        None,
    )
    text: Wording = setting(
        "文本模板", "Filled in when there is no model.", "没有模型时按此填写。", ""
    )
    into: str | None = setting(
        "写入字段", "The field for the score or text.", "保存得分或文本的字段。", None, min_length=1
    )
    title: Wording = setting("列标题", "That field's heading.", "该字段的列标题。", "")
    model: str | list[str] | None = setting(
        "模型",
        'One, or several with the cheapest first, or "none".',
        "一个或多个模型（便宜的在前）；none 表示不用。",
        None,
    )
    repairs: int = setting(
        "退回次数",
        "How often an answer is sent back with a complaint.",
        "回答有误时退回重答的次数。",
        1,
        ge=0,
        le=5,
    )


_COMMON = ("prompt", "model", "repairs")
SETTINGS = {
    "parser": ("agent", "template", "ask", *_COMMON),
    "judge": ("agent", "criteria", "pass_score", "side", "into", "title", *_COMMON),
    "writer": ("agent", "tone", "format", "facts", "text", "into", "title", *_COMMON),
    "validator": ("agent", "template", "rules", *_COMMON),
}
# The settings that an agent fills in itself, for each row.
RENDERED = ("prompt", "criteria", "side", "rules", "tone", "format", "text")
