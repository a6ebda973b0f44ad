"""One order from two, by reciprocal rank (Cormack, Clarke and Büttcher, 2009).

With equal weights, a small embedding model spoils more first places than it wins. So meaning
weighs by how little of the query the keywords found.
"""

from collections.abc import Sequence

from sheaf.documents.characters import is_wide
from sheaf.search import terms
from sheaf.search.keywords import Ranking

RANK_OFFSET = 1  # Small, so that a first place counts for much more than a tenth.
# A query was put in other words if the best keyword hit has under this share of it,
FOUND_SHARE = 0.5
FOUND_WORDS = 2  # and fewer than this many of its words.
CLEAR_LEAD = 1.2  # A keyword score so many times the next is left in first place.
LEAST_COSINE = 0.2  # Every passage is near the query to some degree; below this it is unrelated.

# The weight of meaning, beside 1 for keywords. Below 1, it cannot put a passage first by itself.
CONFIDENT, CLOSE, REWORDED = 0.3, 0.8, 8.0


def meaning_weight(ranking: Ranking, best_text: str) -> float:
    rarity = ranking.rarity
    if ranking.passages and any(map(terms.is_code, rarity)):
        return CONFIDENT  # An embedding cannot tell one number from another.
    found = terms.stems(best_text) & rarity.keys()
    # Pairs of Chinese characters straddle words, so many are in no passage: count characters.
    if characters := {c for term in rarity for c in term if is_wide(c)}:
        share = len(characters.intersection("".join(found))) / len(characters)
    else:
        share = sum(rarity[term] for term in found) / (sum(rarity.values()) or 1)
    if share < FOUND_SHARE and len(found) < FOUND_WORDS:
        return REWORDED
    first, second = [*ranking.scores, 0.0, 0.0][:2]
    return CONFIDENT if first >= CLEAR_LEAD * second else CLOSE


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
