"""JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from sheaf.records.value import Data
from sheaf.tables.importing.grid import Grid, Raw, unreadable

MAX_DEPTH = 100
MAX_EXPONENT = 308

_BETWEEN = re.compile(r"(?:[\s,\ufeff]|(?:```|//|#).*)*+")


def read_jsonl(text: str, name: str, stem: str) -> Grid:
    names = list({key: None for row in objects(text, name) for key in row})

    def rows() -> Iterator[list[Raw]]:
        yield list(names)
        for row in objects(text, name):
            yield [_raw(row.get(key)) for key in names]

    return Grid(stem, rows, decimal=".", headed=True)


def objects(text: str, name: str) -> Iterator[dict[str, Data]]:
    """Sheaf's own result rows are opened up into their file and fields."""
    decoder = json.JSONDecoder(parse_float=_number, parse_constant=_constant)
    at = 0
    while (at := _skipped(text, at)) < len(text):
        start = at
        try:
            found, at = decoder.raw_decode(text, at)
            rows = found if isinstance(found, list) else [found]
            if not all(isinstance(row, dict) for row in rows):
                raise ValueError('expected an object such as {"name": "value"}')
            if text.count("[", start, at) + text.count("{", start, at) > MAX_DEPTH:
                _check_depth(found, MAX_DEPTH)
            if "\\ud" in text[start:at].lower():
                json.dumps(found, ensure_ascii=False).encode()  # Refuses half a surrogate pair.
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", 0) or text.count("\n", 0, start) + 1
            cause = getattr(error, "msg", error)
            raise unreadable(
                name,
                f"line {line} is not a JSON object ({cause}). Correct or remove that line.",
                f"第 {line} 行不是有效的 JSON 对象（{cause}）。请更正或删除该行。",
            ) from None
        yield from map(_opened, rows)


def _skipped(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _number(text: str) -> Data:
    """A float, unless that would change the number."""
    exact = Decimal(text)
    if abs(exact.adjusted()) > MAX_EXPONENT:
        raise ValueError(f"{text[:40]} is out of range")
    return float(text) if Decimal(repr(float(text))) == exact else format(exact, "f")


def _constant(text: str) -> None:
    if text != "NaN":  # Which pandas writes for an empty cell.
        raise ValueError(f"{text} is out of range")


def _check_depth(data: Data, room: int) -> None:
    if isinstance(data, list | dict):
        if room == 0:
            raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
        for part in data.values() if isinstance(data, dict) else data:
            _check_depth(part, room - 1)


def _opened(row: dict[str, Data]) -> dict[str, Data]:
    fields = row.get("fields")
    if not isinstance(fields, dict) or "file" not in row:
        return row
    ours = ("file", "part", "status", "reason") if row["file"] else ()
    return {key: row[key] for key in ours if key in row} | fields


def _raw(data: Data) -> Raw:
    return Decimal(repr(data)) if type(data) in (int, float) else data
