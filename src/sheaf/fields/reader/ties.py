"""Every way in which a page ties a label to a value."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from sheaf.fields.reader import words
from sheaf.fields.reader.labels import is_filler, is_role, label_in, mended, suits, tidy
from sheaf.fields.reader.parts import LONGEST_LABEL, parts_of, width
from sheaf.fields.reader.sheet import Sheet, open_label
from sheaf.fields.reader.spots import Spot
from sheaf.fields.vocabulary.matcher import is_label

if TYPE_CHECKING:
    from sheaf.fields.reader.candidates import Candidate

Way = Literal["before", "left", "above", "below", "after", "sentence", "row", "column", "pair"]

# How surely each arrangement means that the label names the value.
BESIDE = 1.0
ABOVE = 0.93
ALIAS = 0.95  # Acme Ltd (the "Supplier")
PAIR = 0.95  # Two labels read as one: a row's and a column's, or a heading's and a label's.
SENTENCE = (0.85, 0.8, 0.7)  # The last two words before it, the last four, the whole clause.
FURTHER = 0.7  # Other words or values come between the label and the value.
TOTAL_OF_COLUMN = 0.78
AFTER = 0.62
BELOW = 0.55
RUNNING = 50  # Characters into a line; from here on it is a sentence, not a label and its value.
FAR = 14  # Line heights; beyond this, text on the same row is probably in another column.

_ALIAS = re.compile(
    r" ?[,，]? ?[(（](?:the |hereinafter |以下简称|下称|简称)?[:： ]?([^()（）]{1,24})[)）]"
)
_ROLE = re.compile(r"作?为([\u4e00-\u9fff]{2,4}?[人方商])|,? as (?:the |our |your )?([a-z]+)")
_CLAUSE = re.compile(r"[，。；;！？]|(?<=[a-z]{4})\. (?=[A-Z][a-z]+\b(?![.:]))|^\. |, ")
_NUMBER_SIGN = re.compile(r"(?i)\w\.? ?(?:\bno|\bnr|#|n[°º])\.?$")
_PAIRED = re.compile(r" ?[/／] ?")


class Tie(NamedTuple):
    label: str
    way: Way
    strength: float


class Ties(NamedTuple):
    """`own` is the label that plainly belongs to the value, which silences the others."""

    all: tuple[Tie, ...]
    own: str = ""
    anchor: Spot | None = None  # Where its label stands, if that is not its own spot.


class Headings(NamedTuple):
    role: str = ""  # The party whose block it is in: "Bill to", "销售方".
    depth: int = 0  # Lines between that and the value.
    plain: str = ""  # Any other heading over its block.


def ties_of(c: "Candidate") -> Ties:
    ties, own = _inline(c)
    anchor = None
    if not c.part.label and c.part.end <= parts_of(c.spot.text)[0].end:
        outer, outer_own, anchor = _around(c)
        if own or c.gap > c.part.start or ties:
            outer = _further(c, outer, ties[0].label if ties else "")
        else:
            own = outer_own
        ties += outer
    elif words.IN_FIGURES.fullmatch(c.part.label) and (row := _row_heading(c.sheet, c.spot)):
        ties.append(Tie(row, "left", PAIR))
    if own and words.IN_FIGURES.fullmatch(own):
        parts = [p.label for p in parts_of(c.spot.text) if p.label and p.start < c.part.start]
        own = parts[-1] if parts else _row_heading(c.sheet, anchor or c.spot)
        ties.insert(0, Tie(own, "left", BESIDE))
    ties += _after(c)
    if c.spot.page.kind == "scan":
        ties, own = [tie._replace(label=mended(tie.label)) for tie in ties], mended(own)
    return Ties(tuple(tie for tie in ties if tie.label), own, anchor)


def _inline(c: "Candidate") -> tuple[list[Tie], str]:
    text, label = c.spot.text, tidy(c.part.label)
    between = text[c.gap : c.start]
    lead = "#" if between.strip() in ("#", "№") and not label else tidy(between)
    first = c.gap == c.part.start
    if c.sort == "date" and words.WEEKDAY.fullmatch(lead):
        lead = ""
    elif c.sort == "name" and lead.lower() == "for" and not label:
        lead = "on behalf of"  # Over a signature; "For:" with a colon names a customer.
    if c.side == "end" or (not lead and not first):
        # The second value takes the words that lead up to the first.
        opening = tidy(re.split(r"\d", text[c.part.start : c.start], maxsplit=1)[0])
        alike = c.sort == "code" and not is_filler(text[c.part.start : c.gap])
        strength = BESIDE if c.side else FURTHER - 0.3 * alike
        found = _shared_label(c, label, "before") if label else []
        found += [Tie(label, "before", strength)] if label else []
        return found + [t._replace(strength=t.strength * strength) for t in _windows(opening)], ""
    if not lead:
        return (
            ([*_shared_label(c, label, "before"), Tie(label, "before", BESIDE)], label)
            if label
            else ([], "")
        )
    if c.sort == "date" and not first and words.OF_THAT_DATE.fullmatch(lead):
        thing = tidy(re.split(r"\S*\d", text[c.part.start : c.gap], maxsplit=1)[0]) or label
        thing = " ".join(re.sub(r"(?i) (?:no|nr|n°|number|ref)\W*$", "", thing).split()[-1:])
        strength = BESIDE if c.gap - c.part.start < LONGEST_LABEL / 2 and not label else BELOW
        return [Tie(f"{thing} date", "before", strength), Tie(lead, "sentence", BELOW)], ""
    ties = _windows(lead)
    named = is_label(lead) or (c.sort == "code" and _NUMBER_SIGN.search(lead))
    own = lead if ties[0].way == "before" and named and (first or c.start < RUNNING) else ""
    if label:
        ties += [
            Tie(f"{label} {ties[0].label}", "pair", PAIR),
            Tie(label, "before", FURTHER + (0 if own else 0.15 * first)),
        ]
    elif not first and (
        opening := tidy(re.split(r"\S*\d", text[c.part.start : c.gap], maxsplit=1)[0])
    ):
        if c.start < RUNNING:
            ties.append(Tie(f"{opening} {ties[0].label}", "pair", PAIR))
    return ties, own


def _windows(lead: str) -> list[Tie]:
    """A short lead is a label; of a sentence, the words nearest to the value count most."""
    if not lead:
        return []
    clause = _CLAUSE.split(lead)[-1].strip() or lead
    if words.HAN.search(clause[-4:]):
        if len(lead) <= 10 and clause == lead:
            return [Tie(lead, "before", BESIDE)]
        windows = (clause[-4:], clause[-8:], clause[-20:])
    else:
        pieces = clause.split()
        if len(pieces) <= 5 and clause == lead:
            return [Tie(lead, "before", BESIDE), Tie(" ".join(pieces[-2:]), "sentence", FURTHER)][
                : 1 + (len(pieces) > 2 and not is_label(lead))
            ]
        windows = (" ".join(pieces[-2:]), " ".join(pieces[-4:]), " ".join(pieces[-12:]))
    strengths = dict(zip(reversed(windows), reversed(SENTENCE), strict=True))
    return [Tie(window, "sentence", strengths[window]) for window in reversed(strengths)]


def _shared_label(c: "Candidate", label: str, way: Way) -> list[Tie]:
    """ "Order number / date" over "4711 / 4 March": each value takes its half."""
    value = c.spot.text[c.part.start : c.part.end]
    halves = _PAIRED.split(label)
    if len(halves) < 2 or c.whole or value.count(" / ") != len(halves) - 1:
        return []
    index = c.spot.text.count(" / ", c.part.start, c.start)
    ties = [Tie(halves[index], way, ABOVE)]
    if index and " " in halves[0] and halves[index].islower() and " " not in halves[index]:
        return [Tie(f"{halves[0].rpartition(' ')[0]} {halves[index]}", way, ABOVE)]
    return ties


def _further(c: "Candidate", outer: list[Tie], lead: str) -> list[Tie]:
    ties = []
    for tie in outer:
        if tie.way in ("left", "above"):
            ties += _shared_label(c, tie.label, tie.way)
            ties.append(tie._replace(strength=tie.strength * (BESIDE if c.side else FURTHER + 0.1)))
            if lead:
                ties.append(Tie(f"{tie.label} {lead}", "pair", tie.strength * PAIR))
    return ties


def _as_label(spot: Spot | None) -> str:
    """The spot's words, if they could be a label whose value stands elsewhere."""
    return "" if spot is None else label_in(spot.text)


