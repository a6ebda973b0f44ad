"""From the paths that a user gave to the files under them, in a fixed order."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sheaf.errors import NotFoundError
from sheaf.storage.places import expanded

_DIGITS = re.compile(r"([0-9]{1,30})")


class Found(NamedTuple):
    path: Path
    file: str  # Relative to the folder that was given.
    name: str  # Its place in the workspace's tree.


def walk(paths: Iterable[str | os.PathLike[str]], leave_out: Path) -> Iterator[Found]:
    """Raises at once for a missing path. Hidden folders and `leave_out` are not entered."""
    given = [Path(os.path.abspath(expanded(path))) for path in paths]  # noqa: PTH100
    for path in given:
        if not os.path.exists(path):  # noqa: PTH110 (no error for an odd name)
            raise NotFoundError(
                "file.missing",
                f"There is no file or folder {readable(str(path))}. Check the path.",
                f"找不到文件或文件夹 {readable(str(path))}。请检查路径。",
            )
    return _walk_all(given, leave_out)


def _walk_all(given: Sequence[Path], leave_out: Path) -> Iterator[Found]:
    entered = {leave_out.resolve()}
    seen: set[str] = set()
    bases = _bases(given)
    for top in given:
        base = bases[top.anchor]
        tree_base = top.parent if top.is_dir() else base
        for path in _files(top, entered) if top.is_dir() else [top]:
            if str(path) not in seen:
                seen.add(str(path))
                file = readable(path.relative_to(base).as_posix())
                yield Found(path, file, readable(path.relative_to(tree_base).as_posix()))


def _bases(given: Sequence[Path]) -> dict[str, Path]:
    """For each drive, the deepest folder that holds all that was given."""
    folders: dict[str, list[Path]] = {}
    for path in given:
        folders.setdefault(path.anchor, []).append(path if path.is_dir() else path.parent)
    return {drive: Path(os.path.commonpath(group)) for drive, group in folders.items()}


def _files(folder: Path, entered: set[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in entered:  # A link can lead back to a folder above it.
        return
    entered.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: natural(entry.name))
    except OSError:
        yield folder  # Reading it fails again, which gives it a status and a reason.
        return
    for entry in entries:
        if not entry.is_dir():
            yield folder / entry.name
        elif not entry.name.startswith("."):
            yield from _files(folder / entry.name, entered)


def natural(name: str) -> tuple[str, str]:
    """A sort key that puts scan2 before scan10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(30), name.casefold()), name


def readable(name: str) -> str:
    """A file name that can be stored and printed, even if the system could not decode it."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
