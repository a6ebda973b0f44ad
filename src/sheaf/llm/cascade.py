"""Ask the cheap model first, and move on when it fails or its answer does."""

import asyncio
import random
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from msgspec.structs import replace

from sheaf.llm.calls import Caller, foreseen
from sheaf.llm.catalog import ModelSpec
from sheaf.llm.faults import ModelError, fault
from sheaf.llm.ledger import Account, Call
from sheaf.llm.loose_json import CutOffError, UnreadableError, find_object, without_thoughts
from sheaf.llm.prompt import Prompt, Reply, Turn

T = TypeVar("T")

ROUNDS = 4  # Through the models whose fault may pass.
BUSY_ROUNDS = 8  # A server that asks for a pause is alive, and worth more patience.
FIRST_PAUSE = 0.25  # Seconds, doubled in each round.
LONGEST_PAUSE = 65.0  # Just over the minute by which providers count.
# No server's window is shorter than this, so a shorter prompt was not truncated.
SHORTEST_WINDOW = 500
# Tokenisers differ from our estimate, but not by half. A count far below any real window is a
# server's placeholder, and says nothing.
TRUNCATED_SHARE, PLACEHOLDER_TOKENS = 0.45, 200
MAX_ECHO_CHARACTERS = 4000  # Of a bad reply, when it is sent back with the complaint.

Reading = tuple[T, Sequence[str]]
"""What a reply gave, and complaints to send back. If it gave nothing, `UnreadableError`."""


@dataclass(frozen=True)
class Answer(Generic[T]):
    """`complaints` are those that no model could meet."""

    value: T
    model: str
    complaints: Sequence[str] = ()


class Cascade:
    """False when it has no model. `repairs` is how often one model is sent its complaints."""

    def __init__(self, specs: Sequence[ModelSpec], caller: Caller, repairs: int = 1) -> None:
        self.specs = specs
        self._caller = caller
        self._repairs = repairs

    def __bool__(self) -> bool:
        return bool(self.specs)

    @property
    def identity(self) -> str:
        return "; ".join(spec.identity for spec in self.specs)

    @property
    def window(self) -> int:
        return min(spec.context for spec in self.specs)

    @property
    def sees(self) -> bool:
        return any(spec.vision for spec in self.specs)

    async def ask(
        self, prompt: Prompt, read: Callable[[dict[str, Any]], Reading[T]], account: Account
    ) -> Answer[T]:
        """For an object of `prompt.schema`. Raises `ModelError` if no model gave one."""
        keys = list((prompt.schema or {})["properties"])
        return await self._converse(prompt, lambda text: read(find_object(text, keys)), account)

    async def write(
        self, prompt: Prompt, read: Callable[[str], Reading[T]], account: Account
    ) -> Answer[T]:
        return await self._converse(prompt, lambda text: read(without_thoughts(text)), account)

    async def chat(self, prompt: Prompt, account: Account) -> AsyncIterator[str | Call]:
        """Text as it comes, then the whole call. Once text is shown, there is no moving on."""
        waiting, begun = list(self.specs), False
        for round_ in range(BUSY_ROUNDS):
            errors = []
            for spec in waiting:
                try:
                    async for piece in self._caller.stream(spec, _for(spec, prompt), account):
                        begun = True
                        yield piece
                    return
                except ModelError as error:
                    if begun:
                        raise
                    errors.append((spec, error))
            if not (waiting := await _after_pause(errors, round_)):
                break
        raise errors[-1][1]

    async def _converse(
        self, prompt: Prompt, read: Callable[[str], Reading[T]], account: Account
    ) -> Answer[T]:
        ledger, first_call = self._caller.ledger, len(account.call_ids)
        # A model that has answered this before costs nothing, so it goes first.
        waiting = sorted(self.specs, key=lambda s: not ledger.replay(s, _for(s, prompt), account))
        answers: list[Answer[T]] = []
        faults: list[ModelError] = []
        for round_ in range(BUSY_ROUNDS):
            errors = []
            for spec in waiting:
                try:
                    await self._with_repairs(spec, _for(spec, prompt), read, account, answers)
                except ModelError as error:
                    errors.append((spec, error))
                    faults.append(error)
                if answers and not answers[-1].complaints:
                    return answers[-1]
            if not (waiting := await _after_pause(errors, round_)):
                break
        if answers:
            return min(reversed(answers), key=lambda answer: len(answer.complaints))
        # Whoever asked can cure these two by asking in parts, and the next run will do the same.
        if divisible := [error for error in faults if error.cause in ("too_long", "cut_off")]:
            divisible[0].calls = tuple(account.call_ids[first_call:])
            raise divisible[0]
        ledger.spoil(account.call_ids[first_call:])
        raise faults[-1]

    async def _with_repairs(
        self,
        spec: ModelSpec,
        prompt: Prompt,
        read: Callable[[str], Reading[T]],
        account: Account,
        answers: list[Answer[T]],
    ) -> None:
        """Adds each readable answer to `answers`, so that a later fault does not lose it."""
        for repairs_left in range(self._repairs, -1, -1):
            call = self._caller.ledger.replay(spec, prompt, account)
            call = call or await self._caller.call(spec, prompt, account)
            account.call_ids.append(call.id)
            if _truncated(prompt, call.reply):
                raise fault("too_long", spec.name, f"{call.reply.input_tokens} tokens")
            if call.reply.cut_off:
                raise fault("cut_off", spec.name)
            try:
                value, complaints = await asyncio.to_thread(read, call.reply.turn.text)
                answers.append(Answer(value, spec.name, complaints))
            except UnreadableError as error:
                if not repairs_left:
                    cut_off = isinstance(error, CutOffError)
                    raise fault("cut_off" if cut_off else "invalid", spec.name) from None
                complaints = [str(error)]
            if not complaints:
                return
            prompt = _sent_back(prompt, call.reply, complaints)


