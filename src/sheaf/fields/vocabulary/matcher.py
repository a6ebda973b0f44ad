"""From a field's name and description to its meaning; and known labels on a page."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from sheaf.fields.vocabulary.concepts import Concept, Vocabulary, data_lines, vocabulary
from sheaf.fields.vocabulary.keys import key_of, readings
from sheaf.fields.vocabulary.meaning import LONGEST_LABEL, Meaning, Signal
from sheaf.fields.vocabulary.terms import (
    Terms,
    covered,
    lexicon,
    likeness,
    opposed,
    shape_of,
    terms_of,
)

SURE_ENOUGH = 0.7  # The least likeness of terms that makes a field an instance of a concept.
BY_DESCRIPTION = 0.95  # A description names the concept a little less surely than the name does.
CONTEXT = 0.15  # How far the rest of the description can move a concept ahead of another.
RIVAL_MARGIN = 0.06
MOST_CONCEPTS = 3
RUN_TOGETHER = 8  # A wording this long is a label even in the middle of OCR's joined words.

_CLAUSES = re.compile(
    r"[,;:，；：。、()（）]|\.\s|\s[-–—]\s|\bor\b|或者?|即|也叫|又称|也称"
    r"|(?=\b(?:not|excluding|without|rather than)\b|不是|而非|不含|不包括|不要)"
)
_DENIAL = re.compile(
    r"(?:not|never|excluding|excl|without|rather than|ignore"
    r"|不是|而非|非|不含|不包括|不包含|不要|不取|不填|勿填)"
    r"\s*(?:the |an? |including |any )?",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r"e\.g|i\.e|such as|for example|例如|比如|^如|\d", re.IGNORECASE)
_A_UNIT = re.compile(
    r"(?i)(?:in |单位为?)?(?:[a-zμ]{1,3}/[a-z]{1,3}|kg|mm|cm|km|ml|kwh|万?元|吨|公斤)"
)
_ARTICLE = re.compile(r"^(?:the|an?|also called|also|usually|often) ", re.IGNORECASE)
_TAX_BASIS = re.compile(r"(?i)不含(?:增值)?税|(?:excluding|excl|without) (?:tax|vat|gst)")


def meaning_of(
    name: str,
    desc: str = "",
    *,
    labels: Sequence[str] = (),
    concepts: Sequence[str] = (),
    avoid: Sequence[str] = (),
    signal: Signal | None = None,
    words: Vocabulary | None = None,
    shapes: Collection[str] = (),
) -> Meaning:
    """`concepts` are ids; with none, those of the given `shapes` are inferred from the name and
    the description."""
    return _meaning(
        name,
        desc,
        tuple(labels),
        tuple(concepts),
        tuple(avoid),
        signal,
        words or vocabulary(),
        frozenset(shapes),
    )


@lru_cache(maxsize=1024)
def _meaning(
    name: str,
    desc: str,
    labels: tuple[str, ...],
    ids: tuple[str, ...],
    avoid: tuple[str, ...],
    signal: Signal | None,
    words: Vocabulary,
    shapes: frozenset[str],
) -> Meaning:
    phrases, denied = _phrases(desc)
    if ids:
        concepts = {words.concepts[i]: 1.0 for i in ids if i in words.concepts}
        phrases, denied = [], []
    else:
        concepts = _infer(name, phrases, denied, words, shapes)
    for phrase in list(denied):
        others = [c for c in words.strong.get(key_of(phrase), ()) if c not in concepts]
        denied += [wording for concept in others[:1] for wording in concept.wordings]
    kept = {key_of(w) for concept in concepts for w in (*concept.wordings, *concept.weak)}
    denied = [
        phrase
        for phrase in denied
        if not any(key_of(phrase) in key for key in (*kept, key_of(name)))
    ]
    shape = next((concept.shape for concept in concepts), None) or shape_of(name)
    own = (name.replace("_", " "), *labels)
    return Meaning(own, phrases, concepts, (*avoid, *denied), shape, words, signal)


@lru_cache(maxsize=16384)
def concepts_of(label: str) -> tuple[Concept, ...]:
    """The concepts that the label is a wording of; weak wordings count if there is no other."""
    if len(label) > LONGEST_LABEL:
        return ()
    words = vocabulary()
    found = (index.get(key) for index in (words.strong, words.weak) for _, key in readings(label))
    return next(filter(None, found), ())


def is_label(text: str) -> bool:
    return bool(concepts_of(text))


@lru_cache(maxsize=8192)
def find_labels(text: str) -> list[tuple[int, int]]:
    """Where known wordings stand in a line, each the longest from its start."""
    letters = [(letter, at) for at, character in enumerate(text) for letter in _letters(character)]
    key = "".join(letter for letter, _ in letters)
    words, lengths = vocabulary(), _lengths()
    found, place = [], 0
    while place < len(key):
        start, step = letters[place][1], 1
        for size in lengths.get(key[place : place + 2], ()) if _is_edge(text, start) else ():
            part = key[place : place + size]
            if len(part) == size and (part in words.strong or part in words.weak):
                end = letters[place + size - 1][1] + 1
                if _is_edge(text, end) or size >= RUN_TOGETHER:
                    found.append((start, end))
                    step = size
                    break
        place += step
    return found


@lru_cache(maxsize=1024)
def option_wordings(option: str) -> tuple[str, ...]:
    """The option, and the other words that a page may use for it."""
    groups = _options().get(key_of(option), ())
    return tuple(dict.fromkeys((option, *(word for group in groups for word in group))))


def _phrases(desc: str) -> tuple[list[str], list[str]]:
    """What a description says that the field is, and what it says that it is not."""
    said, denied = [], []
    for clause in filter(None, (part.strip(" .\"'“”") for part in _CLAUSES.split(desc))):
        if _TAX_BASIS.match(clause):
            said.append(clause)
        elif denial := _DENIAL.match(clause):
            denied.append(clause[denial.end() :])
        elif not (_EXAMPLE.search(clause) or _A_UNIT.fullmatch(clause)) and len(key_of(clause)) > 1:
            said.append(_ARTICLE.sub("", clause))
    return said, [phrase for phrase in denied if phrase]


def _infer(
    name: str, phrases: list[str], denied: list[str], words: Vocabulary, shapes: frozenset[str]
) -> dict[Concept, float]:
    named = terms_of(name)
    context = named.union(*map(terms_of, phrases))
    sure = {c: s for c, s in _resembling(name, words).items() if not shapes or c.shape in shapes}
    telling = named - lexicon().shapes.keys()
    vague = not telling or key_of(name) in words.weak.keys() - words.strong.keys()
    if vague:  # "Amount" or "Date": the description says which.
        sure = {concept: score * SURE_ENOUGH for concept, score in sure.items()}
    for phrase in phrases[:3] if vague or max(sure.values(), default=0) < 1 else ():
        for text in (phrase, f"{phrase} {name}"):
            for concept, score in _resembling(text, words).items():
                if not opposed(named, terms_of(text)) and (vague or _fits(name, concept)):
                    sure[concept] = max(sure.get(concept, 0), score * BY_DESCRIPTION)
    for phrase in denied:
        for concept in words.strong.get(key_of(phrase), ()):
            if concept not in words.strong.get(key_of(name), ()):
                sure.pop(concept, None)
    sure = {c: s for c, s in sure.items() if not shapes or c.shape in shapes}
    ranks = {c: s + CONTEXT * _typical(c, telling, context) for c, s in sure.items()}
    best = sorted(ranks, key=lambda concept: -ranks[concept])[:MOST_CONCEPTS]
    return {c: min(1.0, ranks[c]) for c in best if ranks[c] >= ranks[best[0]] - RIVAL_MARGIN}


def _fits(name: str, concept: Concept) -> bool:
    measures = {"date", "amount", "number", "identifier"}
    shape = shape_of(name)
    return shape == concept.shape or not (shape in measures and concept.shape in measures)


def _resembling(text: str, words: Vocabulary) -> dict[Concept, float]:
    for _, key in readings(text):
        if key in words.strong:
            return dict.fromkeys(words.strong[key], 1.0)
    terms = terms_of(text)
    found: dict[Concept, float] = {}
    for term in sorted(terms - lexicon().shapes.keys()):
        for wording, concept in _by_term(words).get(term, ()):
            alike = likeness(terms, wording) * BY_DESCRIPTION
            if alike >= max(SURE_ENOUGH, found.get(concept, 0)) and not opposed(terms, wording):
                found[concept] = alike
    return found


def _typical(concept: Concept, named: Terms, context: Terms) -> float:
    """ "Vendor" is one wording of a counterparty, but the heart of a seller."""
    wordings = [terms_of(wording) for wording in concept.wordings]
    central = sum(not named.isdisjoint(terms) for terms in wordings) / len(wordings)
    return covered(context, frozenset().union(*wordings)) + central


@lru_cache(maxsize=2)
def _by_term(words: Vocabulary) -> dict[str, list[tuple[Terms, Concept]]]:
    index: dict[str, list[tuple[Terms, Concept]]] = {}
    for concept in words.concepts.values():
        for terms in dict.fromkeys(map(terms_of, concept.wordings)):
            for term in terms:
                index.setdefault(term, []).append((terms, concept))
    return index


@cache
def _lengths() -> dict[str, list[int]]:
    """The lengths of the wordings that start with each two letters, longest first."""
    lengths: dict[str, set[int]] = {}
    for key in (*vocabulary().strong, *vocabulary().weak):
        lengths.setdefault(key[:2], set()).add(len(key))
    return {start: sorted(sizes, reverse=True) for start, sizes in lengths.items()}


_letters = lru_cache(maxsize=8192)(key_of)


def _is_edge(text: str, place: int) -> bool:
    pair = text[max(0, place - 1) : place + 1]
    if len(pair) < 2 or not pair.isalpha() or max(pair) >= "\u2e80":
        return True
    return pair[0].islower() and pair[1].isupper()


@cache
def _options() -> dict[str, list[list[str]]]:
    groups: dict[str, list[list[str]]] = {}
    for line in data_lines("options.txt"):
        for word in (group := line.split("|")):
            groups.setdefault(key_of(word) or word, []).append(group)
    return groups
