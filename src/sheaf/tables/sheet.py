"""A sheet: a table on its way to or from a file, with nothing of the workspace in it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from sheaf.errors import Message
from sheaf.records.schema import Column
from sheaf.records.value import Data, Kind

PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
LIST_SEPARATOR = "; "


class Merge(NamedTuple):
    """A rectangle of cells, counted from 0."""

    row: int
    col: int
    rowspan: int
    colspan: int


class Flagged(Struct, frozen=True):
    """A cell in doubt: coloured, with the reason, where the format can show it."""

    data: Data
    reason: Message


Entry: TypeAlias = Data | Flagged
Line: TypeAlias = Sequence[Entry]


class Sheet(Struct, frozen=True):
    """`merges` count rows from the top of `head`. `rows` is read once."""

    name: str
    columns: Sequence[Column]
    rows: Iterable[Line]
    headings: Sequence[str] = ()  # One for each column; none if the sheet has no header.
    merges: Sequence[Merge] = ()
    banner: Sequence[Sequence[str]] = ()  # Titles and a header of several rows, as they were read.

    @property
    def head(self) -> Sequence[Sequence[str]]:
        return self.banner or ([self.headings] if self.headings else [])


def data_of(entry: Entry) -> Data:
    return entry.data if isinstance(entry, Flagged) else entry


def text_of(entry: Entry) -> str:
    if isinstance(entry, str):
        return entry
    data = data_of(entry)
    if data is None:
        return ""
    if isinstance(data, bool):
        return "TRUE" if data else "FALSE"
    if isinstance(data, float):
        return format(Decimal(repr(data)), "f")
    if isinstance(data, list) and not any(isinstance(part, list | dict) for part in data):
        return LIST_SEPARATOR.join(map(text_of, data))
    if isinstance(data, list | dict):
        return json.dumps(data, ensure_ascii=False)
    return str(data)


def distinct(names: Iterable[str], limit: int | None = None) -> list[str]:
    """Number the repeats, whatever their case, keeping each name within `limit` characters."""
    taken: dict[str, str] = {}
    counts: dict[str, int] = {}
    for name in names:
        candidate = name[:limit]
        while candidate.casefold() in taken:
            counts[name] = counts.get(name, 1) + 1
            suffix = f" ({counts[name]})"
            candidate = name[: limit and limit - len(suffix)] + suffix
        taken[candidate.casefold()] = candidate
    return list(taken.values())


def flattened(sheet: Sheet) -> Iterator[Line]:
    """The body, with a merged value repeated in the empty cells that it covers.

    A number is not repeated, so that its column's sum stays right.
    """
    if not sheet.merges:
        yield from sheet.rows
        return
    waiting = sorted(sheet.merges, reverse=True)
    active: list[tuple[Merge, Entry]] = []
    head = len(sheet.head)
    lines: Iterable[Line] = chain(sheet.head, sheet.rows)
    for index, line in enumerate(lines):
        active = [pair for pair in active if index < pair[0].row + pair[0].rowspan]
        while waiting and waiting[-1].row == index:
            merge = waiting.pop()
            active.append((merge, line[merge.col]))
        filled = list(line)
        for merge, entry in active:
            for col in range(merge.col, merge.col + merge.colspan):
                if filled[col] in (None, "") and sheet.columns[col].kind is not Kind.NUMBER:
                    filled[col] = entry
        if index >= head:
            yield filled