class Rehearsal(Cascade):
    """Sends nothing. It notes each question's tokens and cost, and then fails it."""

    calls: list[tuple[int, float]]

    @classmethod
    def of(cls, cascade: Cascade) -> Self:
        rehearsal = cls(cascade.specs, cascade._caller)
        rehearsal.calls = []
        return rehearsal

    async def _converse(
        self, prompt: Prompt, read: Callable[[str], Reading[T]], account: Account
    ) -> Answer[T]:
        if not any(self._caller.ledger.replay(s, _for(s, prompt), account) for s in self.specs):
            self.calls.append(foreseen(self.specs[0], _for(self.specs[0], prompt)))
        raise fault("unreachable", self.specs[0].name)


def _for(spec: ModelSpec, prompt: Prompt) -> Prompt:
    if spec.vision:
        return prompt
    return replace(prompt, turns=tuple(replace(turn, images=()) for turn in prompt.turns))


def _truncated(prompt: Prompt, reply: Reply) -> bool:
    sent = prompt.text_tokens
    return (
        sent > SHORTEST_WINDOW and PLACEHOLDER_TOKENS < reply.input_tokens < sent * TRUNCATED_SHARE
    )


def _sent_back(prompt: Prompt, reply: Reply, complaints: Sequence[str]) -> Prompt:
    form = "the whole JSON object" if prompt.schema else "the whole text"
    listed = "\n".join(f"- {complaint}" for complaint in complaints)
    said = Turn("assistant", reply.turn.text[:MAX_ECHO_CHARACTERS])
    complaint = Turn("user", f"That cannot be used:\n{listed}\nReply again with {form}, corrected.")
    return replace(prompt, turns=(*prompt.turns, said, complaint))


async def _after_pause(
    errors: Sequence[tuple[ModelSpec, ModelError]], round_: int
) -> list[ModelSpec]:
    """Back off, and give the models that are worth another try."""
    waits = [
        (spec, error.wait)
        for spec, error in errors
        if error.wait is not None
        and error.wait <= LONGEST_PAUSE
        and round_ + 1 < {"busy": BUSY_ROUNDS, "timeout": 2}.get(error.cause, ROUNDS)
    ]
    if waits:
        back_off = FIRST_PAUSE * 2**round_ * random.uniform(1, 1.5)
        await asyncio.sleep(max(back_off, min(wait for _, wait in waits)))
    return [spec for spec, _ in waits]
