"""FastAPI routes that take and return the workspace's own types, through msgspec."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, get_origin, get_type_hints

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel

from sheaf.errors import SheafError
from sheaf.workspace.workspace import Workspace

# A paste of a million cells fits; a request that could exhaust memory does not.
MOST_JSON_BYTES = 64 * 2**20
MOST_UPLOAD_BYTES = 2**30  # Each reader has its own limit, which may be lower.

# Users' files are sent as this, so that no browser treats one as a page.
BYTES = "application/octet-stream"


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Opened = Annotated[Workspace, Depends(_workspace)]


class TooLargeError(SheafError):
    """The request's body is past a limit."""


@dataclass(frozen=True)
class Operation:
    """The types of one route's JSON, for the OpenAPI document. None where it is not JSON."""

    path: str
    method: str
    body: Any
    reply: Any


class Router(APIRouter):
    """A route's `body` parameter is decoded, and its result encoded, by their annotations."""

    def __init__(self, area: str) -> None:
        super().__init__(prefix="/api", tags=[area])
        self.operations: list[Operation] = []

    def add_api_route(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints = get_type_hints(endpoint, include_extras=True)
        reply = hints["return"]
        if get_origin(reply) is None and inspect.isclass(reply) and issubclass(reply, Response):
            reply = None
        for method in options["methods"]:
            listed = self.prefix + path.replace(":path}", "}")
            self.operations.append(Operation(listed, method, hints.get("body"), reply))
        options["response_model"] = None
        super().add_api_route(path, _adapted(endpoint, hints.get("body")), **options)


def _adapted(endpoint: Callable[..., Any], body: Any) -> Callable[..., Any]:
    async def decoded(request: Request) -> Any:
        return decode(await read_body(request, MOST_JSON_BYTES) or b"{}", body)

    async def awaited(**arguments: Any) -> Response:
        return _response(await endpoint(**arguments))

    def called(**arguments: Any) -> Response:
        return _response(endpoint(**arguments))

    parameters = [
        parameter.replace(annotation=Annotated[Any, Depends(decoded)])
        if parameter.name == "body"
        else parameter
        for parameter in inspect.signature(endpoint).parameters.values()
    ]
    route: Any = awaited if inspect.iscoroutinefunction(endpoint) else called
    route.__name__, route.__doc__ = endpoint.__name__, endpoint.__doc__
    route.__signature__ = inspect.Signature(parameters)
    return route  # type: ignore[no-any-return]


async def read_body(request: Request, most: int) -> bytes:
    too_large = TooLargeError(
        "http.too_large",
        f"That is more than {most >> 20:,} MB. Send it in smaller parts.",
        f"内容超过 {most >> 20:,} MB，请分成几部分再试。",
    )
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    chunks, size = [], 0
    async for chunk in request.stream():
        chunks.append(chunk)
        size += len(chunk)
        if size > most:
            raise too_large
    return b"".join(chunks)


def decode(data: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(data, type=kind, dec_hook=_to_model)
    except (ValueError, RecursionError) as error:
        raise bad_request(str(error)) from None


def bad_request(detail: str) -> SheafError:
    return SheafError(
        "http.bad_request",
        f"The request is not valid: {detail}. Correct it and send it again.",
        f"请求无效：{detail}。请修改后重试。",
    )


def encode(data: object) -> bytes:
    return msgspec.json.encode(data, enc_hook=_from_model)


def _response(result: object) -> Response:
    if isinstance(result, Response):
        return result
    return Response(encode(result), media_type="application/json")


def _to_model(kind: type, data: Any) -> Any:
    if issubclass(kind, BaseModel):
        return kind.model_validate(data)
    raise NotImplementedError(kind)


def _from_model(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    raise NotImplementedError(type(value))
