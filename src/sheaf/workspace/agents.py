"""`Workspace.agents`: run one agent by hand, accept what it gives, and save agents by name."""

import asyncio
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from msgspec import Struct

from sheaf.agents.agent import Agent
from sheaf.agents.alone import Alone, after
from sheaf.agents.envelope import Envelope
from sheaf.agents.estimate import Estimate, estimate
from sheaf.agents.roles import SavedAgents, build, spec_of
from sheaf.agents.spec import SETTINGS, AgentSpec
from sheaf.engine.names import BUILT_IN, as_value
from sheaf.engine.problems import PreflightError
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.fields.store import TemplateLike
from sheaf.fields.template import Template
from sheaf.llm.ledger import Account
from sheaf.llm.models import no_model
from sheaf.nodes.flows import Flow
from sheaf.nodes.types.agent import AgentNode
from sheaf.records.record import Record
from sheaf.records.schema import Column, Schema
from sheaf.tables import reading
from sheaf.tables.rows import by_ids, one
from sheaf.tables.writing import Arrival
from sheaf.workspace.waiting import wait_for

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

MOST_AT_ONCE = 1000  # More is a job for a workflow, which can be paused and resumed.
KEPT_RESULTS = 5000
AT_A_TIME = 8
DEFAULT_TABLE = "results"

Settings = str | Mapping[str, Any]  # An agent's name, or its settings.

_TITLES = {
    "parser": ("Parser", "解析"),
    "judge": ("Judge", "判断"),
    "writer": ("Writer", "写作"),
    "validator": ("Validator", "校验"),
}


class AgentInfo(Struct, frozen=True):
    name: str
    role: str
    title: Message
    settings: dict[str, Any]
    saved: bool


class _Offer(NamedTuple):
    """A result that has not been accepted yet."""

    records: list[Record]
    schema: Schema
    row: int | None


