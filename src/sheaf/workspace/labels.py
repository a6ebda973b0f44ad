"""Labelled files, for teaching and scoring: a truth.jsonl, or an export that a person corrected."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sheaf.errors import NotFoundError, SheafError
from sheaf.fields.score import Labelled
from sheaf.fields.template import Template
from sheaf.library.library import Library
from sheaf.records.record import Record, Source
from sheaf.records.schema import Column
from sheaf.records.value import Data, Kind
from sheaf.tables import entry
from sheaf.tables.importing.records import read_labels
from sheaf.tables.importing.sheets import JSON_SUFFIXES, load, text_in

_AS_WE_WRITE = re.compile(r"-?\d+(\.\d+)?")  # Here 1.234 is never a thousand.


def labels_in(path: Path, template: Template) -> list[Labelled]:
    if path.suffix.lower() in JSON_SUFFIXES:
        found = list(_from_json(path))
    else:
        rows = read_labels(path, template.schema())
        found = [Labelled(row.file, row.fields, part=row.part) for row in rows]
    names = {name for labels in found for name in labels.fields}
    if names.isdisjoint(template.by_name):
        known = ", ".join(template.by_name)
        raise SheafError(
            "labels.no_fields",
            f"{path.name} labels none of this job's fields ({known}). Check the job and the file.",
            f"{path.name} 没有标注该任务的任何字段（{known}）。请检查任务和文件。",
        )
    return [_fitted(labels, template) for labels in found]


def _from_json(path: Path) -> Iterator[Labelled]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text_in(load(path), path.name)), 1):
        try:
            row = msgspec.json.decode(line, type=dict[str, Data]) if line.strip() else None
            if row is not None and row.get("status") not in ("failed", "skipped"):
                yield msgspec.convert({k: v for k, v in row.items() if v is not None}, Labelled)
        except msgspec.DecodeError as error:
            raise SheafError(
                "labels.bad_row",
                f'Line {number} of {path.name} needs "file" and "fields" ({error}).',
                f'{path.name} 第 {number} 行需要 "file" 和 "fields"（{error}）。',
            ) from None


def _fitted(labels: Labelled, template: Template) -> Labelled:
    """In an export, a list field's plain list is its members, not accepted alternatives."""
    fields: dict[str, Data] = {}
    for name, data in labels.fields.items():
        if (field := template.by_name.get(name)) is not None:
            members = isinstance(data, list) and all(isinstance(x, str) for x in data)
            fields[name] = {"all": data} if field.kind is Kind.LIST and members and data else data
            if field.kind in (Kind.DATE, Kind.NUMBER):
                fields[name] = _typed(data, field.column(), labels.file)
    return replace(labels, fields=fields)


def _typed(data: Data, column: Column, file: str) -> Data:
    """People spell a label as they would type it into a cell."""
    if isinstance(data, list):
        return [_typed(option, column, file) for option in data]
    if column.kind is Kind.NUMBER and isinstance(data, str) and _AS_WE_WRITE.fullmatch(data):
        return data
    try:
        return entry.parse(data, column)
    except SheafError as error:
        raise SheafError.of(error.message.about(file)) from None


def inputs_for(labelled: list[Labelled], folder: Path, library: Library) -> list[Record]:
    """Each row's file: beside the labels, or else the workspace's one file of that name."""
    taken: dict[str, list[Record]] = {}
    known: dict[str, list[Source]] = {}
    for file in library.files.all():
        known.setdefault(file.name.rpartition("/")[2], []).append(file.source)
    for name in dict.fromkeys(labels.file for labels in labelled):
        tidy = name.replace("\\", "/")
        if (folder / tidy).is_file():
            taken[name] = list(library.take([folder / tidy]))
            continue
        twins = known.get(tidy.rpartition("/")[2], ())
        sources = [source for source in twins if f"/{source.file}".endswith(f"/{tidy}")]
        if len({source.file for source in sources}) != 1:
            raise NotFoundError(
                "labels.no_file",
                f"{name} is not in {folder}. Put the labels in the folder that holds the files.",
                f"{folder} 中没有 {name}。请把标注文件放到文档所在的文件夹中。",
            )
        taken[name] = [Record(source=source) for source in sources]
    return [_part(taken[labels.file], labels.part) for labels in labelled]


def _part(records: list[Record], part: str | None) -> Record:
    member, pages = Source.parse_part(part)
    record = next((r for r in records if r.source and r.source.member == member), records[0])
    assert record.source is not None
    return replace(record, source=replace(record.source, pages=pages))
