"""Paging, editing and exporting tables of 12 columns, beside pandas' `to_excel`.

    python benchmarks/tables.py FOLDER [--rows 100000 1000000] [--only STAGE] [--peer-python PYTHON]

FOLDER keeps the generated workspaces, so that each stage can be run alone. Times are CPU times.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

BASELINE_ROWS = 1000
REPEATS = 41
STAGES = ("build", "views", "export", "pandas")
KINDS = {
    "number": "identifier",
    "day": "date",
    "seller": "text",
    "buyer": "text",
    "tax_id": "identifier",
    "net": "number",
    "tax": "number",
    "total": "number",
    "currency": "choice",
    "quantity": "number",
    "city": "text",
    "remark": "text",
}
CHARACTERS = "安北长重大东丰广海华嘉金康联美南鹏启瑞盛天通伟新永远正中"


def lines(count: int) -> Iterator[list[str]]:
    chance = random.Random(7)
    names = ["".join(chance.choices(CHARACTERS, k=4)) + "有限公司" for _ in range(5000)]
    for index in range(count):
        net = chance.randrange(100, 10**7)
        tax = net * 13 // 100
        yield [
            f"{chance.randrange(10**20):020}",
            str(date(2024, 1, 1) + timedelta(chance.randrange(1000))),
            chance.choice(names),
            f"Customer {chance.randrange(20_000)} Ltd",
            f"91{chance.randrange(16**16):016X}",
            *(f"{cents // 100}.{cents % 100:02}" for cents in (net, tax, net + tax)),
            chance.choice(("CNY", "EUR", "USD")),
            str(chance.randrange(1, 500)),
            chance.choice(("重庆", "长沙", "Berlin", "Leeds")),
            f"Order {index}, delivered & signed for",
        ]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return round(statistics.median(times), 6)


def peak_megabytes() -> int:
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> (20 if sys.platform == "darwin" else 10)


def build(folder: Path, count: int) -> dict[str, float]:
    import sheaf
    from sheaf.records.schema import Column
    from sheaf.records.value import Kind
    from sheaf.tables.sheet import Sheet
    from sheaf.tables.transfer import import_sheet

    columns = [Column(name, Kind(kind)) for name, kind in KINDS.items()]
    with sheaf.Workspace(folder / str(count)) as workspace:
        if not workspace.tables.all():
            import_sheet(workspace.services.database, "t", Sheet("t", columns, lines(count)))
    return {}


def views(folder: Path, count: int) -> dict[str, float]:
    import sheaf
    from sheaf.tables.query import Sort, View

    chance = random.Random(1)
    with sheaf.Workspace(folder / str(count)) as big, sheaf.Workspace(folder / "1000") as small:
        tables, figures = big.tables, {}

        def measure(name: str, view: View) -> None:
            figures[f"build_{name}_s"] = seconds(lambda: tables.page("t", view=view))
            # Turn about, so that a busy machine slows both alike.
            pairs = [
                (
                    seconds(lambda: tables.page("t", chance.randrange(count - 100), 100, view)),
                    seconds(lambda: small.tables.page("t", 0, 100)),
                )
                for _ in range(REPEATS)
            ]
            ours, baseline = map(statistics.median, zip(*pairs, strict=True))
            figures[f"page_{name}_s"] = ours
            figures[f"page_{name}_ratio"] = round(ours / baseline, 2)

        def edit() -> None:
            tables.set("t", chance.choice(ids), "quantity", chance.randrange(10**6))
            tables.page("t", count // 2)

        measure("unsorted", View())
        measure("by_number", View((Sort("total"),)))
        measure("by_pinyin", View((Sort("seller"),)))
        ids = tables.row_ids("t")
        figures["search_s"] = seconds(lambda: tables.page("t", view=View(search="Customer 1234")))
        figures["totals_s"] = seconds(lambda: tables.totals("t", ["city"], ["total"]))
        figures["edit_and_page_s"] = seconds(edit, REPEATS)
        figures["new_column_s"] = seconds(lambda: tables.add_column("t", str(chance.random())), 9)
        while tables.undo("t"):
            pass
    return figures


def export(folder: Path, count: int) -> dict[str, float]:
    import sheaf

    with sheaf.Workspace(folder / str(count)) as workspace:
        took = seconds(lambda: workspace.tables.export("t", folder / "sheaf.xlsx"))
    return {"seconds": took, "peak_mb": peak_megabytes()}


def pandas(folder: Path, count: int) -> dict[str, float]:
    """Its frame is already in memory, while Sheaf's time includes reading the database."""
    import pandas as pd

    frame = pd.DataFrame(lines(count), columns=list(KINDS))
    frame = frame.astype({name: float for name, kind in KINDS.items() if kind == "number"})
    frame["day"] = pd.to_datetime(frame["day"])
    took = seconds(lambda: frame.to_excel(folder / "pandas.xlsx", index=False))
    return {"seconds": took, "peak_mb": peak_megabytes()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[BASELINE_ROWS, 100_000, 1_000_000])
    parser.add_argument("--only", choices=STAGES, nargs="+", default=STAGES)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    stages: dict[str, Any] = dict(zip(STAGES, (build, views, export, pandas), strict=True))
    for count in options.rows:
        for stage in options.only:
            if options.here:
                figures = stages[stage](options.folder, count)
                print(json.dumps({"stage": stage, "rows": count, **figures}), flush=True)
                continue
            python = options.peer_python if stage == "pandas" else sys.executable
            stage_options = [str(options.folder), "--here", "--rows", str(count), "--only", stage]
            subprocess.run([python, __file__, *stage_options], check=True)  # For its own peak.


if __name__ == "__main__":
    main()
