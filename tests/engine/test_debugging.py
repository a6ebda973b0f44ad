import pytest

from sheaf.errors import SheafError
from tests.engine.flows import data, flow, node, rows, setter

NODES = flow(
    setter("a", "b", x="{{ n + 1 }}"),
    setter("b", "if", y="{{ x * 2 }}"),
    node("if", "condition", {"true": None, "false": None}, expression="y > 10"),
)


def test_an_input_edited_at_a_breakpoint_goes_on_but_is_never_reused(workspace):
    run = workspace.runs.start(NODES, records=[{"n": 1}], breakpoints=["b"])
    hold = run.wait_for_hold()
    assert (hold.node, data(hold.input)) == ("b", {"n": 1, "x": 2})
    run.proceed(step=True, fields={"x": 50})
    assert run.wait_for_hold().node == "if"
    run.proceed()
    assert run.wait_for_hold() is None
    assert rows(run) == [{"n": 1, "x": 50, "y": 100}]
    assert data(run.steps(node="b")[0].input) == {"n": 1, "x": 50}
    assert rows(workspace.run(NODES, records=[{"n": 1}])) == [{"n": 1, "x": 2, "y": 4}]


def test_a_breakpoint_holds_one_item_at_a_time_and_inside_loops(workspace):
    loop = node("each", "loop", over=["p", "q"], body=[setter("in", z="{{ item }}")])
    run = workspace.runs.start(flow(loop), records=[{}, {}], breakpoints=["each/in"])
    holds = []
    while hold := run.wait_for_hold():
        holds.append((hold.item, hold.node))
        run.proceed()
    assert holds == [(item, f"each[{turn}]/in") for item in (1, 2) for turn in (1, 2)]


def test_a_breakpoint_must_name_a_node(workspace):
    with pytest.raises(SheafError, match="no node 'bb'"):
        workspace.runs.start(NODES, records=[{"n": 1}], breakpoints=["bb"])


def test_one_node_runs_alone_and_stays_out_of_the_history(workspace):
    assert workspace.runs.try_node(NODES, "if", {"y": 11}).output.outcome == "true"
    assert workspace.runs.try_node(NODES, "b", {"x": "many"}).error.code == "rule.failed"
    assert workspace.runs.history() == []
