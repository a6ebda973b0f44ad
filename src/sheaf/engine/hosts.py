"""Which hosts a workflow may reach."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from sheaf.errors import Message

_PORTS = {"http": 80, "https": 443}


def refusal(url: str, allowed: Iterable[str]) -> Message | None:
    """An allowed "host" stands for all its ports, and "host:port" for that one."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port or _PORTS[parts.scheme]
    except (ValueError, KeyError):
        host = None
    if not host or parts.scheme not in _PORTS or "@" in parts.netloc or "\\" in parts.netloc:
        return Message(
            "http.bad_url",
            "The address must begin with http:// or https:// and a host, with no user name.",
            "地址必须以 http:// 或 https:// 加主机名开头，且不能包含用户名。",
        )
    for entry in allowed:
        with suppress(ValueError):
            granted = urlsplit(entry if "//" in entry else f"//{entry}")
            if granted.hostname == host and granted.port in (None, port):
                return None
    name = f"[{host}]" if ":" in host else host
    return Message(
        "http.host_not_allowed",
        f"The host {name} is not allowed in this workspace, so nothing is sent to it. If you trust"
        f" it, add --allow-host {name}, or allow it for good with `sheaf host allow {name}`.",
        f"此工作区未允许访问主机 {name}，不会向它发送任何内容。如果信任它，"
        f"请加上 --allow-host {name}，或用 `sheaf host allow {name}` 长期允许。",
    )
