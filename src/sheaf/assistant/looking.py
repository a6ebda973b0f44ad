"""The tools that only look."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from sheaf.assistant.tool import Figures, Json, Reach, Tool
from sheaf.errors import Message, NotFoundError
from sheaf.records.record import Record
from sheaf.tables.export.records import result_row
from sheaf.tables.query import Filter, Operator, Sort, View
from sheaf.tables.totals import Totals

MOST_LISTED = 100  # Files, rows or groups in one result.
READ_CHARACTERS = 12_000  # Whole pages are given until they pass this.
LONGEST_WAIT = 50  # Seconds. MCP clients give up on a call after a minute.

FileName = Field(description="A file's id or name in the workspace, or its path.")


class ListWorkspace(Tool):
    """List the workspace's tables with their columns, its workflows, templates and files."""

    called = "list_workspace"
    doing = Message("tool.list", "Looking at the workspace", "正在查看工作区")

    name_contains: str = Field("", description="Only files with this in their name.")

    def run(self, reach: Reach) -> Json:
        workspace, wanted = reach.workspace, self.name_contains.casefold()
        files = [f for f in workspace.documents.files.all() if wanted in f.name.casefold()]
        reach.sources.contents.update(file.content for file in files[:MOST_LISTED])
        return {
            "tables": tables_of(reach),
            "workflows": {flow.name: list(flow.params) for flow in workspace.workflows.list()},
            "templates": workspace.services.templates.names(),
            "files_in_all": len(files),
            "files": [
                {"id": f.id, "name": f.name, "member": f.member, "pages": f.pages}
                for f in files[:MOST_LISTED]
            ],
        }


class Search(Tool):
    """Find the passages of the workspace's documents that best match some words or a question."""

    called = "search"
    doing = Message("tool.search", "Searching", "正在搜索")

    query: str
    limit: int = Field(5, ge=1, le=30)
    files: list[int] = Field([], description="Only in the files with these ids.")

    def run(self, reach: Reach) -> Json:
        files = [reach.file(file_id).id for file_id in self.files]
        results = reach.workspace.index.search(self.query, self.limit, files or None)
        return {
            "mode": results.mode,
            "notes": [note.en for note in results.notes],
            "passages": [reach.sources.show(h.file_id, h.page, h.lines) for h in results.hits],
        }


class ReadDocument(Tool):
    """Parse a document (PDF, scan, Word, sheet…) and give its text and tables, page by page."""

    called = "read_document"
    doing = Message("tool.read", "Reading a document", "正在阅读文档")

    file: int | str = FileName
    page: int = Field(1, ge=1, description="Where to start. The result names the next page.")

    def run(self, reach: Reach) -> Json:
        file = reach.file(self.file)
        count = len(reach.workspace.documents.document(file.id).pages)
        pages = [reach.sources.show(file.id, self.page)]
        while pages[-1].page < count and sum(len(page.text) for page in pages) < READ_CHARACTERS:
            pages.append(reach.sources.show(file.id, pages[-1].page + 1))
        following = pages[-1].page + 1 if pages[-1].page < count else None
        return {"pages_in_all": count, "pages": pages, "next_page": following}


class Extract(Tool):
    """Read a template's fields from one document, each with its page and box. `review` names the
    doubtful ones. No row is written."""

    called = "extract"
    doing = Message("tool.extract", "Reading fields", "正在提取字段")

    file: int | str = FileName
    template: str | dict[str, Any] = Field(
        description="invoice, resume, contract, stock, a saved template's name, or"
        ' {"template_name": …, "fields": [{"name": …, "type": "string|number|date", "desc": …}]}.'
    )

    def run(self, reach: Reach) -> Json:
        templates = reach.workspace.templates
        if isinstance(self.template, str):
            check_named(self.template, reach.workspace.services.templates.names())
        template, file = templates.get(self.template), reach.file(self.file)
        read = templates.preview(template, file.id)
        record = Record(read.fields, read.items, file.source, read.verdict, read.reason)
        return result_row(record, [column.name for column in template.schema().columns])


class Condition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    column: str
    operator: Operator = "="
    value: str | int | float | list[str] | None = None


