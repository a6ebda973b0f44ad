"""Replies spoiled in the ways that models spoil them."""

import json
import random
import re
from collections.abc import Callable, Iterator
from typing import Any

PAIRS = [
    ("Invoice No. 00123456", "00123456"),
    ("发票号码：26312000000123456789", "26312000000123456789"),
    ("Total due: $1,234.50", "1234.50"),
    ("价税合计（小写）¥-226.00", "-226.00"),
    ("Date: 4 March 2026", "2026-03-04"),
    ("Bill to: O'Brien & Sons, Ltd.", "O'Brien & Sons, Ltd."),
    ('Acme Inc. (the "Seller"), of Ohio', "Acme Inc."),
    ("名称：上海“云岫”科技有限公司", "上海“云岫”科技有限公司"),
    ("See https://example.com/terms {v2}", "https://example.com/terms"),
    ("Ship to:\n12 Mill Lane, Leeds", "12 Mill Lane, Leeds"),
    ('Monitor 27", black', 'Monitor 27"'),
    (None, None),
]
NAMES = ["invoice_number", "total_amount", "issue_date", "seller_name", "金额", "buyer name"]
_STRING = r'"(?:\\.|[^"\\])*"'


def _outside_strings(pattern: str, replacement: str) -> Callable[[str], str]:
    either = re.compile(f"(?P<text>{_STRING})|{pattern}")
    return lambda text: either.sub(lambda m: m["text"] or m.expand(replacement), text)


def _strings(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: re.sub(_STRING, lambda found: change(found[0]), text)


# Inside the JSON: one of the quoting habits, then any of the others.
PUNCTUATION: dict[str, Callable[[str], str]] = {
    "trailing commas": _outside_strings(r"(?P<end>\s*\})", r",\g<end>"),
    "missing commas": _outside_strings(r",\n", "\n"),
    "comments": _outside_strings(r",\n", ", // from the page\n"),
    "block comment": _outside_strings(r"^\{", "{ /* fields */"),
    "Python's None": _outside_strings("null", "None"),
    "full-width marks": lambda t: _outside_strings(":", "：")(_outside_strings(",", "，")(t)),
}
QUOTING: dict[str, Callable[[str], str]] = {
    "single quotes": _strings(lambda s: repr(json.loads(s))),
    "curly quotes": _strings(lambda s: f"“{s[1:-1]}”"),
    "bare keys": lambda text: re.sub(r'"(\w+)"(?=[:：])', r"\1", text),
    "bare numbers": _strings(lambda s: s[1:-1] if re.fullmatch(r'"-?[\d.]+"', s) else s),
    "raw line breaks": _strings(lambda s: s.replace("\\n", "\n")),
    "unescaped quotes": _strings(lambda s: s.replace('\\"', '"')),
}
WRAPPING: dict[str, Callable[[str], str]] = {
    "fence": lambda text: f"```json\n{text}\n```",
    "open fence": lambda text: f"```\n{text}",
    "in a list": lambda text: f"[{text}]",
    "under a key": lambda text: f'{{"result": {text}}}',
    "tags": lambda text: f"<answer>{text}</answer>",
    "extra brace": lambda text: f"{text}}}",
    "twice": lambda text: f"{text}\n\n{text}",
}
TALKING: dict[str, Callable[[str], str]] = {
    "preamble": lambda text: f"Sure! Here's the JSON you asked for:\n\n{text}",
    "Chinese preamble": lambda text: f"好的，提取结果如下：\n{text}\n如有疑问请告知。",
    "afterword": lambda text: f"{text}\n\nNote: I used null where {{field}} wasn't stated.",
    "braces before": lambda text: f'The form is {{"FIELD": "…"}}, so:\n{text}',
    "byte order mark": lambda text: f"\ufeff{text}",
}


def spoiled(count: int, seed: int = 0) -> Iterator[tuple[list[str], str, dict[str, Any]]]:
    """The ways, the reply, and the object that was meant."""
    chance = random.Random(seed)
    for _ in range(count):
        names = chance.sample(NAMES, chance.randint(1, len(NAMES)))
        meant = {n: dict(zip(("quote", "value"), chance.choice(PAIRS), strict=True)) for n in names}
        text = json.dumps(
            meant, ensure_ascii=chance.random() < 0.2, indent=chance.choice([None, 2])
        )
        ways: list[str] = []
        for kinds in (PUNCTUATION, QUOTING, WRAPPING, TALKING):
            if chance.random() < 0.55:
                ways.append(chance.choice(list(kinds)))
                text = kinds[ways[-1]](text)
        if not ways or chance.random() < 0.3:
            draft = json.dumps({name: {"quote": "Total: 1", "value": "1"} for name in names})
            ways.append(chance.choice(["thought", "thought with no opening tag"]))
            text = f"{'<think>' * (ways[-1] == 'thought')}Perhaps {draft}? No.</think>\n{text}"
        yield ways, text, meant
