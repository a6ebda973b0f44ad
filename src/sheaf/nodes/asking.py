"""Read more from a row's document: an "ask" column, or a document that was set aside."""

from datetime import date
from typing import TYPE_CHECKING

from sheaf.engine.node import Result, Step, StopRun
from sheaf.errors import SheafError
from sheaf.nodes.services import Services
from sheaf.records.record import Record, Source
from sheaf.records.value import Data, Kind, Value
from sheaf.tables.model import TableColumn

if TYPE_CHECKING:
    from sheaf.documents.model import Document
    from sheaf.fields.template import Template
    from sheaf.nodes.types.agent import AgentNode

_TYPES = {Kind.TEXT: "string", Kind.ANY: "string", Kind.CHOICE: "enum"}


def template_for(column: TableColumn) -> dict[str, Data]:
    field = {
        "name": column.name,
        "type": _TYPES.get(column.kind, column.kind.value),
        "desc": column.ask,
        "options": list(column.options),
    }
    return {"template_name": f"ask {column.name}"[:80], "fields": [field]}


class Asker:
    """The parser on a template of one field, so a connected model helps as it does in any job."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._parsers: dict[tuple[str, str | None, Kind], AgentNode] = {}

    async def answer(self, row: int, column: TableColumn, source: Source, step: Step) -> Result:
        try:
            result = await self._parser(column).run(Record(source=source), step)
        except StopRun:
            raise
        except SheafError as error:
            result = Result({column.name: Value(None, column.kind, flag=error.message)})
        read = (
            part.get(column.name) for part in (result.fields, *(p.fields for p in result.parts))
        )
        stated = (value for value in read if value and (value.data is not None or value.flag))
        fields = {column.name: next(stated, Value(None, column.kind))}
        self._services.tables.fill(row, fields, step.run, step.key)
        return Result(fields, usage=result.usage, trace=result.trace)

    def _parser(self, column: TableColumn) -> "AgentNode":
        from sheaf.agents.spec import AgentSpec
        from sheaf.nodes.types.agent import AgentNode
        from sheaf.records.schema import Schema

        key = column.name, column.ask, column.kind
        if key not in self._parsers:
            spec = {"agent": "parser", "template": template_for(column), "ask": "empty"}
            self._parsers[key] = AgentNode(AgentSpec.model_validate(spec), self._services)
            self._parsers[key].contract(Schema())
        return self._parsers[key]


def read_anyway(document: "Document", template: "Template") -> Record:
    from sheaf.fields.checks import apply_checks
    from sheaf.fields.reader.read import read_fields

    read = read_fields(document, template, today=date.today(), set_aside=False)
    return apply_checks(read, template)
