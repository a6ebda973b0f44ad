"""Find a value on the page: whole, with its sign, in text that a person can see."""

from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from sheaf.documents.model import Document
from sheaf.fields.pagetext import PageText, letters
from sheaf.fields.spellings import TEXT, UNUSUAL, USUAL, respelled
from sheaf.records.schema import Column
from sheaf.records.value import Data, Evidence, Kind, Method


class Occurrence(NamedTuple):
    text: PageText
    start: int
    end: int
    spellings: tuple[str, ...]  # All that read the value from there.


def same(kind: Kind, first: Data, second: Data) -> bool:
    """Whether two values mean one thing, however each is written."""
    if first in (None, []) or second in (None, []):
        return first in (None, []) and second in (None, [])
    if isinstance(first, list) and isinstance(second, list):
        return {letters(str(x)) for x in first} == {letters(str(x)) for x in second}
    if kind is Kind.NUMBER:
        try:
            return Decimal(str(first)) == Decimal(str(second))
        except InvalidOperation:
            return False
    return letters(str(first)) == letters(str(second))


def ground(
    document: Document,
    column: Column,
    data: Data,
    quote: str | None = None,
    method: Method = "model",
) -> Evidence | None:
    """Where the page states `data`, or None. Inside `quote` if it is there, else the first place.

    A yes, a no or a choice is seldom printed as such: its quote alone grounds it.
    """
    texts = [PageText(page) for page in document.pages]
    quoted = [(text, *span) for text in texts for span in text.find(quote or "", whole=False)]
    members = data if isinstance(data, list) else [data]
    found = [occurrences(texts, column.kind, member) for member in members]
    if found and all(found) and column.kind is not Kind.YESNO:
        within = (
            place
            for place in found[0]
            for text, start, end in quoted
            if text is place.text and place.start < end and start < place.end
        )
        best = next(within, found[0][0])
        return best.text.evidence(best.start, best.end, method)
    if quoted and column.kind in (Kind.YESNO, Kind.CHOICE):
        text, start, end = quoted[0]
        return text.evidence(start, end, method)
    return None


def occurrences(
    texts: Sequence[PageText], kind: Kind, data: Data, *, however_written: bool = False
) -> list[Occurrence]:
    """`however_written` also tries 240501 for a date, and tonnes for kilograms."""
    if data is None:
        return []
    if kind not in USUAL:
        return [found for text in texts for found in _as_text(text, kind, str(data))]
    found = [place for text in texts for place in _spelled(text, kind, data, USUAL[kind])]
    if not found and however_written:
        found = [place for text in texts for place in _spelled(text, kind, data, UNUSUAL[kind])]
    return found


def _spelled(text: PageText, kind: Kind, data: Data, spellings: Sequence[str]) -> list[Occurrence]:
    spans: dict[tuple[int, int], list[str]] = {}
    for spelling in spellings:
        for start, end, read in text.readings(spelling):
            if same(kind, read, data) if kind is Kind.NUMBER else read == data:
                spans.setdefault((start, end), []).append(spelling)
    if kind is Kind.NUMBER:  # The 2026 of a date is not an amount.
        dates = text.readings(USUAL[Kind.DATE][0]) if spans else []
        spans = {s: v for s, v in spans.items() if not any(a < s[1] <= b for a, b, _ in dates)}
    return [Occurrence(text, *span, tuple(names)) for span, names in sorted(spans.items())]


def _as_text(text: PageText, kind: Kind, wanted: str) -> Iterator[Occurrence]:
    wordings = [wanted]
    if kind is Kind.CHOICE:
        from sheaf.fields.vocabulary.matcher import option_wordings

        wordings += option_wordings(wanted)
    seen = set()
    for wording in dict.fromkeys(wordings):
        spans = text.find(wording) if letters(wording) else _symbols(text.text, wording)
        for span in spans:
            if span not in seen:
                seen.add(span)
                printed = text.text[span[0] : span[1]]
                exactly = tuple(name for name in TEXT if respelled(printed, name) == wanted)
                yield Occurrence(text, *span, exactly or TEXT[:1])


def _symbols(text: str, symbol: str) -> Iterator[tuple[int, int]]:
    at = text.find(symbol) if symbol.strip() else -1
    while at >= 0:
        yield at, at + len(symbol)
        at = text.find(symbol, at + 1)