def _left_of(sheet: Sheet, spot: Spot) -> Spot | None:
    """Past a currency, a colon or a rate that stands alone."""
    left = sheet.left(spot)
    for _ in range(3):
        if left is None or not is_filler(left.text):
            break
        left = sheet.left(left)
    return left


def _row_heading(sheet: Sheet, spot: Spot) -> str:
    """The first label to the left, past other values."""
    left: Spot | None = spot
    for _ in range(8):
        if left is None or (left := _left_of(sheet, left)) is None:
            break
        if (label := _as_label(left) or tidy(parts_of(left.text)[0].label)) and not re.search(
            r"[元圆圓].{0,5}[整正角分]$", label
        ):
            if not words.IN_FIGURES.fullmatch(label):
                return label
    return ""


def _around(c: "Candidate") -> tuple[list[Tie], str, Spot | None]:
    sheet, spot = c.sheet, c.spot
    ties, own, anchor = [], "", None
    left, upper = _left_of(sheet, spot), sheet.above(spot)
    beside, over = _as_label(left), _as_label(upper)
    beside, over = (label if suits(label, c.sort) else "" for label in (beside, over))
    firm_over = bool(over and open_label(upper))
    if left is not None and beside:
        strength = BESIDE * _left_odds(c, left, firm_over)
        ties.append(Tie(beside, "left", strength))
        if strength > 0.8 and (
            open_label(left) or is_label(beside) or (c.amount and c.whole and width(beside) > 3)
        ):
            own, anchor = beside, left
        elif width(beside) > 30:
            ties += [t._replace(strength=t.strength * strength) for t in _windows(beside)]
        if (wrap := _label_start(sheet, left)) is not None:
            ties.append(Tie(f"{wrap} {beside}", "pair", strength))
    if upper is not None and over:
        strength = ABOVE * _above_odds(c, upper) * (FURTHER if _heads_a_list(c) else 1)
        ties.append(Tie(over, "above", strength))
        if not own and firm_over and strength > 0.8:
            own, anchor = over, upper
        if (wrap := _label_start(sheet, upper)) is not None:
            ties.append(Tie(f"{wrap} {over}", "pair", strength))
    if c.sort in ("number", "date") or (beside and firm_over):
        ties += _crossed(c, beside, over)
    if (
        not own
        and (lower := next(sheet.downwards(spot, 1.0), None))
        and (under := _as_label(lower))
    ):
        if not parts_of(lower.text)[-1].colon and not _has_value_beside(sheet, lower):
            alone = next(sheet.downwards(lower, 0.8), None) is None
            ties.append(Tie(under, "below", BELOW + 0.3 * (alone and lower.size < spot.size)))
    return ties, own, anchor


