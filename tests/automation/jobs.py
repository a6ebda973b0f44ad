"""Small jobs for triggers to run, and ways to wait for what they do."""

import json
import time

from sheaf.workspace.documents import sample_folder
from tests.engine.flows import flow, node, setter

INVOICE = sample_folder("invoice") / "uk-services.pdf"


def until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "It never came to hold."
        time.sleep(0.02)
    return result


def saved(workspace, name, *nodes):
    workspace.workflows.save(flow(*(nodes or [node("write", "write_table")])), name)
    return name


def naming(workspace, name="naming"):
    """Notes each file's name, and so needs no worker."""
    return saved(
        workspace, name, setter("a", "write", seen="{{ file }}"), node("write", "write_table")
    )


def lines(path):
    if not path.exists():
        return []
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def files_in(path):
    return sorted(row["file"] for row in lines(path))


def settled(workspace, name, inputs):
    """The trigger's history, once it has dealt with this many inputs."""

    def history():
        firings = workspace.triggers.history(name, 1000)
        ended = not any(firing.open for firing in firings)
        return ended and sum(firing.inputs for firing in firings) >= inputs and firings

    return until(history)


def column(workspace, table, name):
    return [record.fields[name].data for record in workspace.tables.records(table)]
