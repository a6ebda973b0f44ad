import asyncio
import json

import pytest

from sheaf.engine.node import Result, Usage
from sheaf.engine.problems import PreflightError
from sheaf.errors import Message
from sheaf.records.record import Record, Source, Status
from sheaf.records.value import Kind, Value
from tests.engine.flows import Service, data, flow, node, numbered, probe, rows, setter, statuses


def reason(run):
    return run.failures()[0].record.reason


def test_a_value_made_from_a_doubtful_one_is_doubtful(workspace):
    total = Value("10.50", Kind.NUMBER, flag=Message("test", "Faint."))
    record = Record({"total": total}, source=Source("a.pdf", 1, "hash"))
    [row] = workspace.run(flow(setter("a", twice="{{ total * 2 }}")), records=[record]).records()
    assert (row.fields["twice"].data, row.review) == ("21.00", ["total", "twice"])


def test_a_condition_can_go_several_ways(workspace):
    cases = [{"when": "n > 10", "outcome": "big"}, {"when": "n > 1", "outcome": "mid"}]
    ways = {"big": "big", "mid": "mid", "otherwise": None, "unknown": "ask"}
    nodes = flow(
        node("if", "condition", ways, cases=cases),
        setter("big", size="L"),
        setter("mid", size="M"),
        node("ask", "terminal", status="skipped", reason="No size"),
    )
    run = workspace.run(nodes, records=[{"n": n} for n in (11, "2", 0, None)])
    assert [row.get("size") for row in rows(run)] == ["L", "M", None, None]
    assert statuses(run) == ["done", "done", "done", "skipped"]


@pytest.mark.parametrize(("on_error", "status"), [("skip", "review"), ("abort", "failed")])
def test_a_loop_has_its_own_way_with_errors(workspace, on_error, status):
    body = [setter("share", share="{{ 6 // item }}")]
    loop = node("each", "loop", over="sizes", body=body, into="shares", on_error=on_error)
    run = workspace.run(flow(loop), records=[{"sizes": [2, 0, 3]}])
    [record] = run.records()
    assert record.status == status and "Turn 2 of 'each'" in record.reason.en
    if on_error == "skip":
        assert data(record)["shares"] == [{"share": 3}, {"share": 2}]
        assert [data(step.input)["item"] for step in run.steps(node="each/share")] == [2, 0, 3]


def test_a_loop_repeats_until_its_rule_holds_and_is_reused_turn_by_turn(workspace):
    nodes = flow(node("grow", "loop", until="n > 20", body=[setter("double", n="{{ n * 2 }}")]))
    assert rows(workspace.run(nodes, records=[{"n": 3}])) == [{"n": 24}]
    assert workspace.run(nodes, records=[{"n": 3}]).summary.steps == {"ran": 0, "reused": 4}


@pytest.mark.parametrize(
    ("code", "settings", "cause"),
    [
        ("{'n': 1}", {}, "repeats"),
        ("{'n': 1 - fields['n']}", {}, "oscillates"),
        (
            "{'n': 0, 'd': {'b': 1, 'a': 1} if 'd' in fields else {'a': 1, 'b': 1}}",
            {"max": 2},
            "repeats",
        ),
        ("{'n': fields['n'] + 1}", {"max": 3}, "steps"),
    ],
)
def test_the_watchdog_names_the_loop_and_the_cause(workspace, code, settings, cause):
    loop = node("spin", "loop", until="n < 0", body=[node("s", "script", code=code)], **settings)
    message = reason(workspace.run(flow(loop), records=numbered(1)))
    assert message.code == f"watchdog.{cause}" and "'spin'" in message.en


@pytest.mark.parametrize(
    ("settings", "cause"), [({"tokens": 25}, "tokens"), ({"seconds": 0.1}, "time")]
)
def test_the_watchdog_keeps_a_loop_to_its_budget(workspace, settings, cause):
    async def think(record, step):
        await asyncio.sleep(0.02)
        return Result({"n": Value(data(record)["n"] + 1)}, usage=Usage(1, 10))

    loop = node("spin", "loop", until="n < 0", body=[probe("p", think, sets=["n"])], **settings)
    assert reason(workspace.run(flow(loop), records=numbered(1))).code == f"watchdog.{cause}"


