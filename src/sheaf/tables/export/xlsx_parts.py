"""The small, fixed parts of a workbook (ECMA-376): styles, notes, properties and their index."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_OFFICE = f"{_SCHEMAS}/officeDocument/2006"
_TYPE = "application/vnd.openxmlformats-officedocument"
NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_OFFICE}/relationships"'

MARK = "sheaf-export"  # In a workbook's keywords, it says that it is an export of rows.
LEGEND = "sheaf.columns."  # The prefix of the properties that name the field under each heading.
PROPERTY_LENGTH = 200  # Excel cuts a property at 255 characters.

# A style's number is its place in `_FORMATS`, plus FLAGGED if it is coloured.
MAX_DECIMALS = 15
_DECIMALS = ["0" + ("." + "0" * count if count else "") for count in range(MAX_DECIMALS + 1)]
_FORMATS = [
    "General",
    "@",
    "@",
    "@",
    "yyyy\\-mm\\-dd",
    *_DECIMALS,
    *("#,##" + d for d in _DECIMALS),
]
GENERAL, TEXT, WRAPPED, HEADING, DATE, NUMBER = range(6)
MONEY = NUMBER + len(_DECIMALS)
FLAGGED = len(_FORMATS)
_FIRST_CUSTOM_FORMAT = 164
_BUILT_IN_FORMATS = {"General": 0, "@": 49}

# XML cannot hold these characters, and Excel reads "_x0041_" as an escape.
_AWKWARD = re.compile(r'[&<>"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


class Written(NamedTuple):
    name: str
    filter_range: str | None
    has_notes: bool


def escape(text: str) -> str:
    return _AWKWARD.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"


def letters(col: int) -> str:
    return (letters(col // 26 - 1) if col >= 26 else "") + chr(ord("A") + col % 26)


def package(sheets: Sequence[Written], legend: object) -> Iterator[tuple[str, str]]:
    numbers = range(1, len(sheets) + 1)
    yield "[Content_Types].xml", _content_types(sheets)
    yield (
        "_rels/.rels",
        _relationships(
            (f"{_OFFICE}/relationships/officeDocument", "xl/workbook.xml"),
            (
                f"{_SCHEMAS}/package/2006/relationships/metadata/core-properties",
                "docProps/core.xml",
            ),
            (f"{_OFFICE}/relationships/custom-properties", "docProps/custom.xml"),
        ),
    )
    yield (
        "xl/_rels/workbook.xml.rels",
        _relationships(
            *((f"{_OFFICE}/relationships/worksheet", f"worksheets/sheet{n}.xml") for n in numbers),
            (f"{_OFFICE}/relationships/styles", "styles.xml"),
        ),
    )
    yield "xl/workbook.xml", _workbook(sheets)
    yield "xl/styles.xml", _styles()
    yield (
        "docProps/core.xml",
        f'<cp:coreProperties xmlns:cp="{_SCHEMAS}/package/2006/metadata/core-properties"'
        ' xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>Sheaf</dc:creator>'
        f"<cp:keywords>{MARK if legend else ''}</cp:keywords></cp:coreProperties>",
    )
    yield (
        "docProps/custom.xml",
        _properties(json.dumps(legend, separators=(",", ":")).replace(" ", "\\u0020")),
    )


def notes(number: int, texts: dict[tuple[int, int], str]) -> Iterator[tuple[str, str]]:
    """The parts that show a note when the pointer rests on a cell."""
    comments = "".join(
        f'<comment ref="{letters(col)}{row + 1}" authorId="0"><text>'
        f'<t xml:space="preserve">{escape(text)}</t></text></comment>'
        for (row, col), text in texts.items()
    )
    yield (
        f"xl/comments{number}.xml",
        f"<comments {NAMESPACES}><authors><author>Sheaf</author></authors>"
        f"<commentList>{comments}</commentList></comments>",
    )
    shapes = "".join(
        f'<v:shape id="_x0000_s{number * 1024 + index}" type="#_x0000_t202" fillcolor="#ffffe1"'
        ' style="position:absolute;width:240pt;height:80pt;visibility:hidden">'
        '<v:textbox/><x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>'
        f"<x:AutoFill>False</x:AutoFill><x:Row>{row}</x:Row><x:Column>{col}</x:Column>"
        "</x:ClientData></v:shape>"
        for index, (row, col) in enumerate(texts, 1)
    )
    yield (
        f"xl/drawings/vmlDrawing{number}.vml",
        '<xml xmlns:v="urn:schemas-microsoft-com:vml"'
        ' xmlns:o="urn:schemas-microsoft-com:office:office"'
        ' xmlns:x="urn:schemas-microsoft-com:office:excel">'
        f'<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{number}"/></o:shapelayout>'
        '<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202"'
        ' path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/>'
        f'<v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>{shapes}</xml>',
    )
    yield (
        f"xl/worksheets/_rels/sheet{number}.xml.rels",
        _relationships(
            (f"{_OFFICE}/relationships/vmlDrawing", f"../drawings/vmlDrawing{number}.vml"),
            (f"{_OFFICE}/relationships/comments", f"../comments{number}.xml"),
        ),
    )


def _relationships(*links: tuple[str, str]) -> str:
    body = "".join(
        f'<Relationship Id="rId{number}" Type="{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(links, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{body}</Relationships>'


def _content_types(sheets: Sequence[Written]) -> str:
    parts = {
        "xl/workbook": f"{_TYPE}.spreadsheetml.sheet.main",
        "xl/styles": f"{_TYPE}.spreadsheetml.styles",
        "docProps/core": "application/vnd.openxmlformats-package.core-properties",
        "docProps/custom": f"{_TYPE}.custom-properties",
    }
    for number, sheet in enumerate(sheets, 1):
        parts[f"xl/worksheets/sheet{number}"] = f"{_TYPE}.spreadsheetml.worksheet"
        if sheet.has_notes:
            parts[f"xl/comments{number}"] = f"{_TYPE}.spreadsheetml.comments"
    overrides = "".join(
        f'<Override PartName="/{name}.xml" ContentType="{kind}+xml"/>'
        for name, kind in parts.items()
    )
    return (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels"'
        ' ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Default Extension="vml" ContentType="{_TYPE}.vmlDrawing"/>{overrides}</Types>'
    )


def _workbook(sheets: Sequence[Written]) -> str:
    listed = filters = ""
    for index, sheet in enumerate(sheets):
        name = escape(sheet.name)
        listed += f'<sheet name="{name}" sheetId="{index + 1}" r:id="rId{index + 1}"/>'
        if sheet.filter_range:
            quoted = name.replace("'", "''")
            filters += (
                f'<definedName name="_xlnm._FilterDatabase" localSheetId="{index}" hidden="1">'
                f"'{quoted}'!{sheet.filter_range}</definedName>"
            )
    names = f"<definedNames>{filters}</definedNames>" if filters else ""
    return (
        f"<workbook {NAMESPACES}><bookViews><workbookView/></bookViews>"
        f"<sheets>{listed}</sheets>{names}</workbook>"
    )


def _properties(legend: str) -> str:
    body = "".join(
        f'<property fmtid="{{D5CDD505-2E9C-101B-9397-08002B2CF9AE}}" pid="{index + 2}"'
        f' name="{LEGEND}{index:05}"><vt:lpwstr>{escape(legend[start : start + PROPERTY_LENGTH])}'
        "</vt:lpwstr></property>"
        for index, start in enumerate(range(0, len(legend), PROPERTY_LENGTH))
    )
    return (
        f'<Properties xmlns="{_OFFICE}/custom-properties" xmlns:vt="{_OFFICE}/docPropsVTypes">'
        f"{body}</Properties>"
    )


def _alignment(style: int) -> str:
    if style >= NUMBER:
        return 'horizontal="right" indent="1"'
    sideways = "center" if style in (HEADING, DATE) else "general"
    return f'horizontal="{sideways}" wrapText="{int(style in (WRAPPED, HEADING))}"'


def _styles() -> str:
    custom = {
        code: _FIRST_CUSTOM_FORMAT + style
        for style, code in enumerate(_FORMATS)
        if code not in _BUILT_IN_FORMATS
    }
    ids = custom | _BUILT_IN_FORMATS
    formats = "".join(f'<numFmt numFmtId="{n}" formatCode="{code}"/>' for code, n in custom.items())
    cells = "".join(
        f'<xf numFmtId="{ids[code]}" fontId="{int(style == HEADING)}" borderId="0" xfId="0"'
        f' fillId="{3 if flagged else 2 if style == HEADING else 0}" applyNumberFormat="1"'
        ' applyFont="1" applyFill="1" applyAlignment="1">'
        f'<alignment vertical="center" {_alignment(style)}/></xf>'
        for flagged in (False, True)
        for style, code in enumerate(_FORMATS)
    )
    font = '<sz val="11"/><name val="Calibri"/><family val="2"/></font>'
    fills = "".join(
        f'<fill><patternFill patternType="solid"><fgColor rgb="{colour}"/></patternFill></fill>'
        for colour in ("FFE8ECF1", "FFFFE699")
    )
    return (
        f'<styleSheet {NAMESPACES}><numFmts count="{len(custom)}">{formats}</numFmts>'
        f'<fonts count="2"><font>{font}<font><b/>{font}</fonts>'
        '<fills count="4"><fill><patternFill patternType="none"/></fill>'
        f'<fill><patternFill patternType="gray125"/></fill>{fills}</fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'
        f'</cellStyleXfs><cellXfs count="{2 * FLAGGED}">{cells}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
        "</styleSheet>"
    )
