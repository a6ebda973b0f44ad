import { create } from "zustand";
import { call, type Reply } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import { t } from "../../i18n";
import { showPage } from "../../shell/layout";

export type Trigger = Reply<"/api/triggers">[number];
export type Spec = Trigger["spec"];

export const useTriggers = () => useGet("/api/triggers", {}, { topics: ["triggers"] });

export const useChosen = create<{ id?: number }>(() => ({}));

export function showTrigger(id?: number) {
  useChosen.setState({ id });
  showPage("bottom", "triggers");
}

export async function tell({ spec: { name } }: Trigger, what: "pause" | "resume" | "dismiss") {
  await call("post", `/api/triggers/{name}/${what}`, { name });
  await refresh(["triggers"]);
}

export const addressOf = (name: string) =>
  `${location.origin}/api/triggers/${encodeURIComponent(name)}/call`;

export function causeOf({ kind, folder, cron, zone, source, event }: Spec) {
  if (kind === "folder") return t(`Files in ${folder}`, `${folder} 中的文件`);
  if (kind === "schedule") return [cron, zone, folder ?? source].filter(Boolean).join(" · ");
  if (kind === "http") return t("Calls over HTTP", "HTTP 调用");
  return event === "approved"
    ? t(`Rows approved in ${source}`, `“${source}”的行被确认时`)
    : t(`Rows added to ${source}`, `“${source}”新增行时`);
}

export function stateOf({ paused, problem, failures, attended }: Trigger) {
  if (paused) return { name: t("Paused", "已暂停"), tone: "warning" };
  if (problem) return { name: t("Problem", "有问题"), tone: "failed" };
  if (failures) return { name: t("Some failed", "部分失败"), tone: "failed" };
  return attended ? { name: "sheaf watch", tone: "" } : { name: t("On", "已启用"), tone: "done" };
}
