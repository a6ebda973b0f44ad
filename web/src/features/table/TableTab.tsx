import { useEffect, useState } from "react";
import { useGet } from "../../api/live";
import { t } from "../../i18n";
import { renameTab, type Tab } from "../../shell/layout";
import { Pending, Segments } from "../../ui/controls";
import { useReview } from "./Review";
import { Sheet } from "./Sheet";
import { Balances, Totals } from "./Summaries";
import { changeView, useViews, type Table } from "./tables";

type Part = "rows" | "items" | "totals" | "balances";

const useTable = (id: number | null) =>
  useGet(
    "/api/tables/{table}",
    { table: id ?? 0 },
    { topics: ["tables", "table:", "files"], enabled: id !== null },
  );

export function TableTab({ tab }: { tab: Tab }) {
  const table = useTable(Number(tab.id));
  useEffect(() => {
    if (table.data) renameTab(tab, table.data.name);
  }, [tab, table.data]);
  return table.data && !table.error ? <Parts whole={table.data} /> : <Pending query={table} />;
}

function Parts({ whole }: { whole: Table }) {
  const [part, setPart] = useState<Part>("rows");
  const items = useTable(whole.items);
  const review = useReview(whole, (table) => setPart(table === whole.id ? "rows" : "items"));
  const sort = useViews((views) => views[whole.id]?.sort);
  useEffect(() => {
    if (!sort && whole.order.length) changeView(whole.id, { sort: whole.order });
  }, [sort, whole]);
  const choices: [Part, string][] = [["rows", t("Rows", "数据")]];
  if (whole.items) choices.push(["items", t("Line items", "明细")]);
  choices.push(
    whole.has_balances ? ["balances", t("Balances", "结存")] : ["totals", t("Totals", "汇总")],
  );
  const parts = (
    <Segments
      label={t("Part of the table", "表格的组成部分")}
      value={part}
      choices={choices}
      onChange={(next) => (review.stop(), setPart(next))}
    />
  );
  if (part === "totals") return <Totals table={whole} parts={parts} />;
  if (part === "balances") return <Balances table={whole} parts={parts} />;
  const table = part === "items" ? items.data : whole;
  return table ? (
    <Sheet key={table.id} {...{ table, whole, review, parts }} />
  ) : (
    <Pending query={items} />
  );
}
