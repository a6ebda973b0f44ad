"""The headings over the block in which a value stands."""

from typing import TYPE_CHECKING, NamedTuple

from sheaf.fields.reader import words
from sheaf.fields.reader.around import FAR, as_label, has_value_beside, is_masthead
from sheaf.fields.reader.labels import is_role
from sheaf.fields.reader.sheet import Sheet, open_label
from sheaf.fields.reader.spots import Spot

if TYPE_CHECKING:
    from sheaf.fields.reader.candidates import Candidate


class Headings(NamedTuple):
    role: str = ""  # The party whose block it is in: "Bill to", "销售方".
    depth: int = 0  # Lines between that and the value.
    plain: str = ""  # Any other heading over its block.


def headings_of(c: "Candidate") -> Headings:
    sheet, spot, anchor = c.sheet, c.spot, c.ties.anchor
    for part in reversed(spot.parts):
        if part.start < c.part.start and part.label and is_role(part.label):
            return Headings(part.label)
    side = sheet.side_heading(spot)
    if side is not None and is_role(side.text):
        return Headings(side.text)
    starts = (spot, anchor) if anchor and anchor.level_with(spot) else (spot,)
    found = [_upwards(sheet, start) for start in starts]
    plain = as_label(side) or next((one.plain for one in found if one.plain), "")
    roles = [one for one in found if one.role]
    if (beside := _role_beside(sheet, anchor or spot)) and (anchor or not roles):
        return Headings(beside, 0, plain)
    if not roles:
        return Headings(plain=plain)
    return min(roles, key=lambda one: one.depth)._replace(plain=plain)


def _upwards(sheet: Sheet, start: Spot) -> Headings:
    plain, lower = "", start
    for depth, upper in enumerate(sheet.upwards(start)):
        label = upper.parts[0].label
        if role := _as_role(upper, label) if label else _role_beside(sheet, upper):
            return Headings(role, depth, plain)
        if not plain and _is_heading(sheet, upper, lower):
            plain = as_label(upper)
        lower = upper
    return Headings(plain=plain)


def _role_beside(sheet: Sheet, spot: Spot) -> str:
    left = sheet.left(spot)
    label = open_label(left) if left and spot.x0 - left.x1 < FAR / 2 * spot.height else ""
    return _as_role(left, label) if left and label else ""


def _as_role(spot: Spot, label: str) -> str:
    return label if spot.labels_a in ("party", "company") or is_role(label) else ""


def _is_heading(sheet: Sheet, spot: Spot, lower: Spot) -> bool:
    if not as_label(spot) or words.DIGIT.search(spot.text) or has_value_beside(sheet, spot):
        return False
    if is_masthead(sheet, spot):
        return False
    return not spot.styled_like(lower) or bool(open_label(spot)) or spot.text.isupper()
