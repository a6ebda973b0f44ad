"""Records as a file: what `-o` writes, and what a table exports."""

import json
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Language, Message
from sheaf.records.record import Record, Status, data_by_name
from sheaf.records.schema import Balance, Column, Schema
from sheaf.records.value import Data, Evidence, Kind, Value
from sheaf.tables.balances import TITLE, balances
from sheaf.tables.export.sheets import format_of, text_file, write_sheets
from sheaf.tables.model import COUNTED, FILE, NO_ROW, NOTES, PART, STATUS, widen
from sheaf.tables.sheet import Entry, Flagged, Line, Merge, Sheet, distinct

STATUS_WORDS = {
    Status.DONE: Message("status.done", "done", "完成"),
    Status.REVIEW: Message("status.review", "review", "待核对"),
    Status.DUPLICATE: Message("status.duplicate", "duplicate", "重复"),
    Status.SKIPPED: Message("status.skipped", "skipped", "已跳过"),
    Status.FAILED: Message("status.failed", "failed", "失败"),
}
ROWS = Message("sheet.rows", "Rows", "汇总")
ITEMS = Message("sheet.items", "Line items", "明细")
DUPLICATES = Message("sheet.duplicates", "Duplicates", "重复")
ASIDE = Message("sheet.no_row", "Files with no row", "未录入的文件")

SPOOL_BYTES = 16 << 20
_CHINESE_YESNO = {"yes": "是", "no": "否"}

Select = Callable[[Sequence[Status]], Iterable[Record]]


class Report(Struct, frozen=True):
    """What to write. `select` gives the records of some statuses, in order, as often as asked."""

    columns: Sequence[Column]  # FILE, PART, STATUS and NOTES may stand anywhere among them.
    item_columns: Sequence[Column]
    select: Select
    statuses: frozenset[Status]  # Those that occur.
    key: Sequence[str] = ()  # Its first column is repeated beside each line item.
    balance: Balance | None = None
    name: str | None = None
    merges: Callable[[Sequence[Status]], Sequence[Merge]] | None = None  # From the first record.
    chosen: Sequence[Column] = ()  # If the rows are to have only some of the columns.
    listed: Sequence[Status] = ()  # If a person chose which statuses the first sheet has.
    flatten: bool = False


def export_records(
    records: Iterable[Record], schema: Schema, path: Path, language: Language = "en"
) -> None:
    """Write records in their order. A field that the schema lacks still gets a column."""
    if format_of(path) == "jsonl":
        write_result_rows(records, [column.name for column in schema.columns], path, language)
        return
    columns = {column.name: column for column in schema.columns}
    items = {column.name: column for column in schema.items}
    statuses, count, files, parts = set(), 0, False, False
    with SpooledTemporaryFile(SPOOL_BYTES) as spool:
        for record in records:
            count += 1
            statuses.add(record.status)
            files |= record.source is not None
            parts |= record.source is not None and record.source.part is not None
            widen(columns, record.fields)
            for item in record.items:
                widen(items, item)
            pickle.dump((record.status, msgspec.json.encode(record)), spool)

        def select(wanted: Sequence[Status]) -> Iterator[Record]:
            spool.seek(0)
            for _ in range(count):
                status, encoded = pickle.load(spool)
                if status in wanted:
                    yield msgspec.json.decode(encoded, type=Record)

        framed = frame(list(columns.values()), files, parts, bool(statuses - {Status.DONE}))
        report = Report(framed, list(items.values()), select, frozenset(statuses), schema.key)
        write_report(replace(report, balance=schema.balance), path, language)


def frame(columns: Sequence[Column], files: bool, parts: bool, doubts: bool) -> list[Column]:
    """The fields, between the columns that say where a row came from and how it stands."""
    return [*[FILE] * files, *[PART] * parts, *columns, *[STATUS, NOTES] * (files or doubts)]


def write_report(report: Report, path: Path, language: Language) -> None:
    """Rows that do not count go on other sheets, or else are left in only beside their status."""
    several, columns = format_of(path) in ("xlsx", "html"), report.chosen or report.columns
    labelled = not several and any(column.name == STATUS.name for column in columns)
    first = report.listed or (tuple(Status) if labelled else COUNTED)
    merges = report.merges(first) if report.merges else ()
    sheets = [_sheet(report.name or ROWS.text(language), columns, report, first, language, merges)]
    if several:
        if report.item_columns:
            sheets.append(_items_sheet(report, language))
        if report.balance:
            sheets.append(_balances_sheet(report, report.balance, language))
        others = set() if report.listed else report.statuses
        if Status.DUPLICATE in others:
            name = DUPLICATES.text(language)
            sheets.append(_sheet(name, report.columns, report, [Status.DUPLICATE], language))
        if aside := [status for status in NO_ROW if status in others]:
            about = [
                c for c in report.columns if c.name.startswith("@") or FILE not in report.columns
            ]
            sheets.append(_sheet(ASIDE.text(language), about, report, aside, language))
    write_sheets(sheets, path, language, flatten=report.flatten)


