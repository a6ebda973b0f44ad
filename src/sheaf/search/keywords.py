"""BM25 over the passages, in a tantivy index that mirrors the database."""

import math
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from tantivy import Document, Index, Occur, Query, SchemaBuilder, Searcher

from sheaf.search import terms
from sheaf.search.store import PassageStore

WRITER_BYTES = 48_000_000
# Terms in more passages than this share hardly change the order, and cost most of the time.
COMMON_SHARE = 0.05
COMMON_FROM = 2000  # Passages. With fewer than this under a term, it costs nothing to count.
SHORTEST_PREFIX = 3


class Ranking(NamedTuple):
    passages: list[int]
    scores: list[float]
    rarity: dict[str, float]  # Of each telling term of the query, found or not.


class Keywords:
    """The index, brought level with the store. Whoever makes one must hold the index's lock."""

    def __init__(self, folder: Path, store: PassageStore) -> None:
        builder = SchemaBuilder()
        builder.add_unsigned_field("passage", fast=True)
        builder.add_text_field("document", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("text", tokenizer_name="terms", index_option="freq")
        self._schema = builder.build()
        try:
            self._open(folder, store)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:  # Damage can be a Rust panic, which is not an Exception.
            shutil.rmtree(folder)  # The database has all that it held.
            self._open(folder, store)

    def _open(self, folder: Path, store: PassageStore) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._index = Index(self._schema, str(folder))
        self._index.config_reader("manual")
        self._index.register_tokenizer("terms", terms.analyzer())
        self._mirror(store)

    def _mirror(self, store: PassageStore) -> None:
        """Add and remove whole documents until it holds what the store does."""
        self._index.reload()
        listed = self._index.searcher().terms_with_prefix("document", "", Query.all_query())
        held, wanted = {key for key, count in listed if count}, store.keys()
        if held == wanted.keys():
            return
        writer = self._index.writer(WRITER_BYTES, 1)
        try:
            for key in held - wanted.keys():
                writer.delete_documents_by_term("document", key)
            for key, content in wanted.items():
                for passage, text in () if key in held else store.texts(content):
                    entry = Document(document=key, text=" ".join(terms.terms(text)))
                    entry.add_unsigned("passage", passage)
                    writer.add_document(entry)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._index.reload()

    def rank(self, query: str, limit: int, documents: Collection[str] | None = None) -> Ranking:
        searcher, weights = self._index.searcher(), terms.weights(query)
        telling, size = terms.telling(weights), searcher.num_docs
        counts = {term: searcher.doc_freq("text", term) for term in weights}
        common = max(COMMON_FROM, COMMON_SHARE * size)
        if documents is None and any(0 < counts[term] <= common for term in telling):
            weights = {t: w for t, w in weights.items() if t in telling or counts[t] <= common}
        last = next(reversed(weights), "")
        clauses = {
            term: Query.boost_query(self._term(term), weight)
            if counts[term]
            else self._near(term, term == last, size)
            for term, weight in weights.items()
        }
        sought = Query.boolean_query([(Occur.Should, c) for c in clauses.values() if c is not None])
        filters = []
        if documents is not None:
            filters.append(Query.term_set_query(self._schema, "document", list(documents)))
        if not telling.issuperset(weights):
            needed = [(Occur.Should, c) for t in sorted(telling) if (c := clauses[t]) is not None]
            filters.append(Query.boolean_query(needed))
        if filters:
            sought = sought.and_must_match(*(Query.const_score_query(f, 0.0) for f in filters))
        rarity = {term: _rarity(counts[term], size) for term in telling}
        return Ranking(*_best(searcher, sought, limit), rarity)

    def _term(self, term: str) -> Query:
        return Query.term_query(self._schema, "text", term, "freq")

    def _near(self, term: str, is_last: bool, size: int) -> Query | None:
        """A term that no passage has may be part of an identifier, or not yet typed to its end."""
        if terms.is_code(term):
            pattern = f"[a-z0-9]*{term}[a-z0-9]*"
        elif is_last and term.isascii() and term.isalnum() and len(term) >= SHORTEST_PREFIX:
            pattern = f"{term}[a-z0-9]*"
        else:
            return None
        near = Query.regex_query(self._schema, "text", pattern)
        return Query.const_score_query(near, _rarity(1, size) / 2)


def _best(searcher: Searcher, query: Query, limit: int) -> tuple[list[int], list[float]]:
    hits = searcher.search(query, limit, count=False).hits
    passages = searcher.fast_field_values("passage", [address for _, address in hits])
    best = sorted((-score, int(p or 0)) for (score, _), p in zip(hits, passages, strict=True))
    return [passage for _, passage in best], [-score for score, _ in best]


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (max(size - count, 0) + 0.5) / (count + 0.5))
