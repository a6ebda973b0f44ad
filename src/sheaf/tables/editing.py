"""A person's changes to cells and rows."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import SheafError
from sheaf.records.record import Source, Status
from sheaf.records.value import Data, Evidence, Kind, Value
from sheaf.tables import entry, rows
from sheaf.tables.history import Action
from sheaf.tables.importing.delimited import unguarded
from sheaf.tables.model import NO_ROW, Cell, Detail, Hidden, Row, TableColumn, identity_of
from sheaf.tables.reading import shown
from sheaf.tables.sheet import text_of

MAX_CELLS = 1_000_000  # In one paste or copy.
MAX_NEW_ROWS = 100_000

Locate = Callable[[Source, TableColumn, Data], Evidence | None]


class Edit(Struct, frozen=True):
    row: int
    column: str
    value: Data  # Text as typed, or data. Null empties the cell.
    evidence: Evidence | None = None  # Where the person clicked on the page.


def edit(action: Action, edits: Iterable[Edit], locate: Locate | None = None) -> None:
    for row_id, group in groupby(edits, key=lambda one: one.row):
        row = action.row(row_id)
        for one in group:
            column = _typable(action, one.column)
            data = entry.parse(one.value, column, from_page=one.evidence is not None)
            evidence, old, source = one.evidence, row.cell(column).value, row.detail.source
            if evidence is None and data is not None:
                if data == old.data:
                    evidence = old.evidence
                elif locate and source:
                    evidence = locate(source, column, data)
            _set(action, row, column, data, evidence)
        if row.verdict in NO_ROW and not row.parent:  # Typing into it makes it a row that counts.
            action.set_ruling(row, replace(row.detail.ruling, status=Status.DONE))
        action.save(row)


def confirm(action: Action, row_id: int, name: str, alternative: int | None = None) -> None:
    """The value is right as it stands, or one of its alternatives is."""
    row, column = action.row(row_id), _typable(action, name)
    value = shown(row.cell(column))
    if alternative is not None:
        if not 0 <= alternative < len(value.alternatives):
            raise SheafError(
                "cell.no_alternative",
                "That other reading is no longer offered. Look at the cell again.",
                "该候选值已不存在。请重新查看此单元格。",
            )
        other = value.alternatives[alternative]
        _set(action, row, column, entry.parse(other.data, column), other.evidence)
    else:
        _confirm(action, row, column)
        if row.doubted_twin and column.name == action.table.layout.key[0]:
            action.set_ruling(row, replace(row.detail.ruling, accepted=row.twin))
    action.save(row)


def approve(action: Action, row_id: int) -> None:
    """Confirm all that is in doubt in a row and its line items."""
    row = action.row(row_id)
    for item in rows.children(action.change.connection, [row_id]):
        if flagged := item.flagged(action.change.table(item.table)):
            for column in flagged:
                _confirm(action, item, column)
            action.save(item)
    for column in row.flagged(action.table):
        _confirm(action, row, column)
    accepted = row.doubted_twin or row.detail.ruling.accepted
    action.set_ruling(row, replace(row.detail.ruling, approved=True, accepted=accepted))
    action.save(row)


def rule(action: Action, row_id: int, status: Status | None) -> None:
    if action.table.parent or status not in (None, Status.DONE, Status.DUPLICATE, Status.SKIPPED):
        raise SheafError(
            "row.bad_status",
            "Only a document's own row can be overruled, and only to done, duplicate or skipped.",
            "只能更改单据所在行的状态，且只能改为完成、重复或已跳过。",
        )
    row = action.row(row_id)
    action.set_ruling(row, replace(row.detail.ruling, status=status))
    action.save(row)


def add_rows(action: Action, count: int, parent: int | None = None) -> list[int]:
    table, change = action.table, action.change
    if not 0 <= count <= MAX_NEW_ROWS:
        raise SheafError(
            "table.too_many_rows",
            f"Add at most {MAX_NEW_ROWS:,} rows at a time, or import a file.",
            f"一次最多添加 {MAX_NEW_ROWS:,} 行。更多数据请导入文件。",
        )
    if (table.parent is None) != (parent is None):
        raise SheafError(
            "table.needs_parent",
            "A line item, and only a line item, belongs to a row. Choose that row first.",
            "明细行必须属于某一行单据。请先选择所属的行。",
        )
    owner = None
    if table.parent and parent is not None:
        owner = rows.one(change.connection, parent, change.table(table.parent))
    added = [Row(table.id, [], Detail(), parent=parent) for _ in range(count)]
    for row in added:
        _insert(action, row, owner)
    return [row.id for row in added]


def row_for_file(action: Action, source: Source) -> int:
    """The file's row, made if need be, as one that counts and can be typed into."""
    where = "table_id = ? AND identity = ?"
    found = rows.select(action.change.connection, where, action.table.id, identity_of(source))
    row = (
        found[0]
        if found
        else Row(action.table.id, [], Detail(source), identity=identity_of(source))
    )
    if not found:
        row.detail.verdict = Status.FAILED
        _insert(action, row, None)
    if row.hidden:
        action.set_hidden(row, 0)
    if row.verdict in NO_ROW:
        action.set_ruling(row, replace(row.detail.ruling, status=Status.DONE))
    action.save(row)
    return row.id