def _sheet(
    name: str,
    columns: Sequence[Column],
    report: Report,
    statuses: Sequence[Status],
    language: Language,
    merges: Sequence[Merge] = (),
) -> Sheet:
    def rows() -> Iterator[Line]:
        line = _liner(columns, language)
        yield from map(line, report.select(statuses))

    below_header = [merge._replace(row=merge.row + 1) for merge in merges]
    return Sheet(name, columns, rows(), _headings(columns, language), below_header)


def _items_sheet(report: Report, language: Language) -> Sheet:
    currencies = {column.currency for column in report.item_columns}
    shared = {FILE.name, PART.name, *report.key[:1], *currencies}
    lead = [column for column in report.columns if column.name in shared]
    own = [*report.item_columns, NOTES]

    def rows() -> Iterator[Line]:
        start, rest = _liner(lead, language), _liner(own, language)
        for record in report.select(COUNTED):
            yield from ([*start(record), *rest(Record(item))] for item in record.items)

    return Sheet(ITEMS.text(language), lead + own, rows(), _headings(lead + own, language))


def _balances_sheet(report: Report, rule: Balance, language: Language) -> Sheet:
    found = balances(report.select(COUNTED), rule, [*report.columns, *report.item_columns])
    columns = [*found.columns, NOTES]
    rows = map(_liner(columns, language), map(Record, found.rows))
    name = rule.title.get(language) or TITLE.text(language)
    return Sheet(name, columns, rows, _headings(columns, language))


def _headings(columns: Sequence[Column], language: Language) -> list[str]:
    """Where a field shares a heading with one of ours, the field keeps it."""
    order = sorted(range(len(columns)), key=lambda col: columns[col].name.startswith("@"))
    headings = dict(zip(order, distinct(columns[c].title(language) for c in order), strict=True))
    return [headings[col] for col in range(len(columns))]


def _liner(columns: Sequence[Column], language: Language) -> Callable[[Record], list[Entry]]:
    names = [column.name for column in columns]
    titles = {column.name: column.title(language) for column in columns}
    ours: dict[str, Callable[[Record], Entry]] = {
        FILE.name: lambda record: record.source.file if record.source else None,
        PART.name: lambda record: record.source.part if record.source else None,
        STATUS.name: lambda record: STATUS_WORDS[record.status].text(language),
        NOTES.name: lambda record: _notes(record, titles, language),
    }
    special = [(col, ours[name]) for col, name in enumerate(names) if name in ours]
    worded = [c for c, column in enumerate(columns) if column.kind is Kind.YESNO]
    absent = Value(None)

    def line(record: Record) -> list[Entry]:
        get = record.fields.get
        entries: list[Entry] = [
            value.data
            if (value := get(name, absent)).flag is None
            else Flagged(value.data, value.flag)
            for name in names
        ]
        for col, read in special:
            entries[col] = read(record)
        for col in worded:
            entries[col] = _worded(entries[col], language)
        return entries

    return line


def _worded(entry: Entry, language: Language) -> Entry:
    if isinstance(entry, bool):
        entry = "yes" if entry else "no"
    return (
        _CHINESE_YESNO.get(entry, entry) if language == "zh" and isinstance(entry, str) else entry
    )


def _notes(record: Record, titles: dict[str, str], language: Language) -> str | None:
    notes = [record.reason.text(language)] if record.reason else []
    for name, value in record.fields.items():
        if value.flag is not None and value.flag != record.reason:
            notes.append(f"{titles.get(name, name)}: {value.flag.text(language)}")
    flags = (value.flag for item in record.items for value in item.values())
    if flag := next(filter(None, flags), None):
        notes.append(f"{ITEMS.text(language)}: {flag.text(language)}")
    return " ".join(notes) or None


def write_result_rows(
    records: Iterable[Record], names: Sequence[str], path: Path, language: Language
) -> None:
    with text_file(path) as out:
        for record in records:
            out.write(json.dumps(result_row(record, names, language), ensure_ascii=False) + "\n")


def result_row(record: Record, names: Sequence[str], language: Language = "en") -> dict[str, Data]:
    """A line of a `.jsonl` result. A document's row has each of `names`, null if not stated."""
    source, fields = record.source, record.fields
    row: dict[str, Data] = {"file": source.file if source else None}
    if source and source.part:
        row["part"] = source.part
    read = source is not None and record.verdict not in NO_ROW
    return row | {
        "status": record.status.value,
        "reason": record.reason.text(language) if record.reason else None,
        "fields": dict.fromkeys(names if read else ()) | data_by_name(fields),
        "items": [data_by_name(item) for item in record.items],
        "review": record.review,
        **({"flags": flags} if (flags := _flags(record, language)) else {}),
        "evidence": {n: _evidence(value.evidence) for n, value in fields.items() if value.evidence},
    }


def _flags(record: Record, language: Language) -> dict[str, Data]:
    """Why each name under "review" is there."""
    flags: dict[str, Data] = {n: v.flag.text(language) for n, v in record.fields.items() if v.flag}
    in_items = (v.flag.text(language) for item in record.items for v in item.values() if v.flag)
    if reasons := " ".join(dict.fromkeys(in_items)):
        flags["items"] = reasons
    return flags


def _evidence(evidence: Evidence) -> dict[str, Data]:
    box = evidence.box and [round(float(edge), 2) for edge in evidence.box]
    return {"page": evidence.page, "box": None, **msgspec.to_builtins(evidence)} | {"box": box}
