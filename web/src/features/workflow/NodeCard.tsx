import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { Check, CircleAlert, LoaderCircle, Pause, RotateCcw, X } from "lucide-react";
import { memo } from "react";
import type { NodeCounts } from "../../api/schema";
import { number, t } from "../../i18n";
import { classes } from "../../ui/controls";
import { ERROR, ONWARD } from "./graph";
import { lookOf } from "./looks";

export type Difference = "added" | "removed" | "changed";

// A type, not an interface, because React Flow wants a record.
export type Card = {
  title: string;
  subtitle: string;
  looks: unknown[];
  entry: boolean;
  outcomes: string[];
  problem?: { severity: string; text: string };
  counts?: NodeCounts;
  breakpoint: boolean;
  held: boolean;
  difference?: Difference;
};

export type CardNode = Node<Card, "card">;

export const outcomeName = (outcome: string) =>
  ({
    true: t("true", "是"),
    false: t("false", "否"),
    unknown: t("unknown", "未知"),
    [ERROR]: t("on error", "出错时"),
    [ONWARD]: t("next", "下一步"),
  })[outcome] ?? outcome;

export const differenceName = (difference: Difference) =>
  ({ added: t("Added", "新增"), removed: t("Removed", "删除"), changed: t("Changed", "修改") })[
    difference
  ];

function NodeCardView({ data }: NodeProps<CardNode>) {
  const { icon: Icon, tone } = lookOf(...data.looks);
  const { counts, problem, outcomes, difference } = data;
  const listed = outcomes.length > 1;
  return (
    <div
      className={classes(
        "node",
        difference && `differs ${difference}`,
        problem?.severity === "error" && "faulty",
        data.held && "held",
        !!counts?.running && "busy",
      )}
    >
      <div className="node-head">
        <Handle
          type="target"
          position={Position.Left}
          className={classes(data.entry && "entry-handle")}
        />
        <span className={`tile ${tone}`}>
          <Icon />
        </span>
        <span className="grow">
          <strong className="clip" title={data.title}>
            {data.title}
          </strong>
          <span className="hint clip">{data.subtitle}</span>
        </span>
        {!listed && outcomes[0] && (
          <Handle type="source" id={outcomes[0]} position={Position.Right} />
        )}
      </div>
      {listed &&
        outcomes.map((outcome) => (
          <div key={outcome} className="node-outcome">
            {outcomeName(outcome)}
            <Handle type="source" id={outcome} position={Position.Right} />
          </div>
        ))}
      {data.breakpoint && (
        <span className="node-breakpoint" role="img" aria-label={t("Breakpoint", "断点")} />
      )}
      <div className="node-badges">
        {difference && <span className={`badge ${difference}`}>{differenceName(difference)}</span>}
        {problem && (
          <span
            className={`badge ${problem.severity}`}
            title={problem.text}
            role="img"
            aria-label={problem.text}
          >
            <CircleAlert />
          </span>
        )}
        {data.held && (
          <span className="badge warning">
            <Pause />
            {t("Waiting", "等待中")}
          </span>
        )}
        {counts && <Counts counts={counts} />}
      </div>
    </div>
  );
}

function Counts({ counts }: { counts: NodeCounts }) {
  const kinds = [
    [counts.running, "running", LoaderCircle, t("Running", "运行中")],
    [counts.ran, "done", Check, t("Ran", "已运行")],
    [counts.reused, "", RotateCcw, t("Reused", "已复用")],
    [counts.failed, "failed", X, t("Failed", "失败")],
  ] as const;
  return kinds.map(
    ([value, tone, Icon, name]) =>
      !!value && (
        <span key={name} className={`badge ${tone}`} title={name}>
          <Icon className={classes(tone === "running" && "spin")} role="img" aria-label={name} />
          {number(value)}
        </span>
      ),
  );
}

/** Dragging changes a node's place many times a second, and its card not at all. */
export const NodeCard = memo(NodeCardView, (before, after) => before.data === after.data);
