import { ChevronLeft, ChevronRight, RotateCw } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import { say, t } from "../../i18n";
import { Button, Group, Notice } from "../../ui/controls";
import { FieldList } from "../../ui/values";
import { baseName } from "../files/tree";
import { isRunning, versionOf, watch, type Summary } from "../runs/runs";
import type { Flow } from "./graph";
import { outcomeName } from "./NodeCard";

/** What went into one node and what came out, an item at a time. */
export function Steps({ run, flow, node }: { run?: Summary; flow: Flow; node: string }) {
  const [offset, setOffset] = useState(0);
  const steps = useGet(
    "/api/runs/{run}/steps",
    { run: run?.run ?? "", node, offset, limit: 2 },
    { enabled: !!run, version: versionOf(run), keep: true },
  ).data;
  const step = steps?.[0];
  if (!run || !step)
    return (
      <p className="hint">
        {t(
          "No item has passed through this node yet. Run the workflow to see its input and output here.",
          "还没有条目经过此节点。运行工作流后，可在这里查看输入和输出。",
        )}
      </p>
    );
  const { input, output, state } = step;
  const states = {
    ran: ["done", t("Ran", "已运行")],
    reused: ["", t("Reused", "已复用")],
    failed: ["failed", t("Failed", "失败")],
  } as const;
  return (
    <>
      <div className="row tight">
        <strong className="grow clip">
          {baseName(input.source?.member ?? input.source?.file ?? `#${step.item}`)}
        </strong>
        <span className={`badge ${states[state][0]}`}>
          {states[state][1]} · {Math.round(step.seconds * 1000)} ms
        </span>
        <Button
          icon={ChevronLeft}
          label={t("Previous item", "上一项")}
          disabled={!offset}
          onClick={() => setOffset(offset - 1)}
        />
        <Button
          icon={ChevronRight}
          label={t("Next item", "下一项")}
          disabled={steps.length < 2}
          onClick={() => setOffset(offset + 1)}
        />
      </div>
      {(step.error ?? output.reason) && (
        <Notice tone={step.error ? "error" : "info"}>{say(step.error ?? output.reason)}</Notice>
      )}
      <Group
        label={t("Output", "输出") + (output.outcome ? ` → ${outcomeName(output.outcome)}` : "")}
      >
        <FieldList fields={output.fields ?? {}} />
      </Group>
      <Group label={t("Input", "输入")}>
        <FieldList fields={input.fields ?? {}} />
      </Group>
      {output.trace != null && (
        <details>
          <summary>{t("Trace", "详细记录")}</summary>
          <pre className="code">{JSON.stringify(output.trace, null, 2)}</pre>
        </details>
      )}
      <Button
        icon={RotateCw}
        disabled={isRunning(run)}
        onClick={() =>
          watch(
            call("post", "/api/runs/{run}/rerun", {
              run: run.run,
              body: { node, flow: { ...flow } },
            }),
          )
        }
      >
        {t("Run again from this node", "从此节点重新运行")}
      </Button>
    </>
  );
}
