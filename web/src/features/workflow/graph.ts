/** Edits to a workflow's list of nodes. Whether the result makes sense is for preflight to say. */
import type { NodeSpecModel, WorkflowModel } from "../../api/schema";
import { isObject, withEntry } from "../../form/schema";

export type Flow = WorkflowModel;
export type Spec = NodeSpecModel;
export type NewNode = Partial<Spec> & Pick<Spec, "type">;
export type Positions = NonNullable<Flow["positions"]>;

/** The way out of a node that has no outcomes. Beside an error branch it is written "ok". */
export const ONWARD = "ok";
export const ERROR = "error";

export type Routes = Record<string, string[]>;

export interface Link {
  source: string;
  outcome: string;
  target: string;
}

const listed = (targets: unknown) => [targets ?? []].flat() as string[];

export const routesOf = ({ next }: Spec): Routes =>
  isObject(next)
    ? Object.fromEntries(
        Object.entries(next).map(([outcome, targets]) => [outcome, listed(targets)]),
      )
    : next
      ? { [ONWARD]: listed(next) }
      : {};

export function withRoutes(spec: Spec, routes: Routes): Spec {
  const written = (targets: string[] = []) => (targets.length > 1 ? targets : (targets[0] ?? null));
  const plain = Object.keys(routes).every((outcome) => outcome === ONWARD);
  const next = plain
    ? written(routes[ONWARD])
    : Object.fromEntries(
        Object.entries(routes).map(([outcome, targets]) => [outcome, written(targets)]),
      );
  return withEntry(spec, "next", next ?? undefined);
}

export const linksOf = (nodes: Spec[]): Link[] =>
  nodes.flatMap((spec) =>
    Object.entries(routesOf(spec)).flatMap(([outcome, targets]) =>
      targets.map((target) => ({ source: spec.id, outcome, target })),
    ),
  );

export const linkId = ({ source, outcome, target }: Link) =>
  JSON.stringify([source, outcome, target]);

export const replaced = (nodes: Spec[], id: string, change: (spec: Spec) => Spec) =>
  nodes.map((spec) => (spec.id === id ? change(spec) : spec));

export function setLink(nodes: Spec[], { source, outcome, target }: Link, linked: boolean) {
  return replaced(nodes, source, (spec) => {
    const routes = routesOf(spec);
    const targets = [
      ...(routes[outcome] ?? []).filter((each) => each !== target),
      ...(linked ? [target] : []),
    ];
    return withRoutes(spec, withEntry(routes, outcome, targets.length ? targets : undefined));
  });
}

/** Make `link`. Whatever its outcome led to before now follows its target. */
export function insert(nodes: Spec[], link: Link) {
  const displaced = linksOf(nodes).filter(
    ({ source, outcome }) => source === link.source && outcome === link.outcome,
  );
  const type = nodes.find(({ id }) => id === link.target)?.type;
  const onward = { source: link.target, outcome: type === "condition" ? "true" : ONWARD };
  const relink = (all: Spec[], old: Link) =>
    setLink(setLink(all, old, false), { ...old, ...onward }, type !== "terminal");
  return setLink(displaced.reduce(relink, nodes), link, true);
}

export function without(nodes: Spec[], ids: string[]) {
  const into = linksOf(nodes).filter(({ target }) => ids.includes(target));
  return into
    .reduce((all, link) => setLink(all, link, false), nodes)
    .filter(({ id }) => !ids.includes(id));
}

export function renamed(nodes: Spec[], old: string, id: string) {
  const into = linksOf(nodes).filter(({ target }) => target === old);
  const relinked = into.reduce(
    (all, link) => setLink(setLink(all, link, false), { ...link, target: id }, true),
    nodes,
  );
  return replaced(relinked, old, (spec) => ({ ...spec, id }));
}

export function freshId(nodes: Spec[], stem: string) {
  let id = stem;
  for (let number = 2; nodes.some((spec) => spec.id === id); number++) id = `${stem}_${number}`;
  return id;
}

/** The nodes of the loop that `inside` leads to; with no loop, the workflow's own. */
export function nodesIn(nodes: Spec[], [loop, ...deeper]: string[]): Spec[] {
  if (loop === undefined) return nodes;
  const body = nodes.find(({ id }) => id === loop)?.config?.body;
  return nodesIn(Array.isArray(body) ? body : [], deeper);
}

export function withNodesIn(nodes: Spec[], [loop, ...deeper]: string[], inner: Spec[]): Spec[] {
  if (loop === undefined) return inner;
  return replaced(nodes, loop, (spec) => ({
    ...spec,
    config: { ...spec.config, body: withNodesIn(nodesIn(nodes, [loop]), deeper, inner) },
  }));
}
