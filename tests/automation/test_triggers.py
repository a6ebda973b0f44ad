import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheaf import SheafError
from sheaf.server.serving import serving
from sheaf.workspace.triggers.schedule import next_time
from sheaf.workspace.triggers.store import TriggerStore
from tests.automation.jobs import INVOICE, column, naming, saved, settled, until
from tests.engine.flows import node, setter
from tests.support import sheaf_command


def utc(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def test_a_schedule_keeps_its_zone_through_a_change_of_the_clocks():
    assert next_time("30 8 * * *", "Asia/Shanghai", utc(2026, 3, 1)) == utc(2026, 3, 1, 0, 30)
    assert next_time("0 9 * * *", "Europe/London", utc(2026, 3, 28, 10)) == utc(2026, 3, 29, 8)
    repeated = next_time("30 1 * * *", "Europe/London", utc(2026, 10, 24, 12))
    assert next_time("30 1 * * *", "Europe/London", repeated) == utc(2026, 10, 26, 1, 30)


@given(st.lists(st.text("0123456789*/-,L#²", min_size=1, max_size=3), min_size=4, max_size=6))
def test_any_schedule_is_later_or_refused(parts):
    try:
        assert next_time(" ".join(parts), None, utc(2026, 1, 1)) > utc(2026, 1, 1)
    except SheafError as error:
        assert error.code == "trigger.bad_cron"


def test_missed_times_are_made_up_once(workspace, inbox):
    (inbox / "a.txt").write_text("a")
    trigger = workspace.triggers.add(
        "yearly", "schedule", naming(workspace), cron="@yearly", folder=inbox
    )
    assert trigger.due > time.time()
    TriggerStore(workspace.services.database).update(trigger.id, cursor=utc(2001, 1, 1))
    with workspace.triggers.active():
        settled(workspace, "yearly", 1)
        time.sleep(0.3)
    assert len(workspace.triggers.history("yearly")) == 1
    assert column(workspace, "naming", "seen") == ["a.txt"]


def test_rows_chain_jobs_when_added_and_when_approved(workspace):
    doubling = setter("a", "write", twice="{{ n * 2 }}"), node("write", "write_table")
    first, second = saved(workspace, "first"), saved(workspace, "second", *doubling)
    workspace.run(first, records=[{"n": 9}])
    workspace.triggers.add("added", "row", second, source=first)
    workspace.triggers.add("approved", "row", second, source=first, event="approved", table="ok")
    with workspace.triggers.active():
        workspace.run(first, records=[{"n": 1}, {"n": 2}])
        settled(workspace, "added", 2)
        workspace.tables.approve(first, workspace.tables.row_ids(first)[:1])
        settled(workspace, "approved", 1)
    assert column(workspace, second, "twice") == [2, 4]
    assert column(workspace, "ok", "twice") == [18]


def test_chained_triggers_follow_a_renamed_table(workspace):
    first, second = saved(workspace, "first"), saved(workspace, "second")
    workspace.run(first, records=[{"n": 9}])
    workspace.triggers.add("writes", "http", first)
    workspace.triggers.add("reads", "row", second, source=first)
    workspace.tables.rename(first, "March")
    with workspace.triggers.active():
        workspace.triggers.call("writes", records=[{"n": 1}]).wait()
        settled(workspace, "reads", 1)
    assert column(workspace, "March", "n") == [9, 1]
    assert column(workspace, second, "n") == [1]


def test_a_loop_is_refused_and_one_made_by_an_edit_is_paused(workspace):
    job, triggers = saved(workspace, "copy"), workspace.triggers
    for name in "ab":
        workspace.tables.create(name, {"n": "number"})
    with pytest.raises(SheafError, match="self → self"):
        triggers.add("self", "row", job, source="a", table="a")
    triggers.add("there", "row", job, source="a", table="b")
    with pytest.raises(SheafError, match="back → there → back"):
        triggers.add("back", "row", job, source="b", table="a")
    saved(workspace, job, node("write", "write_table", table="a"))
    with triggers.active():
        workspace.run(job, records=[{"n": 1}])
        until(lambda: triggers.get("there").paused)
    assert triggers.get("there").problem.code == "trigger.loop"
    assert len(column(workspace, "a", "n")) == 1


@pytest.mark.parametrize(
    ("code", "kind", "settings"),
    [
        ("trigger.incomplete", "folder", {}),
        ("trigger.no_folder", "folder", {"folder": "nowhere"}),
        ("trigger.bad_cron", "schedule", {"cron": "every day"}),
        ("trigger.bad_cron", "schedule", {"cron": "0 0 30 2 *"}),
        ("trigger.bad_zone", "schedule", {"cron": "@daily", "zone": "Beijing"}),
        ("trigger.needs_files", "schedule", {"cron": "@daily"}),
        ("trigger.unused_setting", "http", {"cron": "@daily"}),
        ("trigger.bad_setting", "mail", {}),
        ("table.unknown", "row", {"source": "nothing"}),
        ("export.format", "http", {"output": "out.doc"}),
    ],
)
def test_a_trigger_that_could_not_work_is_refused(workspace, code, kind, settings):
    with pytest.raises(SheafError) as caught:
        workspace.triggers.add("t", kind, "invoice", **settings)
    assert caught.value.code == code
    assert workspace.triggers.all() == []


@pytest.fixture
def client(workspace):
    with serving(workspace) as server:
        headers = {"authorization": f"Bearer {server.token}"}
        address = f"{server.origin}/api"
        with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60) as made:
            yield made


