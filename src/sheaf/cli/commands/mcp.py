"""`sheaf mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from sheaf.cli.session import WorkspaceOption, opened


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FOLDER]...",
            exists=True,
            file_okay=False,
            resolve_path=True,
            help="Folders whose files it may read, beside the workspace's own.",
        ),
    ] = None,
    folder: WorkspaceOption = None,
) -> None:
    """Offer parsing, extraction, search, tables and runs to other agents, by MCP on stdio."""
    import asyncio

    from sheaf.mcp.server import serve

    with opened(folder) as workspace:
        asyncio.run(serve(workspace, folders or []))