class QueryTable(Tool):
    """Get a table's rows or, with `sum` or `group_by`, exact sums and counts from the database.
    Sums leave duplicates out and keep currencies apart."""

    called = "query_table"
    doing = Message("tool.query", "Querying a table", "正在查询表格")

    table: str
    where: list[Condition] = Field([], description="All must hold.")
    only_selected: bool = Field(False, description="Only the rows that the user has selected.")
    sum: list[str] = Field([], description="Number columns to add up.")
    group_by: list[str] = Field([], description="Columns. A date may be COLUMN:month or :year.")
    sort: list[str] = Field([], description="Columns. A leading - puts the largest first.")
    offset: int = Field(0, ge=0, le=1 << 40)
    limit: int = Field(20, ge=1, le=MOST_LISTED)

    def run(self, reach: Reach) -> Json:
        tables = reach.workspace.tables
        view = View(
            sort=tuple(Sort(name.removeprefix("-"), name.startswith("-")) for name in self.sort),
            filters=tuple(Filter(c.column, c.operator, c.value) for c in self.where),
            rows=reach.selection if self.only_selected else None,
        )
        if self.sum or self.group_by:
            totals = tables.totals(self.table, self.group_by, self.sum, view)
            if self.group_by:  # The groups' names are documents' values.
                sources = (record.source for record in tables.records(self.table, view))
                reach.sources.contents.update(source.content for source in sources if source)
            reach.figures.append(self._figures(reach, totals))
            return {
                "groups_in_all": len(totals.groups),
                "groups": totals.groups[self.offset : self.offset + MOST_LISTED],
                "notes": [note.en for note in totals.notes],
            }
        page = tables.page(self.table, self.offset, self.limit, view)
        rows = [row_of(reach, Record(r.cells, (), r.source, r.status)) for r in page.rows]
        return {"rows_in_all": page.total, "rows": rows}

    def _figures(self, reach: Reach, totals: Totals) -> Figures:
        info, language = reach.workspace.tables.info(self.table), reach.workspace.settings.language
        titles = {column.name: column.title(language) for column in info.columns}
        groups = totals.groups[self.offset : self.offset + MOST_LISTED]
        names = [name for group in groups[:1] for name in (*group.key, *group.sums)]
        conditions = [Message("", "selected rows", "所选行").text(language)] * self.only_selected
        for c in self.where:
            value = "" if c.value is None else c.value
            conditions.append(f"{titles.get(c.column, c.column)} {c.operator} {value}".strip())
        return Figures(
            info.name,
            conditions,
            [*(titles.get(n, n) for n in names), Message("", "Rows", "行数").text(language)],
            [
                ["" if v is None else str(v) for v in (*g.key.values(), *g.sums.values(), g.rows)]
                for g in groups
            ],
            totals.notes,
        )


class RunStatus(Tool):
    """Give a run's state, its counts and its rows so far."""

    called = "run_status"
    doing = Message("tool.run_status", "Looking at a run", "正在查看运行")

    run_id: str
    wait_seconds: float = Field(0, ge=0, le=LONGEST_WAIT, description="Wait for it to end.")
    offset: int = Field(0, ge=0, le=1 << 40)

    def run(self, reach: Reach) -> Json:
        run = reach.workspace.runs.get(self.run_id)
        summary = run.wait(self.wait_seconds) if self.wait_seconds else run.summary
        rows = run.rows(offset=self.offset, limit=MOST_LISTED)
        return {
            "state": summary.state,
            "reason": summary.reason and summary.reason.en,
            "table": summary.table,
            "items": summary.items,
            "rows": [row_of(reach, row.record) for row in rows],
        }


def tables_of(reach: Reach) -> list[Json]:
    return [
        {"name": t.name, "rows": t.rows, "columns": {c.name: c.kind for c in t.columns}}
        for t in reach.workspace.tables.all()
    ]


def row_of(reach: Reach, record: Record) -> Json:
    if record.source is not None:
        reach.sources.contents.add(record.source.content)
    row = result_row(record, ()) | {"file_id": record.source and record.source.file_id}
    return {name: data for name, data in row.items() if data and name != "evidence"}


def check_named(name: str, known: list[str]) -> None:
    """Elsewhere in Sheaf such a name may be any path, which a tool must not reach."""
    if name not in known:
        raise NotFoundError(
            "tool.unknown_name",
            f"The workspace has nothing named {name}. Use one of: {', '.join(known)}.",
            f"工作区中没有 {name}。可用的有：{'、'.join(known)}。",
        )