def _label_start(sheet: Sheet, label: Spot) -> str | None:
    """The line above a label, if that is the label's first line or its other language."""
    upper = sheet.above(label)
    if upper is None or label.top - upper.bottom > 0.5 * label.height:
        return None
    words_above = _as_label(upper)
    if not words_above or parts_of(upper.text)[-1].colon:
        return None
    right = sheet.right(upper)
    alone = right is None or right is sheet.right(label) or not words.DIGIT.search(right.text)
    return words_above if alone else None


def _left_odds(c: "Candidate", left: Spot, firm_over: bool) -> float:
    sheet, spot = c.sheet, c.spot
    colon = parts_of(left.text)[-1].colon or spot.text[0] in ":："
    lower = sheet.below(left)
    if c.sort in ("text", "name") and not colon and _in_heading_row(sheet, left):
        return 0.35
    if c.sort in ("number", "date") or (left.cell and colon):
        return 0.8 if firm_over and not colon and not open_label(left) else 1.0
    odds = 1.0
    if not (left.cell and spot.cell) and spot.x0 - left.x1 > FAR * spot.height:
        odds = 0.9 if c.sort == "code" or open_label(lower) else 0.6
    if lower is not None and not open_label(lower) and c.sort != "code":
        # A label with its value below it, and this is the next column's label or text.
        heads = lower.top - left.bottom < 1.2 * left.height and not parts_of(lower.text)[0].label
        if heads and not colon and spot.styled_like(left) and not lower.styled_like(left):
            odds *= 0.45
        elif heads and spot.x0 - left.x1 > 6 * spot.height and not left.cell:
            odds *= 0.8
    return odds