def test_a_call_with_files_gives_a_run_to_follow(client):
    client.post("/triggers", json={"name": "发票 in", "kind": "http", "flow": "invoice"})
    form = client.post("/triggers/发票 in/call", files={"file": ("发票.pdf", INVOICE.read_bytes())})
    last = client.get(f"/runs/{form.json()['run']}/events").text.split("data: ")[-1]
    assert json.loads(last)["items"]["done"] == 1
    bare = client.post("/triggers/发票 in/call?file=b.pdf", content=INVOICE.read_bytes())
    client.get(f"/runs/{bare.json()['run']}/events")
    assert client.get(f"/runs/{bare.json()['run']}").json()["items"]["duplicate"] == 1
    assert (
        client.post("/triggers/发票 in/call", json={"n": 1}).json()["code"] == "trigger.wrong_input"
    )


def test_calls_with_one_key_make_one_run(workspace, client):
    workspace.triggers.add("t", "http", saved(workspace, "rows"))

    def call(body=b'{"records": [{"n": 12345678901234567.10}]}'):
        return client.post("/triggers/t/call", content=body, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as threads:
        [run] = {reply.json()["run"] for reply in threads.map(lambda _: call(), range(4))}
    workspace.runs.get(run).wait()
    assert column(workspace, "rows", "n") == ["12345678901234567.10"]
    assert call(b'{"n": 2}').json()["code"] == "trigger.key_reused"


@pytest.mark.parametrize(
    "body",
    [b"[]", b"[1]", b'{"records": [{}], "a": 1}', b"%PDF-1.4", b"[" * 100_000, b'"text"'],
    ids=len,
)
def test_a_bad_call_starts_nothing(workspace, client, body):
    workspace.triggers.add("t", "http", saved(workspace, "rows"))
    assert client.post("/triggers/t/call", content=body).json()["code"] == "http.bad_request"
    assert workspace.runs.history() == []


def test_calls_are_refused_when_paused_or_too_many(workspace, monkeypatch):
    monkeypatch.setattr("sheaf.workspace.triggers.calls.CALLS_A_MINUTE", 2)
    triggers = workspace.triggers
    triggers.add("t", "http", saved(workspace, "rows"))
    triggers.pause("t")
    with pytest.raises(SheafError, match="paused"):
        triggers.call("t")
    triggers.resume("t")
    for n in range(2):
        triggers.call("t", records=[{"n": n}]).wait()
    with pytest.raises(SheafError, match="within a minute"):
        triggers.call("t")


def test_a_total_covers_the_records_of_earlier_calls(workspace):
    nodes = node("sum", "batch", "write", totals={"all": "n"}), node("write", "write_table")
    workspace.triggers.add("t", "http", saved(workspace, "sums", *nodes))
    runs = [workspace.triggers.call("t", records=[{"n": n}]) for n in (1, 2, 2)]
    runs[-1].wait()
    assert column(workspace, "sums", "all") == ["5", "5", "5"]


def test_the_command_adds_lists_and_removes(inbox):
    assert sheaf_command("trigger", "add", "t", "invoice").returncode == 2
    added = sheaf_command(
        "trigger", "add", "t", "invoice", "--cron", "@daily", "--folder", ".", cwd=inbox
    )
    assert added.returncode == 0, added.stderr
    listed = sheaf_command("trigger", "list").stdout
    assert str(inbox) in listed and "next at" in listed
    sheaf_command("trigger", "remove", "t")
    assert sheaf_command("trigger", "list", "--json").stdout == "[]\n"
