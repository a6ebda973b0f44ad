"""A real model on llama.cpp's server. It proves the protocol; it is too small to read well."""

import asyncio
import json

import httpx2
import pytest

from sheaf.errors import SheafError
from sheaf.fields.ground import same
from sheaf.llm.catalog import Catalog
from sheaf.llm.local import serve
from sheaf.llm.prompt import Prompt, Tool, Turn, object_of
from sheaf.records.value import Kind
from tests.support import missing

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def gguf_file():
    try:
        import xllamacpp  # noqa: F401

        from tests.llm.tiny_model import tiny_model

        return tiny_model()
    except (ImportError, OSError, httpx2.HTTPError) as error:
        missing(f"The test model cannot be made here: {error}")


@pytest.fixture
def models(workspace, gguf_file):
    settings = {
        "name": "tiny",
        "provider": "local",
        "model": str(gguf_file.parent),
        "context": 1024,
    }
    workspace.models.add(settings)
    return workspace.models


def chat(workspace, prompt):
    async def collect():
        return [piece async for piece in workspace.services.models.chat(prompt)]

    *pieces, call = asyncio.run(collect())
    return pieces, call.reply.turn


def test_it_keeps_to_a_schema_and_its_answer_is_on_the_page_or_flagged(workspace, models):
    connection = models.test()
    assert (connection.ok, connection.output) == (True, "schema")
    [file] = workspace.documents.put("a.txt", b"Wenlock Carriers\n\nThe crate weighs 226 kg.")
    template = {"fields": [{"name": "zz", "type": "number"}]}
    settings = {
        "agent": "parser",
        "template": template,
        "prompt": "zz is the weight.",
        "repairs": 0,
    }
    [envelope] = workspace.agents.run(settings, files=[file.id])
    reply = json.loads(models.call(envelope.context["calls"][0]).reply.turn.text)
    assert list(reply["zz"]) == ["quote", "value"]
    assert envelope.status != "done" or any(
        same(Kind.NUMBER, envelope.output["zz"], x) for x in ("226", None)
    )


def test_it_streams_and_calls_a_tool(workspace, models):
    tools = (
        Tool("get_weather", "Get the weather in a city.", object_of({"city": {"type": "string"}})),
    )
    turns = (Turn("user", "What is the weather in Paris? Use the get_weather function."),)
    _, turn = chat(workspace, Prompt("", turns, tools=tools))
    call = turn.calls[0]
    assert (call.name, json.loads(call.arguments)) == ("get_weather", {"city": "Paris"})
    turns += (turn, Turn("tool", "18 degrees and sunny", answers=call))
    pieces, turn = chat(workspace, Prompt("", turns))
    assert len(pieces) > 1
    assert "18" in "".join(pieces) == turn.text


def test_its_server_answers_nobody_else(models):
    server, _ = serve(Catalog.load().choose("tiny")[0])
    assert server.base_url.startswith("http://127.0.0.1:")
    asked = httpx2.post(f"{server.base_url}/chat/completions", json={}, trust_env=False)
    assert asked.status_code == 401


def test_a_file_that_is_no_model_is_named(workspace, gguf_file, tmp_path):
    with pytest.raises(SheafError, match=r"absent\.gguf"):
        workspace.models.add(
            {"name": "a", "provider": "local", "model": str(tmp_path / "absent.gguf")}
        )
    (tmp_path / "page.gguf").write_text("<html>")
    workspace.models.add({"name": "a", "provider": "local", "model": str(tmp_path / "page.gguf")})
    assert workspace.models.test().problem.code == "model.no_file"
