import { Play, StepForward } from "lucide-react";
import { useState } from "react";
import { call, type Reply } from "../../api/client";
import { refresh } from "../../api/live";
import { AnyInput, asText } from "../../form/inputs";
import type { Json } from "../../form/schema";
import { t } from "../../i18n";
import { Button } from "../../ui/controls";
import { SidePanel } from "./SidePanel";

/** A step that waits at a breakpoint. Its input can be changed before it goes on. */
export function Held({
  run,
  hold: { node, item, input },
}: {
  run: string;
  hold: Reply<"/api/runs/{run}/held">[number];
}) {
  const [edited, setEdited] = useState<Json>({});
  const fields = Object.entries(input.fields ?? {});
  async function proceed(step: boolean) {
    await call("post", "/api/runs/{run}/proceed", { run, body: { step, fields: edited } });
    await refresh(["held"]);
  }
  return (
    <SidePanel title={t(`Waiting at ${node}`, `停在 ${node}`)}>
      <div className="row">
        <Button className="grow" tone="primary" icon={StepForward} onClick={() => proceed(true)}>
          {t("Step", "单步")}
        </Button>
        <Button className="grow" icon={Play} onClick={() => proceed(false)}>
          {t("Continue", "继续运行")}
        </Button>
      </div>
      <p className="hint">
        <strong>{input.source?.file ?? `#${item}`}</strong> ·{" "}
        {fields.length
          ? t("You can change its input before it goes on.", "继续之前可以修改它的输入。")
          : t("It has no fields yet.", "它还没有字段。")}
      </p>
      <div className="stack tight">
        {fields.map(([name, { data, kind = "any" }]) => {
          const value = name in edited ? edited[name] : data;
          const set = (next: unknown) => setEdited({ ...edited, [name]: next ?? null });
          return (
            <label key={name} className="onward">
              <span className="clip muted">{name}</span>
              {kind === "any" || kind === "list" ? (
                <AnyInput value={value} onChange={set} />
              ) : (
                <input
                  value={asText(value)}
                  onChange={(event) => set(event.target.value || null)}
                />
              )}
            </label>
          );
        })}
      </div>
    </SidePanel>
  );
}
