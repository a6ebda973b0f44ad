"""The `ask_column` node."""

from pydantic import Field

from sheaf.engine.node import Contract, NodeConfig, Result, Step
from sheaf.errors import Message, SheafError
from sheaf.nodes.asking import Asker
from sheaf.nodes.base import WorkspaceNode
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema


class AskColumnConfig(NodeConfig):
    table: int | str = Field(description="The table's name or id.")
    column: int | str = Field(description='The name or id of its "ask" column.')


class AskColumn(WorkspaceNode[AskColumnConfig]):
    """Fill a table's "ask" column from each item's document."""

    Config = AskColumnConfig
    label = Message("node.ask_column", "Fill a column", "填充提问列")

    def contract(self, upstream: Schema) -> Contract:
        try:
            self._table = table = self.services.tables.catalog.get(self.config.table)
            named = (c for c in table.columns if c.id == self.config.column)
            self._column = column = next(named, None) or table.column(str(self.config.column))
        except SheafError as error:
            return Contract(problems=(error.message,))
        if not column.ask:
            en = f'{column.name} is not an "ask" column. Add one with `sheaf table ask`.'
            zh = f"“{column.name}”不是提问列。可用 `sheaf table ask` 添加。"
            return Contract(problems=(Message("column.not_asked", en, zh),))
        self._asker = Asker(self.services)
        provides = Schema((Column(column.name, column.kind, column.titles),))
        return Contract(provides=provides, reusable=False, documents=True)

    async def run(self, record: Record, step: Step) -> Result:
        source = record.source
        if source is None or not (row := self.services.tables.row_of(self._table, source)):
            return Result()
        return await self._asker.answer(row.id, self._column, source, step)


NODE = AskColumn
