import {
  ChevronDown,
  Download,
  Ellipsis,
  Eye,
  ListChecks,
  PanelRightOpen,
  RotateCw,
  Search,
  Trash2,
  X,
} from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { call, download, send } from "../../api/client";
import { useSettled } from "../../api/live";
import { number, t } from "../../i18n";
import { useCommands } from "../../shell/commands";
import { togglePane, useLayout } from "../../shell/layout";
import { Button } from "../../ui/controls";
import { openMenu, type Action, type MenuItem } from "../../ui/menu";
import { STATUSES, statusName } from "../../ui/status";
import { resumeRun, useRuns } from "../runs/runs";
import type { Actions, Context } from "./actions";
import { headingOf } from "./cells";
import { filterName } from "./ColumnDialogs";
import type { Review } from "./Review";
import { changeView, type Table, type View } from "./tables";

interface Props {
  context: Context;
  actions: Actions;
  whole: Table;
  review: Review;
  parts: ReactNode;
  hasFiles: boolean;
}

export function exportsOf(table: Table, view: View): Action[] {
  const formats = [
    ["xlsx", t("Excel workbook", "Excel 工作簿")],
    ["csv", "CSV"],
    ["md", "Markdown"],
    ["html", "HTML"],
    ["jsonl", "JSON Lines"],
  ] as const;
  return formats.map(([format, name]) => ({
    name,
    run: async () =>
      download(
        await send("post", "/api/tables/{table}/export", { table: table.id, format, body: view }),
        `${table.name}.${format}`,
      ),
  }));
}

export function TableBar({ context, actions: { named }, whole, review, parts, hasFiles }: Props) {
  const { table, view } = context;
  const beside = useLayout((layout) => layout.beside.open);
  const waiting = whole.counts.review ?? 0;
  const exports = exportsOf(table, view);
  const group = t("Table", "表格");
  useCommands([
    {
      group,
      name: t("Review the flagged values", "核对有疑问的值"),
      icon: ListChecks,
      keys: "Alt+R",
      disabled: !waiting,
      run: review.next,
    },
    ...exports.map(({ name, run }, index) => ({
      group,
      name: t(`Export as ${name}`, `导出为 ${name}`),
      icon: Download,
      keys: index ? undefined : "Mod+E",
      run,
    })),
  ]);
  const more: MenuItem[] = [
    named.addRow,
    named.addColumn,
    ...table.removed_columns.map((column) => ({
      name: t(`Bring back ${headingOf(column)}`, `恢复列“${headingOf(column)}”`),
      icon: Eye,
      run: () =>
        call("post", "/api/tables/{table}/columns/restore", {
          table: table.id,
          column: column.name,
        }),
    })),
    "-",
    {
      name: t("Show deleted rows", "查看已删除的行"),
      icon: Trash2,
      checked: !!view.deleted,
      run: () => changeView(table.id, { deleted: !view.deleted }),
    },
  ];
  const iconButton = ({ icon, name, keys, disabled, run }: Action) => (
    <Button icon={icon} label={name} keys={keys} disabled={disabled} onClick={run} />
  );
  return (
    <div className="toolbar">
      {parts}
      <SearchBox table={table.id} search={view.search ?? ""} />
      {iconButton(named.filter)}
      {iconButton(named.addColumn)}
      {iconButton(named.undo)}
      {iconButton(named.redo)}
      <Button
        icon={Ellipsis}
        label={t("More about this table", "表格的更多操作")}
        onClick={(event) => openMenu(event, more)}
      />
      <span className="grow" />
      {hasFiles && (
        <Button
          icon={PanelRightOpen}
          label={t("Show the document beside the table", "在表格旁显示文档")}
          aria-pressed={beside}
          onClick={() => togglePane("beside")}
        />
      )}
      {waiting > 0 && (
        <Button tone="warning" icon={ListChecks} keys="Alt+R" onClick={review.next}>
          {t("Review", "核对")} {number(waiting)}
        </Button>
      )}
      <Button
        tone="primary"
        icon={Download}
        aria-haspopup="menu"
        onClick={(event) => openMenu(event, exports)}
      >
        <span className="roomy">{t("Export", "导出")}</span>
        <ChevronDown />
      </Button>
    </div>
  );
}

/** Offered while the table's latest run has failures. */
function Retry({ table }: { table: Table }) {
  const run = useRuns().data?.find((each) => each.table === table.name);
  return (
    run?.state === "finished" &&
    !!run.items.failed && (
      <Button tone="quiet" icon={RotateCw} onClick={() => resumeRun(run)}>
        {t("Try them again", "重试")}
      </Button>
    )
  );
}

function SearchBox({ table, search }: { table: number; search: string }) {
  const [text, setText] = useState(search);
  const settled = useSettled(text);
  const box = useRef<HTMLInputElement>(null);
  const name = t("Search this table", "在表格中搜索");
  useEffect(() => changeView(table, { search: settled }), [table, settled]);
  useEffect(() => {
    if (document.activeElement !== box.current) setText(search);
  }, [search]);
  useCommands([
    {
      group: t("Table", "表格"),
      name,
      icon: Search,
      keys: "Mod+F",
      run: () => box.current?.focus(),
    },
  ]);
  return (
    <div className="search-box">
      <Search />
      <input
        ref={box}
        aria-label={name}
        placeholder={t("Search", "搜索")}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </div>
  );
}

/** Every file's status, each of which shows its rows; and the filters in force. */
export function Chips({ context: { table, view, columns } }: { context: Context }) {
  const [only] = view.statuses ?? [];
  const statuses = STATUSES.filter((status) => table.counts[status] || status === only);
  const worthShowing =
    table.parent === null && (!!table.template || statuses.some((status) => status !== "done"));
  if (!worthShowing && !view.filters?.length && !view.deleted) return null;
  const sortedBy = columns.find(({ name }) => name === view.sort?.[0]?.column);
  const chip = (name: string, remove: View) => (
    <button
      key={name}
      className="badge blue"
      aria-label={t(`Remove the filter: ${name}`, `取消筛选：${name}`)}
      onClick={() => changeView(table.id, remove)}
    >
      {name}
      <X />
    </button>
  );
  return (
    <div className="toolbar chips">
      {worthShowing &&
        statuses.map((status) => (
          <button
            key={status}
            className={`chip ${status}`}
            aria-pressed={status === only}
            onClick={() => changeView(table.id, { statuses: status === only ? [] : [status] })}
          >
            {statusName(status)} <strong>{number(table.counts[status] ?? 0)}</strong>
          </button>
        ))}
      {only === "failed" && <Retry table={table} />}
      {sortedBy && (
        <span className="hint clip">
          {t(`Sorted by ${headingOf(sortedBy)}`, `按“${headingOf(sortedBy)}”排序`)}
        </span>
      )}
      {view.filters?.map((filter, index) =>
        chip(filterName(filter, columns), { filters: view.filters?.toSpliced(index, 1) }),
      )}
      {view.deleted && chip(t("Deleted rows", "已删除的行"), { deleted: false })}
    </div>
  );
}
