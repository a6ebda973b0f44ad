"""Hybrid search at 100,000 chunks beside LanceDB, and indexing time against the documents' number.

    python benchmarks/search_speed.py DATA/public/search SCRATCH STEP...

The steps are: corpus, build-sheaf, build-lance, query-sheaf, query-lance, index-lance (which adds
an approximate vector index) and growth. Run each query step in a process of its own, as it reports
that process's peak memory. The LanceDB steps need
peers-search.txt, and not Sheaf.

Chunks are sentences of the passages, drawn at random, half Chinese and half English. Both sides get
the same made-up vectors for chunks and queries, so no embedding model is timed.
"""

import json
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

CHUNKS, CHUNKS_A_DOCUMENT, DIMENSIONS, TOPICS = 100_000, 10, 384, 500
QUERIES, TOP = 100, 50


def texts(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in path.read_bytes().splitlines()]


def made_up(data: Path, count: int) -> Iterator[str]:
    draw = random.Random(1)
    languages = [
        [s for text in texts(path) for s in re.split(r"(?<=。)|(?<=\.) ", text) if s]
        for path in sorted(data.glob("*/passages.jsonl"))
    ]
    return (" ".join(draw.sample(languages[n % len(languages)], 3)) for n in range(count))


def corpus(data: Path, scratch: Path) -> None:
    draw = np.random.default_rng(1)
    topics = draw.standard_normal((TOPICS, DIMENSIONS), np.float32)
    vectors = topics[draw.integers(TOPICS, size=CHUNKS + QUERIES)]
    vectors += draw.standard_normal(vectors.shape, np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.save(scratch / "chunks.npy", vectors[:CHUNKS])
    np.save(scratch / "queries.npy", vectors[CHUNKS:])
    exact = np.argsort(-(vectors[CHUNKS:] @ vectors[:CHUNKS].T))[:, :TOP]
    np.save(scratch / "exact.npy", exact)


def build_sheaf(data: Path, scratch: Path) -> None:
    import sheaf
    from sheaf.library.files import Arrival
    from sheaf.search.chunks import Chunk

    chunks = [Chunk(1, 0, 1, None, "", text) for text in made_up(data, CHUNKS)]
    starts = range(0, CHUNKS, CHUNKS_A_DOCUMENT)
    with sheaf.Workspace(scratch / "sheaf") as workspace:
        index, names = workspace.services.search, [f"{start:064}" for start in starts]
        workspace.documents.files.enter([Arrival(n, n, n, content=n) for n in names])
        with workspace.services.database.write() as connection:
            connection.executemany(
                "INSERT INTO parsed VALUES (?, ?, 0, 1, x'')", zip(starts, names, strict=True)
            )
        index.passages.insert(
            [
                ((n, at, 0), chunks[at : at + CHUNKS_A_DOCUMENT])
                for at, n in zip(starts, names, strict=True)
            ]
        )
        index.vectors.put(range(1, CHUNKS + 1), list(np.load(scratch / "chunks.npy")))
        index.catch_up()


def build_lance(data: Path, scratch: Path) -> None:
    import lancedb
    import pyarrow

    flat = pyarrow.array(np.load(scratch / "chunks.npy").ravel())
    vectors = pyarrow.FixedSizeListArray.from_arrays(flat, DIMENSIONS)
    rows = pyarrow.table({"text": list(made_up(data, CHUNKS)), "vector": vectors})
    table = lancedb.connect(scratch / "lance").create_table("chunks", rows)
    table.create_fts_index("text")


def index_lance(data: Path, scratch: Path) -> None:
    import lancedb

    table = lancedb.connect(scratch / "lance").open_table("chunks")
    table.create_index(index_type="IVF_SQ")


def query_sheaf(data: Path, scratch: Path) -> None:
    import sheaf

    with sheaf.Workspace(scratch / "sheaf") as workspace:
        index = workspace.services.search
        timed(data, scratch, lambda text, vector: index.ranked(text, vector, TOP))
        pairs = zip(np.load(scratch / "queries.npy"), np.load(scratch / "exact.npy"), strict=True)
        kept = [
            len({p - 1 for p, _ in index.vectors.nearest(q, TOP, 0)} & set(e)) for q, e in pairs
        ]
        print(f"  share of the exact {TOP} nearest: {statistics.mean(kept) / TOP:.3f}")


def query_lance(data: Path, scratch: Path) -> None:
    import lancedb

    table = lancedb.connect(scratch / "lance").open_table("chunks")

    def search(text: str, vector: Any) -> Any:
        query = table.search(query_type="hybrid").vector(vector).text(text)
        return query.select(["text"]).limit(TOP).to_arrow()

    timed(data, scratch, search)


def timed(data: Path, scratch: Path, search: Callable[[str, Any], Any]) -> None:
    import resource

    asked = [texts(path)[: QUERIES // 2] for path in sorted(data.glob("*/queries.jsonl"))]
    queries = list(
        zip((q for each in asked for q in each), np.load(scratch / "queries.npy"), strict=True)
    )
    search(*queries[0])
    wall, cpu = [], []
    for text, vector in queries:
        began, used = time.perf_counter(), time.process_time()
        assert len(search(text, vector)) == TOP
        wall.append(time.perf_counter() - began)
        cpu.append(time.process_time() - used)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB.
    wall_ms, cpu_ms = (1000 * statistics.median(each) for each in (wall, cpu))
    print(f"  median {wall_ms:.1f} ms, {cpu_ms:.1f} CPU ms; peak memory {peak:.0f} MB")


def growth(data: Path, scratch: Path) -> None:
    """Documents are read beforehand, so that only indexing is timed."""
    import sheaf
    from sheaf.documents.read import VERSION, read_document
    from sheaf.library.files import Arrival

    documents = [read_document(text.encode(), "a.txt") for text in made_up(data, 10_000)]
    for count in (100, 1000, 3000, 10_000):
        with sheaf.Workspace(scratch / f"growth-{count}") as workspace:
            names, library = [f"{n:064}" for n in range(count)], workspace.services.library
            library.files.enter([Arrival(n, n, n, content=n) for n in names])
            for name, document in zip(names, documents, strict=False):
                library.parsed.put(name, VERSION, document)
            used = time.process_time()
            workspace.index.update()
            each = 1000 * (time.process_time() - used) / count
            print(f"  {count} documents: {each:.2f} CPU ms each")


def main() -> None:
    data, scratch = map(Path, sys.argv[1:3])
    scratch.mkdir(parents=True, exist_ok=True)
    steps = (corpus, build_sheaf, build_lance, index_lance, query_sheaf, query_lance, growth)
    for name in sys.argv[3:]:
        print(name)
        used = time.process_time()
        {step.__name__.replace("_", "-"): step for step in steps}[name](data, scratch)
        print(f"  {time.process_time() - used:.1f} CPU s in all")


if __name__ == "__main__":
    main()
