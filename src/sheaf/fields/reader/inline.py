"""A value's labels: first those in its own line or sentence, then those around it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sheaf.fields.reader import words
from sheaf.fields.reader.around import row_heading, ties_around
from sheaf.fields.reader.labels import is_filler, mended, tidy, windows
from sheaf.fields.reader.parts import LONGEST_LABEL, width
from sheaf.fields.reader.ties import (
    ABOVE,
    AFTER,
    ALIAS,
    BELOW,
    BESIDE,
    FIRM,
    FURTHER,
    PAIR,
    SECOND_CODE,
    SENTENCE,
    Tie,
    Ties,
    Way,
)
from sheaf.fields.vocabulary.matcher import is_label

if TYPE_CHECKING:
    from sheaf.fields.reader.candidates import Candidate

RUNNING = 50  # Characters into a line; from here on it is a sentence, not a label and its value.

_ALIAS = re.compile(
    r" ?[,，]? ?[(（](?:the |hereinafter |以下简称|下称|简称)?[:： ]?([^()（）]{1,24})[)）]"
)
_ROLE = re.compile(r"作?为([\u4e00-\u9fff]{2,4}?[人方商])|,? as (?:the |our |your )?([a-z]+)")
_NUMBER_SIGN = re.compile(r"(?i)(?<=[\w.]) ?(?:\bno|\bnr|\bnumber|\bref|#|n[°º])\W*$")
_FIRST_FIGURE = re.compile(r"[!-~]*\d")
_NEXT_CLAUSE = re.compile(r"(?<=[a-zT]) (?:and|but|plus)(?= )")
_CLAUSE_OVER = re.compile(r"[\d，。；;(（]|[,.] | (?:and|but|plus|which|to|until) ")
_BEFORE_A_CODE = re.compile(r"\. ([A-Z][a-z]{3,})(?: [Nn][or]\.?)? #?\S+$")  # A new sentence.
_PAIRED = re.compile(r" ?[/／] ?")


def ties_of(c: "Candidate") -> Ties:
    ties, own = _before(c)
    anchor = None
    parts = c.spot.parts
    if not c.part.label and c.part.end <= parts[0].end:
        around = ties_around(c)
        anchor = around.anchor
        if _is_in_sentence(c):
            ties += (tie.times(FURTHER) for tie in around.all if tie.way == "left")
            ties += _under_heading(around)
        elif ties or c.gap > c.part.start:
            ties += _further(c, around.all, ties[0].label if ties else "")
        else:
            ties, own = list(around.all), around.own
    if own and words.IN_FIGURES.fullmatch(own):
        earlier = [part.label for part in parts if part.label and part.start < c.part.start]
        own = earlier[-1] if earlier else row_heading(c.sheet, anchor or c.spot)
        ties.insert(0, Tie(own, "left", BESIDE))
    ties += _after(c)
    if c.spot.page.kind == "scan":
        ties, own = [tie._replace(label=mended(tie.label)) for tie in ties], mended(own)
    return Ties(tuple(tie for tie in ties if tie.label), own, anchor)


def _is_in_sentence(c: "Candidate") -> bool:
    before = width(c.spot.text[: min(c.start, RUNNING)])
    return before >= RUNNING or (before > 0 and len(c.spot.text) - c.end > 2 * RUNNING)


def _under_heading(around: Ties) -> Iterator[Tie]:
    """The line over a sentence is its label only if it reads as one, and not as a greeting."""
    return (t.times(FIRM) for t in around.all if t.way == "above" and is_label(t.label))


def _lead(c: "Candidate") -> str:
    """The words between the value and the label or value before it."""
    between = c.spot.text[c.gap : c.start]
    if not between:
        return ""
    if c.gap > c.part.start and (joint := _NEXT_CLAUSE.search(between)):
        between = between[joint.end() :]  # What comes before "and" is about the value before.
    lead = tidy(between) if not c.part.label or between.strip() not in ("#", "№") else ""
    if c.sort == "date" and words.WEEKDAY.fullmatch(lead):
        return ""
    # Over a signature; "For:" with a colon names a customer.
    return "on behalf of" if c.sort == "name" and lead.lower() == "for" else lead


def _opening(c: "Candidate") -> str:
    """The words before the first value of its part."""
    return tidy(_FIRST_FIGURE.split(c.spot.text[c.part.start : c.start][:200], maxsplit=1)[0])


def _before(c: "Candidate") -> tuple[list[Tie], str]:
    """The ties, and the value's own label."""
    label, lead, first = tidy(c.part.label), _lead(c), c.gap == c.part.start
    if first and not lead:
        return (
            [*_half_of(c, label, "before"), Tie(label, "before", BESIDE)] if label else []
        ), label
    if c.side == "end" or not lead:
        alike = c.sort == "code" and not is_filler(c.spot.text[c.part.start : c.gap])
        strength = BESIDE if c.side else SECOND_CODE if alike else FURTHER
        shared = [*_half_of(c, label, "before"), Tie(label, "before", strength)]
        return shared + [tie.times(strength) for tie in windows(_opening(c))], ""
    if c.sort == "date" and not first and words.OF_THAT_DATE.fullmatch(lead):
        named_by = _BEFORE_A_CODE.search(c.spot.text, max(c.part.start, c.gap - RUNNING), c.gap)
        thing = (
            named_by[1]
            if named_by
            else " ".join(_NUMBER_SIGN.sub("", _opening(c) or label).split()[-1:])
        )
        opens = bool(named_by) or (c.gap - c.part.start < LONGEST_LABEL / 2 and not label)
        its_date = Tie(
            f"{thing} date", "before" if opens else "sentence", BESIDE if opens else BELOW
        )
        return [its_date, Tie(lead, "sentence", BELOW)], ""
    ties = windows(lead)
    named = is_label(lead) or (c.sort == "code" and _NUMBER_SIGN.search(lead))
    # A word or two before a value that the sentence goes on after is no label: 请于…办理.
    in_passing = c.sort == "date" and len(lead) <= 3 and c.part.end - c.end > 3
    own = lead if ties[0].way == "before" and named and (first or c.start < RUNNING) else ""
    own = "" if in_passing else own
    if outer := label or (_opening(c) if not first and c.start < RUNNING else ""):
        ties.append(Tie(f"{outer} {ties[0].label}", "pair", PAIR))
    if label:
        ties.append(Tie(label, "before", SENTENCE[0] if first and not own else FURTHER))
    return ties, own


