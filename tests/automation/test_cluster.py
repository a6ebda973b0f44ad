import asyncio
import datetime
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from benchmarks.dask_processes import dask_cluster
from benchmarks.invoice_maker import make
from sheaf import SheafError, Workspace
from sheaf.engine.cluster import Cluster, checked_address
from sheaf.engine.pool import Pool, compute_on
from tests.automation.jobs import until


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr("sheaf.engine.cluster.CONNECT_SECONDS", 60)


def test_a_cluster_gives_the_local_rows_though_a_worker_and_then_the_scheduler_die(
    workspace, tmp_path
):
    make(tmp_path, 60)
    inbox = tmp_path / "inbox"
    with Workspace(tmp_path / "local") as local:
        expected = list(local.run("invoice", inbox).records())
    with dask_cluster(tmp_path / "dask") as dask:
        workers = [psutil.Process(dask.add_worker(threads=2).pid) for _ in range(2)]
        run = workspace.runs.start("invoice", inbox, cluster=dask.address)
        busy = until(lambda: run.summary.steps["ran"] and [w for w in workers if w.children()])
        busy[0].kill()
        assert run.state == "running"
        assert run.wait().complete
        assert list(run.records()) == expected
        assert workspace.runs.pool.started == 0

        run = workspace.runs.rerun(run.id, "parse", cluster=dask.address)
        dask.processes[0].kill()
        assert run.wait().reason.code == "cluster.lost"
    assert list(workspace.runs.resume().export(tmp_path / "out.csv").open(encoding="utf-8"))[60:]


def test_over_tls_calls_are_timed_a_password_stays_home_and_versions_must_match(
    tmp_path, monkeypatch
):
    import dask as settings

    pem, tls = str(certificate(tmp_path)), ("ca-file", "client.cert")
    for name in ("ca_file", "scheduler__cert", "worker__cert", "client__cert"):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name.upper()}", pem)
    with dask_cluster(tmp_path / "dask", "tls") as dask, Pool(1) as local:
        dask.add_worker(threads=2)
        with pytest.raises(SheafError, match="needs your certificates"):
            Cluster(dask.address, local, lambda: None)
        with settings.config.set({f"distributed.comm.tls.{name}": pem for name in tls}):
            with Cluster(dask.address, local, lambda: "hunter2") as cluster:
                assert asyncio.run(cluster.compute(os.getppid)) == dask.processes[1].pid
                with pytest.raises(SheafError, match="stopped after"):
                    asyncio.run(cluster.compute(time.sleep, 30, seconds=0.2))
                assert local.started == 0
                assert asyncio.run(cluster.compute(len, [("a.pdf", "hunter2")])) == 1
                assert local.started == 1
            monkeypatch.setattr("sheaf.__version__", "9.9")
            with pytest.raises(SheafError, match=r"this computer has Sheaf 9\.9"):
                Cluster(dask.address, local, lambda: None)


def certificate(folder):
    """Self-signed, with its key, so that one file serves every role."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=sheaf-test"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    path = folder / "cluster.pem"
    path.write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    return path


def test_an_address_is_judged_by_its_text():
    assert checked_address(" 127.0.0.1:8786") == "tcp://127.0.0.1:8786"
    assert checked_address("tls://cluster.example:8786/") == "tls://cluster.example:8786"
    for written, code in [
        ("cluster.example:8786", "cluster.needs_tls"),
        ("tcp://127.0.0.1.example:8786", "cluster.needs_tls"),
        ("http://127.0.0.1:8787", "cluster.bad_address"),
        ("127.0.0.1", "cluster.bad_address"),
        ("127.0.0.1:port", "cluster.bad_address"),
    ]:
        with pytest.raises(SheafError) as caught:
            checked_address(written)
        assert caught.value.code == code


def test_with_no_scheduler_no_run_is_stored(workspace, inbox, monkeypatch):
    monkeypatch.setattr("sheaf.engine.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf, pytest.raises(SheafError, match="No Dask scheduler answers"):
        deaf.bind(("127.0.0.1", 0))
        workspace.run("invoice", inbox, cluster=f"127.0.0.1:{deaf.getsockname()[1]}")
    assert workspace.runs.history() == []


def test_another_executors_queue_does_not_count_against_the_limit():
    async def calls(executor, *lengths):
        timed = (compute_on(executor, time.sleep, each, seconds=0.5) for each in lengths)
        return await asyncio.gather(*timed, return_exceptions=True)

    with ThreadPoolExecutor(1) as executor:
        slow, queued = asyncio.run(calls(executor, 1.2, 0))
    assert (slow.code, queued) == ("worker.timeout", None)