def test_a_sub_workflow_has_its_own_parameters(workspace):
    workspace.workflows.save(flow(setter("a", m="{{ n * by }}"), params={"by": 2}), "times")
    nodes = flow(
        node("call", "workflow", "after", workflow="times", params={"by": "{{ outer }}"}),
        setter("after", label="{{ m }}!"),
        params={"outer": 5},
    )
    assert rows(workspace.run(nodes, records=[{"n": 3}])) == [{"n": 3, "m": 15, "label": "15!"}]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("while True: pass", "script.timeout"),
        ("{'x': len('x' * 50_000_000)}", "script.memory"),
        ("{'x': open(fields['path']).read()}", "script.failed"),
        ("import socket", "script.failed"),
        ("3", "script.result"),
        ("a = ['x' * 999]\nfor _ in range(40): a = [a, a]\n{'a': a}", "value.too_large"),
    ],
)
def test_a_script_is_held_within_its_limits(workspace, tmp_path, code, expected):
    (path := tmp_path / "private.txt").write_text("private")
    script = node("s", "script", code=code, seconds=0.3, megabytes=8)
    assert reason(workspace.run(flow(script), records=[{"path": str(path)}])).code == expected


def test_a_script_computes_exactly_and_its_printing_is_kept(workspace):
    script = node("s", "script", code="print('hello')\n{'twice': fields['n'] * 2}")
    run = workspace.run(flow(script), records=[{"n": 2}, {"n": Value("0.10", Kind.NUMBER)}])
    assert [row["twice"] for row in rows(run)] == [4, "0.20"]
    assert run.steps(1)[0].output.trace == {"printed": "hello\n"}


def test_a_script_may_mix_amounts_with_floats(workspace):
    script = node("s", "script", code="{'half': fields['n'] * 0.5}")
    run = workspace.run(flow(script), records=[{"n": Value("3.00", Kind.NUMBER)}])
    assert rows(run)[0]["half"] == 1.5


def test_a_loops_retries_repeat_only_the_step_that_failed(workspace):
    calls = []

    def flaky(record, step):
        calls.append(data(record)["item"])
        assert calls != [1, 2]

    options = {"retries": 1, "backoff": 0}
    loop = node("each", "loop", over=[1, 2], body=[probe("p", flaky)], options=options)
    assert statuses(workspace.run(flow(loop))) == ["done"] and calls == [1, 2, 2]


def test_a_batch_can_be_sorted_by_file_name(workspace):
    records = [Record(source=Source(name, 1, name)) for name in "ba"]
    run = workspace.run(flow(node("s", "batch", sort="file")), records=records)
    assert [record.source.file for record in run.records(ranked=True)] == ["a", "b"]


def test_ranks_order_the_workbook_but_not_the_jsonl(workspace, tmp_path):
    rank = node("rank", "batch", sort=["-score"], rank="rank", totals={"all": "score"})
    run = workspace.run(flow(rank), records=[{"score": s} for s in (5, None, 10, 5, 1)])
    lines = run.export(tmp_path / "a.jsonl").read_text().splitlines()
    assert [json.loads(line)["fields"]["rank"] for line in lines] == [2, None, 1, 2, 4]
    assert {row["all"] for row in rows(run)} == {"21"}
    table = run.export(tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in table[1:]] == ["10", "5", "5", "1", ""]


