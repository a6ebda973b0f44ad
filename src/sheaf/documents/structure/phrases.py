"""Words to phrases and rows.

A phrase is the largest run of words that surely lies in one cell. Tables are found among
phrases; lines are made afterwards, when the cells are known.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from sheaf.documents.model import Word
from sheaf.documents.structure import cues
from sheaf.documents.structure.edges import Edge, between
from sheaf.documents.structure.tolerances import Tolerances
from sheaf.records.value import Box

TOUCHING = 0.08  # Ems. Words this close are parts of one, such as a raised footnote mark.
WIDE_TOUCHING = 0.22  # Ems. Justified Chinese spreads its characters this far.
TYPEWRITER_GAP = 1.5  # Character widths, in a face whose space is as wide as a letter.
SENTENCE_GAP = 1.4  # Ems. Two stretched spaces after a full stop.
INK_GAP = 0.35  # Ems. The box of a recognised word hugs its ink, which widens the gaps.
SIGN_GAP = 7.0  # Ems. Accountants set the currency sign at the cell's left edge.
BULLET_GAP = 3.0  # Ems. A tab.
SCRIPT_SIZE = 0.8  # Of the text that a raised or lowered mark belongs to.
LONGEST_SCRIPT = 3  # Characters.
SENTENCE_WIDTH = 13.0  # Ems. Cells are seldom this wide, and lines of prose seldom narrower.

_FILLER = re.compile(r"[.·…]{4,}|…{2,}|[-_=─—]{5,}")
_X0, _Y = attrgetter("x0"), attrgetter("y")


class Phrase(Struct, eq=False, gc=False):
    words: Sequence[Word]
    text: str
    x0: float
    top: float
    x1: float
    bottom: float
    y: float  # The middle of its main text, whatever is raised or lowered beside it.
    size: float
    bold: bool
    drawn: int  # Its place in the order of drawing.
    figure: bool  # A number, an amount or a date in digits.

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def sideways(self) -> bool:
        height = self.bottom - self.top
        return len(self.text) > 2 and height > 1.6 * max(self.size, self.x1 - self.x0)

    @property
    def long(self) -> bool:
        """It could be a line of prose."""
        if self.x1 - self.x0 < SENTENCE_WIDTH * self.size:
            return False
        return len(self.words) >= 5 or cues.is_wide(max(self.text))


Row = list[Phrase]
"""Phrases on one baseline, from left to right."""


def phrase_of(words: Sequence[Word], drawn: int) -> Phrase:
    main = last = words[0]
    text, top, bottom = main.text, main.top, main.bottom
    for word in words[1:]:
        plain = word.x0 - last.x1 > TOUCHING * word.size and word.text < "\u2e80"
        text += " " + word.text if plain else _separator(last, word) + word.text
        if word.top < top:
            top = word.top
        if word.bottom > bottom:
            bottom = word.bottom
        if len(word.text) > len(main.text):
            main = word
        last = word
    figure = cues.FIGURE.fullmatch(text) is not None
    y = (main.top + main.bottom) / 2
    bold = main.bold and last.bold
    size = main.size or 1.0
    return Phrase(words, text, words[0].x0, top, last.x1, bottom, y, size, bold, drawn, figure)


def _separator(left: Word, right: Word) -> str:
    gap = right.x0 - left.x1
    if cues.is_wide(left.text[-1]) and cues.is_wide(right.text[0]):
        return "" if gap < WIDE_TOUCHING * right.size or is_spread(left.text, right.text) else " "
    # Recognised words have rough boxes, so touching says nothing about them.
    return "" if gap <= TOUCHING * right.size and right.confidence == 1.0 else " "


def is_spread(left: str, right: str) -> bool:
    return bool(cues.SPREAD_START.match(right) and cues.SPREAD_END.search(left))


def is_broken_figure(phrases: Sequence[Phrase]) -> bool:
    """One long amount broken over lines, as in narrow Chinese tables."""
    if not 1 < len(phrases) < 7 or all(cues.GROUPED.fullmatch(p.text) for p in phrases):
        return False
    ordered = sorted(phrases, key=attrgetter("y"))
    text = "".join(phrase.text for phrase in ordered)
    # A line breaks only when it is full, so the last one is never the longest.
    full = len(ordered[-2].text) >= max(4, len(ordered[-1].text) - 1)
    return full and cues.GROUPED.fullmatch(text) is not None


def joined(phrases: Sequence[Phrase]) -> Phrase:
    if len(phrases) == 1:
        return phrases[0]
    return phrase_of([word for phrase in phrases for word in phrase.words], phrases[0].drawn)


def box_of(phrases: Sequence[Phrase]) -> Box:
    return Box(
        min([p.x0 for p in phrases]),
        min([p.top for p in phrases]),
        max([p.x1 for p in phrases]),
        max([p.bottom for p in phrases]),
    )


def flat(rows: Iterable[Row]) -> list[Phrase]:
    return [phrase for row in rows for phrase in row]


def phrases_to_rows(phrases: Sequence[Phrase], tolerances: Tolerances) -> list[Row]:
    if len(phrases) == 1:
        return [list(phrases)]
    rows: list[Row] = []
    y = size = 0.0
    for phrase in sorted(phrases, key=attrgetter("y")):
        if rows and phrase.y - y <= tolerances.row_drift * min(size, phrase.size):
            rows[-1].append(phrase)
            y += (phrase.y - y) / len(rows[-1])
        else:
            rows.append([phrase])
            y, size = phrase.y, phrase.size
    for row in rows:
        row.sort(key=_X0)
    return rows


def words_to_phrases(
    words: Sequence[Word], walls: Sequence[Edge], tolerances: Tolerances
) -> tuple[list[Phrase], list[Phrase]]:
    """The phrases, and apart from them the fillers: dot leaders and typed rules."""
    runs: list[Phrase] = []
    fillers: list[Phrase] = []
    for drawn, run in enumerate(_drawn_together(words, tolerances)):
        phrase = phrase_of(run, drawn)
        if _FILLER.search(phrase.text) or ". . . ." in phrase.text:
            for filler, part in _part_fillers(run):
                (fillers if filler else runs).append(phrase_of(part, drawn))
        else:
            runs.append(phrase)
    phrases: list[Phrase] = []
    for row in phrases_to_rows(_with_scripts(runs), tolerances):
        for phrase in _mend(row, tolerances) if len(row) > 1 else row:
            for piece in cut_at_walls(phrase, walls) if walls else (phrase,):
                crowded = piece.figure and len(piece.words) > 1
                phrases.extend(_part_figures(piece) if crowded else (piece,))
    return phrases, fillers


def _drawn_together(words: Sequence[Word], tolerances: Tolerances) -> Iterator[list[Word]]:
    """Most words follow their neighbour in the file, which spares sorting them one by one."""
    run: list[Word] = []
    limit = tolerances.word_gap
    for word in words:
        if not word.text:
            continue
        if run:
            last = run[-1]
            size = last.size if last.size > word.size else word.size
            drift = word.top + word.bottom - last.top - last.bottom
            gap = word.x0 - last.x1
            near = gap < limit * size or (gap < size and gap < 1.1 * typewriter_pitch(last, word))
            if not (near and gap > -0.3 * size and -size < drift < size):
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _with_scripts(runs: list[Phrase]) -> list[Phrase]:
    """Put raised and lowered marks that were drawn later back after their words."""
    runs.sort(key=_Y)
    gone = set()
    for place in [place for place, run in enumerate(runs) if len(run.text) <= LONGEST_SCRIPT]:
        mark = runs[place]  # It may have gained a mark of its own by now.
        first = bisect_left(runs, mark.y - 1.3 * mark.size, key=_Y)
        for index in range(first, bisect_left(runs, mark.y + 1.3 * mark.size, key=_Y)):
            host = runs[index]
            if mark.size > SCRIPT_SIZE * host.size or not host.x0 < mark.x0 < host.x1 + 2:
                continue
            touches = any(abs(word.x1 - mark.x0) < 0.2 * host.size for word in host.words)
            if touches and abs(mark.y - host.y) < 0.7 * host.size and host not in gone:
                words = sorted([*host.words, *mark.words], key=_X0)
                runs[index] = replace(phrase_of(words, host.drawn), y=host.y, size=host.size)
                gone.add(mark)
                break
    return [run for run in runs if run not in gone] if gone else runs


def _part_fillers(run: Sequence[Word]) -> Iterator[tuple[bool, list[Word]]]:
    parts: list[tuple[bool, list[Word]]] = []
    for word in run:
        found = _FILLER.search(word.text)
        cuts = sorted({0, *(found.span() if found else ()), len(word.text)})
        for start, stop in pairwise(cuts):
            filler = word.text in ".-" or (found is not None and start == found.start())
            if not parts or parts[-1][0] != filler:
                parts.append((filler, []))
            parts[-1][1].append(_slice(word, start, stop))
    return iter(parts)


def _advances(word: Word) -> list[float]:
    """Where each character starts, and where the last one ends, by rough widths."""
    offsets = [0.0]
    for character in word.text:
        width = 2 if cues.is_wide(character) else 0.55 if character in ".,·" else 1
        offsets.append(offsets[-1] + width)
    return [word.x0 + (word.x1 - word.x0) * offset / offsets[-1] for offset in offsets]


def _slice(word: Word, start: int, stop: int) -> Word:
    xs = _advances(word)
    return replace(word, text=word.text[start:stop], x0=xs[start], x1=xs[stop])


def _mend(row: Row, tolerances: Tolerances) -> Row:
    """Join the neighbours that were drawn apart, or that justification pulled apart."""
    groups = [[row[0]]]
    stretched = _stretched(row, tolerances)
    for index, (left, right) in enumerate(pairwise(row)):
        if index in stretched or _belong_together(left, right, tolerances):
            groups[-1].append(right)
        else:
            groups.append([right])
    return [joined(group) for group in groups]


def _belong_together(left: Phrase, right: Phrase, tolerances: Tolerances) -> bool:
    gap = (right.x0 - left.x1) / max(left.size, right.size)
    if gap < tolerances.word_gap:
        return gap > -1  # Further back, it is printed over the other, as a stamp is.
    rough = right.words[0].confidence < 1 and left.text.isascii() and right.text.isascii()
    if rough and gap < tolerances.word_gap + INK_GAP and not (left.figure and right.figure):
        return True
    if len(left.text) == 1:
        if cues.CURRENCY.match(left.text):
            return gap < SIGN_GAP and right.figure and not cues.CURRENCY.match(right.text)
        if cues.SPREAD_TOTAL.fullmatch(left.text + right.text):
            return True
        if cues.BULLET.match(left.text) or (left.text in "-–" and right.long):
            return gap < BULLET_GAP and len(right.text) > 2 and not right.figure
    if gap > SENTENCE_GAP:
        return False
    if is_spread(left.text, right.text):
        return True
    if left.figure and gap < 1 and cues.SUFFIX.fullmatch(right.text):
        return True
    if left.text[-1] in (".,;?" if len(left.words) > 2 else ",") and not right.figure:
        return True
    before, after = left.words[-1], right.words[0]
    pitch = typewriter_pitch(before, after)
    # Typed text is justified by doubling spaces.
    sentence = after.text[0].islower() or (
        before.text.islower() and before.text.isalpha() and len(left.words) > 1
    )
    return (
        right.x0 - left.x1
        < (TYPEWRITER_GAP + (sentence and not (left.figure or right.figure))) * pitch
    )


def typewriter_pitch(before: Word, after: Word) -> float:
    """The width of a character if both words are in a face where all have one, else 0."""
    pitch = (before.x1 - before.x0) / len(before.text)
    same = abs(pitch - (after.x1 - after.x0) / len(after.text)) < 0.01 * pitch
    return pitch if same and before.text.isascii() and after.text.isascii() else 0.0


def _stretched(row: Row, tolerances: Tolerances) -> set[int]:
    """The gaps that are equal spaces around a lone word of a sentence."""
    gaps = set()
    for index in range(1, len(row) - 1):
        left, word, right = row[index - 1 : index + 2]
        if len(word.words) == 1 and word.text[0].islower():
            before, after = word.x0 - left.x1, right.x0 - word.x1
            even = abs(before - after) < 0.06 * word.size
            if even and before < tolerances.stretched_gap * word.size and len(word.text) > 1:
                gaps |= {index - 1, index}
    return gaps


def _part_figures(phrase: Phrase) -> list[Phrase]:
    """Amounts with one space between them are crowded cells, unlike 1 040,50."""
    texts = [word.text for word in phrase.words]
    grouped = sum(1 for text in texts if cues.GROUPED.fullmatch(text) and text[0] != "(")
    plain = sum(1 for text in texts if text.isdigit())
    if grouped < 2 or grouped + plain < len(texts):
        return [phrase]
    return [phrase_of([word], phrase.drawn) for word in phrase.words]


def cut_at_walls(phrase: Phrase, walls: Sequence[Edge]) -> list[Phrase]:
    inset = phrase.size / 3
    near = between(walls, phrase.x0 + inset, phrase.x1 - inset)
    xs = [wall.at for wall in near if wall.start < phrase.y - inset < phrase.y + inset < wall.stop]
    if not xs:
        return [phrase]
    words = list(phrase.words)
    for x in xs:
        words = [piece for word in words for piece in _cut_word(word, x)]
    return cut(replace(phrase, words=words), xs)


def _cut_word(word: Word, x: float) -> list[Word]:
    """Only Chinese and recognised text can run from cell to cell without a break."""
    inside = word.x0 + word.size / 2 < x < word.x1 - word.size / 2
    if not inside or len(word.text) < 2 or (word.confidence == 1.0 and word.text.isascii()):
        return [word]
    xs = _advances(word)
    index = min(range(1, len(word.text)), key=lambda i: abs(xs[i] - x))
    return [_slice(word, 0, index), _slice(word, index, len(word.text))]


def cut(phrase: Phrase, xs: Sequence[float]) -> list[Phrase]:
    """Part the words at each x, by which side their middles are on."""
    parts: dict[int, list[Word]] = {}
    for word in phrase.words:
        parts.setdefault(sum(x < (word.x0 + word.x1) / 2 for x in xs), []).append(word)
    return [phrase_of(words, phrase.drawn) for words in parts.values()]
