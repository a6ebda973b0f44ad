import { CircleCheck, CircleDashed, CircleMinus, CircleX, Copy, TriangleAlert } from "lucide-react";
import { t } from "../i18n";

export const STATUSES = ["done", "review", "duplicate", "skipped", "failed"] as const;
export type Status = (typeof STATUSES)[number];

const ICONS = {
  done: CircleCheck,
  review: TriangleAlert,
  duplicate: Copy,
  skipped: CircleMinus,
  failed: CircleX,
};

export const statusName = (status?: Status | null) =>
  status
    ? {
        done: t("Done", "完成"),
        review: t("Review", "待核对"),
        duplicate: t("Duplicate", "重复"),
        skipped: t("Skipped", "已跳过"),
        failed: t("Failed", "失败"),
      }[status]
    : t("Not run yet", "尚未处理");

export function StatusIcon({ status }: { status?: Status | null }) {
  const Icon = status ? ICONS[status] : CircleDashed;
  return (
    <Icon className={`status-icon ${status ?? ""}`} role="img" aria-label={statusName(status)} />
  );
}

/** "40 Done, 5 Review", leaving out the statuses that none has. */
export function StatusCounts({ counts }: { counts: Partial<Record<Status, number>> }) {
  return STATUSES.map(
    (status) =>
      !!counts[status] && (
        <span key={status} className={`badge ${status}`}>
          {counts[status].toLocaleString("en-US")} {statusName(status)}
        </span>
      ),
  );
}
