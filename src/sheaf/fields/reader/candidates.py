"""Every piece of a document that could be some field's value, by kind."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sheaf.documents.model import Document
from sheaf.fields.reader import words
from sheaf.fields.reader.headings import Headings, headings_of
from sheaf.fields.reader.inline import ties_of
from sheaf.fields.reader.marks import Habits, habits_of, marks_of
from sheaf.fields.reader.names import is_mere_lead, mended_name, name_spans, rest_of_name
from sheaf.fields.reader.parts import Part, width
from sheaf.fields.reader.sheet import Sheet, open_label
from sheaf.fields.reader.spots import Spot, join, join_wrapped, spots_of
from sheaf.fields.reader.ties import Ties
from sheaf.fields.vocabulary.matcher import find_labels
from sheaf.records.amounts import AmountMatch
from sheaf.records.dates import parse_date
from sheaf.records.identifiers import find_emails, find_ibans, find_phones, find_tax_ids
from sheaf.records.numerals import narrow
from sheaf.records.value import Evidence

Sort = Literal["date", "number", "code", "name", "text", "email", "phone", "choice"]
Side = Literal["start", "end"]

WRAPS_AT = 24  # A shorter value is not taken to go on in the next line.

_OFFICIAL_NUMBER = re.compile(
    r"(?:^|(?<=[ ，（为]))[\u4e00-\u9fff]{1,8}[〔\[【(（]20\d\d[〕\]】)）]第?\d+号"
    r"|^[\u4e00-\u9fff]{1,6}字第?\d{4,}号?$"
)
_GROUPED_CODE = re.compile(
    r"(?<![\w/.-])(?:(?:^|(?=GB|XI|IE|FR|NL|BE))[A-Z]{2} ?)?"
    r"[\d*]{1,9}(?:(?: ?[-/] ?|[ .])[A-Z]{0,2}[\d*]{1,9}){1,8}(?![\w%])"
)


@dataclass(slots=True, eq=False)
class Candidate:
    sort: Sort
    data: str  # As a `Value` holds it.
    sheet: Sheet
    spot: Spot
    part: Part
    start: int
    end: int
    gap: int  # Where the words that lead up to it begin.
    other: str | None = None  # The second reading of 03/04/2026 or 1.234.
    amount: AmountMatch | None = None
    side: Side | None = None  # Which end of a range it is.
    doubt: float = 0.0  # How far its own spelling speaks against it.
    cited: Spot | None = None  # The whole of a value that goes on below `spot`.
    found_ties: Ties | None = None
    found_headings: Headings | None = None

    @property
    def ties(self) -> Ties:
        if self.found_ties is None:
            self.found_ties = ties_of(self)
        return self.found_ties

    @property
    def headings(self) -> Headings:
        if self.found_headings is None:
            self.found_headings = headings_of(self)
        return self.found_headings

    @property
    def whole(self) -> bool:
        """Nothing else shares its label."""
        return self.start <= self.part.start + 1 and self.end >= self.part.end - 1

    @property
    def key(self) -> str | Decimal:
        """Equal for two spellings of one value."""
        return key_of(self.data) if self.amount is None else self.amount.value

    def evidence(self) -> Evidence:
        if self.cited is not None:
            return self.cited.evidence(0, len(self.cited.text))
        return self.spot.evidence(self.start, self.end)

    def overlaps(self, other: "Candidate") -> bool:
        return self.spot is other.spot and self.start < other.end and other.start < self.end


def key_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class Candidates:
    """Each sort is searched for once, when a field first wants it."""

    def __init__(self, sheets: Sequence[Sheet], habits: Habits) -> None:
        self.sheets = sheets
        self.habits = habits
        self.fits: dict[str, list[tuple[Candidate, float]]] = {}  # By shape, kept for `rank`.
        self._found: dict[Sort, list[Candidate]] = {}

    def of(self, sort: Sort) -> list[Candidate]:
        if sort in self._found:
            return self._found[sort]
        if sort in ("date", "number", "code"):
            self._found |= {"date": [], "number": [], "code": []}
            for sheet, spot, part in self.parts():
                for candidate in _figures(sheet, spot, part, self.habits):
                    self._found[candidate.sort].append(candidate)
        else:
            find = _FINDERS.get(sort)
            self._found[sort] = [c for place in self.parts() for c in find(*place)] if find else []
        return self._found[sort]

    def parts(self) -> Iterator[tuple[Sheet, Spot, Part]]:
        for sheet in self.sheets:
            for spot in sheet.spots:
                for part in spot.parts:
                    yield sheet, spot, part


def candidates_of(document: Document) -> Candidates:
    sheets = [Sheet(join_wrapped(spots_of(page))) for page in document.pages]
    return Candidates(sheets, habits_of(document))


def _figures(sheet: Sheet, spot: Spot, part: Part, habits: Habits) -> list[Candidate]:
    text, base = spot.text[part.start : part.end], part.start
    marks = marks_of(text, habits)
    if not (marks.dates or marks.numbers or marks.codes):
        return []
    ends = [d.end for d in marks.dates] + [n.end for n in marks.numbers if n.symbol or n.decimal]
    ends += [end for start, end in marks.codes if end - start > 3 or text[start].isalpha()]

    def make(sort: Sort, data: str, start: int, end: int) -> Candidate:
        gap = max((e for e in ends if e <= start), default=0)
        return Candidate(sort, data, sheet, spot, part, base + start, base + end, base + gap)

    found = []
    for index, day in enumerate(marks.dates):
        found.append(made := make("date", day.value.isoformat(), day.start, day.end))
        made.other = day.other.isoformat() if day.other else None
        if index and words.RANGE_JOINT.fullmatch(text, marks.dates[index - 1].end, day.start):
            found[-2].side, made.side = "start", "end"
    for number in marks.numbers:
        found.append(made := make("number", format(number.value, "f"), number.start, number.end))
        made.amount = number
        made.other = None if number.other is None else format(number.other, "f")
    for start, end in marks.codes:
        code = narrow(text[start:end])
        found.append(make("code", code, start, end))
        if len(code) >= 8 and code[:2] in ("19", "20") and (bare := _compact_date(code)):
            found.append(made := make("date", bare, start, end))
            made.doubt = 0.25
    if marks.codes and " " in text and not any(n.decimal for n in marks.numbers):
        for grouped in _GROUPED_CODE.finditer(text):
            start, end = grouped.span()
            dated = any(day.start < end and start < day.end for day in marks.dates)
            if " " in grouped[0] and not dated:
                found.append(make("code", grouped[0], start, end))
    found += (make("code", m[0], *m.span()) for m in _OFFICIAL_NUMBER.finditer(text))
    if len(text) > 8 and marks.codes:
        for known in (*find_tax_ids(text), *find_ibans(text)):
            whole = make("code", known.value, known.start, known.end)
            pieces = [c for c in found if c.sort == "code" and c.overlaps(whole)]
            if all(whole.start <= c.start and c.end <= whole.end for c in pieces):
                found = [*(c for c in found if c not in pieces), whole]
    return found


def _compact_date(code: str) -> str | None:
    digits = re.fullmatch(r"(\d{8})(?:/?\d{6})?", code)
    day = parse_date(digits[1]) if digits else None
    return day.value.isoformat() if day else None


def _texts(sheet: Sheet, spot: Spot, part: Part) -> Iterator[Candidate]:
    text = spot.text[part.start : part.end]
    if part.is_open and not part.colon and len(spot.parts) == 1:
        # "Cash" and "Express" are labels on one page and values on another.
        plain = Part("", 0, len(spot.text))
        yield Candidate("text", spot.text, sheet, spot, plain, 0, plain.end, 0, doubt=0.4)
    text = words.SEAL.sub("", text) if text[-1:] in ")）" else text
    if not text or words.NOTHING.fullmatch(text):
        return
    end = part.start + len(text)
    whole = Candidate("text", text, sheet, spot, part, part.start, end, part.start)
    if end == len(spot.text) and width(text) >= WRAPS_AT:
        _go_on(whole, list(_wrapped(whole)))
    yield whole
    if " / " in text and "/" in whole.ties.own:  # "Vessel / voyage" names two values.
        for half in re.finditer(r"(?:^|(?<= / ))(?:(?! / ).)+", text):
            start, stop = part.start + half.start(), part.start + half.end()
            yield Candidate("text", half[0], sheet, spot, part, start, stop, start)
        whole.doubt = 0.2
    if not part.label:
        for start, stop in find_labels(text)[:1]:
            rest = text[stop:].lstrip(" .#-")
            if start == 0 and text[stop : stop + 1] == " " and rest:
                inner = Part(text[:stop], end - len(rest), end)
                yield Candidate(
                    "text", rest, sheet, spot, inner, inner.start, end, inner.start, doubt=0.2
                )


def _wrapped(first: Candidate) -> Iterator[Spot]:
    """The lines below a labelled value that have no label of their own and line up with it."""
    sheet, spot = first.sheet, first.spot
    label = None if first.part.label else sheet.left(spot)
    if label is None and not first.part.label:
        return
    x0 = spot.box_of(first.start, first.end).x0
    for lower in sheet.downwards(spot, 0.6):
        before = sheet.left(lower)
        beside_label = label and before and before is not label and before.x1 > label.x0
        if beside_label or lower.cell is not spot.cell or not lower.styled_like(spot):
            return
        if abs(lower.x0 - x0) > spot.height or lower.parts[0].label:
            return
        yield lower


def _go_on(candidate: Candidate, lower: Sequence[Spot]) -> None:
    if lower:
        candidate.cited = join([candidate.spot.cut(candidate.start, candidate.end), *lower])
        candidate.data = candidate.cited.text


def with_block(candidate: Candidate) -> Candidate:
    """The candidate with the rest of its address."""
    c = candidate
    lower = []
    for spot in c.sheet.downwards(c.spot, 0.8) if c.cited is None else ():
        if spot.parts[0].label or words.CONTACT.search(spot.text):
            break
        before = c.sheet.left(spot)
        if open_label(before) and before and spot.x0 - before.x1 < 10 * spot.height:
            break
        lower.append(spot)
    longer = Candidate(
        "text", c.data, c.sheet, c.spot, c.part, c.start, c.end, c.gap, cited=c.cited
    )
    _go_on(longer, lower)
    return longer


def _names(sheet: Sheet, spot: Spot, part: Part) -> Iterator[Candidate]:
    text = mended_name(spot.text) if spot.page.kind == "scan" else spot.text
    for start, end in name_spans(text[part.start : part.end]):
        start, end = part.start + start, part.start + end
        own = part._replace(start=start) if is_mere_lead(text[part.start : start]) else part
        found = Candidate("name", text[start:end], sheet, spot, own, start, end, own.start)
        lower = next(sheet.downwards(spot, 0.7), None) if end == len(spot.text) else None
        if (
            lower is not None
            and lower.styled_like(spot)
            and (rest := rest_of_name(found.data, lower.text))
        ):
            _go_on(found, [lower.cut(0, rest)])
        yield found


def _emails(sheet: Sheet, spot: Spot, part: Part) -> Iterator[Candidate]:
    for found in find_emails(spot.text[part.start : part.end]):
        start, end = part.start + found.start, part.start + found.end
        yield Candidate("email", found.value, sheet, spot, part, start, end, part.start)


def _phones(sheet: Sheet, spot: Spot, part: Part) -> Iterator[Candidate]:
    gap = part.start
    for found in find_phones(spot.text[part.start : part.end]):
        start, end = part.start + found.start, part.start + found.end
        yield Candidate("phone", found.value, sheet, spot, part, start, end, gap)
        gap = end


_FINDERS: dict[Sort, Callable[[Sheet, Spot, Part], Iterator[Candidate]]] = {
    "text": _texts,
    "name": _names,
    "email": _emails,
    "phone": _phones,
}