def _half_of(c: "Candidate", label: str, way: Way) -> list[Tie]:
    """With "Order number / date" over "4711 / 4 March", each value takes its half."""
    text, halves = c.spot.text, _PAIRED.split(label)
    if len(halves) < 2 or c.whole or text.count(" / ", c.part.start, c.part.end) != len(halves) - 1:
        return []
    index = text.count(" / ", c.part.start, c.start)
    half = halves[index]
    if index and " " in halves[0] and half.islower() and " " not in half:
        half = f"{halves[0].rpartition(' ')[0]} {half}"
    return [Tie(half, way, ABOVE)]


def _further(c: "Candidate", around: tuple[Tie, ...], lead: str) -> Iterator[Tie]:
    """The labels around a spot, for a value that is not the first thing in it."""
    for tie in around:
        if tie.way in ("left", "above"):
            yield from _half_of(c, tie.label, tie.way)
            yield tie.times(BESIDE if c.side else FIRM)
            if lead:
                yield Tie(f"{tie.label} {lead}", "pair", tie.strength * PAIR)


def _after(c: "Candidate") -> Iterator[Tie]:
    rest = c.spot.text[c.end : min(c.part.end, c.end + 2 * LONGEST_LABEL)]
    if not rest:
        return
    if alias := _ALIAS.match(rest):
        yield Tie(tidy(alias[1].strip("“”\"'")), "after", ALIAS if c.sort == "name" else FURTHER)
    elif role := _ROLE.match(rest):
        yield Tie(role[1] or role[2], "after", SENTENCE[0])
    elif c.spot.text[c.end - 1] == "." and rest[1:2].isupper() and rest[2:3].islower():
        return  # The name's full stop also ended the sentence.
    elif c.sort != "text" or not c.whole:
        clause = " ".join(_CLAUSE_OVER.split(rest, maxsplit=1)[0].split()[:4])
        yield Tie(tidy(clause[: 8 if words.HAN.search(clause) else 40]), "after", AFTER)
