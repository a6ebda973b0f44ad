import json
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sheaf
from sheaf.documents.read import read_document
from sheaf.search import terms
from sheaf.search.chunks import chunks
from sheaf.search.showing import excerpt
from sheaf.workspace.documents import sample_folder
from tests.support import sheaf_command

NOTES = {
    "penalty": "乙方逾期交货的，应支付违约金。",
    "deposit": "押金于退租后十日内退还，合 计 叁仟元。",
    "tax": "本合同价格含税。",
    "ending": "Either party may terminate this agreement.",
    "invoice": "Invoice INV-2026-0042 of Café Zoë, total $1,234.50, account 6222020200112233445.",
    "other": "Invoice INV-2026-0043, total $99.00.",
}


def note(workspace, name, text, file_id=None):
    file = workspace.documents.write_note(name, text, file_id)
    data = workspace.documents.original(file.id)
    workspace.services.library.parsed.put(file.content, 0, read_document(data, file.name))
    return file


def found(workspace, query):
    return [hit.file.removesuffix(".md") for hit in workspace.search(query)]


@pytest.fixture
def notes(workspace):
    return {name: note(workspace, name, text) for name, text in NOTES.items()}


def test_words_numbers_and_identifiers_are_found_however_they_are_typed(workspace, notes):
    only = {
        "违约金": "penalty",
        "押金": "deposit",
        "合计": "deposit",
        "税": "tax",
        "termination": "ending",
        "agreem": "ending",
        "cafe zoe": "invoice",
        "1234.5": "invoice",
        "2233445": "invoice",
    }
    assert {query: found(workspace, query) for query in only} == {q: [n] for q, n in only.items()}
    for query in ("INV-2026-0043", "inv20260043", "ＩＮＶ－２０２６－００４３", "INV 2026 0043"):
        assert found(workspace, query)[0] == "other"


def test_query_syntax_is_only_text(workspace, notes):
    for query in ("", "  ", '"', "*", "text:(", "\0", "\ud800", "NOT AND", "x" * 500):
        assert found(workspace, query) == []
    with pytest.raises(sheaf.SheafError, match="Shorten"):
        workspace.search("word " * 1000)


@given(st.text(st.sampled_from("违约金 ab-1,.İ\n税\u0301ß")), st.text(max_size=12))
def test_an_excerpt_is_a_stretch_of_its_text(text, query):
    shown = "".join(fragment.text for fragment in excerpt(text, query + text[:4]))
    assert shown.strip("…") in " ".join(text.split())
    assert all(term and " " not in term for term in terms.terms(text + query))


@pytest.mark.parametrize("name", ["us-services.pdf", "cn-services.docx"])
def test_every_line_is_in_one_passage(name):
    document = read_document((sample_folder("contract") / name).read_bytes(), name)
    covered = [(c.page, line) for c in chunks(document) for line in range(c.start, c.stop)]
    assert covered == [(p.number, n) for p in document.pages for n in range(len(p.lines))]


def test_the_index_follows_changes_corrections_and_the_bin(workspace, notes):
    ending = notes["ending"].id
    assert found(workspace, "terminate") == ["ending"]
    note(workspace, "ending", "It renews yearly.", ending)
    assert (found(workspace, "terminate"), found(workspace, "renewal")) == ([], ["ending"])
    workspace.documents.correct_text(ending, 1, 0, "It lapses yearly.")
    assert (found(workspace, "renews"), found(workspace, "lapse")) == ([], ["ending"])
    workspace.documents.bin([ending])
    assert found(workspace, "lapse") == []
    workspace.documents.restore([ending])
    assert found(workspace, "lapse") == ["ending"]


def test_deleted_text_leaves_every_file_even_where_a_run_quoted_it(workspace, notes):
    def holders():
        files = (path for path in workspace.folder.rglob("*") if path.is_file())
        return {path.suffix for path in files if b"zqxwvuk" in path.read_bytes()}

    secret = note(workspace, "secret", "zqxwvuk")
    flow = {"nodes": [{"id": "find", "type": "search", "config": {"query": "{{ q }}"}}]}
    run = workspace.run(flow, records=[{"q": "zqxw"}, {"q": "押金"}])
    assert next(run.records()).fields["passages"].data == ["secret.md, p. 1: zqxwvuk"]
    packed = set(workspace.folder.rglob("*.term"))  # These hold words, though not legibly.
    assert packed
    assert holders()
    workspace.documents.delete([secret.id])
    assert holders() == set()
    assert not any(path.exists() for path in packed)
    assert [record.fields["q"].data for record in run.records()] == ["押金"]
    assert found(workspace, "押金") == ["deposit"]


def test_the_node_can_keep_to_each_items_own_document(workspace, notes):
    config = {"query": "invoice total", "this_document": True}
    records = workspace.documents.records(notes[name].id for name in ("other", "tax"))
    run = workspace.run(
        {"nodes": [{"id": "a", "type": "search", "config": config}]}, records=records
    )
    listed = [record.fields["passages"].data for record in run.records()]
    assert listed == [[f"other.md, p. 1: {NOTES['other']}"], []]


def test_a_lost_or_damaged_index_is_made_again(workspace, notes):
    index = workspace.folder / "index"

    def garble():
        for path in index.rglob("*.term"):
            path.write_bytes(b"rubbish")

    for harm in (lambda: shutil.rmtree(index), garble):
        with sheaf.Workspace(workspace.folder) as opened:
            assert found(opened, "押金") == ["deposit"]
        harm()
    assert found(workspace, "押金") == ["deposit"]


def test_two_openings_of_a_workspace_see_each_others_changes(workspace, notes):
    with sheaf.Workspace(workspace.folder) as other:
        assert found(other, "押金") == found(workspace, "押金") == ["deposit"]
        other.documents.delete([notes["deposit"].id])
        note(other, "new", "押金不退。")
        assert found(workspace, "押金") == found(other, "押金") == ["new"]


def test_uploads_are_read_and_indexed_in_the_background(workspace, monkeypatch):
    monkeypatch.setattr("sheaf.workspace.search.POLL_SECONDS", 0.02)
    workspace.documents.put("a.txt", b"Delivery within ten days.")
    assert [n.code for n in workspace.index.search("delivery").notes] == ["search.unread"]
    with workspace.index:
        deadline = time.monotonic() + 60
        while not workspace.index.status().passages and time.monotonic() < deadline:
            time.sleep(0.05)
    assert workspace.index.status().passages == 1


def test_the_commands_add_and_find_with_page_and_box(tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    added = sheaf_command(
        "add", sample_folder("contract") / "us-services.pdf", tmp_path / "broken.pdf"
    )
    assert (added.returncode, "broken.pdf" in added.stderr) == (1, True)
    results = json.loads(sheaf_command("search", "governing", "law", "--json").stdout)
    best = results["hits"][0]
    assert (results["mode"], best["page"], len(best["box"])) == ("keywords", 3, 4)
    assert "State of New York" in best["text"]
