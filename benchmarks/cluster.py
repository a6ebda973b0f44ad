"""Two Dask workers on loopback beside a local pool of two: the same rows, and at what cost.

python benchmarks/cluster.py FOLDER... [--only .png .jpg] [--count N] [--rounds 2] [--kill]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil
from dask_processes import Dask, dask_cluster
from scale import cpu_seconds

import sheaf
from sheaf.records.record import Record

WORKERS = 2


class Measured(NamedTuple):
    rows: list[Record]
    cpu: float  # Of every process, Dask's own included.
    wall: float


def measure(files: list[Path], name: str, victim: Dask | None = None, **options: Any) -> Measured:
    me = psutil.Process()
    with TemporaryDirectory() as folder, sheaf.Workspace(folder) as workspace:
        before, own, began = cpu_seconds(me), time.process_time(), time.monotonic()
        run = workspace.runs.start("invoice", files, **options)
        if victim is not None:
            while run.wait(0.05).steps["ran"] < len(files) // 4:
                pass
            victim.processes[-1].kill()
        run.wait()
        cpu, wall = cpu_seconds(me) - before, time.monotonic() - began
        each = (time.process_time() - own) / len(files) * 1000
        print(f"{name}: {cpu:.1f} CPU s, {wall:.1f} s; coordinator {each:.1f} ms a document")
        return Measured(list(run.records()), cpu, wall)


def main(files: list[Path], rounds: int, *, kill: bool) -> None:
    from distributed import Client

    print(f"{len(files)} documents")
    measure(files[:1], "imports", jobs=1)
    for _ in range(rounds):
        local = measure(files, "local pool", jobs=WORKERS)
        # A new cluster each round, so that its workers load the OCR model as the pool's do.
        with TemporaryDirectory() as folder, dask_cluster(Path(folder, "dask")) as dask:
            for _ in range(WORKERS):
                dask.add_worker(threads=1)
            client: Any = Client
            with client(dask.address) as waiting:
                waiting.wait_for_workers(WORKERS)
            own = [
                psutil.Process(process.pid) for process in dask.processes[: -1 if kill else None]
            ]
            before = sum(sum(process.cpu_times()[:2]) for process in own)
            spread = measure(files, "cluster", dask if kill else None, cluster=dask.address)
            used = sum(sum(process.cpu_times()[:2]) for process in own) - before
            print(f"  of which Dask's own processes {used:.1f} CPU s")
        print(
            f"Same rows: {spread.rows == local.rows}. Cluster / local:"
            f" {spread.cpu / local.cpu:.2f} in CPU time,"
            f" {spread.wall / local.wall:.2f} by the clock",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", default=[".pdf", ".png", ".jpg"])
    parser.add_argument("--count", type=int)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--kill", action="store_true", help="Kill a worker on the way.")
    options = parser.parse_args()
    found = sorted(p for f in options.folders for p in f.iterdir() if p.suffix in options.only)
    main(found[: options.count], options.rounds, kill=options.kill)
