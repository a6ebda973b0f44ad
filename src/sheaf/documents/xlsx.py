"""What an xlsx file holds that the reading library does not pass on, such as number formats."""

import re
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile, is_zipfile

from sheaf.documents.package import Element, parse_xml

_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]+)"([^>]*+)(?<!/)>(<f[^<]*+</f>(?:<v ?/>|<v></v>)?</c>)?'
)
_SCAN_BYTES = 4 << 20
_BUILT_IN_FORMATS: dict[str | None, str] = {"9": "0%", "10": "0.00%"}


class XlsxParts:
    """A workbook of another format has no parts."""

    def __init__(self, data: bytes) -> None:
        zipped = data[:2] == b"PK" and is_zipfile(BytesIO(data))
        self.archive = ZipFile(BytesIO(data)) if zipped else None

    def styles(self, wanted: str) -> dict[bytes, str]:
        """The number formats that match `wanted`, by the attribute that gives a cell one."""
        codes = _BUILT_IN_FORMATS | {
            style.get("numFmtId"): style.get("formatCode", "")
            for style in self.elements("xl/styles.xml", "numFmts/{*}numFmt")
        }
        return {
            b' s="%d"' % index: code
            for index, style in enumerate(self.elements("xl/styles.xml", "cellXfs/{*}xf"))
            if re.fullmatch(wanted, code := codes.get(style.get("numFmtId"), ""))
        }

    def cells(self, sheet: str) -> Iterator[list[tuple[bytes, ...]]]:
        """In batches: each cell's letters, row, attributes, and its formula if that is unsaved."""
        part = self._part(sheet)
        if self.archive is None or part not in self.archive.namelist():
            return
        with self.archive.open(part) as xml:
            rest = b""
            while chunk := xml.read(_SCAN_BYTES):
                whole, end, rest = (rest[-_SCAN_BYTES:] + chunk).rpartition(b"</c>")
                if cells := _CELL.findall(whole + end):
                    yield cells

    def elements(self, part: str, path: str) -> list[Element]:
        if self.archive is None or part not in self.archive.namelist():
            return []
        return parse_xml(self.archive.read(part)).findall(f".//{{*}}{path}")

    def _part(self, name: str) -> str:
        links = self.elements("xl/_rels/workbook.xml.rels", "Relationship")
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in self.elements("xl/workbook.xml", "sheet"):
            for attribute, link in sheet.items():
                if sheet.get("name") == name and attribute.endswith("}id"):
                    return "xl/" + targets.get(link, "").removeprefix("/xl/")
        return ""


def column_index(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1
