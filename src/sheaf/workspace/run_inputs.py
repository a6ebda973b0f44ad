"""What a run is given: files, the rows of a file, or records from Python."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from sheaf.engine.names import as_value
from sheaf.engine.store import RunStore
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.nodes.services import Services
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value
from sheaf.storage.places import expanded

PathLike = str | os.PathLike[str]
Records = PathLike | Iterable[Record | Mapping[str, Any]]

_NEEDS_FILES = Message(
    "run.needs_files",
    "This workflow reads documents. Name the files or folders to read after it.",
    "此工作流用于读取文档。请在其后写上要读取的文件或文件夹。",
)


class Inputs(NamedTuple):
    records: Iterable[Record]
    schema: Schema | None  # None for an iterator, whose columns cannot be seen in advance.
    paths: tuple[str, ...] = ()
    files: Sequence[PathLike] = ()  # Those that an output must not overwrite.
    unfit: Message | None = None  # Why a workflow that reads documents cannot take them.


def gather(
    services: Services,
    paths: PathLike | Iterable[PathLike],
    records: Records | None,
    schema: Schema | None,
) -> Inputs:
    """With neither paths nor records, a workflow runs once, on an empty record."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if given and records is not None:
        raise SheafError(
            "run.two_inputs",
            "Give either files and folders or --records, not both.",
            "请只提供文件和文件夹，或只提供 --records，不能同时使用。",
        )
    if given:
        absolute = tuple(str(expanded(path).absolute()) for path in given)
        return Inputs(services.library.take(absolute), Schema(), absolute, absolute)
    if records is None:
        return Inputs([Record()], Schema(), unfit=_NEEDS_FILES)
    if isinstance(records, str | os.PathLike):
        from sheaf.tables.importing.records import read_records

        path = expanded(records)
        found, rows = read_records(path)
        return Inputs(rows, schema or found, files=[path], unfit=_NEEDS_FILES)
    rows = (as_record(record, schema) for record in records)
    if schema is None and isinstance(records, Sized) and (listed := list(rows)):
        return Inputs(listed, schema_of(listed))
    return Inputs(rows, schema)


def as_record(row: Record | Mapping[str, Any], schema: Schema | None = None) -> Record:
    """Text takes the kind of its column if it reads as one, so that "2026-03-04" is a date."""
    if isinstance(row, Record):
        return row
    if not isinstance(row, Mapping):
        raise SheafError(
            "run.not_a_record",
            f"A record must be a dict of fields, not {type(row).__name__}.",
            f"记录必须是字段字典，而不是 {type(row).__name__}。",
        )
    fields = {str(name): v if isinstance(v, Value) else as_value(v) for name, v in row.items()}
    for column in schema.columns if schema else ():
        if (value := fields.get(column.name)) is not None and value.kind is Kind.ANY:
            with suppress(ValueError, ArithmeticError):
                _ = (value := replace(value, kind=column.kind)).typed
                fields[column.name] = value
    return Record(fields)


def schema_of(records: Iterable[Record]) -> Schema:
    kinds: dict[str, Kind] = {}
    items: dict[str, Kind] = {}
    for record in records:
        for seen, rows in ((kinds, [record.fields]), (items, record.items)):
            for name, value in (entry for row in rows for entry in row.items()):
                if seen.setdefault(name, value.kind) is not value.kind:
                    seen[name] = Kind.ANY
    columns, lines = (tuple(Column(*pair) for pair in seen.items()) for seen in (kinds, items))
    return Schema(columns, lines)


def rest(services: Services, store: RunStore) -> Iterator[Record]:
    """The files that a run had not yet taken in when it stopped."""
    taken = {record.source.file_id for _, record in store.inputs() if record.source}
    found = services.library.take(store.setup.paths)
    return (record for record in found if record.source and record.source.file_id not in taken)


def refresh_failed(services: Services, store: RunStore, items: Collection[int] | None) -> None:
    """Take failed files from the disk again: they may have been unlocked, mended or replaced."""
    origin = None
    fresh: dict[int, Record] = {}
    for item, record in store.inputs("failed") if store.setup.paths else ():
        if record.source is None or (items is not None and item not in items):
            continue
        with suppress(NotFoundError):
            if origin != (origin := services.library.files.origin(record.source.file_id)):
                fresh = {}
                fresh = {r.source.file_id: r for r in services.library.take([origin]) if r.source}
            if (now := fresh.get(record.source.file_id)) and now.source:
                now = replace(now, source=replace(now.source, file=record.source.file))
                if now.source != record.source:
                    store.replace_input(item, now)
