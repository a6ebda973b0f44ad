"""Find the JSON object in a model's reply, however it is wrapped or misspelt.

Repair libraries close a reply that was cut off, which turns half a list into a short one, and they
read 1,234.50 or 00123 as other numbers. Here a cut-off reply is an error, and numbers stay text.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

MAX_REPLY_CHARACTERS = 1_000_000
MAX_DEPTH = 20
MAX_BRACES = 200  # Outside any object: each is tried as the start of one.

_THOUGHT_END = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_BRACE_OR_END = re.compile(rf"\{{|{_THOUGHT_END.pattern}", re.IGNORECASE)
_STRICT = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_SPACE = re.compile(r"(?:[\s\ufeff\u200b]+|//[^\n]*|#\s[^\n]*|/\*.*?(?:\*/|\Z))*+", re.DOTALL)
_CLOSERS = {'"': '"', "'": "'", "“": '”"', "”": '”"', "‘": "’'"}
_NEXT_KEY = r"""(?:["'“][^"'”\n]{0,200}["'”]|[^\s"',:：，{}]{1,60})\s*[:：]"""
# A quotation mark ends a string only where the object or list can go on from it.
_ENDS = {
    "key": re.compile(r"\s*[:：]"),
    "member": re.compile(
        rf"""\s*(?:[,，]\s*)?(?:[}}\]]|//|/\*|#\s|\Z)|\s*[,，;\n]\s*{_NEXT_KEY}"""
        rf"""|\s+(?=["'“]){_NEXT_KEY}"""
    ),
    "element": re.compile(
        r"""\s*(?:[,，]\s*(?:["'“{\[\]\d-]|null|true|false|//|\Z)|\]|//|\Z)|\s*\n"""
    ),
}
_BARE = {
    "key": re.compile(r"[^:：{}\[\],\n]{1,200}"),
    # In an object, a comma between digits belongs to the number.
    "member": re.compile(r"(?:(?!\s//|\s#\s|/\*)[^,，{}\[\]\n]|(?<=\d),(?=\d))+"),
    "element": re.compile(r"(?:(?!\s//|/\*)[^,，{}\[\]\n])+"),
}
_WORDS = {"null": None, "none": None, "undefined": None, "nan": None, "true": True, "false": False}
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\["'\\/bfnrt]""")


class UnreadableError(ValueError):
    """The text says what to tell the model."""


class CutOffError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("The reply stopped before the JSON object ended.")


def find_object(text: str, keys: Collection[str]) -> dict[str, Any]:
    """The object that has most of `keys`, and of equals the last: a model's final word."""
    if len(text) > MAX_REPLY_CHARACTERS:
        raise UnreadableError("The reply is far too long.")
    wanted = {_loose(key): key for key in keys}
    best: dict[str, Any] = {}
    for outer in _objects(text):
        for candidate in _unwrapped(outer, wanted):
            if len(candidate) >= len(best):
                best = candidate
    if not best:
        raise UnreadableError(f"The reply has no JSON object with the keys {', '.join(keys)}.")
    return best


def without_thoughts(text: str) -> str:
    """What follows the last thought. Inside sound JSON, an end of thought is only a quote."""
    at = start = braces = 0
    while mark := (_BRACE_OR_END if braces < MAX_BRACES else _THOUGHT_END).search(text, at):
        at = mark.end()
        if mark[0] == "{":
            braces += 1
            with suppress(ValueError, RecursionError):
                at = _STRICT.raw_decode(text, mark.start())[1]
        else:
            start = at
    if _THOUGHT_START.match(text, start):
        raise CutOffError
    return text[start:].strip()


def _loose(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).casefold()


def _unwrapped(data: object, wanted: dict[str, str], depth: int = 0) -> Iterator[dict[str, Any]]:
    """Models wrap the object in a list, a "result" or a string."""
    if depth > 3:
        return
    if isinstance(data, str) and data.lstrip().startswith("{"):
        with suppress(UnreadableError):
            yield from _unwrapped(_Scanner(data, 0).whole(), wanted, depth + 1)
    elif isinstance(data, list) and len(data) == 1:
        yield from _unwrapped(data[0], wanted, depth + 1)
    elif isinstance(data, dict):
        exact = set(wanted.values())
        own = {wanted[_loose(k)]: v for k, v in data.items() if _loose(k) in wanted}
        if own:
            yield own | {key: value for key, value in data.items() if key in exact}
        else:
            for inner in data.values():
                yield from _unwrapped(inner, wanted, depth + 1)


def _objects(text: str) -> Iterator[object]:
    text, at = without_thoughts(text), 0
    if text.startswith('"{'):
        with suppress(ValueError):
            text = json.loads(text)
    for _ in range(MAX_BRACES):
        if (at := text.find("{", at)) < 0:
            return
        scanner = _Scanner(text, at)
        try:
            yield scanner.whole()
        except UnreadableError as error:
            # If it was the answer, a part of it must not pass for the whole.
            if isinstance(error, CutOffError) or scanner.members > 1:
                raise
        at = max(scanner.at, at + 1)


class _Scanner:
    def __init__(self, text: str, at: int) -> None:
        self.text, self.at, self.members = text, at, 0

    def whole(self) -> Any:
        try:
            data, self.at = _STRICT.raw_decode(self.text, self.at)
        except (ValueError, RecursionError):
            return self.value("member", 0)
        return data

    def value(self, place: str, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise UnreadableError("The JSON is nested too deeply.")
        first = self._peek()
        if first in _CLOSERS:
            return self._string(place)
        if place != "key" and first in "{[":
            self.at += 1
            return self._object(depth + 1) if first == "{" else self._list(depth + 1)
        bare = _BARE[place].match(self.text, self.at)
        if bare is None:
            raise self._unexpected()
        self.at = bare.end()
        word = bare[0].strip()
        return word if place == "key" else _WORDS.get(word.lower(), word)

    def _object(self, depth: int) -> dict[str, Any]:
        members = {}
        while self._more("}"):
            key = self.value("key", depth)
            if self._peek() not in ":：":
                raise self._unexpected()
            self.at += 1
            members[key] = self.value("member", depth)
            self.members += 1
        return members

    def _list(self, depth: int) -> list[Any]:
        elements = []
        while self._more("]"):
            elements.append(self.value("element", depth))
            if elements[-1] in ("...", "…"):  # The model left some out.
                raise CutOffError
        return elements

    def _more(self, closer: str) -> bool:
        while (next_ := self._peek()) in ",，;":
            self.at += 1
        self.at += next_ == closer
        return next_ != closer

    def _string(self, place: str) -> str:
        text, start = self.text, self.at + 1
        for mark in re.compile(rf"\\.|[{_CLOSERS[text[self.at]]}]", re.DOTALL).finditer(
            text, start
        ):
            if len(mark[0]) == 1 and _ENDS[place].match(text, mark.end()):
                self.at = mark.end()
                return _ESCAPE.sub(_unescape, text[start : mark.start()])
        raise CutOffError

    def _peek(self) -> str:
        space = _SPACE.match(self.text, self.at)
        self.at = space.end() if space else self.at
        if self.at >= len(self.text):
            raise CutOffError
        return self.text[self.at]

    def _unexpected(self) -> UnreadableError:
        return UnreadableError(f"The JSON is broken at: {self.text[self.at : self.at + 40]}")


def _unescape(escape: re.Match[str]) -> str:
    return "'" if escape[0] == "\\'" else str(json.loads(f'"{escape[0]}"'))
