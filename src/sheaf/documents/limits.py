"""How much Sheaf reads from one file. Each limit is well above real use, and checked early."""

from sheaf.errors import SheafError

MEGABYTE = 1 << 20

FILE_BYTES = 1024 * MEGABYTE
PAGES = 10_000
PAGE_SIDE = 14_400  # Points: five metres, the most that PDF allows.
PIXELS = 150_000_000  # Of one image. An A3 page at 600 dpi has 70 million.
TEXT_BYTES = 10 * MEGABYTE  # A text, CSV, HTML or XML file.
PART_BYTES = 200 * MEGABYTE  # One unpacked part of a Word, Excel or OFD file.
CELLS = 1_000_000
ARCHIVE_BYTES = 4096 * MEGABYTE  # Unpacked, nested archives included.
ARCHIVE_MEMBERS = 20_000
ARCHIVE_DEPTH = 5
CONVERSION_SECONDS = 120


def check(amount: int, limit: int, name: str, en: str, zh: str) -> None:
    """Refuse `amount` past `limit`. `en` and `zh` name what was counted."""
    if amount > limit:
        raise SheafError(
            "file.too_large",
            f"{name} has more than {limit:,} {en}, the most that Sheaf reads from one file. "
            "Split it or make it smaller.",
            f"{name} 超过了单个文件的上限（{limit:,} {zh}）。请拆分或缩小后重试。",
        )


def check_bytes(size: int, limit: int, name: str) -> None:
    check(-(-size // MEGABYTE), limit // MEGABYTE, name, "MB of content", "MB")


def check_pages(count: int, name: str) -> None:
    check(count, PAGES, name, "pages", "页")


def check_cells(count: int, name: str) -> None:
    check(count, CELLS, name, "cells", "个单元格")
