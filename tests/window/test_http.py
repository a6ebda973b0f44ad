import io
import json
import signal
import socket
import subprocess
import sys
import zipfile

import httpx
import pytest

import sheaf
from sheaf.server import router
from sheaf.server.app import VIEW
from tests.support import sheaf_command

COPY = {"name": "copy", "nodes": [{"id": "write", "type": "write_table"}]}


def events(response):
    return (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))


def test_every_route_needs_the_token(client, server):
    paths = client.get("/api/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    assert ("get", "/api/tables") in routes
    for method, path in [*routes, ("get", "/api/openapi.json")]:
        refused = client.request(method, path, headers={"authorization": ""})
        assert (refused.status_code, refused.json()["code"]) == (401, "http.token"), path
    for wrong in (f"Bearer {server.token}x", f"Basic {server.token}", "Bearer é".encode()):
        assert client.get("/api/tables", headers={"authorization": wrong}).status_code == 401


def test_another_host_or_origin_is_refused_even_with_the_token(client, server):
    port = server.origin.rpartition(":")[2]
    for headers in (
        {"host": f"sheaf.example:{port}"},
        {"origin": "http://sheaf.example"},
        {"origin": "http://127.0.0.1"},
        {"origin": "null"},
    ):
        assert client.get("/api/tables", headers=headers).status_code == 403
        assert client.get("/", headers=headers).status_code == 403
    assert client.get("/api/tables", headers={"origin": server.origin}).json() == []
    assert client.get("/api/tables", headers={"host": f"localhost:{port}"}).json() == []


def test_an_uploaded_page_is_never_served_as_a_page(client):
    page = b"<html><script>alert(1)</script></html>"
    [file] = client.post("/api/files", params={"name": "../a.html"}, content=page).json()
    assert file["name"] == "a.html"
    original = client.get(f"/api/files/{file['id']}/original")
    assert original.content == page
    assert original.headers["content-type"] == "application/octet-stream"
    assert original.headers["x-content-type-options"] == "nosniff"
    policy = original.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_an_invitation_gives_the_token_once(server):
    address = server.invitation()
    assert server.token not in address
    first, second = (httpx.get(address, trust_env=False) for _ in range(2))
    assert first.headers["location"] == f"/#token={server.token}"
    assert second.status_code == 401


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/tables", b"{", 400),
        ("/api/tables", b'{"name": 3}', 400),
        ("/api/tables", b'{"name": "\xff"}', 400),
        ("/api/workflows", b'{"a":' * 100_000, 400),
        ("/api/runs", b'{"flow": "invoice", "file": [1]}', 400),
        ("/api/tables/x/page", b"", 400),
        (f"/api/tables/{2**70}/page", b"", 404),
        ("/api/tables/7/page", b"", 404),
        ("/api/nothing", b"", 405),
    ],
    ids=lambda each: str(each)[:24],
)
def test_a_bad_request_is_explained_in_both_languages(client, path, body, status):
    refused = client.post(path, content=body)
    assert refused.status_code == status
    assert refused.json().keys() == {"code", "en", "zh"}


def test_a_body_past_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(router, "MOST_JSON_BYTES", 100)
    assert client.post("/api/tables", json={"name": "x" * 200}).status_code == 413
    assert client.post("/api/tables", content=iter([b" " * 60] * 3)).status_code == 413


def test_an_archive_is_uploaded_as_its_members(client):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("发票/a.txt", "one")
        archive.writestr("b.txt", "two")
    files = client.post("/api/files", params={"name": "三月.zip"}, content=packed.getvalue()).json()
    assert {file["member"] for file in files} == {"发票/a.txt", "b.txt"}


def test_a_run_is_started_followed_and_exported(client):
    run = client.post("/api/runs", json={"flow": COPY, "records": [{"n": "007"}]}).json()["run"]
    with client.stream("GET", f"/api/runs/{run}/events") as stream:
        last = list(events(stream))[-1]
    assert (last["state"], last["items"]["done"]) == ("finished", 1)
    row = client.get(f"/api/runs/{run}/export", params={"format": "jsonl"}).json()
    assert row["fields"] == {"n": "007"}
    assert [(table["name"], table["rows"]) for table in client.get("/api/tables").json()] == [
        ("copy", 1)
    ]


def test_events_tell_of_changes_made_through_another_connection(client, workspace):
    with client.stream("GET", "/api/events") as stream, sheaf.Workspace(workspace.folder) as other:
        changes = events(stream)
        assert next(changes) == []
        other.tables.create("made elsewhere")
        assert "tables" in next(changes)


def test_a_secret_goes_in_and_never_comes_out(client):
    client.post("/api/vault/unlock", json={"passphrase": "a long passphrase"}).raise_for_status()
    settings = {"name": "m", "model": "m", "base_url": "http://127.0.0.1:9/v1"}
    added = client.post("/api/models", json={"settings": settings, "key": "sk-hush"})
    assert added.json()["name"] == "m"
    answers = [added, *map(client.get, ("/api/models", "/api/secrets", "/api/settings"))]
    assert not any("sk-hush" in each.text for each in answers)


def test_serve_uses_the_given_token_and_stops_when_asked(monkeypatch):
    monkeypatch.setenv("SHEAF_TOKEN", "my-token")
    command = [sys.executable, "-m", "sheaf", "serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            origin, _, token = process.stdout.readline().strip().partition("/#token=")
            assert origin.startswith("http://127.0.0.1:") and token == "my-token"
            headers = {"authorization": "Bearer my-token"}
            with httpx.Client(base_url=origin, headers=headers, trust_env=False) as client:
                assert client.get("/api/tables").json() == []
                with client.stream("GET", "/api/events"):
                    process.send_signal(signal.SIGTERM)
                    assert process.wait(15) == 0 or sys.platform == "win32"
        finally:
            process.kill()


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = sheaf_command("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 2
    assert "--port" in result.stderr


def test_the_views_types_name_every_route(client):
    types = (VIEW.parents[3] / "web/src/api/schema.d.ts").read_text(encoding="utf-8")
    paths = client.get("/api/openapi.json").json()["paths"]
    assert [path for path in paths if f'"{path}"' not in types] == [], "Run `npm run types`."
