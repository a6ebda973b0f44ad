"""Balances by item: what came in, what went out, and what is left."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

from msgspec import Struct

from sheaf.errors import Message
from sheaf.records.record import Record
from sheaf.records.schema import Balance, Column
from sheaf.records.value import Data, Kind, Value
from sheaf.tables.collation import sort_key
from sheaf.tables.sheet import PLAIN_NUMBER, text_of
from sheaf.tables.twins import canonical

TITLE = Message("sheet.balances", "Balances", "结存")
_FIGURES = (
    Column("@in", Kind.NUMBER, {"en": "In", "zh": "入库"}),
    Column("@out", Kind.NUMBER, {"en": "Out", "zh": "出库"}),
    Column("@balance", Kind.NUMBER, {"en": "Balance", "zh": "结存"}),
)
_INCOMPLETE = Message(
    "balance.incomplete",
    "A line of this item has no quantity or direction, so it is left out. Complete it.",
    "该物料有明细缺少数量或出入库方向，未计入。请补全。",
)
_IN_DOUBT = Message(
    "balance.in_doubt", "It includes a line that still needs review.", "其中有明细尚待核对。"
)


class Balances(Struct, frozen=True):
    columns: list[Column]
    rows: list[dict[str, Value]]


class _Account(Struct):
    names: list[Data]
    came: Decimal = Decimal(0)
    went: Decimal = Decimal(0)
    flag: Message | None = None


def balances(records: Iterable[Record], rule: Balance, columns: Sequence[Column]) -> Balances:
    """`records` are those that count; `columns` give the headings of `rule.by`."""
    known = {column.name: column for column in columns}
    by = [known.get(name, Column(name)) for name in rule.by]
    accounts: dict[tuple[str, ...], _Account] = {}
    for record in records:
        for item in record.items:
            fields = record.fields | item
            direction, quantity, *names = (
                fields.get(name, Value(None)) for name in (rule.direction, rule.of, *rule.by)
            )
            key = tuple(canonical(value.data, Kind.IDENTIFIER) for value in names)
            account = accounts.setdefault(key, _Account([value.data for value in names]))
            amount = text_of(quantity.data)
            if not PLAIN_NUMBER.fullmatch(amount) or direction.data not in (rule.plus, rule.minus):
                account.flag = _INCOMPLETE
                continue
            account.came += Decimal(amount) if direction.data == rule.plus else 0
            account.went += Decimal(amount) if direction.data == rule.minus else 0
            if any(value.flag for value in (direction, quantity, *names)):
                account.flag = account.flag or _IN_DOUBT
    order = sorted(accounts, key=lambda key: [sort_key(part) or "" for part in key])
    return Balances([*by, *_FIGURES], [_row(by, accounts[key]) for key in order])


def _row(by: Sequence[Column], account: _Account) -> dict[str, Value]:
    row = {c.name: Value(name, c.kind) for c, name in zip(by, account.names, strict=True)}
    figures = (account.came, account.went, account.came - account.went)
    for column, figure, flag in zip(_FIGURES, figures, (None, None, account.flag), strict=True):
        row[column.name] = Value(format(figure, "f"), Kind.NUMBER, flag=flag)
    return row
