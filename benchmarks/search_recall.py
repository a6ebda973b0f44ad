"""Recall@1 of keyword and hybrid search, with each passage added as a file of its own.

    python benchmarks/search_recall.py DATA/public/search [--model NAME] [--keep FOLDER]

paraphrases.tsv holds office sentences, each with a question that avoids its words. They are
searched among the English passages.
"""

import argparse
import json
import tempfile
from pathlib import Path

import sheaf

PARAPHRASES = Path(__file__).with_name("paraphrases.tsv")

Questions = list[tuple[str, str]]  # Each with the id of its passage.


def read_set(folder: Path) -> tuple[dict[str, str], Questions]:
    passages, queries = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("passages.jsonl", "queries.jsonl")
    )
    return {p["id"]: p["text"] for p in passages}, [(q["text"], q["passage_id"]) for q in queries]


def sets(data: Path) -> dict[str, tuple[dict[str, str], Questions]]:
    found = {folder.name: read_set(folder) for folder in sorted(data.iterdir()) if folder.is_dir()}
    pairs = [line.split("\t") for line in PARAPHRASES.read_text(encoding="utf-8").splitlines()]
    passages = found["xquad-en"][0] | {f"own{n}": text for n, (text, _) in enumerate(pairs)}
    found["paraphrases"] = passages, [(asked, f"own{n}") for n, (_, asked) in enumerate(pairs)]
    return found


def recall(workspace: sheaf.Workspace, questions: Questions) -> float:
    firsts = ((workspace.search(text, limit=1), wanted) for text, wanted in questions)
    return sum(Path(hit.file).stem == wanted for hits, wanted in firsts for hit in hits) / len(
        questions
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--keep", type=Path, help="Leave the workspaces in this folder.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, (passages, questions) in sets(arguments.data).items():
            folder = (arguments.keep or Path(scratch)) / name
            (folder / "files").mkdir(parents=True, exist_ok=True)
            for key, text in passages.items():
                (folder / "files" / f"{key}.txt").write_text(text, encoding="utf-8")
            with sheaf.Workspace(folder / "workspace") as workspace:
                workspace.index.meaning_off()
                workspace.add(folder / "files")
                keywords = recall(workspace, questions)
                workspace.index.meaning_on(arguments.model)
                workspace.index.update()
                print(f"{name}: keywords {keywords:.3f}, hybrid {recall(workspace, questions):.3f}")


if __name__ == "__main__":
    main()
