import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sheaf.errors import SheafError
from sheaf.storage.atomic import replacing
from sheaf.storage.database import Database
from sheaf.storage.migrate import migrate
from sheaf.storage.settings import Settings, system_language


def upgrade(path, folder, **scripts):
    folder.mkdir(exist_ok=True)
    for name, sql in scripts.items():
        (folder / f"{name}.sql").write_text(sql)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        migrate(connection, path, folder)


def tables(path):
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT name FROM sqlite_master WHERE type = 'table'"
        return {name for (name,) in connection.execute(query)} - {"migrations"}


def test_an_upgrade_keeps_a_backup_of_the_earlier_format(tmp_path):
    path = tmp_path / "a.db"
    upgrade(path, tmp_path / "sql", a="CREATE TABLE one (x);")
    upgrade(path, tmp_path / "sql", b="CREATE TABLE two (x);")
    assert tables(path) == {"one", "two"}
    assert tables(tmp_path / "a.before-b.db") == {"one"}


def test_a_failing_upgrade_changes_nothing(tmp_path):
    path = tmp_path / "a.db"
    upgrade(path, tmp_path / "sql", a="CREATE TABLE one (x);")
    with pytest.raises(sqlite3.Error):
        upgrade(path, tmp_path / "sql", b="CREATE TABLE two (x);", c="NONSENSE;")
    assert tables(path) == {"one"}


def test_an_older_sheaf_is_told_to_upgrade(tmp_path):
    upgrade(tmp_path / "a.db", tmp_path / "sql", z_future="CREATE TABLE one (x);")
    with pytest.raises(SheafError, match="Upgrade Sheaf"):
        Database(tmp_path / "a.db")


def test_many_openers_migrate_a_new_workspace_once(tmp_path):
    with ThreadPoolExecutor(6) as threads:
        opened = list(threads.map(lambda _: Database(tmp_path / "a.db"), range(6)))
    assert [database.revisions() for database in opened] == [{}] * 6


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (tmp_path / "a.db").write_bytes(b"not a database" * 100)
    with pytest.raises(SheafError) as raised:
        Database(tmp_path / "a.db")
    assert raised.value.code == "storage.damaged"
    assert (tmp_path / "a.db").read_bytes() == b"not a database" * 100


def test_a_full_disk_is_explained_and_loses_nothing(tmp_path):
    database = Database(tmp_path / "a.db")
    settings = Settings(database)
    settings.set("kept", 1)
    database.connection.execute("PRAGMA max_page_count = 1")  # No more than it has now.
    with pytest.raises(SheafError) as raised:
        settings.set("large", "x" * 1_000_000)
    assert raised.value.code == "storage.full"
    assert (settings.get("kept"), settings.get("large")) == (1, None)


def test_a_failed_inner_write_leaves_the_outer_one_whole(tmp_path):
    database = Database(tmp_path / "a.db")
    settings = Settings(database)
    with database.write("outer"):
        settings.set("kept", 1)
        with pytest.raises(KeyError), database.write("inner"):
            settings.set("dropped", 2)
            raise KeyError
    assert (settings.get("kept"), settings.get("dropped")) == (1, None)
    assert database.revisions() == {"outer": 1, "settings": 1}


def test_an_interrupted_file_write_leaves_the_old_file(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out.csv") as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.csv", "old")]


@pytest.mark.parametrize(
    ("name", "language"), [("zh_CN.UTF-8", "zh"), ("Chinese (Simplified)_China", "zh"), ("C", "en")]
)
def test_the_language_follows_the_system(monkeypatch, name, language):
    monkeypatch.setenv("LANG", name)
    assert system_language() == language
