"""What rules and text templates can name, and how their results become values again."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import Any

from sheaf.errors import SheafError
from sheaf.expressions.operations import LARGEST_DIGITS
from sheaf.records.record import Fields, Record
from sheaf.records.value import Data, Kind, Value

BUILT_IN = ("items", "file", "status", "today")
DEEPEST_VALUE = 64
LARGEST_VALUE = 32 << 20
ENTRY_SIZE = 32  # About what the smallest entry of a list takes in memory.


def typed(fields: Fields) -> dict[str, Any]:
    return {name: value.typed for name, value in fields.items()}


class Lookup(Mapping[str, Any]):
    """A mapping that tells `note` each name asked of it, present or not."""

    def __init__(self, entries: Mapping[str, Any], note: Callable[[str], None]) -> None:
        self._entries = entries
        self._note = note

    def __getitem__(self, name: str) -> Any:
        self._note(name)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


class Names(Mapping[str, Any]):
    """The record's fields, then the variables, then `BUILT_IN`. Converts only what is asked for."""

    __slots__ = ("_outside", "_record")

    def __init__(self, record: Record, outside: "Outside") -> None:
        self._record = record
        self._outside = outside

    def __getitem__(self, name: str) -> Any:
        record, outside = self._record, self._outside
        if (value := record.fields.get(name)) is not None:
            return value.typed
        if name in (variables := outside.variables):
            return variables[name]
        match name:
            case "items":
                return [typed(item) for item in record.items]
            case "file":
                outside.note(FILE)
                return record.source.file if record.source else None
            case "status":
                return record.status.value
            case "today":
                return outside.today
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._record.fields, *self._outside.variables, *BUILT_IN]))

    def __len__(self) -> int:
        return sum(1 for _ in self)


# Names in `Outside.looked` that no variable can have.
FILE = " file"
TODAY = " today"


class Outside:
    """What a step can see beyond its input. It depends on just what it has looked at."""

    __slots__ = ("_today", "_variables", "looked")

    def __init__(self, variables: Mapping[str, Data], today: date) -> None:
        self._variables = variables
        self._today = today
        self.looked: set[str] = set()

    def note(self, name: str) -> None:
        self.looked.add(name)

    @property
    def variables(self) -> Mapping[str, Data]:
        return Lookup(self._variables, self.note)

    @property
    def today(self) -> date:
        self.looked.add(TODAY)
        return self._today

    def names(self, record: Record) -> Mapping[str, Any]:
        return Names(record, self)


def as_value(result: Any) -> Value:
    if type(result) is str:
        return Value(result)
    kind = Kind.ANY
    if isinstance(result, Decimal):
        kind = Kind.NUMBER
    elif type(result) is date:
        kind = Kind.DATE
    return Value(_Copier().data(result, 0), kind)


class _Copier:
    """Counts as it goes: a list that holds itself twice, forty times over, is tiny until copied."""

    def __init__(self) -> None:
        self._room = LARGEST_VALUE

    def data(self, result: Any, depth: int) -> Data:
        self._room -= ENTRY_SIZE + (len(result) if isinstance(result, str) else 0)
        if self._room < 0 or depth > DEEPEST_VALUE:
            raise SheafError(
                "value.too_large",
                f"A field's value is over {LARGEST_VALUE >> 20} MB, or nested over"
                f" {DEEPEST_VALUE} deep. Keep only the part that you need.",
                f"字段值超过 {LARGEST_VALUE >> 20} MB 或嵌套超过 {DEEPEST_VALUE} 层。请精简。",
            )
        match result:
            case str() | int() | None:
                return result
            case float() if isfinite(result):
                return result
            case Decimal() if result.is_finite() and abs(result.adjusted()) <= LARGEST_DIGITS:
                return format(result, "f")
            case date():
                return result.isoformat()
            case list() | tuple():
                return [self.data(entry, depth + 1) for entry in result]
            case dict():
                return {str(key): self.data(entry, depth + 1) for key, entry in result.items()}
        shown = result if isinstance(result, float | Decimal) else type(result).__name__
        raise SheafError(
            "value.unstorable",
            f"A field cannot hold this {shown}. Give text, a number, a date, a list or an object.",
            f"字段无法保存 {shown}。请使用文本、数字、日期、列表或对象。",
        )
