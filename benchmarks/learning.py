"""One awkward layout, before and after three corrected documents.

    python benchmarks/learning.py FOLDER...

Each FOLDER has documents of one layout, template.json and truth.jsonl. Three are taught, drawn
with a fixed seed, and the rest are scored.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import sheaf

TAUGHT = 3


def main(folders: list[Path]) -> None:
    print("set\tbefore\tafter\twrong, unflagged\tflagged")
    for folder in folders:
        rows = list(map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines()))
        random.Random(0).shuffle(rows)
        lines = [json.dumps(row | {"file": str(folder.resolve() / row["file"])}) for row in rows]
        with tempfile.TemporaryDirectory() as name, sheaf.Workspace(name) as workspace:
            few, rest = Path(name, "few.jsonl"), Path(name, "rest.jsonl")
            few.write_text("\n".join(lines[:TAUGHT]), "utf-8")
            rest.write_text("\n".join(lines[TAUGHT:]), "utf-8")
            template = folder / "template.json"
            before = workspace.evaluate(template, rest).total.shares()[0]
            workspace.teach(template, few)
            after = workspace.evaluate(template, rest).total.shares()
        print(folder, *(f"{share:.3f}" for share in (before, *after)), sep="\t")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
