import json

from hypothesis import given
from hypothesis import strategies as st

import sheaf
from sheaf.engine.diff import lines
from tests.engine.flows import flow, node, setter


def test_restoring_is_a_new_version_and_moving_a_node_is_none(workspace):
    workflows = workspace.workflows
    first = flow(setter("a", x=[1, ["list", "piece"]]), name="job")
    workflows.save(first)
    assert workflows.save(first | {"positions": {"a": [5, 6]}}).number == 1
    workflows.save(flow(setter("a", x=2), name="job"))
    assert workflows.restore("job", 1).number == 3
    assert workflows.diff("job", first) == [] != workflows.diff("job@2", first)
    assert workflows.get("job").positions == {"a": (5, 6)}


def test_versions_of_a_long_prompt_share_all_that_is_alike(workspace):
    def stored():
        query = "SELECT total(length(body)) FROM workflow_pieces"
        return workspace.services.database.connection.execute(query).fetchone()[0]

    text = [f"Line {number * 7919 % 100_003}" for number in range(20_000)]
    workspace.workflows.save(flow(setter("a", prompt="\n".join(text))), "job")
    once = stored()
    text.insert(9_000, "One more.")
    workspace.workflows.save(flow(setter("a", prompt="\n".join(text))), "job")
    assert stored() < once * 1.1
    [change] = workspace.workflows.diff("job@1", "job@2")
    assert [(h.line, h.removed, h.added) for h in change.lines] == [(9_001, [], ["One more."])]
    workspace.workflows.save("job@1", "copy")
    workspace.workflows.delete("job")
    assert stored() < once * 1.01 and workspace.workflows.get("copy").nodes[0].config["values"]


def test_reordering_and_redrawing_are_no_change(workspace):
    before = flow(setter("a", ["b", "c"], x=1, y=2), setter("b", "c"), setter("c"))
    after = flow(setter("a", ["c", "b", "c"], y=2, x=1), setter("c", []), setter("b", ["c"]))
    assert workspace.workflows.diff(before, after | {"positions": {"a": [1, 2]}}) == []


def test_the_diff_goes_down_to_the_field_and_into_loops(workspace):
    before = flow(setter("a", "b", x=1), node("b", "loop", body=[setter("in", y=1)]))
    after = flow(setter("a", "c", x=True), node("b", "loop", body=[setter("in")]), setter("c"))
    assert [
        (c.kind, c.subject, c.node, c.path) for c in workspace.workflows.diff(before, after)
    ] == [
        ("changed", "setting", "a", "config.values.x"),
        ("removed", "setting", "b/in", "config.values.y"),
        ("added", "node", "c", ""),
        ("removed", "edge", "a", ""),
        ("added", "edge", "a", ""),
    ]


@given(*[st.lists(st.sampled_from("abcdef"), min_size=1, max_size=30)] * 2)
def test_the_hunks_turn_one_text_into_the_other(before, after):
    patched = list(before)
    for hunk in reversed(list(lines("\n".join(before), "\n".join(after)))):
        span = slice(hunk.line - 1, hunk.line - 1 + len(hunk.removed))
        assert patched[span] == hunk.removed
        patched[span] = hunk.added
    assert patched == after


def test_a_shared_file_holds_its_templates_and_sub_workflows_and_no_credential(workspace, tmp_path):
    template = {
        "template_name": "回单",
        "fields": [{"name": "金额", "type": "number", "desc": "金额"}],
    }
    workspace.services.templates.save(template)
    workspace.workflows.save(flow(node("p", "agent", agent="parser", template="回单")), "read")
    call = node(
        "call", "http", url="http://127.0.0.1/?api_key=k3y&a=1", headers={"Authorization": "k3y"}
    )
    shared = tmp_path / "shared.json"
    workspace.workflows.export(flow(node("r", "workflow", "call", workflow="read"), call), shared)
    assert "k3y" not in shared.read_text("utf-8") and json.loads(shared.read_bytes())["nodes"]
    with sheaf.Workspace(tmp_path / "theirs") as theirs:
        errors = {p.message.code for p in theirs.workflows.check(shared) if p.severity == "error"}
    assert errors == {"secret.unknown"}
