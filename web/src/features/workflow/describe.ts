/** From a workflow and what the server says of it, to what the canvas draws. */
import type { Reply } from "../../api/client";
import type { NodeCounts } from "../../api/schema";
import { say } from "../../i18n";
import { titled } from "../../ui/values";
import { roleName } from "../agents/roles";
import { arrange } from "./arrange";
import type { Placed } from "./Canvas";
import { linkId, linksOf, ONWARD, routesOf, type Positions, type Spec } from "./graph";
import type { Difference } from "./NodeCard";

export type NodeType = Reply<"/api/node-types">[number];
export type Preflight = Reply<"/api/preflight", "post">;
export type Change = Reply<"/api/diff", "post">[number];

export interface Facts {
  types: NodeType[];
  /** What goes before the ids of a loop's nodes, such as "each/". */
  prefix: string;
  positions: Positions;
  preflight?: Preflight;
  counts?: Record<string, NodeCounts>;
  breakpoints?: string[];
  held?: string;
}

export function titleOf(spec: Spec, types: NodeType[]) {
  const label = say(types.find(({ type }) => type === spec.type)?.label) || spec.type;
  return titled(
    spec.title,
    spec.type === "agent" && spec.config?.agent ? roleName(String(spec.config.agent)) : label,
  );
}

export function outcomesOf(spec: Spec, { preflight, prefix }: Facts) {
  const wired = Object.keys(routesOf(spec));
  const told =
    preflight?.outline[prefix + spec.id]?.outcomes.filter((each) => each !== ONWARD) ?? [];
  // Preflight cannot tell the outcomes of a node that is not set up yet.
  const usual = { condition: ["true", "false"], terminal: [] }[spec.type] ?? [ONWARD];
  return [...new Set([...(told.length ? told : usual), ...wired])];
}

/** Where each node stands: as a person left it, or else as arranged. */
export function placesOf(
  nodes: Spec[],
  { positions, prefix }: Pick<Facts, "positions" | "prefix">,
): Positions {
  const arranged = nodes.every(({ id }) => positions[prefix + id]) ? {} : arrange(nodes);
  return Object.fromEntries(
    nodes.map(({ id }) => [id, positions[prefix + id] ?? arranged[id] ?? [0, 0]]),
  );
}

export function describe(nodes: Spec[], places: Positions, facts: Facts): Placed[] {
  return nodes.map((spec, index) => {
    const path = facts.prefix + spec.id;
    const problems =
      facts.preflight?.problems.filter(
        ({ node }) => node === path || node?.startsWith(`${path}/`),
      ) ?? [];
    const [x, y] = places[spec.id] ?? [0, 0];
    return {
      id: spec.id,
      position: { x, y },
      data: {
        title: titleOf(spec, facts.types),
        subtitle: spec.id,
        looks: [spec.config?.agent, spec.type],
        entry: index === 0,
        outcomes: outcomesOf(spec, facts),
        problem: problems.length
          ? {
              severity: problems.some(({ severity }) => severity !== "warning")
                ? "error"
                : "warning",
              text: problems.map(({ message }) => say(message)).join("\n"),
            }
          : undefined,
        counts: facts.counts?.[path],
        breakpoint: !!facts.breakpoints?.includes(path),
        held: facts.held === path,
      },
    };
  });
}

/** Two versions as one drawing, coloured by what the server's diff says of each node. */
export function describeDifference(
  before: Spec[],
  after: Spec[],
  changes: Change[],
  types: NodeType[],
) {
  const gone = before.filter(({ id }) => !after.some((spec) => spec.id === id));
  const [old, now] = [before, after].map(
    (nodes) => new Map(linksOf(nodes).map((link) => [linkId(link), link])),
  );
  const links = [...new Map([...(old ?? []), ...(now ?? [])])].map(([id, link]) => ({
    ...link,
    difference: !now?.has(id)
      ? ("removed" as const)
      : !old?.has(id)
        ? ("added" as const)
        : undefined,
  }));
  const nodes = [...after, ...gone].map((spec) => {
    const routes: Record<string, string[]> = {};
    for (const { source, outcome, target } of links)
      if (source === spec.id) (routes[outcome] ??= []).push(target);
    return { ...spec, next: routes };
  });
  function differenceOf(id: string): Difference | undefined {
    if (gone.some((spec) => spec.id === id)) return "removed";
    if (!before.some((spec) => spec.id === id)) return "added";
    return changes.some(({ node, subject }) => subject !== "edge" && node?.split("/")[0] === id)
      ? "changed"
      : undefined;
  }
  const placed = describe(nodes, arrange(nodes), { types, prefix: "", positions: {} });
  return {
    links,
    placed: placed.map((node) => ({
      ...node,
      data: { ...node.data, difference: differenceOf(node.id) },
    })),
  };
}
