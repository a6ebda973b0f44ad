"""The `http` node."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote

import msgspec
from pydantic import field_validator

from sheaf.engine.hosts import refusal
from sheaf.engine.names import as_value
from sheaf.engine.node import Contract, NodeConfig, Result, Step, setting
from sheaf.errors import Message, SheafError
from sheaf.expressions.template import Shape, TextTemplate
from sheaf.nodes.base import WorkspaceNode
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema

if TYPE_CHECKING:
    import httpx

    from sheaf.storage.vault import Secret

MOST_REDIRECTS = 5
LARGEST_REPLY = 16 << 20
QUOTED_CHARACTERS = 200

_SECRET = re.compile(r"\{\{\s*secrets?\.([\w.-]+)\s*\}\}")
_CREDENTIAL = re.compile(r"authorization|cookie|token|secret|passw|api.?key|signature", re.I)
_FIXED_HOST = re.compile(r"[^{}/?#]*//[^{}/?#]*(?=[/?#]|$)")
_JSON = msgspec.json.Encoder(decimal_format="number")


class HttpConfig(NodeConfig):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"] = setting(
        "方法", "The HTTP method.", "HTTP 方法。", "GET"
    )
    url: str = setting("地址", "The address. Its host must be allowed.", "地址，其主机须已获允许。")
    query: dict[str, str | int | float] = setting(
        "查询参数", "Added to the address.", "附加到地址的查询参数。", {}
    )
    headers: dict[str, str] = setting(
        "请求头", "{{ secret.NAME }} comes from the vault.", "{{ secret.名称 }} 取自保险库。", {}
    )
    body: Any = setting(
        "请求体",
        "Text, or JSON with {{ name }} in it. By default POST, PUT and PATCH send the fields.",
        "文本，或含 {{ 名称 }} 的 JSON。POST、PUT 和 PATCH 默认发送全部字段。",
        None,
    )
    into: str | None = setting(
        "结果字段", "The field that gets the reply.", "保存响应的字段。", None
    )
    seconds: float = setting("秒数上限", "How long to wait.", "等待时间。", 60, gt=0, le=3600)
    concurrency: int = setting("并发数", "Requests at once.", "同时发出的请求数。", 8, ge=1, le=256)

    @field_validator("method", mode="before")
    @classmethod
    def _upper(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method


class _Guarded:
    """A text template that may name secrets. Only its written text can: no value is searched."""

    def __init__(self, text: str) -> None:
        pieces = _SECRET.split(text)
        self.templates = [TextTemplate(piece) for piece in pieces[::2]]
        self.secrets = pieces[1::2]

    def render(self, names: Mapping[str, Any], secrets: "Mapping[str, Secret]") -> str:
        values = [*(secrets[name].value for name in self.secrets), ""]
        return "".join(t.render(names) + v for t, v in zip(self.templates, values, strict=True))


class Http(WorkspaceNode[HttpConfig]):
    """Call a web service on a host that you have allowed."""

    Config = HttpConfig
    rendered = ("url", "query", "headers", "body")
    label = Message("node.http", "HTTP request", "HTTP 请求")
    _client: "httpx.AsyncClient | None" = None

    def contract(self, upstream: Schema) -> Contract:
        config = self.config
        self._url, self._body = TextTemplate(config.url), Shape(config.body)
        self._query = {name: _Guarded(str(text)) for name, text in config.query.items()}
        self._headers = {name: _Guarded(text) for name, text in config.headers.items()}
        guarded = [*self._query.values(), *self._headers.values()]
        self._secrets = sorted({name for text in guarded for name in text.secrets})
        templates = [self._url, *(template for text in guarded for template in text.templates)]
        references = [*self._body.references, *(n for t in templates for n in t.references)]
        fixed = _FIXED_HOST.match(config.url)
        url = fixed[0] if fixed else None if self._url.references else config.url
        problems = [*self._secret_problems(url), *([_MISPLACED] if "secret" in references else [])]
        if url is not None and (bad := refusal(url, ())) and bad.code == "http.bad_url":
            problems, url = [*problems, bad], None
        written = config.model_dump()
        return Contract(
            provides=Schema((Column(config.into),) if config.into else ()),
            references=tuple(name for name in references if name != "secret"),
            reusable=False,
            problems=tuple(problems),
            warnings=(_IN_THE_OPEN,) if without_credentials(written) != written else (),
            urls=(url,) if url else (),
            concurrency=config.concurrency,
        )

    def _secret_problems(self, url: str | None) -> list[Message]:
        problems = []
        for name in self._secrets:
            from sheaf.storage.vault import check_destination

            if (host := self.services.vault.hosts().get(name)) is None:
                en = f"The secret {name} is missing. Save it with `sheaf secret set {name}`."
                zh = f"缺少密钥 {name}。请用 `sheaf secret set {name}` 保存。"
                problems.append(Message("secret.unknown", en, zh))
            elif url is not None:
                try:
                    check_destination(name, host, url)
                except SheafError as error:
                    problems.append(error.message)
        return problems

    async def run(self, record: Record, step: Step) -> Result:
        import httpx

        names = step.names(record)
        url = self._address(names)
        _check(url, step)
        secrets = {name: self.services.vault.reveal(name, url) for name in self._secrets}

        def scrubbed(data: Any) -> Any:
            for secret in secrets.values():
                data = secret.scrub(data)
            return data

        try:
            async with asyncio.timeout(self.config.seconds):
                request = self._request(url, record, names, secrets, step)
                response, text = await self._send(request, step)
        except SheafError as error:
            raise SheafError(error.code, *scrubbed([error.message.en, error.message.zh])) from None
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, ValueError) as error:
            cause = scrubbed(str(error) or f"no answer in {self.config.seconds:g} seconds")
            raise _failed("http.unreachable", url, cause) from None
        if not response.is_success:
            said = " ".join(scrubbed(text).split())[:QUOTED_CHARACTERS]
            raise _failed("http.status", url, f"HTTP {response.status_code} {said}".strip())
        reply: Any = text
        with suppress(msgspec.DecodeError, RecursionError):
            reply = msgspec.json.decode(text)
        fields = {self.config.into: as_value(scrubbed(reply))} if self.config.into else {}
        return Result(fields, trace={"url": url, "status": response.status_code})

    def _address(self, names: Mapping[str, Any]) -> str:
        """Values are escaped, but for one that begins the address, such as {{ base }}/rows."""
        first = self.config.url.lstrip().startswith("{{")

        def escape(text: str) -> str:
            nonlocal first
            is_base, first = first, False
            if text in (".", ".."):
                return text.replace(".", "%2E")
            return text if is_base else quote(text, safe=":")

        return self._url.render(names, escape).strip()

    def _request(
        self,
        url: str,
        record: Record,
        names: Mapping[str, Any],
        secrets: "Mapping[str, Secret]",
        step: Step,
    ) -> "httpx.Request":
        import httpx

        body = self._body.fill(names)
        if "body" not in self.config.model_fields_set and self.config.method.startswith("P"):
            body = {name: value.data for name, value in record.fields.items()}
        headers = httpx.Headers({"Accept-Encoding": "identity", "User-Agent": "sheaf"}, "utf-8")
        content = None
        if body is not None:
            is_text = isinstance(body, str)
            content = body.encode() if is_text else _JSON.encode(body)
            headers["Content-Type"] = "text/plain; charset=utf-8" if is_text else "application/json"
        for name, template in self._headers.items():
            headers[name] = re.sub(r"[\x00-\x1f]+", " ", template.render(names, secrets)).strip()
        address = httpx.URL(url)
        if query := {name: text.render(names, secrets) for name, text in self._query.items()}:
            address = address.copy_merge_params(query)
        headers.setdefault("Idempotency-Key", step.key)
        return httpx.Request(self.config.method, address, headers=headers, content=content)

    async def _send(self, request: "httpx.Request", step: Step) -> "tuple[httpx.Response, str]":
        import httpx

        if self._client is None:
            # A proxy named in the environment would be a host that the user did not allow.
            limits = httpx.Limits(max_connections=None)
            self._client = httpx.AsyncClient(trust_env=False, timeout=None, limits=limits)
        for _ in range(MOST_REDIRECTS + 1):
            _check(str(request.url), step)
            response = await self._client.send(request, stream=True)
            try:
                if response.next_request is None:
                    return response, await _text(response)
            finally:
                await response.aclose()
            request = response.next_request
            for name in self._secrets:
                self.services.vault.reveal(name, str(request.url))  # Refuses any other host.
        raise ValueError(f"more than {MOST_REDIRECTS} redirects")

    async def close(self) -> None:
        if self._client is not None:
            await self._client.aclose()


async def _text(response: "httpx.Response") -> str:
    received = bytearray()
    async for chunk in response.aiter_bytes():
        received += chunk
        if len(received) > LARGEST_REPLY:
            raise ValueError(f"the reply is larger than {LARGEST_REPLY >> 20} MB")
    return received.decode(response.encoding or "utf-8", errors="replace")


def _check(url: str, step: Step) -> None:
    if message := refusal(url, step.allowed_hosts):
        raise SheafError.of(message)


def _failed(code: str, url: str, cause: str) -> SheafError:
    place = url.partition("?")[0][:QUOTED_CHARACTERS]
    return SheafError(
        code,
        f"The request to {place} failed: {cause}. Check the service, then `sheaf resume`.",
        f"请求 {place} 失败（{cause}）。请检查该服务，然后用 `sheaf resume` 重试。",
    )


def without_credentials(config: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with a secret's name in place of any credential that was typed into them."""
    cleaned = dict(config)
    for place in ("headers", "query"):
        if isinstance(entries := config.get(place), dict):
            cleaned[place] = {
                name: f"{{{{ secret.{name} }}}}" if _is_credential(name, text) else text
                for name, text in entries.items()
            }
    if isinstance(url := config.get("url"), str) and "?" in url:
        base, _, query = url.partition("?")
        pairs = [pair.partition("=") for pair in query.split("&")]
        moved = {n: f"{{{{ secret.{n} }}}}" for n, _, text in pairs if _is_credential(n, text)}
        if moved:
            kept = "&".join("".join(pair) for pair in pairs if pair[0] not in moved)
            cleaned |= {
                "url": f"{base}?{kept}".rstrip("?"),
                "query": cleaned.get("query", {}) | moved,
            }
    return cleaned


def _is_credential(name: str, text: Any) -> bool:
    return bool(_CREDENTIAL.search(name)) and isinstance(text, str) and "{{" not in text


_MISPLACED = Message(
    "http.misplaced_secret",
    "A secret can go only in `headers` or `query`, written {{ secret.NAME }}. Move it there.",
    "密钥只能以 {{ secret.名称 }} 的形式用于 `headers` 或 `query`。请移到那里。",
)
_IN_THE_OPEN = Message(
    "http.open_credential",
    "It seems to hold a credential, which would be stored as it is."
    " Save it with `sheaf secret set NAME`, and write {{ secret.NAME }}.",
    "其中似乎含有凭据，会被原样保存。请用 `sheaf secret set 名称` 保存，并写成 {{ secret.名称 }}。",
)

NODE = Http
