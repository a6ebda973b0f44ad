"""A worker process: reads pickled calls from its parent and writes back their results."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import IO

LENGTH_BYTES = 8
PR_SET_PDEATHSIG = 1
# A page makes thousands of short-lived objects, which Python would otherwise scan every 700.
OBJECTS_A_COLLECTION = 30_000


def send(pipe: IO[bytes], payload: bytes) -> None:
    pipe.write(len(payload).to_bytes(LENGTH_BYTES))
    pipe.write(payload)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    header = pipe.read(LENGTH_BYTES)
    length = int.from_bytes(header)
    payload = pipe.read(length)
    if len(header) < LENGTH_BYTES or len(payload) < length:
        raise EOFError
    return payload


def main() -> None:
    gc.set_threshold(OBJECTS_A_COLLECTION)
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must reach neither the replies nor the user's progress bar.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    if sys.platform == "linux":  # Also ends a worker that is stuck holding the interpreter's lock.
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()
    while True:
        send(replies, _answer(waiting.get()))


def _listen(calls: IO[bytes], waiting: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends, and the worker goes with it."""
    try:
        while True:
            waiting.put(receive(calls))
    finally:
        os._exit(0)


def _answer(call: bytes) -> bytes:
    try:
        function, args, kwargs = pickle.loads(call)
        return pickle.dumps((True, function(*args, **kwargs)), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        try:
            reply = pickle.dumps((False, error))
            pickle.loads(reply)
        except Exception:
            return pickle.dumps((False, RuntimeError(f"{type(error).__name__}: {error}")))
        return reply


if __name__ == "__main__":
    main()
