"""Parsed documents, stored once by content, with the text that people corrected."""

import threading

import msgspec
from msgspec.structs import replace

from sheaf.documents.model import Document, Line, Page, Word
from sheaf.errors import NotFoundError
from sheaf.storage.database import Database

# A run's next steps ask for the document that was just read, and a viewer for the same one again.
RECENT_DOCUMENTS = 32

_decode = msgspec.msgpack.Decoder(Document).decode


class Parsed:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._recent: dict[int, Document] = {}
        self._lock = threading.Lock()  # The server's threads share the recent documents.

    def get(self, content: str, version: int | None = None) -> Document | None:
        """With `version`, only what that version of the reader stored."""
        connection = self._database.connection
        found = connection.execute("SELECT id, version FROM parsed WHERE content = ?", (content,))
        for key, stored_version in found.fetchall():
            if version in (None, stored_version):
                document = self._recent.get(key)
                if document is None:
                    query = "SELECT document FROM parsed WHERE id = ?"
                    document = _decode(connection.execute(query, (key,)).fetchall()[0][0])
                    self._remember(key, document)
                return self.corrected(content, document)
        return None

    def put(self, content: str, version: int, document: Document) -> None:
        row = (content, version, len(document.pages), msgspec.msgpack.encode(document))
        with self._database.unhurried(), self._database.write("files") as connection:
            key = connection.execute("REPLACE INTO parsed VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            connection.execute(
                "UPDATE files SET verdict = NULL, reason = NULL"
                " WHERE content = ? AND verdict IS NOT NULL",
                (content,),
            )
        assert key is not None
        self._remember(key, document)

    def _remember(self, key: int, document: Document) -> None:
        with self._lock:
            self._recent[key] = document
            if len(self._recent) > RECENT_DOCUMENTS:
                del self._recent[next(iter(self._recent))]

    def correct(self, content: str, page: int, line: int, text: str) -> None:
        """The line is remembered by its place and old text, which outlive its index."""
        document = self.get(content)
        pages = () if document is None else document.pages
        if not (0 < page <= len(pages) and 0 <= line < len(pages[page - 1].lines)):
            raise NotFoundError(
                "file.no_line",
                f"The document has no line {line} on page {page}. Open it again.",
                f"文档第 {page} 页没有第 {line} 行。请重新打开。",
            )
        old = pages[page - 1].lines[line]
        x, y = (old.box.x0 + old.box.x1) / 2, (old.box.top + old.box.bottom) / 2
        with self._database.write("files") as connection:
            connection.execute(
                "INSERT INTO text_corrections VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (content, page, x, y, old.text, " ".join(text.split())),
            )

    def corrected(self, content: str, document: Document) -> Document:
        corrections = self._database.connection.execute(
            "SELECT page, x, y, misread, text FROM text_corrections WHERE content = ? ORDER BY id",
            (content,),
        ).fetchall()
        if not corrections:
            return document
        pages = {page.number: page for page in document.pages}
        for number, x, y, misread, text in corrections:
            if number in pages:
                pages[number] = _with_line(pages[number], x, y, misread, text)
        return replace(document, pages=tuple(pages.values()))

    def forget(self, content: str) -> None:
        with self._database.write("files") as connection:
            connection.execute("DELETE FROM parsed WHERE content = ?", (content,))
            connection.execute("DELETE FROM text_corrections WHERE content = ?", (content,))
        with self._lock:
            self._recent.clear()


def _with_line(page: Page, x: float, y: float, misread: str, text: str) -> Page:
    for index, line in enumerate(page.lines):
        box = line.box
        if line.text == misread and box.x0 <= x <= box.x1 and box.top <= y <= box.bottom:
            lines = (*page.lines[:index], _retyped(line, text), *page.lines[index + 1 :])
            tables = tuple(
                replace(
                    table,
                    cells=tuple(
                        replace(cell, text=cell.text.replace(misread, text, 1))
                        if index in cell.lines
                        else cell
                        for cell in table.cells
                    ),
                )
                for table in page.tables
            )
            return replace(page, lines=lines, tables=tables)
    return page


def _retyped(line: Line, text: str) -> Line:
    """Spread the new words evenly over the old line's box."""
    x0, top, x1, bottom = line.box
    model = line.words[0]
    step = (x1 - x0) / max(len(text), 1)
    words, offset = [], 0
    for part in text.split(" "):
        left, right = x0 + offset * step, x0 + (offset + len(part)) * step
        words.append(Word(part, left, top, right, bottom, model.size, model.bold))
        offset += len(part) + 1
    return Line(text, line.box, tuple(words))
