"""A real Dask scheduler and workers, each a process, on loopback only. The tests use it too."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# As docs/automation.md advises: Dask otherwise profiles and times itself many times a second.
QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
}


class Dask:
    def __init__(self, folder: Path, protocol: str) -> None:
        self.address = ""
        self.processes: list[subprocess.Popen[bytes]] = []  # The scheduler first.
        self._folder = folder
        self._options = (*LOOPBACK, "--protocol", protocol)

    def start(self, *arguments: object) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *map(str, arguments), *self._options],
            stderr=subprocess.DEVNULL,
            cwd=self._folder,
            env=os.environ | QUIET | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)},
        )
        self.processes.append(process)
        return process

    def add_worker(self, threads: int) -> "subprocess.Popen[bytes]":
        return self.start("worker", self.address, "--no-nanny", "--nthreads", threads)


@contextmanager
def dask_cluster(folder: Path, protocol: str = "tcp") -> Iterator[Dask]:
    folder.mkdir()
    dask, told = Dask(folder, protocol), folder / "scheduler.json"
    try:
        scheduler = dask.start("scheduler", "--port", 0, "--scheduler-file", told)
        while not (told.exists() and told.read_text(encoding="utf-8").rstrip().endswith("\n}")):
            if scheduler.poll() is not None:
                raise RuntimeError("The scheduler did not start.")
            time.sleep(0.05)
        dask.address = json.loads(told.read_text(encoding="utf-8"))["address"]
        yield dask
    finally:
        for process in dask.processes:
            process.kill()
            process.wait()
