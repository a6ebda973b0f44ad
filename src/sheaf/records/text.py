"""Bytes to text."""

from sheaf.errors import SheafError

# What Chinese and Western office programs write. Naming them keeps short files from being
# taken for an exotic code page.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp1252"),
)


def decode(data: bytes, name: str) -> str:
    from chardet import detect

    # Lines of plain ASCII say nothing, and many of them would drown a few Chinese names.
    found = detect(
        b"".join(line for line in data.splitlines(True) if not line.isascii() or b"\0" in line),
        include_encodings=ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeError:
        raise SheafError(
            "file.not_text",
            f"{name} is not text in a known encoding. Save it as UTF-8 and try again.",
            f"{name} 不是可识别编码的文本。请另存为 UTF-8 后重试。",
        ) from None