def _above_odds(c: "Candidate", upper: Spot) -> float:
    sheet, spot = c.sheet, c.spot
    gap = (spot.top - upper.bottom) / max(spot.height, upper.height)
    odds = 1.0 if gap < 1.6 or (upper.cell and spot.cell and gap < 3) else 0.75 if gap < 3 else 0.5
    if _has_value_beside(sheet, upper) or (
        _in_label_column(sheet, spot) and _in_label_column(sheet, upper)
    ):
        odds *= 0.45
    return odds


def _in_heading_row(sheet: Sheet, spot: Spot) -> bool:
    """Whether its row holds only labels, over a row of their values."""
    row = sheet.row(spot)
    if len(row) < 2 or any(
        words.DIGIT.search(label_of.text) or not _as_label(label_of) for label_of in row
    ):
        return False
    if any(all(map(open_label, three)) for three in zip(row, row[1:], row[2:], strict=False)):
        return True
    lower = [next(sheet.downwards(head, 2.2), None) for head in row]
    values = [s for s in lower if s is not None and s.level_with(lower[0] or s)]
    if len(set(values)) < len(row) - (len(row) > 3) or open_label(lower[0]):
        return False
    # In a form that goes label, value, label, value, every other cell below is a label.
    return (
        len(row) % 2 == 1
        or any(s and not _as_label(s) for s in lower[::2])
        or (all(s.bold for s in row) and not values[0].bold)
    )


def _in_label_column(sheet: Sheet, spot: Spot) -> bool:
    """The third cell of a row of a form that goes label, value, label, value."""
    value = sheet.left(spot) if spot.cell else None
    return value is not None and not open_label(value) and bool(open_label(sheet.left(value)))


def _heads_a_list(c: "Candidate") -> bool:
    """Another figure follows it in its column, so the heading is not its alone."""
    lower = next(c.sheet.downwards(c.spot), None) if c.amount else None
    return lower is not None and not words.LETTER.search(lower.text) and c.whole


def _has_value_beside(sheet: Sheet, label: Spot) -> bool:
    right = sheet.right(label)
    if right is None or parts_of(right.text)[0].label:
        return False
    if not parts_of(label.text)[-1].colon and _in_heading_row(sheet, label):
        return False
    if right.x0 - label.x1 > FAR * label.height and not (label.cell and right.cell):
        lower = sheet.below(label)
        return bool(open_label(lower)) and bool(words.DIGIT.search(right.text))
    if words.DIGIT.search(right.text):
        return bool(open_label(sheet.below(label))) or right.x0 - label.x1 < 6 * label.height
    if not suits(_as_label(label), "name"):
        return False
    return parts_of(label.text)[-1].colon or not right.styled_like(label)


