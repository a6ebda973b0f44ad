"""Sheaf turns folders of documents into tables, on your own computer."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# These libraries report home unless told not to before their first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"

if TYPE_CHECKING:
    from sheaf.errors import SheafError
    from sheaf.workspace.parsing import parse
    from sheaf.workspace.workspace import Workspace

__all__ = ["SheafError", "Workspace", "parse"]
__version__ = "0.1.0"

_HOMES = {
    "parse": "sheaf.workspace.parsing",
    "SheafError": "sheaf.errors",
    "Workspace": "sheaf.workspace.workspace",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `sheaf --help` and worker processes start quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sheaf' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
