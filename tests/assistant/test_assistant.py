import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheaf import SheafError
from sheaf.assistant.answering import MOST_CALLS, Subject
from sheaf.assistant.assistant import Assistant
from sheaf.assistant.citing import Citing, Saying
from sheaf.assistant.sources import Sources
from sheaf.workspace.documents import sample_folder
from tests.llm.scripted import Raw, Say
from tests.search.test_keywords import note
from tests.support import sheaf_command

LEASE = "The deposit is returned within 14 days [see 3]. The balance is -226.00 in all."


@pytest.fixture
def lease(workspace):
    return note(workspace, "lease", LEASE)


@pytest.fixture
def assistant(workspace, lease):
    return Assistant(workspace)


@pytest.fixture
def costs(workspace):
    text = "who,amount\nAnn,0.10\nBo,5.00\nAnn,0.20\n"
    workspace.tables.import_file("costs.csv", data=text.encode())
    return workspace.tables.info("costs")


def codes(exchange):
    return [each.code for each in exchange.notes]


def test_an_answer_streams_and_its_citation_points_at_the_words(assistant, lease, connect):
    connect('Two weeks [1: "returned within 14 days"].')
    shown = []
    exchange = assistant.ask("When is the deposit returned?", show=shown.append)
    assert len(shown) > 2
    assert "".join(saying.text for saying in shown) == exchange.text == "Two weeks ."
    [citation] = exchange.citations
    assert (citation.file_id, [mark.text for mark in citation.marks]) == (
        lease.id,
        ["returned within 14 days"],
    )
    assert assistant.exchanges(exchange.conversation) == [exchange]


@pytest.mark.parametrize(
    "marker",
    [
        '[1: "returned within 30 days"]',
        '[1: "returned within 1"]',
        '[1: "balance is 226.00"]',
        '[1: "balance is -2.2600"]',
        '[7: "returned within 14 days"]',
        "[1]",
    ],
)
def test_a_citation_that_is_not_in_the_source_is_not_shown(assistant, connect, marker):
    connect(f"It is so {marker}")
    exchange = assistant.ask("deposit")
    assert (exchange.sayings, codes(exchange)) == ([Saying("It is so ")], ["assistant.unfounded"])


def test_citations_do_not_depend_on_how_the_text_arrives(workspace, lease):
    sources = Sources(workspace)
    sources.show(lease.id, 1)
    text = 'A [b] 【1：“14 days [see 3]”】 c[1: "balance is -226.00"] [1: "open'

    @given(st.lists(st.integers(0, len(text))))
    def holds(cuts):
        citing, edges = Citing(sources), [0, *sorted(cuts), len(text)]
        said = [s for a, b in itertools.pairwise(edges) for s in citing.feed(text[a:b])]
        said += citing.end()
        assert "".join(s.text or "*" for s in said) == 'A [b] * c* [1: "open'

    holds()


def test_with_no_model_or_a_dead_one_the_best_passages_are_shown(workspace, assistant, connect):
    exchange = assistant.ask("deposit")
    assert (exchange.passages[0].marks[0].text, codes(exchange)) == ("deposit", ["model.none"])
    printed = sheaf_command("ask", "deposit", "-w", workspace.folder)
    assert ("lease.md, page 1" in printed.stdout, "sheaf model add" in printed.stderr) == (
        True,
        True,
    )
    connect(Raw(401))
    failed = assistant.ask("deposit")
    assert (failed.passages, len(failed.notes)) == (exchange.passages, 1)


def test_a_question_about_one_document_is_given_no_other(workspace, assistant, connect):
    memo, server = note(workspace, "memo", "Lunch is at noon."), connect("Noon.")
    assistant.ask("Is there a deposit?", Subject(files=(memo.id,)))
    assert "Lunch" in server.requests[0].text
    assert "14 days" not in server.requests[0].text


def test_sums_come_from_the_database(workspace, assistant, costs, connect):
    query = {"table": "costs", "sum": ["amount"], "group_by": ["who"]}
    selected = {"table": "costs", "sum": ["amount"], "only_selected": True}
    server = connect(Say(tool=("query_table", query)), Say(tool=("query_table", selected)), "So.")
    rows = tuple(workspace.tables.row_ids("costs")[:2])
    exchange = assistant.ask("How much?", Subject(table=costs.id, rows=rows))
    by_person, of_selected = exchange.figures
    assert by_person.rows == [["Ann", "0.30", "2"], ["Bo", "5.00", "1"]]
    assert of_selected.rows == [["5.10", "2"]]
    assert '"0.30"' in server.requests[1].text


@pytest.mark.parametrize("provider", ["anthropic", "gemini"])
def test_the_tools_work_in_the_other_protocols(assistant, connect, provider):
    script = Say(tool=("search", {"query": "deposit"})), 'Soon [1: "within 14 days"]'
    connect(*script, provider=provider, key="test-key-1")
    exchange = assistant.ask("When?")
    assert ([each.quote for each in exchange.citations], codes(exchange)) == (
        ["within 14 days"],
        [],
    )