def _has_figure_right(sheet: Sheet, spot: Spot) -> bool:
    right = sheet.right(spot)
    return right is not None and bool(words.DIGIT.search(right.text)) and not label_in(right.text)


def _crossed(c: "Candidate", beside: str, over: str) -> Iterator[Tie]:
    """A row's heading with a column's heading."""
    sheet, spot = c.sheet, c.spot
    row = beside or _row_heading(sheet, spot)
    if row and not beside:
        yield Tie(row, "row", FURTHER)
    if not row and over:
        return
    column = over
    if not column:
        head = next((s for s in sheet.upwards(spot, 2.5) if not words.DIGIT.search(s.text)), None)
        near = _as_label(head) if head and width(head.text) < LONGEST_LABEL / 2 else ""
        column = near or _as_label(sheet.column_heading(spot))
        if column and words.TOTAL.match(row) and (not beside or _has_figure_right(sheet, spot)):
            yield Tie(column, "column", TOTAL_OF_COLUMN)
        elif column and not beside:
            one_of_many = _heads_a_list(c) or bool(row)
            yield Tie(column, "column", FURTHER - 0.2 * one_of_many + 0.1 * spot.bold)
        elif near and spot.cell is not None:
            yield Tie(column, "column", BELOW)
    if row and column:
        yield Tie(f"{row} {column}", "pair", PAIR)


def _after(c: "Candidate") -> Iterator[Tie]:
    rest = c.spot.text[c.end : c.part.end]
    if not rest:
        return
    if alias := _ALIAS.match(rest):
        yield Tie(tidy(alias[1].strip("“”\"'")), "after", ALIAS if c.sort == "name" else FURTHER)
    elif role := _ROLE.match(rest):
        yield Tie(role[1] or role[2], "after", SENTENCE[0])
    elif c.sort != "text" or not c.whole:
        clause = re.split(r"[\d，。；;(（]|[,.] ", rest, maxsplit=1)[0]
        yield Tie(
            tidy(" ".join(clause.split()[:4])[: 8 if words.HAN.search(clause) else 40]),
            "after",
            AFTER,
        )


def headings_of(c: "Candidate") -> Headings:
    sheet, spot, anchor = c.sheet, c.spot, c.ties.anchor
    for part in reversed(parts_of(spot.text)):
        if part.start < c.part.start and part.label and is_role(part.label):
            return Headings(part.label)
    side = sheet.side_heading(spot)
    if side is not None and is_role(side.text):
        return Headings(side.text)
    plain = _as_label(side)
    best = Headings(plain=plain)
    for start in (spot, anchor) if anchor and anchor.level_with(spot) else (spot,):
        last = start
        for depth, upper in enumerate(sheet.upwards(start)):
            if best.role and depth >= best.depth:
                break
            if role := _role_at(sheet, upper):
                best = Headings(role, depth, plain)
                break
            if not plain and _is_heading(sheet, upper, last):
                plain = _as_label(upper)
            last = upper
    if not best.role and (left := sheet.left(anchor or spot)) and is_role(open_label(left)):
        if (anchor or spot).x0 - left.x1 < FAR / 2 * spot.height:
            return Headings(open_label(left), 0, plain)
    return best._replace(plain=plain)


def _role_at(sheet: Sheet, spot: Spot) -> str:
    label = parts_of(spot.text)[0].label
    if not label and (left := sheet.left(spot)) and spot.x0 - left.x1 < FAR / 2 * spot.height:
        label = open_label(left)
    return label if label and is_role(label) else ""


def _is_heading(sheet: Sheet, spot: Spot, lower: Spot) -> bool:
    if not _as_label(spot) or words.DIGIT.search(spot.text) or _has_value_beside(sheet, spot):
        return False
    return not spot.styled_like(lower) or bool(open_label(spot)) or spot.text.isupper()
