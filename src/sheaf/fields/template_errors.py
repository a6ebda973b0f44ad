"""What is wrong with a template, in words that its author understands."""

from pydantic import ValidationError

from sheaf.errors import SheafError

_FAULTS = {
    "missing": ("is missing. Add it.", "缺失。请补上。"),
    "extra_forbidden": ("is not a setting. Check its spelling.", "不是可用的设置。请检查拼写。"),
    "literal_error": ("must be {expected}.", "必须是 {expected}。"),
    "too_short": ("is empty. Add an entry.", "为空。请至少添加一项。"),
    "string_too_short": ("is empty. Fill it in.", "为空。请填写。"),
    "too_long": ("has over {max_length} entries. Split it.", "超过 {max_length} 项。请拆分。"),
    "string_too_long": ("is over {max_length} characters long.", "超过 {max_length} 个字符。"),
    "tuple_type": ("must be a list: [ … ].", "必须是列表：[ … ]。"),
    "model_type": ("must be an object: {{ … }}.", "必须是对象：{{ … }}。"),
    "string_type": ("must be text in double quotes.", "必须是用双引号括起的文本。"),
}


class TemplateError(SheafError):
    """A template cannot be used as it is written."""


def explain(error: ValidationError, data: object, source: str) -> TemplateError:
    faults = error.errors()
    # A misspelt setting also makes the right one missing; the misspelling is the cause.
    fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
    place = _place(data, fault["loc"])
    if known := _FAULTS.get(fault["type"]):
        en, zh = (text.format(**fault.get("ctx", {})) for text in known)
    else:
        en, zh = f"is not valid: {fault['msg']}.", f"无效：{fault['msg']}。"
    return TemplateError(
        "template.invalid",
        f"{source}: {place or 'the whole template'} {en}",
        f"{source}：{place or '整个模板'} {zh}",
    )


def _place(data: object, path: tuple[int | str, ...]) -> str:
    """The way to a setting, with each entry of a list called by its name or number."""
    steps = []
    for step in path:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list | tuple) and step < len(data) else None
            name = data.get("name") if isinstance(data, dict) else None
            steps.append(name if isinstance(name, str) and name.strip() else f"#{step + 1}")
        else:
            data = data.get(step) if isinstance(data, dict) else None
            steps.append(f'"{step}"')
    return " > ".join(steps)
