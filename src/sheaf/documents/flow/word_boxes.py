"""Where Word's text boxes lie, in DrawingML and in the older VML."""

import re
from dataclasses import dataclass

from sheaf.documents.flow.layout import MARGIN, WIDTH
from sheaf.documents.flow.word_styles import number
from sheaf.documents.package import Element, local

EMU = 12_700  # To a point.
USUAL_WIDTH = 300.0
NARROWEST = 60.0
FARTHEST = 2_000.0  # No real box is placed farther away.

_POINTS = {"pt": 1.0, "in": 72.0, "cm": 28.35, "mm": 2.835, "px": 0.75}


@dataclass(frozen=True)
class Place:
    x: float
    y: float
    width: float
    on_page: bool


def place_of(content: Element, margin: float) -> Place | None:
    """None for a box that flows with the text. `margin` is the page's left one."""
    ancestors = list(content.iterancestors())
    for index, holder in enumerate(ancestors):
        if local(holder) in ("anchor", "pict"):
            found = (_drawing if local(holder) == "anchor" else _vml)(
                ancestors[: index + 1], margin
            )
            x, y = (min(max(value, -FARTHEST), FARTHEST) for value in (found.x, found.y))
            return Place(x, y, min(max(found.width, NARROWEST), WIDTH), found.on_page)
        if local(holder) == "inline":
            break
    return None


def _pair(parent: Element | None, tag: str) -> tuple[float, float]:
    element = parent.find("{*}" + tag) if parent is not None else None
    get = element.get if element is not None else {"": ""}.get
    return number(get("x") or get("cx") or "") / EMU, number(get("y") or get("cy") or "") / EMU


def _drawing(ancestors: list[Element], margin: float) -> Place:
    anchor = ancestors[-1]
    x, y, width = 0.0, 0.0, _pair(anchor, "extent")[0]
    grouped = any(local(each) in ("wgp", "wpc") for each in ancestors)
    for shape in ancestors if grouped else ():
        if local(shape) == "wsp":
            frame = shape.find("{*}spPr/{*}xfrm")
            (x, y), width = _pair(frame, "off"), _pair(frame, "ext")[0]
        elif local(shape) in ("grpSp", "wgp"):
            frame = shape.find("{*}grpSpPr/{*}xfrm")
            outer, inner = _pair(frame, "ext"), _pair(frame, "chExt")
            across, down = (o / i if i else 1.0 for o, i in zip(outer, inner, strict=True))
            origin = _pair(frame, "off") if local(shape) == "grpSp" else (0.0, 0.0)
            x = origin[0] + (x - _pair(frame, "chOff")[0]) * across
            y = origin[1] + (y - _pair(frame, "chOff")[1]) * down
            width *= across
    base_x, base_y = (_base(anchor, side) for side in ("positionH", "positionV"))
    x += _offset(anchor, "positionH") + (0 if base_x in ("page", "leftMargin") else margin)
    spare = WIDTH - _pair(anchor, "extent")[0] - 2 * margin
    x += {"center": spare / 2, "right": spare}.get(
        anchor.findtext("{*}positionH/{*}align") or "", 0
    )
    y += _offset(anchor, "positionV") + (MARGIN if base_y == "margin" else 0)
    return Place(x, y, width, base_y in ("page", "margin", "topMargin"))


def _base(anchor: Element, side: str) -> str:
    position = anchor.find(".//{*}" + side)
    return position.get("relativeFrom", "") if position is not None else ""


def _offset(anchor: Element, side: str) -> float:
    return number(anchor.findtext(f".//{{*}}{side}/{{*}}posOffset") or "") / EMU


def _vml(ancestors: list[Element], margin: float) -> Place:
    x, y, width = 0.0, 0.0, USUAL_WIDTH
    style: dict[str, str] = {}
    for shape in ancestors:
        if "width" not in shape.get("style", "") or local(shape) == "textbox":
            continue
        style = dict(re.findall(r"([\w-]+):\s*([^;]+)", shape.get("style", "")))
        left = _length(style, "left") + _length(style, "margin-left")
        top = _length(style, "top") + _length(style, "margin-top")
        if local(shape) == "group":
            origin = [*map(number, shape.get("coordorigin", "").split(",")), 0.0]
            size = [*map(number, shape.get("coordsize", "").split(",")), 0.0]
            across = _length(style, "width") / (size[0] or 1000)
            down = _length(style, "height") / (size[1] or 1000)
            x, y = left + (x - origin[0]) * across, top + (y - origin[1]) * down
            width *= across
        else:
            x, y, width = left, top, _length(style, "width")
    x += 0 if style.get("mso-position-horizontal-relative") == "page" else margin
    return Place(x, y, width, style.get("mso-position-vertical-relative") in ("page", "margin"))


def _length(style: dict[str, str], name: str) -> float:
    text = style.get(name, "").strip()
    unit = _POINTS.get(text[-2:])
    return number(text[:-2]) * unit if unit else number(text)
