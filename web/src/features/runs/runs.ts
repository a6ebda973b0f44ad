import { create } from "zustand";
import { call, type Arguments, type Reply } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import type { Json } from "../../form/schema";
import { t } from "../../i18n";
import { useLayout } from "../../shell/layout";
import { draftKey } from "../workflow/editing";

export type Summary = Reply<"/api/runs/{run}">;

interface Watching {
  /** The run that this window started last, whose table opens when it has a row. */
  started?: string;
  /** The run that the canvas and the history show, if not the latest. */
  chosen?: string;
}

export const useWatching = create<Watching>(() => ({}));

export const isRunning = (run: Summary) => run.state === "running";

export const useRuns = () =>
  useGet("/api/runs", {}, { topics: ["runs"], pollWhile: (runs) => runs.some(isRunning) });

/** Changes whenever the run's rows or steps may have. */
export const versionOf = (run?: Summary) => JSON.stringify([run?.state, run?.finished, run?.nodes]);

export async function watch(starting: Promise<Summary>) {
  const { run } = await starting;
  await refresh(["runs"]);
  useWatching.setState({ started: run, chosen: run });
}

/** Runs of a workflow as it stood on the canvas, which the server cannot look up again by name. */
const fromCanvas = new Set<string>();

export async function startRun(body: Arguments<"/api/runs", "post">["body"]) {
  const starting = call("post", "/api/runs", { body });
  if (typeof body.flow !== "string") fromCanvas.add((await starting).run);
  await watch(starting);
}

/** A retry follows the workflow as it is now, with any edits that are not saved yet. */
export function resumeRun({ run, workflow }: Summary) {
  const draft = useLayout.getState().drafts[draftKey(workflow)] as Json | undefined;
  const flow = fromCanvas.has(run) ? (draft ?? workflow) : null;
  return watch(call("post", "/api/runs/{run}/resume", { run, body: { flow } }));
}

export function stateOf({ state, items, total }: Summary) {
  const [name, tone] = (
    {
      running: [t("Running", "运行中"), "running"],
      paused: [t("Paused", "已暂停"), "warning"],
      interrupted: [t("Interrupted", "已中断"), "warning"],
      finished: items.failed
        ? [
            items.failed < total ? t("Some failed", "部分失败") : t("All failed", "全部失败"),
            "failed",
          ]
        : [t("Finished", "已完成"), "done"],
      aborted: [t("Aborted", "已中止"), "failed"],
      cancelled: [t("Cancelled", "已取消"), ""],
    } as const
  )[state];
  return { name, tone };
}
