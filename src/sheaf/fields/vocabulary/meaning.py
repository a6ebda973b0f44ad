"""What a field means, and how well a label on a page says the same."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from sheaf.fields.vocabulary.concepts import Concept, Vocabulary
from sheaf.fields.vocabulary.keys import key_of, readings
from sheaf.fields.vocabulary.terms import (
    Terms,
    covered,
    kin_of,
    lexicon,
    likeness,
    opposed,
    terms_of,
)

Signal = Callable[[str, str], float]
"""Another opinion, from 0 to 1, on a field's name and a label: an embedding model, say."""

# Scores, in the order of how sure each kind of agreement is.
OWN = 1.0  # The field's name, or a label that its template gives.
CONCEPT = 0.9
DESCRIBED = 0.85  # A phrase of the field's description.
COMPOSED = 0.85  # The same terms in other words; less as they differ.
MISREAD = 0.85  # Times the score of the wording that is one OCR slip away.
WEAK = 0.6
CONTAINED = 0.6  # A longer text that ends with a wording.
MENTIONED = 0.55  # Every term of the label is somewhere in the description.
SIGNAL = 0.6
BROADER = 0.5  # A wording of a broader concept.
OTHER_CONCEPT = 0.3  # The most for a known wording of something else.
OPPOSED = -0.3
NEAR_MISS = -0.7
AVOIDED = -1.0

LEAST_LIKENESS = 0.4  # Sharing only "date" or "number" is below this.
MISREAD_RATIO = 84  # One wrong letter in seven.
LONGEST_LABEL = 80
_REMEMBERED = 20_000


