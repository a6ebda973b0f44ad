"""Copies of users' files, kept by the SHA-256 of their content."""

import hashlib
from pathlib import Path

from sheaf.errors import NotFoundError
from sheaf.storage.atomic import replacing


class Originals:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, content: str) -> Path:
        """A restored database may come from anyone, so what is not a hash names no file."""
        content = content if content.isalnum() else "unknown"
        return self.folder / content[:2] / content

    def keep(self, data: bytes) -> str:
        content = hashlib.sha256(data).hexdigest()
        path = self.path(content)
        if not path.exists():
            with replacing(path) as partial:
                partial.write_bytes(data)
        return content

    def read(self, content: str, name: str) -> bytes:
        try:
            return self.path(content).read_bytes()
        except OSError:
            raise NotFoundError(
                "file.original_missing",
                f"The workspace no longer holds a copy of {name}. Add the file again.",
                f"工作区中已没有 {name} 的副本。请重新添加该文件。",
            ) from None

    def forget(self, content: str) -> None:
        self.path(content).unlink(missing_ok=True)
