"""One request to one server, in its own protocol. Importing this takes a second or two."""

import asyncio
import os
import re
import ssl
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
from msgspec.structs import replace
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from sheaf.llm.catalog import Mode, ModelSpec
from sheaf.llm.faults import Cause, ModelError, fault
from sheaf.llm.prompt import Prompt, Reply, ToolCall, Turn
from sheaf.storage.vault import LOOPBACK, REVEALING_CHARACTERS, Secret

os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"
# It warns a programmer of each setting that a model lacks, and then leaves the setting out.
warnings.filterwarnings("ignore", category=UserWarning, module=r"pydantic_ai\b")

ANSWER_TOOL = "answer"
CONNECT_SECONDS = 10.0
MAX_REPLY_TOKENS = 8192  # It stops a small model that repeats itself for ever.
# Given no key, the libraries would take one from the environment and send it to any host.
NO_KEY = "none"

_CAUSES: tuple[tuple[type[BaseException], Cause], ...] = (
    (TimeoutError, "timeout"),
    (httpx2.TimeoutException, "timeout"),
    (exceptions.ModelTimeoutError, "timeout"),
    (exceptions.ModelQuotaExceededError, "quota"),
    (exceptions.ModelRateLimitError, "busy"),
    (exceptions.ModelContextWindowExceededError, "too_long"),
    (exceptions.ModelAuthenticationError, "key"),
    (exceptions.ModelNotFoundError, "missing"),
    (exceptions.ModelFeatureUnsupportedError, "rejected"),
    (exceptions.ModelRequestRejectedError, "rejected"),
    (exceptions.ContentFilterError, "rejected"),
    (exceptions.ModelConnectionError, "unreachable"),
    (httpx2.TransportError, "unreachable"),
    (exceptions.ModelServerError, "server"),
    (exceptions.ModelUnavailableError, "server"),
    (exceptions.ModelEmptyResponseError, "server"),
)
_HEADERS = re.compile(
    r"host|accept(-encoding)?|content-(type|length)|user-agent|authorization"
    r"|x-(goog-)?api-key|anthropic-(version|beta)"
)
_STATUSES: dict[int, Cause] = {401: "key", 402: "quota", 403: "key", 404: "missing", 429: "busy"}
_PASSING: tuple[Cause, ...] = ("timeout", "busy", "unreachable", "server")


async def send(spec: ModelSpec, secret: Secret | None, prompt: Prompt, mode: Mode) -> Reply:
    async with _connected(spec, secret) as model, asyncio.timeout(spec.timeout):
        response = await model_request(model, _messages(prompt), **_options(spec, prompt, mode))
    reply = _reply(response, secret)
    if prompt.schema is not None and reply.turn.calls:
        return replace(reply, turn=Turn("assistant", reply.turn.calls[0].arguments))
    return reply


async def stream(
    spec: ModelSpec, secret: Secret | None, prompt: Prompt
) -> AsyncIterator[str | Reply]:
    """Text as it comes, then the whole reply. The time-out applies to each silence."""
    text, shown = "", 0
    options = _options(spec, prompt, "text")
    async with (
        _connected(spec, secret) as model,
        model_request_stream(model, _messages(prompt), **options) as events,
    ):
        async for event in events:
            text += _text_of(event)
            # The last few characters wait, as they may be the start of an echoed secret.
            safe = text if secret is None else secret.scrub(text)[:-REVEALING_CHARACTERS]
            if len(safe) > shown:
                yield safe[shown:]
                shown = len(safe)
        response = events.get()
    if secret is not None and (rest := secret.scrub(text)[shown:]):
        yield rest
    yield _reply(response, secret)


