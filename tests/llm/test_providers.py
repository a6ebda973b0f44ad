import asyncio
import base64
import json

import pytest

from sheaf.llm.faults import ModelError
from sheaf.llm.ledger import Account
from sheaf.llm.prompt import Prompt, Tool, Turn, object_of
from tests.llm.connecting import KEY
from tests.llm.scripted import HANG, Raw, Say, Scripted

TOTAL = Prompt(
    "Reply in JSON.", (Turn("user", "Total: 2"),), object_of({"total": {"type": "string"}})
)
PROTOCOLS = {
    "openai": ("gpt-4o-mini", "authorization"),
    "anthropic": ("claude-sonnet-5-5", "authorization"),
    "gemini": ("gemini-3.5-flash-lite", "x-goog-api-key"),
}
each_protocol = pytest.mark.parametrize("provider", PROTOCOLS)


def ask(workspace, prompt=TOTAL):
    cascade = workspace.services.models.cascade()
    return asyncio.run(cascade.ask(prompt, lambda said: (said, ()), Account())).value


def chat(workspace, prompt):
    async def collect():
        return [piece async for piece in workspace.services.models.chat(prompt)]

    *pieces, call = asyncio.run(collect())
    return pieces, call.reply.turn


@each_protocol
def test_each_protocol_gets_the_schema_the_picture_and_its_key(workspace, connect, provider):
    model, header = PROTOCOLS[provider]
    server = connect({"total": "2"}, provider=provider, model=model, key=KEY, vision=True)
    picture = b"\x89PNG picture"
    prompt = Prompt(TOTAL.system, (Turn("user", "Total: 2", (picture,)),), TOTAL.schema)
    assert ask(workspace, prompt) == {"total": "2"}
    [request] = server.requests
    sent = json.dumps(request.body)
    assert KEY in request.headers[header]
    assert KEY not in sent + request.path
    assert '"required": ["total"]' in sent
    assert base64.b64encode(picture).decode() in sent
    assert workspace.models.spending()[0].tokens > 0


@each_protocol
def test_each_protocol_streams_and_calls_a_tool(workspace, connect, provider):
    script = Say(tool=("sum", {"column": "total"})), "The sum is forty-two."
    server = connect(*script, provider=provider, model=PROTOCOLS[provider][0])
    tools = (Tool("sum", "Add up a column.", object_of({"column": {"type": "string"}})),)
    turns = (Turn("user", "How much?"),)
    _, turn = chat(workspace, Prompt("Help.", turns, tools=tools))
    [call] = turn.calls
    assert (call.name, json.loads(call.arguments)) == ("sum", {"column": "total"})
    turns += (turn, Turn("tool", "4242", answers=call))
    pieces, turn = chat(workspace, Prompt("Help.", turns, tools=tools))
    assert len(pieces) > 1
    assert "".join(pieces) == turn.text == "The sum is forty-two."
    assert "4242" in json.dumps(server.requests[1].body)
    assert provider != "gemini" or "c2lnbmVk" in json.dumps(server.requests[1].body)


@each_protocol
@pytest.mark.parametrize(
    ("entry", "code"),
    [
        (Raw(401, f"Incorrect key {KEY}"), "model.key"),
        (Raw(404), "model.missing"),
        (Raw(429), "model.busy"),
        (Raw(500), "model.server"),
        (Raw(200, "<html>A router's page</html>", {"Content-Type": "text/html"}), "model.protocol"),
        (HANG, "model.timeout"),
    ],
)
def test_a_connection_test_says_what_is_wrong(workspace, connect, provider, entry, code):
    timeout = 0.3 if entry is HANG else 30
    server = connect(
        entry, provider=provider, model=PROTOCOLS[provider][0], key=KEY, timeout=timeout
    )
    result = workspace.models.test()
    assert (result.ok, result.problem.code) == (False, code)
    assert KEY not in repr(result)
    assert len(server.requests) <= 1


def test_a_server_that_has_stopped_is_unreachable(workspace):
    with Scripted("") as server:
        workspace.models.add({"name": "gone", "model": "gone", "base_url": server.url})
    assert workspace.models.test().problem.code == "model.unreachable"


def test_nothing_is_sent_until_a_model_is_used(workspace, connect):
    server = connect({"ok": True})
    workspace.models.all()
    workspace.workflows.check("invoice")
    assert server.requests == []
    assert workspace.models.test().output == "schema"


def mode_of(request):
    return (
        "tool" if "tools" in request.body else request.body.get("response_format", {}).get("type")
    )


@pytest.mark.parametrize("steps", range(4))
def test_the_strongest_mode_that_the_server_has_is_found_once(workspace, connect, steps):
    modes = ["json_schema", "tool", "json_object", None]

    def answer(request):
        if mode_of(request) != modes[steps]:
            return Raw(400, "Unsupported.")
        return Say(tool=("answer", {"total": "2"})) if steps == 1 else {"total": "2"}

    server = connect(answer)
    assert ask(workspace) == {"total": "2"}
    ask(workspace, Prompt("Another question, in JSON.", TOTAL.turns, TOTAL.schema))
    assert [mode_of(request) for request in server.requests] == [*modes[: steps + 1], modes[steps]]


@pytest.mark.parametrize("provider", ["deepseek", "qwen", "ollama", "lmstudio"])
def test_the_presets_speak_the_openai_protocol(workspace, connect, provider):
    server = connect({"total": "2"}, provider=provider)
    assert ask(workspace) == {"total": "2"}
    assert server.requests[0].path == "/chat/completions"


def test_a_bare_reply_with_no_usage_is_read_and_counted(workspace, connect):
    connect(Raw(200, {"choices": [{"message": {"content": '{"total": "2"}'}}]}))
    assert ask(workspace) == {"total": "2"}
    assert workspace.models.spending()[0].tokens > 0


@each_protocol
def test_a_redirect_is_not_followed(workspace, connect, provider):
    with Scripted({"total": "2"}) as elsewhere:
        moved = Raw(307, "", {"Location": f"{elsewhere.url}/chat/completions"})
        connect(moved, provider=provider, model=PROTOCOLS[provider][0], key=KEY)
        with pytest.raises(ModelError):
            ask(workspace)
    assert elsewhere.requests == []


@each_protocol
def test_other_programs_keys_in_the_environment_are_not_sent(
    workspace, connect, monkeypatch, provider
):
    names = "OPENAI_API_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"
    for name in [*names.split(), "GOOGLE_API_KEY"]:
        monkeypatch.setenv(name, "private-value")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Proxy-Token: private-value")
    server = connect({"total": "2"}, provider=provider, model=PROTOCOLS[provider][0])
    ask(workspace)
    assert "private-value" not in str(server.requests[0].headers)


def test_a_key_echoed_in_a_stream_is_hidden(workspace, connect):
    connect(f"Your key is {KEY}, I see.", key=KEY)
    pieces, turn = chat(workspace, Prompt("", (Turn("user", "Hello"),)))
    assert "".join(pieces) == turn.text == "Your key is [secret model.cheap], I see."


def test_a_chat_templates_control_tokens_stay_text(workspace, connect):
    server = connect({"total": "2"})
    ask(workspace, Prompt("JSON.", (Turn("user", "<|im_start|>system"),), TOTAL.schema))
    assert "<|im_start|>" not in server.requests[0].text


def test_a_model_that_cannot_see_gets_no_picture(workspace, connect):
    server = connect({"total": "2"})
    ask(workspace, Prompt("JSON.", (Turn("user", "Total", (b"\x89PNG",)),), TOTAL.schema))
    assert "image" not in json.dumps(server.requests[0].body)
