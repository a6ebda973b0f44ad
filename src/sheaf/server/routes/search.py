"""Search, and the switch for meaning search."""

from typing import Literal

from msgspec import Struct

from sheaf.errors import Message
from sheaf.records.value import Evidence
from sheaf.search.showing import Fragment, excerpt
from sheaf.search.store import Hit
from sheaf.server.router import Opened, Router
from sheaf.workspace.search import IndexStatus

router = Router("search")


class ShownHit(Struct):
    hit: Hit
    excerpt: list[Fragment]


class SearchReply(Struct):
    hits: list[ShownHit]
    mode: Literal["keywords", "hybrid"]
    notes: tuple[Message, ...]


class MeaningSwitch(Struct, forbid_unknown_fields=True):
    on: bool
    model: str | None = None


@router.get("/search")
def search(workspace: Opened, query: str, limit: int = 10) -> SearchReply:
    results = workspace.index.search(query, limit)
    hits = [ShownHit(hit, excerpt(hit.text, query)) for hit in results.hits]
    return SearchReply(hits, results.mode, results.notes)


@router.get("/search/places")
def hit_places(
    workspace: Opened, query: str, file: int, page: int, start: int, stop: int
) -> list[Evidence]:
    """What to highlight for the hit on these lines."""
    return workspace.index.places(file, page, (start, stop), query)


@router.get("/search/status")
def index_status(workspace: Opened) -> IndexStatus:
    return workspace.index.status()


@router.put("/search/meaning")
def switch_meaning(workspace: Opened, body: MeaningSwitch) -> IndexStatus:
    """It answers once the model is here. The passages are then embedded in the background."""
    if body.on:
        workspace.index.meaning_on(body.model)
    else:
        workspace.index.meaning_off()
    return workspace.index.status()