def _text_of(event: messages.ModelResponseStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""


async def _own_headers_only(request: httpx2.Request) -> None:
    """The libraries add accounts and tokens from the environment, and facts about this computer."""
    for name in [name for name in request.headers if not _HEADERS.fullmatch(name)]:
        del request.headers[name]


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


@asynccontextmanager
async def _connected(spec: ModelSpec, secret: Secret | None) -> AsyncIterator[Model]:
    """A client that lives, with the key, for one call. Any failure inside becomes a fault."""
    client = httpx2.AsyncClient(
        verify=_certificates(),
        event_hooks={"request": [_own_headers_only]},
        follow_redirects=False,  # The key and the document go to the named host only.
        trust_env=urlsplit(spec.base_url).hostname not in LOOPBACK,
        timeout=httpx2.Timeout(spec.timeout, connect=min(spec.timeout, CONNECT_SECONDS)),
    )
    try:
        async with client:
            yield _model(spec, NO_KEY if secret is None else secret.value, client)
    except Exception as error:  # A server can make a client library raise nearly anything.
        raise _fault(error, spec, secret) from None


def _model(spec: ModelSpec, key: str, client: httpx2.AsyncClient) -> Model:
    reach: dict[str, Any] = {"base_url": spec.base_url, "api_key": key, "http_client": client}
    if spec.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(spec.model, provider=AnthropicProvider(**reach))
    if spec.provider == "gemini":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(spec.model, provider=GoogleProvider(**reach))
    from sheaf.llm.compatible import compatible_model

    return compatible_model(spec, reach)


def _options(spec: ModelSpec, prompt: Prompt, mode: Mode) -> dict[str, Any]:
    settings = ModelSettings(max_tokens=min(MAX_REPLY_TOKENS, spec.context // 2))
    if spec.provider not in ("anthropic", "gemini"):  # Those refuse it, or advise against it.
        settings["temperature"] = 0
    if spec.provider != "gemini":  # Its library does not retry unasked. The cascade does that.
        settings["max_retries"] = 0
    parameters = ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=t.name, description=t.description, parameters_json_schema=t.parameters
            )
            for t in prompt.tools
        ]
    )
    if prompt.schema is not None and mode == "tool":
        tool = ToolDefinition(name=ANSWER_TOOL, parameters_json_schema=prompt.schema, kind="output")
        parameters = ModelRequestParameters(
            output_mode="tool", output_tools=[tool], allow_text_output=False
        )
    elif prompt.schema is not None and mode != "text":
        parameters = ModelRequestParameters(
            output_mode="native" if mode == "schema" else "prompted",
            output_object=OutputObjectDefinition(prompt.schema, name=ANSWER_TOOL),
            prompted_output_template=False,  # Our prompts describe the answer in fewer words.
        )
    return {"model_settings": settings, "model_request_parameters": parameters, "instrument": False}


def _messages(prompt: Prompt) -> list[messages.ModelMessage]:
    system = messages.ModelRequest([messages.SystemPromptPart(prompt.system)])
    history: list[messages.ModelMessage] = [system] if prompt.system else []
    for turn in prompt.turns:
        if turn.native:
            history += messages.ModelMessagesTypeAdapter.validate_json(turn.native)
        elif turn.role == "assistant":
            history.append(messages.ModelResponse(list(_said(turn))))
        elif history and isinstance(last := history[-1], messages.ModelRequest):
            last.parts = [*last.parts, _asked(turn)]
        else:
            history.append(messages.ModelRequest([_asked(turn)]))
    return history


def _said(turn: Turn) -> Iterator[messages.ModelResponsePart]:
    if turn.text or not turn.calls:
        yield messages.TextPart(turn.text or "…")  # Some servers refuse an empty turn.
    for call in turn.calls:
        yield messages.ToolCallPart(call.name, call.arguments, call.id)


def _asked(turn: Turn) -> messages.ModelRequestPart:
    if turn.answers is not None:
        return messages.ToolReturnPart(turn.answers.name, turn.text, turn.answers.id)
    images = [messages.BinaryContent(image, media_type=_media_type(image)) for image in turn.images]
    return messages.UserPromptPart([*images, turn.text] if images else turn.text)


def _media_type(image: bytes) -> str:
    return {b"\x89P": "image/png", b"RI": "image/webp"}.get(image[:2], "image/jpeg")


def _reply(response: messages.ModelResponse, secret: Secret | None) -> Reply:
    def clean(text: str) -> str:
        text = text.encode(errors="replace").decode()  # Half a surrogate pair cannot be stored.
        return text if secret is None else secret.scrub(text)

    calls = tuple(
        ToolCall(clean(part.tool_call_id), clean(part.tool_name), clean(part.args_as_json_str()))
        for part in response.tool_calls
    )
    native = messages.ModelMessagesTypeAdapter.dump_json([response]).decode() if calls else ""
    return Reply(
        Turn("assistant", clean(response.text or ""), calls=calls, native=clean(native)),
        response.usage.input_tokens,
        response.usage.output_tokens,
        cut_off=response.finish_reason == "length",
    )


def _fault(error: Exception, spec: ModelSpec, secret: Secret | None) -> ModelError:
    status = getattr(error, "status_code", None)
    cause = next((cause for kind, cause in _CAUSES if isinstance(error, kind)), None)
    if cause is None and isinstance(status, int) and status >= 400:
        cause = _STATUSES.get(status, "server" if status >= 500 else "rejected")
    detail = spec.base_url
    if status is not None:
        detail = f"HTTP {status} {_words(getattr(error, 'body', None))}"
    elif cause == "timeout":
        detail = f"{spec.timeout:g} s"
    elif cause in ("rejected", "server"):
        detail = str(error)
    if cause == "server" and re.search(r"response_format|json_schema|tool_choice|grammar", detail):
        cause = "rejected"  # Some servers answer 500 to a mode that they lack.
    wait = _pause(error) if cause in _PASSING else None
    detail = detail if secret is None else secret.scrub(detail)
    return fault(cause or "protocol", spec.name, detail, wait)


def _pause(error: Exception) -> float:
    asked = (getattr(error, "headers", None) or {}).get("retry-after", "")
    if re.fullmatch(r"\d+\.\d+", asked):  # The library reads only whole seconds, and dates.
        return float(asked)
    return float(getattr(error, "retry_after", None) or 0)


def _words(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")
