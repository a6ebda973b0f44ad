"""The ladder's last rung: ask a model for the fields of one document that are still in doubt."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from sheaf.agents.agent import Agent, Task
from sheaf.agents.claims import Claim, claim_schema, described, read_claim
from sheaf.agents.doubts import Chooser
from sheaf.agents.line_items import ItemAsker, with_items
from sheaf.agents.passages import DATA_ONLY, MOST_TOKENS, Passages, fenced
from sheaf.agents.weighing import failed_checks, rechecked, weighed
from sheaf.documents.model import Document
from sheaf.errors import Message
from sheaf.fields.reader.read import read_fields
from sheaf.fields.template import Field, Template
from sheaf.library.pictures import picture
from sheaf.llm.cascade import Reading
from sheaf.llm.faults import ModelError
from sheaf.llm.prompt import Prompt, Turn, object_of
from sheaf.records.record import Fields, Record, Status

FIELDS_A_CALL = 10
MOST_PICTURES = 2
PICTURE_PIXELS = 1400  # On the longer side: small print is legible, and providers shrink no more.
FEWEST_TOKENS = 200  # Of passages, when a server's window turns out to be small.

SYSTEM = (
    'Reply in JSON, for each field: {"FIELD": {"quote": "its label and value, copied exactly",'
    f' "value": "…"}}}}. Give null if unsure or not stated. {DATA_ONLY}'
)


class Asker:
    def __init__(self, agent: Agent, task: Task, document: Document, template: Template) -> None:
        self._agent = agent
        self._task = task
        self._document = document
        self._template = template
        self._passages = Passages(document)
        self._tokens = min(MOST_TOKENS, agent.cascade.window // 3)
        self._helpers: Fields = {}

    async def improve(
        self,
        record: Record,
        fields: Sequence[Field],
        *,
        items: bool = False,
        complaints: Mapping[str, str] | None = None,
    ) -> Record:
        """If every model fails, what was asked for keeps its value and is flagged."""
        task, template = self._task, self._template
        task.input["asked"] = [field.name for field in fields] + ["items"] * items
        if self._passages.withheld:
            task.notes.append(_withheld(len(self._passages.withheld)))
        if helpers := [field.name for field in template.fields if field.helper]:
            read = await task.step.compute(
                _read_again, self._document, template, record, task.step.today
            )
            self._helpers = {name: read[name] for name in helpers if name in read}
        waiting = list(fields)
        try:
            while waiting:
                record = await self._ask(record, waiting[:FIELDS_A_CALL], complaints or {})
                del waiting[:FIELDS_A_CALL]
            if items:
                asker = ItemAsker(self._agent, task, self._passages, template)
                record = with_items(record, await asker.ask(record), template, self._helpers)
        except ModelError as error:
            self._agent.give_up(task, error)
            flagged = {
                field.name: replace(record.fields[field.name], flag=error.message)
                for field in waiting
                if record.fields[field.name].flag is None
            }
            record = replace(record, fields=record.fields | flagged, reason=error.message)
            return record if record.review else replace(record, verdict=Status.REVIEW)
        return record

    async def _ask(
        self, record: Record, fields: Sequence[Field], complaints: Mapping[str, str]
    ) -> Record:
        chooser = Chooser(self._passages, record)
        rows = await asyncio.to_thread(chooser.rows_for, fields, self._tokens)
        pictures = await self._pictures(rows)
        if not rows and not pictures:
            return record
        lines = [f"{described(field)} {complaints.get(field.name, '')}".strip() for field in fields]
        text = "\n".join([fenced(self._passages.text(rows)), "Fields:", *lines])
        prompt = Prompt(
            f"{SYSTEM}\n{self._agent.instructions(self._task)}".strip(),
            (Turn("user", text, pictures),),
            object_of({field.name: claim_schema(field) for field in fields}),
        )
        try:
            answer = await self._agent.cascade.ask(
                prompt, lambda said: self._read(record, fields, rows, said), self._task.account
            )
        except ModelError as error:
            size = self._passages.size(rows)
            if error.cause == "too_long" and min(size, self._tokens) > FEWEST_TOKENS:
                self._tokens = min(size, self._tokens) // 2
            elif error.cause not in ("too_long", "cut_off") or len(fields) == 1:
                raise
            half = (len(fields) + 1) // 2
            for part in filter(None, (fields[:half], fields[half:])):
                record = await self._ask(record, part, complaints)
            return record
        self._task.answered_by(answer.model, answer.complaints)
        return answer.value

    def _read(
        self, record: Record, fields: Sequence[Field], rows: Collection[int], said: dict[str, Any]
    ) -> Reading[Record]:
        claims = {
            field.name: read_claim(field, said[field.name], self._passages, rows)
            if field.name in said
            else Claim(None, complaint=f"{field.name} is missing.")
            for field in fields
        }
        changes = weighed(record, claims, self._template, self._document)
        complaints = [claim.complaint for claim in claims.values() if claim.complaint]
        if not changes:
            return record, complaints
        better = replace(record, fields=record.fields | changes)
        better = rechecked(better, self._template, self._helpers)
        failed = {
            name: flag
            for name, flag in failed_checks(better).items()
            if name in changes and changes[name].data != record.fields[name].data
        }
        return better, complaints + [f"{name}: {flag.en}" for name, flag in failed.items()]

    async def _pictures(self, rows: Collection[int]) -> tuple[bytes, ...]:
        source, library = self._task.record.source, self._agent.desk.library
        if source is None or not self._agent.cascade.sees:
            return ()
        shown = {self._passages.rows[index].page for index in rows}
        scans = [
            p for p in self._document.pages if p.kind == "scan" and (p.number in shown or not shown)
        ]
        place = (library.originals, source.content, source.member or source.file)
        pictures = []
        for page in scans[:MOST_PICTURES]:
            scale = PICTURE_PIXELS / max(page.width, page.height)
            pictures.append(
                await self._task.step.compute(picture, *place, page, scale, library.password)
            )
        return tuple(pictures)


def _read_again(document: Document, template: Template, record: Record, today: date) -> Fields:
    """For the helper fields, which the checks need and a finished record no longer has."""
    return read_fields(document, template, today=today, known=record.fields, set_aside=False).fields


def _withheld(rows: int) -> Message:
    return Message(
        "agent.withheld",
        f"{rows} line(s) of the document give orders to a model, so the model was not shown them.",
        f"文档中有 {rows} 行文字在向模型下达指令，因此未发给模型。",
    )
