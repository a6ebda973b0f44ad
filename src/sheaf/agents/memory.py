"""Conversations, to which turns are only ever added."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from sheaf.llm.prompt import Turn, count_tokens
from sheaf.storage.database import Database

TITLE_CHARACTERS = 80

_decode = msgspec.msgpack.Decoder(Turn).decode


class Window(Struct, frozen=True):
    """The latest turns. Asking again with `until=last` gives the same ones, whatever came since."""

    turns: tuple[Turn, ...]
    last: int
    left_out: int


class Conversation(Struct, frozen=True):
    name: str
    turns: int
    title: str  # How it begins.


class Memory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(
        self, conversation: str, turn: Turn, *, contents: Iterable[str] = (), key: str | None = None
    ) -> None:
        """`contents` are the documents that it quotes. A `key` seen before adds nothing."""
        with self._database.write("conversations") as connection:
            added = connection.execute(
                "INSERT OR IGNORE INTO turns VALUES (NULL, ?, ?, ?)",
                (conversation, key, msgspec.msgpack.encode(turn)),
            )
            if added.rowcount:
                connection.executemany(
                    "INSERT INTO turn_contents VALUES (?, ?)",
                    [(content, added.lastrowid) for content in set(contents) if content],
                )

    def window(
        self,
        conversation: str,
        *,
        turns: int | None = None,
        tokens: int | None = None,
        until: int | None = None,
    ) -> Window:
        """Whole turns only, and never a tool's result without the call that asked for it."""
        connection = self._database.connection
        among = "FROM turns WHERE conversation = ? AND id <= coalesce(?, id)"
        counted = connection.execute(f"SELECT count(*), max(id) {among}", (conversation, until))
        total, last = counted.fetchall()[0]
        kept: list[Turn] = []
        used = 0
        latest = connection.execute(f"SELECT turn {among} ORDER BY id DESC", (conversation, last))
        for (stored,) in latest:
            turn = _decode(stored)
            used += count_tokens(turn.text)
            if len(kept) == turns or (tokens is not None and used > tokens):
                break
            kept.append(turn)
        latest.close()
        while kept and kept[-1].role == "tool":
            kept.pop()
        return Window(tuple(reversed(kept)), last or 0, total - len(kept))

    def quoted(self, conversation: str, window: Window) -> list[str]:
        """The documents that these turns quote."""
        rows = self._database.connection.execute(
            "SELECT DISTINCT content FROM turn_contents WHERE turn IN (SELECT id FROM turns"
            " WHERE conversation = ? AND id <= ? ORDER BY id DESC LIMIT ?) ORDER BY content",
            (conversation, window.last, len(window.turns)),
        )
        return [content for (content,) in rows]

    def before(self, key: str) -> int | None:
        """The `until` that leaves out the turn added with this key, if there is one."""
        rows = self._database.connection.execute("SELECT id FROM turns WHERE key = ?", (key,))
        return next((int(turn) - 1 for (turn,) in rows.fetchall()), None)

    def conversations(self) -> list[Conversation]:
        """The most recently used first."""
        rows = self._database.connection.execute(
            "SELECT name, size, turn FROM turns JOIN ("
            " SELECT conversation AS name, count(*) AS size, min(id) AS first, max(id) AS last"
            " FROM turns GROUP BY conversation) ON id = first ORDER BY last DESC"
        )
        return [Conversation(n, size, _decode(t).text[:TITLE_CHARACTERS]) for n, size, t in rows]

    def delete(self, conversation: str) -> None:
        with self._database.write("conversations") as connection:
            connection.execute("DELETE FROM turns WHERE conversation = ?", (conversation,))

    def forget(self, content: str) -> None:
        with self._database.write("conversations") as connection:
            connection.execute(
                "DELETE FROM turns WHERE id IN (SELECT turn FROM turn_contents WHERE content = ?)",
                (content,),
            )
