"""A ZIP of XML parts, as Word, Excel and OFD files are."""

import io
import posixpath
import zipfile
from urllib.parse import unquote

from lxml import etree

from sheaf.documents import limits

Element = etree._Element


def parse_xml(data: bytes) -> Element:
    """No entity is expanded and nothing is fetched."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    return etree.fromstring(data, parser)


def local(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def resolve(base: str, reference: str) -> str:
    """The part that `reference` names when it is written in the part `base`."""
    joined = posixpath.join(posixpath.dirname(base), unquote(reference.strip()).replace("\\", "/"))
    return posixpath.normpath(joined).lstrip("/")


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {
            resolve("", part.filename).lower(): part for part in self._archive.infolist()
        }
        unpacked = sum(part.file_size for part in self._parts.values())
        limits.check_bytes(unpacked, limits.FILE_BYTES, name)

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def names(self) -> list[str]:
        return list(self._parts)

    def read(self, part: str) -> bytes:
        found = self._parts[part.lower()]
        limits.check_bytes(found.file_size, limits.PART_BYTES, self._name)
        with self._archive.open(found) as stream:
            return stream.read(found.file_size)

    def xml(self, part: str) -> Element:
        return parse_xml(self.read(part))
