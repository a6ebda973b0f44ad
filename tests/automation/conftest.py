import time

import pytest

from tests.engine.flows import Service


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("sheaf.workspace.triggers.folder.QUIET_SECONDS", 0.05)
    monkeypatch.setattr("sheaf.workspace.triggers.tending.LOOK_SECONDS", 0.03)
    monkeypatch.setattr("sheaf.workspace.triggers.tending.RETRY_SECONDS", 0.03)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def service(workspace):
    workspace.settings.allowed_hosts = ["127.0.0.1"]
    with Service() as server:
        server.delay = 0
        server.answer = lambda request: time.sleep(server.delay) or (200, {}, {})
        yield server
