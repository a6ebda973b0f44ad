import sqlite3
from contextlib import closing

import pytest

from sheaf import SheafError
from tests.automation.jobs import saved, settled, until
from tests.engine.flows import node
from tests.llm.connecting import connect  # noqa: F401

CANARIES = (
    "zqcanaryseller",
    "zqcanarytext",
    "zqcanaryname",
    "zqcanarytyped",
    "zqcanaryold",
    "77031942",
)


def invoice(seller, number, remark):
    return (
        f"INVOICE\n\nSeller: {seller} Ltd\nInvoice number: {number}\nInvoice date: 2026-03-04\n"
        f"Bill to: Oakenvale Limited\nTotal: 120.00 GBP\n\nRemark: {remark}\n"
    )


def traces(folder):
    """Each file under the folder that holds a canary, with the canary."""
    files = {path: path.read_bytes().lower() for path in folder.rglob("*") if path.is_file()}
    return {
        (path.relative_to(folder).parts[0], canary)
        for path, data in files.items()
        for canary in CANARIES
        if canary.encode() in data
    }


def test_no_byte_of_a_deleted_document_stays(workspace, inbox, connect):  # noqa: F811
    model = connect("It is a remark.")
    doomed = inbox / "zqcanaryname.txt"
    (inbox / "kept.txt").write_text(invoice("Ivelcroft", "555", "ordinary"))
    doomed.write_text(invoice("Zqcanaryseller", "77031942", "zqcanaryold"))
    workspace.run("invoice", inbox)
    doomed.write_text(invoice("Zqcanaryseller", "77031942", "zqcanarytext"))
    workspace.run("invoice", doomed, table="alone")
    workspace.triggers.add("in", "folder", "invoice", folder=inbox)
    workspace.triggers.add(
        "on", "row", saved(workspace, "chained"), source="invoice", event="approved"
    )
    tables = workspace.tables
    with workspace.triggers.active():
        settled(workspace, "in", 2)
        row = tables.row_ids("invoice")[-1]
        tables.set("invoice", row, "seller_name", "Zqcanaryseller")
        tables.set("invoice", row, "buyer_name", "zqcanarytyped")
        tables.approve("invoice", [row])
        settled(workspace, "on", 1)
    tables.ask("invoice", "Mood", "Whether it sounds friendly", "text").wait()
    workspace.add(inbox)
    assert list(workspace.search("zqcanarytext"))
    assert any("zqcanarytext" in request.text for request in model.requests)
    with closing(sqlite3.connect(workspace.folder / "sheaf.before-0099_later.db")) as copy:
        workspace.services.database.connection.backup(copy)
    assert {canary for _, canary in traces(workspace.folder)} == set(CANARIES)

    [file] = [file for file in workspace.documents.tree().files if "zq" in file.name]
    workspace.documents.delete([file.id])

    assert traces(workspace.folder) == set()
    assert [record.source.file for record in tables.records("invoice")] == ["kept.txt"]
    assert list(workspace.search("ordinary"))


def test_a_document_that_a_run_is_reading_cannot_be_deleted(workspace, inbox, service):
    (inbox / "a.txt").write_text("a")
    service.delay = 2
    run = workspace.runs.start(
        saved(workspace, "slow", node("get", "http", url=service.url)), inbox
    )
    until(lambda: service.requests)
    with pytest.raises(SheafError, match=f"Run {run.id} is"):
        workspace.documents.delete([1])
    run.interrupt()
    workspace.documents.delete([1])
    assert workspace.documents.tree().files == []
