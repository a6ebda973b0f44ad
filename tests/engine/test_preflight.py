import pytest

from sheaf.engine.problems import PreflightError
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind
from tests.engine.flows import flow, node, rows, setter

INPUTS = Schema((Column("n", Kind.NUMBER), Column("day", Kind.DATE)))


def errors(workspace, workflow, **options):
    problems = workspace.workflows.check(workflow, **{"records": INPUTS, **options})
    assert all(problem.message.zh for problem in problems)
    return {(p.node, p.message.code): p.message.en for p in problems if p.severity == "error"}


def test_every_problem_is_reported_at_once_and_nothing_runs(workspace):
    headers = {"Authorization": "Bearer {{ secret.erp }}"}
    workflow = flow(
        setter("a", ["b", "if", "lost", "odd", "typo", "loop", "call", "twin"], x="{{ nn }}"),
        setter("b", "c", y=1),
        setter("c", "b"),
        node("if", "condition", {"true": None, "maybe": None}, field="day", operator=">", value=3),
        node("odd", "sett"),
        node("typo", "set", valeus={}) | {"retrys": 1},
        node("loop", "loop", body=[setter("in", z="{{ nope }}")], until="n > 3"),
        node("call", "http", url="http://127.0.0.1/", headers=headers),
        setter("twin", y=2),
        setter("island"),
    )
    found = errors(workspace, workflow)
    assert set(found) == {
        ("a", "workflow.dangling_edge"),
        ("a", "workflow.unknown_name"),
        ("c", "workflow.cycle"),
        ("if", "workflow.unwired_branch"),
        ("if", "workflow.unknown_outcome"),
        ("if", "workflow.type_mismatch"),
        ("odd", "workflow.unknown_type"),
        ("typo", "workflow.unknown_setting"),
        ("typo", "workflow.missing_setting"),
        ("loop", "workflow.endless_loop"),
        ("loop/in", "workflow.unknown_name"),
        ("call", "secret.unknown"),
        ("twin", "workflow.parallel_clash"),
        ("island", "workflow.island"),
    }
    assert "b → c → b" in found["c", "workflow.cycle"]
    assert "Did you mean 'set'?" in found["odd", "workflow.unknown_type"]
    with pytest.raises(PreflightError):
        workspace.run(workflow, records=[{"n": 1}])
    assert workspace.runs.history() == []


def test_branches_that_exclude_each_other_may_set_one_field(workspace):
    workflow = flow(
        setter("fork", ["x", "y"]),
        setter("x", "if"),
        setter("y", "if"),
        node("if", "condition", {"true": "a", "false": "b"}, expression="n > 1"),
        setter("a", "end", size="big"),
        setter("b", "end", size="small"),
        setter("end", size="{{ size }}!"),
    )
    assert errors(workspace, workflow) == {}


def test_a_sibling_branchs_field_is_not_upstream(workspace):
    workflow = flow(setter("fork", ["a", "b"]), setter("a", x=1), setter("b", y="{{ x }}"))
    assert set(errors(workspace, workflow)) == {("b", "workflow.unknown_name")}


def test_a_name_is_only_doubted_while_the_inputs_are_unknown(workspace):
    workflow = flow(setter("a", label="{{ m }}"))
    assert [problem.severity for problem in workspace.workflows.check(workflow)] == ["warning"]
    assert errors(workspace, workflow | {"inputs": {"n": "number"}}, records=None)
    parse = node("parse", "agent", "a", agent="parser", template="invoice")
    assert errors(workspace, flow(parse, *workflow["nodes"]), records=None)


def test_a_workflow_that_calls_itself_is_refused(workspace):
    workspace.workflows.save(flow(node("again", "workflow", workflow="self")), "self")
    assert [code for _, code in errors(workspace, "self")] == ["workflow.too_deep"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        "[]",
        "3",
        '{"nodes": []}',
        '{"nodes": [{"id": 1}]}',
        '{"nodes": 1, "nodes": []}',
        "[" * 5000,
        r'{"nodes": [{"id": "a", "type": "set", "config": {"values": {"x": "\ud800"}}}]}',
    ],
    ids=range(9),
)
def test_a_file_that_is_no_workflow_gives_a_problem(workspace, tmp_path, text):
    (tmp_path / "flow.json").write_text(text)
    assert errors(workspace, tmp_path / "flow.json")


def test_parameters_are_typed_and_fill_any_setting(workspace):
    workflow = flow(
        node(
            "a",
            "loop",
            "b",
            over="tags",
            max="{{ most }}",
            into="all",
            body=[setter("t", t="{{ item }}")],
        ),
        setter("b", twice="{{ most * 2 }}", note="{{ note }}"),
        params={"most": {"type": "integer", "default": 1}, "tags": [], "note": ""},
    )
    run = workspace.run(workflow, params={"most": "2", "tags": "甲，乙", "note": "{{ most }}"})
    assert rows(run) == [{"all": [{"t": "甲"}, {"t": "乙"}], "twice": 4, "note": "{{ most }}"}]
    assert (None, "param.invalid") in errors(workspace, workflow, params={"most": "many"})
    assert "'most'" in errors(workspace, workflow, params={"mots": "2"})[None, "param.unknown"]
