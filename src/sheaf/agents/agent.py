"""What the four agents have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

from msgspec import to_builtins
from msgspec.structs import replace

from sheaf.agents.envelope import MAX_CONTEXT_CHARACTERS, Envelope, Outcome
from sheaf.agents.spec import AgentSpec, Wording, titled, worded
from sheaf.documents.model import Document
from sheaf.engine.node import Contract, Result, Step, StopRun, Usage
from sheaf.errors import Language, Message
from sheaf.expressions.template import TextTemplate
from sheaf.llm.faults import BudgetSpentError, ModelError
from sheaf.llm.ledger import Account
from sheaf.records.record import Record, Status, data_by_name
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Data, Kind

if TYPE_CHECKING:
    from sheaf.fields.learning.store import Layouts
    from sheaf.fields.store import Templates
    from sheaf.library.library import Library
    from sheaf.llm.models import Models
    from sheaf.storage.database import Database
    from sheaf.storage.settings import Settings


class Desk(Protocol):
    """The parts of a workspace that agents work with."""

    @property
    def database(self) -> "Database": ...

    @property
    def settings(self) -> "Settings": ...

    @property
    def library(self) -> "Library": ...

    @property
    def templates(self) -> "Templates": ...

    @property
    def layouts(self) -> "Layouts": ...

    @property
    def models(self) -> "Models": ...


class Task:
    """One agent's work on one record. It gathers what the envelope will tell."""

    def __init__(self, record: Record, step: Step) -> None:
        self.record = record
        self.step = step
        self.account = Account(step.run, [record.source.content] if record.source else [])
        self.input: dict[str, Data] = {"file": record.source.file} if record.source else {}
        self.context: dict[str, Data] = {}
        self.output: dict[str, Data] = {}  # Beyond the fields that it sets.
        self.notes: list[Message] = []
        self.failure: ModelError | None = None

    def answered_by(self, model: str, complaints: Sequence[str]) -> None:
        """`complaints` are those that the model could not meet."""
        for name, entries in (("models", [model]), ("complaints", complaints)):
            known = self.context.get(name)
            if entries:
                self.context[name] = list(
                    dict.fromkeys([*(known if isinstance(known, list) else ()), *entries])
                )

    def within_limit(self, name: str, text: str) -> str:
        """A field of context. What goes over the limit is left out, and a note says so."""
        if len(text) > MAX_CONTEXT_CHARACTERS:
            note = Message(
                "agent.long_context",
                f"{name} has {len(text)} characters, and the model was given only the first"
                f" {MAX_CONTEXT_CHARACTERS}. Check the result, or shorten {name}.",
                f"{name} 有 {len(text)} 个字符，模型只收到前 {MAX_CONTEXT_CHARACTERS} 个。"
                f"请核对结果，或缩短 {name}。",
            )
            self.notes += [] if note in self.notes else [note]
        return text[:MAX_CONTEXT_CHARACTERS]


class Agent(ABC):
    def __init__(self, spec: AgentSpec, desk: Desk) -> None:
        self.spec = spec
        self.desk = desk
        self.language = desk.settings.language
        self.cascade = desk.models.cascade(spec.model, spec.repairs)
        self.text_template = cache(TextTemplate)

    @abstractmethod
    def promise(self, upstream: Schema) -> Contract:
        """The role's own part of the contract."""

    @abstractmethod
    async def work(self, task: Task) -> Result: ...

    def contract(self, upstream: Schema) -> Contract:
        own = self.promise(upstream)
        # The node's own settings may be no more than a saved agent's name.
        reads = (own.reads, self.cascade.identity, self.spec.model_dump_json(exclude_defaults=True))
        return replace(
            own,
            reads="\n".join(reads),
            references=(*own.references, *self.references([self.spec.prompt])),
            problems=(*own.problems, *self.desk.models.problems(self.cascade)),
        )

    async def run(self, record: Record, step: Step) -> Result:
        """Do the work. The result's trace is the envelope."""
        task = Task(record, step)
        try:
            result = await self.work(task)
        except BudgetSpentError as error:
            raise StopRun.of(error.message) from None
        account = task.account
        if account.call_ids:
            task.context["calls"] = list(account.call_ids)
        if task.notes:
            task.context["notes"] = to_builtins(task.notes)
        error_told = task.failure.message if task.failure else result.reason
        output = data_by_name(result.fields) | task.output
        envelope = Envelope(
            step.key, task.input, task.context, output, _outcome(result), error_told
        )
        return replace(
            result,
            trace=envelope.as_json(),
            usage=Usage(account.calls, account.tokens, account.cost) if account.calls else None,
            reusable=task.failure is None,
        )

    def give_up(self, task: Task, error: ModelError) -> None:
        """Every model has failed. The next run asks again, and replays none of this."""
        task.failure = error
        self.desk.models.ledger.spoil(error.calls)

    def column(self, name: str, kind: Kind, titles: dict[Language, str]) -> Column:
        """The agent's main column: as the user named it, or else with this name and heading."""
        spec = self.spec
        return Column(spec.into or name, kind, titled(spec.title) or ({} if spec.into else titles))

    def references(self, wordings: Iterable[Wording]) -> list[str]:
        texts = (worded(wording, self.language) for wording in wordings)
        return [name for text in texts for name in self.text_template(text).references]

    def fill(self, wording: Wording, task: Task, **more: object) -> str:
        """A setting's text, with the row's values and the variables in it."""
        template = self.text_template(worded(wording, self.language))
        names = task.step.names(task.record)
        used = {
            name: more[name] if name in more else names.get(name) for name in template.references
        }
        return template.render(used).strip()

    def instructions(self, task: Task) -> str:
        """The user's own, for the model. Each value in them is a field of context."""
        template = self.text_template(worded(self.spec.prompt, self.language))
        name = " / ".join(template.references)
        return template.render(task.step.names(task.record), lambda v: task.within_limit(name, v))

    async def document(self, task: Task) -> Document | None:
        source, step = task.record.source, task.step
        if source is None or not source.content:
            return None
        return await self.desk.library.read(source, step.compute, step.progress)


def _outcome(result: Result) -> Outcome:
    if result.verdict is Status.FAILED:
        return "failed"
    if result.verdict is Status.SKIPPED:
        return "skipped"
    made = result.parts or (Record(result.fields, result.items or (), verdict=result.verdict),)
    return "review" if any(record.status is Status.REVIEW for record in made) else "done"
