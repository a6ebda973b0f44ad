"""An open OFD. Each page is redrawn as a PDF, so one reader and one renderer serve both."""

import posixpath
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from sheaf.documents import problems
from sheaf.documents.characters import plain
from sheaf.documents.model import Attachment, Entry
from sheaf.documents.ofd.drawing import MM, Painter, glyphs, numbers, text_box
from sheaf.documents.package import Element, Package, local, resolve
from sheaf.documents.pdf.canvas import Canvas
from sheaf.documents.pdf.file import PdfFile
from sheaf.documents.reading import Extras, PictureReader, Reading
from sheaf.records.value import around

if TYPE_CHECKING:
    from PIL.Image import Image

A4 = 0, 0, 210, 297


class OfdFile:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        with problems.blame_file(name):
            self._package = Package(data, name)
            self._index = self._package.xml("OFD.xml")
            roots = (resolve("", each.text or "") for each in self._index.iter("{*}DocRoot"))
            documents = [_Document(self._package, root) for root in roots]
            self._documents = documents
            self._pages = [(each, page) for each in documents for page in each.pages]
        if not self._pages:
            raise problems.damaged(name)

    @property
    def count(self) -> int:
        return len(self._pages)

    def extras(self) -> Extras:
        entries: list[Entry] = []
        attachments: list[Attachment] = []
        first = 1
        with problems.blame_file(self._name):
            for document in self._documents:
                entries += document.tags(first)
                attachments += document.attachments()
                first += len(document.pages)
        entries += [
            Entry(each.get("Name", ""), each.text.strip())
            for each in self._index.iter("{*}CustomData")
            if each.text
        ]
        return Extras(attachments=tuple(attachments), entries=tuple(entries))

    def read(self, number: int, read_picture: PictureReader) -> Reading:
        with closing(self._as_pdf(number)) as pdf:
            return pdf.read(number, read_picture)

    def draw(self, number: int, scale: float) -> "Image":
        with closing(self._as_pdf(number)) as pdf:
            return pdf.draw(number, scale)

    def _as_pdf(self, number: int) -> PdfFile:
        document, page = self._pages[number - 1]
        with problems.blame_file(self._name):
            return PdfFile(document.as_pdf(page), self._name, first_page=number)

    def close(self) -> None:
        """It holds nothing but memory."""


class _Document:
    def __init__(self, package: Package, path: str) -> None:
        self._package, self._path = package, path
        self._root = package.xml(path)
        self.pages = self._root.findall("{*}Pages/{*}Page")
        self._resources: dict[str, Element] = {}
        self._files: dict[str, str] = {}
        for listing in self._root.iter("{*}PublicRes", "{*}DocumentRes"):
            self._add_resources(resolve(path, listing.text or ""))

    def _add_resources(self, path: str) -> None:
        if path not in self._package:
            return
        root = self._package.xml(path)
        for each in root.iter("{*}DrawParam", "{*}CompositeGraphicUnit"):
            self._resources[each.get("ID", "?")] = each
        for each in root.iter("{*}MultiMedia"):
            file = posixpath.join(root.get("BaseLoc", ""), each.findtext("{*}MediaFile") or "")
            self._files[each.get("ID", "")] = resolve(path, file)

    def _media(self, key: str) -> bytes:
        path = self._files.get(key, "")
        return self._package.read(path) if path in self._package else b""

    def _listed(self, tag: str, usual: str) -> Iterator[tuple[Element, str]]:
        """Each item of a listing, with the part that it points to."""
        path = resolve(self._path, self._root.findtext("{*}" + tag) or usual)
        for item in self._package.xml(path) if path in self._package else ():
            part = resolve(path, item.findtext("{*}FileLoc") or "")
            if part in self._package:
                yield item, part

    def _content(self, page: Element) -> Element:
        path = resolve(self._path, page.get("BaseLoc", ""))
        content = self._package.xml(path)
        for listing in content.iterfind("{*}PageRes"):
            self._add_resources(resolve(path, listing.text or ""))
        return content

    def as_pdf(self, page: Element) -> bytes:
        content = self._content(page)
        used = {each.get("TemplateID") for each in content.iterfind("{*}Template")}
        layers = [
            self._content(t) for t in self._root.iter("{*}TemplatePage") if t.get("ID") in used
        ]
        stated = (each.findtext(".//{*}PhysicalBox") for each in (content, *layers, self._root))
        width, height = numbers(next(filter(None, stated), None), A4)[2:4]
        notes = [
            self._package.xml(part)
            for item, part in self._listed("Annotations", "Annots/Annotations.xml")
            if item.get("PageID") == page.get("ID")
        ]
        canvas = Canvas(width * MM, height * MM)
        with canvas.transformed((MM, 0, 0, MM, 0, 0)):
            painter = Painter(canvas, self._resources, self._media)
            for layer in *layers, content, *notes:
                painter.draw(layer)
        return canvas.finish()

    def attachments(self) -> Iterator[Attachment]:
        for _, part in self._listed("Attachments", "Attachs/Attachments.xml"):
            if part.lower().endswith((".xml", ".xbrl")):
                yield Attachment(posixpath.basename(part), self._package.read(part))

    def tags(self, first: int) -> Iterator[Entry]:
        """A tag names text objects. Its entry is called by its path, such as "Buyer/BuyerName"."""
        listed = list(self._listed("CustomTags", "Tags/CustomTags.xml"))
        texts = {
            (page.get("ID"), each.get("ID")): (number, each)
            for number, page in enumerate(self.pages if listed else (), first)
            for each in self._content(page).iter("{*}TextObject")
        }
        for _, part in listed:
            for tag in self._package.xml(part).iter("{*}*"):
                keys = (
                    (r.get("PageRef"), (r.text or "").strip()) for r in tag.iterfind("{*}ObjectRef")
                )
                found = [texts[key] for key in keys if key in texts]
                path = [local(each) for each in (tag, *tag.iterancestors())][-2::-1]
                if entry := _entry("/".join(path), found):
                    yield entry


def _entry(name: str, found: list[tuple[int, Element]]) -> Entry | None:
    value = "".join(glyph[0] for _, element in found for glyph in glyphs(element)).strip()
    boxes = [box for page, element in found if page == found[0][0] and (box := text_box(element))]
    if not boxes:
        return None
    return Entry(name, plain(value), found[0][0], around(boxes))
