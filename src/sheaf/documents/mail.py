"""The parts of an e-mail."""

import html
import mimetypes
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart

from sheaf.records.text import decode

SMALL_PICTURE = 40_000  # Bytes. A smaller picture shown in the body is a logo or a signature.

_HEADERS = "From", "To", "Date", "Subject"


def parse_mail(data: bytes) -> EmailMessage:
    return message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)


def body_of(mail: EmailMessage) -> tuple[str, bytes]:
    """A suffix, and the main headers and the body in UTF-8."""
    lines = [f"{header}: {mail[header]}" for header in _HEADERS if mail[header]]
    body = mail.get_body(("html", "plain"))
    text = _text(body) if body else ""
    if body and body.get_content_subtype() == "html":
        heading = "".join(f"<div>{html.escape(line)}</div>" for line in lines)
        return ".html", (heading + text).encode("utf-8-sig", "replace")
    return ".txt", "\n".join([*lines, "", text]).encode("utf-8-sig", "replace")


def _text(part: MIMEPart) -> str:
    try:
        return _payload(part).decode(part.get_content_charset("utf-8"))
    except (LookupError, UnicodeDecodeError):  # Mail that says GB2312 is often GBK.
        return decode(_payload(part), "e-mail")


def _payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def attachments(part: MIMEPart) -> Iterator[tuple[str, bytes]]:
    kind, name = part.get_content_type(), part.get_filename()
    inner = part.get_payload() if part.is_multipart() else []
    children = [child for child in inner if isinstance(child, MIMEPart)]
    if kind == "message/rfc822" and children:
        yield name or "message.eml", children[0].as_bytes()
    elif children:
        for child in children:
            yield from attachments(child)
    elif name or not kind.startswith(("text/", "multipart/")):
        data = _payload(part)
        if not (part["Content-ID"] and kind.startswith("image/") and len(data) < SMALL_PICTURE):
            yield name or "attachment" + (mimetypes.guess_extension(kind) or ""), data
