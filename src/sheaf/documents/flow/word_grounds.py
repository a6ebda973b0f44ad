"""The colour behind a Word document's text, as RRGGBB. None is a ground that cannot be told."""

import re
from collections.abc import Iterable

from sheaf.documents.flow.word_styles import Properties, attribute, number
from sheaf.documents.package import Element, local

Ground = str | None

PAPER = "FFFFFF"
CONTRAST = 16  # Of 255, in the channel that differs most.
BANNER = 150 * 12_700  # In EMU. A floating picture with a longer side may be a ground.

_HEX = re.compile("[0-9A-F]{6}", re.IGNORECASE)
_WHITES = ("white", "window", "bg1", "lt1")
_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_VML_SHAPES = ("shape", "rect", "roundrect", "oval", "polyline")
_CLEAR = ""


def blends(colour: str, ground: Ground) -> bool:
    """Word itself makes text of the colour "auto" stand out."""
    if ground is None or not _HEX.fullmatch(colour):
        return False
    pairs = zip(bytes.fromhex(colour), bytes.fromhex(ground), strict=True)
    return max(abs(ink - paper) for ink, paper in pairs) < CONTRAST


def shaded(settings: Properties, beneath: Ground) -> Ground:
    if settings.get("highlight", "none") != "none":
        return PAPER if settings["highlight"] == "white" else None
    fill = settings.get("shd", "")
    return beneath if fill in ("", "auto") else _known(fill)


def of_page(parts: Iterable[Element]) -> Ground:
    """Paper, unless the page has a colour or something coloured may lie behind its text."""
    for part in parts:
        for element in part.iter("{*}background", "{*}anchor", "{*}pict"):
            if local(element) == "background":
                if len(element) or not blends(attribute(element, "color", PAPER), PAPER):
                    return None
            elif _is_behind(element) and _is_coloured(element):
                return None
    return PAPER


def under_boxes(parts: Iterable[Element], page: Ground) -> Ground:
    """What shows through a text box with no fill. It may float over any shape or shading."""
    for part in parts:
        shapes = part.iter("{*}anchor", "{*}pict", "{*}inline")
        if any(_is_coloured(each) for each in shapes if _may_be_ground(each)):
            return None
        if any(attribute(s, "fill") not in ("", "auto", PAPER) for s in part.iter("{*}shd")):
            return None
    return page


def of_box(content: Element, beneath: Ground) -> Ground:
    shape = next((a for a in content.iterancestors() if local(a) in ("wsp", *_VML_SHAPES)), None)
    fill = _CLEAR if shape is None else _fill(shape)
    return beneath if fill == _CLEAR else fill


def _known(colour: str) -> Ground:
    return PAPER if colour in _WHITES else colour if _HEX.fullmatch(colour) else None


def _fill(shape: Element) -> Ground:
    if local(shape) != "wsp":
        if shape.find("{*}imagedata") is not None:
            return None
        if shape.get("filled") in ("f", "false"):
            return _CLEAR
        fill = shape.find("{*}fill")
        if fill is not None and (fill.get("opacity") or fill.get("type")):
            return None
        return _known(shape.get("fillcolor", "white").partition(" ")[0].lstrip("#"))
    fill = next((each for each in shape.iterfind("{*}spPr/*") if local(each) in _FILLS), None)
    if fill is None:
        fill = shape.find("{*}style/{*}fillRef")
        if fill is None or fill.get("idx") == "0":
            return _CLEAR
    if local(fill) == "noFill":
        return _CLEAR
    plain = local(fill) in ("solidFill", "fillRef") and len(fill) == 1 and not len(fill[0])
    return _known(attribute(fill[0])) if plain else None


def _is_behind(holder: Element) -> bool:
    styles = (each.get("style", "") for each in holder)
    return holder.get("behindDoc") in ("1", "true") or any("z-index:-" in s for s in styles)


def _may_be_ground(holder: Element) -> bool:
    """Anything but a picture as small as a portrait or a logo."""
    extent = holder.find("{*}extent")
    if extent is None or holder.find(".//{*}wsp") is not None:
        return True
    return max(number(attribute(extent, side)) for side in ("cx", "cy")) > BANNER


def _is_coloured(holder: Element) -> bool:
    fills = [_fill(each) for each in holder.iter(*(f"{{*}}{n}" for n in ("wsp", *_VML_SHAPES)))]
    if not fills or holder.find(".//{*}pic") is not None:
        return True
    return any(fill is None or (fill != _CLEAR and not blends(fill, PAPER)) for fill in fills)
