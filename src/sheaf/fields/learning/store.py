"""The layouts that a workspace has learned, and the examples behind them."""

import hashlib
import sqlite3
from collections.abc import Callable, Collection, Mapping
from datetime import date

import msgspec
from msgspec import Struct

from sheaf.documents.model import Document
from sheaf.errors import NotFoundError
from sheaf.fields.learning.examples import Example, example, lesson, usual_marks, wording
from sheaf.fields.learning.layout import (
    Layout,
    Snapshot,
    likeness,
    marks_of,
    sender_of,
    sheets_of,
)
from sheaf.fields.template import Field, Template
from sheaf.records.record import Fields, Source
from sheaf.records.value import Data, Value
from sheaf.storage.database import Database

MOST_DOCUMENTS = 40  # A layout keeps its latest examples, so that teaching stays quick.

_SAME_DOCUMENT = "identity = ? AND layout IN (SELECT id FROM layouts WHERE template = ?)"
_encode = msgspec.msgpack.Encoder(order="deterministic").encode
_layout = msgspec.msgpack.Decoder(Layout).decode
_wordings = msgspec.msgpack.Decoder(dict[str, str]).decode
_marks = msgspec.msgpack.Decoder(frozenset[int]).decode
_examples = msgspec.msgpack.Decoder(dict[str, Example]).decode


class LayoutInfo(Struct, frozen=True):
    id: int
    template: str
    files: tuple[str, ...]  # The documents that taught it; none if it was imported.
    fields: dict[str, int]  # How many examples each field has.
    wordings: dict[str, str]


class Layouts:
    def __init__(
        self,
        database: Database,
        signal: Callable[[], Callable[[str, str], float] | None] = lambda: None,
    ) -> None:
        self._database = database
        self._signal = signal

    def snapshot(self, template: Template) -> Snapshot:
        rows = self._database.connection.execute(
            "SELECT learned, wordings FROM layouts WHERE template = ? ORDER BY imported, id",
            (template.name,),
        ).fetchall()
        guessed = any(not (f.concepts or f.labels or f.prose) for f in template.fields)
        signal = self._signal() if guessed else None
        wordings: dict[str, tuple[str, ...]] = {}
        for name, label in sorted({pair for _, blob in rows for pair in _wordings(blob).items()}):
            wordings[name] = (*wordings.get(name, ()), label)
        digest = hashlib.sha256(b"".join(blob for row in rows for blob in row)).hexdigest()
        layouts = tuple(_layout(learned) for learned, _ in rows)
        return Snapshot(f"{digest} {signal}", layouts, wordings, signal)

    def teach(
        self,
        template: Template,
        document: Document,
        values: Mapping[str, Value | Data],
        source: Source | None = None,
    ) -> list[str]:
        """Learn from values that a person or an independent check confirmed.

        Returns the names of those that could not be found on the page.
        """
        from sheaf.fields.reader.read import read_fields

        given = {
            name: value if isinstance(value, Value) else Value(value)
            for name, value in values.items()
            if name in template.by_name
        }
        read: Fields = read_fields(document, template, today=date.today()).fields
        sheets, sender = sheets_of(document), sender_of(template, read)
        new = {
            name: example(sheets, template.by_name[name], value, read.get(name), sender)
            for name, value in given.items()
        }
        if new:
            with self._database.write("templates") as connection:
                layout = _file_under(
                    connection, template.name, document, source or Source(""), new, read
                )
                _relearn(connection, layout, template.by_name)
        return [name for name, e in new.items() if e.data is not None and not e.sightings]

    def unteach(self, template: Template, document: Document, names: Collection[str]) -> None:
        """Drop this document's examples of these fields, as when a correction is undone."""
        with self._database.write("templates") as connection:
            rows = connection.execute(
                f"SELECT id, layout, fields FROM layout_examples WHERE {_SAME_DOCUMENT}",
                (_identity(document), template.name),
            )
            for key, layout, blob in rows.fetchall():
                kept = {name: e for name, e in _examples(blob).items() if name not in names}
                update = "UPDATE layout_examples SET fields = ? WHERE id = ?"
                connection.execute(update, (_encode(kept), key))
                if not kept:
                    connection.execute("DELETE FROM layout_examples WHERE id = ?", (key,))
                _relearn(connection, layout, template.by_name)

    def all(self, template: str | None = None) -> list[LayoutInfo]:
        connection = self._database.connection
        rows = connection.execute(
            "SELECT id, template, learned, wordings FROM layouts"
            " WHERE ?1 IS NULL OR template = ?1 ORDER BY id",
            (template,),
        ).fetchall()
        files = "SELECT file FROM layout_examples WHERE layout = ? ORDER BY id"
        return [
            LayoutInfo(
                id=key,
                template=name,
                files=tuple(file for (file,) in connection.execute(files, (key,))),
                fields={f: known.examples for f, known in _layout(learned).lessons.items()},
                wordings=_wordings(wordings),
            )
            for key, name, learned, wordings in rows
        ]

    def learned(self, template: str) -> list[tuple[Layout, list[Data]]]:
        """Each layout, and every value that was taught or read on its examples."""
        connection = self._database.connection
        query = "SELECT id, learned FROM layouts WHERE template = ? ORDER BY id"
        values = "SELECT read FROM layout_examples WHERE layout = ?"
        return [
            (
                _layout(learned),
                [e.data for _, fields in _documents(connection, key) for e in fields.values()]
                + [text for (text,) in connection.execute(values, (key,))],
            )
            for key, learned in connection.execute(query, (template,)).fetchall()
        ]

    def adopt(self, template: str, layout: Layout) -> None:
        with self._database.write("templates") as connection:
            connection.execute(
                "INSERT INTO layouts SELECT NULL, ?1, ?2, ?3, 1 WHERE NOT EXISTS"
                " (SELECT 1 FROM layouts WHERE template = ?1 AND learned = ?2)",
                (template, _encode(layout), _encode({})),
            )

    def remove(self, layout: int) -> None:
        with self._database.write("templates") as connection:
            if not connection.execute("DELETE FROM layouts WHERE id = ?", (layout,)).rowcount:
                raise NotFoundError(
                    "layout.unknown",
                    f"There is no learned layout {layout}. `sheaf layouts list` shows them.",
                    f"没有编号为 {layout} 的版式。可用 `sheaf layouts list` 查看。",
                )

    def forget(self, content: str, templates: Mapping[str, Template]) -> None:
        """Unlearn a document. `templates` are needed to learn again from the other examples."""
        with self._database.write("templates") as connection:
            taught = connection.execute(
                "SELECT DISTINCT l.id, l.template FROM layouts l"
                " JOIN layout_examples e ON e.layout = l.id WHERE e.content = ?",
                (content,),
            ).fetchall()
            connection.execute("DELETE FROM layout_examples WHERE content = ?", (content,))
            for layout, name in taught:
                _relearn(connection, layout, templates[name].by_name if name in templates else {})


