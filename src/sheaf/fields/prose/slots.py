"""What can fill each slot of a pattern, found in one sentence."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from sheaf.records import identifiers, names
from sheaf.records.amounts import AmountMatch, find_amounts
from sheaf.records.currencies import find_currencies
from sheaf.records.dates import Order, find_dates
from sheaf.records.numerals import CHINESE_NUMERAL, ENGLISH_SMALL, count_of
from sheaf.records.periods import Period, Term, find_periods, find_terms

Content = str | Decimal | date | Term | Period | None

BARE_NAME = 0.85  # Capitalised words with no legal form are less surely a whole name.
RARE_SURNAME = 0.3  # The likeness of a Chinese name whose surname is not listed.
USUAL_SURNAME = 0.5
LONGEST_ITEM = 40

SPACED_OUT = re.compile(r"[^\W\d_](?: +[A-Za-zÀ-ž.'-]){5,}")  # J O H N  L E E
_RANGE = re.compile(r" ?(?:[-~〜至到]+|to) ?")
_SPELLED = re.compile(rf"\b{ENGLISH_SMALL}(?:-{ENGLISH_SMALL})?\b|{CHINESE_NUMERAL}{{1,3}}", re.I)
_CAPITALS = re.compile(
    r"(?<![\w'.-])(?!(?i:and|between|by|among|this|dear)\b)"
    r"(?:[A-Z]|[a-z][A-Z])[\w&'.-]*"
    r"(?: (?:(?:of the|of|&|de|for) )?(?!AND\b)[A-Z][\w&'.-]*){0,6}(?:, (?:Jr|Sr|II|III|IV)\b)?"
)
_HONORIFIC = re.compile(r"(?i:mrs?|ms|dr)\.? (?=\w)")
# Around a member of a list: its number, and words that say how well it is known.
_TRIMMINGS = re.compile(
    r"^(?:\d\d?[.)] ?(?!\d))?(?:and |以?及)?"
    r"(?:(?:并?能够?|可|会|并)?(?:熟练|精通|熟悉|掌握|了解|擅长|使用|运用|操作(?!系统))|"
    r"(?i:proficient|skilled|experienced|familiar) (?:in|with) )*"
    r"|等[\u4e00-\u9fff]{0,6}$| ?\d{1,3}%$| ?[★☆●○]+$| ?\((?:\d+\+? years?|(?i:expert|advanced"
    r"|intermediate|good|basic|beginner)|精通|熟练|熟悉|良好|一般)\)$"
)
_ITEM = re.compile(r"(?:\([^()]{0,40}\)|(?! / | - )[^,;:、|•●·▪■\uf000-\uf8ff()])+")


class Filler(NamedTuple):
    start: int
    end: int
    content: Content
    fit: float = 1.0  # How well its shape suits the slot.
    other: date | Decimal | None = None  # A second way to read it.


def fillers(slot: str, text: str, order: Order | None) -> list[Filler]:
    if slot == "date":
        return [Filler(m.start, m.end, m.value, other=m.other) for m in find_dates(text, order)]
    return list(_FINDERS[slot](text))


def _figures(text: str) -> Iterator[tuple[AmountMatch, Filler]]:
    """A range stands for its lower end, which shares the scale of the upper: 15-25k."""
    dated = {place for match in find_dates(text) for place in range(match.start, match.end)}
    found = [match for match in find_amounts(text) if match.start not in dated]
    upper = None
    for match, after in zip(found, [*found[1:], None], strict=False):
        if match is upper:
            continue
        value, end = abs(match.value), match.end
        if after and text[end - 1] == "万" and after.start == end == after.end - 1:
            upper, end, value = after, after.end, value + after.value * 1000  # 2万5.
        elif after and _RANGE.fullmatch(text, match.end, after.start + (after.value < 0)):
            upper, end = after, after.end
            digits = re.search(r"\d+(?:\.\d+)?", text[after.start : after.end].replace(",", ""))
            factor = abs(after.value) / Decimal(digits[0]) if digits and Decimal(digits[0]) else 1
            value *= factor if value * factor <= abs(after.value) else 1
            match = match._replace(currency=match.currency or after.currency)
        yield match, Filler(match.start, end, value)


def _amounts(text: str) -> Iterator[Filler]:
    for match, filler in _figures(text):
        written = text[filler.start : filler.end]
        if not match.percent and (match.currency or match.words or not written.isdecimal()):
            yield filler


def _numbers(text: str) -> Iterator[Filler]:
    figures = [filler for _, filler in _figures(text)]
    yield from figures
    for match in _SPELLED.finditer(text):
        if not any(filler.start <= match.start() < filler.end for filler in figures):
            yield Filler(*match.span(), count_of(match[0]))


def _people(text: str, least: float = RARE_SURNAME) -> Iterator[Filler]:
    if SPACED_OUT.fullmatch(text):
        yield Filler(0, len(text), text)  # Only the page can tell where its words part.
        return
    for match in names.find_people(text, least):
        yield Filler(match.start, match.end, match.value, person_fit(match.value))


def person_fit(name: str) -> float:
    return 0.55 + names.person_likeness(name) / 2


def _names(text: str) -> Iterator[Filler]:
    """Companies; then people and other capitalised words that are no part of one."""
    found = [Filler(m.start, m.end, m.value) for m in names.find_companies(text)]
    bare = [Filler(*m.span(), m[0], BARE_NAME) for m in _CAPITALS.finditer(text)]
    places = {place.value.lower() for place in names.find_places(text)}
    bare = [filler for filler in bare if str(filler.content).lower() not in places]
    for filler in sorted((*_people(text, USUAL_SURNAME), *bare), key=lambda f: f.start - f.end):
        if all(filler.end <= other.start or other.end <= filler.start for other in found):
            found.append(filler)
    return map(_untitled, found)


def _untitled(filler: Filler) -> Filler:
    name = str(filler.content)
    cut = title.end() if (title := _HONORIFIC.match(name)) and not names.is_full_name(name) else 0
    return filler._replace(start=filler.start + cut, content=name[cut:])


def _items(text: str) -> Iterator[Filler]:
    for match in _ITEM.finditer(text):
        item = _TRIMMINGS.sub("", match[0].strip(" ./-"))
        if (
            len(item) <= LONGEST_ITEM
            and re.search(r"[^\W\d]", item)
            and text[match.end() : match.end() + 1] != ":"
        ):
            start = text.index(item, match.start())
            yield Filler(start, start + len(item), item)


def _spans(
    find: Callable[[str], list[names.NameMatch] | list[identifiers.IdentifierMatch]],
) -> Callable[[str], Iterator[Filler]]:
    return lambda text: (Filler(match.start, match.end, match.value) for match in find(text))


_FINDERS: dict[str, Callable[[str], Iterator[Filler]]] = {
    "amount": _amounts,
    "number": _numbers,
    "percent": lambda text: (filler for match, filler in _figures(text) if match.percent),
    "term": lambda text: (Filler(term.start, term.end, term) for term in find_terms(text)),
    "periods": lambda text: (Filler(p.start, p.end, p) for p in find_periods(text)),
    "currency": lambda text: (Filler(m.start, m.end, m.code) for m in find_currencies(text)),
    "name": _names,
    "person": _people,
    "item": _items,
    "company": _spans(names.find_companies),
    "school": _spans(names.find_schools),
    "place": _spans(names.find_places),
    "email": _spans(identifiers.find_emails),
    "phone": _spans(identifiers.find_phones),
}
