"""An image file as pages: one for each frame of a TIFF, and otherwise one."""

import io
import math

from PIL import Image, ImageOps

from sheaf.documents import limits, problems
from sheaf.documents.reading import Extras, Picture, PictureReader, Reading

A4_AREA = 595 * 842
SCANNER_DPI = 100, 1200  # Cameras and screenshots state 72 or 96, which says nothing of the paper.
PAPER_AREAS = 0.05, 2.2  # From a till receipt to A3, as parts of A4.
ENOUGH_PIXELS = 9_000_000  # A4 at 300 dpi. A larger image is reduced as it is loaded.

_FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "AVIF"]

Image.MAX_IMAGE_PIXELS = None  # Ours is checked below, with a message that says what to do.


class ImageFile:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        formats = _FORMATS
        if data[4:8] == b"ftyp" and data[8:12] != b"avif":
            from pi_heif import register_heif_opener

            register_heif_opener()
            formats = ["HEIF"]
        with problems.blame_file(name):
            self._image = Image.open(io.BytesIO(data), formats=formats)
            self.count: int = getattr(self._image, "n_frames", 1) if self._is_tiff else 1

    @property
    def _is_tiff(self) -> bool:
        return self._image.format == "TIFF"

    def extras(self) -> Extras:
        return Extras()

    def read(self, number: int, read_picture: PictureReader) -> Reading:
        return read_picture(self.picture(number))

    def frame(self, number: int) -> Image.Image:
        """Turned as its camera says."""
        with problems.blame_file(self._name):
            self._image.seek(number - 1)
            pixels = math.prod(self._image.size)
            limits.check(pixels, limits.PIXELS, self._name, "pixels in a picture", "像素")
            return ImageOps.exif_transpose(self._image)

    def picture(self, number: int) -> Picture:
        with problems.blame_file(self._name):
            image = _on_paper(self.frame(number))
            across, down = (float(dpi) for dpi in self._image.info.get("dpi", (0, 0)))
        if self._is_tiff and across > 1.5 * down > 0:  # A fax has half as many rows.
            image = image.resize((image.width, round(image.height * across / min(down, across))))
        area = math.prod(image.size)
        scale = 72 / across if SCANNER_DPI[0] <= across <= SCANNER_DPI[1] else 0
        if not PAPER_AREAS[0] < area * scale**2 / A4_AREA < PAPER_AREAS[1]:
            scale = min(math.sqrt(A4_AREA / area), 1)
        width, height = round(image.width * scale, 2), round(image.height * scale, 2)
        if area > 1.5 * ENOUGH_PIXELS:
            image = image.reduce(round(math.sqrt(area / ENOUGH_PIXELS) + 0.3))
        return Picture(image, number, width, height)

    def draw(self, number: int, scale: float) -> Image.Image:
        return resized(self.picture(number), scale)

    def close(self) -> None:
        self._image.close()


def resized(picture: Picture, scale: float) -> Image.Image:
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return picture.image.resize(size, Image.Resampling.BICUBIC)


def _on_paper(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Sixteen bits a pixel.
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
