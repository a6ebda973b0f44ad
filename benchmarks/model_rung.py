"""What the model rung adds to the reader, and what it costs, with scripted models.

    python -m benchmarks.model_rung [--nameless] JOB FOLDER...

Each FOLDER has documents and truth.jsonl. JOB is a built-in template, or `own` for each folder's
template.json. `--nameless` hides the fields' names and wordings from the reader, as a template in
a trade's own jargon would. The right model gives a labelled value only if the text that it was
sent states it. The lying model invents every value, with a real line as its quote.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sheaf
from sheaf.agents.asking import SYSTEM
from sheaf.agents.claims import described
from sheaf.documents.read import read_document
from sheaf.fields.ground import ground
from sheaf.fields.score import Labelled, score
from sheaf.fields.template import Field, Template
from sheaf.llm.prompt import count_tokens
from sheaf.records.record import Record
from sheaf.records.value import Kind
from tests.llm.scripted import Request, Scripted

Model = Callable[[Request, Template, Labelled], dict[str, Any]]


def sent_text(request: Request) -> str:
    return re.findall(r"<document-\w+>\n(.*?)\n</document-", request.text, re.DOTALL)[-1] or "-"


def right(request: Request, template: Template, labels: Labelled) -> dict[str, Any]:
    text = sent_text(request)
    document = read_document(text.replace("\n", "\n\n").encode(), "sent.txt")

    def stated(field: Field, wanted: Any) -> dict[str, Any] | None:
        if isinstance(wanted, dict):
            wanted = [wanted["all"]]
        for value in filter(None, wanted if isinstance(wanted, list) else [wanted]):
            if found := ground(document, field.column(), value):
                first = found.text.split("\n")[0]
                line = next((line for line in text.split("\n") if first in line), found.text)
                return {"quote": line, "value": value}
        return None

    if "items" in request.schema:
        columns = {column.name: column for column in template.items}
        seen = [
            item
            for item in labels.items
            if all(stated(columns[n], data) for n, data in item.items() if data and n in columns)
        ]
        return {
            "items": [{n: d[0] if isinstance(d, list) else d for n, d in i.items()} for i in seen]
        }
    return {
        name: stated(template.by_name[name], labels.fields.get(name)) for name in request.schema
    }


def lying(request: Request, template: Template, labels: Labelled) -> dict[str, Any]:
    chance = random.Random(request.text)

    def invented(field: Field) -> str:
        number = chance.randint(10_000, 99_999)
        forms = {Kind.NUMBER: f"{number}.17", Kind.DATE: f"19{number % 90 + 10}-03-14"}
        return forms.get(field.kind, f"ZQ{number}")

    if "items" in request.schema:
        return {"items": [{column.name: invented(column) for column in template.items}]}
    lines = sent_text(request).split("\n")
    return {
        n: {"quote": chance.choice(lines), "value": invented(template.by_name[n])}
        for n in request.schema
    }


def nameless(template: Template, truth: list[Labelled]) -> tuple[Template, list[Labelled]]:
    names = {
        field.name: f"f{n}"
        for n, field in enumerate(template.fields)
        if field.name in truth[0].fields
    }
    fields = [
        {
            "name": names[f.name],
            "type": f.type if f.options or f.type != "enum" else "string",
            "options": f.options,
        }
        for f in template.fields
        if f.name in names
    ]
    renamed = [
        Labelled(t.file, {names[n]: d for n, d in t.fields.items() if n in names}) for t in truth
    ]
    return Template.of({"fields": fields}), renamed


def whole_tokens(text: str, template: Template, labels: Labelled) -> int:
    """One call with all the text and all the fields, answered with bare values and no quotes."""
    fields = [field for field in (*template.fields, *template.items) if not field.helper]
    answer = json.dumps([labels.fields, labels.items], ensure_ascii=False)
    return count_tokens("\n".join([SYSTEM, text, *map(described, fields), answer]))


def measure(workspace: sheaf.Workspace, job: str, folder: Path, hide: bool) -> dict[str, list[Any]]:
    lines = (folder / "truth.jsonl").read_text("utf-8").splitlines()
    truth = [
        Labelled(r["file"], r["fields"], tuple(r.get("items", ()))) for r in map(json.loads, lines)
    ]
    template = workspace.services.templates.get(folder / "template.json" if job == "own" else job)
    if hide:
        template, truth = nameless(template, truth)
    files = workspace.add([folder / labels.file for labels in truth])
    found: dict[str, list[Any]] = {"whole": [], "none": [], "right": [], "lying": []}
    models: dict[str, Model] = {"right": right, "lying": lying}
    for labels, file in zip(truth, files, strict=True):
        found["whole"].append(
            whole_tokens(workspace.documents.document(file.id).text, template, labels)
        )
        for name in ("none", *models):

            def answer(request: Request, name: str = name, labels: Labelled = labels) -> Any:
                if "<document-" not in request.text:  # It asks for label wordings: it gets none.
                    return {field: [] for field in request.schema}
                return models[name](request, template, labels)

            SERVER.script = [answer]
            settings = {
                "agent": "parser",
                "template": json.loads(template.to_json()),
                "model": name,
            }
            [envelope] = workspace.agents.run(settings, files=[file.id])
            record = (
                Record()
                if envelope.status == "failed"
                else workspace.agents.result(envelope.task_id)[0]
            )
            found[name].append((labels, record))
            for layout in workspace.services.layouts.all():  # Each document is measured alone.
                workspace.services.layouts.remove(layout.id)
    return found


def report(workspace: sheaf.Workspace, found: dict[str, list[Any]], errors: bool) -> None:
    whole = sum(found.pop("whole"))
    print(f"{len(found['none'])} documents; sent whole, {whole} tokens")
    print("model\tfields\twrong\tunflagged\tflagged\titems F1\tcalls\ttokens\tof whole")
    for name, results in found.items():
        scores = score(results)
        total, spent = scores.total, [s for s in workspace.models.spending() if s.model == name]
        calls, tokens = sum(s.calls for s in spent), sum(s.tokens for s in spent)
        counts = (total.count, total.count - total.right, total.silent, total.flagged)
        print(
            name,
            *counts,
            f"{scores.items_f1 or 0:.3f}",
            calls,
            tokens,
            f"{tokens / whole:.3f}",
            sep="\t",
        )
        for mistake in scores.mistakes if errors and name == "right" else ():
            print(
                "\t",
                mistake.file,
                mistake.field,
                mistake.wanted,
                mistake.got,
                mistake.flag and mistake.flag.code,
            )


SERVER = Scripted("")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("job")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--nameless", action="store_true")
    parser.add_argument("--errors", action="store_true", help="List what the right model left.")
    parser.add_argument("--keep", type=Path, help="A folder in which parsed documents are kept.")
    options = parser.parse_args()
    with SERVER, tempfile.TemporaryDirectory() as scratch:
        os.environ["SHEAF_HOME"] = scratch
        with sheaf.Workspace(options.keep or Path(scratch, "workspace")) as workspace:
            with workspace.services.database.write() as connection:
                connection.execute("DELETE FROM model_call_contents")
                connection.execute("DELETE FROM model_calls")
            for name in ("right", "lying"):
                workspace.models.add({"name": name, "model": name, "base_url": SERVER.url})
            found: dict[str, list[Any]] = {}
            for folder in options.folders:
                for name, entries in measure(
                    workspace, options.job, folder, options.nameless
                ).items():
                    found.setdefault(name, []).extend(entries)
            report(workspace, found, options.errors)


if __name__ == "__main__":
    main()
