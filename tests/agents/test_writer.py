from tests.llm.scripted import Raw

ROW = {"seller": "Acme", "total": "1234.50"}


def write(workspace, row=ROW, **settings):
    return workspace.agents.run({"agent": "writer", **settings}, records=[row])[0]


def test_with_no_model_a_template_is_filled_and_says_so(workspace):
    workspace.settings.variables = {"desk": "Accounts"}
    envelope = write(workspace, text="{{ desk }}: pay {{ total }} to {{ seller }}.")
    assert envelope.output == {"summary": "Accounts: pay 1234.50 to Acme."}
    assert envelope.context["notes"][0]["code"] == "writer.no_model"
    assert "no model was used" in write(workspace).output["summary"]


def test_the_model_gets_the_chosen_facts_the_tone_and_the_format(workspace, connect):
    server = connect("<think>Hm.</think>Please pay 1,234.5.")
    envelope = write(workspace, facts=["total"], tone="polite", format="one line", into="note")
    assert (envelope.status, envelope.output) == ("done", {"note": "Please pay 1,234.5."})
    assert envelope.context["models"] == ["cheap"]
    sent = server.requests[0].text
    assert all(word in sent for word in ("1234.50", "polite", "one line"))
    assert "Acme" not in sent


def test_an_invented_figure_is_sent_back_and_then_flagged(workspace, connect):
    server = connect("Pay 9,999.00.")
    assert write(workspace).status == "review"
    assert "9,999.00 is not among the facts" in server.requests[1].text


def test_context_over_the_limit_is_reported(workspace, connect):
    server = connect("Done.")
    envelope = write(workspace, {"story": "word " * 1000})
    assert (envelope.status, envelope.context["notes"][0]["code"]) == (
        "review",
        "agent.long_context",
    )
    assert len(server.requests[0].text) < 2500


def test_when_the_model_fails_the_template_is_used_and_flagged(workspace, connect):
    connect(Raw(404))
    envelope = write(workspace, text="Pay {{ seller }}.")
    assert (envelope.status, envelope.output["summary"]) == ("review", "Pay Acme.")
    assert envelope.error.code == "model.missing"
