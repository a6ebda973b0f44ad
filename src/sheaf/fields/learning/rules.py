"""Learn a rule for a field: what its corrected values share and their look-alikes lack."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt

from msgspec import Struct

from sheaf.fields.ground import Occurrence, same
from sheaf.fields.learning.features import Sheet, mark
from sheaf.fields.learning.search import Weigh, best_spans, features_of, weigher
from sheaf.records.value import Data, Kind

# How much each group of features is trusted before any look-alike is seen. The text next to a
# value moves with it; its height on the page does not.
TRUST = {
    "before": 3.0, "after": 2.0, "before_shape": 1.0, "after_shape": 1.0,
    "before_edge": 1.0, "after_edge": 1.0, "before_inside": 0.6, "after_inside": 0.6,
    "own": 2.0, "line": 1.5, "row": 1.2, "over": 1.5, "under": 1.0, "above": 0.8, "below": 0.8,
    "x": 1.5, "y": 0.5, "style": 1.0, "order": 0.8, "turn": 0.8, "page": 0.3,
}  # fmt: skip
SHARED_BY = 0.6  # The share of examples that must have a feature.
COMMON_WORTH = 0.15  # What is left of a feature's weight when every look-alike has it too.
RIVALS_KEPT = 14
CUTS_KEPT = 4
ALSO_PLAUSIBLE = 0.85  # A second place for the value is kept if the examples agree on it this well.
COVERED = 0.55  # An example that fits its rule less than this gets a rule of its own.
MOST_RULES = 4


class Sighting(Struct, frozen=True):
    """One place where an example's value stands."""

    features: frozenset[str]
    rivals: tuple[frozenset[str], ...]  # For each look-alike, the features that it has too.
    cuts: tuple[frozenset[str], ...]  # The same for spans that start or end the value wrongly.
    spellings: tuple[str, ...]


class Rule(Struct, frozen=True):
    weights: dict[str, float]  # They sum to 1.
    spellings: tuple[str, ...]
    examples: int
    look_alike: float  # The best fit of a wrong span: what would win if the value were missing.
    hashed: bool = False  # A shared rule knows its features only by their marks.

    def weigher(self) -> Weigh:
        weigh = weigher(self.weights)
        if self.hashed:
            return lambda features: weigh([str(mark(feature)) for feature in features])
        return weigh


def sight(sheets: Sequence[Sheet], place: Occurrence, kind: Kind, data: Data) -> Sighting:
    assert isinstance(place.text, Sheet)
    spelling = place.spellings[0]
    features = features_of(place.text, place.start, place.end, spelling)
    printed = place.text.text[place.start : place.end]
    rivals: list[frozenset[str]] = []
    cuts: list[frozenset[str]] = []
    for span in best_spans(sheets, spelling, weigher(_trusted(features))):
        overlaps = span.sheet is place.text and span.start < place.end and place.start < span.end
        kept, most = (cuts, CUTS_KEPT) if overlaps else (rivals, RIVALS_KEPT)
        if len(kept) < most and not (same(kind, span.data, data) or same(kind, span.data, printed)):
            kept.append(features & features_of(span.sheet, span.start, span.end, spelling))
    return Sighting(features, tuple(rivals), tuple(cuts), place.spellings)


def learn(examples: Sequence[Sequence[Sighting]]) -> list[Rule]:
    """Each example lists every place of its value. Several rules may explain them."""
    rules: list[Rule] = []
    waiting = [example for example in examples if example]
    while waiting and len(rules) < MOST_RULES:
        chains = [_chain(sighting, waiting) for sighting in waiting[-1]]
        best = max(agreement for agreement, _ in chains)
        plausible = [chain for agreement, chain in chains if agreement >= best * ALSO_PLAUSIBLE]
        new = [_rule(chain) for chain in plausible]
        rules += new
        waiting = [
            example
            for example in waiting[:-1]
            if max(weigher(r.weights)(s.features) for r in new for s in example) < COVERED
        ]
    return rules[:MOST_RULES]


def _chain(seed: Sighting, examples: Sequence[Sequence[Sighting]]) -> tuple[float, list[Sighting]]:
    """From each example, the place most like the seed; and how alike they all are."""
    weigh = weigher(_trusted(seed.features))
    chain = [max(example, key=lambda other: weigh(other.features)) for example in examples]
    return sum(weigh(other.features) for other in chain), chain


def _trusted(features: Iterable[str]) -> dict[str, float]:
    """A group's features share its trust, as they say much the same thing."""
    groups = {feature: feature.partition(":")[0] for feature in sorted(features)}
    sizes = Counter(groups.values())
    weights = {
        feature: TRUST[group] / sqrt(sizes[group] * max(sizes[group], 4))
        for feature, group in groups.items()
    }
    return _summing_to_one(weights)


def _rule(chain: Sequence[Sighting]) -> Rule:
    support = Counter(feature for sighting in chain for feature in sighting.features)
    shared = [feature for feature, count in support.items() if count >= SHARED_BY * len(chain)]
    weights = {f: w * (support[f] / len(chain)) ** 3 for f, w in _trusted(shared).items()}
    weigh = weigher(_summing_to_one(weights))
    # The closer a look-alike comes, the more it matters what it lacks.
    threats = [(rival, weigh(rival) ** 4) for s in chain for rival in (*s.rivals, *s.cuts)]
    total = sum(threat for _, threat in threats)
    if total:
        for feature in weights:
            lacking = sum(threat for rival, threat in threats if feature not in rival)
            weights[feature] *= COMMON_WORTH + lacking / total
    votes = Counter(spelling for sighting in chain for spelling in sighting.spellings)
    spellings = tuple(name for name, count in votes.items() if count == max(votes.values()))
    weights = _summing_to_one(weights)
    look_alike = max(map(weigher(weights), (r for s in chain for r in s.rivals)), default=0.0)
    return Rule(weights, spellings, len(chain), look_alike)


def _summing_to_one(weights: dict[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {feature: weight / total for feature, weight in weights.items()}
