"""A model server on loopback that does as it is told, in the three providers' protocols."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from sheaf.llm.prompt import count_tokens


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def text(self) -> str:
        """All that the model is told."""
        parts = ("system", "systemInstruction", "messages", "contents")
        return "\n".join(text for part in parts for text in _texts(self.body.get(part)))

    @property
    def schema(self) -> dict[str, Any]:
        """The properties that an OpenAI request asks for."""
        asked = self.body.get("response_format", {}).get("json_schema", {})
        return dict(asked.get("schema", {}).get("properties", {}))


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        for entry in data:
            yield from _texts(entry)
    elif isinstance(data, dict):
        for key in ("content", "text", "parts"):
            yield from _texts(data.get(key))


@dataclass
class Say:
    text: str = ""
    tool: tuple[str, dict[str, Any]] | None = None
    cut_off: bool = False
    input_tokens: int | None = None


@dataclass
class Raw:
    status: int
    body: Any = "It failed."
    headers: dict[str, str] = field(default_factory=dict)


HANG = object()


class Scripted:
    """Each entry answers one request, and the last answers all the rest.

    An entry is text, JSON, `Say`, `Raw`, `HANG`, or a function from the request to one of these.
    """

    def __init__(self, *script: Any) -> None:
        self.script = list(script)
        self.requests: list[Request] = []
        self.at_once = self.most_at_once = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(OSError):
                    respond(self)

            def log_message(self, *_: Any) -> None: ...

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, handler: BaseHTTPRequestHandler) -> None:
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        request = Request(handler.path, {k.lower(): v for k, v in handler.headers.items()}, body)
        with self._lock:
            self.requests.append(request)
            entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        entry = entry(request) if callable(entry) else entry
        with self._lock:
            self.at_once -= 1
        if entry is HANG:
            self._closing.wait()
            return
        raw = entry if isinstance(entry, Raw) else _in_protocol(request, entry)
        content = raw.body
        if raw.status >= 400 and isinstance(content, str):
            content = {"error": {"message": content, "code": raw.status}}
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        handler.send_response(raw.status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        for name, value in (usual | raw.headers).items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data)


def _in_protocol(request: Request, entry: Any) -> Raw:
    if not isinstance(entry, Say):
        entry = Say(entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False))
    protocol: Callable[[Say, int, int, bool], list[dict[str, Any]]] = _openai
    if "/messages" in request.path:
        protocol = _anthropic
    elif "ontent" in request.path:
        protocol = _gemini
    streams = bool(request.body.get("stream")) or "stream" in request.path
    taken = entry.input_tokens or count_tokens(request.text)
    events = protocol(entry, taken, count_tokens(entry.text), streams)
    if not streams:
        return Raw(200, events[0])
    lines = [
        (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n"
        for e in events
    ]
    return Raw(200, "".join(lines), {"Content-Type": "text/event-stream"})


def _pieces(text: str) -> list[str]:
    return [text[at : at + 5] for at in range(0, len(text), 5)]


def _openai(say: Say, taken: int, given: int, streams: bool) -> list[dict[str, Any]]:
    head = {"id": "1", "created": 1, "model": "scripted"}
    usage = {"prompt_tokens": taken, "completion_tokens": given, "total_tokens": taken + given}
    finish = "length" if say.cut_off else "tool_calls" if say.tool else "stop"
    last: dict[str, Any] = {"role": "assistant"}
    if say.tool:
        function = {"name": say.tool[0], "arguments": json.dumps(say.tool[1])}
        last["tool_calls"] = [{"index": 0, "id": "c1", "type": "function", "function": function}]
    if not streams:
        choice = {"index": 0, "message": last | {"content": say.text}, "finish_reason": finish}
        return [head | {"object": "chat.completion", "choices": [choice], "usage": usage}]
    head["object"] = "chat.completion.chunk"
    chunks = [
        head | {"choices": [{"index": 0, "delta": {"content": p}}]} for p in _pieces(say.text)
    ]
    end = {"index": 0, "delta": last, "finish_reason": finish}
    return [*chunks, head | {"choices": [end], "usage": usage}]


def _anthropic(say: Say, taken: int, given: int, streams: bool) -> list[dict[str, Any]]:
    usage = {"input_tokens": taken, "output_tokens": given}
    stop = "max_tokens" if say.cut_off else "tool_use" if say.tool else "end_turn"
    block: dict[str, Any] = {"type": "text", "text": "" if streams else say.text}
    deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(say.text)]
    if say.tool:
        block = {
            "type": "tool_use",
            "id": "c1",
            "name": say.tool[0],
            "input": {} if streams else say.tool[1],
        }
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(say.tool[1])}]
    message = {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "usage": usage,
    }
    if not streams:
        return [message | {"content": [block], "stop_reason": stop}]
    return [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _gemini(say: Say, taken: int, given: int, streams: bool) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [
        {"text": t} for t in (_pieces(say.text) if streams else [say.text])
    ]
    if say.tool:
        call = {"name": say.tool[0], "args": say.tool[1]}
        parts = [{"functionCall": call, "thoughtSignature": "c2lnbmVk"}]
    events: list[dict[str, Any]] = [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}}],
            "modelVersion": "scripted",
        }
        for part in parts
    ]
    events[-1]["candidates"][0]["finishReason"] = "MAX_TOKENS" if say.cut_off else "STOP"
    events[-1]["usageMetadata"] = {"promptTokenCount": taken, "candidatesTokenCount": given}
    return events
