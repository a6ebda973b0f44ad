"""One paid call: the budget, the model's gate, its key, the request and the record of it."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from importlib import import_module
from typing import get_args

from sheaf.errors import SheafError
from sheaf.llm.catalog import ENVIRONMENT_KEY, Catalog, Mode, ModelSpec, environment
from sheaf.llm.faults import BudgetSpentError, ModelError
from sheaf.llm.gate import Gate
from sheaf.llm.ledger import Account, Call, Ledger
from sheaf.llm.prompt import Prompt, Reply
from sheaf.storage.vault import Secret, Vault

MODES: tuple[Mode, ...] = get_args(Mode)
# A reply's length is not known until it is paid for. Ours are about this share of the prompt's.
REPLY_SHARE = 0.25

_LIBRARIES = {"anthropic": "anthropic", "gemini": "google"}


def foreseen(spec: ModelSpec, prompt: Prompt) -> tuple[int, float]:
    """The tokens and cost of a call that has not been made."""
    given = int(prompt.text_tokens * REPLY_SHARE)
    return prompt.tokens + given, spec.cost(prompt.tokens, given)


class Caller:
    def __init__(self, ledger: Ledger, vault: Vault) -> None:
        self.ledger = ledger
        self._vault = vault
        self._gates: dict[str, Gate] = {}
        self._lock = threading.Lock()
        self._under_way: list[tuple[str, int, float]] = []

    def gate(self, spec: ModelSpec) -> Gate:
        with self._lock:
            gate = self._gates.get(spec.name)
            if gate is None or gate.spec != spec:
                gate = self._gates[spec.name] = Gate(spec)
            return gate

    def forget_gates(self) -> None:
        with self._lock:
            self._gates.clear()

    def secret(self, spec: ModelSpec) -> Secret | None:
        if spec.secret == ENVIRONMENT_KEY:
            return Secret(ENVIRONMENT_KEY, environment(ENVIRONMENT_KEY))
        return self._vault.reveal(spec.secret, spec.base_url) if spec.secret else None

    async def call(self, spec: ModelSpec, prompt: Prompt, account: Account) -> Call:
        async with self._admitted(spec, prompt, account) as (server, secret):
            reply = await self._send(self.gate(spec), server, secret, prompt)
            return self.ledger.record(spec, prompt, reply, account)

    async def stream(
        self, spec: ModelSpec, prompt: Prompt, account: Account
    ) -> AsyncIterator[str | Call]:
        async with self._admitted(spec, prompt, account) as (server, secret):
            from sheaf.llm.providers import stream

            async for piece in stream(server, secret, prompt):
                if isinstance(piece, Reply):
                    call = self.ledger.record(spec, prompt, piece, account)
                else:
                    yield piece
        yield call

    @staticmethod
    async def _send(gate: Gate, server: ModelSpec, secret: Secret | None, prompt: Prompt) -> Reply:
        """Step down through the modes of structured output until the server accepts one."""
        from sheaf.llm.providers import send

        if prompt.schema is None:
            return await send(server, secret, prompt, "text")
        modes = (server.output,) if server.output else MODES[MODES.index(gate.mode or "schema") :]
        for mode in modes[:-1]:
            try:
                reply = await send(server, secret, prompt, mode)
                break
            except ModelError as error:
                if error.cause != "rejected":
                    raise
        else:
            mode = modes[-1]
            reply = await send(server, secret, prompt, mode)
        gate.mode = mode
        return reply

    @asynccontextmanager
    async def _admitted(
        self, spec: ModelSpec, prompt: Prompt, account: Account
    ) -> AsyncIterator[tuple[ModelSpec, Secret | None]]:
        async with self.gate(spec).call():
            with self._within_budget(account.run, *foreseen(spec, prompt)):
                yield await asyncio.to_thread(self._reach, spec)

    def _reach(self, spec: ModelSpec) -> tuple[ModelSpec, Secret | None]:
        """What is slow the first time, and must not hold up the other steps."""
        with _importing:
            import_module("sheaf.llm.providers")
            import_module(f"pydantic_ai.models.{_LIBRARIES.get(spec.provider, 'openai')}")
        try:
            if spec.provider == "local":
                from sheaf.llm.local import serve

                return serve(spec)
            return spec, self.secret(spec)
        except SheafError as error:
            unusable = ModelError.of(error.message)
            unusable.cause, unusable.wait = "unready", None
            raise unusable from None

    @contextmanager
    def _within_budget(self, run: str, tokens: int, cost: float) -> Iterator[None]:
        """Calls under way count too, so that several at once do not overshoot together."""
        budget = Catalog.load().budget
        this = (run, tokens, cost)
        with self._lock:
            if run and (budget.tokens is not None or budget.cost is not None):
                amounts = [(s.run, s.tokens, s.cost) for s in self.ledger.spending(run)]
                amounts += [each for each in self._under_way if each[0] == run] + [this]
                if budget.tokens is not None and sum(a[1] for a in amounts) > budget.tokens:
                    raise _spent(f"{budget.tokens} tokens", f"{budget.tokens} 个词元")
                if budget.cost is not None and sum(a[2] for a in amounts) > budget.cost:
                    raise _spent(f"{budget.cost:g}", f"{budget.cost:g}")
            self._under_way.append(this)
        try:
            yield
        finally:
            with self._lock:
                self._under_way.remove(this)


_importing = threading.Lock()  # Two threads that import one package can each see half of it.


def _spent(en: str, zh: str) -> BudgetSpentError:
    return BudgetSpentError(
        "model.budget",
        f"The run stopped at its budget of {en}. Raise it with `sheaf model budget`, then"
        " `sheaf resume`; nothing is paid for twice.",
        f"运行已达到预算（{zh}）并暂停。请用 `sheaf model budget` 提高预算，再用 `sheaf resume`"
        " 继续，不会重复付费。",
    )
