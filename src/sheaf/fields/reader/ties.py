"""The ways in which a page ties a label to a value, and how sure each is."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from sheaf.fields.reader.spots import Spot

Way = Literal["before", "left", "above", "below", "after", "sentence", "row", "column", "pair"]

BESIDE = 1.0
ABOVE = 0.93
ALIAS = 0.95  # Acme Ltd (the "Supplier")
PAIR = 0.95  # Two labels read as one: a row's and a column's, or a heading's and a label's.
SENTENCE = (0.85, 0.8, 0.7)  # The last two words before it, the last four, the whole clause.
CAPTION = 0.85  # Small print under a line of a form.
FIRM = 0.8  # From here up, a label is the value's own.
TOTAL_OF_COLUMN = 0.78
FURTHER = 0.7  # Other words or values come between the label and the value.
AFTER = 0.62
BELOW = 0.55
ONE_OF_MANY = 0.5  # A column's heading, for one figure of a list.
SECOND_CODE = 0.4  # Another code comes first after the label.


class Tie(NamedTuple):
    label: str
    way: Way
    strength: float

    def times(self, factor: float) -> "Tie":
        return Tie(self.label, self.way, self.strength * factor)


class Ties(NamedTuple):
    """`own` is the label that plainly belongs to the value, which silences the others."""

    all: tuple[Tie, ...]
    own: str = ""
    anchor: "Spot | None" = None  # Where that label stands, if not in the value's own spot.
