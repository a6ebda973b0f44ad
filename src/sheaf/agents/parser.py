"""The parser: a document's fields, read by the ladder."""

from msgspec.structs import replace

from sheaf.agents.agent import Agent, Desk, Task
from sheaf.agents.spec import AgentSpec
from sheaf.documents import read
from sheaf.engine.node import Contract, Result
from sheaf.errors import NotADocumentError, SheafError
from sheaf.fields import ladder
from sheaf.fields.split import read_parts
from sheaf.records.record import Status
from sheaf.records.schema import Schema


class Parser(Agent):
    def __init__(self, spec: AgentSpec, desk: Desk) -> None:
        super().__init__(spec, desk)
        if spec.template is None:
            raise SheafError(
                "agent.no_template",
                'A parser needs a template. Add one, such as "template": "invoice".',
                '解析智能体需要模板。请添加模板，例如 "template": "invoice"。',
            )
        self.template = desk.templates.get(spec.template)
        self.layouts = desk.layouts.snapshot(self.template)

    def contract(self, upstream: Schema) -> Contract:
        schema = self.template.schema()
        reads = (self.template.digest, self.layouts.digest, ladder.VERSION, read.VERSION)
        return Contract(
            provides=replace(schema, template=schema.template or self.template.name),
            reads=" ".join(map(str, reads)),
        )

    async def work(self, task: Task) -> Result:
        source, step = task.record.source, task.step
        if source is None:
            raise SheafError(
                "agent.no_document",
                "A parser reads documents, and this row has none. Run it on files or a folder.",
                "解析智能体读取的是文档，而这一行没有文档。请对文件或文件夹运行。",
            )
        task.context["template"] = self.template.name
        try:
            document = await self.desk.library.read(source, step.compute, step.progress)
        except NotADocumentError as error:
            return Result(verdict=Status.SKIPPED, reason=error.message)
        parts = await step.compute(read_parts, document, self.template, self.layouts, step.today)
        if len(parts) > 1:
            return Result(
                parts=tuple(replace(r, source=replace(source, pages=pages)) for pages, r in parts)
            )
        record = parts[0][1]
        return Result(record.fields, record.items, record.verdict, record.reason)
