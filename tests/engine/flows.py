"""Small workflows, and node types that tests can watch, registered as another package would."""

import asyncio
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from msgspec.structs import replace
from pydantic import Field

from sheaf.engine.node import Contract, Node, NodeConfig, Result
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value

ACTIONS = {}


class ProbeConfig(NodeConfig):
    action: str
    sets: tuple[str, ...] = ()
    mode: str = "each"
    reusable: bool = True
    needs: dict[str, str] = Field(default_factory=dict)


class Probe(Node):
    """Does whatever the test has put in ACTIONS."""

    Config = ProbeConfig

    def contract(self, upstream):
        return Contract(
            requires=tuple(Column(name, Kind(kind)) for name, kind in self.config.needs.items()),
            provides=Schema(tuple(map(Column, self.config.sets))),
            mode=self.config.mode,
            reusable=self.config.reusable,
        )

    async def run(self, record, step):
        result = ACTIONS[self.config.action](record, step)
        result = await result if asyncio.iscoroutine(result) else result
        return result if isinstance(result, Result) else Result()


def node(id, type, next=None, *, options=(), **config):
    return {"id": id, "type": type, "config": config, "next": next, **dict(options)}


def setter(id, next=None, **values):
    return node(id, "set", next, values=values)


def probe(id, action, next=None, **config):
    ACTIONS[id] = action
    return node(id, "probe", next, action=id, **config)


def flow(*nodes, **settings):
    return {"nodes": list(nodes), **settings}


def numbered(count):
    return [{"n": n} for n in range(count)]


def data(record):
    return {name: value.data for name, value in record.fields.items()}


def rows(run):
    return [data(record) for record in run.records()]


def statuses(run):
    return [record.status.value for record in run.records()]


def split_in(count):
    def split(record, step):
        source = record.source
        return Result(
            parts=tuple(
                replace(
                    record,
                    fields={"page": Value(page)},
                    source=source and replace(source, pages=(page, page)),
                )
                for page in range(1, count + 1)
            )
        )

    return split


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def behave(how):
    if how == "crash":
        os._exit(9)
    if how == "hang":
        time.sleep(600)
    if how == "raise":
        raise ValueError("no good")
    print("noise")
    return os.getpid()


class Service(ThreadingHTTPServer):
    """Records each request. `answer` gives the status, the JSON body and more headers."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests = []
        self.answer = lambda request: (200, {"path": request.path}, {})
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Clients are killed on purpose."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        status, body, headers = self.server.answer(self)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass
