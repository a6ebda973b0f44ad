"""Text values that stand inside a sentence: after one of the field's wordings, or by their form."""

import re
from collections.abc import Iterator

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, Candidates
from sheaf.fields.reader.parts import Part, width
from sheaf.fields.reader.phrases import any_of
from sheaf.fields.reader.sheet import Sheet
from sheaf.fields.reader.spots import Spot
from sheaf.fields.reader.ties import SENTENCE, Tie, Ties
from sheaf.fields.reader.wanted import Wanted
from sheaf.fields.vocabulary.matcher import find_labels
from sheaf.records.amounts import AmountMatch
from sheaf.records.dates import find_dates
from sheaf.records.numerals import ENGLISH_SMALL, count_of

MOST_WORDINGS = 120
LONGEST_VALUE = 80
SENTENCE_WIDTH = 36
UNJOINED = 0.55  # The doubt where no "is" or 为 shows that the next words are the value.
IN_PASSING = 0.05  # The doubt in a proper name or a form that a sentence merely holds.

_PROPER = re.compile(
    r"(?<=[a-z,] )[A-Z][\w'&/.-]*\w(?:(?: (?:of|de|and|&|upon|am))? [A-Z0-9][\w'&/-]*){0,4}"
)
_COUNT = re.compile(
    r"(?<![第\d])[一二两三四五六七八九十]{1,3}(?=个月|[天晚年]|小时)"
    rf"|(?i:\b{ENGLISH_SMALL}(?:-{ENGLISH_SMALL})?(?=[ -](?:month|day|night|hour|year)))"
)
# A thing that a sentence speaks of: "we tested your piston pump," and 送检的麦田土壤已….
_THING = re.compile(
    r"(?:(?<=\byour )|(?<=ed the ))[a-z][a-z-]+(?: [a-z][a-z-]+){0,2}?"
    r"(?=[,.;(]| \(| (?:on|at|in|with|was|were|is|has|have|for|from|and|which|that|will)\b)"
    r"|(?:(?<=[检修购买订交供送产租请办]的)|(?<=[我贵][司室厂部院校])|(?<=^关于))"
    r"(?![于在已的将])(?:(?!的)[\w-]){2,12}?(?=[（(，。；]|已|于|进行|经|共|出现|发生|故障|的)"
)
_BRACKETED = re.compile(r"(?<=[(（])[^()（）]{2,20}(?=[)）])")
_QUOTED = re.compile(r"(?<=[《“\"])[^《》“”\"]{2,60}(?=[》”\"])")
# Where a Chinese value ends although no punctuation does.
_GOES_ON = re.compile(
    r"(?<=..)(?:起运|出发|发[往出]|运[往至]|拜访|出差|洽谈|调研|培训|参加|进行|办理|使用|担任|至|到|前往|[(（])"
)
_REASON_OVER = re.compile(r"(?<=..)(?:[于自]\d|需要?$|特?申请|一职)")


def mentions(wanted: Wanted, found: Candidates) -> Iterator[Candidate]:
    weak = [w for c in wanted.meaning.concepts for w in c.weak if words.HAN.match(w)]
    known = (*wanted.meaning.wordings[:MOST_WORDINGS], *weak)
    wording = any_of(tuple(w for w in known if len(w) > 1 or w == "因" or wanted.shape == "place"))
    for sheet, spot, part in found.parts():
        if part.end - part.start < 6:
            continue
        for match in wording.finditer(spot.text, part.start, part.end):
            yield from _after(match, wanted, sheet, spot, part)
        if width(spot.text[part.start : part.end]) < SENTENCE_WIDTH and not wanted.form:
            continue
        form = wanted.form
        if form and not spot.text.isascii():
            yield from _in_brackets(form, sheet, spot, part)
        if form and words.HAN.search(spot.text) and "(?<=" not in form.pattern[:12]:
            form = None  # Without spaces, only a form that looks behind it knows where it starts.
        thing = _THING if wanted.shape == "text" and not wanted.spelt_out else None
        for pattern in filter(None, (_PROPER, _QUOTED, form, thing)):
            for match in pattern.finditer(spot.text, part.start, part.end):
                start, end = match.span()
                if _stands_out(spot.text, start, end, part):
                    yield Candidate(
                        "text",
                        match[0],
                        sheet,
                        spot,
                        part,
                        start,
                        end,
                        part.start,
                        doubt=IN_PASSING,
                    )


