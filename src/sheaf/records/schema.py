"""What the records at some point of a workflow hold: their columns, and how twins are known."""

from msgspec import Struct

from sheaf.errors import Language
from sheaf.records.value import Kind


class Column(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: Kind = Kind.ANY
    titles: dict[Language, str] = {}
    options: tuple[str, ...] = ()
    currency: str | None = None  # For money: the column that holds its currency.

    def title(self, language: Language) -> str:
        return self.titles.get(language, self.name)


class Balance(Struct, frozen=True):
    """Line items summed by `by`: `of` counts in where the row's `direction` is `plus`."""

    by: tuple[str, ...]
    of: str
    direction: str
    plus: str = "in"
    minus: str = "out"
    title: dict[Language, str] = {}


class Schema(Struct, frozen=True, omit_defaults=True):
    """Two rows with one `key` are duplicates if they agree on `same`, and else need review."""

    columns: tuple[Column, ...] = ()
    items: tuple[Column, ...] = ()
    key: tuple[str, ...] = ()
    same: tuple[str, ...] = ()
    links: dict[str, str] = {}  # A column whose value names another row, by that row's column.
    template: str | None = None  # The stored template that a correction should teach.
    balance: Balance | None = None

    def __or__(self, later: "Schema") -> "Schema":
        columns = {column.name: column for column in (*self.columns, *later.columns)}
        return Schema(
            columns=tuple(columns.values()),
            items=later.items or self.items,
            key=later.key or self.key,
            same=later.same or self.same,
            links=self.links | later.links,
            template=later.template or self.template,
            balance=later.balance or self.balance,
        )
