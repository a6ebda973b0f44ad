"""`sheaf.Workspace`."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from sheaf.nodes.services import Services
from sheaf.records.value import Data
from sheaf.storage.places import default_workspace, expanded

if TYPE_CHECKING:
    from sheaf.fields.score import Report
    from sheaf.library.files import File
    from sheaf.search.store import Hit
    from sheaf.workspace.agents import Agents
    from sheaf.workspace.backup import Archived
    from sheaf.workspace.documents import Documents
    from sheaf.workspace.models import Models
    from sheaf.workspace.run import Run
    from sheaf.workspace.runs import Runs
    from sheaf.workspace.search import SearchIndex
    from sheaf.workspace.tables import Tables
    from sheaf.workspace.teaching import Teacher
    from sheaf.workspace.templates import Taught, Templates
    from sheaf.workspace.triggers.area import Triggers
    from sheaf.workspace.workflows import Workflows

PathLike = str | os.PathLike[str]


class Workspace:
    """A folder that holds documents, tables, workflows and runs. It is made if it is missing.

    Each area is built when first used, so that a command pays only for what it needs.
    """

    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = (default_workspace() if folder is None else expanded(folder)).absolute()
        self.services = Services(self.folder)
        self.settings = self.services.settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Runs that are still going are paused, and can be resumed."""
        for name in ("index", "teacher", "runs", "documents"):
            if name in vars(self):
                vars(self)[name].close()
        self.services.close()

    def run(
        self,
        flow: PathLike | Mapping[str, Any],
        paths: PathLike | Iterable[PathLike] = (),
        *,
        params: Mapping[str, Data] | None = None,
        **options: Any,
    ) -> "Run":
        """Run a job to its end. `runs.start` takes the same options and returns at once."""
        run = self.runs.start(flow, _several(paths), params=params, **options)
        try:
            run.wait()
        except KeyboardInterrupt:
            run.pause()
            raise
        return run

    def add(self, paths: PathLike | Iterable[PathLike]) -> "list[File]":
        """Add documents to the workspace and to its search index."""
        files = self.documents.add(_several(paths))
        self.index.update()
        return files

    def search(self, query: str, limit: int = 10) -> "list[Hit]":
        """The passages that match best. `index.search` can keep to some files."""
        return self.index.search(query, limit).hits

    def teach(self, flow: PathLike | Mapping[str, Any], labels: PathLike) -> "Taught":
        """Learn layouts from a truth.jsonl or a corrected export."""
        return self.templates.teach(flow, labels)

    def evaluate(self, flow: PathLike | Mapping[str, Any], labels: PathLike) -> "Report":
        return self.templates.evaluate(flow, labels)

    def backup(self, path: PathLike) -> "Archived":
        """Write one archive of the workspace as it is now, even during a run."""
        from sheaf.workspace.backup import back_up

        return back_up(self.services, expanded(path))

    @classmethod
    def restore(cls, archive: PathLike, folder: PathLike) -> Self:
        """Open a backup as a new workspace in `folder`, with its triggers paused."""
        from sheaf.workspace.backup import restore

        return cls(restore(archive, folder).path)

    @cached_property
    def documents(self) -> "Documents":
        from sheaf.workspace.documents import Documents

        return Documents(self)

    @cached_property
    def index(self) -> "SearchIndex":
        from sheaf.workspace.search import SearchIndex

        return SearchIndex(self)

    @cached_property
    def templates(self) -> "Templates":
        from sheaf.workspace.templates import Templates

        return Templates(self)

    @cached_property
    def teacher(self) -> "Teacher":
        from sheaf.workspace.teaching import Teacher

        return Teacher(self)

    @cached_property
    def tables(self) -> "Tables":
        from sheaf.workspace.tables import Tables

        tables = Tables(self)
        tables.listeners.append(lambda corrections: self.teacher.corrected(corrections))
        return tables

    @cached_property
    def workflows(self) -> "Workflows":
        from sheaf.workspace.workflows import Workflows

        return Workflows(self.services)

    @cached_property
    def runs(self) -> "Runs":
        from sheaf.workspace.runs import Runs

        return Runs(self.services)

    @cached_property
    def triggers(self) -> "Triggers":
        from sheaf.workspace.triggers.area import Triggers

        return Triggers(self)

    @cached_property
    def agents(self) -> "Agents":
        from sheaf.workspace.agents import Agents

        return Agents(self)

    @cached_property
    def models(self) -> "Models":
        from sheaf.workspace.models import Models

        return Models(self.services)


def _several(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
