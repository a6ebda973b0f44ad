"""The engine beside LangGraph and DBOS, with every step durable.

    python benchmarks/engine.py records chain scale documents diff --peers PYTHON

PYTHON is an interpreter that has the packages of peers-engines.txt.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

PEERS = Path(__file__).with_name("engine_peers.py")
RECORDS, CHAIN, PROMPT_LINES = 4_000, 200, 100_000
THREE_SETS = [
    {"id": "a", "type": "set", "config": {"values": {"a": "No. {{ n }}"}}, "next": "b"},
    {"id": "b", "type": "set", "config": {"values": {"b": "{{ a }}!"}}, "next": "c"},
    {"id": "c", "type": "set", "config": {"values": {"c": "{{ b }}?"}}},
]
# Small, so that what grows with the run is not hidden behind the cost of reading.
TEMPLATE = {"fields": [{"name": "Total", "type": "number", "desc": "The amount due"}]}
INVOICE = "Invoice number: INV-{0:06}\nTotal: {0}.00\n"


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    output: str


def measure(*command: object) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed: {output}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu, usage.ru_maxrss / 1024, output)


def sheaf(folder: Path, *arguments: object) -> Cost:
    command = (sys.executable, "-m", "sheaf", "run", *arguments, "--json")
    return measure(*command, "-w", folder / "workspace", "-o", folder / "out.jsonl")


def run_records(engine: str, size: int, peers: str) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "in.jsonl").open("w") as rows:
            rows.writelines(f'{{"n": {n}}}\n' for n in range(size))
        if engine == "sheaf":
            (folder / "flow.json").write_text(json.dumps({"nodes": THREE_SETS}))
            cost = sheaf(folder, folder / "flow.json", "--records", folder / "in.jsonl")
        else:
            cost = measure(peers, PEERS, engine, "records", size, folder)
        with (folder / "out.jsonl").open() as rows:
            right = sum(json.loads(r)["fields"]["c"] == f"No. {n}!?" for n, r in enumerate(rows))
        assert right == size, f"{engine} gave {right} right rows of {size}"
        return cost


def run_chain(engine: str, peers: str) -> float:
    """Seconds from the call that starts it to its result, with the graph already built."""
    with tempfile.TemporaryDirectory() as folder:
        if engine != "sheaf":
            return float(measure(peers, PEERS, engine, "chain", CHAIN, folder).output)
        from sheaf import Workspace

        nodes: list[dict[str, Any]] = [
            {"id": f"n{n}", "type": "set", "config": {"values": {"last": n}}, "next": f"n{n + 1}"}
            for n in range(CHAIN)
        ]
        del nodes[-1]["next"]
        with Workspace(folder) as workspace:
            summary = workspace.run({"nodes": nodes}).summary
        assert summary.steps == {"ran": CHAIN, "reused": 0} and summary.ended
        return summary.ended - summary.started


def engines(options: argparse.Namespace) -> list[str]:
    return ["sheaf", "langgraph", "dbos"] if options.peers else ["sheaf"]


def records(options: argparse.Namespace) -> None:
    costs: dict[str, list[Cost]] = {engine: [] for engine in engines(options)}
    for _ in range(options.rounds):
        for engine, measured in costs.items():
            measured.append(run_records(engine, RECORDS, options.peers))
    for engine, measured in costs.items():
        seconds, cpu = median(c.seconds for c in measured), median(c.cpu for c in measured)
        print(f"{RECORDS} records x 3, {engine}: {seconds:.2f} s, {cpu:.2f} CPU s")


def chain(options: argparse.Namespace) -> None:
    times: dict[str, list[float]] = {engine: [] for engine in engines(options)}
    for _ in range(options.rounds):
        for engine, measured in times.items():
            measured.append(run_chain(engine, options.peers) * 1000 / CHAIN)
    for engine, measured in times.items():
        print(f"chain of {CHAIN}, {engine}: {median(measured):.3f} ms a step")


def scale(options: argparse.Namespace) -> None:
    start = run_records("sheaf", 1, "")
    for size in (10_000, 100_000):
        cost = run_records("sheaf", size, "")
        each = [(a - b) * 1e6 / (3 * size) for a, b in zip(cost[:2], start[:2], strict=True)]
        print(
            f"{size} records: {each[0]:.0f} µs a step, {each[1]:.0f} CPU, {cost.megabytes:.0f} MB"
        )


def documents(options: argparse.Namespace) -> None:
    for size in (options.documents // 10, options.documents):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "inbox").mkdir()
            for number in range(1, size + 1):
                (folder / "inbox" / f"{number}.txt").write_text(INVOICE.format(number))
            (folder / "template.json").write_text(json.dumps(TEMPLATE))
            cost = sheaf(folder, folder / "template.json", folder / "inbox")
        assert sum(json.loads(cost.output)["items"].values()) == size
        each = f"{cost.seconds * 1000 / size:.1f} ms each, {cost.cpu * 1000 / size:.1f} CPU"
        print(f"{size} documents: {each}, largest process {cost.megabytes:.0f} MB")


def diff(options: argparse.Namespace) -> None:
    from sheaf.engine.diff import lines

    chance = random.Random(1)
    distinct = [f"Line {number} of the prompt." for number in range(PROMPT_LINES)]
    alike = [f"Line {chance.randrange(20)}." for _ in distinct]
    cases = {
        "1% edited": (distinct, [line * (1 + (chance.random() < 0.01)) for line in distinct]),
        "shuffled": (distinct, chance.sample(distinct, PROMPT_LINES)),
        "20 distinct lines, shuffled": (alike, chance.sample(alike, PROMPT_LINES)),
    }
    for name, sides in cases.items():
        started = time.process_time()
        hunks = list(lines(*map("\n".join, sides)))
        print(f"diff, {name}: {time.process_time() - started:.2f} CPU s, {len(hunks)} hunks")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (records, chain, scale, documents, diff)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--peers", default="", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--documents", type=int, default=20_000)
    arguments = parser.parse_args()
    for chosen in arguments.parts:
        PARTS[chosen](arguments)
