"""A file's cells as they stand, before a header or a column's kind is known."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, TypeAlias

from msgspec import Struct

from sheaf.errors import SheafError
from sheaf.records.schema import Column
from sheaf.tables.sheet import Entry, Merge

MAX_FILE_BYTES = 1 << 30
MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000

Raw: TypeAlias = Entry | Decimal | date


class Grid(Struct, frozen=True):
    name: str
    rows: Callable[[], Iterable[Sequence[Raw]]]  # Read twice: to learn the kinds, then to convert.
    merges: Sequence[Merge] = ()
    decimal: Literal[".", ","] | None = None  # What the format suggests, if no number proves it.
    headed: bool = False  # The format marks its first row as the header.
    ragged: bool = False  # A row longer than the header means a stray separator.
    legend: Mapping[str, Column] | None = None  # In our own export: the field under each heading.


def unreadable(name: str, en: str, zh: str) -> SheafError:
    return SheafError("import.unreadable", f"Cannot read {name}: {en}", f"无法读取 {name}：{zh}")


def too_large(name: str) -> SheafError:
    return SheafError(
        "import.too_large",
        f"{name} is too large: the limits are {MAX_FILE_BYTES >> 20} MB, {MAX_COLUMNS:,} columns"
        f" and {MAX_CELLS:,} cells. Split it, or delete stray cells far from the table.",
        f"{name} 过大：上限为 {MAX_FILE_BYTES >> 20} MB、{MAX_COLUMNS:,} 列、"
        f"{MAX_CELLS:,} 个单元格。"
        "请拆分文件，或删除远离表格的零散单元格。",
    )
