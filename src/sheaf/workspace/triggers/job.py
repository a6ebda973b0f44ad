"""What a trigger's workflow does, as far as the trigger must know."""

import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from sheaf.engine.problems import PreflightError
from sheaf.nodes import flows
from sheaf.nodes.types.batch import Batch
from sheaf.nodes.types.write_table import WriteTable
from sheaf.workspace.triggers.model import TriggerSpec

if TYPE_CHECKING:
    from sheaf.workspace.workspace import Workspace

_CALL = re.compile(r"/api/triggers/([^/?#]+)/call")


class Job(NamedTuple):
    tables: list[str]  # Those that it writes, in order.
    calls: list[str]  # The triggers that its http nodes call.
    documents: bool
    batch: bool  # A step of it takes all the items at once.
    sort: list[str]  # The job's own order, as a batch node writes it.


def job_of(workspace: "Workspace", spec: TriggerSpec) -> Job:
    """As the workflow is written now. Raises what its preflight finds."""
    workflow = flows.find(spec.flow, workspace.services).workflow
    plan = workspace.workflows.plan(workflow, spec.params, None)
    problems = [*plan.problems, *workspace.workflows.refused(plan, spec.allow_hosts)]
    if any(problem.severity == "error" for problem in problems):
        raise PreflightError.listing(problems)
    nodes = [planned.node for planned in plan.everywhere()]
    urls = [url for planned in plan.everywhere() for url in planned.contract.urls]
    usual = spec.table or workflow.name
    sorts = [node.config.sort for node in nodes if isinstance(node, Batch) and node.config.sort]
    return Job(
        tables=[(n.config.table or usual).strip() for n in nodes if isinstance(n, WriteTable)],
        calls=[unquote(name) for url in urls for name in _CALL.findall(url)],
        documents=plan.documents,
        batch=any(planned.contract.mode == "batch" for planned in plan.nodes),
        sort=sorts[-1] if sorts else [],
    )