class Meaning:
    def __init__(
        self,
        own: Sequence[str],
        described: Sequence[str],
        concepts: Mapping[Concept, float],
        avoid: Sequence[str],
        shape: str | None,
        words: Vocabulary,
        signal: Signal | None = None,
    ) -> None:
        """`concepts` holds how surely the field is each of them, from 0 to 1."""
        self.concepts = tuple(concepts)
        self.shape = shape
        self._words, self._signal, self._name = words, signal, own[0] if own else ""
        strong = [(wording, OWN) for wording in own] + [(phrase, DESCRIBED) for phrase in described]
        strong += [(w, CONCEPT * sure) for c, sure in concepts.items() for w in c.wordings]
        strong.sort(key=lambda pair: -pair[1])
        self.wordings = tuple(dict.fromkeys(wording for wording, _ in strong))
        weak = [(w, WEAK * sure) for c, sure in concepts.items() for w in c.weak]
        misses = [(w, NEAR_MISS * sure) for c, sure in concepts.items() for w in self._misses(c)]
        wider = (words.concepts[i] for c in concepts for i in c.broader) if self._name else ()
        broader = [(w, BROADER) for c in wider for w in c.wordings]
        # Later entries win: the field's own words, then what it avoids, then its concepts.
        ranked = [*broader, *misses, *weak[::-1], *strong[::-1], *((w, AVOIDED) for w in avoid)]
        self._exact = {key_of(w): score for w, score in (*ranked, *((w, OWN) for w in own))}
        self._strong = strong
        self._keys = [key for key, score in self._exact.items() if score > WEAK]
        self._avoided = [key for wording in avoid if len(key := key_of(wording)) > 1]
        self._context = frozenset(t for text in (*own[:1], *described) for t in terms_of(text))
        self._composed: dict[str, dict[Terms, float]] | None = None
        self._wrong = [wording for wording, _ in misses] + list(avoid)
        self._wrong_terms: set[Terms] = set()
        self._scores: dict[str, float] = {}

    def score(self, label: str) -> float:
        """From -1 (a known look-alike) through 0 (unrelated) to 1 (the field's own words)."""
        if (score := self._scores.get(label)) is None:
            if len(self._scores) > _REMEMBERED:
                self._scores.clear()
            score = self._scores[label] = round(self._score(label[-LONGEST_LABEL:]), 3)
        return score

    def _misses(self, concept: Concept) -> Iterable[str]:
        for miss in concept.misses:
            yield from self._words.concepts[miss[1:]].wordings if miss[0] == "@" else (miss,)

    def _score(self, label: str) -> float:
        forms = readings(label)
        if not forms:
            return 0.0
        whole = forms[0][1]
        if whole in self._exact:
            return self._exact[whole]
        if any(
            avoided in whole
            for avoided in self._avoided
            if len(avoided) > 3 or not avoided.isascii()
        ):
            return NEAR_MISS
        other = whole in self._words.strong
        exact = [self._exact[key] for _, key in forms if key in self._exact]
        if exact and not other and max(map(abs, exact)) > WEAK:
            return max(exact, key=lambda score: (abs(score) > WEAK, score))
        scores = [self._by_terms(terms_of(form)) for form, _ in forms]
        best = scores[0] if scores[0] < 0 else max(*scores, *exact, 0.0)
        if other or any(key in self._words.strong and key not in self._exact for _, key in forms):
            return best if best >= COMPOSED * CONCEPT else min(best, max([OTHER_CONCEPT, *exact]))
        if best < 0:
            return best
        signal = SIGNAL * self._signal(self._name, label) if self._signal else 0.0
        return max(best, self._by_letters(whole), signal)

    def _by_terms(self, terms: Terms) -> float:
        index = self._index()
        near: dict[Terms, float] = {}
        for term in sorted(terms | kin_of(terms)):
            near |= index.get(term, {})
        if not near:
            return 0.0
        if terms in self._wrong_terms and terms not in near:
            return NEAR_MISS
        alike = [(likeness(terms, wording), wording, score) for wording, score in near.items()]
        agreeing = [(a, s) for a, w, s in alike if a >= LEAST_LIKENESS and not opposed(terms, w)]
        closest, wording, _ = max(alike, key=lambda entry: (entry[0], not opposed(terms, entry[1])))
        if opposed(terms, wording):
            return OPPOSED if closest >= LEAST_LIKENESS / 2 else 0.0
        if closest >= LEAST_LIKENESS and any(
            not wrong.isdisjoint(terms) and likeness(terms, wrong) > closest
            for wrong in self._wrong_terms
        ):
            return OPPOSED
        best = max((COMPOSED * a**1.5 * s for a, s in agreeing), default=0.0)
        if terms - lexicon().shapes.keys() and covered(terms, self._context) == 1:
            return max(best, MENTIONED)
        return best

    def _by_letters(self, key: str) -> float:
        from rapidfuzz import fuzz, process

        best = 0.0
        for start in range(1, len(key) - 1):
            tail = key[start:]
            if (len(tail) > 5 or not tail.isascii()) and abs(
                score := self._exact.get(tail, 0)
            ) > WEAK:
                best = CONTAINED * score / CONCEPT
                break
        if best >= 0 and len(key) >= (6 if key.isascii() else 4):
            cutoff = MISREAD_RATIO if key.isascii() else 75
            if close := process.extractOne(key, self._keys, scorer=fuzz.ratio, score_cutoff=cutoff):
                best = max(best, MISREAD * self._exact[close[0]] * close[1] / 100)
        return best

    def _index(self) -> dict[str, dict[Terms, float]]:
        """The wordings by each of their terms, built when the first unknown label comes."""
        if self._composed is None:
            wrong = map(terms_of, self._wrong)
            self._wrong_terms = {terms for terms in wrong if terms - lexicon().shapes.keys()}
            index: dict[str, dict[Terms, float]] = {}
            for wording, score in self._strong:
                terms = terms_of(wording)
                if len(terms) == 1 and score == CONCEPT and _leans_on_a_small_word(wording):
                    continue
                for term in terms:
                    index.setdefault(term, {}).setdefault(terms, score)
            self._composed = index
        return self._composed


def _leans_on_a_small_word(wording: str) -> bool:
    """ "Invoice for" names a buyer, but "invoice", which is all its terms, does not."""
    return wording.endswith((" for", " with")) and key_of(wording) not in lexicon().terms
