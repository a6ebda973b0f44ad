import { say, t } from "../../i18n";
import { Notice } from "../../ui/controls";
import type { Preflight } from "./describe";
import { SidePanel } from "./SidePanel";

interface Props {
  problems: Preflight["problems"];
  onChoose?: (node: string) => void;
}

export function ProblemList({ problems, onChoose }: Props) {
  return problems.map(({ node, severity, message }, index) => (
    <Notice key={index} tone={severity ?? "error"}>
      {node && onChoose && (
        <button className="link" onClick={() => onChoose(node)}>
          {node}
        </button>
      )}{" "}
      {say(message)}
    </Notice>
  ));
}

export function Problems({ onClose, ...list }: Props & { onClose: () => void }) {
  return (
    <SidePanel title={t("Preflight", "运行前检查")} onClose={onClose}>
      {!list.problems.length && (
        <Notice tone="success">
          {t("Nothing stands in the way of a run.", "没有发现问题，可以运行。")}
        </Notice>
      )}
      <ProblemList {...list} />
    </SidePanel>
  );
}
