from itertools import count

import pytest

from sheaf.errors import Message
from sheaf.records.record import Record, Source
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Alternative, Box, Evidence, Kind, Value
from sheaf.tables.writing import Arrival

SCHEMA = Schema(
    columns=(
        Column("number", Kind.IDENTIFIER, {"en": "Number", "zh": "号码"}),
        Column("seller", Kind.TEXT),
        Column("day", Kind.DATE),
        Column("total", Kind.NUMBER, {"en": "Total", "zh": "合计"}, currency="currency"),
        Column("currency", Kind.CHOICE),
        Column("original", Kind.IDENTIFIER),
    ),
    items=(Column("what", Kind.TEXT), Column("amount", Kind.NUMBER, currency="currency")),
    key=("number", "seller"),
    same=("day", "total"),
    links={"original": "number"},
    template="bills",
)
DOUBT = Message("read.unsure", "It is smudged.", "字迹模糊。")


class Books:
    """Writes invoices to the table "bills", as a run would."""

    schema = SCHEMA

    def __init__(self, workspace):
        self.workspace = workspace
        self.runs = count(1)

    def bill(self, file, content=None, pages=None, doubt=(), items=(), **data):
        usual = {"number": f"{file:08}", "seller": "Acme", "day": "2026-03-04", "total": "10.00"}
        data = usual | {"currency": "CNY"} | data
        fields = {c.name: self._value(c, data.get(c.name), doubt) for c in SCHEMA.columns}
        lines = tuple(
            {c.name: self._value(c, d, doubt) for c, d in zip(SCHEMA.items, line, strict=True)}
            for line in items
        )
        return Record(
            fields, lines, Source(f"{file}.pdf", file, content or f"c{file}", None, pages)
        )

    def _value(self, column, data, doubt):
        evidence = Evidence(data, "reader", 1, Box(1, 2, 3, 4)) if data else None
        if column.name in doubt:
            return Value(data, column.kind, evidence, DOUBT, alternatives=(Alternative("77"),))
        return Value(data, column.kind, evidence)

    def write(self, *records):
        run = str(next(self.runs))
        arrivals = [Arrival(record, f"{run}/{index}") for index, record in enumerate(records)]
        return self.workspace.services.tables.write("bills", SCHEMA, arrivals, run)

    def rows(self, table="bills", **options):
        return self.workspace.tables.page(table, **options).rows

    def ids(self, table="bills"):
        return [row.id for row in self.rows(table)]

    def statuses(self):
        return [row.status for row in self.rows()]

    def column(self, name, table="bills", **options):
        return [row.cells[name].data for row in self.rows(table, **options)]


@pytest.fixture
def books(workspace):
    return Books(workspace)


@pytest.fixture
def tables(workspace):
    return workspace.tables
