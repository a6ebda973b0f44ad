import "@xyflow/react/base.css";
import {
  Background,
  Panel,
  ReactFlow,
  useReactFlow,
  useUpdateNodeInternals,
  type Edge,
  type ReactFlowInstance,
  type XYPosition,
} from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useRef, useState, type MouseEvent } from "react";
import { t } from "../../i18n";
import { Button } from "../../ui/controls";
import { NODE } from "./arrange";
import { linkId, ONWARD, type Link, type Positions } from "./graph";
import { NodeCard, type Card, type CardNode, type Difference } from "./NodeCard";

export const DRAGGED_TYPE = "application/x-sheaf-node";

export interface Placed {
  id: string;
  position: XYPosition;
  data: Card;
}

export interface CanvasEdits {
  onMove: (positions: Positions) => void;
  onLink: (link: Link) => void;
  onDelete: (nodes: string[], links: Link[]) => void;
  onDrop: (node: string, position: XYPosition) => void;
  onMenu: (event: MouseEvent, id: string) => void;
  onOpen: (id: string) => void;
}

interface Props {
  placed: Placed[];
  links: (Link & { difference?: Difference })[];
  selected?: string;
  onSelect: (id: string | undefined) => void;
  /** Without these the canvas can only be looked at. */
  edits?: CanvasEdits;
}

const MEASURING_MILLISECONDS = 50;
const NODE_TYPES = { card: NodeCard };
const FIT = { padding: 0.06, maxZoom: 1, minZoom: 0.55 };
const LEGIBLE = 0.8;

/** Show the whole workflow or, where that would make it illegible, the part around one node. */
export function bringIntoView(view: ReactFlowInstance, id?: string) {
  setTimeout(async () => {
    await view.fitView(FIT);
    if (id && view.getZoom() < LEGIBLE)
      await view.fitView({ nodes: [{ id }], minZoom: LEGIBLE, maxZoom: LEGIBLE });
  }, MEASURING_MILLISECONDS);
}

export function Canvas({ placed, links, selected, onSelect, edits }: Props) {
  const view = useReactFlow();
  const [nodes, setNodes] = useState<CardNode[]>([]);
  const [edges, setEdges] = useState<Edge[]>([]);
  const remeasure = useUpdateNodeInternals();
  const outcomes = useRef(new Map<string, string>());

  const frame = useRef<HTMLDivElement>(null);
  const steered = useRef(false);
  const inFocus = useRef(selected);
  useEffect(() => {
    inFocus.current = selected;
  });
  useEffect(() => {
    // Until a person pans or zooms, the whole workflow stays in view as panels come and go.
    const observer = new ResizeObserver(
      () => steered.current || bringIntoView(view, inFocus.current),
    );
    observer.observe(frame.current as HTMLElement);
    return () => observer.disconnect();
  }, [view]);

  // React Flow keeps what is passing (a drag, sizes); the workflow says all the rest.
  const described = JSON.stringify(placed);
  useEffect(() => {
    const wanted: Placed[] = JSON.parse(described);
    setNodes((shown) => {
      const before = new Map(shown.map((node) => [node.id, node]));
      const keepsGroup = before.get(selected ?? "")?.selected;
      return wanted.map(({ id, position, data }) => {
        const old = before.get(id);
        const same = JSON.stringify(old?.data) === JSON.stringify(data);
        return {
          ...old,
          id,
          type: "card",
          ariaLabel: data.title,
          position: old?.dragging ? old.position : position,
          data: old && same ? old.data : data,
          selected: keepsGroup ? old?.selected : id === selected,
        };
      });
    });
    const reshaped = wanted.filter(
      ({ id, data }) => (outcomes.current.get(id) ?? data.outcomes.join()) !== data.outcomes.join(),
    );
    outcomes.current = new Map(wanted.map(({ id, data }) => [id, data.outcomes.join()]));
    if (reshaped.length) remeasure(reshaped.map(({ id }) => id));
  }, [described, selected, remeasure]);
  const linked = JSON.stringify(links);
  useEffect(() => {
    const wanted: Props["links"] = JSON.parse(linked);
    setEdges(
      wanted.map((link) => ({
        id: linkId(link),
        source: link.source,
        sourceHandle: link.outcome,
        target: link.target,
        className: link.difference,
        ariaLabel: `${link.source} → ${link.target}`,
      })),
    );
  }, [linked]);

  const linkOf = ({
    source,
    sourceHandle,
    target,
  }: Pick<Edge, "source" | "sourceHandle" | "target">) => ({
    source,
    outcome: sourceHandle ?? ONWARD,
    target,
  });
  const keepPlaces = (moved: CardNode[]) =>
    edits?.onMove(
      Object.fromEntries(
        moved.map(({ id, position: { x, y } }) => [id, [Math.round(x), Math.round(y)]]),
      ),
    );
  return (
    <ReactFlow
      aria-label={t("Workflow canvas", "工作流画布")}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      ref={frame}
      onMoveEnd={(event) => (steered.current ||= !!event)}
      fitView
      fitViewOptions={FIT}
      minZoom={0.1}
      proOptions={{ hideAttribution: true }}
      nodesDraggable={!!edits}
      nodesConnectable={!!edits}
      deleteKeyCode={null} // React Flow would listen to the whole window, the grid included.
      zoomOnDoubleClick={false}
      connectionRadius={40}
      onNodesChange={(changes) => setNodes((shown) => changes.applyTo(shown))}
      onEdgesChange={(changes) => setEdges((shown) => changes.applyTo(shown))}
      onNodeClick={(_, { id }) => onSelect(id)}
      onNodeDoubleClick={(_, { id }) => edits?.onOpen(id)}
      onNodeContextMenu={(event, { id }) => edits?.onMenu(event, id)}
      onPaneClick={() => onSelect(undefined)}
      onNodeDragStop={(_, __, moved) => keepPlaces(moved)}
      onConnect={(connection) => edits?.onLink(linkOf(connection))}
      onKeyUp={(event) =>
        event.key.startsWith("Arrow") && keepPlaces(nodes.filter((node) => node.selected))
      }
      onKeyDown={(event) => {
        const focused = (event.target as HTMLElement).closest<HTMLElement>(".react-flow__node")
          ?.dataset.id;
        if (event.key === "Enter" && focused) onSelect(focused);
        if (event.key !== "Delete" && event.key !== "Backspace") return;
        edits?.onDelete(
          nodes.filter((node) => node.selected).map(({ id }) => id),
          edges.filter((edge) => edge.selected).map(linkOf),
        );
      }}
      onDragOver={(event) =>
        event.dataTransfer.types.includes(DRAGGED_TYPE) && event.preventDefault()
      }
      onDrop={(event) => {
        const type = event.dataTransfer.getData(DRAGGED_TYPE);
        const { x, y } = view.screenToFlowPosition({ x: event.clientX, y: event.clientY });
        if (type) edits?.onDrop(type, { x: x - NODE.width / 2, y: y - NODE.height / 2 });
      }}
    >
      <Background gap={18} size={1.5} color="var(--line-strong)" />
      <Panel position="bottom-left" className="canvas-controls row tight">
        <Button
          icon={Minus}
          label={t("Zoom the canvas out", "缩小画布")}
          onClick={() => void view.zoomOut()}
        />
        <Button
          icon={Plus}
          label={t("Zoom the canvas in", "放大画布")}
          onClick={() => void view.zoomIn()}
        />
        <Button
          icon={Maximize}
          label={t("Show the whole workflow", "显示整个工作流")}
          onClick={() => void view.fitView({ ...FIT, minZoom: 0.1 })}
        />
      </Panel>
    </ReactFlow>
  );
}