def set_deleted(action: Action, row_ids: Iterable[int], deleted: bool) -> None:
    for row_id in row_ids:
        row = action.row(row_id)
        action.set_hidden(row, Hidden.DELETED if deleted else 0)
        action.save(row)


def paste(
    action: Action, row_ids: Sequence[int], names: Sequence[str], lines: list[list[str]]
) -> None:
    """Lines past the last row make new rows. One pasted value fills all the rows given."""
    width = max(map(len, lines), default=0)
    if width > len(names):
        raise SheafError(
            "table.paste_too_wide",
            f"The pasted block has {width} columns, but only {len(names)} fit here."
            " Add columns, or paste further to the left.",
            f"粘贴的内容有 {width} 列，此处只能容纳 {len(names)} 列。"
            "请先添加列，或从更靠左的位置粘贴。",
        )
    parent = action.row(row_ids[-1]).parent if row_ids else None
    targets = [*row_ids, *add_rows(action, max(0, len(lines) - len(row_ids)), parent)]
    computed = {column.name for column in action.table.columns if column.formula}
    for number, (row_id, line) in enumerate(zip(targets, lines, strict=False), 1):
        cells = zip(names, line, strict=False)
        try:
            edit(action, [Edit(row_id, name, text) for name, text in cells if name not in computed])
        except SheafError as error:
            said = error.message
            raise SheafError(
                said.code,
                f"Nothing was pasted. In line {number}, {said.en}",
                f"未粘贴任何内容。第 {number} 行：{said.zh}",
            ) from None


def from_clipboard(text: str) -> list[list[str]]:
    """Tab-separated, as spreadsheets copy it."""
    check_size(text.count("\t") + text.count("\n"))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    try:
        lines = list(csv.reader(io.StringIO(text, newline=""), "excel-tab", strict=True))
    except csv.Error:  # A spreadsheet leaves a cell's own quotation marks as they are.
        lines = [line.split("\t") for line in text.splitlines()]
    return [[unguarded(cell) for cell in line] or [""] for line in lines]


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise SheafError(
            "table.range_too_large",
            f"Copy or paste at most {MAX_CELLS:,} cells at a time. Use import or export for more.",
            f"一次最多复制或粘贴 {MAX_CELLS:,} 个单元格。更多数据请使用导入或导出。",
        )


def _insert(action: Action, row: Row, owner: Row | None) -> None:
    """It enters as deleted and is then restored, which undo can reverse."""
    row.hidden = Hidden.DELETED
    if owner is None:
        action.change.save(row)
    else:
        action.change.save_item(owner, row)
    action.set_hidden(row, 0)
    action.save(row)


def _typable(action: Action, name: str) -> TableColumn:
    column = action.table.column(name)
    if column.formula:
        raise SheafError(
            "cell.computed",
            f"{column.title('en')} is computed. Change its formula, or the values that it uses.",
            f"“{column.title('zh')}”是公式列。请修改公式或它引用的值。",
        )
    return column


def _confirm(action: Action, row: Row, column: TableColumn) -> None:
    value = row.cell(column).value
    _set(action, row, column, value.data, value.evidence, value.kind)


def _set(
    action: Action,
    row: Row,
    column: TableColumn,
    data: Data,
    evidence: Evidence | None,
    kind: Kind | None = None,
) -> None:
    old = row.cell(column)
    if evidence != old.value.evidence or (evidence is None and data is not None):
        evidence = replace(evidence or Evidence(text_of(data)[:200], "person"), method="person")
    value = Value(data, kind or column.kind, evidence, edited=True)
    reading = old.reading if old.value.edited else old.value
    action.set_cell(row, column, Cell(value, reading, old.writer))
