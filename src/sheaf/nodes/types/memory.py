"""The `memory` node."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from sheaf.engine.node import Contract, NodeConfig, Result, Step
from sheaf.errors import Message
from sheaf.expressions.template import TextTemplate
from sheaf.llm.prompt import Turn
from sheaf.nodes.base import WorkspaceNode
from sheaf.nodes.services import Services
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value


class MemoryConfig(NodeConfig):
    conversation: str = Field(min_length=1, description="Its name, such as {{ seller_name }}.")
    into: str | None = Field(None, description="The field that gets the latest turns, as text.")
    turns: int | None = Field(None, ge=1, description="The most turns to recall.")
    # About what an agent takes in one field of context.
    tokens: int | None = Field(450, ge=1, description="The most tokens to recall.")
    append: str | None = Field(None, description="The text of a turn to add, after recalling.")
    role: Literal["user", "assistant"] = "user"

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.into and not self.append:
            raise ValueError("give `into` to recall, `append` to remember, or both")
        return self


class MemoryNode(WorkspaceNode[MemoryConfig]):
    """Recall a conversation's latest turns into a field, add a turn to it, or both."""

    Config = MemoryConfig
    rendered = ("conversation", "append")
    label = Message("node.memory", "Memory", "记忆")

    def __init__(self, config: MemoryConfig, services: Services) -> None:
        super().__init__(config, services)
        self._name = TextTemplate(config.conversation)
        self._text = TextTemplate(config.append or "")

    def contract(self, upstream: Schema) -> Contract:
        into = self.config.into
        return Contract(
            provides=Schema((Column(into, Kind.TEXT),) if into else ()),
            references=(*self._name.references, *self._text.references),
            reusable=False,
            mode="ordered",  # So that what is recalled does not depend on timing.
        )

    async def run_all(self, records: Sequence[Record], step: Step) -> Sequence[Result]:
        quoted: set[str] = set()
        with self.services.database.write():
            keyed = zip(records, step.keys, strict=True)
            results = [self._one(record, key, step, quoted) for record, key in keyed]
        if quoted:
            self.services.search.passages.quote(quoted, int(step.run))
        return results

    def _one(self, record: Record, key: str, step: Step, quoted: set[str]) -> Result:
        config, memory, names = self.config, self.services.memory, step.names(record)
        conversation = self._name.render(names)
        result = Result()
        if config.into:
            until = memory.before(key)  # A step that is attempted again must not recall itself.
            window = memory.window(
                conversation, turns=config.turns, tokens=config.tokens, until=until
            )
            text = "\n".join(f"{turn.role}: {turn.text}" for turn in window.turns)
            recalled = memory.quoted(conversation, window)
            quoted.update(recalled)
            trace = {
                "conversation": conversation,
                "until": window.last,
                "left_out": window.left_out,
                "contents": recalled,  # By these the step is erased with a document it quotes.
            }
            result = Result({config.into: Value(text, Kind.TEXT)}, trace=trace)
        if config.append:
            turn = Turn(config.role, self._text.render(names))
            contents = [record.source.content] if record.source else []
            memory.append(conversation, turn, contents=contents, key=key)
        return result


NODE = MemoryNode
