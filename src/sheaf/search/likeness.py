"""The search's embedding model, lent to the field reader as one more sign of a label's meaning."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sheaf.search.embedding import Embedder
    from sheaf.search.vectors import Vector
    from sheaf.storage.settings import Settings

MODEL_SETTING = "search_model"
UNRELATED, SAME = 0.3, 0.7  # Cosines between a field's description and a label.


@dataclass(frozen=True)
class Likeness:
    """It holds only the model's name, so that it can be sent to a worker."""

    model: str

    def __call__(self, description: str, label: str) -> float:
        wanted, found = _vector(self.model, description), _vector(self.model, label)
        if wanted is None or found is None:
            return 0.0
        return min(max((float(wanted @ found) - UNRELATED) / (SAME - UNRELATED), 0.0), 1.0)


def chosen(settings: "Settings") -> Likeness | None:
    model = settings.get(MODEL_SETTING)
    return Likeness(model) if isinstance(model, str) else None


@lru_cache(maxsize=1)
def _embedder(model: str) -> "Embedder | None":
    from sheaf.search.embedding import Embedder, is_here

    return Embedder(model) if is_here(model) else None


@lru_cache(maxsize=20_000)
def _vector(model: str, text: str) -> "Vector | None":
    embedder = _embedder(model)
    if embedder is None or not text.strip() or not embedder.understands(text):
        return None
    return embedder.passage(text.lower())
