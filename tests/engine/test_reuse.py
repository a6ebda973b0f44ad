import json
from datetime import date

from sheaf.engine.node import Result
from sheaf.errors import SheafError
from sheaf.records.record import Record, Source
from sheaf.records.value import Value
from tests.engine.flows import data, flow, node, numbered, probe, rows, setter, split_in, statuses


def ran(run):
    return sorted({step.node for step in run.steps(limit=-1) if step.state == "ran"})


def test_names_places_and_limits_dirty_nothing(workspace):
    workspace.run(flow(setter("a", "b", x=1, y=2), setter("b", z="{{ x }}")), records=numbered(2))
    renamed = flow(
        setter("first", "second", y=2, x=1) | {"retries": 3, "title": "First"},
        setter("second", z="{{ x }}"),
        name="other",
        positions={"first": [10, 20]},
    )
    run = workspace.run(renamed, records=numbered(2)[::-1], table="elsewhere", jobs=1)
    assert run.summary.steps == {"ran": 0, "reused": 4}


def test_a_step_depends_on_only_the_variables_and_date_that_it_looks_at(workspace):
    nodes = flow(
        setter("start", ["p", "q", "day"]),
        setter("p", x="{{ p }}"),
        setter("q", y="{{ q }}"),
        setter("day", on="{{ today }}"),
        params={"p": 1},
    )
    workspace.settings.variables = {"q": "one"}
    workspace.run(nodes)
    assert ran(workspace.run(nodes, params={"p": 2})) == ["p"]
    assert ran(workspace.run(nodes, today=date(2040, 1, 1))) == ["day"]
    workspace.settings.variables = {"q": "two", "unused": 1}
    assert ran(workspace.run(nodes)) == ["q"]


def test_a_result_can_say_that_the_date_did_not_shape_it(workspace):
    def read(record, step):
        return Result({"year": Value(step.today.year)}, dated=data(record)["n"] == 1)

    workspace.run(flow(probe("a", read)), records=numbered(2), today=date(2030, 1, 1))
    run = workspace.run(flow(probe("a", read)), records=numbered(2), today=date(2031, 1, 1))
    assert [row["year"] for row in rows(run)] == [2030, 2031]


def test_a_moved_file_is_reused_under_its_new_name_and_a_corrected_one_is_not(workspace):
    nodes = flow(probe("split", split_in(2), "name"), setter("name", called="{{ file }}"))
    workspace.run(nodes, records=[Record(source=Source("old.pdf", 1, "hash"))])
    run = workspace.run(nodes, records=[Record(source=Source("new.pdf", 2, "hash"))])
    assert ran(run) == ["name"]
    assert [(r.source.file_id, data(r)["called"]) for r in run.records()] == [(2, "new.pdf")] * 2
    corrected = Record(source=Source("new.pdf", 2, "hash", revision=1))
    assert ran(workspace.run(nodes, records=[corrected])) == ["name", "split"]


def test_a_stored_result_leads_to_the_same_steps_as_a_fresh_one(workspace):
    sure = Result({"x": Value(1, confidence=1)})  # It is read back as 1.0.
    nodes = flow(probe("a", lambda *_: sure, "b"), setter("b", y=2))
    workspace.run(nodes)
    assert ran(workspace.run(nodes)) == []


def test_steps_with_effects_run_again_with_new_keys(workspace):
    keys = []
    nodes = flow(probe("a", lambda record, step: keys.append(step.key), reusable=False))
    for _ in range(2):
        workspace.run(nodes, records=[{"n": 1}, {"n": 1}])
    assert len(set(keys)) == 4


def test_failures_are_retried_alone_with_changed_parameters(workspace):
    nodes = flow(
        setter("a", "b", x="{{ n }}"), setter("b", y="{{ 12 // (n - shift) }}"), params={"shift": 1}
    )
    run = workspace.run(nodes, records=[{"n": 1}, {"n": 2}, {"n": 1}])
    assert statuses(run) == ["failed", "done", "failed"]
    summary = workspace.runs.resume(params={"shift": -2}, items=[3]).wait()
    assert [row.get("y") for row in rows(run)] == [None, 12, 4]
    assert summary.steps["reused"] == 4


