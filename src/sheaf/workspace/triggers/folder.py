"""Which files in a watched folder are new or changed, and have finished arriving.

The folder is listed again and again: change notices get lost, and network drives send none.
"""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sheaf.documents.identify import is_clutter
from sheaf.errors import NotFoundError
from sheaf.library.walk import Found, readable, walk
from sheaf.nodes.services import Services
from sheaf.nodes.types.export import WRITTEN
from sheaf.workspace.triggers.store import Seen, TriggerStore

QUIET_SECONDS = 1.0  # A file must stay the same this long.
PATIENT_SECONDS = 20.0  # One that looks cut short is then taken too, and so gets its status.
FILES_A_RUN = 1000
TAIL_BYTES = 66_000  # A ZIP's last record may be followed by a comment of 64 KB.

_DOWNLOADING = (".filepart", ".opdownload", ".downloading", ".!ut", "~")
_ENDINGS = {
    b"%PDF-": b"%%EOF",
    b"PK\x03\x04": b"PK\x05\x06",
    b"\x89PNG": b"IEND",
    b"\xff\xd8\xff": b"\xff\xd9",
}
_PDF_TAIL_BYTES = 1024  # A linearised or amended PDF has earlier end marks too.


class Listed(NamedTuple):
    found: Found
    place: str
    stamp: str


class Arrived(NamedTuple):
    found: Found
    place: str
    seen: Seen


def place_of(path: str | Path) -> str:
    return hashlib.blake2b(os.fsencode(os.path.normcase(path)), digest_size=16).hexdigest()


def stamp_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def missing(folder: str) -> NotFoundError:
    return NotFoundError(
        "trigger.no_folder",
        f"There is no folder {readable(folder)}. Check the path, or connect its drive.",
        f"找不到文件夹 {readable(folder)}。请检查路径，或连接它所在的磁盘。",
    )


def listing(services: Services, folder: str) -> Iterator[Listed]:
    """The files that may be documents. Nothing that Sheaf writes is among them."""
    if not Path(folder).is_dir():
        raise missing(folder)
    store = TriggerStore(services.database)
    by_nodes = services.settings.get(WRITTEN)
    outputs = [trigger.spec.output for trigger in store.all() if trigger.spec.output]
    outputs += by_nodes if isinstance(by_nodes, list) else []
    ours, our_names = set(map(place_of, outputs)), {Path(path).name.lower() for path in outputs}
    former = store.exports()
    for found in walk([folder], leave_out=services.folder):
        name = found.path.name
        if name.startswith(".") or name.endswith(_DOWNLOADING) or is_clutter(found.file):
            continue
        with suppress(OSError):  # It has just gone.
            place, stamp = place_of(found.path), stamp_of(found.path)
            # A link can lead to an export, and resolving every file would be slow.
            is_ours = name.lower() in our_names and place_of(found.path.resolve()) in ours
            if not is_ours and former.get(place) != stamp:
                yield Listed(found, place, stamp)


class Arrivals:
    """Remembers, between looks, how long each file that is not yet taken has stayed the same."""

    def __init__(self, services: Services, trigger: int) -> None:
        self._services = services
        self._store = TriggerStore(services.database)
        self._trigger = trigger
        self._since: dict[tuple[str, str], float] = {}

    def look(self, folder: str) -> list[Arrived]:
        seen, earlier, self._since = self._store.seen(self._trigger), self._since, {}
        arrived: list[Arrived] = []
        touched: list[tuple[str, Seen]] = []
        for found, place, stamp in listing(self._services, folder):
            before = seen.get(place)
            if before and before.stamp == stamp and before.digest:
                continue
            now = time.monotonic()
            since = self._since[place, stamp] = earlier.get((place, stamp), now)
            if len(arrived) == FILES_A_RUN or now - since < QUIET_SECONDS:
                continue
            if now - since < PATIENT_SECONDS and not looks_whole(found.path):
                continue
            present = Seen(stamp, _digest(found.path))
            if before is None or before.digest != present.digest:
                arrived.append(Arrived(found, place, present))
            elif before != present:
                touched.append((place, present))
        if touched:
            self._store.see(self._trigger, touched)
        return arrived


def looks_whole(path: Path) -> bool:
    """Whether it can be opened and, if its format has an end mark, has reached it."""
    if not path.is_file():
        return True
    try:
        with path.open("rb") as file:
            head = file.read(16)
            file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            tail = file.read(TAIL_BYTES)
    except OSError:
        return False
    if head.startswith(b"%PDF-"):
        tail = tail[-_PDF_TAIL_BYTES:]
    ended = all(end in tail for start, end in _ENDINGS.items() if head.startswith(start))
    return ended and any(head)  # Some programs reserve the whole file as zeros first.


def _digest(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():  # Opening a pipe would wait for ever.
            with path.open("rb") as file:
                return hashlib.file_digest(file, "blake2b").hexdigest()[:32]
    return ""
