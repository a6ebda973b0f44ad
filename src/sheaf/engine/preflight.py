"""The checks on a workflow's built nodes. Each names the node, the cause and the fix."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from sheaf.engine.names import BUILT_IN
from sheaf.engine.node import ERROR, OK, UNKNOWN
from sheaf.engine.plan import Plan, Planned
from sheaf.engine.problems import Problem, suggest, unknown_setting
from sheaf.engine.workflow import NodeSpec, Parameter, Workflow
from sheaf.errors import Message
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Kind

# How much is known of the fields at a node: all; all but the inputs' own; or too little to say.
Sight = Literal["all", "unsure", "blind"]

_READ_AS = {
    Kind.NUMBER: {Kind.IDENTIFIER},
    Kind.TEXT: set(Kind),
    Kind.IDENTIFIER: {Kind.TEXT, Kind.NUMBER},
    Kind.CHOICE: {Kind.TEXT, Kind.YESNO},
    Kind.ANY: set(Kind),
}


def _problem(node: str | None, code: str, en: str, zh: str) -> Problem:
    return Problem(node, Message(f"workflow.{code}", en, zh))


def unknown_keys(workflow: Workflow) -> Iterator[Problem]:
    for key in workflow.model_extra or ():
        yield unknown_setting(None, key, Workflow.model_fields)
    for name, parameter in workflow.params.items():
        for key in parameter.model_extra or ():
            yield unknown_setting(None, f"params.{name}.{key}", Parameter.model_fields)
    for spec in workflow.nodes:
        for key in spec.model_extra or ():
            yield unknown_setting(spec.id, key, NodeSpec.model_fields)


def declared_inputs(declared: Schema, given: Schema) -> Iterator[Problem]:
    names = [column.name for column in given.columns]
    for column in declared.columns:
        if column.name not in names:
            en = f"The workflow needs records with a column '{column.name}'."
            zh = f"工作流需要输入记录含有“{column.name}”列。"
            yield Problem(None, suggest("workflow.missing_input", en, zh, column.name, names))


def wiring(planned: Planned, *, nested: bool) -> Iterator[Problem]:
    node, contract, routes = planned.spec.id, planned.contract, planned.spec.routes
    yield from (Problem(node, message) for message in contract.problems)
    yield from (Problem(node, message, "warning") for message in contract.warnings)
    if nested and contract.mode == "batch":
        yield _problem(
            node,
            "nested_batch",
            "It needs all the items, so it cannot be inside a loop or sub-workflow. Move it out.",
            "它需要全部条目，不能放在循环或子工作流内。请移到外层。",
        )
    if contract.final and any(routes.values()):
        en, zh = "It ends its path. Remove its `next`.", "它是路径的终点。请删除 `next`。"
        yield _problem(node, "after_terminal", en, zh)
    if None in routes and not contract.decides:
        return
    # `ok` stands for every outcome of a node that does not exist to branch.
    outcomes = contract.outcomes if contract.decides else (*contract.outcomes, OK)
    for outcome in routes:
        if outcome is not None and outcome not in (*outcomes, ERROR):
            en = f"Its `next` maps '{outcome}', which is not one of its outcomes."
            zh = f"`next` 中的“{outcome}”不是它的结果之一。"
            known = (*outcomes, ERROR)
            yield Problem(node, suggest("workflow.unknown_outcome", en, zh, outcome, known))
    for outcome in () if OK in routes and not contract.decides else contract.outcomes:
        if outcome not in routes and outcome != UNKNOWN:
            yield _problem(
                node,
                "unwired_branch",
                f"Its branch '{outcome}' is not wired. Map it in `next` to a node,"
                f' or write "{outcome}": null to end the path there.',
                f"分支“{outcome}”未连接。请在 `next` 中指定节点，或写 null 结束。",
            )


def no_variable(node: str, name: str, variables: Iterable[str]) -> Problem:
    en = f"'{name}' is not a parameter or variable. Declare it under `params`."
    zh = f"“{name}”不是参数或变量。请在 `params` 中声明。"
    return Problem(node, suggest("workflow.unknown_name", en, zh, name, variables))


def unbound(planned: Planned, names: set[str], variables: Iterable[str]) -> Iterator[Problem]:
    for name in sorted(names - set(planned.contract.references)):
        yield no_variable(planned.spec.id, name, variables)


def needs(
    planned: Planned, variables: Collection[str], sight: Sight, inputs: Schema
) -> Iterator[Problem]:
    node, contract = planned.spec.id, planned.contract
    upstream = {column.name: column for column in planned.upstream.columns}
    wanted = [*contract.requires, *(Column(name, Kind.NUMBER) for name in contract.numbers)]
    for name in dict.fromkeys([*contract.references, *(column.name for column in wanted)]):
        if name in upstream or name in variables or name in BUILT_IN or sight == "blind":
            continue
        if sight == "unsure":
            en = f"Nothing upstream sets '{name}', so the input records must have that column."
            zh = f"上游没有设置“{name}”，因此输入记录必须含有该列。"
            yield Problem(node, Message("workflow.assumed_input", en, zh), "warning")
        else:
            en = f"It refers to '{name}', which is no field upstream, parameter or variable."
            zh = f"它引用的“{name}”既不是上游字段，也不是参数或变量。"
            known = [*upstream, *variables]
            yield Problem(node, suggest("workflow.unknown_name", en, zh, name, known))
    for column in dict.fromkeys((column.name, column.kind) for column in wanted):
        name, kind = column
        found = upstream.get(name)
        if found and found.kind not in {kind, Kind.ANY, *_READ_AS.get(kind, ())}:
            en = f"It uses '{name}' as a {kind}, but that field's type is {found.kind}."
            zh = f"它把“{name}”当作 {kind} 使用，但该字段的类型是 {found.kind}。"
            message = Message(
                "workflow.type_mismatch", f"{en} Use another field.", f"{zh}请改用其他字段。"
            )
            # One stray cell makes an input's column text, and should fail only its own row.
            lenient = found.kind is Kind.TEXT and found in inputs.columns
            yield Problem(node, message, "warning" if lenient else "error")


def clashes(plan: Plan) -> Iterator[Problem]:
    setters: dict[str, list[Planned]] = {}
    for planned in plan.nodes:
        for column in planned.contract.provides.columns:
            earlier = setters.setdefault(column.name, [])
            rival = next((e for e in earlier if plan.graph.parallel(e.index, planned.index)), None)
            earlier.append(planned)
            if rival is not None:
                yield _problem(
                    planned.spec.id,
                    "parallel_clash",
                    f"It and '{rival.spec.id}' both set '{column.name}' on parallel branches."
                    " Rename one field, or put one node after the other.",
                    f"它与“{rival.spec.id}”在并行分支上都设置“{column.name}”。"
                    "请给其中一个字段改名，或让两个节点先后执行。",
                )
