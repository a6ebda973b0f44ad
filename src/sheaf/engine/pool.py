"""Worker processes, each of which can crash or hang and cost only the call that it was making.

They are plain subprocesses: `multiprocessing` would import the user's script again in each.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from sheaf.engine.worker import receive, send
from sheaf.errors import SheafError

T = TypeVar("T")

CALL_SECONDS = 120.0  # A call reads a few pages; the slowest scans take a tenth of this.
QUEUE_POLL_SECONDS = 0.1
TICK_SECONDS = 0.1
IDLE_SECONDS = 60.0  # A worker that has loaded OCR holds most of a gigabyte.
WORKER_BYTES = 3 << 29  # What one worker may need, with room for everything else.
MOST_DEFAULT_JOBS = 8
ATTEMPTS = 2  # A worker may be killed through no fault of its file, as when memory is short.
# The pool is the parallelism, and threads within each worker would only fight for the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
SECRET_VARIABLES = ("SHEAF_API_KEY", "SHEAF_TOKEN", "SHEAF_PASSPHRASE")


def default_jobs() -> int:
    jobs = min(os.cpu_count() or 1, MOST_DEFAULT_JOBS)
    if sys.platform == "linux":
        jobs = min(jobs, len(os.sched_getaffinity(0)))
    if sys.platform != "win32":
        jobs = min(jobs, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // WORKER_BYTES)
    return max(jobs, 1)


@dataclass(eq=False)
class _Call:
    future: Future[Any]
    task: tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]
    seconds: float
    process: "subprocess.Popen[bytes] | None" = None
    stopped: bool = False

    def stop(self) -> None:
        self.stopped = True
        if (process := self.process) is not None:
            process.kill()


class Workers(Executor, ABC):
    """An executor that keeps each call's time limit itself, from when a worker takes the call."""

    jobs: int

    @abstractmethod
    async def compute(
        self, function: Callable[..., T], *args: Any, seconds: float | None = None
    ) -> T: ...


async def compute_on(
    executor: Executor, function: Callable[..., T], *args: Any, seconds: float | None
) -> T:
    """On any other executor, the limit counts from when it says that the call is running."""
    if isinstance(executor, Workers):
        return await executor.compute(function, *args, seconds=seconds)
    future = executor.submit(function, *args)
    reply, seconds = asyncio.wrap_future(future), seconds or CALL_SECONDS
    try:
        while not (future.running() or reply.done()):
            await asyncio.wait([reply], timeout=QUEUE_POLL_SECONDS)
        if not (await asyncio.wait([reply], timeout=seconds))[0]:
            raise _too_slow(seconds)
        return reply.result()
    finally:
        reply.cancel()


class Pool(Workers):
    """Starts a worker only when a call finds none idle. One thread tends each worker."""

    def __init__(self, jobs: int | None = None, seconds: float = CALL_SECONDS) -> None:
        self.jobs = jobs or default_jobs()
        self.seconds = seconds
        self.started = 0  # How many processes it has ever started.
        self._changed = threading.Condition()
        self._queue: deque[_Call] = deque()
        self._running: set[_Call] = set()
        self._threads: set[threading.Thread] = set()
        self._closed = False

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._enqueue(_Call(Future(), (fn, args, kwargs), self.seconds))

    async def compute(
        self, function: Callable[..., T], *args: Any, seconds: float | None = None
    ) -> T:
        """The time limit starts when a worker takes the call. Cancelling stops that worker."""
        call = _Call(Future(), (function, args, {}), seconds or self.seconds)
        try:
            result: T = await asyncio.wrap_future(self._enqueue(call))
        except asyncio.CancelledError:
            call.stop()
            raise
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._changed:
            self._closed = True
            if cancel_futures:
                for call in self._queue:
                    call.future.cancel()
                for call in self._running:
                    call.stop()
            self._changed.notify_all()
            threads = list(self._threads)
        if wait:
            for thread in threads:
                thread.join()

    def _enqueue(self, call: _Call) -> Future[Any]:
        with self._changed:
            if self._closed:
                raise RuntimeError("The pool has been shut down.")
            self._queue.append(call)
            if len(self._threads) < min(self.jobs, len(self._queue) + len(self._running)):
                thread = threading.Thread(target=self._tend, name="sheaf-worker", daemon=True)
                self._threads.add(thread)
                thread.start()
            self._changed.notify()
        return call.future

    def _take(self) -> _Call | None:
        with self._changed:
            while self._changed.wait_for(lambda: self._queue or self._closed, IDLE_SECONDS):
                if not self._queue:
                    break
                call = self._queue.popleft()
                if call.future.set_running_or_notify_cancel():
                    self._running.add(call)
                    return call
            self._threads.discard(threading.current_thread())
            return None

    def _tend(self) -> None:
        worker = _Worker(self)
        try:
            while (call := self._take()) is not None:
                try:
                    succeeded, result = worker.make(call)
                except Exception as error:
                    succeeded, result = False, error
                with self._changed:
                    self._running.discard(call)
                (call.future.set_result if succeeded else call.future.set_exception)(result)
                del call, result  # A whole document must not stay in memory while the worker idles.
        finally:
            worker.retired.set()
            worker.end()


class _Worker:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._process: subprocess.Popen[bytes] | None = None
        self._timed: tuple[_Call, float] | None = None  # The call in hand, and its deadline.
        self.retired = threading.Event()
        threading.Thread(target=self._keep_time, name="sheaf-timer", daemon=True).start()

    def _keep_time(self) -> None:
        """One thread for all its calls: a timer for each would cost more than a short call."""
        while not self.retired.wait(TICK_SECONDS):
            if (timed := self._timed) is not None and time.monotonic() > timed[1]:
                timed[0].stop()

    def make(self, call: _Call) -> tuple[bool, Any]:
        payload = pickle.dumps(call.task, pickle.HIGHEST_PROTOCOL)
        for _ in range(ATTEMPTS):
            if self._process is None:
                self._process = _start()
                self._pool.started += 1
            process = call.process = self._process
            assert process.stdin and process.stdout
            self._timed = (call, time.monotonic() + call.seconds)
            try:
                if not call.stopped:
                    send(process.stdin, payload)
                    reply: tuple[bool, Any] = pickle.loads(receive(process.stdout))
                    return reply
            except (EOFError, OSError):
                self.end()
            finally:
                self._timed = None
                call.process = None
            if call.stopped:
                raise _too_slow(call.seconds)
        raise SheafError(
            "worker.crashed",
            "Reading it crashed the reader, so it may be damaged or too large."
            " Open it, save a new copy and try that.",
            "读取时程序崩溃，文件可能已损坏或过大。请打开它，另存一份后重试。",
        )

    def end(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:  # Closes the pipes and reaps it.
                pass


def _start() -> "subprocess.Popen[bytes]":
    environment = {name: text for name, text in os.environ.items() if name not in SECRET_VARIABLES}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, map(str, sys.path)))
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "sheaf.engine.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=ONE_THREAD | environment,
        start_new_session=True,  # Ctrl-C is for the parent, which decides what to stop.
        creationflags=flags,
    )


def _too_slow(seconds: float) -> SheafError:
    return SheafError(
        "worker.timeout",
        f"Reading it was stopped after {seconds:g} seconds. It may be damaged or too large:"
        " save a new copy or split it, or raise the node's `timeout`.",
        f"读取超过 {seconds:g} 秒，已停止。文件可能已损坏或过大：请另存一份或拆分，"
        "或调高节点的 `timeout`。",
    )
