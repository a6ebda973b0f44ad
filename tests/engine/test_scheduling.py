import asyncio
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

import sheaf
from sheaf.engine.node import Result, StopRun, Usage
from sheaf.engine.scheduler import WINDOW
from sheaf.errors import Message, SheafError
from sheaf.records.record import Record, Source, Status
from sheaf.records.value import Value
from tests.engine.flows import (
    behave,
    data,
    flow,
    node,
    numbered,
    probe,
    rows,
    setter,
    split_in,
    statuses,
    until,
)


def fail_on(*numbers):
    def act(record, step):
        if data(record)["n"] in numbers:
            raise SheafError("test.bad", "It is bad.")

    return act


async def dawdle(record, step):
    await asyncio.sleep(random.random() / 200)


def test_parallel_branches_overlap_and_the_join_sees_both(workspace):
    barrier = asyncio.Barrier(2)

    def meeting(name):
        async def act(record, step):
            await asyncio.wait_for(barrier.wait(), 5)
            return Result({name: Value(name)})

        return act

    run = workspace.run(
        flow(
            setter("start", ["a", "b"]),
            probe("a", meeting("a"), "join", sets=["a"]),
            probe("b", meeting("b"), "join", sets=["b"]),
            setter("join", both="{{ a }}{{ b }}"),
        )
    )
    assert rows(run) == [{"a": "a", "b": "b", "both": "ab"}]


def test_an_unwired_unknown_stops_for_review_and_keeps_its_row_in_the_table(workspace):
    run = workspace.run(
        flow(
            node(
                "if",
                "condition",
                {"true": "yes", "false": "write"},
                field="n",
                operator=">=",
                value=1,
            ),
            setter("yes", "write", big=True),
            node("write", "write_table"),
        ),
        records=[{"n": 2}, {"n": None}, {"n": 0}],
    )
    assert statuses(run) == ["done", "review", "done"]
    assert "n has no value" in run.rows(Status.REVIEW)[0].record.reason.en
    assert [step.item for step in run.steps(node="write")] == [1, 2, 3]


def test_an_undecided_item_goes_to_neither_branchs_table(workspace):
    run = workspace.run(
        flow(
            node("if", "condition", {"true": "yes", "false": "no"}, expression="n > 0"),
            node("yes", "write_table", table="accepted"),
            node("no", "write_table", table="rejected"),
        ),
        records=[{"n": None}],
    )
    assert [step.node for step in run.steps()] == ["if"]


def test_a_failure_stops_the_join_below_it_and_no_other_item(workspace):
    run = workspace.run(
        flow(
            setter("start", ["bad", "fine"]),
            probe("bad", fail_on(1), "join"),
            setter("fine", "join", fine=True),
            setter("join", joined=True),
        ),
        records=numbered(3),
    )
    assert statuses(run) == ["done", "failed", "done"]
    assert rows(run)[1] == {"n": 1, "fine": True}
    assert [(row.item, row.node) for row in run.failures()] == [(2, "bad")]


def test_abort_lets_no_later_item_have_an_effect_and_can_be_resumed(workspace):
    effects = []

    def nodes(*bad):
        return flow(
            probe("slow", dawdle, "check"),
            probe("check", fail_on(*bad), "effect"),
            probe("effect", lambda record, step: effects.append(data(record)["n"]), reusable=False),
            on_error="abort",
        )

    run = workspace.run(nodes(5, 7), records=numbered(30))
    assert run.summary.state == "aborted"
    assert statuses(run) == ["done"] * 5 + ["failed"]
    assert effects == [0, 1, 2, 3, 4]
    nodes()
    assert workspace.runs.resume().wait().complete
    assert effects == list(range(30))


def test_retries_then_the_error_branch(workspace):
    keys = []

    def flaky(record, step):
        keys.append(step.key)
        raise SheafError("test.down", "It is down.")

    options = {"retries": 2, "backoff": 0.02}
    run = workspace.run(
        flow(
            probe("call", flaky, {"ok": "fine", "error": "note"}, options=options),
            setter("fine", fine=True),
            setter("note", note="{{ error }}"),
        )
    )
    assert statuses(run) == ["done"]
    assert rows(run) == [{"error": "It is down.", "note": "It is down."}]
    assert len(keys) == 3 and len(set(keys)) == 1
    assert run.steps(node="call")[0].seconds >= 0.06
    assert data(run.steps(node="note")[0].input) == {"error": "It is down."}


