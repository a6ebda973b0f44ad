"""`workspace.runs`: start, resume and look back on runs."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from filelock import Timeout
from msgspec.structs import replace

from sheaf.engine import history
from sheaf.engine.debugger import Debugger
from sheaf.engine.graph import members
from sheaf.engine.monitor import Monitor
from sheaf.engine.params import plain
from sheaf.engine.plan import Plan
from sheaf.engine.pool import Pool, default_jobs
from sheaf.engine.problems import PreflightError, Problem, suggest
from sheaf.engine.runtime import Runtime
from sheaf.engine.scheduler import Scheduler
from sheaf.engine.store import RunStore, Setup, no_run
from sheaf.engine.views import StepView, Summary
from sheaf.engine.workflow import Workflow, parse_workflow
from sheaf.errors import Message, NotFoundError, SheafError
from sheaf.nodes import flows
from sheaf.nodes.flows import Flow
from sheaf.nodes.services import Services
from sheaf.records.record import Record
from sheaf.records.schema import Schema
from sheaf.storage.places import expanded
from sheaf.workspace import run_inputs
from sheaf.workspace.run import Run, check_output, run_lock
from sheaf.workspace.run_inputs import PathLike, Records
from sheaf.workspace.workflows import Workflows

LOCK_SECONDS = 1.0  # Whoever only asks whether a run is live holds its lock for a moment.
MOST_JOBS = 256


class _Means(NamedTuple):
    """How one attempt is carried out. None of it can change a result."""

    jobs: int | None = None
    executor: Executor | None = None
    debugger: Debugger | None = None
    cluster: str | None = None


class Runs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database
        self._workflows = Workflows(services)
        self._live: dict[int, Scheduler] = {}

    @cached_property
    def pool(self) -> Pool:
        """Shared by all runs that ask for no other. It starts no process until it is used."""
        return Pool()

    def close(self) -> None:
        for run in list(self._live):
            self._handle(run).interrupt()
        if "pool" in vars(self):
            vars(self).pop("pool").shutdown(cancel_futures=True)

    def start(
        self,
        flow: Flow,
        paths: PathLike | Iterable[PathLike] = (),
        *,
        records: Records | None = None,
        schema: Schema | None = None,
        params: Mapping[str, Any] | None = None,
        table: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        cluster: str | None = None,
        allow_hosts: Iterable[str] = (),
        breakpoints: Iterable[str] = (),
        stepping: bool = False,
        password: str | None = None,
        output: PathLike | None = None,
        today: date | None = None,
        trial: bool = False,
        earlier: int = 0,
        on_store: Callable[[int], None] = lambda run: None,
    ) -> Run:
        """Check the workflow, store the run and return while it goes on.

        `output` is checked now and remembered for `resume`; `Run.export` writes it.
        The first `earlier` records have been through this job, and repeat none of their effects.
        `on_store` gets the run's id inside the transaction that stores the run.
        """
        found = flows.find(flow, self._services)
        workflow = found.workflow
        inputs = run_inputs.gather(self._services, paths, records, schema)
        if output is not None:
            check_output(expanded(output), inputs.files)
        setup = Setup(
            workflow=workflow.data(),
            table=(table or "").strip() or workflow.name,
            today=today or date.today(),
            nonce=os.urandom(8).hex(),
            reference=found.reference,
            params=_plain(params),
            paths=inputs.paths,
            inputs=inputs.schema,
            allow_hosts=tuple(allow_hosts),
            output=None if output is None else str(expanded(output).absolute()),
            earlier=earlier,
        )
        means = _means(jobs, executor, Debugger(breakpoints, stepping=stepping), cluster)
        plan, setup = self._prepare(workflow, setup, means, inputs.unfit)
        self._unlock(password)
        with ExitStack() as held:
            means = self._connected(means, held)
            with self._database.write():
                store = RunStore.create(self._database, workflow.name, trial=trial)
                held.enter_context(self._claim(store.run))
                store.setup = setup
                if not inputs.paths:
                    store.add(inputs.records)
                    store.update(taken=True)
                on_store(store.run)
            intake = iter(inputs.records) if inputs.paths else None
            return self._launch(store, setup, plan, intake, means, held)

    def resume(
        self,
        run: str | int | None = None,
        *,
        flow: Flow | None = None,
        params: Mapping[str, Any] | None = None,
        items: Collection[int] | None = None,
        node: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        cluster: str | None = None,
        allow_hosts: Iterable[str] = (),
        breakpoints: Iterable[str] = (),
        password: str | None = None,
    ) -> Run:
        """Continue a run, and retry its failures, or only those among `items`.

        They follow the workflow as it is now written, and items that have ended keep their rows.
        With `node`, that node and all after it run afresh instead.
        """
        store = self._store(self.latest().id if run is None else run)
        means = _means(jobs, executor, Debugger(breakpoints), cluster)
        self._unlock(password)
        with ExitStack() as held:
            held.enter_context(self._claim(store.run))
            setup = store.setup
            workflow = self._as_now(setup) if flow is None else self._workflows.get(flow)
            setup = replace(
                setup,
                workflow=workflow.data(),
                params=_still_named(setup.params, workflow) | _plain(params),
                allow_hosts=tuple(dict.fromkeys((*setup.allow_hosts, *allow_hosts))),
            )
            plan, setup = self._prepare(workflow, setup, means)
            means = self._connected(means, held)
            intake = None if store.get("taken")[0] else run_inputs.rest(self._services, store)
            if node is None:
                run_inputs.refresh_failed(self._services, store, items)
            with self._database.write():
                setup = _reopen(store, setup, plan, node, items)
                store.setup = setup
                attempt = store.get("attempt")[0] + 1
                store.update(
                    state="running", attempt=attempt, reason=None, request=None, ended=None
                )
            return self._launch(store, setup, plan, intake, means, held)

    def rerun(self, run: str | int, node: str, **options: Any) -> Run:
        """Run `node` and all after it afresh, reusing nothing of theirs. Options as `resume`'s."""
        return self.resume(run, node=node, **options)

    def try_node(
        self,
        flow: Flow,
        node: str,
        fields: Record | Mapping[str, Any],
        params: Mapping[str, Any] | None = None,
        allow_hosts: Iterable[str] = (),
        file: PathLike | None = None,
    ) -> StepView:
        """Run one node alone, on a typed input and perhaps a file. Its effects are real."""
        workflow = self._workflows.get(flow)
        planned = {
            p.path: p for p in self._workflows.plan(workflow, params or {}, None).everywhere()
        }
        if node not in planned:
            raise NotFoundError.of(_no_node(node, planned))
        chosen = planned[node]
        ends = dict.fromkeys(chosen.contract.outcomes) or None
        alone: dict[str, Any] = workflow.data()
        alone |= {"nodes": [chosen.spec.data() | {"next": ends}], "inputs": {}}
        record = run_inputs.as_record(fields, chosen.upstream)
        if file is not None:
            record = replace(
                next(self._services.library.take([file]), record), fields=record.fields
            )
        schema = run_inputs.schema_of([record]) | chosen.upstream
        declared = {key: value for key, value in (params or {}).items() if key in workflow.params}
        run = self.start(
            alone | {"params": {**(params or {}), **alone.get("params", {})}},
            records=[record],
            schema=schema,
            params=declared,
            allow_hosts=allow_hosts,
            trial=True,
        )
        summary = run.wait()
        if not (steps := run.steps(node=chosen.spec.id)):
            raise SheafError.of(summary.reason or record.reason or _no_node(node, ()))
        return steps[0]

    def get(self, run: str | int) -> Run:
        return self._handle(self._store(run).run)

    def history(self, limit: int = 50, workflow: str | None = None) -> list[Summary]:
        """The latest first."""
        return self._summaries("workflow = coalesce(?, workflow)", workflow, limit=limit)

    def unfinished(self) -> list[Summary]:
        """Runs that were paused, or whose process died: those to offer to resume."""
        stopped = self._summaries("state IN ('running', 'paused')")
        return [summary for summary in stopped if summary.state != "running"]

    def latest(self) -> Run:
        """The run that `resume` takes by default. Failures count only in a job's latest run."""
        newest = "id IN (SELECT max(id) FROM runs WHERE NOT trial GROUP BY workflow)"
        summaries = self._summaries(f"state != 'cancelled' AND ({newest} OR state != 'finished')")
        if not summaries:
            raise NotFoundError(
                "run.none",
                "There is no run to resume. Start one with `sheaf run`.",
                "没有可继续的运行。请用 `sheaf run` 开始。",
            )
        wanting = [s for s in summaries if s.state != "running" and not s.complete]
        return self.get((wanting or summaries)[0].run)

    def prune(self, keep: int = 20, days: float | None = None) -> int:
        """Delete all but the latest `keep` runs; with `days`, only those at least that old.

        Tables, corrections and runs that can still be continued are never touched.
        """
        spared = {int(s.run) for s in self._summaries("state IN ('running', 'paused')")}
        pruned = history.prune(self._database, keep, days, (spared | set(self._live)).__contains__)
        for run in pruned:
            with suppress(OSError):
                Path(run_lock(self._services, run).lock_file).unlink()
        return len(pruned)

    def forget(self, content: str) -> None:
        history.forget(self._database, content)

    def _summaries(self, condition: str, *parameters: Any, limit: int = -1) -> list[Summary]:
        query = f"SELECT id FROM runs WHERE NOT trial AND {condition} ORDER BY id DESC LIMIT ?"
        rows = self._database.connection.execute(query, (*parameters, limit)).fetchall()
        return [self._handle(run).summary for (run,) in rows]

    def _store(self, run: str | int) -> RunStore:
        if not str(run).isdecimal() or len(str(run)) > 18:
            raise no_run(str(run))
        store = RunStore(self._database, int(run))
        store.get("id")
        return store

    def _handle(self, run: int) -> Run:
        return Run(self._services, RunStore(self._database, run), self._live.get(run))

    def _claim(self, run: int) -> Any:
        try:
            return run_lock(self._services, run).acquire(timeout=LOCK_SECONDS)
        except Timeout:
            raise SheafError(
                "run.live",
                f"Run {run} is still running. Wait for it, or stop it: `sheaf runs pause {run}`.",
                f"运行 {run} 仍在进行。请等待，或用 `sheaf runs pause {run}` 暂停它。",
            ) from None

    def _unlock(self, password: str | None) -> None:
        if password := password or os.environ.get("SHEAF_PDF_PASSWORD"):
            self._services.library.password = password

    def _as_now(self, setup: Setup) -> Workflow:
        if setup.reference is not None:
            with suppress(NotFoundError):
                return flows.find(setup.reference, self._services).workflow
        return parse_workflow(setup.workflow)

    def _prepare(
        self, workflow: Workflow, setup: Setup, means: _Means, for_documents: Message | None = None
    ) -> tuple[Plan, Setup]:
        plan = self._workflows.plan(workflow, setup.params, setup.inputs)
        problems = [*plan.problems, *self._workflows.refused(plan, setup.allow_hosts)]
        paths = [planned.path for planned in plan.everywhere()]
        for node in means.debugger.breakpoints.difference(paths) if means.debugger else ():
            problems.append(Problem(None, _no_node(node, paths)))
        if for_documents is not None and plan.documents:
            problems.append(Problem(None, for_documents))
        if any(problem.severity == "error" for problem in problems):
            raise PreflightError.listing(problems)
        return plan, replace(setup, schema=(setup.inputs or Schema()) | plan.provides)

    def _connected(self, means: _Means, held: ExitStack) -> _Means:
        """Before anything is stored, so that a cluster that is refused leaves no run behind."""
        if means.cluster is None:
            return means
        from sheaf.engine.cluster import Cluster

        library = self._services.library
        cluster = held.enter_context(Cluster(means.cluster, self.pool, lambda: library.password))
        return means._replace(executor=cluster, jobs=means.jobs or cluster.jobs)

    def _launch(
        self,
        store: RunStore,
        setup: Setup,
        plan: Plan,
        intake: Iterator[Record] | None,
        means: _Means,
        held: ExitStack,
    ) -> Run:
        executor = means.executor
        if executor is None and means.jobs is not None:
            executor = Pool(means.jobs)
            held.callback(executor.shutdown, cancel_futures=True)
        runtime = Runtime(
            *(store, setup, plan, Monitor(history.tally(store)), executor or self.pool),
            jobs=means.jobs or default_jobs(),
            allowed_hosts=frozenset((*self._services.settings.allowed_hosts, *setup.allow_hosts)),
            debugger=means.debugger or Debugger(),
        )
        held.callback(self._live.pop, store.run, None)
        scheduler = self._live[store.run] = Scheduler(runtime, intake, held.pop_all().close)
        scheduler.start()
        return Run(self._services, store, scheduler)


