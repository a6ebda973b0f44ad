"""A step outside any run, for an agent that works alone."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

from sheaf.engine.names import Outside
from sheaf.engine.node import Result
from sheaf.records.record import Record
from sheaf.records.schema import Schema
from sheaf.records.value import Data

T = TypeVar("T")


class Alone(Outside):
    def __init__(
        self,
        run: str,
        schema: Schema,
        variables: Mapping[str, Data],
        compute: Callable[..., Awaitable[Any]],
    ) -> None:
        super().__init__(variables, date.today())
        self.run = run
        self.schema = schema
        self.key = os.urandom(16).hex()
        self.keys: Sequence[str] = [self.key]
        self.origins = self.keys
        self.table = ""
        self.allowed_hosts: frozenset[str] = frozenset()
        self._compute = compute

    async def compute(self, function: Callable[..., T], *args: Any) -> T:
        result: T = await self._compute(function, *args)
        return result

    def progress(self, page: int, pages: int) -> None:
        """Nobody is watching."""


def after(record: Record, result: Result) -> list[Record]:
    """The record as a step leaves it, or the documents that it turned out to hold."""
    if result.parts:
        return list(result.parts)
    return [
        Record(
            record.fields | result.fields,
            record.items if result.items is None else result.items,
            record.source,
            result.verdict or record.verdict,
            result.reason or record.reason,
        )
    ]
