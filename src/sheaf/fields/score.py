"""Score rows against labels: how many values are right, wrong unflagged, or left to review."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from msgspec import Struct

from sheaf.errors import Message
from sheaf.records.record import Record, Status
from sheaf.records.value import Data

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")  # With a leading zero it is an identifier.
_LEGAL_FORMS = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
SHORTEST_ACCOUNT = 7  # Digits. Longer numbers may be printed in groups, as phones are.


class Labelled(Struct, frozen=True):
    """A file's right values. A list gives alternatives, and {"all": [...]} a list's members."""

    file: str
    fields: dict[str, Data]
    items: tuple[dict[str, Data], ...] = ()
    part: str | None = None


class Mistake(Struct, frozen=True):
    file: str
    field: str
    wanted: Data
    got: Data
    flag: Message | None


class Tally(Struct):
    count: int = 0
    right: int = 0
    silent: int = 0  # Wrong and not flagged.
    flagged: int = 0

    def shares(self) -> tuple[float, float, float]:
        count = self.count or 1
        return self.right / count, self.silent / count, self.flagged / count


class Report(Struct, frozen=True):
    fields: dict[str, Tally]
    total: Tally
    clean_rows: float  # The share of rows that need no review.
    items_f1: float | None
    mistakes: list[Mistake]


def score(results: Iterable[tuple[Labelled, Record]]) -> Report:
    """A failed or skipped file is wrong and flagged in every field."""
    fields: dict[str, Tally] = {}
    total, mistakes = Tally(), []
    rows = clean = items_right = items_seen = 0
    for labels, record in results:
        rows += 1
        clean += record.status in (Status.DONE, Status.DUPLICATE) and not record.review
        unread = record.status in (Status.FAILED, Status.SKIPPED)
        for name, wanted in labels.fields.items():
            value = record.fields.get(name)
            got, flag = (None, None) if value is None else (value.data, value.flag)
            flag = record.reason if unread else flag
            right = not unread and matches(wanted, got)
            for tally in (total, fields.setdefault(name, Tally())):
                tally.count += 1
                tally.right += right
                tally.silent += not right and flag is None
                tally.flagged += flag is not None
            if not right:
                mistakes.append(Mistake(labels.file, name, wanted, got, flag))
        if labels.items:
            items_seen += len(labels.items) + len(record.items)
            items_right += _items_right(labels.items, record)
    items_f1 = 2 * items_right / items_seen if items_seen else None
    return Report(fields, total, clean / (rows or 1), items_f1, mistakes)


def _items_right(wanted: Sequence[Mapping[str, Data]], record: Record) -> int:
    unused = [{name: value.data for name, value in item.items()} for item in record.items]
    for item in wanted:
        for got in unused:
            if all(matches(data, got.get(name)) for name, data in item.items()):
                unused.remove(got)
                break
    return len(record.items) - len(unused)


def matches(wanted: Data, got: Data) -> bool:
    if isinstance(wanted, list):
        return any(matches(option, got) for option in wanted)
    if wanted is None or got in (None, []):
        return wanted is None and got in (None, [])
    if isinstance(wanted, dict):
        members = wanted.get("all", ())
        return isinstance(got, list) and set(map(_plain, got)) == set(map(_plain, members))
    wanted = str(wanted)
    if _NUMBER.fullmatch(wanted):
        if _NUMBER.fullmatch(str(got)):
            return Decimal(wanted) == Decimal(str(got))
        if not wanted.isdigit() or len(wanted) < SHORTEST_ACCOUNT:
            return False
    return _plain(wanted) == _plain(got)


def _plain(data: Data) -> str:
    text = unicodedata.normalize("NFKC", str(data)).casefold().strip()
    if "@" in text:
        return text
    return "".join(_LEGAL_FORMS.get(word, word) for word in re.split(r"[\W_]+", text))