def _in_brackets(
    form: re.Pattern[str], sheet: Sheet, spot: Spot, part: Part
) -> Iterator[Candidate]:
    """As a department stands after a person's name."""
    for match in _BRACKETED.finditer(spot.text, part.start, part.end):
        if form.fullmatch(match[0]):
            ties = Ties(())
            yield Candidate(
                "text", match[0], sheet, spot, part, *match.span(), part.start, found_ties=ties
            )


def _stands_out(text: str, start: int, end: int, part: Part) -> bool:
    """Not the whole of its part, nor the tail of a longer name, nor a month."""
    before = text[max(part.start, start - 30) : start].split()
    tail = bool(before) and before[-1].istitle() and before[-1].isalpha() and len(before) < 3
    return (
        end - start < part.end - part.start - 5
        and not tail
        and not find_dates(text[start : end + 7])
    )


def spaced_codes(form: re.Pattern[str], found: Candidates) -> Iterator[Candidate]:
    """A code with a space in it, such as a number plate, inside a longer text."""
    for sheet, spot, part in found.parts():
        for match in form.finditer(spot.text, part.start, part.end):
            if " " in match[0] and len(match[0]) < part.end - part.start:
                yield Candidate("code", match[0], sheet, spot, part, *match.span(), part.start)


def spelt_counts(found: Candidates) -> Iterator[Candidate]:
    """ "三个月" and "twelve months", which are numbers only to a field that asks for their unit."""
    for sheet, spot, part in found.parts():
        for match in _COUNT.finditer(spot.text, part.start, part.end):
            amount = AmountMatch(*match.span(), count_of(match[0]))
            data = format(amount.value, "f")
            yield Candidate(
                "number", data, sheet, spot, part, *match.span(), part.start, amount=amount
            )


def _is_cut_short(match: re.Match[str]) -> bool:
    """The wording is only a piece of a longer label, as 项目 is of 项目经理 and 因 of 原因."""
    start, end = match.span()
    return any(
        a <= start and end <= b and b - a > end - start for a, b in find_labels(match.string)
    )


def _after(
    match: re.Match[str], wanted: Wanted, sheet: Sheet, spot: Spot, part: Part
) -> Iterator[Candidate]:
    text, chinese = spot.text, bool(words.HAN.match(match[0]))
    joint = words.COPULA.match(text, match.end(), part.end)
    assert joint is not None  # All of it is optional.
    if not joint[0] and not (chinese and re.search("[，。]", text)):
        return
    if chinese and not joint[0] and _is_cut_short(match):
        return
    stop = words.CLAUSE_END.search(text, joint.end(), part.end)
    end = stop.start() if stop else part.end
    goes_on = _GOES_ON if wanted.shape == "place" else _REASON_OVER
    if chinese and (verb := goes_on.search(text, joint.end(), end)):
        end = verb.start()
    value = text[joint.end() : end].strip("“”\"'《》 ")
    if not 1 < len(value) <= LONGEST_VALUE:
        return
    start = text.index(value, joint.end())
    opens = match.start() == part.start and not part.label and not value[0].islower()
    doubt = 0.0 if joint[0].strip() or opens else IN_PASSING if chinese else UNJOINED
    ties = Ties((Tie(match[0], "sentence", SENTENCE[0]),))
    inner = Part(match[0], start, start + len(value))
    yield Candidate(
        "text", value, sheet, spot, inner, start, inner.end, start, doubt=doubt, found_ties=ties
    )
