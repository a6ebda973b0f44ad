"""Field templates, and the layouts that they have learned."""

from typing import Any

from fastapi import Request
from msgspec import Struct

from sheaf.fields.learning.store import LayoutInfo
from sheaf.fields.template import Template
from sheaf.records.record import Record
from sheaf.records.text import decode as decode_text
from sheaf.server.router import MOST_JSON_BYTES, Opened, Router, decode, read_body
from sheaf.workspace.templates import TemplateInfo

router = Router("templates")


class Trial(Struct):
    template: dict[str, Any]
    file: int


@router.get("/templates")
def templates(workspace: Opened) -> list[TemplateInfo]:
    return workspace.templates.list()


@router.get("/templates/{name:path}")
def one_template(workspace: Opened, name: str) -> Template:
    return workspace.templates.get(name)


@router.post("/templates")
def save_template(workspace: Opened, body: dict[str, Any]) -> Template:
    return workspace.templates.save(body)


@router.delete("/templates/{name:path}")
def delete_template(workspace: Opened, name: str) -> None:
    workspace.templates.delete(name)


@router.post("/template-check")
def check_template(workspace: Opened, body: dict[str, Any]) -> Template:
    """The template in its usual form, or an error that names the field at fault."""
    return workspace.templates.get(body)


@router.post("/preview")
def preview(workspace: Opened, body: Trial) -> Record:
    """Read one file with no model, and write no row."""
    return workspace.templates.preview(body.template, body.file)


@router.post("/suggest")
def suggest_fields(workspace: Opened, body: list[int]) -> Template:
    return workspace.templates.suggest(body)


@router.get("/layouts")
def layouts(workspace: Opened, template: str | None = None) -> list[LayoutInfo]:
    return workspace.templates.layouts(template)


@router.delete("/layouts/{layout}")
def forget_layout(workspace: Opened, layout: int) -> None:
    workspace.templates.forget_layout(layout)


@router.post("/json")
async def read_json_file(request: Request, name: str) -> dict[str, Any]:
    """A template or workflow file as it was saved, in whatever encoding."""
    text = decode_text(await read_body(request, MOST_JSON_BYTES), name)
    data: dict[str, Any] = decode(text.encode(), dict[str, Any])
    return data
