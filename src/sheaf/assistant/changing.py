"""The tools that change the workspace, each with its preview and its undoing."""

import json
from itertools import count
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sheaf.assistant.looking import check_named
from sheaf.assistant.tool import Change, Json, Preview, Reach
from sheaf.engine.problems import PreflightError
from sheaf.engine.workflow import Workflow, parse_workflow
from sheaf.errors import Message, SheafError
from sheaf.fields.template import Template
from sheaf.nodes.flows import configs

SHOWN_FILES = 5
# What these do cannot be undone, so only a person may put them in a workflow.
OUTWARD = ("http", "export")
PLACES = ("template", "workflow", "path")  # Settings that can name a file.


class DraftField(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    type: Literal["string", "identifier", "number", "date", "enum", "yesno", "list"] = "string"
    desc: str = ""
    options: list[str] = Field([], description="For an enum.")


class DraftTemplate(Change):
    """Propose a new field template: what to read from each document of some kind."""

    called = "draft_template"

    name: str = Field(min_length=1, max_length=100)
    fields: list[DraftField] = Field(min_length=1)

    def _template(self, reach: Reach) -> Template:
        _check_new(self.name, _jobs(reach))
        fields = [
            field.model_dump(exclude_defaults=True) | {"type": field.type} for field in self.fields
        ]
        return Template.of({"template_name": self.name, "fields": fields})

    def preview(self, reach: Reach) -> Preview:
        self._template(reach)
        lines = [
            " ".join([f"{f.name} ({f.type})", f.desc, *f.options]).strip() for f in self.fields
        ]
        title = _words(f"Save the template “{self.name}”", f"保存模板“{self.name}”")
        return Preview(title, [_words(line) for line in lines])

    def run(self, reach: Reach) -> Json:
        saved = reach.workspace.templates.save(self._template(reach))
        return {"template": saved.name, "digest": saved.digest}

    def undo(self, reach: Reach, receipt: Json) -> None:
        if reach.workspace.templates.get(receipt["template"]).digest != receipt["digest"]:
            raise _edited(self.name)
        reach.workspace.templates.delete(receipt["template"])


class AddColumn(Change):
    """Propose a new column, filled by a `formula` over other columns (such as
    total_amount - tax_amount) or else by reading `description` from each row's document."""

    called = "add_column"

    table: str
    title: str = Field(min_length=1, max_length=100)
    kind: Literal["text", "number", "date", "yesno"] = "text"
    description: str = ""
    formula: str = ""

    def preview(self, reach: Reach) -> Preview:
        table = reach.workspace.tables.info(self.table)
        _check_new(self.title, [n for c in table.columns for n in (c.name, *c.titles.values())])
        asked = self.description or self.title
        en = f"Add the column “{self.title}” to “{table.name}”"
        title = _words(en, f"在“{table.name}”中添加“{self.title}”列")
        if self.formula:
            return Preview(title, [_words(f"= {self.formula}")])
        en = f"Read from the documents of {table.rows} rows: {asked}"
        return Preview(title, [_words(en, f"从 {table.rows} 行的文档中读取：{asked}")])

    def run(self, reach: Reach) -> Json:
        self.preview(reach)
        tables, table = reach.workspace.tables, reach.workspace.tables.info(self.table)
        if self.formula:
            added = tables.add_column(table.id, self.title, self.kind, formula=self.formula)
            return {"table": table.id, "column": added.name}
        whole = table.parent or table.id
        run = tables.ask(whole, self.title, self.description, self.kind)
        added = max(tables.info(whole).columns, key=lambda column: column.id)
        return {"table": whole, "column": added.name, "run_id": run.id}

    def undo(self, reach: Reach, receipt: Json) -> None:
        _stop(reach, receipt)
        reach.workspace.tables.remove_column(receipt["table"], receipt["column"])


class DraftWorkflow(Change):
    """Check a new workflow by preflight and propose to save it. The first node is the entry. Such
    as: [{"id": "read", "type": "agent", "config": {"agent": "parser", "template": "invoice"},
    "next": "big"}, {"id": "big", "type": "condition", "config": {"expression": "total_amount >
    1000"}, "next": {"true": "write", "false": null}}, {"id": "write", "type": "write_table"}].
    Other types: set {values}, search {query}, batch {sort}, terminal {status, reason}."""

    called = "draft_workflow"

    name: str = Field(min_length=1, max_length=100)
    nodes: list[dict[str, Any]] = Field(min_length=1, max_length=100)

    def _workflow(self, reach: Reach) -> tuple[Workflow, list[Message]]:
        known = _jobs(reach)
        _check_new(self.name, known)
        workflow = parse_workflow({"name": self.name, "nodes": self.nodes})
        for kind, config in configs([{"config": {}} | node for node in self.nodes]):
            if kind in OUTWARD:
                raise SheafError(
                    "tool.outward",
                    f"A drafted workflow cannot have a node of type {kind}. Add it in the editor.",
                    f"草拟的工作流不能包含 {kind} 节点。请在编辑器中自行添加。",
                )
            for place in PLACES:
                if isinstance(config.get(place), str):
                    check_named(config[place], known)
        return workflow, _preflight(reach, workflow, {})

    def preview(self, reach: Reach) -> Preview:
        workflow, warnings = self._workflow(reach)
        lines = [
            f"{node['id']} ({node['type']}) {_json(node.get('config'))}"
            + (f" → {_json(node['next'])}" if node.get("next") else "")
            for node in workflow.data()["nodes"]
        ]
        title = _words(f"Save the workflow “{self.name}”", f"保存工作流“{self.name}”")
        passed = _words("It passed preflight.", "已通过预检。")
        return Preview(title, [*map(_words, lines), *(warnings or [passed])])

    def run(self, reach: Reach) -> Json:
        workflows, workflow = reach.workspace.workflows, self._workflow(reach)[0]
        return {"workflow": workflows.save(workflow).name}

    def undo(self, reach: Reach, receipt: Json) -> None:
        if len(reach.workspace.workflows.versions(receipt["workflow"])) > 1:
            raise _edited(self.name)
        reach.workspace.workflows.delete(receipt["workflow"])


class StartRun(Change):
    """Start a workflow or a template on documents. Its rows go into a new table."""

    called = "start_run"

    workflow: str = Field(description="The name of a workflow or template, such as invoice.")
    files: list[int] = Field([], description="Ids of files in the workspace.")
    paths: list[str] = Field([], description="Or files and folders on the disk, where allowed.")
    params: dict[str, Any] = Field({}, description="The workflow's parameters.")

    def preview(self, reach: Reach) -> Preview:
        check_named(self.workflow, _jobs(reach))
        if bool(self.files) == bool(self.paths):
            en = "A run needs either `files` or `paths`. Give one of them."
            raise SheafError("tool.no_input", en, "运行需要 `files` 或 `paths`，请提供其中之一。")
        names = [reach.file(f).name for f in self.files] or list(map(str, reach.paths(self.paths)))
        workflow = reach.workspace.workflows.get(self.workflow)
        nodes = list(configs(workflow.data()["nodes"]))
        open_places = (c for _, c in nodes for p in PLACES if "{" in _text(c.get(p)))
        if self.params and (any(open_places) or any(kind == "workflow" for kind, _ in nodes)):
            raise SheafError(
                "tool.params",
                f"The parameters of {self.workflow} can name files, so only a person may set them."
                " Run it with none.",
                f"{self.workflow} 的参数可以指定文件，只能由用户本人设置。请不带参数运行。",
            )
        table, listed = self._table(reach), ", ".join(names[:SHOWN_FILES])
        details = [
            _words(f"{listed}, … ({len(names)})" if len(names) > SHOWN_FILES else listed),
            _words(f"Rows go into the new table “{table}”.", f"结果写入新表格“{table}”。"),
            *(_words(f"{name} = {_json(data)}") for name, data in self.params.items()),
            *_preflight(reach, workflow, self.params),
        ]
        if any(
            k in (*OUTWARD, "workflow") or (k == "write_table" and c.get("table")) for k, c in nodes
        ):
            en = "It may also send requests, or write files or other tables. Undo leaves those."
            details.append(_words(en, "它还可能发送请求、写入文件或其他表格，这些无法撤销。"))
        return Preview(_words(f"Run “{self.workflow}”", f"运行“{self.workflow}”"), details)

    def run(self, reach: Reach) -> Json:
        self.preview(reach)
        workspace = reach.workspace
        run = workspace.runs.start(
            self.workflow,
            reach.paths(self.paths),
            records=workspace.documents.records(self.files) if self.files else None,
            params=self.params,
            table=self._table(reach),
        )
        return {"run_id": run.id, "table": run.table}

    def undo(self, reach: Reach, receipt: Json) -> None:
        """The table goes to the bin, from which it can be restored."""
        _stop(reach, receipt)
        for table in reach.workspace.tables.all():
            if table.name == receipt["table"]:
                reach.workspace.tables.delete(table.id)

    def _table(self, reach: Reach) -> str:
        workspace = reach.workspace
        # A run makes its table only with its first row.
        taken = {t.name.casefold() for t in workspace.tables.all()}
        taken |= {r.table.casefold() for r in workspace.runs.history() if r.state == "running"}
        names = (self.workflow if n == 1 else f"{self.workflow} {n}" for n in count(1))
        return next(name for name in names if name.casefold() not in taken)


def _jobs(reach: Reach) -> list[str]:
    workflows = [flow.name for flow in reach.workspace.workflows.list()]
    return list(dict.fromkeys([*workflows, *reach.workspace.services.templates.names()]))


def _preflight(reach: Reach, workflow: Workflow, params: Json) -> list[Message]:
    problems = reach.workspace.workflows.check(workflow, params)
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise PreflightError.listing(errors)
    return [problem.located for problem in problems]


def _stop(reach: Reach, receipt: Json) -> None:
    for summary in reach.workspace.runs.history():
        if summary.run == receipt.get("run_id") and summary.state in ("running", "paused"):
            run = reach.workspace.runs.get(summary.run)
            run.cancel()
            run.wait()


def _check_new(name: str, taken: list[str]) -> None:
    if name.strip().casefold() in map(str.casefold, taken):
        en = f"The name {name} is taken. Choose another."
        raise SheafError("tool.name_taken", en, f"名称 {name} 已被使用，请换一个。")


def _edited(name: str) -> SheafError:
    return SheafError(
        "tool.edited_since",
        f"{name} has been edited since, so it is kept. Delete it yourself if you don't want it.",
        f"{name} 之后被修改过，因此予以保留。如不需要，请自行删除。",
    )


def _words(en: str, zh: str = "") -> Message:
    return Message("tool.preview", en, zh)


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False) if data not in (None, {}) else ""


def _text(data: object) -> str:
    return data if isinstance(data, str) else ""
