"""What really differs between two workflows: nodes by id, edges by their ends, texts by line."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct

from sheaf.engine.workflow import NodeSpec, Workflow, parse_workflow
from sheaf.errors import SheafError

ChangeKind = Literal["added", "removed", "changed"]
_ABSENT: Any = object()


class Hunk(Struct, frozen=True):
    line: int  # In the earlier text, from 1.
    removed: list[str]
    added: list[str]


class Change(Struct, frozen=True):
    kind: ChangeKind
    subject: Literal["workflow", "node", "edge", "setting"]
    node: str | None = None  # For an edge: its source. "each/post" is in the body of `each`.
    path: str = ""  # A setting's, such as "config.values.label". For an edge: its outcome.
    before: Any = None  # For an edge: its target.
    after: Any = None
    lines: tuple[Hunk, ...] = ()  # In place of `before` and `after`, for a text of many lines.


def diff(before: Workflow, after: Workflow) -> list[Change]:
    ignored = {"nodes", "positions"} | (set() if before.name and after.name else {"name"})
    heads = [workflow.model_dump(mode="json", exclude=ignored) for workflow in (before, after)]
    return [*_settings(None, "", *heads), *_graphs(None, before.nodes, after.nodes)]


def _graphs(
    owner: str | None, before: Sequence[NodeSpec], after: Sequence[NodeSpec]
) -> Iterator[Change]:
    prefix = f"{owner}/" if owner else ""
    if before and after and before[0].id != after[0].id:
        subject: Any = "setting" if owner else "workflow"
        yield Change("changed", subject, owner, "entry", before[0].id, after[0].id)
    old, new = ({spec.id: spec for spec in specs} for specs in (before, after))
    for name in old | new:
        if name not in new:
            yield Change("removed", "node", prefix + name, before=old[name].data())
        elif name not in old:
            yield Change("added", "node", prefix + name, after=new[name].data())
        else:
            yield from _node(prefix + name, old[name], new[name])
    old_edges, new_edges = _edges(before), _edges(after)
    for source, outcome, target in sorted(old_edges - new_edges):
        yield Change("removed", "edge", prefix + source, outcome, before=prefix + target)
    for source, outcome, target in sorted(new_edges - old_edges):
        yield Change("added", "edge", prefix + source, outcome, after=prefix + target)


def _edges(specs: Sequence[NodeSpec]) -> set[tuple[str, str, str]]:
    return {
        (spec.id, "" if outcome in (None, "ok") else str(outcome), target)
        for spec in specs
        for outcome, targets in spec.routes.items()
        for target in targets
    }


def _node(name: str, before: NodeSpec, after: NodeSpec) -> Iterator[Change]:
    old, new = (spec.model_dump(mode="json", exclude={"next"}) for spec in (before, after))
    try:
        bodies = [parse_workflow({"nodes": spec.config.get("body")}) for spec in (before, after)]
    except SheafError:  # It has no body, or none that can be compared as a graph.
        yield from _settings(name, "", old, new)
        return
    del old["config"]["body"], new["config"]["body"]
    yield from _settings(name, "", old, new)
    yield from _graphs(name, bodies[0].nodes, bodies[1].nodes)


def _settings(node: str | None, path: str, before: Any, after: Any) -> Iterator[Change]:
    subject: Any = "setting" if node else "workflow"
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            pair = before.get(key, _ABSENT), after.get(key, _ABSENT)
            yield from _settings(node, f"{path}.{key}" if path else key, *pair)
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from _settings(node, f"{path}[{index}]", *pair)
    elif before is _ABSENT:
        yield Change("added", subject, node, path, after=after)
    elif after is _ABSENT:
        yield Change("removed", subject, node, path, before=before)
    elif isinstance(before, str) and isinstance(after, str) and "\n" in before + after:
        if hunks := tuple(lines(before, after)):
            yield Change("changed", subject, node, path, lines=hunks)
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield Change("changed", subject, node, path, before, after)


def lines(before: str, after: str) -> Iterator[Hunk]:
    from rapidfuzz.distance import Levenshtein

    old, new = before.split("\n"), after.split("\n")
    # A line that only one side has cannot match, so the search is spared it.
    shared = {line: code for code, line in enumerate(set(old) & set(new))}
    kept = [[at for at, line in enumerate(side) if line in shared] for side in (old, new)]
    codes = [[shared[line] for line in side if line in shared] for side in (old, new)]
    matches = [
        (kept[0][block.a + offset], kept[1][block.b + offset])
        for block in Levenshtein.editops(*codes, score_hint=64).as_matching_blocks()
        for offset in range(block.size)
    ]
    at_old = at_new = 0
    for match_old, match_new in (*matches, (len(old), len(new))):
        if match_old > at_old or match_new > at_new:
            yield Hunk(at_old + 1, old[at_old:match_old], new[at_new:match_new])
        at_old, at_new = match_old + 1, match_new + 1
