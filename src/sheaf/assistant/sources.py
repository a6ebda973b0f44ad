"""The passages that a model has been shown, and whether a quote really stands in one."""

import re
import unicodedata
from typing import NamedTuple

from msgspec import Struct

from sheaf.agents.passages import Passages
from sheaf.records.amounts import find_amounts
from sheaf.records.value import Evidence
from sheaf.workspace.workspace import Workspace

CHECKED_DIGITS = 3  # Shorter numbers are often a list's, or words that the model put in figures.

# A dash is a sign only where no word or number stands before it.
_NUMBER = re.compile(r"(?:(?<![0-9A-Za-z])-[ ¥$€£]?)?\d+(?:[.,]\d+)*")
_GAP = re.compile(r"…|\.{3}")


class Citation(Struct, frozen=True):
    file_id: int
    file: str
    page: int
    quote: str  # As the document has it.
    marks: tuple[Evidence, ...]


class Shown(Struct, frozen=True):
    source: int  # The number by which it is cited.
    file_id: int
    file: str
    page: int
    text: str


class _Source(NamedTuple):
    shown: Shown
    passages: Passages
    rows: list[int]


class Sources:
    def __init__(self, workspace: Workspace) -> None:
        self._documents = workspace.documents
        self._sources: dict[tuple[int, int, tuple[int, int] | None], _Source] = {}
        self.contents: set[str] = set()  # Of every document whose text or values were given out.

    def show(self, file_id: int, page: int, lines: tuple[int, int] | None = None) -> Shown:
        """A page or some of its lines, without any text that speaks to a model."""
        if (key := (file_id, page, lines)) not in self._sources:
            file = self._documents.files.get(file_id)
            self._documents.page(file_id, page)
            passages = Passages(self._documents.document(file_id).part(page, page))
            rows = [
                index
                for index, row in enumerate(passages.rows)
                if lines is None or (row.start < lines[1] and lines[0] < row.stop)
            ]
            name = " / ".join(filter(None, (file.name, file.member)))
            shown = Shown(len(self._sources) + 1, file_id, name, page, passages.text(rows))
            self._sources[key] = _Source(shown, passages, rows)
            self.contents.add(file.content)
        return self._sources[key].shown

    def cite(self, number: int, quote: str) -> Citation | None:
        """None unless that source has these words, with every number whole and with its sign."""
        source = next((s for s in self._sources.values() if s.shown.source == number), None)
        if source is None or not (pieces := [p for p in _GAP.split(quote) if p.strip()]):
            return None
        shown, marks, said = source.shown, list[Evidence](), []
        for piece in pieces:
            place = source.passages.quoted(source.rows, piece)
            if place is None:
                return None
            text = place.text
            first, last = text.line_at(place.start), text.line_at(place.end - 1)
            lines = [
                (line, text.starts[line], text.starts[line + 1] - 1)
                for line in range(first, last + 1)
            ]
            if not _numbers(piece) <= _numbers(text.text[lines[0][1] : lines[-1][2]]):
                return None
            for _, start, stop in lines:
                if max(start, place.start) < min(stop, place.end):
                    marks.append(
                        text.evidence(max(start, place.start), min(stop, place.end), "model")
                    )
            said.append(" ".join(text.text[place.start : place.end].split()))
        return Citation(shown.file_id, shown.file, shown.page, " … ".join(said), tuple(marks))


def invented(answer: str, given: str) -> list[str]:
    """The answer's longer numbers that the model was not given, and so worked out or made up."""
    known = {abs(n) for found in find_amounts(given) for n in (found.value, found.other) if n}
    digits = set(re.findall(r"\d+", given))
    numbers = (
        (answer[found.start : found.end].strip(), abs(found.value))
        for found in find_amounts(answer)
    )
    return list(
        dict.fromkeys(
            text
            for text, size in numbers
            if sum(map(str.isdigit, text)) >= CHECKED_DIGITS
            and size
            and size not in known
            and text.strip("-") not in digits
        )
    )


def _numbers(text: str) -> set[str]:
    found = _NUMBER.findall(unicodedata.normalize("NFKC", text).replace("−", "-"))
    return {re.sub("[ ¥$€£]", "", number) for number in found}
