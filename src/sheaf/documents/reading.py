"""What the read stage gives, and what a format of fixed pages must offer to it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from msgspec import Struct

from sheaf.documents.model import Attachment, Code, Entry, RawPage
from sheaf.errors import Message

if TYPE_CHECKING:
    from PIL.Image import Image


class Extras(Struct, frozen=True, omit_defaults=True):
    """What a file or a page holds beside its text."""

    codes: tuple[Code, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    entries: tuple[Entry, ...] = ()
    warnings: tuple[Message, ...] = ()


class Reading(Struct, frozen=True, omit_defaults=True):
    page: RawPage
    extras: Extras = Extras()


class Picture(Struct, frozen=True):
    """A page that must be read from its pixels."""

    image: "Image"  # Grey or RGB.
    number: int
    width: float  # In points.
    height: float
    # The page's own text, where it has some: that part is not recognised again.
    known: RawPage | None = None


PictureReader: TypeAlias = Callable[[Picture], Reading]


class Paged(Protocol):
    """An open PDF, image file or OFD."""

    @property
    def count(self) -> int: ...

    def extras(self) -> Extras:
        """Those of the whole file."""

    def read(self, number: int, read_picture: PictureReader) -> Reading: ...

    def draw(self, number: int, scale: float) -> "Image":
        """The page as it is stored, at `scale` pixels a point."""

    def close(self) -> None: ...