def test_a_retry_follows_the_edited_file_and_reuses_what_came_before(workspace, tmp_path):
    path = tmp_path / "job.json"
    for code in ("{'y': 1 / 0}", "{'y': 2}"):
        path.write_text(json.dumps(flow(setter("a", "b", x=1), node("b", "script", code=code))))
        run = workspace.runs.resume() if "2" in code else workspace.runs.start(path)
        summary = run.wait()
    assert (summary.workflow, summary.steps) == ("job", {"ran": 1, "reused": 1})
    assert rows(run) == [{"x": 1, "y": 2}]


def test_a_retried_item_joins_the_ranking_and_untouched_effects_are_not_repeated(workspace):
    broken, effects = {2}, []

    def check(record, step):
        if data(record)["n"] in broken:
            raise SheafError("test.bad", "It is bad.")
        effects.append(data(record)["n"])

    nodes = flow(
        probe("a", check, "rank", reusable=False),
        node("rank", "batch", "label", sort="-n", rank="rank"),
        setter("label", label="#{{ rank }}"),
    )
    run = workspace.run(nodes, records=numbered(3))
    assert [row.get("label") for row in rows(run)] == ["#2", "#1", None]
    broken.clear()
    workspace.runs.resume().wait()
    assert [row.get("label") for row in rows(run)] == ["#3", "#2", "#1"]
    assert effects == [0, 1, 2]


def test_a_failed_file_is_taken_from_the_disk_again(workspace, tmp_path):
    def read(record, step):
        text = workspace.services.library.original(record.source.content).read_text()
        return Result({"n": Value(int(text))})

    (inbox := tmp_path / "inbox" / "march").mkdir(parents=True)
    (inbox / "a.txt").write_text("damaged")
    run = workspace.run(flow(probe("a", read)), inbox.parent)
    assert statuses(run) == ["failed"]
    (inbox / "a.txt").write_text("7")
    workspace.runs.resume().wait()
    assert [(r.source.file, data(r)) for r in run.records()] == [("march/a.txt", {"n": 7})]


def test_rerunning_from_a_node_runs_it_and_those_after_it_afresh(workspace):
    nodes = flow(setter("a", "b", x=1), setter("b", "c", y=2), setter("c", z=3))
    workspace.run(nodes)
    run = workspace.run(nodes)
    summary = workspace.runs.rerun(run.id, "b").wait()
    assert {name: counts.ran for name, counts in summary.nodes.items()} == {"a": 0, "b": 1, "c": 1}
    assert rows(run) == [{"x": 1, "y": 2, "z": 3}]


def test_pruning_keeps_tables_and_what_the_remaining_runs_reused(workspace):
    def counts():
        connection = workspace.services.database.connection
        names = [
            n for (n,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        return {n: connection.execute(f'SELECT count(*) FROM "{n}"').fetchone()[0] for n in names}

    nodes = flow(setter("a", "write", x="{{ n }}!"), node("write", "write_table"))
    for _ in range(3):
        run = workspace.run(nodes, records=numbered(2))
    assert workspace.runs.prune(keep=1, days=1) == 0
    assert workspace.runs.prune(keep=1) == 2
    assert data(run.steps(2, "a")[0].output) == {"x": "1!"}
    assert ran(workspace.run(nodes, records=numbered(2))) == ["write"]
    before = counts()
    workspace.runs.prune(keep=0)
    assert counts() == {name: 0 if name.startswith("run") else n for name, n in before.items()}


def test_forgetting_a_document_leaves_none_of_its_values(workspace):
    def read(record, step):
        return Result({"text": Value(f"canary of {record.source.content}")})

    records = [Record(source=Source(f"{name}.pdf", 1, name)) for name in ("gone", "kept")]
    for _ in range(2):
        run = workspace.run(flow(probe("a", read)), records=records)
    workspace.runs.forget("gone")
    workspace.services.database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    stored = (workspace.folder / "sheaf.db").read_bytes()
    assert b"canary of kept" in stored and b"canary of gone" not in stored
    assert rows(run) == [{"text": "canary of kept"}]