class Agents:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._services = workspace.services
        self._saved = SavedAgents(workspace.services.database)
        self._offers: dict[str, _Offer] = {}
        self._lock = threading.Lock()

    def all(self) -> list[AgentInfo]:
        """The four roles, then the saved agents."""
        roles = [
            AgentInfo(role, role, Message(f"agent.{role}", *title), {"agent": role}, False)
            for role, title in _TITLES.items()
        ]
        return roles + [
            AgentInfo(name, spec.agent, Message("agent.saved", name), _json(spec), True)
            for name, spec in self._saved.all().items()
        ]

    def schema(self, agent: str) -> dict[str, Any]:
        """Of the settings that this role or saved agent takes."""
        role = self._saved.resolve(spec_of({"agent": agent})).agent
        whole = AgentSpec.model_json_schema()
        own = {name: whole["properties"][name] for name in SETTINGS[role] if name != "agent"}
        return whole | {"properties": own, "required": []}

    def save(self, name: str, settings: Mapping[str, Any]) -> None:
        spec = spec_of(settings)
        build(spec.model_copy(update={"model": "none"}), self._services).contract(Schema())
        self._saved.save(name, spec)

    def delete(self, name: str) -> None:
        self._saved.delete(name)

    def run(
        self,
        agent: Settings,
        *,
        files: Iterable[int] = (),
        table: int | str | None = None,
        rows: Sequence[int] = (),
        records: Iterable[Record | Mapping[str, Any]] = (),
    ) -> list[Envelope]:
        """Run on the workspace's files, on a table's rows, or on records. Nothing is saved."""
        worker = build(_spec(agent), self._services)
        given = [r if isinstance(r, Record) else _record(r) for r in records]
        schema = Schema(
            tuple({n: Column(n, v.kind) for r in given for n, v in r.fields.items()}.values())
        )
        inputs: list[tuple[int | None, Record]] = [(None, record) for record in given]
        inputs += [(None, record) for record in self._workspace.documents.records(files)]
        if table is not None and rows:
            schema, stored = self._rows(table, rows)
            inputs += stored
        if len(inputs) > MOST_AT_ONCE:
            raise SheafError(
                "agent.too_many",
                f"An agent runs by hand on up to {MOST_AT_ONCE} rows. Run more in a workflow.",
                f"手动运行智能体最多 {MOST_AT_ONCE} 行。更多的请用工作流运行。",
            )
        provides = self._checked(worker, schema)
        return wait_for(self._run(worker, inputs, schema, provides))

    def _rows(
        self, table: int | str, ids: Sequence[int]
    ) -> tuple[Schema, list[tuple[int | None, Record]]]:
        catalog, connection = self._services.tables.catalog, self._services.database.connection
        found = catalog.get(table)
        stored = [one(connection, row, found) for row in ids]
        columns = tuple(Column(c.name, c.kind, c.titles, c.options) for c in found.columns)
        records = reading.records(connection, found, catalog.items(found), stored)
        return Schema(columns, template=found.layout.template), list(zip(ids, records, strict=True))

    def _checked(self, agent: Agent, schema: Schema) -> Schema:
        contract = agent.contract(schema)
        if contract.problems:
            raise SheafError.of(contract.problems[0])
        known = {c.name for c in schema.columns} | {*self._services.settings.variables, *BUILT_IN}
        if missing := [name for name in contract.references if name not in known]:
            raise SheafError(
                "agent.no_field",
                f"The agent refers to {missing[0]}, which is neither a field here nor a variable."
                " Correct the name, or run it on rows that a parser has filled.",
                f"智能体引用了 {missing[0]}，但它既不是这里的字段，也不是变量。"
                "请更正名称，或对已解析的表格行运行。",
            )
        return contract.provides

    async def _run(
        self,
        agent: Agent,
        inputs: Sequence[tuple[int | None, Record]],
        schema: Schema,
        provides: Schema,
    ) -> list[Envelope]:
        run, places = f"agent-{os.urandom(4).hex()}", asyncio.Semaphore(AT_A_TIME)

        async def each(row: int | None, record: Record) -> Envelope:
            step = self._step(run, schema)
            try:
                if record.reason is not None and record.source and not record.source.content:
                    raise SheafError.of(record.reason)
                async with places:
                    result = await agent.run(record, step)
            except SheafError as error:
                where = {"file": record.source.file} if record.source else {}
                return Envelope(step.key, {**where}, {}, {}, "failed", error.message)
            made = after(record if row is None else Record(source=record.source), result)
            with self._lock:
                self._offers[step.key] = _Offer(made, provides, row)
                if len(self._offers) > KEPT_RESULTS:
                    del self._offers[next(iter(self._offers))]
            return msgspec.convert(result.trace, Envelope)

        return await asyncio.gather(*(each(row, record) for row, record in inputs))

    def _step(self, run: str, schema: Schema) -> Alone:
        compute = self._workspace.runs.pool.compute
        return Alone(run, schema, self._services.settings.variables, compute)

    def result(self, task_id: str) -> list[Record]:
        """What an envelope's output would write: the values with their evidence and flags."""
        return self._offer(task_id).records

    def accept(self, task_ids: Iterable[str], table: str | None = None) -> list[str]:
        """Write results into the rows that they came from, and give the tables' names.

        One that came from a file or a record goes to `table`, by default the template's. No
        person's correction is overwritten.
        """
        store = self._services.tables
        written: dict[str, None] = {}
        offers = {task: self._offer(task) for task in task_ids}
        with store.database.write() as connection:
            for task, (records, schema, row) in offers.items():
                if row is None:
                    name = table or schema.template or DEFAULT_TABLE
                    store.write(name, schema, [Arrival(record, task) for record in records], task)
                    written[name] = None
                for stored in by_ids(connection, [] if row is None else [row]):
                    with store.changing() as change:
                        target = change.table(stored.table)
                        change.catalog.adopt(target, schema.columns)
                    store.fill(stored.id, records[0].fields, "", task, records[0].items or None)
                    written[target.name] = None
        return list(written)

    def _offer(self, task_id: str) -> _Offer:
        if task_id not in self._offers:
            raise NotFoundError(
                "agent.no_result",
                "That result is no longer held. Run the agent again, which costs nothing.",
                "该结果已不存在。请重新运行智能体，已记录的回答不会重复计费。",
            )
        return self._offers[task_id]

    def forget(self, content: str) -> None:
        """Drop the results that came from this document."""
        with self._lock:
            self._offers = {
                task: offer
                for task, offer in self._offers.items()
                if all(r.source is None or r.source.content != content for r in offer.records)
            }

    def as_workflow(self, steps: Sequence[Settings], name: str = "") -> dict[str, Any]:
        """Steps done by hand, in order, as a workflow that ends by writing a table."""
        specs = [_spec(step) for step in steps]
        roles = [self._saved.resolve(spec).agent for spec in specs]
        ids = [f"{r}_{n + 1}" if roles.count(r) > 1 else r for n, r in enumerate(roles)] + ["write"]
        nodes = [
            {"id": ids[n], "type": "agent", "config": _json(spec), "next": ids[n + 1]}
            for n, spec in enumerate(specs)
        ]
        return {"name": name, "nodes": [*nodes, {"id": "write", "type": "write_table"}]}

    def criteria(
        self, text: str, template: TemplateLike | None = "resume", model: str | None = None
    ) -> list[dict[str, Any]]:
        """A job description or review policy as a judge's criteria, for the user to edit."""
        from sheaf.agents.criteria import drafted

        fields = None if template is None else self._services.templates.get(template)
        found = wait_for(drafted(text, fields, self._services.models.cascade(model)))
        return [criterion.model_dump(mode="json", exclude_defaults=True) for criterion in found]

    def wordings(self, template: TemplateLike, model: str | None = None) -> Template:
        """The template with a model's labels for its described fields. A saved one is updated."""
        from sheaf.agents import wordings

        cascade, before = (
            self._services.models.cascade(model),
            self._services.templates.get(template),
        )
        if not cascade:
            raise no_model()
        names = [name for name, field in before.by_name.items() if wordings.is_bare(field)]
        worded = wait_for(wordings.with_wordings(before, names, cascade, Account()))
        wordings.keep(before, worded, names, self._services)
        return worded

    def estimate(
        self,
        flow: Flow,
        paths: Iterable[str | os.PathLike[str]] = (),
        *,
        files: Iterable[int] = (),
        params: Mapping[str, Any] | None = None,
    ) -> Estimate:
        """What a run would spend. A sample of the documents is read, and no model is called."""
        workflows = self._workspace.workflows
        plan = workflows.plan(workflows.get(flow), params or {}, None)
        if errors := [problem for problem in plan.problems if problem.severity == "error"]:
            raise PreflightError.listing(errors)
        agents = [p.node.agent for p in plan.everywhere() if isinstance(p.node, AgentNode)]
        records = [*self._services.library.take(paths), *self._workspace.documents.records(files)]
        compute = self._workspace.runs.pool.compute
        return wait_for(
            estimate(agents, records, lambda schema: Alone("", schema, plan.variables, compute))
        )


def _spec(agent: Settings) -> AgentSpec:
    return spec_of({"agent": agent} if isinstance(agent, str) else agent)


def _json(spec: AgentSpec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True)


def _record(fields: Mapping[str, Any]) -> Record:
    return Record({name: as_value(data) for name, data in fields.items()})
