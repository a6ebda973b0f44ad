import { useReactFlow } from "@xyflow/react";
import { ChevronLeft, CircleDot, CopyPlus, Flag, Trash2 } from "lucide-react";
import { useMemo, useState, type KeyboardEvent } from "react";
import { call } from "../../api/client";
import { useAsk, useGet, useSettled } from "../../api/live";
import { t } from "../../i18n";
import { keysOf } from "../../shell/commands";
import { Button } from "../../ui/controls";
import { openMenu } from "../../ui/menu";
import { attempt } from "../../ui/toasts";
import { isRunning, useRuns, useWatching } from "../runs/runs";
import { arrange, freePlace, makeRoom } from "./arrange";
import { bringIntoView, Canvas, type CanvasEdits } from "./Canvas";
import { describe, outcomesOf, placesOf, type Facts } from "./describe";
import { useBreakpoints, withPositions, type Editing } from "./editing";
import {
  freshId,
  insert,
  linksOf,
  nodesIn,
  routesOf,
  setLink,
  withNodesIn,
  without,
  type NewNode,
  type Positions,
  type Spec,
} from "./graph";
import { Held } from "./Held";
import { Inspector } from "./Inspector";
import { NodePalette } from "./NodePalette";
import { Problems } from "./Problems";
import { Toolbar, type Panel } from "./Toolbar";
import { Versions } from "./Versions";
import { WorkflowSettings } from "./WorkflowSettings";

const NONE: string[] = [];

