import { FileWarning, SearchX, Table2 } from "lucide-react";
import { t } from "../../i18n";
import { Button, Empty } from "../../ui/controls";
import { NO_VIEW, useViews, type Table, type View } from "./tables";

export function NoRows({ table }: { table: Table }) {
  const show = (view: View) => useViews.setState({ [table.id]: view });
  const unread = table.counts.failed ? "failed" : table.counts.skipped && "skipped";
  return (
    <div className="no-rows">
      {table.rows ? (
        <Empty icon={SearchX} title={t("No row matches", "没有符合条件的行")}>
          <Button onClick={() => show(NO_VIEW)}>{t("Show all rows", "显示全部行")}</Button>
        </Empty>
      ) : unread ? (
        <Empty icon={FileWarning} title={t("No file has given a row", "还没有文件生成数据行")}>
          <Button onClick={() => show({ statuses: [unread] })}>{t("See why", "查看原因")}</Button>
        </Empty>
      ) : (
        <Empty
          icon={Table2}
          title={t("No rows yet", "还没有数据")}
          text={t(
            "Run a job into this table, add a row, or paste from a spreadsheet.",
            "可以运行任务写入此表、添加一行，或从电子表格粘贴。",
          )}
        />
      )}
    </div>
  );
}