def test_a_column_is_filled_from_the_documents(workspace, assistant, connect):
    workspace.run("invoice", sample_folder("invoice") / "us-goods.pdf")
    column = {
        "table": "invoice",
        "title": "Billed on",
        "kind": "date",
        "description": "Invoice date",
    }
    connect(Say(tool=("add_column", column)), "Here.")
    [proposal] = assistant.ask("Add the date.").proposals
    workspace.models.remove("cheap")
    assistant.apply(proposal.id, wait=True)
    [row] = workspace.tables.page("invoice").rows
    assert row.cells["Billed on"].data == row.cells["issue_date"].data
    assistant.undo(proposal.id)
    assert "Billed on" not in workspace.tables.page("invoice").rows[0].cells


def test_a_number_that_the_model_worked_out_itself_is_flagged(assistant, costs, connect):
    query = {"table": "costs", "sum": ["amount"]}
    connect(Say(tool=("query_table", query)), "It is $5.30, and 231.30 with the balance of 226.")
    [flag] = assistant.ask("What are the costs and the balance?").notes
    assert "own: 231.30." in flag.en


def test_a_document_deleted_during_an_answer_leaves_no_trace(workspace, assistant, lease, connect):
    connect(lambda _: workspace.documents.delete([lease.id]) or "Soon.")
    assistant.ask("deposit")
    workspace.close()
    assert b"14 days" not in (workspace.folder / "sheaf.db").read_bytes()


NODES = [{"id": "a", "type": "set", "config": {"values": {"n": 1}}}]
CHANGES = {
    "add_column": {"table": "costs", "title": "twice", "kind": "number", "formula": "amount * 2"},
    "draft_template": {"name": "lease", "fields": [{"name": "deposit", "type": "number"}]},
    "draft_workflow": {"name": "mine", "nodes": NODES},
    "start_run": {"workflow": "invoice", "files": [2]},
}


@pytest.mark.parametrize("tool", CHANGES)
def test_a_change_waits_for_a_person_and_can_be_undone(workspace, assistant, costs, connect, tool):
    def state():
        tables = {t.name: [c.name for c in t.columns] for t in workspace.tables.all()}
        return tables, workspace.templates.list(), workspace.workflows.list()

    workspace.documents.put("a.pdf", (sample_folder("invoice") / "us-goods.pdf").read_bytes())
    connect(Say(tool=(tool, CHANGES[tool])), "Have a look.")
    before = state()
    [proposal] = assistant.ask("Please do it.").proposals
    assert state() == before
    assert assistant.apply(proposal.id, wait=True).state == "applied"
    after = state()
    assistant.apply(proposal.id, wait=True)
    assert before != after == state()
    assert assistant.undo(proposal.id).state == "undone"
    assert state() == before


def test_undo_keeps_what_a_person_has_edited_since(workspace, assistant, connect):
    connect(Say(tool=("draft_workflow", CHANGES["draft_workflow"])), "Here.")
    [proposal] = assistant.ask("A workflow, please.").proposals
    assistant.apply(proposal.id)
    workspace.workflows.save({"name": "mine", "nodes": [NODES[0] | {"id": "b"}]})
    with pytest.raises(SheafError, match="edited since"):
        assistant.undo(proposal.id)
    assert assistant.proposal(proposal.id).state == "applied"


def test_bad_calls_go_back_to_the_model_and_propose_nothing(assistant, connect, tmp_path):
    (tmp_path / "private.txt").write_text("unshared")
    calls = {
        "nowhere": ("draft_workflow", {"name": "x", "nodes": [NODES[0] | {"next": "nowhere"}]}),
        "in the editor": (
            "draft_workflow",
            {"name": "x", "nodes": [{"id": "a", "type": "export"}]},
        ),
        "is taken": ("draft_template", CHANGES["draft_template"] | {"name": "invoice"}),
        "outside the folders": ("read_document", {"file": str(tmp_path / "private.txt")}),
        "not valid": ("search", {"limit": 0}),
        "no tool": ("delete_everything", {}),
    }
    server = connect(*(Say(tool=call) for call in calls.values()), "I cannot.")
    assert assistant.ask("Try.").proposals == []
    for request, complaint in zip(server.requests[1:], calls, strict=True):
        assert complaint in request.body["messages"][-1]["content"]


def test_the_watchdog_stops_repeated_and_endless_calls(assistant, connect):
    server = connect(Say(tool=("search", {"query": "deposit"})))
    assert (codes(assistant.ask("deposit")), len(server.requests)) == (["assistant.watchdog"], 2)
    server.script = [lambda _: Say(tool=("search", {"query": str(len(server.requests))}))]
    assert codes(assistant.ask("balance")) == ["assistant.watchdog"]
    assert len(server.requests) == 2 + MOST_CALLS + 1


def test_a_conversation_goes_on_and_goes_with_its_documents(workspace, assistant, lease, connect):
    server = connect("A fortnight.", "A fortnight, I said.")
    name = assistant.ask("When is the deposit returned?").conversation
    assistant.ask("Pardon?", conversation=name)
    assert "A fortnight." in server.requests[1].text
    assert [each.turns for each in assistant.conversations()] == [4]
    workspace.documents.delete([lease.id])
    assert assistant.conversations() == []
    assert b"fortnight" not in (workspace.folder / "sheaf.db").read_bytes()