def test_a_time_limit_fails_only_the_slow_item(workspace):
    async def sleep(record, step):
        await asyncio.sleep(data(record)["n"] * 60)

    run = workspace.run(flow(probe("a", sleep, options={"timeout": 0.2})), records=numbered(2))
    assert statuses(run) == ["done", "failed"]
    assert run.failures()[0].record.reason.code == "step.timeout"


def test_a_node_does_not_start_without_what_its_contract_requires(workspace):
    started = []
    needy = probe("a", lambda record, step: started.append(data(record)), needs={"n": "number"})
    run = workspace.run(flow(needy), records=[{"n": 1}, {}, {"n": "many"}])
    assert started == [{"n": 1}]
    codes = [row.record.reason.code for row in run.failures()]
    assert codes == ["step.missing_input", "step.wrong_input"]


@pytest.mark.parametrize("nested", [False, True])
def test_ordered_steps_see_items_and_their_parts_in_input_order(workspace, nested):
    seen = []
    nodes = [
        probe("split", split_in(3), "slow", sets=["page"]),
        probe("slow", dawdle, "bad"),
        probe("bad", fail_on(4), "write"),
        probe("write", lambda record, step: seen.append(data(record)), mode="ordered"),
    ]
    outer = flow(node("inner", "workflow", workflow=flow(*nodes))) if nested else flow(*nodes)
    run = workspace.run(outer, records=numbered(12))
    everything = [{"n": n, "page": page} for n in range(12) for page in (1, 2, 3)]
    assert rows(run) == everything
    assert seen == [row for row in everything if row["n"] != 4]
    assert run.summary.items["failed"] == 3


def test_parts_keep_what_a_parallel_branch_set_and_show_their_own_inputs(workspace):
    run = workspace.run(
        flow(
            setter("start", ["split", "side"]),
            probe("split", split_in(2), "join", sets=["page"]),
            setter("side", "join", side="s"),
            setter("join", both="{{ side }}{{ page }}"),
        ),
        records=[Record(source=Source("stack.pdf", 1, "hash"))],
    )
    assert [row["both"] for row in rows(run)] == ["s1", "s2"]
    assert [record.source.part for record in run.records()] == ["page 1", "page 2"]
    assert [data(step.input)["page"] for step in run.steps(node="join")] == [1, 2]


def test_inputs_with_a_verdict_take_no_steps_and_keep_their_place(workspace):
    skipped = Record(verdict=Status.SKIPPED, reason=Message("test", "Not a document."))
    nodes = flow(setter("a", "b", x=1), probe("b", lambda *_: None, mode="ordered"))
    run = workspace.run(nodes, records=[{}, skipped, {}])
    assert statuses(run) == ["done", "skipped", "done"]
    assert run.summary.steps["ran"] == 4


def test_no_more_than_a_window_of_items_is_under_way(workspace):
    started, release = [], threading.Event()

    async def first_is_slow(record, step):
        started.append(record)
        while data(record)["n"] == 0 and not release.is_set():
            await asyncio.sleep(0.005)

    nodes = flow(probe("a", first_is_slow, "b"), probe("b", lambda *_: None, mode="ordered"))
    run = workspace.runs.start(nodes, records=iter(numbered(WINDOW * 2)))
    until(lambda: len(started) >= WINDOW)
    assert run.wait(0.1).state == "running" and len(started) == WINDOW
    assert run.summary.nodes["a"].running == 1
    release.set()
    assert run.wait().items["done"] == WINDOW * 2


