"""Ask for what must not appear in a command line, where other programs and the history see it."""

import sys
from typing import TYPE_CHECKING

import typer

from sheaf.errors import Language

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace


def read_secret(en: str, zh: str, language: Language) -> str:
    """Typed unseen, or piped in."""
    if sys.stdin.isatty():
        return str(typer.prompt(zh if language == "zh" else en, hide_input=True, err=True))
    from sheaf.records.text import decode

    return decode(sys.stdin.buffer.read(), "stdin").strip()


def unlock(workspace: "Workspace") -> None:
    """Ask for the vault's passphrase, if it needs one and somebody is there to type it."""
    if sys.stdin.isatty() and workspace.models.needs_passphrase:
        label = "保险库口令" if workspace.settings.language == "zh" else "Vault passphrase"
        is_new = not workspace.services.vault.path.exists()
        typed = typer.prompt(label, hide_input=True, confirmation_prompt=is_new, err=True)
        workspace.models.unlock(typed)


def unlock_if_used(workspace: "Workspace") -> None:
    """As `unlock`, if any secret has been saved."""
    if sys.stdin.isatty() and workspace.services.vault.path.exists():
        unlock(workspace)
