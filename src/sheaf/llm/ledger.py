"""Every call to a model: its prompt, its reply and its cost."""

import hashlib
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from sheaf.errors import NotFoundError
from sheaf.llm.catalog import ModelSpec
from sheaf.llm.prompt import Prompt, Reply, count_tokens
from sheaf.storage.database import Database


class Spending(Struct, frozen=True):
    run: str
    model: str
    calls: int
    tokens: int
    cost: float


class Call(Struct, frozen=True):
    id: int
    model: str
    prompt: Prompt
    reply: Reply


class Account:
    """What one step or chat spends, and the documents whose text its prompts hold."""

    def __init__(self, run: str = "", contents: Iterable[str] = ()) -> None:
        self.run = run
        self.contents = set(filter(None, contents))
        self.calls, self.tokens, self.cost = 0, 0, 0.0
        self.call_ids: list[int] = []  # Replayed ones too.

    def add(self, other: "Account") -> None:
        self.calls += other.calls
        self.tokens += other.tokens
        self.cost += other.cost
        self.call_ids += other.call_ids


class Ledger:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replay(self, spec: ModelSpec, prompt: Prompt, account: Account) -> Call | None:
        query = "SELECT id FROM model_calls WHERE key = ? ORDER BY id LIMIT 1"
        rows = self._database.connection.execute(query, (_key(spec, prompt, account),)).fetchall()
        return self.call(rows[0][0]) if rows else None

    def record(self, spec: ModelSpec, prompt: Prompt, reply: Reply, account: Account) -> Call:
        taken = reply.input_tokens or prompt.tokens
        given = reply.output_tokens or count_tokens(reply.turn.text)
        tokens, cost = taken + given, spec.cost(taken, given)
        words = (msgspec.msgpack.encode(prompt), msgspec.msgpack.encode(reply))
        row = (_key(spec, prompt, account), account.run, spec.name, tokens, cost, *words)
        with self._database.write() as connection:
            insert = "INSERT INTO model_calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
            call = connection.execute(insert, row).lastrowid or 0
            connection.executemany(
                "INSERT INTO model_call_contents VALUES (?, ?)",
                [(content, call) for content in account.contents],
            )
        account.calls += 1
        account.tokens += tokens
        account.cost += cost
        return Call(call, spec.name, prompt, reply)

    def spoil(self, calls: Iterable[int]) -> None:
        """These replies led nowhere, so a later run asks afresh."""
        with self._database.write() as connection:
            update = "UPDATE model_calls SET key = NULL WHERE id = ?"
            connection.executemany(update, [(call,) for call in calls])

    def call(self, call: int) -> Call:
        """A past call, word for word."""
        query = "SELECT model, prompt, reply FROM model_calls WHERE id = ? AND prompt IS NOT NULL"
        for model, prompt, reply in self._database.connection.execute(query, (call,)).fetchall():
            decode = msgspec.msgpack.decode
            return Call(call, model, decode(prompt, type=Prompt), decode(reply, type=Reply))
        raise NotFoundError(
            "model.no_call",
            f"There is no call {call}, or its document was deleted. A step's envelope lists its"
            " calls.",
            f"没有编号为 {call} 的调用，或其文档已删除。调用编号见步骤的信封。",
        )

    def spending(self, run: str | None = None) -> list[Spending]:
        """By run and model, the latest first."""
        rows = self._database.connection.execute(
            "SELECT run, model, count(*), sum(tokens), sum(cost) FROM model_calls"
            f" {'' if run is None else 'WHERE run = ?'} GROUP BY run, model ORDER BY max(id) DESC",
            () if run is None else (run,),
        )
        return [Spending(*row) for row in rows]

    def forget(self, content: str) -> None:
        """The words go, and the amounts stay.

        Any prompt may hold the document's text in a run that recalled it or found it by a search.
        """
        with self._database.write() as connection:
            connection.execute(
                "UPDATE model_calls SET key = NULL, prompt = NULL, reply = NULL"
                " WHERE id IN (SELECT call FROM model_call_contents WHERE content = ?1)"
                " OR run IN (SELECT CAST(run AS TEXT) FROM search_quotes WHERE content = ?1)",
                (content,),
            )
            connection.execute("DELETE FROM model_call_contents WHERE content = ?", (content,))


def _key(spec: ModelSpec, prompt: Prompt, account: Account) -> str:
    asked = (spec.identity, prompt, sorted(account.contents))
    return hashlib.sha256(msgspec.msgpack.encode(asked)).hexdigest()