def test_a_node_can_stop_the_run_and_nothing_finished_is_repeated(workspace):
    calls, budget = [], [5]

    async def spend(record, step):
        if len(calls) >= budget[0]:
            raise StopRun("test.budget", "The budget is spent.")
        calls.append(data(record)["n"])
        await asyncio.sleep(0.01)
        return Result(usage=Usage(1, 10))

    run = workspace.run(flow(probe("a", spend)), records=numbered(9))
    assert (run.summary.state, run.summary.reason.code) == ("paused", "test.budget")
    assert [summary.run for summary in workspace.runs.unfinished()] == [run.id]
    budget[0] = 100
    summary = workspace.runs.resume().wait()
    assert calls == list(range(9))
    assert (summary.steps, summary.model) == ({"ran": 4, "reused": 5}, {"calls": 9, "tokens": 90})
    assert run.summary.state == "finished"


def test_another_process_sees_a_live_run_cannot_resume_it_and_can_cancel_it(workspace):
    run = workspace.runs.start(flow(probe("a", lambda *_: asyncio.sleep(60))), records=numbered(2))
    with sheaf.Workspace(workspace.folder) as other:
        assert other.runs.get(run.id).state == "running"
        assert other.runs.unfinished() == []
        with pytest.raises(SheafError, match="still running"):
            other.runs.resume()
        assert other.runs.prune(keep=0) == 0
        other.runs.get(run.id).cancel()
        assert run.wait(10).state == "cancelled"


def test_closing_the_workspace_leaves_a_run_resumable_with_its_own_date(tmp_path):
    with sheaf.Workspace(tmp_path) as workspace:
        nodes = flow(probe("a", lambda *_: asyncio.sleep(60), "b"), setter("b", on="{{ today }}"))
        workspace.runs.start(nodes, today=date(2020, 1, 2))
    probe("a", lambda *_: None)
    with sheaf.Workspace(tmp_path) as workspace:
        run = workspace.runs.resume()
        run.wait()
        assert rows(run) == [{"on": "2020-01-02"}]


def test_a_full_disk_pauses_the_run_and_fails_no_item(workspace):
    database = workspace.services.database
    limit = [database.connection.execute("PRAGMA page_count").fetchone()[0] + 200]
    database.prepare(lambda connection: connection.execute(f"PRAGMA max_page_count = {limit[0]}"))
    nodes = flow(setter("a", text="{{ n }}" + "x" * 5000))
    summary = workspace.run(nodes, records=numbered(300)).summary
    assert (summary.state, summary.reason.code) == ("paused", "storage.full")
    with sheaf.Workspace(workspace.folder) as freed:
        assert freed.runs.resume().wait().items["done"] == 300


def test_events_name_the_item_the_node_and_the_page(workspace):
    nodes = flow(probe("read", lambda record, step: step.progress(2, 7)))
    run = workspace.runs.start(nodes, records=[Record(source=Source("a.pdf", 1, "hash"))])
    assert [(e.kind, e.file, e.node, e.state, e.page) for e in run.events()] == [
        ("start", "a.pdf", "read", None, None),
        ("page", "a.pdf", "read", None, 2),
        ("step", "a.pdf", "read", "ran", None),
        ("item", "a.pdf", None, "done", None),
        ("run", None, None, "finished", None),
    ]


def test_a_worker_that_crashes_or_hangs_fails_only_its_own_item(workspace):
    nodes = flow(
        probe(
            "a",
            lambda record, step: step.compute(behave, data(record)["how"]),
            options={"timeout": 4},
        )
    )
    records = [{"how": how} for how in ("fine", "hang", "crash", "raise", "well")]
    run = workspace.run(nodes, records=records, jobs=1)
    assert statuses(run) == ["done", "failed", "failed", "failed", "done"]
    codes = [row.record.reason.code for row in run.failures()]
    assert codes == ["worker.timeout", "worker.crashed", "step.unexpected"]


def test_any_executor_can_do_the_computing(workspace):
    async def where(record, step):
        return Result({"thread": Value((await step.compute(threading.current_thread)).name)})

    with ThreadPoolExecutor(1, "elsewhere") as executor:
        run = workspace.run(flow(probe("a", where)), executor=executor)
    assert rows(run) == [{"thread": "elsewhere_0"}]
    assert workspace.runs.pool.started == 0
