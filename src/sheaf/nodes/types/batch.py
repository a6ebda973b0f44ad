"""The `batch` node."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, Self

from pydantic import field_validator, model_validator

from sheaf.engine.names import typed
from sheaf.engine.node import Contract, Node, NodeConfig, Result, Step, setting
from sheaf.errors import Message, SheafError
from sheaf.expressions.operations import number, text
from sheaf.expressions.rule import Rule
from sheaf.records.record import Fields, Record, Status
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value

_RANK_TITLES: Any = {"en": "Rank", "zh": "排名"}


class BatchConfig(NodeConfig):
    sort: list[str] = setting(
        "排序",
        "Fields to order by; -score is highest first.",
        "排序字段；-score 表示从高到低。",
        [],
    )
    rank: str | None = setting(
        "名次字段",
        "The field that gets the rank. Ties share one.",
        "写入名次的字段，并列同名次。",
        None,
    )
    totals: dict[str, str] = setting(
        "合计",
        "Each new field, and the field or rule to add up.",
        "各新字段及要合计的字段或规则。",
        {},
    )
    group: list[str] = setting(
        "分组", "Rank and add up within rows alike in these.", "按这些字段分组排名和合计。", []
    )
    running: bool = setting(
        "累计", "Give each row the total so far.", "每行给出截至该行的累计值。", False
    )
    lines: bool = setting(
        "按明细行",
        "Add up line items, and set the totals on them.",
        "合计明细行，并写到明细行上。",
        False,
    )

    @field_validator("sort", "group", mode="before")
    @classmethod
    def _one_or_several(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.sort or self.totals) or (self.rank and not self.sort):
            raise ValueError("give `sort`, which `rank` needs too, or `totals`")
        return self


class _Line(NamedTuple):
    group: tuple[str, ...]
    amounts: list[Any]


class _Row(NamedTuple):
    """All that is kept in memory of a record."""

    keys: list[Any]
    group: tuple[str, ...]
    lines: list[_Line]
    counts: bool


class Batch(Node[BatchConfig]):
    """Sort, rank and total all the items. Duplicates are neither ranked nor counted."""

    Config = BatchConfig
    rendered = ("totals",)
    label = Message("node.batch", "Sort, rank and total", "排序、排名与合计")

    def contract(self, upstream: Schema) -> Contract:
        config = self.config
        known = {column.name for column in (*upstream.columns, *upstream.items)}
        self._rules = [
            Rule(f"fields[{rule!r}]" if rule in known else rule) for rule in config.totals.values()
        ]
        self._sort = [name.removeprefix("-") for name in config.sort]
        totals = tuple(Column(name, Kind.NUMBER) for name in config.totals)
        titles = _RANK_TITLES if config.rank == "rank" else {}
        rank = (Column(config.rank, Kind.NUMBER, titles),) if config.rank else ()
        names = [*self._sort, *config.group, *(n for rule in self._rules for n in rule.references)]
        on_lines = {column.name for column in upstream.items} if config.lines else set()
        provides = (
            Schema(rank, (*upstream.items, *totals)) if config.lines else Schema(rank + totals)
        )
        return Contract(
            provides=provides,
            references=tuple(name for name in names if name not in on_lines),
            numbers=tuple(r.name for r in self._rules if r.name and r.name not in on_lines),
            mode="batch",
        )

    async def run_all(self, records: Sequence[Record], step: Step) -> Sequence[Result]:
        rows: dict[int, _Row] = {}
        results = [Result()] * len(records)
        for index, record in enumerate(records):
            try:
                rows[index] = self._row(record, step.names(record))
            except SheafError as error:
                results[index] = Result(verdict=Status.FAILED, reason=error.message)
        order = self._sorted(rows)
        ranks, totals = self._ranks(rows, order), self._totals(rows, order)
        for place, index in enumerate(order):
            fields: Fields = {}
            items = None
            if self.config.rank:
                fields[self.config.rank] = Value(ranks.get(index), Kind.NUMBER)
            if self.config.lines:
                items = tuple(
                    a | b for a, b in zip(records[index].items, totals[index], strict=True)
                )
            else:
                fields |= totals[index][0]
            results[index] = Result(fields, items, rank=place if self._sort else None)
        return results

    def _row(self, record: Record, names: Mapping[str, Any]) -> _Row:
        scopes = [names]
        if self.config.lines:
            wanted = (*self.config.group, *(n for rule in self._rules for n in rule.references))
            outer = {name: names.get(name) for name in wanted}
            scopes = [outer | typed(item) for item in record.items]
        lines = [_Line(self._group(s), [_amount(r, s) for r in self._rules]) for s in scopes]
        keys = [_sort_key(names.get(name)) for name in self._sort]
        return _Row(keys, self._group(names), lines, record.status is not Status.DUPLICATE)

    def _group(self, names: Mapping[str, Any]) -> tuple[str, ...]:
        return tuple(text(names.get(name)) for name in self.config.group)

    def _sorted(self, rows: Mapping[int, _Row]) -> list[int]:
        """Stable, with missing values last whichever the direction."""
        order = list(rows)
        for at, name in reversed(list(enumerate(self.config.sort))):
            present = [index for index in order if rows[index].keys[at] is not None]
            present.sort(key=lambda index: rows[index].keys[at], reverse=name.startswith("-"))
            order = present + [index for index in order if rows[index].keys[at] is None]
        return order

    def _ranks(self, rows: Mapping[int, _Row], order: list[int]) -> dict[int, int]:
        ranks: dict[int, int] = {}
        groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index in order if self.config.rank else ():
            row = rows[index]
            if row.counts and row.keys[0] is not None:
                ahead = groups[row.group]
                tied = bool(ahead) and rows[ahead[-1]].keys == row.keys
                ranks[index] = ranks[ahead[-1]] if tied else len(ahead) + 1
                ahead.append(index)
        return ranks

    def _totals(self, rows: Mapping[int, _Row], order: list[int]) -> dict[int, list[Fields]]:
        sums: dict[tuple[str, ...], list[Decimal]] = {}
        so_far: dict[int, list[list[Decimal]]] = defaultdict(list)
        for index in order:
            for group, amounts in rows[index].lines:
                total = sums.setdefault(group, [Decimal()] * len(amounts))
                if rows[index].counts:
                    total[:] = [a + (b or 0) for a, b in zip(total, amounts, strict=True)]
                # Without a copy, each row shares its group's list, and so ends with the whole sum.
                so_far[index].append(total.copy() if self.config.running else total)
        return {index: [self._fields(total) for total in so_far[index]] for index in order}

    def _fields(self, totals: list[Decimal]) -> Fields:
        values = (Value(text(total), Kind.NUMBER) for total in totals)
        return dict(zip(self.config.totals, values, strict=True))


def _amount(rule: Rule, names: Mapping[str, Any]) -> Any:
    value = rule.evaluate(names)
    try:
        return None if value in (None, "") else number(value)
    except TypeError as error:
        raise SheafError(
            "batch.not_a_number",
            f"`{rule.name or rule.text}` cannot be added up: {error}. Correct the value.",
            f"无法合计 `{rule.name or rule.text}`（{error}）。请更正该值。",
        ) from None


def _sort_key(value: Any) -> tuple[int, Any] | None:
    """Numbers by size, then all else as text, in which ISO dates fall in order."""
    if value in (None, ""):
        return None
    try:
        return 0, number(value)
    except TypeError:
        return 1, text(value).casefold()


NODE = Batch
