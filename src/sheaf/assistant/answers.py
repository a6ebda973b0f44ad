"""What the assistant showed, kept beside the turns of its conversations."""

import os
from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sheaf.assistant.citing import Saying
from sheaf.assistant.sources import Citation
from sheaf.assistant.tool import Figures, Json, Preview
from sheaf.errors import Message, NotFoundError
from sheaf.llm.prompt import Turn
from sheaf.nodes.services import Services

TOPIC = "conversations"

ProposalState = Literal["proposed", "working", "applied", "undone"]


class Proposal(Struct, frozen=True):
    preview: Preview
    tool: str
    arguments: str
    id: int = 0
    state: ProposalState = "proposed"


class Exchange(Struct, frozen=True):
    """A question and its answer."""

    conversation: str
    question: str
    sayings: list[Saying]
    passages: list[Citation]  # The best ones, when no model answered.
    figures: list[Figures]
    proposals: list[Proposal]
    notes: list[Message]

    @property
    def text(self) -> str:
        return "".join(saying.text for saying in self.sayings)

    @property
    def citations(self) -> list[Citation]:
        return [saying.citation for saying in self.sayings if saying.citation]


class Answers:
    def __init__(self, services: Services) -> None:
        self._database, self._memory = services.database, services.memory

    def add(self, exchange: Exchange, contents: Collection[str]) -> Exchange:
        """It goes, with its question, when any document in `contents` is deleted."""
        key, name = f"answer:{os.urandom(8).hex()}", exchange.conversation
        titles = (f"(Proposed: {proposal.preview.title.en})" for proposal in exchange.proposals)
        said = "\n".join([exchange.text, *titles]).strip() or "(No answer.)"
        encode = msgspec.msgpack.encode
        with self._database.write(TOPIC) as connection:
            self._memory.append(name, Turn("user", exchange.question), contents=contents)
            self._memory.append(name, Turn("assistant", said), contents=contents, key=key)
            stored = encode(replace(exchange, proposals=[]))
            connection.execute("INSERT INTO answers VALUES (?, ?)", (key, stored))
            connection.executemany(
                "INSERT INTO proposals VALUES (NULL, ?, 'proposed', ?, NULL)",
                [(key, encode(proposal)) for proposal in exchange.proposals],
            )
        return replace(exchange, proposals=self._proposals("answer", key))

    def of(self, conversation: str) -> list[Exchange]:
        rows = self._database.connection.execute(
            "SELECT key, answer FROM turns JOIN answers ON answers.turn = key"
            " WHERE conversation = ? ORDER BY id",
            (conversation,),
        ).fetchall()
        return [
            replace(
                msgspec.msgpack.decode(stored, type=Exchange),
                proposals=self._proposals("answer", key),
            )
            for key, stored in rows
        ]

    def contents(self, conversation: str) -> set[str]:
        """The documents that it has quoted, and that a later answer may so repeat."""
        rows = self._database.connection.execute(
            "SELECT DISTINCT content FROM turns JOIN turn_contents c ON c.turn = id"
            " WHERE conversation = ?",
            (conversation,),
        )
        return {content for (content,) in rows}

    def proposal(self, number: int) -> Proposal:
        for proposal in self._proposals("id", number):
            return proposal
        raise NotFoundError(
            "assistant.no_proposal",
            f"There is no proposed change {number}. Ask the assistant again.",
            f"没有编号为 {number} 的更改建议。请重新询问助手。",
        )

    def receipt(self, number: int) -> Json:
        query = "SELECT receipt FROM proposals WHERE id = ?"
        [(stored,)] = self._database.connection.execute(query, (number,))
        return msgspec.json.decode(stored, type=Json)

    def move(
        self, number: int, old: ProposalState, new: ProposalState, receipt: Json | None = None
    ) -> bool:
        """False if it was not in the state `old`, as after a second click."""
        with self._database.write(TOPIC) as connection:
            moved = connection.execute(
                "UPDATE proposals SET state = ?, receipt = coalesce(?, receipt)"
                " WHERE id = ? AND state = ?",
                (new, receipt and msgspec.json.encode(receipt), number, old),
            )
            return bool(moved.rowcount)

    def _proposals(self, column: Literal["id", "answer"], key: int | str) -> list[Proposal]:
        query = f"SELECT id, state, proposal FROM proposals WHERE {column} = ? ORDER BY id"
        return [
            replace(msgspec.msgpack.decode(stored, type=Proposal), id=number, state=state)
            for number, state, stored in self._database.connection.execute(query, (key,)).fetchall()
        ]
