"""Cost and memory a document, in one run of a tenth of a folder and in one of all of it.

python benchmarks/invoice_maker.py FOLDER --count 20000
python benchmarks/scale.py FOLDER/inbox
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import sheaf

MEGABYTE = 1 << 20


def cpu_seconds(process: psutil.Process) -> float:
    """Of the process and all that it has started, living or not."""
    return float(sum(sum(p.cpu_times()[:4]) for p in (process, *process.children(recursive=True))))


def measure(paths: list[Path], count: int) -> float:
    """CPU milliseconds a document. Memory is printed after each tenth."""
    me, tenths = psutil.Process(), 0
    with TemporaryDirectory() as folder, sheaf.Workspace(folder) as workspace:
        before, own, began = cpu_seconds(me), time.process_time(), time.monotonic()
        run = workspace.runs.start("invoice", paths)
        while tenths < 10:
            summary = run.wait(1)
            if (reached := summary.finished * 10 // count) > tenths or summary.state != "running":
                tenths = reached if summary.state == "running" else 10
                workers = sum(child.memory_info().rss for child in me.children()) // MEGABYTE
                print(
                    f"  {summary.finished:6} done, {cpu_seconds(me) - before:6.1f} CPU s;"
                    f" coordinator {me.memory_info().rss // MEGABYTE} MB, workers {workers} MB",
                    flush=True,
                )
        total, own = cpu_seconds(me) - before, time.process_time() - own
        print(
            f"{count} documents: {total / count * 1000:.1f} CPU ms each, of which the coordinator"
            f" {own / count * 1000:.1f}; {time.monotonic() - began:.0f} s; {summary.items}",
            flush=True,
        )
    return total / count * 1000


def main(inbox: Path) -> None:
    files = sorted(inbox.iterdir())
    few = files[: len(files) // 10]
    costs = []
    for paths, count in ((few, len(few)), ([inbox], len(files))):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            costs.append(fresh.submit(measure, paths, count).result())
    print(f"Ratio: {costs[1] / costs[0]:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inbox", type=Path)
    main(parser.parse_args().inbox)
