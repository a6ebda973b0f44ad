"""A page's words as a label: without what varies between documents, and with OCR's slips mended."""

import re
from functools import cache, lru_cache

from sheaf.fields.reader import words
from sheaf.fields.reader.parts import LONGEST_LABEL, parts_of, width
from sheaf.fields.reader.ties import BESIDE, FURTHER, SENTENCE, Tie
from sheaf.fields.vocabulary.concepts import vocabulary
from sheaf.fields.vocabulary.matcher import concepts_of, is_label
from sheaf.fields.vocabulary.terms import lexicon, term_list
from sheaf.records.currencies import CURRENCY
from sheaf.records.names import company_likeness

_FIGURES = ("amount", "number", "percent", "identifier", "tax_id", "account", "phone")
_UNFIT = {
    "name": ("date", *_FIGURES),
    "date": (
        "identifier",
        "amount",
        "percent",
        "tax_id",
        "account",
        "phone",
        "party",
        "company",
        "address",
    ),
}
_INSTITUTIONS = ("医院", "学校", "大学", "中心", "厂", "合作社", "事务所", "酒店", "商行")
_FILLER = re.compile(rf"[\W_]*(?:{CURRENCY}|[\d.,]+ ?%)?[\W_]*")
_FIGURE = re.compile(r"[@(（]? ?(?:\d\d?:\d\d|\d[\d.,]*) ?%?[)）]?")
_COUNTED = re.compile(r"[(（]\d+ ?[^\W\d]+[)）]")
_MONEY = re.compile(rf"(?:\bin |\ben |[(/] ?)?(?![元圆圓]|人民币)(?:{CURRENCY})(?: ?\))?")
_CLAUSE = re.compile(
    r"[，。；;！？]|(?<=[a-z]{4})\. (?=[A-Z][a-z]+\b(?![.:]))|^\. |, "
    r"|(?<=Ltd|Inc)\. (?=[A-Z][a-z]+ed [a-z])"
)
_DIGIT_IN_WORD = re.compile(r"(?<=[A-Za-z][a-z])[01]{1,2}(?![\d.,%])|(?<=[A-Z])[01](?=[A-Za-z]{2})")
_LOOK_ALIKES = str.maketrans("01", "ol")
_WORD = re.compile(r"[A-Za-z]{4,}")
_VALUE = re.compile(r"\d{3}|\d[.,]\d\d(?! ?%)")


def is_filler(text: str) -> bool:
    """A currency, a rate or punctuation that stands between a label and its value."""
    return text not in ("#", "№") and bool(_FILLER.fullmatch(text))


@lru_cache(maxsize=8192)
def tidy(label: str) -> str:
    """Empty if no words are left."""
    if is_filler(label):
        return ""
    if words.DIGIT.search(label):
        label = _COUNTED.sub(" ", label)
        label = _FIGURE.sub(" ", _DIGIT_IN_WORD.sub(lambda m: m[0].translate(_LOOK_ALIKES), label))
    label = " ".join(_MONEY.sub(" ", label).split()).strip(" _:：,，;=*-–—/|")
    if re.fullmatch(r"[a-z](?: [a-z])*", label):
        return ""  # Specks on a scan.
    return label if words.LETTER.search(label) or label in ("#", "№") else ""


def windows(lead: str) -> list[Tie]:
    """A short lead is a label; of a sentence, the words nearest to the value count most."""
    clause = _CLAUSE.split(lead)[-1].strip() or lead
    pieces = clause.split()
    if words.HAN.search(clause[-4:]):
        if len(lead) <= 10 and clause == lead:
            return [Tie(lead, "before", BESIDE)]
        endings = [clause[-size:] for size in (4, 8, 20)]
    else:
        nearest = 3 if len(pieces) > 3 and is_label(" ".join(pieces[-3:])) else 2
        endings = [" ".join(pieces[-size:]) for size in (nearest, 4, 12)]
        if len(pieces) <= 5 and clause == lead:
            whole = [Tie(lead, "before", BESIDE)]
            brief = len(pieces) <= 2 or is_label(lead)
            return whole if brief else [*whole, Tie(endings[0], "sentence", FURTHER)]
    ties = zip(endings, SENTENCE, strict=True)
    return [Tie(ending, "sentence", strength) for ending, strength in ties][: len(set(endings))]


@lru_cache(maxsize=8192)
def label_in(text: str) -> str:
    """The words of a spot, if they could be a label whose value stands elsewhere."""
    last = parts_of(text)[-1]
    value = text[last.start : last.end]
    if last.label:
        return tidy(last.label) if last.is_open or (is_filler(value) and value) else ""
    if width(value) > 1.5 * LONGEST_LABEL or value.endswith("公司"):
        return ""
    if words.SALUTATION.match(value) or value.endswith("。"):
        return ""
    if len(value) > 5 and value.endswith(_INSTITUTIONS) and company_likeness(value) >= 0.7:
        return ""
    if len(value) > 7 and value[1:] != value[1:].lower() and company_likeness(value) >= 0.7:
        return ""
    figures = words.DIGIT.search(value) and "%" not in value
    if figures and (_VALUE.search(value) or words.ADDRESS.search(value)):
        return ""
    return tidy(value)


@lru_cache(maxsize=8192)
def is_role(label: str) -> bool:
    """It names a party: "Bill to", "销售方"."""
    named = any(concept.shape in ("party", "company") for concept in concepts_of(label))
    return named and bool(tidy(label)) and not words.JUST_A_NAME.fullmatch(label)


@lru_cache(maxsize=8192)
def suits(label: str, sort: str) -> bool:
    """False if the label is known, and a value of this sort cannot be what it announces."""
    concepts, unfit = concepts_of(label), _UNFIT.get(sort, ())
    return "/" in label or not concepts or any(concept.shape not in unfit for concept in concepts)


@lru_cache(maxsize=8192)
def reads_as_label(text: str) -> bool:
    """It is made of business terms alone and ends as labels do: "Maker's serial", "客户设备号"."""
    terms = term_list(text) if width(text) < LONGEST_LABEL and not words.DIGIT.search(text) else ()
    heads = (*lexicon().shapes, "serial", "buyer", "seller")
    return len(terms) > 1 and terms[-1] in heads and _all_terms().issuperset(terms)


@cache
def _all_terms() -> frozenset[str]:
    return frozenset(lexicon().terms.values())


@lru_cache(maxsize=8192)
def mended(label: str) -> str:
    """With each unknown word that is one letter off a known one put right."""
    if len(label) > LONGEST_LABEL or is_label(label):
        return label
    return _WORD.sub(lambda word: _nearest(word[0].lower()) or word[0], label)


@lru_cache(maxsize=8192)
def _nearest(word: str) -> str | None:
    from rapidfuzz import process
    from rapidfuzz.distance import Hamming

    known = _known_words().get(len(word), ())
    found = process.extractOne(word, known, scorer=Hamming.distance, score_cutoff=1)
    return found[0] if found and found[1] and word not in lexicon().terms else None


@cache
def _known_words() -> dict[int, list[str]]:
    """By length, the commonest first."""
    counts: dict[str, int] = {}
    for concept in vocabulary().concepts.values():
        for word in _WORD.findall(" ".join((*concept.wordings, *concept.weak)).lower()):
            counts[word] = counts.get(word, 0) + 1
    by_length: dict[int, list[str]] = {}
    for word in sorted(counts, key=lambda word: -counts[word]):
        by_length.setdefault(len(word), []).append(word)
    return by_length
