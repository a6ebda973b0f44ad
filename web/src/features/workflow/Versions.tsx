import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import { refresh, useAsk, useGet } from "../../api/live";
import { asText } from "../../form/inputs";
import { moment, t } from "../../i18n";
import { setDraft } from "../../shell/drafts";
import { Button, Field, Select } from "../../ui/controls";
import { toast } from "../../ui/toasts";
import { Canvas } from "./Canvas";
import { describeDifference, type Change, type NodeType } from "./describe";
import { draftKey } from "./editing";
import type { Flow } from "./graph";
import { differenceName } from "./NodeCard";
import { SidePanel } from "./SidePanel";

interface Props {
  name: string;
  flow: Flow;
  unsaved: boolean;
  types: NodeType[];
  onClose: () => void;
  onRestore: () => void;
}

/** The workflow as it is now, beside an earlier version. */
export function Versions({ name, flow, unsaved, types, onClose, onRestore }: Props) {
  const versions = useGet(
    "/api/workflows/{name}/versions",
    { name },
    { topics: ["workflows"] },
  ).data;
  const [chosen, setChosen] = useState<number>();
  const number = chosen ?? (versions?.[unsaved ? 0 : 1] ?? versions?.[0])?.number;
  const earlier = number === undefined ? name : `${name}@${number}`;
  const before = useGet("/api/workflows/{name}", { name: earlier }, { enabled: !!versions }).data;
  const changes = useAsk(
    "/api/diff",
    { body: { before: earlier, after: { ...flow } } },
    { enabled: !!versions },
  ).data;

  async function restore(number: number) {
    await call("post", "/api/workflows/{name}/restore", { name, number });
    await refresh(["workflows"]);
    onRestore();
    setDraft(draftKey(name), undefined);
    toast(t(`Restored version ${number}`, `已恢复到版本 ${number}`));
    onClose();
  }
  return (
    <div className="split">
      <div className="canvas">
        {before && changes && (
          <Canvas
            key={earlier}
            {...describeDifference(before.nodes, flow.nodes, changes, types)}
            onSelect={() => undefined}
          />
        )}
      </div>
      <SidePanel title={t("Versions", "版本")} onClose={onClose}>
        {number === undefined ? (
          <p className="hint">
            {t("Each time you save, a version is kept here.", "每次保存都会在这里留下一个版本。")}
          </p>
        ) : (
          <div className="row version-choice">
            <Field label={t("Changes since", "与此版本比较")}>
              <Select
                value={number}
                choices={(versions ?? []).map((each) => [
                  each.number,
                  `v${each.number} · ${moment(each.saved)}`,
                ])}
                onChange={setChosen}
              />
            </Field>
            <Button icon={RotateCcw} disabled={!changes?.length} onClick={() => restore(number)}>
              {t("Restore", "恢复")}
            </Button>
          </div>
        )}
        {changes?.length === 0 && (
          <p className="hint">{t("There is no difference.", "没有差异。")}</p>
        )}
        {changes?.map((change, index) => (
          <ChangeView key={index} change={change} />
        ))}
      </SidePanel>
    </div>
  );
}

function ChangeView({
  change: { kind, subject, node, path, before, after, lines },
}: {
  change: Change;
}) {
  const shown = lines.length
    ? lines.flatMap(({ removed, added }) => [
        ...removed.map((line) => `- ${line}`),
        ...added.map((line) => `+ ${line}`),
      ])
    : subject === "node" || subject === "edge"
      ? []
      : [before != null && `- ${asText(before)}`, after != null && `+ ${asText(after)}`].filter(
          (line) => line !== false,
        );
  return (
    <div className="stack tight">
      <div className="row">
        <span className={`badge ${kind}`}>{differenceName(kind)}</span>
        <strong className="clip">
          {subject === "edge" ? `${node} → ${asText(after ?? before)}` : node}
        </strong>
        <span className="clip hint">{path}</span>
      </div>
      {shown.length > 0 && (
        <pre className="code diff">
          {shown.map((line, index) => (
            <span key={index} className={{ "+": "added", "-": "removed" }[line.charAt(0)]}>
              {line}
            </span>
          ))}
        </pre>
      )}
    </div>
  );
}
