import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from sheaf import SheafError, Workspace
from tests.automation.jobs import INVOICE, column, naming, saved, until
from tests.engine.flows import node, numbered
from tests.support import sheaf_command


@pytest.fixture
def archive(workspace, inbox, tmp_path):
    shutil.copy(INVOICE, inbox)
    workspace.run(naming(workspace), inbox)
    workspace.triggers.add("in", "folder", "naming", folder=inbox)
    return workspace.backup(tmp_path / "backup.zip").path


def rewritten(archive, change):
    with zipfile.ZipFile(archive) as source:
        members = {name: source.read(name) for name in source.namelist()}
    change(members)
    with zipfile.ZipFile(archive, "w") as target:
        for name, data in members.items():
            target.writestr(name, data)


def with_sql(archive, script):
    def change(members):
        copy = archive.with_name("copy.db")
        copy.write_bytes(members["sheaf.db"])
        with closing(sqlite3.connect(copy)) as connection:
            connection.executescript(script)
        members["sheaf.db"] = copy.read_bytes()

    rewritten(archive, change)


def test_a_backup_opens_elsewhere_with_its_triggers_paused(archive, tmp_path):
    restored = sheaf_command("restore", archive, tmp_path / "other")
    assert restored.returncode == 0 and "paused" in restored.stdout
    with Workspace(tmp_path / "other") as other:
        assert column(other, "naming", "seen") == [INVOICE.name]
        assert other.documents.original(1) == INVOICE.read_bytes()
        assert [trigger.paused for trigger in other.triggers.all()] == [True]


def test_a_backup_during_a_run_can_be_resumed_and_holds_no_secret(
    workspace, tmp_path, service, monkeypatch
):
    monkeypatch.setattr("sheaf.storage.vault.ARGON_KIBIBYTES", 64)
    workspace.models.unlock("open sesame")
    workspace.models.set_secret("key", "canary-4471-secret", service.url)
    post = node("post", "http", "write", url=service.url, headers={"key": "{{ secret.key }}"})
    service.delay = 0.1
    run = workspace.runs.start(
        saved(workspace, "j", post, node("write", "write_table")), records=numbered(100)
    )
    until(lambda: run.summary.finished)
    archive = workspace.backup(tmp_path / "during.zip").path
    run.wait()
    service.delay = 0
    with zipfile.ZipFile(archive) as opened:
        assert not any(b"canary-4471" in opened.read(name) for name in opened.namelist())
    with Workspace.restore(archive, tmp_path / "other") as other:
        other.models.unlock("open sesame")
        assert other.runs.get(run.id).state == "interrupted"
        assert other.runs.resume().wait().complete
        assert column(other, "j", "n") == list(range(100))


def test_a_spoilt_original_is_left_out_and_the_rest_restores(workspace, archive, tmp_path):
    workspace.services.library.original(workspace.documents.files.get(1).content).write_text("x")
    assert workspace.backup(archive).missing == 1
    with Workspace.restore(archive, tmp_path / "other") as other:
        assert column(other, "naming", "seen") == [INVOICE.name]


def test_nothing_is_overwritten(workspace, archive, inbox):
    for target in (workspace.folder, inbox, archive):
        with pytest.raises(SheafError, match="never overwrites"):
            Workspace.restore(archive, target)
    with pytest.raises(SheafError, match="not a Sheaf backup"):
        workspace.backup(inbox / INVOICE.name)
    with pytest.raises(SheafError, match="inside the workspace"):
        workspace.backup(workspace.folder / "b.zip")
    assert sheaf_command("backup", archive, "-w", inbox / "mistyped").returncode == 2
    assert sheaf_command("backup", archive, "-w", workspace.folder).returncode == 0


SPOILERS = {
    "cut": lambda a: a.write_bytes(a.read_bytes()[:-100]),
    "escape": lambda a: rewritten(a, lambda m: m.update({"../escaped": b"x"})),
    "no database": lambda a: rewritten(a, lambda m: m.pop("sheaf.db")),
    "empty database": lambda a: rewritten(a, lambda m: m.update({"sheaf.db": b""})),
    "not a database": lambda a: rewritten(a, lambda m: m.update({"sheaf.db": b"x" * 5000})),
    "changed document": lambda a: rewritten(a, lambda m: m.update({min(m): b"x"})),
    "own code": lambda a: with_sql(
        a, "CREATE TRIGGER t AFTER UPDATE ON revisions BEGIN UPDATE triggers SET paused = 0; END"
    ),
    "newer": lambda a: with_sql(a, "INSERT INTO migrations VALUES ('9999_future')"),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_a_bad_archive_leaves_nothing(archive, tmp_path, fault):
    SPOILERS[fault](archive)
    with pytest.raises(SheafError) as caught:
        Workspace.restore(archive, tmp_path / "new" / "other")
    assert caught.value.code == ("storage.newer" if fault == "newer" else "backup.damaged")
    assert list((tmp_path / "new").iterdir()) == []


def test_a_restored_database_cannot_name_a_file_outside(archive, tmp_path):
    (mine := tmp_path / "mine.txt").write_text("mine")
    with_sql(
        archive, f"UPDATE files SET content = '{mine}'; UPDATE file_contents SET content = '{mine}'"
    )
    with Workspace.restore(archive, tmp_path / "other") as other:
        with pytest.raises(SheafError, match="no longer holds"):
            other.documents.original(1)
        other.documents.delete([1])
    assert mine.exists()