export function Editor({ name, editing }: { name: string; editing: Editing }) {
  const { flow } = editing;
  const [inside, setInside] = useState<string[]>([]);
  const [selected, setSelected] = useState<string>();
  const [panel, setPanel] = useState<Panel>();
  const view = useReactFlow();
  const types = useGet("/api/node-types", {}).data ?? [];
  const checked = useSettled(
    useMemo(() => JSON.stringify({ ...flow, positions: undefined }), [flow]),
  );
  const preflight = useAsk(
    "/api/preflight",
    { body: { flow: JSON.parse(checked) } },
    { keep: true, topics: ["templates", "settings"] },
  ).data;
  const chosen = useWatching((watching) => watching.chosen);
  const runs = useRuns().data?.filter(({ workflow }) => workflow === name);
  const run = runs?.find(({ run }) => run === chosen) ?? runs?.[0];
  const live = run && isRunning(run) ? run.run : "";
  const hold = useGet(
    "/api/runs/{run}/held",
    { run: live },
    { enabled: !!live, topics: ["held"], pollWhile: () => true },
  ).data?.[0];
  const breakpoints = useBreakpoints((all) => all[name] ?? NONE);

  const prefix = inside.map((id) => `${id}/`).join("");
  const nodes = useMemo(() => nodesIn(flow.nodes, inside), [flow.nodes, inside]);
  const positions = useMemo(() => flow.positions ?? {}, [flow.positions]);
  const places = useMemo(() => placesOf(nodes, { positions, prefix }), [nodes, positions, prefix]);
  const facts: Facts = {
    types,
    prefix,
    positions,
    preflight,
    counts: run?.nodes,
    breakpoints,
    held: hold?.node,
  };
  const spec = nodes.find(({ id }) => id === selected);
  const fit = (id?: string) => bringIntoView(view, id);

  function change(next: Spec[], moved: Positions = {}, topic?: string) {
    const all = Object.entries({ ...places, ...moved }).map(([id, place]) => [prefix + id, place]);
    editing.change(
      withPositions(
        { ...flow, nodes: withNodesIn(flow.nodes, inside, next) },
        Object.fromEntries(all),
      ),
      topic,
    );
  }
  /** With no place given, it is linked in after the selected node, or else after the last. */
  function add(node: NewNode, place?: [number, number]) {
    const id = freshId(nodes, String(node.config?.agent ?? node.type));
    const after = place ? undefined : (spec ?? nodes.at(-1));
    const outcomes = after ? outcomesOf(after, facts) : [];
    const outcome = outcomes.find((each) => !routesOf(after as Spec)[each]?.length) ?? outcomes[0];
    const grown = [...nodes, { ...node, id } as Spec];
    if (after && outcome) {
      const pushesOn = routesOf(after)[outcome]?.length;
      const moved = pushesOn ? makeRoom(places, after) : places;
      change(insert(grown, { source: after.id, outcome, target: id }), {
        ...moved,
        [id]: freePlace(moved, after),
      });
    } else change(grown, { [id]: place ?? freePlace(places, after) });
    setSelected(id);
    if (!place) fit(id);
  }
  function toggleBreakpoint(id: string) {
    const path = prefix + id;
    const next = breakpoints.includes(path)
      ? breakpoints.filter((each) => each !== path)
      : [...breakpoints, path];
    useBreakpoints.setState({ [name]: next });
    if (live) attempt(() => call("put", "/api/runs/{run}/breakpoints", { run: live, body: next }));
  }
  function enter(loops: string[]) {
    setInside(loops);
    setSelected(undefined);
    fit();
  }
  function select(id?: string) {
    setSelected(id);
    if (panel !== "palette") setPanel(undefined);
  }
  function actionsOf(node: Spec) {
    const { id } = node;
    return [
      {
        name: t("Breakpoint", "断点"),
        icon: CircleDot,
        checked: breakpoints.includes(prefix + id),
        run: () => toggleBreakpoint(id),
      },
      {
        name: t("Make it the first node", "设为起始节点"),
        icon: Flag,
        disabled: node === nodes[0],
        run: () => change([node, ...nodes.filter((each) => each !== node)]),
      },
      {
        name: t("Duplicate", "复制"),
        icon: CopyPlus,
        run: () => add({ ...node, next: undefined }, freePlace(places, node)),
      },
      {
        name: t("Delete", "删除"),
        icon: Trash2,
        keys: "Del",
        danger: true,
        run: () => change(without(nodes, [id])),
      },
    ];
  }
  const edits: CanvasEdits = {
    onMove: (moved) =>
      Object.entries(moved).some(([id, place]) => String(place) !== String(places[id])) &&
      change(nodes, moved),
    onLink: (link) => change(setLink(nodes, link, true)),
    onDelete: (ids, links) =>
      ids.length + links.length &&
      change(
        without(
          links.reduce((all, link) => setLink(all, link, false), nodes),
          ids,
        ),
      ),
    onDrop: (node, { x, y }) => add(JSON.parse(node), [Math.round(x), Math.round(y)]),
    onMenu: (event, id) => openMenu(event, actionsOf(nodes.find((each) => each.id === id) as Spec)),
    onOpen: (id) => nodes.find((each) => each.id === id)?.type === "loop" && enter([...inside, id]),
  };
  function onKeyDown(event: KeyboardEvent) {
    const keys = keysOf(event.nativeEvent);
    const action = {
      "Mod+Z": editing.undo,
      "Mod+Shift+Z": editing.redo,
      "Mod+Y": editing.redo,
      "Mod+S": editing.save,
    }[keys];
    if (!action) return;
    event.preventDefault();
    attempt(() => action());
  }
  const close = () => select(undefined);
  return (
    <div className="pane-body" onKeyDown={onKeyDown}>
      <Toolbar
        {...{ name, editing, panel, breakpoints }}
        problems={preflight?.problems}
        onPanel={(next) => {
          setPanel(next === panel ? undefined : next);
          if (next !== "palette") setSelected(undefined);
        }}
        onArrange={() => {
          change(nodes, arrange(nodes));
          fit();
        }}
      />
      {panel === "versions" ? (
        <Versions
          name={name}
          flow={flow}
          unsaved={editing.unsaved}
          types={types}
          onClose={close}
          onRestore={() => editing.change(flow)}
        />
      ) : (
        <div className="split">
          {panel === "palette" && <NodePalette types={types} onAdd={add} />}
          <div className="canvas" tabIndex={-1}>
            <Canvas
              placed={describe(nodes, places, facts)}
              links={linksOf(nodes)}
              selected={selected}
              onSelect={select}
              edits={edits}
            />
            {inside.length > 0 && (
              <Button
                className="canvas-corner"
                icon={ChevronLeft}
                onClick={() => enter(inside.slice(0, -1))}
              >
                {t("Leave the loop", "退出循环体")}
              </Button>
            )}
            {!nodes.length && (
              <p className="canvas-empty muted">
                {t("Choose “Add a node” to begin.", "点击“添加节点”开始。")}
              </p>
            )}
          </div>
          {panel === "problems" ? (
            <Problems
              problems={preflight?.problems ?? []}
              onClose={close}
              onChoose={(path) => (
                setInside(path.split("/").slice(0, -1)),
                select(path.split("/").at(-1))
              )}
            />
          ) : panel === "settings" ? (
            <WorkflowSettings editing={editing} onClose={close} />
          ) : hold && (!spec || hold.node === prefix + spec.id) ? (
            <Held key={`${hold.item}/${hold.node}`} run={live} hold={hold} />
          ) : (
            spec && (
              <Inspector
                key={spec.id}
                {...{ flow, spec, nodes, facts, run, places }}
                actions={actionsOf(spec)}
                onChange={change}
                onSelect={setSelected}
                onEnter={() => enter([...inside, spec.id])}
              />
            )
          )}
        </div>
      )}
    </div>
  );
}
