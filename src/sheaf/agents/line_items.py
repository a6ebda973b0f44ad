"""Ask a model for a document's line items, in parts, and never take a short list on trust."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from sheaf.agents.agent import Agent, Task
from sheaf.agents.claims import described, typed, value_schema
from sheaf.agents.passages import DATA_ONLY, Passages, fenced
from sheaf.agents.weighing import NOT_ON_PAGE, failed_checks, rechecked
from sheaf.errors import Message
from sheaf.fields.template import Template
from sheaf.llm.cascade import Reading
from sheaf.llm.faults import ModelError
from sheaf.llm.loose_json import UnreadableError
from sheaf.llm.prompt import Prompt, Turn, object_of
from sheaf.records.record import Fields, Record
from sheaf.records.value import Kind, Value

TOKENS_A_PART = 600  # The reply repeats the rows with their keys, and is about thrice as long.
MOST_PARTS = 40
FEWEST_ROWS = 4  # In a part that is split again.
WRAPPED_ROWS = 3  # How far from its first value the rest of an item may stand.

SYSTEM = (
    'Reply in JSON with every line item, in order, leaving out totals: {"items": [{"COLUMN":'
    f' "copied exactly"}}]}}. Give null for an empty cell. {DATA_ONLY}'
)
INCOMPLETE = Message(
    "model.items_unconfirmed",
    "A model read these line items, and no total shows that they are complete. Count them against"
    " the page.",
    "这些明细由模型读取，且没有合计可证明其完整。请对照原文清点。",
)


class ItemAsker:
    def __init__(self, agent: Agent, task: Task, passages: Passages, template: Template) -> None:
        self._agent = agent
        self._task = task
        self._passages = passages
        self._columns = [column for column in template.items if not column.helper]

    async def ask(self, record: Record) -> list[Fields]:
        passages = self._passages
        read = [
            i for item in record.items for v in item.values() for i in passages.cited(v.evidence)
        ]
        pages = {page.number: page for page in passages.document.pages}
        in_tables = [
            index
            for index, row in enumerate(passages.rows)
            if pages[row.page].blocks[row.block].table is not None
        ]
        known = read + in_tables
        if not known or (not read and sum(passages.tokens) <= 2 * TOKENS_A_PART):
            known = [0, len(passages.rows)]
        start, stop = max(min(known) - WRAPPED_ROWS, 0), max(known) + WRAPPED_ROWS + 1
        rows = range(len(passages.rows))[start:stop]
        parts = passages.in_parts(rows, TOKENS_A_PART)
        if len(parts) > MOST_PARTS:
            return []
        return [item for part in parts for item in await self._ask(part, rows[: WRAPPED_ROWS + 1])]

    async def _ask(self, rows: Sequence[int], headings: Sequence[int]) -> list[Fields]:
        lines = [fenced(self._passages.text(rows)), "Columns:", *map(described, self._columns)]
        if earlier := [index for index in headings if index < rows[0]]:
            how = "It began like this; take no items from here:"
            lines = [how, fenced(self._passages.text(earlier)), "It goes on:", *lines]
        item = object_of({column.name: value_schema(column) for column in self._columns})
        prompt = Prompt(
            f"{SYSTEM}\n{self._agent.instructions(self._task)}".strip(),
            (Turn("user", "\n".join(lines)),),
            object_of({"items": {"type": "array", "items": item}}),
        )
        try:
            answer = await self._agent.cascade.ask(
                prompt, lambda said: self._read(said["items"], rows), self._task.account
            )
        except ModelError as error:
            if error.cause not in ("too_long", "cut_off") or len(rows) <= FEWEST_ROWS:
                raise
            half = len(rows) // 2
            return await self._ask(rows[:half], headings) + await self._ask(rows[half:], headings)
        self._task.answered_by(answer.model, answer.complaints)
        return answer.value

    def _read(self, said: Any, rows: Sequence[int]) -> Reading[list[Fields]]:
        said = said or []
        if not isinstance(said, list) or not all(isinstance(item, dict) for item in said):
            raise UnreadableError('"items" must be a list of objects.')
        if len(said) > len(rows) * 20:
            raise UnreadableError("There are more items than the document has room for.")
        items, complaints, start = [], [], rows[0]
        for number, given in enumerate(said, 1):
            try:
                data = {
                    column.name: typed(column, given.get(column.name)) for column in self._columns
                }
            except ValueError as error:
                raise UnreadableError(f"Item {number}: {error}.") from None
            item, start = self._grounded(data, [index for index in rows if index >= start] or rows)
            complaints += [
                f"Item {number}: its row does not say {value.data}."
                for value in item.values()
                if value.flag is not None
            ]
            if any(value.data is not None for value in item.values()):
                items.append(item)
        return items, complaints

    def _grounded(self, data: dict[str, Any], rows: Sequence[int]) -> tuple[Fields, int]:
        """An item's values must stand together. Also gives the row where the next may start."""
        passages = self._passages
        places = {c.name: passages.places(rows, c.kind, data[c.name]) for c in self._columns}
        rows_of = [{passages.row_at(place) for place in found} for found in places.values()]
        home = max(rows, key=lambda index: sum(index in each for each in rows_of))
        item, used = {}, []
        for column in self._columns:
            near = sorted(
                (away, place in used, at)
                for at, place in enumerate(places[column.name])
                if (away := abs((passages.row_at(place) or 0) - home))
                <= (0 if column.kind is Kind.NUMBER else WRAPPED_ROWS)
            )
            value = Value(data[column.name], column.kind)
            if near:
                used.append(place := places[column.name][near[0][2]])
                value = replace(
                    value, evidence=place.text.evidence(place.start, place.end, "model")
                )
            elif value.data is not None:
                value = replace(value, flag=NOT_ON_PAGE)
            item[column.name] = value
        # A ruled form may hold all its items in one row of cells.
        several = passages.rows[home].stop - passages.rows[home].start >= 2 * len(self._columns)
        return item, home + (not several)


def with_items(record: Record, items: list[Fields], template: Template, helpers: Fields) -> Record:
    """The model's items replace the reader's if a total proves them, or if there are more."""
    if not items:
        return record
    offered = rechecked(replace(record, items=tuple(items)), template, helpers)
    # If one item too many fails a check, then one too few would have.
    padded = rechecked(replace(record, items=(*items, items[0])), template, helpers)
    if "items" not in offered.review and (
        "items" in padded.review or len(failed_checks(padded)) > len(failed_checks(offered))
    ):
        return offered
    if len(items) <= len(record.items):
        return record
    first = next(name for name, value in items[0].items() if value.data is not None)
    value = offered.items[0][first]
    doubted = offered.items[0] | {first: replace(value, flag=value.flag or INCOMPLETE)}
    return replace(offered, items=(doubted, *offered.items[1:]))
