"""Split a spot's text into labels and the values that follow them."""

import re
from functools import lru_cache
from typing import NamedTuple

from sheaf.fields.reader.words import DIGIT, HAN, LETTER, NUMBERED
from sheaf.fields.vocabulary.matcher import concepts_of, find_labels, is_label

LONGEST_LABEL = 48  # Characters; a Chinese one counts for three.

_SEPARATOR = re.compile(
    r" [·•|●▪■◦] |(?<=\d{4}) [-–—] (?=[A-Za-z]{2,}[ .:-][A-Za-z])"
    r"| ?[|｜] ?|[；;] ?(?=[^；;]{1,24}[:：])|\.{4,}|…{2,}"
)
_COLON = re.compile(r"(?<!\d)[:：](?!//)|[:：](?![\d/])|：")
_WORD_START = re.compile(r"(?<=[ ，,。（(、])[^ ]")
_TWO_CHARACTER_HEADS = ("日期", "时间", "编号", "单号", "单位", "名称", "部门", "方式", "金额")
_BOX_NUMBER = re.compile(r"\d{1,2}[A-Z]? (?=[\u4e00-\u9fff]{2}\D{0,24}$)")
_AFTER_A_COMPANY = re.compile(
    r" (?:Ltd|Limited|plc|LLP|Inc|GmbH|SAS|SARL)\.?[,.] (?=[A-Za-z ]{3,24}$)"
)
_TRIM = " \t\u3000\xa0_:：,，、"


class Part(NamedTuple):
    """A label and the span of its value. Either may be empty."""

    label: str
    start: int
    end: int
    colon: bool = False

    @property
    def is_open(self) -> bool:
        """Its value stands somewhere else."""
        return self.start >= self.end and bool(self.label)


def width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(HAN.findall(text))


@lru_cache(maxsize=8192)
def parts_of(text: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    start = 0
    for separator in _SEPARATOR.finditer(text):
        parts += _split(text, start, separator.start())
        start = separator.end()
    parts += _split(text, start, len(text))
    # "Total ...... 12.00" and "Date | 4 March" are one label with its value.
    for index in range(len(parts) - 1, 0, -1):
        if parts[index - 1].is_open and not parts[index].label:
            parts[index - 1 : index + 1] = [parts[index]._replace(label=parts[index - 1].label)]
    return tuple(parts) or (Part("", 0, 0),)


def _part(text: str, label: str, start: int, end: int, *, colon: bool = False) -> Part:
    value = text[start:end]
    start += len(value) - len(value.lstrip(_TRIM))
    return Part(label.strip(_TRIM), start, start + len(value.strip(_TRIM)), colon)


def _split(text: str, start: int, end: int) -> list[Part]:
    parts, label = [], None
    for colon in _COLON.finditer(text, start, end):
        chunk = text[start : colon.start()]
        cut = _label_start(chunk, after_label=label is not None)
        if label is not None or chunk[:cut].strip(_TRIM):
            parts.append(_part(text, label or "", start, start + cut, colon=bool(label)))
        label, start = chunk[cut:], colon.end()
    if label is not None and not parts and not text[start:end].strip() and _is_addressed(label):
        return [_part(text, "", start - len(label) - 1, start - 1)]
    if label is not None:
        return [*parts, _part(text, label, start, end, colon=bool(label))]
    chunk = text[start:end]
    if not chunk.strip(_TRIM):
        return []
    if not DIGIT.search(chunk) and width(chunk) <= LONGEST_LABEL and is_label(chunk):
        return [_part(text, chunk, end, end)]
    if (
        (number := NUMBERED.match(chunk))
        and len(chunk) < 3 * LONGEST_LABEL
        and not DIGIT.search(chunk, number.end())
    ):
        return [_part(text, chunk[number.end() :], end, end)]  # A question of a form.
    if (number := _BOX_NUMBER.match(chunk)) and find_labels(chunk):
        return [_part(text, chunk[number.end() :], end, end)]
    box, _, rest = chunk.partition(" ")
    if box[:-1].isdigit() and box[-1] == "." and rest.isupper() and is_label(rest):
        return [_part(text, rest, end, end)]
    if box.isdigit() and len(box) < 3 and _is_caption(rest):
        return [_part(text, rest, end, end)]
    return [_part(text, "", start, end)]


def _is_caption(text: str) -> bool:
    """What follows the number of a form's box: "Net mass", "Trader reference"."""
    if not text[:1].isupper() or DIGIT.search(text):
        return False
    if " " not in text:  # "2 Nights" is a value.
        return any(concept.shape in ("party", "company") for concept in concepts_of(text))
    known = find_labels(text) if text[1:].islower() and len(text) < LONGEST_LABEL / 2 else []
    return is_label(text) or (bool(known) and known[-1][1] == len(text))


def _is_addressed(text: str) -> bool:
    """A Chinese letter opens with a name and a colon."""
    return text.endswith(
        ("先生", "女士", "同志", "同学", "老师", "有限公司", "农场", "合作社")
    ) or text.startswith("尊敬的")


def _label_start(chunk: str, *, after_label: bool) -> int:
    """Where the label begins in the text before a colon; what precedes it is a value."""
    if not LETTER.search(chunk):
        return len(chunk)
    aside = chunk.rfind("（") + 1
    if aside > 1 and "）" not in chunk[aside:] and is_label(chunk[aside:]):
        return aside  # 李文静（身份证号：…）
    if company := _AFTER_A_COMPANY.search(chunk):
        return company.end()  # "Acme Ltd, registered office: …"
    short = width(chunk) <= LONGEST_LABEL
    if not after_label and short and not re.search(r"\d{3}|[，。]", chunk):
        return 0
    if short and not DIGIT.search(chunk) and is_label(chunk):
        return 0
    starts = [m.start() for m in _WORD_START.finditer(chunk, max(0, len(chunk) - LONGEST_LABEL))]
    for start in starts:
        if not DIGIT.search(chunk, start) and is_label(chunk[start:]):
            return start
    if HAN.search(chunk[-3:]):
        return _chinese_label_start(chunk, starts)
    words = [start for start in starts if not DIGIT.search(chunk, start)]
    if words and DIGIT.search(chunk):
        return words[max(0, len(words) - 4)]
    if after_label:
        return words[-1] if words else 0
    return 0 if short or not words else words[max(0, len(words) - 5)]


def _chinese_label_start(chunk: str, starts: list[int]) -> int:
    starts = [start for start in starts if chunk[start - 1] not in "（(、"]
    while len(starts) > 1 and starts[-1] - starts[-2] == 2:
        starts.pop()  # A label with its characters spaced out.
    if starts and len(chunk) - starts[-1] <= LONGEST_LABEL // 3:
        return starts[-1]
    known = [start for start, end in find_labels(chunk) if end >= len(chunk.rstrip())]
    if known:
        return min(known)
    tail = re.search(r"(?<=[\dA-Za-z])[^\dA-Za-z]{2,10}$", chunk)
    if tail:
        return tail.start() + (chunk[tail.start()] in "日元号")
    size = 4 if chunk.endswith(_TWO_CHARACTER_HEADS) else 3 if chunk[-1] in "单人员号日" else 2
    return len(chunk) - size if len(chunk) - size >= 2 else 0
