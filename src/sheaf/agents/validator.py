"""The validator: holds a row against its schema, its checks and its document."""

import asyncio
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from sheaf.agents.agent import Agent, Desk, Task
from sheaf.agents.spec import AgentSpec, worded
from sheaf.documents.model import Document
from sheaf.engine.node import Contract, Result
from sheaf.errors import Language, Message, NotFoundError
from sheaf.expressions.rule import Rule
from sheaf.fields.template import Template
from sheaf.records.record import Fields, Record, Status
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind, Value

LANGUAGES: tuple[Language, ...] = ("en", "zh")
_KINDS = {
    Kind.NUMBER: ("a number", "数字"),
    Kind.DATE: ("a date such as 2026-03-04", "形如 2026-03-04 的日期"),
    Kind.YESNO: ("yes or no", "“是”或“否”"),
    Kind.LIST: ("a list", "列表"),
}


class Validator(Agent):
    def __init__(self, spec: AgentSpec, desk: Desk) -> None:
        super().__init__(spec, desk)
        self._template = None if spec.template is None else desk.templates.get(spec.template)
        self._rules = {text: Rule(text) for r in spec.rules for text in (r.rule, r.when) if text}
        self._columns: tuple[Column, ...] = ()

    def promise(self, upstream: Schema) -> Contract:
        self._template = self._template or self._template_of(upstream)
        own = self._template.schema() if self._template else Schema()
        self._columns = (upstream | own).columns
        return Contract(
            reads=f"{self._template.digest if self._template else ''} {self._columns}",
            references=(
                *(name for rule in self._rules.values() for name in rule.references),
                *self.references(each.flag for each in self.spec.rules),
            ),
        )

    def _template_of(self, upstream: Schema) -> Template | None:
        try:
            template = self.desk.templates.get(upstream.template) if upstream.template else None
        except NotFoundError:
            return None
        # The parser's template may be a file that only shares a stored one's name.
        names = {column.name for column in upstream.columns}
        fits = template is not None and all(c.name in names for c in template.schema().columns)
        return template if fits else None

    async def work(self, task: Task) -> Result:
        given = task.record
        record, complaints = await self._examined(task, given)
        for _ in range(self.spec.repairs if self.cascade else 0):
            again = await self._sent_back(task, record, complaints)
            if again is None:
                break
            record, complaints = await self._examined(task, again)
        task.output["complaints"] = {
            name: flag.text(self.language) for name, flag in complaints.items()
        }
        flagged = {
            name: replace(value, flag=value.flag or flag)
            for name, flag in complaints.items()
            if (value := record.fields.get(name)) is not None and not value.edited
        }
        loose = next((flag for name, flag in complaints.items() if name not in record.fields), None)
        return Result(
            fields={n: v for n, v in (record.fields | flagged).items() if v != given.fields.get(n)},
            items=None if record.items == given.items else record.items,
            verdict=Status.REVIEW if loose else None,
            reason=loose,
        )

    async def _examined(self, task: Task, record: Record) -> tuple[Record, dict[str, Message]]:
        complaints = {
            column.name: complaint
            for column in self._columns
            if (value := record.fields.get(column.name)) and (complaint := _misfit(column, value))
        }
        # A value that is not of its kind goes on as it is, and must not be computed with.
        untyped = {name: replace(record.fields[name], kind=Kind.ANY) for name in complaints}
        record = replace(record, fields=record.fields | untyped)
        if self._template is not None and not complaints and self._foreign(record):
            record = await self._against_the_source(task, record, self._template, complaints)
        return record, dict(self._broken_rules(task, record)) | complaints

    def _foreign(self, record: Record) -> list[str]:
        """Values from a script, a service or a file of rows. The parser checks its own."""
        names = self._template.by_name if self._template else {}
        return [
            name
            for name, value in record.fields.items()
            if name in names and value.data not in (None, []) and not value.edited
            if value.evidence is None and value.confidence is None
            if names[name].kind not in (Kind.YESNO, Kind.CHOICE)
        ]

    async def _against_the_source(
        self, task: Task, record: Record, template: Template, complaints: dict[str, Message]
    ) -> Record:
        from sheaf.agents.weighing import failed_checks, rechecked

        foreign = {
            name: _as_kind(record.fields[name], template.by_name[name].kind)
            for name in self._foreign(record)
        }
        if document := await self.document(task):
            foreign = await asyncio.to_thread(_grounded, foreign, document, template, complaints)
        empty = {f.name: Value(None, f.kind) for f in template.fields if not f.helper}
        checked = rechecked(replace(record, fields=empty | record.fields | foreign), template, {})
        before = failed_checks(record)
        complaints.update({n: f for n, f in failed_checks(checked).items() if n not in before})
        return replace(record, fields=record.fields | foreign)

    def _broken_rules(self, task: Task, record: Record) -> Iterator[tuple[str, Message]]:
        names = task.step.names(record)
        for each in self.spec.rules:
            rule = self._rules[each.rule]
            if (not each.when or self._rules[each.when].test(names)) and rule.test(names) is False:
                en, zh = (self.text_template(worded(each.flag, x)).render(names) for x in LANGUAGES)
                flag = Message(
                    "validator.rule",
                    en or f"The rule `{rule.text}` does not hold. Check the values.",
                    zh or f"不符合规则 `{rule.text}`。请核对。",
                )
                for name in [n for n in rule.references if n in record.fields] or [rule.text]:
                    yield name, flag

    async def _sent_back(
        self, task: Task, record: Record, complaints: dict[str, Message]
    ) -> Record | None:
        """The parser's model is asked again for these fields, and told what is wrong."""
        from sheaf.agents.asking import Asker

        template = self._template
        asked = {n for n in complaints.keys() & record.fields.keys() if _open(record.fields[n])}
        fields = [f for f in template.fields if f.name in asked] if template else []
        document = await self.document(task) if fields and not task.failure else None
        if template is None or document is None:
            return None
        told = {
            name: f"[{record.fields[name].data} was refused: {complaints[name].en}]"
            for name in asked
        }
        asker = await asyncio.to_thread(Asker, self, task, document, template)
        again = await asker.improve(record, fields, complaints=told)
        changed = any(again.fields[f.name].data != record.fields[f.name].data for f in fields)
        return again if changed else None


