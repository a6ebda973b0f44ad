"""Word's inherited formatting and automatic numbering."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sheaf.documents.package import Element, local

Properties = dict[str, str]

_ROMAN = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
}
_COUNTING = ("chineseCounting", "japaneseCounting", "taiwaneseCounting", "ideographDigital")


def attribute(element: Element | None, name: str = "val", default: str = "") -> str:
    """By local name, since strict and transitional files use different namespaces."""
    if element is not None:
        for key, value in element.items():
            if key == name or key.endswith("}" + name):
                return value
    return default


def number(text: str, default: float = 0.0) -> float:
    return float(text) if re.fullmatch(r"-?\d{1,12}(\.\d+)?", text) else default


def is_on(properties: Properties, name: str) -> bool:
    """A switch that is named with no value is on."""
    return properties.get(name, "0") not in ("0", "false", "off")


def properties(element: Element | None) -> Properties:
    """The settings in a `pPr`, `rPr` or `tcPr`, by name."""
    found: Properties = {}
    for child in element if element is not None else ():
        name = local(child)
        if name == "numPr":
            found |= properties(child)
        elif name == "ind":
            found[name] = attribute(child, "left") or attribute(child, "start")
        elif name == "shd":
            pattern = attribute(child)  # Any but these mixes two colours.
            plain = attribute(child, "fill") if pattern in ("", "clear", "nil") else pattern
            found[name] = attribute(child, "color") if pattern == "solid" else plain
            found[name] = "000000" if (pattern, found[name]) == ("solid", "auto") else found[name]
        elif name == "tabs":
            found[name] = " ".join(attribute(t, "pos") for t in child if attribute(t) != "clear")
        else:
            found[name] = attribute(child)
    return found


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = root.findall("{*}style") if root is not None else []
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._resolved: dict[str, Properties] = {}
        defaults = root.find(".//{*}rPrDefault/{*}rPr") if root is not None else None
        self.defaults = properties(defaults)
        usual = (
            s for s in styles if attribute(s, "default") and attribute(s, "type") == "paragraph"
        )
        self.normal = attribute(next(usual, None), "styleId")

    def shades(self, style: str, heading: bool) -> bool:
        """Whether a table of this style may have shaded cells in its heading, or else below it."""
        element = self._styles.get(style)
        return element is not None and any(
            part.find(".//{*}shd") is not None
            for part in element
            if heading or attribute(part, "type") != "firstRow"
        )

    def __getitem__(self, style: str) -> Properties:
        if style not in self._resolved:
            self._resolved[style] = {}  # Ends a loop of styles based on each other.
            element = self._styles.get(style)
            if element is not None:
                self._resolved[style] = (
                    self[attribute(element.find("{*}basedOn"))]
                    | properties(element.find("{*}pPr"))
                    | properties(element.find("{*}rPr"))
                    | {"name": attribute(element.find("{*}name")).lower()}
                )
        return self._resolved[style]


@dataclass(frozen=True)
class _Level:
    start: int
    format: str
    pattern: str


def _levels(parent: Element) -> Iterator[tuple[int, _Level]]:
    for level in parent.iter("{*}lvl"):
        settings = properties(level)
        start = int(number(settings.get("start", ""), 1))
        described = _Level(start, settings.get("numFmt", "decimal"), settings.get("lvlText", ""))
        yield int(number(attribute(level, "ilvl"))), described


class Numbering:
    """Counts list paragraphs in the order they are met."""

    def __init__(self, root: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, _Level]]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if root is None:
            return
        abstract = {
            attribute(each, "abstractNumId"): dict(_levels(each))
            for each in root.iterfind("{*}abstractNum")
        }
        for each in root.iterfind("{*}num"):
            key, base = attribute(each, "numId"), attribute(each.find("{*}abstractNumId"))
            self._lists[key] = base, abstract.get(base, {}) | dict(_levels(each))
            self._restarts[key] = {
                int(number(attribute(start.getparent(), "ilvl"))): int(number(attribute(start)))
                for start in each.iter("{*}startOverride")
            }

    def next_label(self, key: str, depth: int) -> str:
        base, levels = self._lists.get(key, ("", {}))
        if depth not in levels:
            return ""
        if levels[depth].format == "bullet":
            return "•"
        counts = self._counts.setdefault(base, {})
        following = counts.get(depth, levels[depth].start - 1) + 1
        counts[depth] = self._restarts[key].pop(depth, following)
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]

        def spelled(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            level = levels.get(at, levels[depth])
            return _spell(counts.get(at, level.start), level.format)

        return re.sub(r"%(\d)", spelled, levels[depth].pattern)


def _spell(count: int, format: str) -> str:
    if format == "none":
        return ""
    if 0 < count <= len(_SERIES.get(format, "")):
        return _SERIES[format][count - 1]
    if not 0 < count < 4000:
        return str(count)
    if format.startswith((*_COUNTING, "chineseLegal")):
        from cn2an import an2cn

        return str(an2cn(count, "up" if "Legal" in format else "low"))
    if format.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    elif format.endswith("Roman"):
        text = ""
        for value, letters in _ROMAN:
            times, count = divmod(count, value)
            text += letters * times
    else:
        return f"{count:02}" if format == "decimalZero" else str(count)
    return text.upper() if format.startswith("upper") else text
