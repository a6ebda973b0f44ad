"""Copy files slowly into a watched folder, kill Sheaf on the way, and count the statuses.

python benchmarks/watching.py FOLDER/inbox [--count 1000] [--kills 4]
"""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import sheaf

PIECES = 3
PAUSE_SECONDS = 0.02  # After each piece.
PATIENCE_SECONDS = 300


def copy_slowly(source: Path, target: Path) -> None:
    data = source.read_bytes()
    size = len(data) // PIECES + 1
    with target.open("wb", buffering=0) as written:
        for start in range(0, len(data), size):
            written.write(data[start : start + size])
            time.sleep(PAUSE_SECONDS)


def rows_in(export: Path) -> list[dict[str, str]]:
    lines = export.read_text(encoding="utf-8").splitlines() if export.exists() else []
    return [json.loads(line) for line in lines]


def main(files: list[Path], kills: int, folder: Path) -> None:
    inbox, workspace = folder / "inbox", folder / "workspace"
    inbox.mkdir()
    export = inbox / "rows.jsonl"

    def start() -> "subprocess.Popen[bytes]":
        arguments = ["watch", "invoice", str(inbox), "-o", str(export), "-w", str(workspace)]
        quiet = subprocess.DEVNULL
        return subprocess.Popen([sys.executable, "-m", "sheaf", *arguments], stdout=quiet)

    watcher, stretch = start(), len(files) // (kills + 1) + 1
    try:
        for number, file in enumerate(files, 1):
            copy_slowly(file, inbox / file.name)
            if number % stretch == 0:
                watcher.kill()
                watcher.wait()
                watcher = start()
        copied = time.monotonic()
        while len(rows_in(export)) < len(files) and time.monotonic() < copied + PATIENCE_SECONDS:
            time.sleep(0.2)
        lag = time.monotonic() - copied
        time.sleep(3)  # For any row too many.
    finally:
        watcher.terminate()
        watcher.wait()
    rows = rows_in(export)
    with sheaf.Workspace(workspace) as opened:
        runs = opened.runs.history(len(files))
        query = "SELECT count(*) FROM runs WHERE attempt > 1"
        [(resumed,)] = opened.services.database.connection.execute(query)
    print(f"{len(rows)} statuses for {len({row['file'] for row in rows})} files:", end=" ")
    print(dict(Counter(row["status"] for row in rows)))
    print(f"{sum(run.total for run in runs)} inputs in {len(runs)} runs, {resumed} of them resumed")
    print(f"The export was whole {lag:.1f} s after the last file.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inbox", type=Path)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=4)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(sorted(options.inbox.iterdir())[: options.count], options.kills, Path(scratch))
