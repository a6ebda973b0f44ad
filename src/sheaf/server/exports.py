"""Sends a file that the workspace writes."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import Response

from sheaf.server.router import BYTES

Format = Literal["xlsx", "csv", "md", "html", "jsonl"]


def exported(write: Callable[[Path], object], suffix: str) -> Response:
    with TemporaryDirectory(prefix="sheaf-") as folder:
        path = Path(folder) / f"export.{suffix}"
        write(path)
        return Response(path.read_bytes(), media_type=BYTES)
