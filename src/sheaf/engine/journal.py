"""Group commit: all that a run has written since the last turn of its loop, in one transaction."""

import asyncio
from collections.abc import Callable
from typing import Any

from sheaf.storage.database import Database

# In the order in which they are applied.
REPLACE_STEP = "UPDATE run_steps SET replaced = 1 WHERE id = ?"
ADD_STEP = (
    "INSERT INTO run_steps (run, item, part, node, subject, key, looked, state, attempt, after,"
    " edit, output, origin, started, seconds, tries, usage)"
    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
)
ADD_WAITING = "REPLACE INTO run_waiting VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
ADD_ROW = "REPLACE INTO run_rows VALUES (?, ?, ?, ?, ?, ?, ?)"
SET_ITEM = "UPDATE run_items SET state = ? WHERE run = ? AND item = ?"
_STATEMENTS = (REPLACE_STEP, ADD_STEP, ADD_WAITING, ADD_ROW, SET_ITEM)

LINGER_SECONDS = 0.05


class Journal:
    def __init__(self, database: Database, on_fault: Callable[[Exception], None]) -> None:
        self._database = database
        self._on_fault = on_fault
        self._rows: dict[str, list[tuple[Any, ...]]] = {sql: [] for sql in _STATEMENTS}
        self._waiters: list[asyncio.Future[None]] = []
        self._due = False
        self._lingering: asyncio.TimerHandle | None = None
        self._broken = False

    def write(self, statement: str, row: tuple[Any, ...], *, patient: bool = False) -> None:
        """A `patient` row waits a moment for others to share its commit."""
        self._rows[statement].append(row)
        if patient and not self._due:
            self._lingering = asyncio.get_running_loop().call_later(LINGER_SECONDS, self.flush)
        elif not patient and (self._lingering or not self._due):
            self._stop_lingering()
            asyncio.get_running_loop().call_soon(self.flush)
        self._due = True

    def _stop_lingering(self) -> None:
        if self._lingering is not None:
            self._lingering.cancel()
            self._lingering = None

    def committed(self) -> asyncio.Future[None]:
        """Done when all that has been written is on the disk."""
        waiter: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        if self._due or self._broken:
            self._waiters.append(waiter)
        else:
            waiter.set_result(None)
        return waiter

    def flush(self) -> None:
        if not self._due or self._broken:
            return
        self._due = False
        self._stop_lingering()
        try:
            with self._database.write() as connection:
                for statement, rows in self._rows.items():
                    if rows:
                        connection.executemany(statement, rows)
                        rows.clear()
        except Exception as error:
            self._broken = True  # Nothing may go on from a step that was not saved.
            self._on_fault(error)
            return
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
