"""One order from two, by reciprocal rank (Cormack, Clarke and Büttcher, 2009).

With equal weights, a small embedding model spoils more first places than it wins. So meaning
weighs by how little of the query the keywords found.
"""

from collections.abc import Sequence

from sheaf.search import terms
from sheaf.search.keywords import Ranking

RANK_OFFSET = 1  # Small, so that a first place counts for much more than a tenth.
# The share of the query's words in the best keyword hit: above it the words were found, and
# below it the query was put in other words.
FOUND_SHARE = 0.4
CLEAR_LEAD = 1.25  # A keyword score so many times the next is left in first place.
LEAST_COSINE = 0.2  # Every passage is near the query to some degree; below this it is unrelated.

CONFIDENT, CLOSE, REWORDED = 0.3, 1.0, 3.0  # The weight of meaning, beside 1 for keywords.


def meaning_weight(ranking: Ranking, best_text: str) -> float:
    held, rarity = terms.stems(best_text), ranking.rarity
    found = sum(
        weight
        for term, weight in rarity.items()
        if term in held or (terms.is_code(term) and any(term in each for each in held))
    )
    if found < FOUND_SHARE * sum(rarity.values()):
        return REWORDED
    first, second = [*ranking.scores, 0.0, 0.0][:2]
    exact = any(map(terms.is_code, rarity))  # An embedding cannot tell one number from another.
    return CONFIDENT if exact or first >= CLEAR_LEAD * second else CLOSE


def fuse(
    by_keywords: Sequence[int], by_meaning: Sequence[tuple[int, float]], weight: float
) -> list[tuple[int, float, str]]:
    """Passages with their scores, and what found them. A tie goes to the keywords."""
    scores = {passage: 1 / (RANK_OFFSET + rank) for rank, passage in enumerate(by_keywords, 1)}
    modes = dict.fromkeys(scores, "keywords")
    for rank, (passage, cosine) in enumerate(by_meaning, 1):
        if cosine >= LEAST_COSINE:
            modes[passage] = "both" if passage in scores else "meaning"
            scores[passage] = scores.get(passage, 0.0) + weight / (RANK_OFFSET + rank)
    return [(p, scores[p], modes[p]) for p in sorted(scores, key=lambda p: -scores[p])]
