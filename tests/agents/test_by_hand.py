import json

import pytest

from sheaf.errors import SheafError
from tests.llm.connecting import KEY
from tests.llm.scripted import Scripted
from tests.pages import invoice_page, pdf
from tests.support import sheaf_command

LARGE = {"agent": "judge", "criteria": ["total_amount > 100"]}


def test_results_change_nothing_until_they_are_accepted(workspace):
    agents = workspace.agents
    files = [file.id for file in workspace.documents.put("a.pdf", pdf(invoice_page()))]
    files += [file.id for file in workspace.documents.put("b.pdf", b"%PDF-1.4 broken")]
    read, broken = agents.run({"agent": "parser", "template": "invoice"}, files=files)
    assert (read.output["total_amount"], broken.status) == ("240.00", "failed")
    assert workspace.tables.all() == []
    assert agents.accept([read.task_id]) == ["invoice"]
    [row] = workspace.tables.row_ids("invoice")
    workspace.tables.set("invoice", row, "buyer_name", "Ours")
    [judged] = agents.run(LARGE, table="invoice", rows=[row])
    agents.accept([judged.task_id, read.task_id])
    [record] = workspace.tables.records("invoice")
    assert (record.fields["score"].data, record.fields["buyer_name"].data) == ("100", "Ours")
    assert record.fields["total_amount"].evidence.page == 1


def test_a_saved_agent_runs_by_name_and_an_edit_of_it_reruns(workspace):
    flow = {"nodes": [{"id": "a", "type": "agent", "config": {"agent": "large", "into": "size"}}]}
    for limit, size in ((100, "100"), (900, "0")):
        workspace.agents.save("large", {"agent": "judge", "criteria": [f"total > {limit}"]})
        [record] = workspace.run(flow, records=[{"total": 240}]).records()
        assert record.fields["size"].data == size
    workspace.agents.delete("large")
    assert workspace.workflows.check(flow)[0].message.code == "agent.unknown"


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"agent": "parser"}, "agent.no_template"),
        ({"agent": "judge"}, "agent.no_criteria"),
        ({"agent": "judge", "criteria": ["a >"]}, "rule.invalid"),
        ({"agent": "writer", "criteria": ["a > 1"]}, "agent.stray_setting"),
        ({"agent": "writer", "model": "http://127.0.0.1:9/v1"}, "model.unknown"),
        ({"agent": "writer", "base_url": "http://127.0.0.1:9/v1"}, "agent.invalid"),
    ],
)
def test_bad_settings_are_named_and_no_agent_can_name_a_host(workspace, settings, code):
    with pytest.raises(SheafError) as raised:
        workspace.agents.run(settings, records=[{"a": 1}])
    assert raised.value.code == code


def test_the_validator_holds_outside_values_to_the_schema_and_the_checks(workspace):
    rows = [
        {"issue_date": "March", "total_amount": "a lot"},
        {"net_amount": 100, "tax_amount": 20, "total_amount": 130},
        {"net_amount": 100, "tax_amount": 20, "total_amount": "120.00"},
    ]
    typed, summed, sound = workspace.agents.run(
        {"agent": "validator", "template": "invoice"}, records=rows
    )
    assert set(typed.output["complaints"]) == {"issue_date", "total_amount"}
    assert "gives 120.00" in summed.output["complaints"]["total_amount"]
    assert [each.status for each in (typed, summed)] == ["review", "review"]
    assert "total_amount" not in sound.output["complaints"]


def test_the_validator_flags_a_value_that_the_document_lacks(workspace, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf(invoice_page()))
    values = {"invoice_number": "INV-9999", "buyer_name": "Penhallow Bakery"}
    nodes = [
        {
            "id": "a",
            "type": "agent",
            "config": {"agent": "parser", "template": "invoice"},
            "next": "b",
        },
        {"id": "b", "type": "set", "config": {"values": values}, "next": "c"},
        {"id": "c", "type": "agent", "config": {"agent": "validator"}},
    ]
    [record] = workspace.run({"nodes": nodes}, tmp_path / "a.pdf").records()
    assert record.review == ["invoice_number"]
    assert record.fields["buyer_name"].evidence.page == 1


def test_a_key_cannot_follow_its_model_to_another_host(workspace, connect):
    connect("", key=KEY)
    settings = workspace.models.all()[0].settings
    with pytest.raises(SheafError) as raised:
        workspace.models.add(settings | {"base_url": "https://example.com/v1"})
    assert raised.value.code == "secret.other_host"
    workspace.models.remove_secret("model.cheap")
    assert workspace.workflows.check("invoice")[0].message.code == "secret.unknown"


def test_a_budget_of_cost_needs_a_price(workspace, connect):
    connect("")
    workspace.models.set_budget(cost=1)
    assert workspace.workflows.check("invoice")[0].message.code == "model.unpriced"
    settings = {"name": "cheap", "model": "gpt-4o-mini"}
    assert workspace.models.add(settings, KEY).settings["input_price"] > 0
    assert workspace.workflows.check("invoice") == []


def test_the_environment_names_a_model_with_no_settings_file(workspace, monkeypatch):
    with Scripted("Fine.") as server:
        for name, value in (("MODEL", "m"), ("BASE_URL", f"{server.url}/v1/"), ("API_KEY", KEY)):
            monkeypatch.setenv(f"SHEAF_{name}", value)
        assert workspace.agents.run("writer", records=[{"a": 1}])[0].output == {"summary": "Fine."}
        workspace.agents.run({"agent": "writer", "model": "none"}, records=[{"a": 2}])
    [request] = server.requests
    assert (request.path, request.headers["authorization"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
    )
    assert not workspace.services.vault.path.parent.exists()


def test_models_secrets_variables_and_agents_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.setenv("SHEAF_PASSPHRASE", "open sesame")
    (tmp_path / "rows.csv").write_text("total\n240\n")
    judge = json.dumps({"agent": "judge", "criteria": ["total > limit"]})
    with Scripted({"ok": True}) as server:
        steps = [
            (["secret", "set", "mine", "--host", server.url], f"\ufeff{KEY}\r\n"),
            (["model", "add", "m", "--url", server.url, "--secret", "mine"], ""),
            (["model", "test"], ""),
            (["variable", "set", "limit", "-5"], ""),
            (["agent", "save", "large", "-"], judge),
            (["agent", "run", "large", "--records", tmp_path / "rows.csv"], ""),
        ]
        done = [sheaf_command(*arguments, input=given) for arguments, given in steps]
    assert [(each.returncode, each.stderr) for each in done] == [(0, "")] * len(steps)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert json.loads(done[-1].stdout)["output"]["score"] == "100"