def _open(value: Value) -> bool:
    """A sure reading that breaks a rule is a fact about the document, not a mistake."""
    sure = value.evidence is not None and value.evidence.method not in ("model", "derived")
    return not value.edited and not value.checked and (value.flag is not None or not sure)


def _as_kind(value: Value, kind: Kind) -> Value:
    data = str(value.data) if kind is Kind.NUMBER else value.data
    return replace(value, data=data, kind=kind)


def _grounded(
    fields: Fields, document: Document, template: Template, complaints: dict[str, Message]
) -> Fields:
    from sheaf.fields.ground import ground

    found = {}
    for name, value in fields.items():
        column = template.by_name[name].column()
        evidence = ground(document, column, value.data, method="derived")
        found[name] = replace(value, evidence=evidence)
        if evidence is None:
            complaints[name] = Message(
                "validator.not_on_page",
                f"The document does not say {value.data}. Check it against the page.",
                f"文档中找不到 {value.data}。请对照原文核对。",
            )
    return found


def _misfit(column: Column, value: Value) -> Message | None:
    data = value.data
    if data is None or _fits(column, data):
        return None
    en, zh = _KINDS.get(column.kind) or (
        f"one of {', '.join(column.options)}",
        f"{'、'.join(column.options)} 之一",
    )
    return Message(
        "validator.kind",
        f"{column.title('en')} must be {en}, and is {str(data)[:100]}. Correct it.",
        f"{column.title('zh')}应为{zh}，现为 {str(data)[:100]}。请更正。",
    )


def _fits(column: Column, data: object) -> bool:
    try:
        match column.kind:
            case Kind.NUMBER:
                return Decimal(str(data)).is_finite()
            case Kind.DATE:
                return date.fromisoformat(str(data)).isoformat() == data
            case Kind.YESNO:
                return isinstance(data, bool) or data in ("yes", "no")
            case Kind.LIST:
                return isinstance(data, list)
            case Kind.CHOICE:
                return not column.options or data in column.options
    except (ValueError, ArithmeticError):
        return False
    return True
