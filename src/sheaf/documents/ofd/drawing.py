"""An OFD page's text, paths and pictures (GB/T 33190), drawn on a canvas."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise

from sheaf.documents.characters import ems
from sheaf.documents.package import Element, local
from sheaf.documents.pdf.canvas import BLACK, Canvas, Colour
from sheaf.errors import SheafError
from sheaf.records.value import Box

MM = 72 / 25.4
LINE_WIDTH = 0.353  # The standard's default, in millimetres.
DEEPEST = 8  # Of drawings that use drawings, and of settings based on settings.
MOST_OBJECTS = 200_000  # On one page.

_IDENTITY = 1.0, 0.0, 0.0, 1.0, 0.0, 0.0
_NUMBER = re.compile(r"-?(?:\d{1,9}\.?\d*|\.\d+)(?:[eE]-\d+)?")
_JBIG2 = b"\x97JB2\r\n\x1a\n"


def numbers(text: str | None, default: Sequence[float] = ()) -> list[float]:
    found = [float(each) for each in _NUMBER.findall(text or "")]
    return found if len(found) >= len(default) else list(default)


def _deltas(text: str, count: int) -> list[float]:
    """`g 3 1.5` is 1.5 three times. A short list repeats its last."""
    deltas: list[float] = []
    for times, value in re.findall(rf"(?:g\s+(\d+)\s+)?({_NUMBER.pattern})", text):
        deltas += [float(value)] * min(int(times or 1), count - len(deltas))
    return deltas + deltas[-1:] * (count - len(deltas))


def _size(element: Element) -> float:
    return max(numbers(element.get("Size"), [3.5])[0], 0.01)


def glyphs(element: Element) -> Iterator[tuple[str, float, float]]:
    """Each character of a text object, with its origin."""
    x = y = 0.0
    for code in element.iterfind("{*}TextCode"):
        text = re.sub(r"[\r\n\t]", "", code.text or "")
        x, y = numbers(code.get("X"), [x])[0], numbers(code.get("Y"), [y])[0]
        down = _deltas(code.get("DeltaY", ""), len(text))
        across = _deltas(code.get("DeltaX", ""), len(text))
        across = across or [0 if any(down) else ems(each) * _size(element) for each in text]
        for character, dx, dy in zip(text, across, down or [0.0] * len(text), strict=True):
            yield character, x, y
            x, y = x + dx, y + dy


def text_box(element: Element) -> Box | None:
    """In points."""
    size = _size(element)
    left, top = numbers(element.get("Boundary"), [0, 0])[:2]
    a, b, c, d, e, f = numbers(element.get("CTM"), _IDENTITY)[:6]
    corners = [
        (a * u + c * v + e + left, b * u + d * v + f + top)
        for character, x, y in glyphs(element)
        if not character.isspace()
        for u, v in ((x, y - 0.8 * size), (x + ems(character) * size, y + 0.2 * size))
    ]
    if not corners:
        return None
    xs, ys = zip(*corners, strict=True)
    return Box(*(round(side * MM, 1) for side in (min(xs), min(ys), max(xs), max(ys))))


class Painter:
    """`resources` are the document's, by ID, and `media` gives a picture's file."""

    def __init__(
        self, canvas: Canvas, resources: dict[str, Element], media: Callable[[str], bytes]
    ) -> None:
        self._canvas, self._resources, self._media = canvas, resources, media
        self._drawn = 0

    def draw(self, parent: Element, outer: Sequence[Element] = (), depth: int = 0) -> None:
        """`outer` are the drawing settings that `parent` inherits."""
        for element in parent:
            self._drawn += 1
            if self._drawn > MOST_OBJECTS:
                raise RecursionError("a drawing that uses itself")
            if element.get("Visible") == "false":
                continue
            settings = [*self._settings(element), *outer]
            left, top = numbers(element.get("Boundary"), [0, 0])[:2]
            matrix = numbers(element.get("CTM"), _IDENTITY)[:6]
            with self._canvas.transformed((1, 0, 0, 1, left, top), matrix):
                self._draw_one(element, settings, depth)

    def _draw_one(self, element: Element, settings: list[Element], depth: int) -> None:
        kind = local(element)
        if kind == "TextObject":
            self._text(element, [element, *settings])
        elif kind == "PathObject":
            self._path(element, [element, *settings])
        elif kind == "ImageObject":
            self._image(element)
        elif kind == "CompositeObject":
            unit = self._resources.get(element.get("ResourceID", ""))
            if unit is not None and depth < DEEPEST:
                self.draw(unit, settings, depth + 1)
        elif kind in ("Content", "Layer", "PageBlock", "Annot", "Appearance"):
            self.draw(element, settings, depth)

    def _settings(self, element: Element) -> Iterator[Element]:
        key = element.get("DrawParam", "")
        for _ in range(DEEPEST):
            if (found := self._resources.get(key)) is None:
                return
            yield found
            key = found.get("Relative", "")

    def _text(self, element: Element, settings: list[Element]) -> None:
        size, colour = _size(element), _colour(settings, "FillColor") or BLACK
        if numbers(element.get("Alpha"), [255])[0] == 0:
            colour = 1, 1, 1
        bold = numbers(element.get("Weight"), [400])[0] >= 600
        for y, run in groupby(glyphs(element), key=lambda glyph: glyph[2]):
            characters, xs, _ = zip(*run, strict=True)
            advances = [round(after - x, 3) for x, after in pairwise(xs)]
            last = ems(characters[-1]) * size
            advances.append(
                advances[-1] if advances and last <= advances[-1] < 1.3 * last else last
            )
            self._canvas.text(
                "".join(characters), advances, (xs[0], y), size, bold=bold, colour=colour
            )

    def _path(self, element: Element, settings: list[Element]) -> None:
        stroked, filled = element.get("Stroke") != "false", element.get("Fill") == "true"
        width = next(filter(None, (each.get("LineWidth") for each in settings)), None)
        self._canvas.path(
            _steps(element.findtext("{*}AbbreviatedData") or ""),
            stroke=(_colour(settings, "StrokeColor") or BLACK) if stroked else None,
            fill=_colour(settings, "FillColor") if filled else None,
            width=numbers(width, [LINE_WIDTH])[0],
        )

    def _image(self, element: Element) -> None:
        from sheaf.documents.scan.file import ImageFile

        data = self._media(element.get("ResourceID", ""))
        width, height = numbers(element.get("Boundary"), [0, 0, 1, 1])[2:4]
        with self._canvas.transformed(
            _IDENTITY if element.get("CTM") else (width, 0, 0, height, 0, 0)
        ):
            if data.startswith(_JBIG2):
                # A PDF holds the segments without the file's header. The first describes the page.
                segments = data[9 if data[8] & 2 else 13 :]
                self._canvas.jbig2(segments, struct.unpack(">II", segments[11:19]))
            else:
                with suppress(SheafError):  # The page's text can be read without it.
                    self._canvas.image(ImageFile(data, "").frame(1))


def _colour(settings: list[Element], name: str) -> Colour | None:
    for each in settings:
        found = each.find("{*}" + name)
        if found is not None:
            values = [min(max(value / 255, 0), 1) for value in numbers(found.get("Value"), [0])]
            if len(values) == 4:
                values = [(1 - ink) * (1 - values[3]) for ink in values[:3]]
            red, green, blue = (values * 3)[:3]
            return red, green, blue
    return None


def _steps(data: str) -> Iterator[tuple[str, Sequence[float]]]:
    for command, arguments in re.findall(r"([SMLQBAC])([^SMLQBAC]*)", data):
        values = numbers(arguments)
        if command == "C":
            yield "h", ()
        elif command == "B" and len(values) == 6:
            yield "c", values
        elif command == "Q" and len(values) == 4:
            yield "c", values[:2] + values
        elif len(values) >= 2:  # An arc is drawn as its chord.
            yield "m" if command in "SM" else "l", values[-2:]
