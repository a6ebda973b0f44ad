"""A value, and where it came from."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from sheaf.errors import Message

Data: TypeAlias = str | bool | int | float | list[Any] | dict[str, Any] | None
"""JSON. Read numbers are decimal strings and dates are ISO strings: `Kind` tells them apart."""

Method = Literal["exact", "layout", "reader", "model", "derived", "person"]


class Box(NamedTuple):
    """In points, from the top left corner of the upright page."""

    x0: float
    top: float
    x1: float
    bottom: float


def around(boxes: Iterable[Box]) -> Box:
    x0, top, x1, bottom = zip(*boxes, strict=True)
    return Box(min(x0), min(top), max(x1), max(bottom))


class Kind(StrEnum):
    TEXT = "text"
    IDENTIFIER = "identifier"
    NUMBER = "number"
    DATE = "date"
    CHOICE = "choice"
    YESNO = "yesno"  # The data is "yes" or "no", or a bool.
    LIST = "list"
    ANY = "any"  # Whatever JSON a script or a records file gave.


class State(StrEnum):
    FINE = "fine"
    FLAGGED = "flagged"  # In doubt. With no data: it may be there, but could not be read.
    ABSENT = "absent"  # The document does not say.
    EDITED = "edited"  # A person typed or confirmed it.


class Evidence(Struct, frozen=True, omit_defaults=True):
    """A page has `box`; a flow format has `block` and `span`; exact data has `path`."""

    text: str
    method: Method
    page: int | None = None
    box: Box | None = None
    block: int | None = None
    span: tuple[int, int] | None = None
    path: str | None = None
    sources: tuple[str, ...] = ()  # The fields that a derived value came from.

    @staticmethod
    def joined(parts: "Sequence[Evidence]") -> "Evidence":
        """One citation for a value that runs over several lines of a page."""
        first, text = parts[0], "\n".join(part.text for part in parts)
        if first.span is not None:
            return replace(first, text=text, span=(first.span[0], first.span[0] + len(text)))
        return replace(first, text=text, box=around(part.box for part in parts if part.box))


class Alternative(Struct, frozen=True, omit_defaults=True):
    """Another reading, offered to the person who reviews a value."""

    data: Data
    evidence: Evidence | None = None


class Value(Struct, frozen=True, omit_defaults=True):
    data: Data
    kind: Kind = Kind.ANY
    evidence: Evidence | None = None
    flag: Message | None = None
    confidence: float | None = None
    alternatives: tuple[Alternative, ...] = ()
    edited: bool = False
    checked: bool = False  # An independent check, such as a sum, confirmed it.

    @property
    def state(self) -> State:
        if self.flag is not None:
            return State.FLAGGED
        if self.edited:
            return State.EDITED
        return State.ABSENT if self.data is None else State.FINE

    @property
    def typed(self) -> Data | Decimal | date:
        """The data as Python computes with it."""
        if isinstance(self.data, str):
            if self.kind is Kind.NUMBER:
                return Decimal(self.data)
            if self.kind is Kind.DATE:
                return date.fromisoformat(self.data)
        return self.data
