import dagre from "@dagrejs/dagre";
import { linksOf, routesOf, type Positions, type Spec } from "./graph";

export const NODE = { width: 176, height: 56, outcome: 22 };
export const GAP = { along: 44, across: 28 };

/** Places for every node, flowing from left to right. */
export function arrange(nodes: Spec[]): Positions {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", ranksep: GAP.along, nodesep: GAP.across });
  for (const spec of nodes) {
    const outcomes = Object.keys(routesOf(spec)).length;
    graph.setNode(spec.id, { width: NODE.width, height: NODE.height + (outcomes > 1 ? (outcomes + 1) * NODE.outcome : 0) });
  }
  for (const { source, target } of linksOf(nodes)) if (graph.hasNode(target)) graph.setEdge(source, target, {});
  dagre.layout(graph);
  return Object.fromEntries(
    nodes.map(({ id }) => {
      const { x = 0, y = 0 } = graph.node(id);
      return [id, [Math.round(x - NODE.width / 2), Math.round(y - NODE.height / 2)]];
    }),
  );
}
