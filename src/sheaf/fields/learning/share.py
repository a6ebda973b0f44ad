"""Learned layouts as a file that can be given to someone else.

It holds no document's values. Words that were part of a value are removed, the rest are reduced
to short hashes, and a layout with one example is left out, as its words cannot yet be told from
its values.
"""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import SheafError
from sheaf.fields.learning.features import mark, words_of
from sheaf.fields.learning.layout import Layout, Lesson
from sheaf.fields.learning.rules import Rule
from sheaf.fields.pagetext import letters
from sheaf.fields.spellings import TEXT, UNUSUAL, USUAL
from sheaf.records.value import Data

MAX_FILE_BYTES = 64 << 20
_SPELLINGS = frozenset(TEXT).union(*USUAL.values(), *UNUSUAL.values())


class Shared(Struct, frozen=True):
    format: Literal["sheaf-layouts-1"]
    template: str
    layouts: tuple[Layout, ...]


def pack(template: str, learned: Iterable[tuple[Layout, list[Data]]]) -> Shared:
    layouts = (_bare(layout, values) for layout, values in learned if layout.examples > 1)
    return Shared("sheaf-layouts-1", template, tuple(layouts))


def unpack(data: bytes, name: str) -> Shared:
    try:
        if len(data) > MAX_FILE_BYTES:
            raise msgspec.DecodeError(f"over {MAX_FILE_BYTES >> 20} MB")
        shared = msgspec.json.decode(data, type=Shared)
        rules = (r for x in shared.layouts for lesson in x.lessons.values() for r in lesson.rules)
        if not all(rule.spellings and _SPELLINGS.issuperset(rule.spellings) for rule in rules):
            raise msgspec.DecodeError("an unknown spelling")
    except msgspec.DecodeError as error:
        raise SheafError(
            "layout.bad_file",
            f"{name} is not a file from `sheaf layouts export` ({error}). Export it again.",
            f"{name} 不是 `sheaf layouts export` 导出的文件（{error}）。请重新导出。",
        ) from None
    return shared


def _bare(layout: Layout, values: list[Data]) -> Layout:
    text = " ".join(str(value) for value in values if value is not None)
    private = words_of(text) | {c for c in text if c >= "\u2e80"}
    lessons = {
        name: Lesson(
            lesson.examples,
            tuple(_hashed(rule, private) for rule in lesson.rules),
            lesson.reader_was_right,
            lesson.absent,
        )
        for name, lesson in layout.lessons.items()
    }
    return Layout(layout.marks - set(map(mark, private)), layout.examples, lessons)


def _hashed(rule: Rule, private: set[str]) -> Rule:
    if rule.hashed:
        return rule
    kept = {}
    for feature, weight in rule.weights.items():
        words = [word for word in feature.partition("=")[2].split() if letters(word).isalpha()]
        if not words or (rule.examples > 1 and private.isdisjoint(words)):
            kept[str(mark(feature))] = weight
    total = sum(kept.values()) or 1
    return replace(rule, weights={k: round(w / total, 6) for k, w in kept.items()}, hashed=True)
