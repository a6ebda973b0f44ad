import os
import shutil
import subprocess
import sys
import time
import zipfile

import pytest

import sheaf
from sheaf.workspace.documents import sample_folder
from sheaf.workspace.triggers.folder import looks_whole
from tests.automation.jobs import INVOICE, files_in, lines, naming, saved, settled, until
from tests.engine.flows import node, setter

SEVERAL_LOOKS = 0.4


def test_half_a_pdf_waits_for_the_rest_and_clutter_is_ignored(workspace, inbox):
    whole, export = INVOICE.read_bytes(), inbox / "out.jsonl"
    (inbox / "a.pdf").write_bytes(whole[: len(whole) // 2])
    for name in ("~$a.docx", "b.pdf.crdownload", ".c.pdf.Xy12ab", "Thumbs.db"):
        (inbox / name).write_bytes(whole)
    workspace.triggers.add("in", "folder", "invoice", folder=inbox, output=export)
    with workspace.triggers.active():
        time.sleep(SEVERAL_LOOKS)
        assert workspace.triggers.history("in") == []
        (inbox / "a.pdf").write_bytes(whole)
        [firing] = settled(workspace, "in", 1)
    [row] = lines(export)
    assert (row["file"], row["fields"]["invoice_number"]) == ("a.pdf", "INV-1297")
    assert firing.problem is None
    assert len(list(inbox.iterdir())) == 6


def test_a_file_that_stays_broken_fails_and_is_mended_by_its_rest(workspace, inbox, monkeypatch):
    monkeypatch.setattr("sheaf.workspace.triggers.folder.PATIENT_SECONDS", 0.1)
    export, archive = inbox.parent / "out.jsonl", inbox.parent / "whole.zip"
    with zipfile.ZipFile(archive, "w") as made:
        made.write(INVOICE, "one.pdf")
    (inbox / "a.zip").write_bytes(archive.read_bytes()[:500])
    workspace.triggers.add("in", "folder", "invoice", folder=inbox, output=export)
    with workspace.triggers.active():
        until(lambda: [row["status"] for row in lines(export)] == ["failed"])
        until(lambda: workspace.triggers.get("in").failures == 1)
        shutil.copy(archive, inbox / "a.zip")
        settled(workspace, "in", 2)
    assert [(row["part"], row["status"]) for row in lines(export)] == [("one.pdf", "done")]
    workspace.triggers.dismiss("in")
    assert workspace.triggers.get("in").failures == 0


@pytest.mark.parametrize(
    "sample", ["invoice/cn-scan.png", "stock/cn-sheet.xlsx", "invoice/de-letter.pdf"]
)
def test_a_cut_or_reserved_file_does_not_look_whole(sample, tmp_path):
    job, name = sample.split("/")
    data, path = (sample_folder(job) / name).read_bytes(), tmp_path / name
    for content in (b"", data[:-200], bytes(len(data)), data):
        path.write_bytes(content)
        assert looks_whole(path) == (content == data)


def test_it_catches_up_rereads_changes_and_keeps_the_export_whole(workspace, inbox):
    export, job = inbox / "out.csv", naming(workspace)
    (inbox / "monday.txt").write_text("one")
    with workspace.triggers.active(trigger := workspace.triggers.watch(job, inbox, output=export)):
        settled(workspace, trigger.id, 1)
    (inbox / "三月").mkdir()
    (inbox / "三月" / "tuesday.txt").write_text("two")
    os.utime(inbox / "monday.txt", (1, 1))
    later = inbox / "later.jsonl"
    with workspace.triggers.active(again := workspace.triggers.watch(job, inbox, output=later)):
        assert again.id == trigger.id
        settled(workspace, trigger.id, 2)
        (inbox / "monday.txt").write_text("changed")
        settled(workspace, trigger.id, 3)
        time.sleep(SEVERAL_LOOKS)
    assert [firing.inputs for firing in workspace.triggers.history(trigger.id)] == [1, 1, 1]
    assert files_in(later) == ["monday.txt", "三月/tuesday.txt"]


def test_the_export_follows_corrections_and_deletions(workspace, inbox, tmp_path):
    export = tmp_path / "out.jsonl"
    for name in ("a.txt", "b.txt"):
        (inbox / name).write_text(name)
    workspace.triggers.add("in", "folder", naming(workspace), folder=inbox, output=export)
    with workspace.triggers.active():
        settled(workspace, "in", 2)
        workspace.tables.set("naming", workspace.tables.row_ids("naming")[0], "seen", "typed")
        until(lambda: [row["fields"]["seen"] for row in lines(export)] == ["typed", "b.txt"])
        workspace.documents.delete([workspace.documents.tree().files[1].id])
        until(lambda: files_in(export) == ["a.txt"])
        (inbox / "b.txt").touch()
        time.sleep(SEVERAL_LOOKS)
    assert [file.name for file in workspace.documents.tree().files] == ["inbox/a.txt"]


def test_a_job_with_no_table_still_has_a_whole_export(workspace, inbox, tmp_path):
    job, export = saved(workspace, "bare", setter("a", seen="{{ file }}")), tmp_path / "o.jsonl"
    workspace.triggers.add("in", "folder", job, folder=inbox, output=export)
    with workspace.triggers.active():
        for count, name in enumerate(("a.txt", "b.txt", "a.txt"), 1):
            (inbox / name).write_text(str(count))
            settled(workspace, "in", count)
    assert files_in(export) == ["a.txt", "b.txt"]


def test_a_batch_step_covers_the_table_and_repeats_no_effect(workspace, inbox, service):
    job = saved(
        *(workspace, "ranking"),
        node("read", "agent", "post", agent="parser", template="invoice"),
        node("post", "http", "rank", method="POST", url=service.url + "/{{ invoice_number }}"),
        node("rank", "batch", "write", sort=["-total_amount"], rank="rank"),
        node("write", "write_table"),
    )
    export = inbox.parent / "ranked.csv"
    workspace.triggers.add("in", "folder", job, folder=inbox, output=export)
    with workspace.triggers.active():
        for count, name in enumerate(("us-goods.pdf", "de-letter.pdf", "uk-services.pdf"), 1):
            shutil.copy(INVOICE.with_name(name), inbox)
            settled(workspace, "in", count)
    ranks = {r.source.file: r.fields["rank"].typed for r in workspace.tables.records(job)}
    assert ranks == {"uk-services.pdf": 1, "us-goods.pdf": 2, "de-letter.pdf": 3}
    assert export.read_text(encoding="utf-8").splitlines()[1].startswith("uk-services.pdf")
    assert len(service.requests) == 3


def test_a_lost_folder_or_workflow_is_shown_and_loses_no_file(workspace, inbox):
    triggers = workspace.triggers
    triggers.add("in", "folder", naming(workspace), folder=inbox)
    workspace.workflows.delete("naming")
    inbox.rmdir()
    with triggers.active():
        assert until(lambda: triggers.get("in").problem).code == "trigger.no_folder"
        inbox.mkdir()
        (inbox / "a.txt").write_text("a")
        until(lambda: getattr(triggers.get("in").problem, "code", "") == "workflow.unknown")
        naming(workspace)
        history = settled(workspace, "in", 1)
        until(lambda: triggers.get("in").problem is None)
    assert [bool(firing.run) for firing in history] == [True, False, False]


def test_a_paused_trigger_waits(workspace, inbox):
    workspace.triggers.add("in", "folder", naming(workspace), folder=inbox)
    workspace.triggers.pause("in")
    (inbox / "a.txt").write_text("a")
    with workspace.triggers.active():
        time.sleep(SEVERAL_LOOKS)
        assert workspace.triggers.history("in") == []
        workspace.triggers.resume("in")
        settled(workspace, "in", 1)


def test_an_export_never_replaces_a_file_of_the_users_own(workspace, inbox):
    (inbox / "mine.csv").write_text("a,b")
    with pytest.raises(sheaf.SheafError, match="would be overwritten"):
        workspace.triggers.watch("invoice", inbox, output=inbox / "mine.csv")
    with pytest.raises(sheaf.SheafError, match="would be overwritten"):
        workspace.triggers.add("call", "http", "invoice", output=inbox / "mine.csv")


def test_watching_again_refills_a_deleted_table(workspace, inbox):
    (inbox / "a.txt").write_text("a")
    for count in (1, 2):
        with workspace.triggers.active(made := workspace.triggers.watch(naming(workspace), inbox)):
            settled(workspace, made.id, count)
        assert len(workspace.tables.row_ids("naming")) == 1
        workspace.tables.delete("naming")


def test_two_processes_and_a_kill_take_each_file_once(workspace, inbox, tmp_path):
    job, export, count = naming(workspace), tmp_path / "out.jsonl", 120
    command = [sys.executable, "-m", "sheaf", "watch", job, inbox, "-o", export]

    def start():
        process = subprocess.Popen([*command, "-w", workspace.folder], stderr=subprocess.PIPE)
        assert b"Watching" in process.stderr.readline()
        return process

    processes = [start(), start()]
    try:
        for number in range(count):
            (inbox / f"{number}.txt").write_text(str(number))
            time.sleep(0.02)
            if number == count // 2:
                until(lambda: lines(export))
                processes[0].kill()
        until(lambda: len(lines(export)) >= count)
        history = settled(workspace, "watch inbox", count)
    finally:
        for process in processes:
            process.terminate()
            process.communicate()
    assert files_in(export) == sorted(f"{number}.txt" for number in range(count))
    assert sum(firing.inputs for firing in history) == count
    assert len(workspace.runs.history(1000)) == len(history)


def test_a_run_cut_off_by_closing_is_continued(workspace, inbox, service):
    slow = node("post", "http", "write", url=service.url + "/{{ file }}")
    workspace.triggers.add(
        "in", "folder", saved(workspace, "slow", slow, node("write", "write_table")), folder=inbox
    )
    (inbox / "a.txt").write_text("a")
    service.delay = 2
    with workspace.triggers.active():
        until(lambda: service.requests)
    service.delay = 0
    assert workspace.triggers.history("in")[0].summary.state == "paused"
    with workspace.triggers.active():
        [firing] = settled(workspace, "in", 1)
    assert firing.summary.complete
