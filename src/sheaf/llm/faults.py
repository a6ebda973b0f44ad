"""The ways in which a call to a model fails, each with what the user can do about it."""

from typing import Literal

from sheaf.errors import SheafError

Cause = Literal[
    "unreachable", "timeout", "busy", "server", "key", "quota", "missing", "rejected", "protocol",
    "too_long", "cut_off", "invalid",
    "unready",  # Its key or its file is at fault, and has its own message.
]  # fmt: skip

MAX_DETAIL_CHARACTERS = 300

_TEXTS: dict[Cause, tuple[str, str]] = {
    "unreachable": (
        "could not be reached{}. Check its address, and that its server is running.",
        "无法连接{}。请检查地址，并确认服务已启动。",
    ),
    "timeout": (
        "did not answer in time{}. Try again, or give it a longer timeout.",
        "响应超时{}。请重试，或延长超时时间。",
    ),
    "busy": (
        "is getting too many calls{}. Try again later, or lower its rate.",
        "请求过于频繁{}。请稍后重试，或降低调用频率。",
    ),
    "server": ("had a server error{}. Try again later.", "服务器出错{}。请稍后重试。"),
    "key": (
        "did not accept the key{}. Save the right key for it.",
        "不接受该密钥{}。请保存正确的密钥。",
    ),
    "quota": (
        "has no credit left{}. Top up the account, or choose another model.",
        "余额不足{}。请充值，或改用其他模型。",
    ),
    "missing": (
        "was not found on its server{}. Check the model's id, and the address, which often"
        " ends in /v1.",
        "在服务器上不存在{}。请检查模型名称和地址（地址通常以 /v1 结尾）。",
    ),
    "rejected": (
        "refused the request{}. Check its settings, or choose another model.",
        "拒绝了请求{}。请检查设置，或改用其他模型。",
    ),
    "protocol": (
        "did not answer as a model server does{}. Check its provider and address.",
        "的响应不是模型服务的格式{}。请检查服务商和地址。",
    ),
    "too_long": (
        "did not take in all of the text{}. Set its context to the server's real window.",
        "未能读完全部文本{}。请把上下文长度设为服务器的实际值。",
    ),
    "cut_off": (
        "stopped in the middle of its answer{}. Choose a model that gives longer answers.",
        "的回答中途中断{}。请改用支持更长回答的模型。",
    ),
    "invalid": (
        "gave no usable answer, even when asked again{}. Choose a stronger model.",
        "多次询问后仍未给出可用的回答{}。请改用更强的模型。",
    ),
}


class ModelError(SheafError):
    """`wait` is how many seconds to leave before another try, or None if one is no use."""

    cause: Cause
    wait: float | None
    calls: tuple[int, ...] = ()  # The recorded replies that led to it.


class BudgetSpentError(SheafError):
    """The run has spent what it may. Nothing was sent."""


def fault(cause: Cause, model: str, detail: str = "", wait: float | None = None) -> ModelError:
    detail = " ".join(detail.split())[:MAX_DETAIL_CHARACTERS]
    en, zh = _TEXTS[cause]
    error = ModelError(
        f"model.{cause}",
        f"The model {model} {en.format(f' ({detail})' if detail else '')}",
        f"模型 {model} {zh.format(f'（{detail}）' if detail else '')}",
    )
    error.cause, error.wait = cause, wait
    return error
