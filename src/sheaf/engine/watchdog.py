"""Stops a loop that is going nowhere, or that has spent its budget."""

from hashlib import sha256

import msgspec

from sheaf.errors import SheafError
from sheaf.records.record import Record


class Watchdog:
    def __init__(self, loop: str, *, turns: int, seconds: float, tokens: int | None) -> None:
        self._loop = loop
        self._most_turns = turns
        self._seconds = seconds
        self._most_tokens = tokens
        self._tokens = 0
        self._states: dict[bytes, int] = {}

    def begin(self, turn: int) -> None:
        if turn > self._most_turns:
            raise self._stop(
                "steps",
                f"it needs more than its budget of {self._most_turns} turns. Raise its `max`",
                f"超过了 {self._most_turns} 轮的上限。请调高 `max`",
            )
        if self._most_tokens is not None and self._tokens > self._most_tokens:
            raise self._stop(
                "tokens",
                f"it used {self._tokens} tokens, past its budget of {self._most_tokens}."
                " Raise its `tokens`",
                f"已用 {self._tokens} 个 token，超过预算 {self._most_tokens}。请调高 `tokens`",
            )

    def spend(self, tokens: int) -> None:
        self._tokens += tokens

    def see(self, turn: int, record: Record) -> None:
        """A state that comes round again will do so for ever, whatever the period."""
        state = [
            {name: v.data for name, v in row.items()} for row in (record.fields, *record.items)
        ]
        digest = sha256(msgspec.json.encode(state, order="sorted")).digest()
        first = self._states.setdefault(digest, turn)
        if turn - first == 1:
            raise self._stop(
                "repeats",
                f"it repeats the same state, as turn {turn} changed nothing."
                " Make its body change what `until` tests",
                f"第 {turn} 轮没有任何变化，状态在重复。请让循环体改变 `until` 所判断的内容",
            )
        if turn != first:
            raise self._stop(
                "oscillates",
                f"it oscillates, repeating a cycle of {turn - first} states by turn {turn}."
                " Change its body or its `until`",
                f"到第 {turn} 轮时在 {turn - first} 个状态间来回振荡。请修改循环体或 `until`",
            )

    def out_of_time(self) -> SheafError:
        return self._stop(
            "time",
            f"it passed its time budget of {self._seconds:g} seconds. Raise its `seconds`",
            f"超过了 {self._seconds:g} 秒的时间预算。请调高 `seconds`",
        )

    def _stop(self, cause: str, en: str, zh: str) -> SheafError:
        return SheafError(
            f"watchdog.{cause}",
            f"The watchdog stopped the loop '{self._loop}': {en}.",
            f"看门狗已停止循环“{self._loop}”：{zh}。",
        )
