"""What is said to a model and what it says back, whoever serves it."""

import json
from typing import Any, Literal

from msgspec import Struct

# What providers charge for a page at the size that we send, give or take a third.
IMAGE_TOKENS = 1200


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema.


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # JSON as the model wrote it: validate it before use.


class Turn(Struct, frozen=True, omit_defaults=True):
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    images: tuple[bytes, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None  # The call whose result a tool's turn gives.
    # Some providers want their signed reasoning back with the result of a call.
    native: str = ""


class Prompt(Struct, frozen=True, omit_defaults=True):
    system: str
    turns: tuple[Turn, ...]
    schema: dict[str, Any] | None = None  # Of the JSON object that the reply must be.
    tools: tuple[Tool, ...] = ()

    @property
    def text_tokens(self) -> int:
        return count_tokens(self.system) + sum(count_tokens(turn.text) for turn in self.turns)

    @property
    def tokens(self) -> int:
        tools = sum(count_tokens(t.description + json.dumps(t.parameters)) for t in self.tools)
        return self.text_tokens + tools + IMAGE_TOKENS * sum(len(t.images) for t in self.turns)


class Reply(Struct, frozen=True, omit_defaults=True):
    """The counts are the server's own, and 0 if it gave none."""

    turn: Turn
    input_tokens: int = 0
    output_tokens: int = 0
    cut_off: bool = False


def count_tokens(text: str) -> int:
    """An estimate: every model has its own tokeniser, and none is downloaded for this."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return wide + (len(text) - wide + 3) // 4


def object_of(properties: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object, in the form that every provider's strict mode accepts."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
