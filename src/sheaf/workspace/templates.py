"""`Workspace.templates`: field templates, and what they learn."""

import builtins
import os
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct

from sheaf.errors import Language, Message, SheafError
from sheaf.fields.learning import share
from sheaf.fields.learning.store import LayoutInfo
from sheaf.fields.score import Labelled, Report, score
from sheaf.fields.store import TemplateLike, built_in_names
from sheaf.fields.template import Template
from sheaf.records.record import Record, Source, Status
from sheaf.records.value import Data
from sheaf.storage.atomic import replacing
from sheaf.workspace.documents import Watcher
from sheaf.workspace.labels import inputs_for, labels_in

if TYPE_CHECKING:
    from sheaf.nodes.flows import Flow
    from sheaf.workspace.workspace import Workspace

PathLike = str | os.PathLike[str]


class TemplateInfo(Struct, frozen=True):
    name: str
    title: dict[Language, str]
    fields: int
    builtin: bool
    saved: bool  # A built-in one that is saved too has been changed.


class Taught(Struct, frozen=True):
    documents: int
    not_found: builtins.list[tuple[str, str]]  # File and field of values that no page shows.
    failures: builtins.list[tuple[str, Message]]


class Templates:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._services = workspace.services
        self._store = workspace.services.templates

    def list(self) -> builtins.list[TemplateInfo]:
        saved = self._store.saved_names()
        return [
            TemplateInfo(
                t.name, t.title, len(t.fields), t.name in built_in_names(), t.name in saved
            )
            for t in map(self._store.get, self._store.names())
        ]

    def get(self, template: TemplateLike) -> Template:
        return self._store.get(template)

    def save(self, template: TemplateLike) -> Template:
        return self._store.save(template)

    def delete(self, name: str) -> None:
        self._store.delete(name)

    def preview(self, template: TemplateLike, file_id: int) -> Record:
        """Read one file with no model, and write no row."""
        from sheaf.fields.ladder import climb

        found = self.get(template)
        layouts = self._services.layouts.snapshot(found)
        document = self._workspace.documents.document(file_id)
        return self._workspace.documents.compute(climb, document, found, layouts, date.today())

    def suggest(self, file_ids: Iterable[int], name: str = "template") -> Template:
        """Propose fields from samples: the labels that repeat, over values that vary."""
        from sheaf.fields.suggest import suggest

        documents = [self._workspace.documents.document(file_id) for file_id in file_ids]
        return self.get(self._workspace.documents.compute(suggest, documents, name))

    def correct(
        self, template: TemplateLike, file_id: int, values: Mapping[str, Data]
    ) -> builtins.list[str]:
        """Teach one file's right values. Returns the fields that were not found on its pages."""
        found = self.get(template)
        source = self._workspace.documents.files.get(file_id).source
        missing = self._workspace.teacher.learn(found, source, values)
        self._reread(found)
        return missing

    def teach(self, flow: "Flow", labels: PathLike, watcher: Watcher | None = None) -> Taught:
        template = self.get(self._parser(flow)["template"])
        labelled, inputs = self._labelled(Path(labels), template)
        sources = [record.source for record in inputs if record.source]
        self._workspace.documents.read(sources, watcher)
        not_found, failures = [], []
        for row, source in zip(labelled, sources, strict=True):
            values = {name: _first(data) for name, data in row.fields.items()}
            try:
                missing = self._workspace.teacher.learn(template, source, values)
                not_found += [(row.file, name) for name in missing]
            except SheafError as error:
                failures.append((row.file, error.message))
        self._reread(template)
        return Taught(len(labelled) - len(failures), not_found, failures)

    def evaluate(self, flow: "Flow", labels: PathLike) -> Report:
        """Score the job's parser, with its model if it has one. No table is written."""
        parser = self._parser(flow)
        labelled, inputs = self._labelled(Path(labels), self.get(parser["template"]))
        workflow = {"name": "eval", "nodes": [{"id": "parse", "type": "agent", "config": parser}]}
        run = self._workspace.runs.start(workflow, records=inputs, trial=True)
        if (summary := run.wait()).state != "finished" and summary.reason:
            raise SheafError.of(summary.reason)
        results = {_identity(record.source): record for record in run.records()}
        # A file that was wrongly split has no row of its own.
        lost = Record(verdict=Status.FAILED, reason=_SPLIT)
        found = (results.get(_identity(record.source), lost) for record in inputs)
        return score(zip(labelled, found, strict=True))

    def layouts(self, template: str | None = None) -> builtins.list[LayoutInfo]:
        return self._services.layouts.all(template)

    def forget_layout(self, layout: int) -> None:
        self._services.layouts.remove(layout)

    def export_layouts(self, template: TemplateLike, path: PathLike) -> int:
        """Write those with two or more examples, without any values. Returns how many."""
        name = self.get(template).name
        shared = share.pack(name, self._services.layouts.learned(name))
        with replacing(Path(path)) as partial:
            partial.write_bytes(msgspec.json.encode(shared, order="deterministic"))
        return len(shared.layouts)

    def import_layouts(self, path: PathLike) -> int:
        from sheaf.tables.importing.sheets import load

        shared = share.unpack(load(Path(path)), Path(path).name)
        for layout in shared.layouts:
            self._services.layouts.adopt(shared.template, layout)
        return len(shared.layouts)

    def _labelled(
        self, path: Path, template: Template
    ) -> tuple[builtins.list[Labelled], builtins.list[Record]]:
        labelled = labels_in(path, template)
        return labelled, inputs_for(labelled, path.parent, self._services.library)

    def _parser(self, flow: "Flow") -> dict[str, Any]:
        """The settings of the flow's first parser."""
        for planned in self._workspace.workflows.plan(
            self._workspace.workflows.get(flow), {}, None
        ).everywhere():
            if planned.node and planned.contract.documents and planned.spec.type == "agent":
                config: dict[str, Any] = planned.node.config.model_dump(exclude_defaults=True)
                if config.get("template"):
                    return config
        raise SheafError(
            "teach.no_parser",
            "This workflow has no parser with a template. Name a job or a template that has one.",
            "该工作流没有带模板的解析节点。请指定带模板的任务，或直接指定模板。",
        )

    def _reread(self, template: Template) -> None:
        for table in self._services.tables.catalog.all():
            if table.layout.template == template.name:
                self._workspace.teacher.reread(table.id, template)
        self._workspace.teacher.settle()


_SPLIT = Message("eval.split", "It was read as several documents.", "该文件被识别成了多份单据。")


def _identity(source: Source | None) -> object:
    return source and (source.file_id, source.pages)


def _first(label: Data) -> Data:
    """Of accepted alternatives, the first is taught."""
    if isinstance(label, list):
        return _first(label[0]) if label else None
    if isinstance(label, dict):
        members: Data = label.get("all")
        return members
    return label if label is None else str(label)
