"""The `write_table` node."""

from collections.abc import Sequence

from pydantic import Field

from sheaf.engine.node import Contract, NodeConfig, Result, Step
from sheaf.errors import Message
from sheaf.nodes.base import WorkspaceNode
from sheaf.records.record import Record, Status
from sheaf.records.schema import Schema
from sheaf.tables.catalog import MAX_NAME
from sheaf.tables.writing import Arrival


class WriteTableConfig(NodeConfig):
    table: str | None = Field(
        None, max_length=MAX_NAME, description="The table's name. By default, the run's table."
    )


class WriteTable(WorkspaceNode[WriteTableConfig]):
    """Write each item as a row, find duplicates, and keep people's corrections."""

    Config = WriteTableConfig
    label = Message("node.write_table", "Write table", "写入表格")

    def contract(self, upstream: Schema) -> Contract:
        stopped = (Status.REVIEW, Status.SKIPPED, Status.FAILED)
        return Contract(reusable=False, mode="ordered", collects=stopped)

    async def run_all(self, records: Sequence[Record], step: Step) -> Sequence[Result]:
        arrivals = [Arrival(*pair) for pair in zip(records, step.keys, strict=True)]
        name = self.config.table or step.table
        stored = self.services.tables.write(name, step.schema, arrivals, step.run)
        return [_difference(*pair) for pair in zip(records, stored, strict=True)]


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
