"""How many spoiled replies are read rightly without another call, beside json-repair.

python -m benchmarks.model_replies [SEED]
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from sheaf.llm.loose_json import find_object
from tests.llm.spoiling import spoiled

REPLIES = 1000


def helped(data: Any, meant: dict[str, Any]) -> Any:
    """What a careful user of the peer would add: unwrap it, and take numbers as they were meant."""
    while isinstance(data, list) or (isinstance(data, dict) and "result" in data):
        entries = data if isinstance(data, list) else [data["result"]]
        data = max(entries, key=lambda entry: len(str(entry)), default=None)
    for name, said in data.items() if isinstance(data, dict) else ():
        with suppress(TypeError, ValueError, KeyError):
            if float(said["value"]) == float(meant[name]["value"]):
                said["value"] = meant[name]["value"]
    return data


def main(seed: int) -> None:
    readers: dict[str, Callable[[str, dict[str, Any]], Any]] = {"sheaf": find_object}
    with suppress(ImportError):
        repair = import_module("json_repair")
        readers["json-repair"] = lambda text, meant: helped(
            repair.loads(text.rpartition("</think>")[2]), meant
        )
    cases = list(spoiled(REPLIES, seed))
    print("reader\trecovered\tread wrongly\tcut-off replies taken\tms a reply")
    for name, read in readers.items():
        right = wrong = taken = 0
        start = time.process_time()
        for _, reply, meant in cases:
            with suppress(ValueError):
                same = read(reply, meant) == meant
                right, wrong = right + same, wrong + (not same)
        each = (time.process_time() - start) * 1000 / REPLIES
        for _, _, meant in cases:
            whole = json.dumps(meant)
            with suppress(ValueError):
                taken += bool(read(whole[: len(whole) * 2 // 3], meant))
        print(name, right, wrong, taken, f"{each:.3f}", sep="\t")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
