import sqlite3

import pytest

from sheaf.llm.prompt import ToolCall, Turn
from sheaf.workspace.erasing import erase


def texts(window):
    return [turn.text for turn in window.turns]


def test_a_window_goes_by_turns_or_tokens_and_can_be_had_again(workspace):
    memory = workspace.services.memory
    for text in ("one", "two " * 20, "three", "four"):
        memory.append("talk", Turn("user", text))
    memory.append("other", Turn("user", "elsewhere"))
    window = memory.window("talk", turns=2)
    assert (texts(window), window.left_out) == (["three", "four"], 2)
    assert texts(memory.window("talk", tokens=10)) == ["three", "four"]
    memory.append("talk", Turn("user", "five"))
    assert memory.window("talk", turns=2, until=window.last) == window
    assert [(c.turns, c.title) for c in memory.conversations()] == [(5, "one"), (1, "elsewhere")]


def test_a_window_never_starts_with_a_tools_result(workspace):
    memory, call = workspace.services.memory, ToolCall("1", "sum", "{}")
    for turn in (
        Turn("assistant", calls=(call,)),
        Turn("tool", "3", answers=call),
        Turn("assistant", "Three."),
    ):
        memory.append("talk", turn)
    assert texts(memory.window("talk", turns=2)) == ["Three."]


def test_turns_never_change_but_go_with_their_document(workspace):
    memory = workspace.services.memory
    for _ in range(2):
        memory.append("talk", Turn("user", "quoted"), contents=["hash"], key="step")
    memory.append("talk", Turn("user", "mine"))
    assert texts(memory.window("talk")) == ["quoted", "mine"]
    with pytest.raises(sqlite3.IntegrityError):
        workspace.services.database.connection.execute("UPDATE turns SET conversation = 'x'")
    memory.forget("hash")
    assert texts(memory.window("talk")) == ["mine"]


def test_a_prompt_holds_earlier_turns_only_through_the_node(workspace, connect):
    server = connect("Noted.")
    memory = {"conversation": "{{ who }}", "into": "history", "append": "{{ said }}", "turns": 1}
    writer = {"agent": "writer", "facts": ["said"], "prompt": "Before: {{ history }}."}
    nodes = [
        {"id": "recall", "type": "memory", "config": memory, "next": "write"},
        {"id": "write", "type": "agent", "config": writer},
    ]
    rows = [
        {"who": who, "said": said}
        for who, said in zip("abaa", ("red", "blue", "green", "pink"), strict=True)
    ]
    run = workspace.run({"nodes": nodes}, records=rows)
    assert [r.fields["history"].data for r in run.records()] == ["", "", "user: red", "user: green"]
    [call] = run.steps(node="write")[3].output.trace["context"]["calls"]
    prompt = workspace.models.call(call).prompt
    assert "Before: user: green." in prompt.turns[0].text
    assert f"{prompt.system}\n{prompt.turns[0].text}" in [
        request.text for request in server.requests
    ]


def test_recalled_text_goes_with_the_document_that_it_came_from(workspace, connect, tmp_path):
    connect("Noted.")
    for name in ("a-quokka", "b"):
        (tmp_path / f"{name}.txt").write_text(f"Note {name}", encoding="utf-8")
    memory = {"conversation": "all", "into": "history", "append": "Saw {{ file }} first"}
    writer = {"agent": "writer", "facts": ["history"], "prompt": "Before: {{ history }}."}
    nodes = [
        {"id": "recall", "type": "memory", "config": memory, "next": "write"},
        {"id": "write", "type": "agent", "config": writer},
    ]
    run = workspace.run({"nodes": nodes}, sorted(tmp_path.glob("*.txt")))
    first, second = run.records()
    assert second.fields["history"].data == "user: Saw a-quokka.txt first"
    erase(workspace, [workspace.documents.files.get(first.source.file_id)])
    assert b"Saw a-quokka" not in workspace.services.database.path.read_bytes()
