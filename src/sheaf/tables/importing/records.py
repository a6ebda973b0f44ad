"""A file's rows as records: for `--records`, and for teaching from a corrected export."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from sheaf.errors import SheafError
from sheaf.records.record import Fields, Record, Status
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Data, Kind, Value
from sheaf.tables import entry
from sheaf.tables.export.records import STATUS_WORDS
from sheaf.tables.importing.jsonl import objects
from sheaf.tables.importing.shaping import AMBIGUOUS, Options, Shaped
from sheaf.tables.importing.sheets import JSON_SUFFIXES, load, read_sheets, tables_among, text_in
from sheaf.tables.importing.workbook import SPOILED
from sheaf.tables.model import FILE, PART, STATUS
from sheaf.tables.sheet import Entry, Flagged, Line, data_of, flattened, text_of


class Label(Struct, frozen=True):
    """One row of a corrected export."""

    file: str
    part: str | None
    fields: dict[str, Data]


def read_records(path: str | os.PathLike[str]) -> tuple[Schema, Iterator[Record]]:
    """The whole file is checked before the first record. "book.xlsx#March" chooses a sheet."""
    path, sheet = _split(Path(path))
    data = load(path)
    if path.suffix.lower() in JSON_SUFFIXES:
        text = text_in(data, path.name)
        names = {name: None for row in objects(text, path.name) for name in row}
        rows = objects(text, path.name)
        records = (Record({name: Value(row.get(name)) for name in names}) for row in rows)
        return Schema(tuple(map(Column, names))), records
    found = _only_table(data, path.name, Options(sheet=sheet))
    columns = [Column(c.name.removeprefix("@"), c.kind) for c in found.sheet.columns]
    return Schema(tuple(columns)), (Record(_fields(columns, r)) for r in flattened(found.sheet))


def read_labels(path: str | os.PathLike[str], schema: Schema) -> list[Label]:
    """An export's rows by field name, whatever their headings' language and order."""
    path, sheet = _split(Path(path))
    options = Options(sheet=sheet)
    found = _only_table(load(path), path.name, options).sheet
    wanted = [*schema.columns, FILE, PART, STATUS]
    places: dict[str, int] = {}
    for column in wanted:
        names = {
            n.casefold() for n in (column.name, column.name.lstrip("@"), *column.titles.values())
        }
        matches = (i for i, c in enumerate(found.columns) if c.name.casefold() in names)
        if (place := next((i for i in matches if i not in places.values()), None)) is not None:
            places[column.name] = place
    if FILE.name not in places or not any(column.name in places for column in schema.columns):
        raise SheafError(
            "import.not_an_export",
            f"{path.name} needs a File column and the job's own headings. Correct a file that"
            " Sheaf exported for this job, and keep its header.",
            f"{path.name} 需要有“文件”列和该任务的表头。请在 Sheaf 导出的文件上更正，并保留表头。",
        )
    lines = ({name: line[place] for name, place in places.items()} for line in flattened(found))
    return [label for line in lines if (label := _label(line, schema))]


def value_of(cell: Entry, column: Column) -> Value:
    if isinstance(cell, Flagged):  # It is not of the column's kind.
        return Value(cell.data, Kind.TEXT, flag=cell.reason)
    return Value(cell, column.kind)


def _label(line: dict[str, Entry], schema: Schema) -> Label | None:
    unread = (STATUS_WORDS[status] for status in (Status.SKIPPED, Status.FAILED))
    file = text_of(line[FILE.name]).strip()
    if not file or any(line.get(STATUS.name) in (word.en, word.zh) for word in unread):
        return None
    try:
        sound = (c for c in schema.columns if c.name in line and not _is_spoiled(line[c.name]))
        fields = {column.name: entry.parse(data_of(line[column.name]), column) for column in sound}
    except SheafError as error:
        raise SheafError.of(error.message.about(file)) from None
    return Label(file, text_of(line.get(PART.name)) or None, fields)


def _is_spoiled(cell: Entry) -> bool:
    """By the spreadsheet, as a long number is when it is rounded: it must teach nothing."""
    return isinstance(cell, Flagged) and cell.reason.code in SPOILED


def _fields(columns: list[Column], line: Line) -> Fields:
    return {column.name: value_of(cell, column) for column, cell in zip(columns, line, strict=True)}


def _split(path: Path) -> tuple[Path, str | None]:
    name, mark, sheet = path.name.rpartition("#")
    return (path.with_name(name), sheet) if mark and name and not path.exists() else (path, None)


def _only_table(data: bytes, name: str, options: Options) -> Shaped:
    [found, *others] = tables = tables_among(read_sheets(data, name, options))
    if others:
        names, example = ", ".join(t.sheet.name for t in tables), f"{name}#{found.sheet.name}"
        raise SheafError(
            "import.several_sheets",
            f"{name} holds several tables ({names}). Name one, as in {example}.",
            f"{name} 中有多个表格（{names}）。请指定其中一个，例如 {example}。",
        )
    for notice in found.notices:
        if notice.code == AMBIGUOUS:
            raise SheafError.of(notice)
    if not found.sheet.headings:
        raise SheafError(
            "import.no_header",
            f"{name} starts with values. Add a first row that names its columns.",
            f"{name} 的第一行就是数据。请在最上方加一行列名。",
        )
    return found
