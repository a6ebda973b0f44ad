"""Labels as sets of terms, so that "date of dispatch" and 发货日期 are the same two ideas."""

from dataclasses import dataclass
from functools import cache, lru_cache

from sheaf.fields.vocabulary.concepts import data_lines
from sheaf.fields.vocabulary.keys import key_of, words_of

Terms = frozenset[str]

# "Date" or "number" says little beside "delivery", and so does one unknown Chinese character.
HEAD_WEIGHT = 0.45
CHARACTER_WEIGHT = 0.5
KIN_CREDIT = 0.6  # For a related term in the place of the same one.
_LONGEST_TERM = 24
_FILLER = "-"


@dataclass(frozen=True)
class Lexicon:
    terms: dict[str, str]  # A word's key to its term.
    shapes: dict[str, str]  # The heads, and the shape of value that each announces.
    rivals: dict[str, Terms]
    kin: dict[str, Terms]


@cache
def lexicon() -> Lexicon:
    found = Lexicon({}, {}, {}, {})
    for line in data_lines("terms.txt"):
        if line[0] in "!~":
            group, links = (
                frozenset(line[2:].split()),
                found.rivals if line[0] == "!" else found.kin,
            )
            for term in group:
                links[term] = links.get(term, frozenset()) | group - {term}
            continue
        heading, words = line.split(" = ")
        term, _, shape = heading.partition(": ")
        if shape:
            found.shapes[term] = shape
        for word in words.split("|"):
            found.terms.setdefault(key_of(word), term)
    return found


@lru_cache(maxsize=32768)
def term_list(text: str) -> tuple[str, ...]:
    known, words, terms, place = lexicon().terms, words_of(text), [], 0
    while place < len(words):
        size = next((n for n in (3, 2) if "".join(words[place : place + n]) in known), 1)
        word = "".join(words[place : place + size])
        terms += [known[word]] if word in known else _split(word)
        place += size
    return tuple(term for term in terms if term != _FILLER)


def terms_of(text: str) -> Terms:
    return frozenset(term_list(text))


def shape_of(text: str) -> str | None:
    """The shape that the label's head announces: the last head, or the one before "of"."""
    shapes = lexicon().shapes
    heads = [shapes[t] for t in term_list(text.lower().split(" of ")[0]) if t in shapes]
    return heads[-1] if heads else None


def weight(term: str) -> float:
    if term in lexicon().shapes:
        return HEAD_WEIGHT
    return CHARACTER_WEIGHT if len(term) == 1 else 1.0


@lru_cache(maxsize=32768)
def _weight(terms: Terms) -> float:
    return sum(map(weight, terms))


@lru_cache(maxsize=32768)
def kin_of(terms: Terms) -> Terms:
    return frozenset().union(*(lexicon().kin.get(term, ()) for term in terms)) - terms


def covered(terms: Terms, by: Terms) -> float:
    """The share of `terms`, by weight, that `by` also has."""
    if not terms:
        return 0.0
    return (_weight(terms & by) + KIN_CREDIT * _weight(terms & kin_of(by))) / _weight(terms)


def likeness(one: Terms, other: Terms) -> float:
    recall = covered(one, other)
    return 2 / (1 / recall + 1 / covered(other, one)) if recall else 0.0


def opposed(one: Terms, other: Terms) -> bool:
    """One says "start" where the other says "end", or "date" where it says "number"."""
    rivals = lexicon().rivals
    theirs = other - one
    return any(not theirs.isdisjoint(rivals.get(term, ())) for term in one - other)


def _split(word: str) -> list[str]:
    known = lexicon().terms
    if word.isdecimal():
        return []
    if word[0] >= "\u2e80":
        return _split_chinese(word)
    stems = [word.removesuffix(end) + add for end in ("s", "es", "ed", "ing") for add in ("", "e")]
    if stem := next((stem for stem in stems if len(stem) > 2 and stem in known), None):
        return [known[stem]]
    return _split_compound(word[: 2 * _LONGEST_TERM]) or [word.removesuffix("s")[:7]]


def _split_chinese(run: str) -> list[str]:
    """Longest match from the right, where a Chinese label has its head."""
    known, terms, end = lexicon().terms, [], len(run)
    while end:
        start = next((s for s in range(max(0, end - 6), end) if run[s:end] in known), end - 1)
        terms.append(known.get(run[start:end], run[start:end]))
        end = start
    return terms[::-1]


@lru_cache(maxsize=4096)
def _split_compound(word: str) -> list[str]:
    """German compounds and OCR's run-together words, if every part is known."""
    known = lexicon().terms
    if word in known:
        return [known[word]] if len(word) > 2 or word in ("no", "nr", "id", "to", "by") else []
    for cut in range(min(len(word) - 2, _LONGEST_TERM), 1, -1):
        head = word[:cut]
        if (
            head in known
            and (cut > 2 or head == "of")
            and (
                rest := _split_compound(word[cut:].removeprefix("s")) or _split_compound(word[cut:])
            )
        ):
            return [known[head], *rest]
    return []
