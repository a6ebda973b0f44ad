"""What runs on a cluster's workers.

Each passes its calls to worker processes of its own. PDFium is not thread-safe and a Dask worker
has threads; and so a file that hangs or crashes the reader costs one call, as it does at home.
"""

import asyncio
import os
import pickle
import sys
import threading

from sheaf.engine.pool import Pool
from sheaf.errors import SheafError

_pools: list[Pool] = []
_starting = threading.Lock()


def version() -> str:
    number = sys.modules["sheaf"].__version__  # The top package offers the layers above this one.
    return f"Sheaf {number} on Python {sys.version_info.major}.{sys.version_info.minor}"


def mismatch(there: str, here: str) -> SheafError:
    from sheaf.engine.node import StopRun  # Pydantic, which Dask's own processes can do without.

    return StopRun(
        "cluster.version",
        f"The cluster has {there}, and this computer has {here}. Install the same versions on"
        " the scheduler and every worker.",
        f"集群的版本是 {there}，本机是 {here}。请在调度器和每个工作节点上安装相同的版本。",
    )


def make(task: bytes, seconds: float | None, expected: str) -> tuple[bool, object]:
    """An error is returned, as Dask would log one that was raised along with the document."""
    if version() != expected:  # A worker can join after the run has begun.
        return False, mismatch(version(), expected)
    with _starting:
        if not _pools:
            # Dask's nanny sets this, and OCR would then ask the system for each buffer anew.
            os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
            _pools.append(Pool())
    try:
        return True, asyncio.run(_pools[0].compute(_call, task, seconds=seconds))
    except Exception as error:
        return False, error


def _call(task: bytes) -> object:
    function, args = pickle.loads(task)
    return function(*args)
