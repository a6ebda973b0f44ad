"""Which rows are the same business document, and which only look alike."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from sheaf.errors import Message
from sheaf.records.value import Data, Kind
from sheaf.tables.model import COUNTED, Likeness, Row, Table
from sheaf.tables.sheet import PLAIN_NUMBER, text_of

_PUNCTUATION = re.compile(r"[\W_]+")
_SPACE = re.compile(r"\s+")
_KEPT = "kept"
_UNKNOWN = "unknown"

Match = tuple[int | None, Likeness | None]


class _Candidate(NamedTuple):
    id: int
    key: str | None
    copy: str | None
    marks: str | None
    twin: int | None
    likeness: Likeness | None


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def exact(data: Data, kind: Kind) -> str:
    """Equal for equal values, such as 1.5 and 1.50."""
    text = text_of(data)
    if kind is Kind.NUMBER and PLAIN_NUMBER.fullmatch(text) and "." in text:
        return text.rstrip("0").removesuffix(".")
    return text


def canonical(data: Data, kind: Kind) -> str:
    """One spelling for what a PDF, its XML and its scan spell a little differently."""
    if isinstance(data, list):
        return "|".join(sorted(canonical(part, Kind.TEXT) for part in data))
    text = unicodedata.normalize("NFKC", exact(data, kind)).casefold()
    # Punctuation tells "1-12" from "11-2", but not "Acme, Inc." from "Acme Inc".
    wordy = kind is Kind.TEXT and not re.search(r"\d", text)
    return (_PUNCTUATION if wordy else _SPACE).sub("", text)


def handle(table: Table, name: str, data: Data) -> str:
    """What a link looks a row up by."""
    return digest(table.id, name, canonical(data, Kind.IDENTIFIER))


def fingerprint(table: Table, row: Row) -> tuple[str | None, str | None, str | None]:
    """The key's first column, the file's content, and the rest of what twins must share."""
    if row.hidden or row.parent or (row.verdict and row.verdict not in COUNTED):
        return None, None, None

    def spelled(names: Iterable[str]) -> list[str]:
        columns = (table.by_name[name] for name in names if name in table.by_name)
        return [canonical(row.at(column), column.kind) for column in columns]

    source = row.detail.source
    copy = digest(table.id, source.content, source.pages) if source and source.content else None
    key, same = spelled(table.layout.key), spelled(table.layout.same)
    standing = _KEPT if row.detail.ruling.status else "" if same and all(same) else _UNKNOWN
    if not key or not key[0]:
        return None, copy, f"  {standing}"
    return digest(table.id, key[0]), copy, f"{digest(key)} {digest(same)} {standing}"


def settle(connection: Connection, prints: set[str], ids: set[int]) -> Iterator[tuple[int, Match]]:
    """The rows whose twin changes, now that rows with these keys and copies have."""
    counting: dict[tuple[str | None, ...], int] = {}
    for row in _related(connection, prints, ids):
        match = _match(row, counting)
        if match != (row.twin, row.likeness):
            yield row.id, match


def _match(row: _Candidate, counting: dict[tuple[str | None, ...], int]) -> Match:
    if row.marks is None:
        return None, None
    key, same, standing = row.marks.split(" ")
    signs: list[tuple[Likeness, tuple[str | None, ...]]] = []
    if row.copy:
        signs.append(("duplicate", (row.copy,)))
    if row.key:
        signs += [("duplicate", (key, same)), ("clash", (key,))]
        if standing != _UNKNOWN:  # A misread seller must not hide a second copy.
            signs.append(("similar", (row.key, same)))
    matches = ((counting[sign], likeness) for likeness, sign in signs if sign in counting)
    match: Match = (None, None) if standing == _KEPT else next(matches, (None, None))
    twin, likeness = match
    if likeness == "duplicate" and twin is not None:
        counting.setdefault((row.copy,), twin)
    else:
        for _, sign in signs:
            counting.setdefault(sign, row.id)
    return match


def _related(connection: Connection, prints: set[str], ids: set[int]) -> list[_Candidate]:
    """All rows that are joined to these by a chain of shared keys or copies, earliest first."""
    found: dict[int, _Candidate] = {}
    seen: set[str] = set()
    while prints or ids:
        seen |= prints
        rows = connection.execute(
            " UNION ALL ".join(
                "SELECT id, key, copy, marks, twin, likeness FROM table_rows"
                f" WHERE {column} IN (SELECT value FROM json_each(?{place}))"
                for column, place in (("key", 1), ("copy", 1), ("id", 2))
            ),
            (json.dumps(list(prints)), json.dumps(list(ids))),
        )
        batch = [_Candidate(*row) for row in rows]
        found.update((row.id, row) for row in batch)
        prints, ids = {p for row in batch for p in (row.key, row.copy) if p} - seen, set()
    return sorted(found.values())


def reason(likeness: Likeness, twin: str) -> Message:
    if likeness == "duplicate":
        return Message("row.duplicate", f"A duplicate of {twin}.", f"与 {twin} 重复。")
    if likeness == "clash":
        return Message(
            "row.same_key",
            f"{twin} has the same number but other values. Compare the two.",
            f"{twin} 的编号相同，但其他内容不同。请核对两者。",
        )
    return Message(
        "row.similar",
        f"This may be a second copy of {twin}: the number and main values agree. Compare the two.",
        f"可能与 {twin} 重复：编号和主要内容一致。请核对两者。",
    )
