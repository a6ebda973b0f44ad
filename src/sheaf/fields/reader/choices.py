"""Fields with a fixed set of answers: options, tick boxes, yes or no, and currencies."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.candidates import Candidate, key_of
from sheaf.fields.reader.names import A_COMPANY, company_likeness
from sheaf.fields.reader.parts import Part
from sheaf.fields.reader.phrases import any_of, unspaced
from sheaf.fields.reader.ranking import Ranked, label_worth, pooled
from sheaf.fields.reader.sheet import Sheet
from sheaf.fields.reader.spots import Spot
from sheaf.fields.reader.traits import Traits
from sheaf.fields.reader.wanted import Wanted
from sheaf.fields.vocabulary.matcher import find_labels, meaning_of, option_wordings
from sheaf.records.currencies import find_currencies
from sheaf.records.value import Kind

MENTIONED = 0.42  # An option that is named anywhere on the page.
IN_TITLE = 0.55
TICK = 0.5
WHOLE = 0.1
EARLIER = 0.005  # Between options that are otherwise equal.
OWN_SIGN = 0.6  # The currency that is written at the amount itself.
SHARED_SIGN = 0.35  # The doubt in $ and ¥, which several currencies use.

_YES_NO = {
    "yes": ("yes", "y", "true", "是", "有", "需要", "同意", "ja", "oui", "sí", *words.TICKED),
    "no": ("no", "n", "false", "none", "否", "无", "不需要", "nein", "non", "nee", "☐", "□"),
}
_SHARED = {"$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "TWD"), "¥": ("CNY", "JPY")}
_IN_A_CODE = re.compile(r"[A-Za-z][/-](?![\d,]+\.\d\d)\w")
_BOX = re.compile(
    rf"[{words.TICKED}]|[\[(（【] ?[xX×√✓] ?[\])）】]|^[X×](?= \w)"
    r"|(?P<empty>[☐□○◯]|[\[(（【] *[\])）】])"
)


@lru_cache(maxsize=256)
def _spellings(options: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, str]:
    """By wording, the option that it stands for."""
    table = {w: option for option, _ in reversed(options) for w in option_wordings(option)}
    table |= {cue: option for option, cues in reversed(options) for cue in cues}
    return table | {option.replace("_", " "): option for option, _ in options}


def rank_options(wanted: Wanted, traits: Traits) -> list[Ranked]:
    field = wanted.field
    options = tuple(_YES_NO) if field.kind is Kind.YESNO else field.options
    cues = (_YES_NO if field.kind is Kind.YESNO else {}) | field.cues
    spellings = _spellings(tuple((option, cues.get(option, ())) for option in options))
    by_key = {key_of(wording) or wording: option for wording, option in spellings.items()}
    ranks = []
    for c in _occurrences(any_of(tuple(spellings)), by_key, traits):
        ticked = _ticked(c)
        if ticked is False:
            continue
        label = label_worth(_from_first_box(c) if ticked else c, wanted)
        written = c.spot.text[c.start : c.end]
        brief = len(written) <= (2 if written.isascii() else 1) or written.lower() == "out"
        answers = label > 0.3 and (c.whole or ticked or c.start == c.part.start)
        if (brief or field.kind is Kind.YESNO) and not answers:
            continue  # Such a word is an option only as the answer to its label.
        titled = c.spot in traits.titles.spots
        in_a_name = len(c.spot.text) < 50 and company_likeness(c.spot.text) >= A_COMPANY
        if in_a_name and not (titled or ticked or c.whole):
            continue
        if (
            not titled
            and not c.spot.text.isascii()
            and any(a <= c.start and c.end < b for a, b in find_labels(c.spot.text))
        ):
            continue  # 收货单 in 收货单位.
        score = (
            max(label, -0.15)
            + MENTIONED
            + WHOLE * c.whole
            + TICK * bool(ticked)
            + IN_TITLE * titled
        )
        ranks.append(Ranked(c, score - c.doubt - EARLIER * options.index(c.data), label))
    if field.kind is Kind.YESNO:
        ranks += _statements(wanted, traits)
    elif not any(ranked.label > 0.5 for ranked in ranks):
        ranks += [*_paraphrases(wanted, traits), *_in_full(wanted, traits)]
    return pooled(ranks)


def _occurrences(
    wording: re.Pattern[str], by_key: dict[str, str], traits: Traits
) -> Iterator[Candidate]:
    for sheet in traits.found.sheets:
        for spot in sheet.spots:
            closed = unspaced(spot.text) if spot.text.isascii() else spot.text
            for match in wording.finditer(closed):
                option = by_key.get(key_of(match[0]) or match[0])
                start, end = match.span() if closed == spot.text else (0, len(spot.text))
                if option and not words.NEGATION.search(
                    spot.text[max(0, start - (4 if match[0].isascii() else 1)) : start]
                ):
                    yield _choice(option, sheet, spot, start, end)


def _choice(option: str, sheet: Sheet, spot: Spot, start: int, end: int) -> Candidate:
    parts = spot.parts
    part = next((p for p in parts if p.start <= start < p.end), None)
    in_label = part is None and (len(parts) > 1 or parts[0].colon or not parts[0].is_open)
    part = part or Part("", 0, len(spot.text))
    return Candidate(
        "choice", option, sheet, spot, part, start, end, part.start, doubt=0.1 * in_label
    )


def _ticked(c: Candidate) -> bool | None:
    """None where there are no boxes to tick."""
    text = c.spot.text
    boxes = list(_BOX.finditer(text, c.part.start, c.part.end))
    if not boxes or any(box.start() == c.start for box in boxes):
        left = c.sheet.left(c.spot)
        box = _BOX.fullmatch(left.text) if left and not boxes else None
        if box:
            return not box["empty"]
        # Where the boxes are drawn, only the tick is text.
        return False if any(spot.text.startswith("X ") for spot in c.sheet.row(c.spot)) else None
    if boxes[0].start() <= c.part.start + 1 or boxes[-1].end() < c.part.end:
        mine = [box for box in boxes if box.end() <= c.start][-1:]
    else:
        mine = [box for box in boxes if box.start() >= c.end][:1]
    return not mine[0]["empty"] if mine else None


def _from_first_box(c: Candidate) -> Candidate:
    """A ticked option has the label of its row of boxes."""
    spot = c.spot
    while not spot.parts[0].label and _BOX.match(spot.text):
        left = c.sheet.left(spot)
        if left is None or not _BOX.search(left.text):
            break
        spot = left
    part = c.part if spot is c.spot else spot.parts[-1]
    box = _BOX.search(spot.text, part.start)
    start = box.start() if box and box.start() > part.start + 6 else part.start
    return replace(c, spot=spot, part=part, start=start, gap=part.start, found_ties=None)


def _paraphrases(wanted: Wanted, traits: Traits) -> Iterator[Ranked]:
    """A labelled value that means an option without spelling it."""
    for c in traits.found.of("text"):
        if c.ties.own and (label := wanted.score(c.ties.own)) > 0.5 and not _BOX.search(c.data):
            for option in wanted.field.options:
                if (alike := meaning_of(option).score(c.data)) > 0.3:
                    yield Ranked(
                        replace(c, sort="choice", data=option), label * alike + 0.1, label * alike
                    )


def _in_full(wanted: Wanted, traits: Traits) -> Iterator[Ranked]:
    """An option that is written longer (职工医保 in 职工基本医疗保险), or cut to its own word."""
    for option, pattern in _loose_patterns(wanted.field.options):
        for sheet in traits.found.sheets:
            for spot in sheet.spots:
                if match := pattern.search(spot.text):
                    c = _choice(option, sheet, spot, *match.span())
                    if (ticked := _ticked(c)) is not False:
                        label = max(0, label_worth(c, wanted))
                        sure = ticked or not option.isascii()
                        yield Ranked(
                            c, label + TICK * bool(ticked) + MENTIONED / (1 if sure else 3), label
                        )


@lru_cache(maxsize=256)
def _loose_patterns(options: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    patterns = []
    for option in options:
        if len(option) > 2 and all(map(words.HAN.match, option)):
            patterns.append((option, re.compile(option[:2] + "\\w{0,3}?".join(("", *option[2:])))))
        elif len(pieces := re.findall(r"[A-Za-z]{4,}", option)) > 1:
            others = " ".join(other for other in options if other != option).lower()
            own = [piece for piece in pieces if piece.lower() not in others][:1]
            patterns += [(option, any_of((piece,))) for piece in own]
    return patterns


def _statements(wanted: Wanted, traits: Traits) -> Iterator[Ranked]:
    """The thing itself is named, with a tick box or in a clause that may deny it."""
    subject = re.sub(r"(?i)^(?:is|has|was)[_ ]|是否", "", wanted.name).replace("_", " ")
    wording = any_of((subject, *wanted.meaning.wordings[:40]))
    for sheet in traits.found.sheets:
        for spot in sheet.spots:
            for match in wording.finditer(spot.text):
                c = _choice("yes", sheet, spot, *match.span())
                ticked = _ticked(c)
                if ticked is None and (c.doubt or spot.parts[0].is_open):
                    continue  # A label, whose value is ranked as an option.
                before = words.CLAUSE_END.split(spot.text[: match.start()])[-1]
                after = words.CLAUSE_END.split(spot.text[match.end() :])[0]
                denied = words.NEGATION.search(f"{before[-40:]} {after[:25]}")
                c.data = "no" if ticked is False or (ticked is None and denied) else "yes"
                yield Ranked(c, 0.7 if ticked is None else 1.2, 0.6)


def rank_currencies(
    wanted: Wanted, traits: Traits, amounts: Sequence[Candidate], rows: Sheet | None
) -> list[Ranked]:
    """`amounts` are the values whose currency is asked for, and `rows` holds the line items."""
    field, ranks = wanted.field, []
    for sheet in filter(None, (*traits.found.sheets, rows)):
        for spot in sheet.spots:
            for match in _currencies_in(spot.text):
                c = _choice(match[2], sheet, spot, match[0], match[1])
                c.other = match[3]
                label = max(0.0, label_worth(c, wanted)) if c.whole or c.part.label else 0.0
                at = any(
                    a.spot is spot or (a.spot.page is spot.page and a.spot.level_with(spot))
                    for a in amounts
                )
                ranks.append(
                    Ranked(
                        c, MENTIONED + 0.1 + max(OWN_SIGN * at, 0.7 * label * (label > 0.5)), label
                    )
                )
    counts = Counter(ranked.candidate.data for ranked in ranks)
    hinted = (
        _hinted(wanted, traits)
        if not ranks or any(r.candidate.other in _SHARED for r in ranks)
        else []
    )
    named = [r.candidate.data for r in (*ranks, *hinted) if r.candidate.other not in _SHARED]
    for ranked in ranks:
        c = ranked.candidate
        ranked.score += 0.2 * counts[c.data] / len(ranks)
        if users := _SHARED.get(c.other or ""):
            allowed = [code for code in users if code in field.options] or [c.data]
            c.data = next((code for code in named if code in users), allowed[0])
        c.other = None
    # A country says which dollar is meant, but not that its dollars are meant.
    ranks = ranks or [r for r in hinted if r.candidate.data not in _SHARED["$"]]
    if field.options:
        spellings = _spellings(tuple((option, ()) for option in field.options))
        by_code = {
            m[2]: option
            for wording, option in reversed(spellings.items())
            for m in _currencies_in(wording)
        }
        ranks = [r for r in ranks if r.candidate.data in by_code]
        for ranked in ranks:
            ranked.candidate.data = by_code[ranked.candidate.data]
    return pooled(ranks)


@lru_cache(maxsize=8192)
def _currencies_in(text: str) -> tuple[tuple[int, int, str, str], ...]:
    found = find_currencies(text)  # RM/jt/4402 is a reference, not ringgit.
    return tuple(m for m in found if not (m.symbol != m.code and _IN_A_CODE.match(text, m.end - 1)))


def _hinted(wanted: Wanted, traits: Traits) -> list[Ranked]:
    """The template's `cues`: words that only one country's documents have."""
    if any(words.US_ADDRESS.search(s.text) for sheet in traits.found.sheets for s in sheet.spots):
        return []
    by_key = {key_of(cue): code for code, cues in wanted.field.cues.items() for cue in cues}
    wording = any_of(tuple(cue for cues in wanted.field.cues.values() for cue in cues))
    return (
        [Ranked(c, MENTIONED + 0.4) for c in _occurrences(wording, by_key, traits)]
        if by_key
        else []
    )
