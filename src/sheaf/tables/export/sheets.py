"""Write sheets to a file, in the format that its suffix names, whole or not at all."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TextIO

from sheaf.errors import Language, SheafError
from sheaf.storage.atomic import cannot_write, replacing
from sheaf.tables.export import text
from sheaf.tables.export.xlsx import write_xlsx
from sheaf.tables.sheet import Sheet

Format = Literal["xlsx", "csv", "md", "html", "jsonl"]

_SUFFIXES: dict[str, Format] = {
    ".xlsx": "xlsx",
    ".csv": "csv",
    ".md": "md",
    ".markdown": "md",
    ".html": "html",
    ".htm": "html",
    ".jsonl": "jsonl",
}


def format_of(path: Path) -> Format:
    """Call it before long work, so that a wrong name is refused at once."""
    is_folder = os.path.isdir(path)  # noqa: PTH112 (no error for an odd name)
    if is_folder or path.suffix.lower() not in _SUFFIXES:
        raise SheafError(
            "export.format",
            f"Cannot write {path}: name a file that ends in .xlsx, .csv, .md, .html or .jsonl.",
            f"无法写入 {path}：请指定以 .xlsx、.csv、.md、.html 或 .jsonl 结尾的文件名。",
        )
    return _SUFFIXES[path.suffix.lower()]


def write_sheets(
    sheets: Sequence[Sheet], path: Path, language: Language = "en", *, flatten: bool = False
) -> None:
    """CSV and JSONL hold only the first sheet. `flatten` writes HTML with no spans."""
    kind = format_of(path)
    if kind == "xlsx":
        with _replacing(path) as partial:
            write_xlsx(sheets, partial, language)
        return
    with text_file(path) as out:
        if kind == "html":
            text.write_html(sheets, out, language, flatten)
        elif kind == "md":
            text.write_markdown(sheets, out)
        elif sheets:
            (text.write_csv if kind == "csv" else text.write_jsonl)(sheets[0], out)


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    with (
        _replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as out,
    ):
        yield out


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Only Windows refuses to replace an open file. Elsewhere, an office program's lock says so."""
    locks = (f"~${path.name}", f".~lock.{path.name}#")
    try:
        if "\0" in str(path):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        if path.exists() and any(path.with_name(lock).exists() for lock in locks):
            raise PermissionError
    except OSError as error:
        raise cannot_write(path, error) from None
    with replacing(path) as partial:
        yield partial
