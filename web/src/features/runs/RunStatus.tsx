import { Pause, Play, Square } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import { number, say, t } from "../../i18n";
import { openTab, showPage } from "../../shell/layout";
import { Button, Notice, Progress } from "../../ui/controls";
import { StatusCounts } from "../../ui/status";
import { report } from "../../ui/toasts";
import { baseName } from "../files/tree";
import { useTables } from "../table/tables";
import { useJobTitle } from "../workflow/editing";
import { isRunning, resumeRun, useRuns, useWatching, type Summary } from "./runs";

function activityOf({ active }: Summary) {
  const now = active.find(({ page }) => page) ?? active[0];
  if (!now) return "";
  const page =
    now.page && now.pages
      ? t(`, page ${now.page} of ${now.pages}`, `，第 ${now.page} / ${now.pages} 页`)
      : "";
  return `${baseName(now.file ?? `#${now.item}`)}${page}`;
}

/** Opens the table of the run that this window started, as soon as there is one. */
function useTableOfStarted(runs: Summary[]) {
  const started = useWatching((watching) => watching.started);
  const run = runs.find(({ run }) => run === started);
  const table = useTables().data?.find(({ name }) => name === run?.table);
  const opened = useRef<string>(undefined);
  useEffect(() => {
    if (!run || !table || opened.current === run.run) return;
    opened.current = run.run;
    openTab("table", table.id, table.name, true);
  }, [run, table]);
  const reason = run && !isRunning(run) ? say(run.reason) : "";
  useEffect(() => {
    if (reason) report(reason);
  }, [reason]);
  return run;
}

export function RunStatus() {
  const runs = useRuns().data ?? [];
  const started = useTableOfStarted(runs);
  const title = useJobTitle();
  const live = runs.find(isRunning);
  if (!live) {
    return (
      started && (
        <button className="activity" onClick={() => showPage("bottom", "runs")}>
          <span className="clip muted">{title(started.workflow)}</span>
          <StatusCounts counts={started.items} />
        </button>
      )
    );
  }
  const { run, finished, total } = live;
  return (
    <div className="activity run-status">
      <span className="clip muted">{activityOf(live)}</span>
      <strong>{title(live.workflow)}</strong>
      <Progress label={title(live.workflow)} share={finished / total} />
      {number(finished)} / {number(total)}
      <Button
        icon={Pause}
        label={t("Pause the run", "暂停运行")}
        onClick={() => call("post", "/api/runs/{run}/pause", { run })}
      />
      <Button
        icon={Square}
        label={t("Cancel the run", "取消运行")}
        onClick={() => call("post", "/api/runs/{run}/cancel", { run })}
      />
    </div>
  );
}

/** Offers to go on with a run that was paused, or cut short when Sheaf was closed. */
export function Unfinished() {
  const [dismissed, setDismissed] = useState<string[]>([]);
  const title = useJobTitle();
  const unfinished = useGet("/api/runs", { unfinished: true }, { topics: ["runs"] }).data;
  const run = unfinished?.find(
    ({ run, state }) => (state === "paused" || state === "interrupted") && !dismissed.includes(run),
  );
  if (!run) return null;
  const [job, done] = [title(run.workflow), `${number(run.finished)} / ${number(run.total)}`];
  return (
    <Notice>
      <div className="row">
        <span className="grow">
          {t(
            `“${job}” stopped at ${done}. What it had done is kept.`,
            `“${job}”停在 ${done}，已完成的部分都已保留。`,
          )}{" "}
          {say(run.reason)}
        </span>
        <Button tone="quiet" onClick={() => setDismissed([...dismissed, run.run])}>
          {t("Not now", "暂不")}
        </Button>
        <Button tone="primary" icon={Play} onClick={() => resumeRun(run)}>
          {t("Resume", "继续")}
        </Button>
      </div>
    </Notice>
  );
}
