"""How reading grows with pages, and shrinks with workers.

    python benchmarks/long_pdf.py DATA

The long files repeat the pages of an annual report. Workers are started and warmed first, as
they are in a batch. Memory is the peak of this process and its workers together.
"""

import argparse
import asyncio
import io
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil
import pypdfium2

from sheaf.documents.read import read_document, read_spread


def repeated(source: Path, pages: int) -> bytes:
    with (
        closing(pypdfium2.PdfDocument(source)) as report,
        closing(pypdfium2.PdfDocument.new()) as long,
    ):
        while len(long) < pages:
            long.import_pages(report, list(range(min(len(report), pages - len(long)))))
        long.save(file := io.BytesIO())
    return file.getvalue()


def scanned(source: Path, pages: int) -> bytes:
    with closing(pypdfium2.PdfDocument(source)) as report:
        first, *others = (report[10 + page].render(scale=2).to_pil() for page in range(pages))
    first.save(file := io.BytesIO(), "PDF", save_all=True, append_images=others, resolution=144)
    return file.getvalue()


async def measure(data: bytes, warm_up: bytes, workers: int) -> tuple[float, float]:
    """Seconds on the clock, and megabytes."""
    loop, process, peak = asyncio.get_running_loop(), psutil.Process(), 0

    async def compute(function: Callable[..., Any], *arguments: Any) -> Any:
        return await loop.run_in_executor(pool, function, *arguments)

    def watch_memory(page: int = 0, pages: int = 0) -> None:
        nonlocal peak
        peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))

    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        await asyncio.gather(*(compute(read_document, warm_up, "a.pdf") for _ in range(workers)))
        started = time.perf_counter()
        document = await read_spread(data, "long.pdf", compute, watch_memory)
        seconds = time.perf_counter() - started
        watch_memory(len(document.pages))
    return seconds, peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    source = next((parser.parse_args().data / "public" / "long_report").glob("*.pdf"))
    jobs = {
        "200 pages": (repeated(source, 200), repeated(source, 20)),
        "2,000 pages": (repeated(source, 2000), repeated(source, 20)),
        "24 scanned pages": (scanned(source, 24), scanned(source, 1)),
    }
    for name, (data, warm_up) in jobs.items():
        (one, _), (two, memory) = (asyncio.run(measure(data, warm_up, n)) for n in (1, 2))
        print(
            f"{name}: {one:.2f} s with one worker, {two:.2f} s with two "
            f"({one / two:.2f} x), {memory:.0f} MB"
        )


if __name__ == "__main__":
    main()
