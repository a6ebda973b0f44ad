"""The models of one workspace: who can be asked, and what was asked and paid."""

import time
from collections.abc import AsyncIterator

from msgspec import Struct

from sheaf.errors import Message, SheafError
from sheaf.llm.calls import Caller
from sheaf.llm.cascade import Cascade
from sheaf.llm.catalog import PRESETS, Catalog, Choice, Mode, ModelSpec
from sheaf.llm.faults import ModelError, fault
from sheaf.llm.ledger import Account, Call, Ledger
from sheaf.llm.loose_json import UnreadableError, find_object
from sheaf.llm.prompt import Prompt, Turn, object_of
from sheaf.storage.database import Database
from sheaf.storage.vault import Vault


class Connection(Struct, frozen=True):
    """The result of a test."""

    model: str
    ok: bool
    seconds: float
    output: Mode | None = None  # The strongest mode of structured output that it accepted.
    problem: Message | None = None


class Models:
    def __init__(self, database: Database, vault: Vault | None = None) -> None:
        self.ledger = Ledger(database)
        self._caller = Caller(self.ledger, vault or Vault())

    def cascade(self, choice: Choice = None, repairs: int = 1) -> Cascade:
        """The named models, or the default ones, of which there may be none."""
        return Cascade(Catalog.load().choose(choice), self._caller, repairs)

    def problems(self, cascade: Cascade) -> list[Message]:
        """What would stop these models, as far as is known without calling them."""
        found = []
        for spec in cascade.specs:
            paid = not PRESETS[spec.provider].on_device
            if paid and spec.input_price is None and Catalog.load().budget.cost is not None:
                found.append(_unpriced(spec.name))
            try:
                self._caller.secret(spec)
            except SheafError as error:
                found.append(error.message)
        return found

    def chat(
        self, prompt: Prompt, account: Account | None = None, model: Choice = None
    ) -> AsyncIterator[str | Call]:
        """Text as it comes, then the call, whose `reply.turn` has any calls of tools."""
        cascade = self.cascade(model)
        if not cascade:
            raise no_model()
        return cascade.chat(prompt, account or Account())

    async def test(self, spec: ModelSpec) -> Connection:
        """One small call, with no document in it, no retry and no recorded reply."""
        schema = object_of({"ok": {"type": "boolean"}})
        prompt = Prompt("", (Turn("user", 'Reply with the JSON object {"ok": true}.'),), schema)
        self.start_afresh()
        gate, start = self._caller.gate(spec), time.monotonic()
        problem = None
        try:
            call = await self._caller.call(spec, prompt, Account())
            find_object(call.reply.turn.text, ["ok"])
        except ModelError as error:
            problem = error.message
        except UnreadableError:
            problem = fault("invalid", spec.name, call.reply.turn.text[:80]).message
        seconds = round(time.monotonic() - start, 2)
        return Connection(spec.name, problem is None, seconds, gate.mode, problem)

    def start_afresh(self) -> None:
        """After a change of settings, a model that was resting gets another chance."""
        self._caller.forget_gates()

    def forget(self, content: str) -> None:
        self.ledger.forget(content)


def _unpriced(name: str) -> Message:
    return Message(
        "model.unpriced",
        f"The model {name} has no price, so the budget's cost cannot hold it. Add it again with"
        " --input-price and --output-price, or set the budget in tokens.",
        f"模型 {name} 没有价格，无法按费用控制预算。请用 --input-price 和 --output-price 重新添加，"
        "或改为按词元设置预算。",
    )


def no_model() -> SheafError:
    return SheafError(
        "model.none",
        "This needs a language model, and none is connected. Add one in Settings or with"
        " `sheaf model add`.",
        "此功能需要语言模型，但尚未连接。请在设置中添加，或使用 `sheaf model add`。",
    )
