import { Info, TriangleAlert } from "lucide-react";
import { say, t } from "../../i18n";
import { Button } from "../../ui/controls";
import type { Action } from "../../ui/menu";
import { methodName, shown } from "../../ui/values";
import type { Actions } from "./actions";
import { headingOf, isOwn } from "./cells";

// About what the widest fitted column shows.
const FITS_A_CELL = 32;

/** A value that its cell cuts short, such as a judge's reasons or a list. */
export function WholeValue({ data }: { data: unknown }) {
  const text = Array.isArray(data) ? data.map((each) => shown(each)).join("\n") : shown(data);
  if (!text.includes("\n") && text.length <= FITS_A_CELL) return null;
  return (
    <div
      className="whole-value"
      tabIndex={0}
      role="region"
      aria-label={t("The whole value", "完整内容")}
    >
      {text}
    </div>
  );
}

/** Under the grid: how the cell in use was read, or why it or its row is in doubt. */
export function CellBar({ actions: { row, column, value, named } }: { actions: Actions }) {
  const reason = value?.flag ?? (row?.status !== "done" ? row?.reason : undefined);
  const next = ([named.confirm, named.typeRow, named.count, named.restoreRows] as Action[]).find(
    ({ disabled }) => !disabled,
  );
  const cited = value?.evidence;
  const origin = [
    value?.edited && cited?.method !== "person"
      ? t("Confirmed by a person", "已人工确认")
      : cited && methodName(cited.method),
    cited?.page && t(`page ${cited.page}`, `第 ${cited.page} 页`),
    cited?.text && cited.text !== shown(value?.data) && `“${cited.text}”`,
    value?.checked && t("agrees with a check", "已通过校验"),
    column?.formula && `= ${column.formula}`,
    row?.source &&
      column &&
      isOwn(column) &&
      value?.data == null &&
      !column.formula &&
      t("The document does not say", "文档中未提及"),
  ];
  return (
    <div className={reason ? "cell-bar doubted" : "cell-bar"}>
      {reason ? <TriangleAlert /> : column && <Info />}
      <p className="grow" title={say(reason)}>
        {column && row && isOwn(column) && (!reason || value?.flag) && (
          <strong>{headingOf(column)}</strong>
        )}
        {say(reason) || origin.filter(Boolean).join(" · ") || say(row?.reason)}
      </p>
      {next && (
        <Button keys={next.keys} onClick={next.run}>
          {next === named.confirm ? t("Confirm", "确认") : next.name}
        </Button>
      )}
    </div>
  );
}
