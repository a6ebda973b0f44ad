import asyncio
import os
import shutil
import sys

from mcp import Client, StdioServerParameters

from sheaf.mcp.server import make_server
from sheaf.workspace.documents import sample_folder


def test_the_real_client_parses_extracts_runs_searches_and_sums(tmp_path):
    for name in ("us-goods.pdf", "uk-services.pdf"):
        shutil.copy(sample_folder("invoice") / name, tmp_path)
    arguments = ["-m", "sheaf", "mcp", str(tmp_path)]
    started = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def use():
        async with Client(started) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            tools = (await client.list_tools()).tools
            assert [t.name for t in tools if not t.annotations.read_only_hint] == ["start_run"]
            text = (await call("read_document", file="us-goods.pdf"))["pages"][0]["text"]
            read = await call("extract", file="us-goods.pdf", template="invoice")
            number, total = read["fields"]["invoice_number"], read["fields"]["total_amount"]
            assert number in text
            assert read["evidence"]["total_amount"]["page"] == 1
            run = await call("start_run", workflow="invoice", paths=["."])
            status = await call("run_status", run_id=run["run_id"], wait_seconds=50)
            assert (status["state"], len(status["rows"])) == ("finished", 2)
            assert (await call("search", query=number))["passages"][0]["file"] == "us-goods.pdf"
            sums = await call("query_table", table=run["table"], sum=["total_amount"])
            assert {g["key"]["currency"]: g["sums"]["total_amount"] for g in sums["groups"]}[
                "USD"
            ] == total
            assert (await call("list_workspace"))["files_in_all"] == 2

    asyncio.run(use())


def test_nothing_outside_the_named_folders_is_reached(workspace, tmp_path):
    shared, private = tmp_path / "shared", tmp_path / "shared-not.txt"
    shared.mkdir()
    private.write_text('{"fields": [{"name": "unshared"}]}')
    (shared / "link.txt").symlink_to(private)
    (shared / "fine.txt").write_text("Fine.")
    nodes = [{"id": "a", "type": "export", "config": {"path": "{{ to }}"}}]
    params = {"to": {"type": "text", "default": "out.csv"}}
    workspace.workflows.save({"name": "out", "params": params, "nodes": nodes})
    elsewhere = {"to": str(tmp_path / "out.csv")}
    calls = [
        ("outside", "read_document", {"file": str(private)}),
        ("outside", "read_document", {"file": "../shared-not.txt"}),
        ("outside", "read_document", {"file": "link.txt"}),
        ("outside", "start_run", {"workflow": "invoice", "paths": ["."]}),
        ("nothing named", "extract", {"file": "fine.txt", "template": str(private)}),
        ("nothing named", "start_run", {"workflow": str(private), "paths": ["fine.txt"]}),
        (
            "only a person",
            "start_run",
            {"workflow": "out", "paths": ["fine.txt"], "params": elsewhere},
        ),
        ("no tool", "draft_workflow", {}),
    ]

    async def use():
        async with Client(make_server(workspace, [shared])) as client:
            for complaint, name, arguments in calls:
                result = await client.call_tool(name, arguments)
                assert result.is_error
                assert complaint in result.content[0].text

    asyncio.run(use())
    assert workspace.documents.tree().files == []
