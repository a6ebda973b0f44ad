"""The engine against a reference interpreter that shares no code with it."""

import random

import pytest

from tests.engine.flows import data, flow, node, numbered, rows, setter

ITEMS = 6


def random_graph(chance):
    """Each node's number is above its sources'. A number is a condition's divisor; text, a set."""
    size = chance.randint(2, 12)
    kinds = [chance.randint(2, 3) if chance.random() < 0.3 else f"v{i}" for i in range(size)]
    edges = [{True: set(), False: set()} if type(k) is int else {None: set()} for k in kinds]
    for target in range(1, size):
        for source in chance.sample(range(target), min(target, chance.randint(1, 3))):
            chance.choice(list(edges[source].values())).add(target)
    return kinds, edges


def ancestors(edges, target):
    sources = {s for s in range(target) if any(target in way for way in edges[s].values())}
    return sources.union(*(ancestors(edges, source) for source in sources))


def written(kinds, edges, chance):
    nodes = []
    for index, kind in enumerate(kinds):
        ways = {str(key).lower(): [f"n{t}" for t in way] for key, way in edges[index].items()}
        if type(kind) is int:
            nodes.append(node(f"n{index}", "condition", ways, expression=f"n % {kind} == 0"))
        else:
            seen = [a for a in sorted(ancestors(edges, index)) if type(kinds[a]) is str]
            text = f"{kind}:" + "".join(f"{{{{ 'y' if f{a} is not None else '-' }}}}" for a in seen)
            nodes.append(setter(f"n{index}", ways["none"], **{f"f{index}": text}))
    return flow(nodes[0], *chance.sample(nodes[1:], len(nodes) - 1))


def interpret(kinds, edges, n):
    """The row, and for each node that ran, its input and the nodes that it came through."""
    row, arrivals, visits = {"n": n}, {0: [({"n": n}, set())]}, {}
    for index, kind in enumerate(kinds):
        if index not in arrivals:
            continue
        fields = {name: value for given, _ in arrivals[index] for name, value in given.items()}
        trail = {index}.union(*(trail for _, trail in arrivals[index]))
        visits[index] = dict(fields), trail
        if type(kind) is str:
            seen = [a for a in sorted(ancestors(edges, index)) if type(kinds[a]) is str]
            text = f"{kind}:" + "".join("y" if f"f{a}" in fields else "-" for a in seen)
            row[f"f{index}"] = fields[f"f{index}"] = text
        for target in edges[index][n % kind == 0 if type(kind) is int else None]:
            arrivals.setdefault(target, []).append((fields, trail))
    return row, visits


@pytest.mark.parametrize("seed", range(4))
def test_rows_and_inputs_equal_the_reference_and_an_edit_reruns_the_dirty_nodes(workspace, seed):
    chance = random.Random(seed)
    for _ in range(15):
        workspace.runs.prune(keep=0)
        kinds, edges = random_graph(chance)
        expected = [interpret(kinds, edges, n) for n in range(ITEMS)]
        run = workspace.run(written(kinds, edges, chance), records=numbered(ITEMS))
        assert rows(run) == [row for row, _ in expected]
        assert {(step.item, step.node): data(step.input) for step in run.steps()} == {
            (n + 1, f"n{index}"): fields
            for n, (_, visits) in enumerate(expected)
            for index, (fields, _) in visits.items()
        }

        edited = chance.choice([i for i, kind in enumerate(kinds) if type(kind) is str] or [None])
        kinds = ["edited" if index == edited else kind for index, kind in enumerate(kinds)]
        run = workspace.run(written(kinds, edges, chance), records=numbered(ITEMS))
        assert rows(run) == [interpret(kinds, edges, n)[0] for n in range(ITEMS)]
        assert {(step.item, step.node) for step in run.steps() if step.state == "ran"} == {
            (n + 1, f"n{index}")
            for n, (_, visits) in enumerate(expected)
            for index, (_, trail) in visits.items()
            if edited in trail
        }
