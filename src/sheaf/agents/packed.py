"""Climb the ladder in a worker process, at the least cost for the journey."""

import pickle
from datetime import date
from functools import lru_cache

import msgspec

from sheaf.documents.model import Document
from sheaf.engine.node import Step
from sheaf.fields.learning.layout import Snapshot
from sheaf.fields.template import Template
from sheaf.records.record import Record

Parts = list[tuple[tuple[int, int] | None, Record]]

_document = msgspec.msgpack.Decoder(Document).decode
_parts = msgspec.msgpack.Decoder(Parts).decode


class PackedLadder:
    """The template and layouts are packed once, and a worker unpacks them once."""

    def __init__(self, template: Template, layouts: Snapshot) -> None:
        self._packed = pickle.dumps((template, layouts))

    async def read(self, document: Document, step: Step) -> Parts:
        packed = msgspec.msgpack.encode(document)  # Several times faster than pickling its words.
        return _parts(await step.compute(_read, self._packed, packed, step.today))


@lru_cache(maxsize=8)
def _unpacked(packed: bytes) -> tuple[Template, Snapshot]:
    template, layouts = pickle.loads(packed)
    return template, layouts


def _read(packed: bytes, document: bytes, today: date) -> bytes:
    from sheaf.fields.split import read_parts

    return msgspec.msgpack.encode(read_parts(_document(document), *_unpacked(packed), today))
