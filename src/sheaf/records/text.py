"""Bytes to text."""

from sheaf.errors import SheafError

# What Chinese and Western office programs write. Naming them keeps short files from being
# taken for an exotic code page.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp1252"]


def decode(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=ENCODINGS, threshold=0.5).best()
    if best is None:
        raise SheafError(
            "file.not_text",
            f"{name} is not text in a known encoding. Save it as UTF-8 and try again.",
            f"{name} 不是可识别编码的文本。请另存为 UTF-8 后重试。",
        )
    return str(best)
