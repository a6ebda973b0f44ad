"""The one JSON envelope that every agent takes and gives."""

from typing import Literal

from msgspec import Struct, to_builtins

from sheaf.errors import Message
from sheaf.records.value import Data

# A field of context is a fact or a short passage. Longer text belongs in a document, from which
# an agent takes only the passages that matter.
MAX_CONTEXT_CHARACTERS = 2000

Outcome = Literal["done", "review", "skipped", "failed"]


class Envelope(Struct, frozen=True):
    """`input` is what the agent worked on, and `context` all else that shaped `output`."""

    task_id: str
    input: dict[str, Data]
    context: dict[str, Data]
    output: dict[str, Data]
    status: Outcome
    error: Message | None = None

    def as_json(self) -> dict[str, Data]:
        data: dict[str, Data] = to_builtins(self)
        return data
