"""The tree of files, and each document's pages."""

import asyncio

from fastapi import Request, Response
from msgspec import Struct

from sheaf.documents.model import Page, PageKind
from sheaf.errors import Message
from sheaf.library.files import File
from sheaf.records.text import decode
from sheaf.records.value import Box, Evidence
from sheaf.server.router import BYTES, MOST_UPLOAD_BYTES, Opened, Router, read_body
from sheaf.workspace.documents import Tree

router = Router("documents")


class Name(Struct):
    name: str


class Move(Struct):
    old: str
    new: str


class Text(Struct):
    text: str


class Note(Struct):
    name: str
    text: str = ""
    file: int | None = None


class PageSize(Struct):
    number: int
    width: float
    height: float
    kind: PageKind


class Outline(Struct):
    pages: list[PageSize]
    warnings: tuple[Message, ...]


@router.get("/files")
def files(workspace: Opened, binned: bool = False) -> Tree:
    return workspace.documents.tree(binned=binned)


@router.post("/files")
async def upload(request: Request, workspace: Opened, name: str) -> list[File]:
    """The body is the file's bytes. `name` may hold folders; an archive gives its members."""
    data = await read_body(request, MOST_UPLOAD_BYTES)
    return await asyncio.to_thread(workspace.documents.put, name, data)


@router.post("/samples/{job}")
def add_samples(workspace: Opened, job: str) -> list[File]:
    return workspace.documents.samples(job)


@router.post("/files/bin")
def bin_files(workspace: Opened, body: list[int]) -> None:
    workspace.documents.bin(body)


@router.post("/files/restore")
def restore_files(workspace: Opened, body: list[int]) -> None:
    workspace.documents.restore(body)


@router.post("/files/delete")
def delete_files(workspace: Opened, body: list[int]) -> None:
    """For good, with everything that quotes them."""
    workspace.documents.delete(body)


@router.get("/files/{file}")
def one_file(workspace: Opened, file: int) -> File:
    return workspace.documents.files.get(file)


@router.patch("/files/{file}")
def rename_file(workspace: Opened, file: int, body: Name) -> None:
    """A name with other folders moves it."""
    workspace.documents.files.rename(file, body.name)


@router.post("/folders")
def make_folder(workspace: Opened, body: Name) -> None:
    workspace.documents.files.make_folder(body.name)


@router.patch("/folders")
def move_folder(workspace: Opened, body: Move) -> None:
    workspace.documents.files.rename_folder(body.old, body.new)


@router.delete("/folders")
def bin_folder(workspace: Opened, name: str) -> None:
    workspace.documents.files.bin_folder(name)


@router.get("/files/{file}/original")
def original(workspace: Opened, file: int) -> Response:
    return Response(workspace.documents.original(file), media_type=BYTES)


@router.get("/files/{file}/pages")
def outline(workspace: Opened, file: int) -> Outline:
    """Reads the document first, if it has not been read."""
    document = workspace.documents.document(file)
    sizes = [PageSize(page.number, page.width, page.height, page.kind) for page in document.pages]
    return Outline(sizes, document.warnings)


@router.get("/files/{file}/pages/{page}")
def one_page(workspace: Opened, file: int, page: int) -> Page:
    return workspace.documents.page(file, page)


@router.get("/files/{file}/pages/{page}/image")
def page_image(workspace: Opened, file: int, page: int, scale: float = 2.0) -> Response:
    return Response(workspace.documents.image(file, page, scale), media_type=BYTES)


@router.post("/files/{file}/pages/{page}/evidence")
def text_in_box(workspace: Opened, file: int, page: int, body: Box) -> Evidence | None:
    """A box with no size takes the word under it."""
    return workspace.documents.evidence(file, page, body)


@router.get("/files/{file}/pages/{page}/lines/{line}")
def text_in_line(
    workspace: Opened, file: int, page: int, line: int, start: int, end: int
) -> Evidence | None:
    found = workspace.documents.page(file, page)
    return found.evidence(line, start, end, "person") if 0 <= line < len(found.lines) else None


@router.put("/files/{file}/pages/{page}/lines/{line}")
def correct_line(workspace: Opened, file: int, page: int, line: int, body: Text) -> None:
    workspace.documents.correct_text(file, page, line, body.text)


@router.get("/files/{file}/find")
def find_in_document(workspace: Opened, file: int, text: str) -> list[Evidence]:
    return workspace.documents.find(file, text)


@router.get("/notes/{file}")
def read_note(workspace: Opened, file: int) -> str:
    return decode(workspace.documents.original(file), str(file))


@router.post("/notes")
def write_note(workspace: Opened, body: Note) -> File:
    return workspace.documents.write_note(body.name, body.text, body.file)
