"""The `write_table` node."""

import asyncio
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace
from pydantic import Field

from sheaf.engine.node import Contract, NodeConfig, Result, Step, Usage
from sheaf.errors import Language, Message
from sheaf.nodes.asking import Asker
from sheaf.nodes.base import WorkspaceNode
from sheaf.records.record import Record, Status
from sheaf.records.schema import Balance, Column, Schema
from sheaf.tables.catalog import MAX_NAME
from sheaf.tables.model import Table
from sheaf.tables.writing import Arrival

ASKED_AT_ONCE = 8


class BalanceConfig(NodeConfig):
    by: list[str] = Field(min_length=1, description="The columns that name an item.")
    of: str = Field(description="The line items' quantity.")
    direction: str = Field(description="The column that says whether it came in or went out.")
    plus: str = "in"
    minus: str = "out"
    title: dict[Language, str] = Field(default_factory=dict)


class WriteTableConfig(NodeConfig):
    table: str | None = Field(
        None, max_length=MAX_NAME, description="The table's name. By default, the run's table."
    )
    balance: BalanceConfig | None = Field(None, description="Also keep balances by item.")


class WriteTable(WorkspaceNode[WriteTableConfig]):
    """Write each item as a row, find duplicates, and keep people's corrections."""

    Config = WriteTableConfig
    label = Message("node.write_table", "Write table", "写入表格")

    def contract(self, upstream: Schema) -> Contract:
        self._asker = Asker(self.services)
        self._provides, requires = Schema(), []
        if rule := self.config.balance:
            kept = msgspec.convert(rule.model_dump(), Balance)
            self._provides = Schema(balance=kept)
            in_items = {column.name for column in upstream.items}
            named = (*rule.by, rule.of, rule.direction)
            requires = [Column(name) for name in named if name not in in_items]
        stopped = (Status.REVIEW, Status.SKIPPED, Status.FAILED)
        return Contract(
            tuple(requires), self._provides, reusable=False, mode="ordered", collects=stopped
        )

    async def run_all(self, records: Sequence[Record], step: Step) -> Sequence[Result]:
        tables, name = self.services.tables, self.config.table or step.table
        arrivals = [Arrival(*each) for each in zip(records, step.keys, step.origins, strict=True)]
        stored = tables.write(name, step.schema | self._provides, arrivals, step.run)
        results = [_difference(*pair) for pair in zip(records, stored, strict=True)]
        table = tables.catalog.get(name)
        if any(column.ask for column in table.columns):
            for start in range(0, len(records), ASKED_AT_ONCE):
                asked = (self._ask(table, r, step) for r in records[start : start + ASKED_AT_ONCE])
                for index, usage in enumerate(await asyncio.gather(*asked), start):
                    results[index] = replace(results[index], usage=usage)
        return results

    async def _ask(self, table: Table, record: Record, step: Step) -> Usage | None:
        """Fill the "ask" columns of a row that is new, or whose file has changed."""
        if record.source is None:
            return None
        answers = [
            await self._asker.answer(row, column, record.source, step)
            for row, column in self.services.tables.unanswered(table, record.source)
        ]
        used = [answer.usage for answer in answers if answer.usage]
        calls, tokens = sum(u.calls for u in used), sum(u.tokens for u in used)
        return Usage(calls, tokens, sum(u.cost for u in used)) if used else None


def _difference(record: Record, stored: Record) -> Result:
    if stored is record:
        return Result()
    return Result(
        fields={n: value for n, value in stored.fields.items() if value != record.fields.get(n)},
        items=None if stored.items == record.items else stored.items,
        verdict=stored.status if record.verdict else stored.verdict,
        reason=stored.reason,
    )


NODE = WriteTable
