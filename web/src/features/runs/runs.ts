import { create } from "zustand";
import { call, type Arguments, type Reply } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import { t } from "../../i18n";

export type Summary = Reply<"/api/runs/{run}">;

interface Watching {
  /** The run that this window started last, whose table opens when it has a row. */
  started?: string;
  /** The run that the canvas and the history show, if not the latest. */
  chosen?: string;
}

export const useWatching = create<Watching>(() => ({}));

export const isRunning = (run: Summary) => run.state === "running";

export const useRuns = () => useGet("/api/runs", {}, { topics: ["runs"], pollWhile: (runs) => runs.some(isRunning) });

/** Changes whenever the run's rows or steps may have. */
export const versionOf = (run?: Summary) => JSON.stringify([run?.state, run?.finished, run?.nodes]);

export async function watch(starting: Promise<Summary>) {
  const { run } = await starting;
  await refresh(["runs"]);
  useWatching.setState({ started: run, chosen: run });
}

export const startRun = (body: Arguments<"/api/runs", "post">["body"]) => watch(call("post", "/api/runs", { body }));

export const resumeRun = (run: string) => watch(call("post", "/api/runs/{run}/resume", { run }));

export function stateOf({ state, items }: Summary) {
  const [name, tone] = (
    {
      running: [t("Running", "运行中"), "running"],
      paused: [t("Paused", "已暂停"), "warning"],
      interrupted: [t("Interrupted", "已中断"), "warning"],
      finished: items.failed ? [t("Some failed", "部分失败"), "failed"] : [t("Finished", "已完成"), "done"],
      aborted: [t("Aborted", "已中止"), "failed"],
      cancelled: [t("Cancelled", "已取消"), ""],
    } as const
  )[state];
  return { name, tone };
}
