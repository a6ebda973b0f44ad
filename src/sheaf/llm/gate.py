"""One model's limits on rate and concurrency, and the breaker that spares a dead server."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy

from sheaf.llm.catalog import Mode, ModelSpec
from sheaf.llm.faults import Cause, ModelError

# From this many strikes in a row, the model is left alone for a second, doubling with each more.
STRIKES_TO_OPEN = 3
LONGEST_REST = 60.0
# A rest this short is a hiccup, and worth waiting out. After a longer one, rows go on unaided.
BRIEF_REST = 2.0
# A time-out wastes far more time than a refusal, and a bad key or name does not heal.
STRIKES: dict[Cause, int] = {
    "unreachable": 1,
    "server": 1,
    "protocol": 1,
    "timeout": 3,
    "key": 7,
    "quota": 7,
    "missing": 7,
}
# Runs have their own event loops and share a gate, so waiting for a place is a short poll.
POLL_SECONDS = 0.02


class Gate:
    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self.mode: Mode | None = spec.output  # The strongest that its server has accepted.
        self._lock = threading.Lock()
        self._inside = 0
        self._next_call = 0.0
        self._strikes = 0
        self._resting_until = 0.0
        self._last: ModelError | None = None

    @asynccontextmanager
    async def call(self) -> AsyncIterator[None]:
        """Wait for a place. While the model rests, raise the fault that made it rest."""
        while (wait := self._enter()) > 0:
            await asyncio.sleep(wait)
        try:
            yield
        except ModelError as error:
            self._strike(error)
            raise
        else:
            if self._strikes:
                self._strikes, self._resting_until = 0, 0.0
        finally:
            with self._lock:
                self._inside -= 1

    def _enter(self) -> float:
        with self._lock:
            now = time.monotonic()
            if self._last is not None and now < self._resting_until:
                error = copy(self._last)
                patient = error.cause == "busy" or self._rest <= BRIEF_REST
                error.wait = self._resting_until - now if patient else None
                raise error
            if self._inside >= self.spec.concurrency:
                return POLL_SECONDS
            if now < self._next_call:
                return self._next_call - now
            self._inside += 1
            self._next_call = now + (60 / self.spec.rate if self.spec.rate else 0)
            if self._strikes >= STRIKES_TO_OPEN:  # One trial call for each rest.
                self._resting_until = now + self._rest
            return 0

    @property
    def _rest(self) -> float:
        beyond = self._strikes - STRIKES_TO_OPEN
        return 0 if beyond < 0 else min(LONGEST_REST, 2.0 ** min(beyond, 10))

    def _strike(self, error: ModelError) -> None:
        with self._lock:
            if error.cause == "busy":
                rest = error.wait or 0
            elif error.cause in STRIKES:
                self._strikes += STRIKES[error.cause]
                rest = self._rest
            else:
                return
            self._last = error
            self._resting_until = time.monotonic() + rest
