"""The workspace's settings, and what the window remembers."""

from typing import Any, Literal

from msgspec import Struct

import sheaf
from sheaf.errors import Language
from sheaf.server.router import Opened, Router

router = Router("settings")

Theme = Literal["system", "light", "dark"]


class Settings(Struct):
    language: Language
    theme: Theme
    variables: dict[str, Any]
    allowed_hosts: list[str]
    folder: str
    version: str


class SettingsChange(Struct, forbid_unknown_fields=True):
    language: Language | None = None
    theme: Theme | None = None
    variables: dict[str, Any] | None = None
    allowed_hosts: list[str] | None = None


@router.get("/settings")
def settings(workspace: Opened) -> Settings:
    stored = workspace.settings
    theme: Any = stored.get("theme") or "system"
    return Settings(
        stored.language,
        theme,
        dict(stored.variables),
        list(stored.allowed_hosts),
        str(workspace.services.folder),
        sheaf.__version__,
    )


@router.patch("/settings")
def change_settings(workspace: Opened, body: SettingsChange) -> None:
    stored = workspace.settings
    if body.language is not None:
        stored.language = body.language
    if body.theme is not None:
        stored.set("theme", body.theme)
    if body.variables is not None:
        stored.variables = body.variables
    if body.allowed_hosts is not None:
        stored.allowed_hosts = body.allowed_hosts


@router.get("/layout")
def layout(workspace: Opened) -> Any:
    """The window's panes and tabs, as it last saved them."""
    return workspace.settings.get("layout")


@router.put("/layout")
def remember_layout(workspace: Opened, body: dict[str, Any]) -> None:
    workspace.settings.set("layout", body)
