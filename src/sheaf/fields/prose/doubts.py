"""Why a value from running text is flagged."""

from sheaf.errors import Message

WEAK = Message(
    "prose.weak",
    "The wording suggests this value but does not state it plainly. Check it against the text.",
    "原文措辞指向此值，但没有明确写出。请对照原文核对。",
)
MAYBE_STATED = Message(
    "prose.maybe_stated",
    "No value was read, but a passage may state one. Check the passage that is offered.",
    "未读到此值，但有一段原文可能写明了它。请查看所列原文。",
)
MAYBE_CLAUSE = Message(
    "prose.maybe_clause",
    "A passage touches on this, but it is not plain whether it applies. Read it and decide.",
    "有一段原文涉及此事项，但无法确定是否适用。请阅读后判断。",
)
MEMBERS = Message(
    "prose.members",
    "This list may lack a member or have one too many. Check it against the text.",
    "此列表可能有遗漏或多余的项。请对照原文核对。",
)
BLANK_MEMBER = Message(
    "prose.blank_member",
    "One name is left blank in the text, as in an unsigned form. Add it or confirm the list.",
    "原文中有一个名称留空，可能是尚未签署的范本。请补填或确认此列表。",
)
NO_START = Message(
    "prose.no_start",
    "The text gives a term, but the day on which it starts was not found. Enter the date.",
    "原文写明了期限，但未找到起算日期。请填写日期。",
)
DOUBTFUL_START = Message(
    "prose.doubtful_start",
    "This date was counted from a start date that is in doubt. Check both.",
    "此日期由一个存疑的起始日期推算而来。请一并核对。",
)
NO_TEXT = Message(
    "prose.no_text",
    "No text was read from this document. Look at the original.",
    "未能从此文档读出文字。请查看原件。",
)


def rival(other: str | None) -> Message:
    return Message(
        "prose.rival",
        f"The text also supports {other or 'leaving this empty'}. Choose the right one.",
        f"原文也支持{f'“{other}”' if other else '留空'}。请选择正确的一项。",
    )


def two_readings(text: str, one: str, other: str) -> Message:
    return Message(
        "prose.two_readings",
        f"{text} can mean {one} or {other}. Choose the right one.",
        f"“{text}”可能是 {one}，也可能是 {other}。请选择正确的一项。",
    )


def unclear(text: str) -> Message:
    return Message(
        "prose.ocr",
        f"The scan is unclear where it says {text}. Compare it with the picture.",
        f"扫描件中“{text}”处不清晰。请对照图片核对。",
    )
