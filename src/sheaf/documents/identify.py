"""The identify stage: what a file is, from its content. The name only settles plain text."""

import io
import re
import zipfile
from pathlib import PurePosixPath
from typing import Literal

from sheaf.documents import limits, problems

Format = Literal[
    "pdf", "image", "ofd", "docx", "xlsx", "xls", "ods", "doc", "rtf", "odt", "slides",
    "csv", "html", "markdown", "xml", "text", "eml", "zip",
]  # fmt: skip

_HEAD = 4096
_CLUTTER = re.compile(
    r"(~\$|\.~|\._).*|thumbs\.db|ehthumbs\.db|desktop\.ini|\.ds_store|\.directory|\.git\w+"
    r"|.*\.(crdownload|part|partial|download|tmp|swp|lnk|url|ini|log|exe|dll|msi|db|sqlite3?"
    r"|mp3|mp4|mov|avi|wav|m4a|ttf|otf|ico|css|js|py|pyc|json|jsonl|p7s|ics|vcf)"
)
_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0"
    rb"|....ftyp(hei[cxms]|hev[cx]|m[is]f1|avif)|\0\0\0\x0cjP  ",
    re.DOTALL,
)
_OTHER_ARCHIVE = re.compile(rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|\xfd7zXZ|BZh\d1AY")
_PROGRAM = re.compile(rb"MZ.\0|\x7fELF|\xcf\xfa\xed\xfe|SQLite format 3", re.DOTALL)
_HTML = re.compile(r"<(!doctype html|html|head|body|table|meta|div|p|h1)[\s>]", re.IGNORECASE)
_XML = re.compile(r"<\?xml\s|<[\w:.-]+(\s[^<>]*)?>\s*<")
_MAIL_HEADER = re.compile(r"^([\w-]+):", re.MULTILINE)
_MAIL_ONLY = {"mime-version", "message-id", "received", "content-type", "return-path"}
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19]")

_ZIP_PARTS: dict[str, Format] = {
    "ofd.xml": "ofd",
    "xl/workbook.xml": "xlsx",
    "xl/workbook.bin": "xlsx",
    "ppt/presentation.xml": "slides",
}
_OPEN_DOCUMENT: dict[bytes, Format] = {b"text": "odt", b"spre": "ods", b"pres": "slides"}
_STREAMS: dict[str, Format] = {
    "WordDocument": "doc",
    "PowerPoint Document": "slides",
    "Workbook": "xls",
    "Book": "xls",
}
_TEXT_SUFFIXES: dict[str, Format] = {
    ".csv": "csv", ".tsv": "csv", ".xls": "csv", ".md": "markdown", ".markdown": "markdown",
    ".html": "html", ".htm": "html", ".xml": "xml", ".eml": "eml",
}  # fmt: skip
_BINARY_SUFFIXES = {
    ".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".ofd", ".docx", ".xlsx",
    ".zip",
}  # fmt: skip


def is_clutter(name: str) -> bool:
    """Whether the name alone shows a system, lock, media or half-downloaded file."""
    path = PurePosixPath(name.replace("\\", "/").lower())
    return "__macosx" in path.parts or _CLUTTER.fullmatch(path.name) is not None


def identify(data: bytes, name: str) -> Format:
    head = data[:_HEAD]
    # A PDF that was saved as "invoice.tmp" is still a PDF, but half a download is not.
    whole_pdf = head.startswith(b"%PDF-") and b"%%EOF" in data[-_HEAD:]
    if (is_clutter(name) and not whole_pdf) or _PROGRAM.match(head):
        raise problems.not_a_document(name)
    if not data:
        raise problems.empty(name)
    limits.check_bytes(len(data), limits.FILE_BYTES, name)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zipped(data, name)
    if _IMAGE.match(head):
        return "image"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound(data, name)
    if _OTHER_ARCHIVE.match(head):
        raise problems.unsupported_archive(name)
    if b"%PDF-" in head[:1024] and (head.startswith(b"%PDF-") or b" obj" in head):
        return "pdf"
    if head.startswith(b"{\\rtf"):
        return "rtf"
    return _textual(head, name)


def _zipped(data: bytes, name: str) -> Format:
    with problems.blame_file(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {part.replace("\\", "/").lstrip("/").lower() for part in archive.namelist()}
    if any(re.fullmatch(r"word/document\d*\.xml", part) for part in parts):
        return "docx"
    if kind := re.search(rb"mimetypeapplication/vnd\.oasis\.opendocument\.(....)", data[:100]):
        return _OPEN_DOCUMENT.get(kind[1], "slides")
    return next((found for part, found in _ZIP_PARTS.items() if part in parts), "zip")


def _compound(data: bytes, name: str) -> Format:
    """Office's old container names its streams in UTF-16."""

    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise problems.locked(name)
    if has("__properties_version1.0"):  # An Outlook message.
        raise problems.unsupported(name)
    found = [kind for stream, kind in _STREAMS.items() if has(stream)]
    if not found:
        raise problems.damaged(name)
    # A workbook may embed a Word object, and the other way round.
    return "xls" if "xls" in found and name.lower().endswith((".xls", ".et")) else found[0]


def _textual(head: bytes, name: str) -> Format:
    suffix = PurePosixPath(name.lower()).suffix
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").decode("latin-1")
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or head[1:16:2] == bytes(8) != head[:16:2]
    if _CONTROL.search(head) and not wide and suffix not in (".txt", ".csv", ".md"):
        raise problems.damaged(name) if suffix in _BINARY_SUFFIXES else problems.unsupported(name)
    if suffix in _BINARY_SUFFIXES and not start.startswith("<?xml"):
        raise problems.misnamed(name)
    if start.startswith("<") and _TEXT_SUFFIXES.get(suffix) != "markdown":
        if _HTML.search(start) and not (suffix == ".xml" and "<html" not in start):
            return "html"
        if _XML.match(start):
            return "xml"
    headers = {key.lower() for key in _MAIL_HEADER.findall(re.split(r"\n\r?\n", start)[0])}
    if headers & _MAIL_ONLY and len(headers) > 2:
        return "eml"
    return _TEXT_SUFFIXES.get(suffix, "text")
