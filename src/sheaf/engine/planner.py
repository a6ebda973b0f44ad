"""Build a workflow's nodes, and find every problem with it before anything runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from hashlib import sha256
from operator import or_
from typing import Any, Protocol

import msgspec
from pydantic import ValidationError

from sheaf.engine import preflight
from sheaf.engine.graph import Graph
from sheaf.engine.node import ERROR, Contract, Node, NodeConfig
from sheaf.engine.params import Binder, resolve
from sheaf.engine.plan import Container, Plan, Planned
from sheaf.engine.problems import PreflightError, Problem, invalid_settings, suggest
from sheaf.engine.workflow import NodeSpec, Workflow
from sheaf.errors import Message, SheafError
from sheaf.records.schema import Column, Schema
from sheaf.records.value import Data, Kind

DEEPEST_NESTING = 8
MOST_NODES_IN_ALL = 10_000  # Sub-workflows that each use the next twice would double without end.
ERROR_FIELD = Schema(columns=(Column(ERROR, Kind.TEXT, {"en": "Error", "zh": "错误"}),))


class Catalogue(Protocol):
    def names(self) -> Iterable[str]: ...

    def find(self, name: str) -> type[Node[Any]] | None: ...

    def build(self, node_type: type[Node[Any]], config: NodeConfig) -> Node[Any]: ...


@dataclass(frozen=True)
class _Place:
    """What is known where a graph, or a node in it, begins."""

    schema: Schema
    sight: preflight.Sight
    prefix: str = ""


class Planner:
    def __init__(self, catalogue: Catalogue, variables: Mapping[str, Data]) -> None:
        self._catalogue = catalogue
        self._variables = variables
        self._planned = 0
        self._inputs = Schema()

    def plan(self, workflow: Workflow, params: Mapping[str, Any], inputs: Schema | None) -> Plan:
        """`inputs` is None when nobody has yet said what the workflow will run on."""
        declared = Schema(tuple(Column(name, kind) for name, kind in workflow.inputs.items()))
        known = inputs is not None or bool(workflow.inputs)
        self._inputs = declared if inputs is None else inputs
        plan = self._workflow(workflow, params, _Place(self._inputs, "all" if known else "unsure"))
        if inputs is not None:
            plan.problems += preflight.declared_inputs(declared, inputs)
        return plan

    def _workflow(self, workflow: Workflow, params: Mapping[str, Any], start: _Place) -> Plan:
        values, problems = resolve(workflow, params)
        plan = self._graph(workflow, {**self._variables, **values}, start)
        if all(planned.node is not None for planned in plan.nodes):
            for name in params.keys() - workflow.params.keys() - plan.mentions:
                en = f"The workflow has no parameter '{name}'."
                zh = f"工作流没有参数“{name}”。"
                message = suggest("param.unknown", en, zh, name, workflow.params)
                problems.append(Problem(None, message))
        plan.problems[:0] = problems
        return plan

    def _graph(self, workflow: Workflow, variables: Mapping[str, Data], start: _Place) -> Plan:
        graph = Graph(workflow.nodes)
        plan = Plan(graph, variables, problems=[*preflight.unknown_keys(workflow), *graph.problems])
        ends: list[_Place] = []
        for index, spec in enumerate(graph.specs):
            place = _joined([ends[source] for source in graph.predecessors[index]] or [start])
            if spec.id in graph.islands:
                place = replace(place, sight="blind")
            planned = self._node(plan, index, place)
            plan.nodes.append(planned)
            contract = planned.contract
            provides = contract.provides
            if ERROR in graph.routes[index]:
                provides |= ERROR_FIELD
            plan.provides |= provides
            sight = "all" if contract.documents and place.sight == "unsure" else place.sight
            ends.append(
                _Place(place.schema | provides, "blind" if contract.open else sight, start.prefix)
            )
        plan.problems += preflight.clashes(plan)
        return plan

    def _node(self, plan: Plan, index: int, place: _Place) -> Planned:
        spec = plan.graph.specs[index]
        path = place.prefix + spec.id
        self._planned += 1
        body = None
        try:
            node, binder = self._build(spec, plan.variables)
            if isinstance(node, Container):
                node.plan = body = self._body(node, plan, spec, place)
            contract = node.contract(place.schema)
        except PreflightError as error:
            plan.problems += [Problem(spec.id, fault.message) for fault in error.problems]
        except SheafError as error:
            plan.problems.append(Problem(spec.id, error.message))
        else:
            config = node.config.model_dump(mode="json")
            identity = (spec.type, node.version, config, contract.reads)
            digest = sha256(msgspec.json.encode(identity, order="sorted")).digest()
            planned = Planned(index, path, spec, node, contract, place.schema, digest, body)
            plan.mentions |= {*binder.used, *contract.references}
            plan.mentions |= {column.name for column in contract.requires}
            plan.problems += preflight.wiring(planned, nested=bool(place.prefix))
            plan.problems += preflight.unbound(planned, binder.unbound, plan.variables)
            plan.problems += preflight.needs(planned, plan.variables, place.sight, self._inputs)
            return planned
        return Planned(index, path, spec, None, Contract(open=True), place.schema, b"")

    def _build(self, spec: NodeSpec, variables: Mapping[str, Data]) -> tuple[Node[Any], Binder]:
        node_type = self._catalogue.find(spec.type)
        if node_type is None:
            en, zh = f"There is no node type '{spec.type}'.", f"没有“{spec.type}”这种节点。"
            known = self._catalogue.names()
            raise SheafError.of(suggest("workflow.unknown_type", en, zh, spec.type, known))
        binder = Binder(variables, node_type.rendered)
        try:
            config = node_type.Config.model_validate(binder.bind(spec.config))
        except ValidationError as error:
            problems = invalid_settings(error, spec.id, node_type.Config)
            problems += [preflight.no_variable(spec.id, name, variables) for name in binder.unbound]
            raise PreflightError.listing(problems) from None
        return self._catalogue.build(node_type, config), binder

    def _body(self, node: Container[Any], outer: Plan, spec: NodeSpec, place: _Place) -> Plan:
        if place.prefix.count("/") >= DEEPEST_NESTING or self._planned > MOST_NODES_IN_ALL:
            raise SheafError.of(_TOO_DEEP)
        body = node.body(place.schema)
        start = _Place(place.schema | body.gets, place.sight, f"{place.prefix}{spec.id}/")
        if body.params is None:
            plan = self._graph(body.workflow, outer.variables, start)
            outer.mentions |= plan.mentions
        else:
            plan = self._workflow(body.workflow, body.params, start)
        outer.problems += [
            Problem("/".join(filter(None, (spec.id, fault.node))), fault.message, fault.severity)
            for fault in plan.problems
        ]
        return plan


def _joined(places: list[_Place]) -> _Place:
    if len(places) == 1:
        return places[0]
    sights = {place.sight for place in places}
    sight: preflight.Sight = (
        "blind" if "blind" in sights else "all" if "all" in sights else "unsure"
    )
    return _Place(reduce(or_, (place.schema for place in places)), sight, places[0].prefix)


_TOO_DEEP = Message(
    "workflow.too_deep",
    f"Loops and sub-workflows go more than {DEEPEST_NESTING} deep here, or hold more than"
    f" {MOST_NODES_IN_ALL} nodes. If a workflow calls itself, that is a cycle: remove the call.",
    f"循环和子工作流在此嵌套超过 {DEEPEST_NESTING} 层，或节点超过 {MOST_NODES_IN_ALL} 个。"
    "如果工作流调用了自身，请删除该调用。",
)
