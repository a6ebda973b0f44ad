"""Delete documents for good, from every store that could quote them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from sheaf.errors import SheafError
from sheaf.library.files import File

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace


def erase(workspace: "Workspace", files: Sequence[File]) -> None:
    """The file leaves the list last, so that an interrupted deletion can be done again."""
    services = workspace.services
    workspace.teacher.settle()
    templates = {}
    for name in {layout.template for layout in services.layouts.all()}:
        with suppress(SheafError):
            templates[name] = services.templates.get(name)
    for file in files:
        services.tables.forget_file(file.id)
        for content in services.library.files.only_its_contents(file.id):
            services.layouts.forget(content, templates)
            for store in (services.tables, workspace.runs, services.models, services.memory):
                store.forget(content)
            if "agents" in vars(workspace):  # It holds results that were not yet accepted.
                workspace.agents.forget(content)
            services.library.forget(content)
            services.search.forget(content)  # Only now, or it could be indexed again.
        services.library.files.remove(file.id)
    # The write-ahead log still holds the deleted pages.
    services.database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
