"""A Dask cluster in the place of the local pool."""

import asyncio
import io
import logging
import pickle
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sheaf.engine import remote
from sheaf.engine.node import StopRun
from sheaf.engine.pool import Pool, Workers
from sheaf.errors import SheafError
from sheaf.storage.originals import Originals

T = TypeVar("T")

CONNECT_SECONDS = 10.0  # For the scheduler to answer, and again for a first worker to join.
CHECK_SECONDS = 2.0  # Between looks at the workers, while a call is out.
DESERTED_SECONDS = 60.0  # With no worker for this long, the run pauses.


class Cluster(Workers):
    """Documents travel with the calls, so workers need no shared disk.

    A call that holds the PDF password, or a place on this disk, is made in `local` instead.
    """

    def __init__(self, address: str, local: Pool, password: Callable[[], str | None]) -> None:
        self.address = checked_address(address)
        self._local = local
        self._password = password
        self._client = _connect(self.address)
        try:
            self.jobs = self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)
        self._checked = self._manned = time.monotonic()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """The cluster itself goes on, and drops this client's calls."""
        with suppress(Exception):
            self._client.close(timeout=CHECK_SECONDS)

    async def compute(
        self, function: Callable[..., T], *args: Any, seconds: float | None = None
    ) -> T:
        if (task := _packed((function, args), self._password())) is None:
            return await self._local.compute(function, *args, seconds=seconds)
        try:
            sent: Future[Any] = self._executor.submit(remote.make, task, seconds, remote.version())
        except Exception as error:
            raise self._lost(type(error).__name__) from None
        reply = asyncio.wrap_future(sent)
        try:
            while not (await asyncio.wait([reply], timeout=CHECK_SECONDS))[0]:
                await self._check_manned()
        finally:
            reply.cancel()
        if reply.cancelled() or reply.exception() is not None:
            raise self._lost("cancelled" if reply.cancelled() else type(reply.exception()).__name__)
        succeeded, answer = reply.result()
        if not succeeded:
            raise answer
        result: T = answer
        return result

    async def _check_manned(self) -> None:
        if self._client.status != "running":  # Dask drops every call when the connection breaks.
            raise self._lost("connection closed")
        if (now := time.monotonic()) - self._checked < CHECK_SECONDS:
            return
        if now - self._checked > DESERTED_SECONDS:  # Nobody was looking, as all went well.
            self._manned = now
        self._checked = now
        with suppress(Exception):
            if await asyncio.wait_for(asyncio.to_thread(self._client.nthreads), CONNECT_SECONDS):
                self._manned = now
        if now - self._manned > DESERTED_SECONDS:
            raise self._lost("no workers")

    def _check_workers(self) -> int:
        """How many calls they can make at once."""
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise SheafError(
                "cluster.no_workers",
                f"The cluster at {self.address} has no workers. Start one with `dask worker`.",
                f"集群 {self.address} 没有工作节点。请用 `dask worker` 启动。",
            ) from None
        threads: dict[str, int] = self._client.nthreads()
        for worker in threads:
            checked_address(worker)
        dasks, reported = self._client.get_versions(), remote.version()
        ours = _dask_version(dasks["client"])
        for theirs in map(_dask_version, (dasks["scheduler"], *dasks["workers"].values())):
            if theirs != ours:
                raise remote.mismatch(theirs, ours)
        try:
            versions = [*self._client.run(remote.version).values()]
            versions.append(self._client.run_on_scheduler(remote.version))
        except Exception as error:
            raise remote.mismatch(f"no usable Sheaf ({error})", reported) from None
        if other := next((version for version in versions if version != reported), None):
            raise remote.mismatch(other, reported)
        return max(sum(threads.values()), 1)

    def _lost(self, cause: str) -> StopRun:
        return StopRun(
            "cluster.lost",
            f"The cluster at {self.address} stopped answering ({cause}). Nothing is lost:"
            " `sheaf resume` continues the run, with or without --cluster.",
            f"集群 {self.address} 没有响应（{cause}）。数据没有丢失，"
            "可用 `sheaf resume` 继续（加不加 --cluster 均可）。",
        )


def checked_address(written: str) -> str:
    """Dask runs whatever it is sent, so beyond this computer each side must prove who it is."""
    address = written.strip() if "://" in written else f"tcp://{written.strip()}"
    try:
        parts = urlsplit(address)
        if parts.scheme not in ("tcp", "tls") or not parts.hostname or not parts.port:
            raise ValueError
        if parts.netloc != address.partition("://")[2].rstrip("/") or "@" in parts.netloc:
            raise ValueError
    except ValueError:
        raise SheafError(
            "cluster.bad_address",
            f"'{written}' is not a cluster's address. Write it like tcp://127.0.0.1:8786.",
            f"“{written}”不是集群地址。请写成 tcp://127.0.0.1:8786 这样的形式。",
        ) from None
    if parts.scheme == "tcp" and not _is_loopback(parts.hostname):
        raise SheafError(
            "cluster.needs_tls",
            f"{address} is not on this computer's loopback, so documents would travel"
            " unencrypted. Start the cluster with TLS, and give its tls:// address.",
            f"{address} 不是本机回环地址，文档会以明文传输。请启用 TLS 并使用 tls:// 地址。",
        )
    return f"{parts.scheme}://{parts.netloc}"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _dask_version(report: dict[str, Any]) -> str:
    return f"Dask {report.get('packages', {}).get('distributed')}"


def _connect(address: str) -> Any:
    try:
        import dask
        import distributed
    except ImportError:
        raise SheafError(
            "cluster.not_installed",
            "Clusters need an extra: pip install 'sheaf-workspace[cluster]'.",
            "使用集群需要安装附加组件：pip install 'sheaf-workspace[cluster]'。",
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Its faults become our messages.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"})
    dask_api: Any = distributed
    security = dask_api.Security()
    if address.startswith("tls://") and not (security.tls_ca_file and security.tls_client_cert):
        variables = "DASK_DISTRIBUTED__COMM__TLS__CA_FILE, …__CLIENT__CERT, …__CLIENT__KEY"
        raise SheafError(
            "cluster.no_certificate",
            f"A tls:// cluster needs your certificates. Name their files in {variables}.",
            f"连接 tls:// 集群需要证书。请在环境变量 {variables} 中指定证书文件。",
        )
    try:
        return dask_api.Client(
            address,
            timeout=CONNECT_SECONDS,
            security=security,
            set_as_default=False,
            direct_to_workers=False,
        )
    except Exception as error:
        cause = error.__cause__ or error
        raise SheafError(
            "cluster.unreachable",
            f"No Dask scheduler answers at {address} ({cause}). Start it, or check the address.",
            f"无法连接 {address} 的 Dask 调度器（{cause}）。请先启动它，或检查地址。",
        ) from None


class _Private(Exception):
    """The call holds something that must stay on this computer."""


def _packed(task: object, password: str | None) -> bytes | None:
    class Guarded(pickle.Pickler):
        def persistent_id(self, obj: object) -> None:
            if isinstance(obj, Originals) or (isinstance(obj, str) and obj == password):
                raise _Private

    packed = io.BytesIO()
    try:
        Guarded(packed, pickle.HIGHEST_PROTOCOL).dump(task)
    except _Private:
        return None
    return packed.getvalue()
