import dagre from "@dagrejs/dagre";
import { linksOf, routesOf, type Positions, type Spec } from "./graph";

export const NODE = { width: 176, height: 56, outcome: 22 };
export const GAP = { along: 44, across: 28 };

/** Places for every node, flowing from left to right. */
export function arrange(nodes: Spec[]): Positions {
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: "LR",
    ranksep: GAP.along,
    nodesep: GAP.across,
  });
  for (const spec of nodes) {
    const outcomes = Object.keys(routesOf(spec)).length;
    graph.setNode(spec.id, {
      width: NODE.width,
      height: NODE.height + (outcomes > 1 ? (outcomes + 1) * NODE.outcome : 0),
    });
  }
  for (const { source, target } of linksOf(nodes))
    if (graph.hasNode(target)) graph.setEdge(source, target, {});
  dagre.layout(graph);
  return Object.fromEntries(
    nodes.map(({ id }) => {
      const { x = 0, y = 0 } = graph.node(id);
      return [id, [Math.round(x - NODE.width / 2), Math.round(y - NODE.height / 2)]];
    }),
  );
}

export function freePlace(places: Positions, after?: Spec): [number, number] {
  const from = after && places[after.id];
  const x = from ? from[0] + NODE.width + GAP.along : 0;
  let y = from?.[1] ?? 0;
  const taken = () =>
    Object.values(places).some(
      (place) => Math.abs(place[0] - x) < NODE.width && Math.abs(place[1] - y) < NODE.height,
    );
  while (taken()) y += NODE.height + GAP.across;
  return [x, y];
}

/** Everything to the right of a node, moved on by one place. */
export function makeRoom(places: Positions, after: Spec): Positions {
  const edge = places[after.id]?.[0] ?? 0;
  return Object.fromEntries(
    Object.entries(places).map(([id, [x, y]]) => [
      id,
      [x > edge ? x + NODE.width + GAP.along : x, y],
    ]),
  );
}
