import pytest

from tests.engine.flows import Service


@pytest.fixture(autouse=True)
def probe_package(tmp_path_factory, monkeypatch):
    """Installs the `probe` node type through its entry point."""
    site = tmp_path_factory.getbasetemp() / "site"
    package = site / "probes-1.0.dist-info"
    package.mkdir(parents=True, exist_ok=True)
    (package / "METADATA").write_text("Name: probes\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[sheaf.nodes]\nprobe = tests.engine.flows:Probe\n")
    monkeypatch.syspath_prepend(site)


@pytest.fixture
def service():
    with Service() as server:
        yield server
