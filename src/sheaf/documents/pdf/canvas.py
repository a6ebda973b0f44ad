"""A one-page PDF made in memory, so that PDFium can draw and read pages of other formats.

No font is embedded: PDFium finds one on the machine, and the text reads the same without.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from PIL.Image import Image

Colour: TypeAlias = tuple[float, float, float]
BLACK: Colour = 0, 0, 0

_COURIER_WIDTH = 0.6
_LATIN = b"<</Type/Font/Subtype/Type1/BaseFont/%s/Encoding/WinAnsiEncoding>>"
_CHINESE = (
    b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UTF16-H/ToUnicode %d 0 R"
    b"/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/DW 1000"
    b"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 5>>/FontDescriptor<</Flags 6"
    b"/FontName/STSong-Light/Ascent 880/Descent -120/FontBBox[0 -120 1000 880]>>>>]>>"
)


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.4f}" for value in values)


class Canvas:
    """Coordinates run right and down from the top left corner."""

    def __init__(self, width: float, height: float) -> None:
        self._size = width, height
        self._content = [f"1 0 0 -1 0 {height:.4f} cm"]
        self._objects: list[bytes] = []
        self._images: list[int] = []
        self._high_bytes: set[int] = set()

    @contextmanager
    def transformed(self, *matrices: Sequence[float]) -> Iterator[None]:
        self._content += ["q", *(f"{_numbers(matrix)} cm" for matrix in matrices)]
        yield
        self._content.append("Q")

    def text(
        self,
        text: str,
        advances: Sequence[float],
        origin: tuple[float, float],
        size: float,
        *,
        bold: bool = False,
        colour: Colour = BLACK,
    ) -> None:
        """Each character is narrowed, if need be, to its advance."""
        x, y = origin
        characters = zip(text, advances, strict=True)
        for (latin, advance), run in groupby(characters, lambda c: (c[0] <= "\xff", c[1])):
            part = "".join(character for character, _ in run)
            natural = size * (_COURIER_WIDTH if latin else 1)
            narrowing = min(max(advance / natural, 0.3), 1)
            codes = part.encode("latin-1" if latin else "utf-16-be", "replace")
            self._high_bytes.update(b"" if latin else codes[::2])
            font = ("B" if bold else "L") if latin else "C"
            self._content.append(
                f"BT {_numbers(colour)} rg {_numbers(colour)} RG {size / 30:.3f} w "
                f"/{font} {size:.4f} Tf {2 * (bold and not latin)} Tr {100 * narrowing:.3f} Tz "
                f"{advance / narrowing - natural:.4f} Tc 1 0 0 -1 {x:.4f} {y:.4f} Tm "
                f"<{codes.hex()}> Tj ET"
            )
            x += advance * len(part)

    def path(
        self,
        steps: Iterable[tuple[str, Sequence[float]]],
        *,
        stroke: Colour | None = None,
        fill: Colour | None = None,
        width: float = 0.5,
    ) -> None:
        """`steps` are PDF's own: m, l, c and h, each with its numbers."""
        paint = ("B*" if stroke else "f*") if fill else ("S" if stroke else "n")
        self._content += [
            f"{_numbers(stroke or BLACK)} RG {_numbers(fill or BLACK)} rg {width:.4f} w",
            *(f"{_numbers(values)} {step}" for step, values in steps),
            paint,
        ]

    def image(self, image: "Image") -> None:
        """It fills the unit square."""
        extra = b""
        if image.has_transparency_data:
            alpha = zlib.compress(image.convert("RGBA").getchannel("A").tobytes(), 1)
            extra = b"/SMask %d 0 R" % self._picture(image.size, b"Gray", 8, b"Flate", alpha)
        pixels = zlib.compress(image.convert("RGB").tobytes(), 1)
        self._show(self._picture(image.size, b"RGB", 8, b"Flate", pixels, extra))

    def jbig2(self, segments: bytes, size: tuple[int, int]) -> None:
        self._show(self._picture(size, b"Gray", 1, b"JBIG2", segments))

    def _picture(
        self,
        size: tuple[int, int],
        space: bytes,
        bits: int,
        coding: bytes,
        data: bytes,
        extra: bytes = b"",
    ) -> int:
        described = b"/Subtype/Image/Width %d/Height %d/ColorSpace/Device%s" % (*size, space)
        return self._stream(
            data, described + b"/BitsPerComponent %d/Filter/%sDecode" % (bits, coding) + extra
        )

    def _show(self, image: int) -> None:
        self._images.append(image)
        self._content.append(f"q 1 0 0 -1 0 1 cm /I{image} Do Q")

    def _add(self, body: bytes) -> int:
        self._objects.append(body)
        return len(self._objects)

    def _stream(self, data: bytes, described: bytes = b"") -> int:
        return self._add(b"<<%s/Length %d>>stream\n%s\nendstream" % (described, len(data), data))

    def finish(self) -> bytes:
        ranges = [b"<%02x00><%02xff><%02x00>" % ((high,) * 3) for high in sorted(self._high_bytes)]
        to_unicode = self._stream(b"".join(b"1 beginbfrange %s endbfrange\n" % r for r in ranges))
        fonts = _LATIN % b"Courier", _LATIN % b"Courier-Bold", _CHINESE % to_unicode
        images = b"".join(b"/I%d %d 0 R" % (image, image) for image in self._images)
        resources = b"<</Font<</L %s/B %s/C %s>>/XObject<<%s>>>>" % (*fonts, images)
        content = self._stream("\n".join(self._content).encode())
        page = self._add(
            b"<</Type/Page/Parent %d 0 R/MediaBox[0 0 %.4f %.4f]/Contents %d 0 R/Resources %s>>"
            % (content + 2, *self._size, content, resources)
        )
        pages = self._add(b"<</Type/Pages/Kids[%d 0 R]/Count 1>>" % page)
        root = self._add(b"<</Type/Catalog/Pages %d 0 R>>" % pages)
        file, offsets = bytearray(b"%PDF-1.7\n"), b""
        for number, body in enumerate(self._objects, 1):
            offsets += b"%010d 00000 n \n" % len(file)
            file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
        table = b"xref\n0 %d\n0000000000 65535 f \n%s" % (root + 1, offsets)
        trailer = b"trailer<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n"
        return bytes(file + table + trailer % (root + 1, root, len(file)))