def _plain(params: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: plain(value) for name, value in (params or {}).items()}


def _still_named(params: Mapping[str, Any], workflow: Workflow) -> dict[str, Any]:
    """A parameter that an edit has removed must not keep the run from being resumed."""
    written = workflow.model_dump_json()
    return {name: value for name, value in params.items() if name in written}


def _means(
    jobs: int | None, executor: Executor | None, debugger: Debugger, cluster: str | None
) -> _Means:
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise SheafError(
            "run.bad_jobs",
            f"The number of jobs must be from 1 to {MOST_JOBS}, not {jobs}.",
            f"并行任务数须在 1 到 {MOST_JOBS} 之间，而不是 {jobs}。",
        )
    return _Means(jobs, executor, debugger, cluster)


def _reopen(
    store: RunStore, setup: Setup, plan: Plan, node: str | None, items: Collection[int] | None
) -> Setup:
    ids = [planned.spec.id for planned in plan.nodes]
    if node is None:
        store.reopen_failed(items)
    elif node not in ids:
        raise NotFoundError.of(_no_node(node, ids))
    else:
        dirty = [ids[index] for index in members(plan.graph.reach[ids.index(node)])]
        store.redo(dirty, items)
        setup = replace(setup, reruns=setup.reruns | {n: setup.reruns.get(n, 0) + 1 for n in dirty})
    store.release_waiting()
    batches: Sequence[str] = [p.spec.id for p in plan.nodes if p.contract.mode == "batch"]
    if batches and store.pending(0):
        store.redo(batches)  # What is retried may join the batch, and change every rank.
    return setup


def _no_node(node: str, known: Iterable[str]) -> Message:
    en, zh = f"The workflow has no node '{node}'.", f"工作流中没有节点“{node}”。"
    return suggest("workflow.unknown_node", en, zh, node, known)
