"""The `export` node."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from sheaf.engine.node import Contract, NodeConfig, Result, Step
from sheaf.errors import Message, SheafError
from sheaf.nodes.base import WorkspaceNode
from sheaf.records.record import Record, Status
from sheaf.records.schema import Schema
from sheaf.storage.places import expanded

FOLDER = "exports"
WRITTEN = "exported_files"  # The setting that lists the files outside it that this node made.


class ExportConfig(NodeConfig):
    path: str = Field(
        min_length=1,
        max_length=1000,
        description="An .xlsx, .csv, .md, .html or .jsonl file. A bare name goes in the"
        " workspace's exports folder.",
    )
    table: str | None = Field(None, description="Write this whole table, not the run's rows.")
    saved: str | None = Field(None, description="The table's saved choice of columns.")


class Export(WorkspaceNode[ExportConfig]):
    """Write the run's rows, or a table, to a file."""

    Config = ExportConfig
    label = Message("node.export", "Export", "导出文件")

    def contract(self, upstream: Schema) -> Contract:
        try:
            self._target()
        except SheafError as error:
            return Contract(problems=(error.message,))
        stopped = (Status.REVIEW, Status.SKIPPED, Status.FAILED)
        return Contract(reusable=False, mode="batch", collects=stopped)

    async def run_all(self, records: Sequence[Record], step: Step) -> Sequence[Result]:
        await asyncio.to_thread(self._write, records, step.schema, step.table)
        return [Result()] * len(records)

    def _write(self, records: Sequence[Record], schema: Schema, run_table: str) -> None:
        from sheaf.tables import transfer
        from sheaf.tables.export.records import export_records
        from sheaf.tables.query import View

        path, settings, tables = self._target(), self.services.settings, self.services.tables
        if str(path) not in self._written():
            settings.set(WRITTEN, [*self._written(), str(path)])
        if self.config.table or self.config.saved:
            table = tables.catalog.get(self.config.table or run_table)
            choice = transfer.choice_of(table, None, self.config.saved)
            export = transfer.Export(tables.database, tables.views, table, View())
            export.write(path, settings.language, choice, flatten=False)
        else:
            export_records(records, schema, path, settings.language)

    def _written(self) -> list[str]:
        written = self.services.settings.get(WRITTEN)
        return written if isinstance(written, list) else []

    def _target(self) -> Path:
        """A workflow may come from anyone, so it replaces no file of the user's own."""
        from sheaf.tables.export.sheets import format_of

        folder = (self.services.folder / FOLDER).resolve()
        path = (folder / expanded(self.config.path.replace("\0", ""))).resolve()
        format_of(path)
        if path.exists() and not path.is_relative_to(folder) and str(path) not in self._written():
            raise SheafError(
                "export.not_ours",
                f"{path} exists and no workflow wrote it. Move it, or choose another name.",
                f"{path} 已存在，且不是由工作流生成的。请移走它或换个文件名。",
            )
        return path


NODE = Export
