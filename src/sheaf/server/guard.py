"""Who may ask, and what the answer may do in a browser."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from sheaf.errors import Message
from sheaf.server.router import encode

# The hash is that of the empty string: the grid adds its rules to an empty <style> element.
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; font-src 'self';"
    " style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=';"
    " img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "content-security-policy": POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",  # No document may linger in a browser's cache.
}
FOREIGN = Message(
    "http.foreign",
    "Sheaf answers only its own window. Open the address that it printed when it started.",
    "Sheaf 只响应自己的窗口。请打开启动时显示的地址。",
)
NO_TOKEN = Message(
    "http.token",
    "The token is missing or wrong. Open the whole address that Sheaf printed when it started,"
    " or send the header `Authorization: Bearer TOKEN`.",
    "令牌缺失或不正确。请打开 Sheaf 启动时显示的完整地址，"
    "或在请求头中加入 `Authorization: Bearer 令牌`。",
)


def refusal(status: int, message: Message) -> Response:
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return Response(encode(message), status, headers, media_type="application/json")


class Guard:
    """The Host check stops DNS rebinding; the Origin check, other pages; the token, other users."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(event: Event) -> None:
            if event["type"] == "http.response.start":
                MutableHeaders(scope=event).update(HEADERS)
            await send(event)

        refused = self._refusal(scope) if scope["type"] != "lifespan" else None
        await (refused or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(403, FOREIGN)
        if scope["path"].startswith("/api"):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            right = secrets.compare_digest(token.strip().encode("latin-1"), self._token)
            if scheme.lower() != "bearer" or not right:
                return refusal(401, NO_TOKEN)
        return None
