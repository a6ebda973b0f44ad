"""Everything that one open workspace offers its nodes. Each part is built on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sheaf.storage.atomic import cannot_write
from sheaf.storage.database import Database
from sheaf.storage.settings import Settings

if TYPE_CHECKING:
    from sheaf.agents.memory import Memory
    from sheaf.fields.learning.store import Layouts
    from sheaf.fields.store import Templates
    from sheaf.library.library import Library
    from sheaf.llm.models import Models
    from sheaf.search.index import Index
    from sheaf.storage.vault import Vault
    from sheaf.tables.store import Tables

DATABASE_NAME = "sheaf.db"


class Services:
    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.database = Database(folder / DATABASE_NAME)
        except OSError as error:
            raise cannot_write(folder, error) from error
        self.folder = folder
        self.settings = Settings(self.database)

    @cached_property
    def library(self) -> "Library":
        from sheaf.library.library import Library

        return Library(self.database, self.folder)

    @cached_property
    def tables(self) -> "Tables":
        from sheaf.tables.store import Tables

        return Tables(self.database)

    @cached_property
    def templates(self) -> "Templates":
        from sheaf.fields.store import Templates

        return Templates(self.database)

    @cached_property
    def layouts(self) -> "Layouts":
        from sheaf.fields.learning.store import Layouts
        from sheaf.search.likeness import chosen

        return Layouts(self.database, lambda: chosen(self.settings))

    @cached_property
    def vault(self) -> "Vault":
        from sheaf.storage.vault import Vault

        return Vault()

    @cached_property
    def models(self) -> "Models":
        from sheaf.llm.models import Models

        return Models(self.database, self.vault)

    @cached_property
    def memory(self) -> "Memory":
        from sheaf.agents.memory import Memory

        return Memory(self.database)

    @cached_property
    def search(self) -> "Index":
        from sheaf.search.index import Index

        return Index(self.database, self.folder, self.library.parsed.get)

    def close(self) -> None:
        self.database.close()