def _identity(document: Document) -> str:
    return hashlib.sha256(document.text.encode("utf-8", "replace")).hexdigest()


def _file_under(
    connection: sqlite3.Connection,
    template: str,
    document: Document,
    source: Source,
    new: dict[str, Example],
    read: Fields,
) -> int:
    """Store the examples under the layout that the document has, or under a new one."""
    identity = _identity(document)
    marks = marks_of(document)
    earlier = connection.execute(
        f"DELETE FROM layout_examples WHERE {_SAME_DOCUMENT} RETURNING layout, fields",
        (identity, template),
    ).fetchall()
    if earlier:
        layout, new = earlier[0][0], _examples(earlier[0][1]) | new
    else:
        query = "SELECT id, learned FROM layouts WHERE template = ? AND NOT imported"
        known = [(key, _layout(blob)) for key, blob in connection.execute(query, (template,))]
        fit, layout = max(
            ((likeness(x.marks, x.examples, marks), key) for key, x in known), default=(0, 0)
        )
        if not fit:
            insert = "INSERT INTO layouts VALUES (NULL, ?, x'', x'', 0)"
            layout = connection.execute(insert, (template,)).lastrowid
    values = " ".join(str(value.data) for value in read.values() if value.data is not None)
    connection.execute(
        "INSERT INTO layout_examples VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (layout, source.content, identity, source.file, _encode(marks), _encode(new), values),
    )
    connection.execute(
        "DELETE FROM layout_examples WHERE id IN"
        " (SELECT id FROM layout_examples WHERE layout = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (layout, MOST_DOCUMENTS),
    )
    return int(layout)


def _documents(
    connection: sqlite3.Connection, layout: int
) -> list[tuple[frozenset[int], dict[str, Example]]]:
    query = "SELECT marks, fields FROM layout_examples WHERE layout = ? ORDER BY id"
    return [
        (_marks(marks), _examples(blob)) for marks, blob in connection.execute(query, (layout,))
    ]


def _relearn(connection: sqlite3.Connection, layout: int, fields: Mapping[str, Field]) -> None:
    documents = _documents(connection, layout)
    lessons, wordings = {}, {}
    for name, field in fields.items():
        if examples := [found[name] for _, found in documents if name in found]:
            if learned := lesson(field, examples):
                lessons[name] = learned
            if label := wording(field, examples):
                wordings[name] = label
    if not lessons:
        connection.execute("DELETE FROM layouts WHERE id = ?", (layout,))
        return
    whole = Layout(usual_marks([marks for marks, _ in documents]), len(documents), lessons)
    connection.execute(
        "UPDATE layouts SET learned = ?, wordings = ? WHERE id = ?",
        (_encode(whole), _encode(wordings), layout),
    )
