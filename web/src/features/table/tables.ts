import { create } from "zustand";
import { call, type Reply } from "../../api/client";
import { refresh, useGet } from "../../api/live";
import type { View } from "../../api/schema";
import { say, t } from "../../i18n";
import { openTab } from "../../shell/layout";
import { ask } from "../../ui/dialogs";
import { toast } from "../../ui/toasts";
import { pick } from "../files/upload";

export type Table = Reply<"/api/tables/{table}">;
export type Column = Table["columns"][number];
export type Row = Reply<"/api/tables/{table}/page", "post">["rows"][number];
export type { View };

/** The tables that stand by themselves: line items are shown inside theirs. */
export function useTables(binned = false) {
  const { data, error } = useGet(
    "/api/tables",
    { binned },
    { topics: ["tables", "table:", "files"] },
  );
  return { data: data?.filter(({ parent }) => parent === null), error };
}

/** A change to either a table or its line items can show in the other. */
export const topicsOf = (table: Table) => [
  "tables",
  ...[table.id, table.parent, table.items].map((id) => `table:${id}`),
];

/** Wait for a change to be made, and then to be shown. */
export async function changed<T>(table: Table, change: Promise<T>) {
  const result = await change;
  await refresh([`table:${table.id}`]);
  return result;
}

export const NO_VIEW: View = {};

/** Each table's sorting and filters, for as long as the window is open. */
export const useViews = create<Record<number, View>>(() => ({}));

export const changeView = (table: number, change: View) =>
  useViews.setState((views) => ({ [table]: { ...views[table], ...change } }));

export const openTable = ({ id, name }: Table) => openTab("table", id, name);

export function showImported({ tables, notices }: Reply<"/api/tables/import", "post">) {
  tables.forEach(openTable);
  for (const notice of notices) toast(say(notice));
}

export async function importTable() {
  const [file] = await pick({ accept: ".xlsx,.xls,.ods,.csv,.tsv,.md,.html,.jsonl" });
  if (file) showImported(await call("post", "/api/tables/import", { name: file.name, body: file }));
}

export function newTable() {
  async function make(name: string) {
    const columns = {
      [t("Name", "名称")]: "text",
      [t("Date", "日期")]: "date",
      [t("Amount", "金额")]: "number",
    } as const;
    const table = await call("post", "/api/tables", { body: { name, columns } });
    await call("post", "/api/tables/{table}/rows", { table: table.id });
    openTable(table);
  }
  ask({ title: t("New table", "新建表格"), action: t("Create", "创建"), run: make });
}
