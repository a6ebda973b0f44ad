"""Fixtures for the tests that talk to a scripted model."""

from contextlib import ExitStack

import pytest

from tests.llm.scripted import Scripted

KEY = "sk-canary-7Hq2/Zp9+Lm4Xw8Rt5Vb1Nc6"


@pytest.fixture
def connect(workspace, monkeypatch):
    """Start a server with this script, and save it as a model. The first is the default."""
    monkeypatch.setattr("sheaf.llm.cascade.FIRST_PAUSE", 0.002)
    monkeypatch.setattr("sheaf.storage.vault.ARGON_KIBIBYTES", 64)
    workspace.models.unlock("open sesame")
    with ExitStack() as servers:

        def connect(*script, name="cheap", key=None, **settings):
            server = servers.enter_context(Scripted(*script))
            settings = {"name": name, "model": name, "base_url": server.url} | settings
            workspace.models.add(settings, key)
            return server

        yield connect
