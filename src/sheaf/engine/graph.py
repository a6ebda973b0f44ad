"""A workflow's shape. Nodes are numbered in an order in which they can run."""

import heapq
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from sheaf.engine.problems import Problem, suggest
from sheaf.engine.workflow import NodeSpec
from sheaf.errors import Message

Routes = dict[str | None, tuple[int, ...]]
_Guards = dict[int, frozenset[str | None]]


def members(mask: int) -> Iterator[int]:
    """Sets of nodes are bits of an integer. This lists one, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Graph:
    """Built from any nodes: what is wrong with them is left out, and told in `problems`."""

    def __init__(self, written: Sequence[NodeSpec]) -> None:
        self.problems: list[Problem] = []
        specs = self._named(written)
        edges = {name: self._targets(spec, specs) for name, spec in specs.items()}
        self.islands = self._islands(edges)
        self._break_cycles(edges)
        order = _sorted(edges)
        number = {name: index for index, name in enumerate(order)}
        self.specs = [specs[name] for name in order]
        self.successors = [tuple(sorted(number[t] for t in edges[name])) for name in order]
        self.routes: list[Routes] = [
            {
                outcome: tuple(number[target] for target in targets if target in edges[spec.id])
                for outcome, targets in spec.routes.items()
            }
            for spec in self.specs
        ]
        self.predecessors: list[list[int]] = [[] for _ in order]
        for index, successors in enumerate(self.successors):
            for successor in successors:
                self.predecessors[successor].append(index)

    def _fault(self, node: str | None, code: str, en: str, zh: str) -> None:
        self.problems.append(Problem(node, Message(f"workflow.{code}", en, zh)))

    def _named(self, written: Sequence[NodeSpec]) -> dict[str, NodeSpec]:
        if not written:
            self._fault(None, "empty", "There are no nodes. Add one.", "没有节点。请添加一个。")
        specs: dict[str, NodeSpec] = {}
        for spec in written:
            if spec.id in specs:
                en, zh = "Two nodes have this id. Rename one.", "两个节点同名。请给其中一个改名。"
                self._fault(spec.id, "duplicate_id", en, zh)
            specs.setdefault(spec.id, spec)
        return specs

    def _targets(self, spec: NodeSpec, specs: dict[str, NodeSpec]) -> list[str]:
        targets = dict.fromkeys(name for names in spec.routes.values() for name in names)
        for name in targets:
            if name not in specs:
                en = f"It leads to '{name}', which does not exist. Correct its `next`."
                zh = f"它指向不存在的节点“{name}”。请更正 `next`。"
                message = suggest("workflow.dangling_edge", en, zh, name, specs)
                self.problems.append(Problem(spec.id, message))
        return [name for name in targets if name in specs]

    def _islands(self, edges: dict[str, list[str]]) -> list[str]:
        waiting = list(edges)[:1]
        reached = set(waiting)
        while waiting:
            fresh = set(edges[waiting.pop()]) - reached
            reached |= fresh
            waiting += fresh
        islands = [name for name in edges if name not in reached]
        for name in islands:
            en = "It is unreachable from the first node. Name it in a `next`, or remove it."
            self._fault(name, "island", en, "从第一个节点无法到达它。请连接它或将其删除。")
        return islands

    def _break_cycles(self, edges: dict[str, list[str]]) -> None:
        finished: set[str] = set()
        for start in edges:
            path = {} if start in finished else {start: iter(list(edges[start]))}
            while path:
                name = next(reversed(path))
                target = next(path[name], None)
                if target is None:
                    finished.add(path.popitem()[0])
                elif target in path:
                    names = list(path)
                    cycle = " → ".join([*names[names.index(target) :], target])
                    en = f"There is a cycle: {cycle}. Remove one edge; to repeat, use a loop node."
                    zh = f"存在环路：{cycle}。请删除其中一条连线；如需重复请用循环节点。"
                    self._fault(name, "cycle", en, zh)
                    edges[name].remove(target)
                elif target not in finished:
                    path[target] = iter(list(edges[target]))

    @cached_property
    def reach(self) -> list[int]:
        """For each node: itself and all that follow it."""
        reach = [1 << index for index in range(len(self.specs))]
        for index in reversed(range(len(reach))):
            for successor in self.successors[index]:
                reach[index] |= reach[successor]
        return reach

    @cached_property
    def inevitable(self) -> list[int]:
        """For each node: those that follow it whichever outcomes are taken, errors aside."""
        inevitable = [0] * len(self.specs)
        for index in reversed(range(len(inevitable))):
            always = self.reach[index] ^ (1 << index)
            ways = [way for outcome, way in self.routes[index].items() if outcome != "error"]
            for targets in ways or [()]:
                taken = 0
                for target in targets:
                    taken |= 1 << target | inevitable[target]
                always &= taken
            inevitable[index] = always
        return inevitable

    def parallel(self, first: int, second: int) -> bool:
        """Whether one item can pass through both, with neither before the other."""
        if (
            not self._forked[first] >> second & 1
            or self.reach[min(first, second)] >> max(first, second) & 1
        ):
            return False
        ours, theirs = self._guards[first], self._guards[second]
        return all(ours[node] & theirs[node] for node in ours.keys() & theirs.keys())

    @cached_property
    def _forked(self) -> list[int]:
        """For each node: all that lie on another branch of some fork above it."""
        forked = [0] * len(self.specs)
        for index, routes in enumerate(self.routes):
            for targets in routes.values():
                for one, other in combinations(targets, 2):
                    forked[one] |= self.reach[other]
                    forked[other] |= self.reach[one]
            for successor in self.successors[index]:
                forked[successor] |= forked[index]
        return forked

    @cached_property
    def _guards(self) -> list[_Guards]:
        """For each node: the outcomes that nodes above it must have taken for it to run."""
        guards: list[_Guards] = []
        for index, predecessors in enumerate(self.predecessors):
            ways = []
            for source in predecessors:
                routes = self.routes[source]
                taken = frozenset(outcome for outcome in routes if index in routes[outcome])
                ways.append(guards[source] if None in taken else guards[source] | {source: taken})
            shared = set(ways[0]).intersection(*ways) if ways else ()
            guards.append({node: frozenset().union(*(w[node] for w in ways)) for node in shared})
        return guards


def _sorted(edges: dict[str, list[str]]) -> list[str]:
    """Kahn's algorithm. After the entry, ties go by id, so the written order changes nothing."""
    entry = next(iter(edges), None)
    degrees = dict.fromkeys(edges, 0)
    for targets in edges.values():
        for target in targets:
            degrees[target] += 1
    ready = sorted((name != entry, name) for name, degree in degrees.items() if not degree)
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        for target in edges[order[-1]]:
            degrees[target] -= 1
            if not degrees[target]:
                heapq.heappush(ready, (True, target))
    return order