def test_running_totals_of_line_items_leave_duplicates_out(workspace):
    def slip(way, verdict=None, **quantities):
        items = tuple({"sku": Value(sku), "q": Value(q)} for sku, q in quantities.items())
        return Record({"way": Value(way)}, items, verdict=verdict)

    totals = {"left": "q if way == 'in' else -q"}
    balance = node("b", "batch", totals=totals, group="sku", lines=True, running=True)
    slips = [slip("in", a=5, b=2), slip("in", Status.DUPLICATE, a=5), slip("out", a=1)]
    run = workspace.run(flow(balance), records=slips)
    assert [[item["left"].data for item in r.items] for r in run.records()] == [
        ["5", "2"],
        ["5"],
        ["4"],
    ]


def test_values_stay_values_in_a_request(workspace, service):
    call = node(
        "call",
        "http",
        method="post",
        url=service.url + "/rows/{{ name }}",
        headers={"X-Name": "{{ name }}"},
        body={"name": "{{ name }}", "n": "{{ n }}"},
        into="reply",
    )
    record = {"name": '../a?b="c"\r\nX: 1', "n": 1}
    run = workspace.run(flow(call), records=[record], allow_hosts=["127.0.0.1"])
    [request] = service.requests
    assert rows(run)[0]["reply"] == {"path": "/rows/..%2Fa%3Fb%3D%22c%22%0D%0AX:%201"}
    assert json.loads(request.body) == record and "X" not in request.headers


def test_only_allowed_hosts_are_reached_redirects_included(workspace, service):
    with Service() as other:
        with pytest.raises(PreflightError, match="--allow-host"):
            workspace.run(flow(node("call", "http", url=service.url)))
        workspace.settings.allowed_hosts = [service.host]
        service.answer = lambda request: (307, {}, {"Location": other.url})
        records = [{"to": service.url}, {"to": other.url}]
        run = workspace.run(flow(node("call", "http", url="{{ to }}/x")), records=records)
        assert [row.record.reason.code for row in run.failures()] == ["http.host_not_allowed"] * 2
        assert (len(service.requests), other.requests) == (1, [])


def test_a_secret_goes_only_to_its_host_and_is_stored_nowhere(workspace, service, monkeypatch):
    monkeypatch.setenv("SHEAF_PASSPHRASE", "a long enough passphrase")
    workspace.services.vault.set("erp", "canary-5f2a9c", service.host)
    with Service() as other:

        def echo(request):
            status = int(request.path[1:])
            return status, {"you sent": request.headers["X-Key"]}, {"Location": other.url}

        service.answer = echo
        headers = {"X-Key": "{{ secret.erp }}", "X-Note": "{{ note }}"}
        call = node("call", "http", url="{{ to }}/{{ n }}", headers=headers, into="reply")
        records = [{"to": service.url, "n": n, "note": "{{ secret.erp }}"} for n in (200, 500, 307)]
        records.append({"to": other.url, "n": 200})
        run = workspace.run(flow(call), records=records, allow_hosts=["127.0.0.1"])
        assert statuses(run) == ["done", "failed", "failed", "failed"] and not other.requests
    sent = {(request.headers["X-Key"], request.headers["X-Note"]) for request in service.requests}
    assert sent == {("canary-5f2a9c", "{{ secret.erp }}")}
    files = [path for path in workspace.folder.rglob("*") if path.is_file()]
    assert not any(b"canary-5f2a9c" in path.read_bytes() for path in files)


def test_every_node_type_describes_its_settings(workspace):
    types = {found.type: found for found in workspace.workflows.node_types()}
    assert {"set", "condition", "loop", "workflow", "script", "http", "batch", "probe"} < set(types)
    assert types["loop"].schema["properties"]["as"]["zh"] == "元素名"


def test_a_file_that_stopped_early_keeps_its_reason_at_a_table_with_balances(workspace, tmp_path):
    (tmp_path / "Thumbs.db").write_bytes(b"x")
    (tmp_path / "empty.pdf").touch()
    run = workspace.run("stock", [tmp_path / "Thumbs.db", tmp_path / "empty.pdf"])
    assert [record.status.value for record in run.records()] == ["skipped", "failed"]
    assert "step.missing_input" not in {record.reason.code for record in run.records()}
