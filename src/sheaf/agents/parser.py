"""The parser: a document's fields, read by the ladder, with a model as its last rung."""

import asyncio

from msgspec.structs import replace

from sheaf.agents.agent import Agent, Desk, Task
from sheaf.agents.packed import PackedLadder
from sheaf.agents.spec import AgentSpec
from sheaf.documents import read
from sheaf.documents.model import Document
from sheaf.engine.node import Contract, Result
from sheaf.errors import NotADocumentError, SheafError
from sheaf.fields import version
from sheaf.fields.template import Template
from sheaf.llm.faults import ModelError
from sheaf.llm.ledger import Account
from sheaf.records.periods import find_periods
from sheaf.records.record import Record, Source, Status
from sheaf.records.schema import Schema

FUTURE_DATE = "reader.future_date"  # A flag that time will lift.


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
        self._layouts = desk.layouts.snapshot(self.template)
        self._ladder = PackedLadder(self.template, self._layouts)
        self._worded = not self.cascade
        self._wording = asyncio.Lock()

    def promise(self, upstream: Schema) -> Contract:
        reads = (self.template.digest, self._layouts.digest, version.VERSION, read.VERSION)
        return Contract(
            provides=self.template.schema(), reads=" ".join(map(str, reads)), documents=True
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
        if not self._worded:
            await self._add_wordings(task)
        parts = await self._ladder.read(document, step)
        records = [replace(r, source=replace(source, pages=p or source.pages)) for p, r in parts]
        if self.cascade:
            records = [await self._with_model(task, document, record) for record in records]
        flags = (
            v.flag for r in records for f in (r.fields, *r.items) for v in f.values() if v.flag
        )
        dated = any(flag.code == FUTURE_DATE for flag in flags)
        dated = dated or _counts_to_today(self.template, document)
        if len(records) > 1:
            task.output["documents"] = len(records)
            return Result(parts=tuple(records), dated=dated)
        [record] = records
        return Result(record.fields, record.items, record.verdict, record.reason, dated=dated)

    async def _add_wordings(self, task: Task) -> None:
        """Before the first document is read, so that every row has the same template."""
        from sheaf.agents import wordings

        async with self._wording:
            names = [] if self._worded else wordings.unworded(self.template, self.desk)
            if names:
                account = Account(task.step.run)  # It quotes no document.
                try:
                    worded = await wordings.with_wordings(
                        self.template, names, self.cascade, account
                    )
                except ModelError as error:
                    task.notes.append(error.message)
                else:
                    wordings.keep(self.template, worded, names, self.desk)
                    self.template, self._ladder = worded, PackedLadder(worded, self._layouts)
                task.account.add(account)
            self._worded = True

    async def _with_model(self, task: Task, document: Document, record: Record) -> Record:
        from sheaf.agents.asking import Asker
        from sheaf.agents.doubts import doubtful_fields, doubtful_items

        source = record.source or Source("")
        if record.verdict is Status.SKIPPED:
            return record
        if source.pages is not None:
            document = document.part(*source.pages)
        fields = doubtful_fields(
            record,
            self.template,
            document,
            empty_too=self.spec.ask == "empty",
            sees=self.cascade.sees,
        )
        items = doubtful_items(record, self.template, document)
        if not fields and not items:
            return record
        asker = await asyncio.to_thread(Asker, self, task, document, self.template)
        record = await asker.improve(record, fields, items=items)
        # Being on the page, or being what the reader guessed, is not enough to teach a layout.
        confirmed = {
            field.name: value
            for field in fields
            if (value := record.fields[field.name]).checked and value.flag is None
        }
        if confirmed:
            await asyncio.to_thread(
                self.desk.layouts.teach, self.template, document, confirmed, source
            )
        return record


def _counts_to_today(template: Template, document: Document) -> bool:
    """Only a period such as "2020.01 to present" makes a reading depend on the date."""
    in_prose = any(field.prose is not None for field in template.fields)
    return in_prose and any(period.last is None for period in find_periods(document.text))
