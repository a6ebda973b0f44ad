import "./table.css";
import { Pencil, Plus, Table2, Trash2, Upload } from "lucide-react";
import { call } from "../../api/client";
import { number, t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { closeTab, useActiveTab } from "../../shell/layout";
import { matches } from "../../shell/Palette";
import { Entry, Section } from "../../shell/Section";
import { Button } from "../../ui/controls";
import { askToRename } from "../../ui/dialogs";
import { openMenu, type Action } from "../../ui/menu";
import { toast } from "../../ui/toasts";
import { importTable, newTable, openTable, useTables, type Table } from "./tables";
import { TableTab } from "./TableTab";

const makeActions = (): Action[] => [
  { name: t("New table…", "新建表格…"), icon: Plus, run: newTable },
  { name: t("Import a spreadsheet…", "导入电子表格…"), icon: Upload, run: importTable },
];

function menuOf({ id: table, name }: Table): Action[] {
  async function bin() {
    await call("delete", "/api/tables/{table}", { table });
    closeTab(`table:${table}`);
    toast(t(`Moved ${name} to the bin`, `已将“${name}”移到回收站`), {
      name: t("Undo", "撤销"),
      run: () => call("post", "/api/tables/{table}/restore", { table }),
    });
  }
  return [
    {
      name: t("Rename…", "重命名…"),
      icon: Pencil,
      run: () => askToRename(name, (name) => call("patch", "/api/tables/{table}", { table, name })),
    },
    { name: t("Move to the bin", "移到回收站"), icon: Trash2, danger: true, run: bin },
  ];
}

function Tables() {
  const active = useActiveTab();
  const { data: tables, error } = useTables();
  return (
    <Section
      name={t("Tables", "表格")}
      actions={
        <Button
          icon={Plus}
          label={t("Add a table", "添加表格")}
          onClick={(event) => openMenu(event, makeActions())}
        />
      }
    >
      {!tables?.length && (
        <p className="hint">
          {error?.message ?? t("Each job fills a table.", "每个任务都会生成一张表格。")}
        </p>
      )}
      {tables?.map((table) => (
        <Entry
          key={table.id}
          icon={Table2}
          name={table.name}
          current={active.kind === "table" && active.id === String(table.id)}
          onOpen={() => openTable(table)}
          menu={menuOf(table)}
        >
          {!!table.counts.review && (
            <span className="review-dot" title={t("Has rows to review", "有待核对的行")} />
          )}
          <span className="hint">{number(table.rows)}</span>
        </Entry>
      ))}
    </Section>
  );
}

export default {
  order: 20,
  Sidebar: Tables,
  tabs: { table: { icon: Table2, View: TableTab } },
  commands: () => makeActions().map((action) => ({ ...action, group: t("Tables", "表格") })),
  find: async (text) =>
    (await call("get", "/api/tables", {}))
      .filter(({ name, parent }) => parent === null && matches(name, text))
      .map((table) => ({
        group: t("Tables", "表格"),
        name: table.name,
        icon: Table2,
        run: () => openTable(table),
      })),
} satisfies Feature;
