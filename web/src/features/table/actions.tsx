/** What can be done to the selection, for keys, menus and the palette alike. */
import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  Check,
  CheckCheck,
  CircleMinus,
  Columns3,
  Copy,
  Eraser,
  EyeOff,
  ListFilter,
  Maximize2,
  Pencil,
  PencilLine,
  Plus,
  Redo2,
  RotateCcw,
  TableCellsMerge,
  TableCellsSplit,
  Trash2,
  Undo2,
} from "lucide-react";
import { call } from "../../api/client";
import type { Evidence } from "../../api/types";
import { rangeOf, type Selected } from "../../grid/range";
import { count, t } from "../../i18n";
import { copyText } from "../../ui/clipboard";
import { openDialog } from "../../ui/dialogs";
import type { Action, MenuItem } from "../../ui/menu";
import { toast } from "../../ui/toasts";
import { headingOf, isOwn, typedForm } from "./cells";
import { ColumnDialog, FilterDialog, LongText } from "./ColumnDialogs";
import type { Rows } from "./rows";
import { changed, changeView, useViews, type Column, type Table, type View } from "./tables";

export interface Context {
  table: Table;
  view: View;
  columns: Column[];
  rows: Rows;
  selected?: Selected;
  /** Select a row by its id, at a column or the first that can be typed in. */
  goTo: (row: number, column?: string | null) => Promise<void>;
  showLastColumn: () => void;
}

export function actionsOf({ table, view, columns, rows, selected, goTo, showLastColumn }: Context) {
  const which = { table: table.id };
  const range = selected && rangeOf(selected);
  const height = range ? range.bottom - range.top + 1 : 0;
  const row = selected && rows.at(selected.at.row);
  const column = selected && columns[selected.at.column];
  const value = column && row?.cells[column.name];
  const names = range
    ? columns
        .slice(range.left, range.right + 1)
        .filter(isOwn)
        .map(({ name }) => name)
    : [];
  const writable = !!row && !!column && isOwn(column) && !column.formula && !view.deleted;

  const ids = async (limit = height) =>
    row && height === 1
      ? [row.id]
      : call("post", "/api/tables/{table}/ids", {
          ...which,
          offset: range?.top ?? 0,
          limit,
          body: view,
        });
  const cells = async () => ({
    row: (await ids(1))[0] ?? null,
    rows: height,
    columns: names,
    view,
  });
  const write = (value: string, evidence?: Evidence) =>
    changed(
      table,
      call("post", "/api/tables/{table}/edit", {
        ...which,
        body: [{ row: row?.id ?? 0, column: column?.name ?? "", value, evidence }],
      }),
    );
  const paste = async (text: string) =>
    changed(
      table,
      call("post", "/api/tables/{table}/paste", { ...which, body: { at: await cells(), text } }),
    );
  const copy = async () =>
    copyText(await call("post", "/api/tables/{table}/copy", { ...which, body: await cells() }));
  const undo = () => changed(table, call("post", "/api/tables/{table}/undo", which));
  const rule = async (status?: "done" | "skipped") =>
    changed(
      table,
      call("post", "/api/tables/{table}/rows/status", { ...which, status, body: await ids() }),
    );
  const undoable = (text: string) => toast(text, { name: t("Undo", "撤销"), run: undo });
  const merged =
    !!range &&
    rows.pages.some(({ merges }) =>
      merges.some((merge) => merge.row <= range.bottom && range.top < merge.row + merge.rowspan),
    );
  const owner = table.parent === null ? undefined : (row?.parent ?? undefined);

  async function addRow(adding: Promise<number>) {
    const id = await changed(table, adding);
    useViews.setState({ [table.id]: { sort: view.sort } }); // A filter would hide it.
    await goTo(id);
  }
  async function deleteRows() {
    await changed(
      table,
      call("post", "/api/tables/{table}/rows/delete", { ...which, body: await ids() }),
    );
    undoable(t("Deleted ", "已删除 ") + count(height, "row", "行"));
  }
  async function fill(evidence: Evidence) {
    await write(evidence.text, evidence);
    undoable(
      t(
        `Filled ${column && headingOf(column)} from the page`,
        `已从页面填入“${column && headingOf(column)}”`,
      ),
    );
  }
  const named = {
    copy: {
      name: t("Copy", "复制"),
      icon: Copy,
      keys: "Mod+C",
      disabled: !names.length,
      run: copy,
    },
    clear: {
      name: t("Clear", "清空"),
      icon: Eraser,
      keys: "Delete",
      disabled: !names.length,
      run: () => paste(""),
    },
    expand: {
      name: t("Edit in a larger box…", "在大框中编辑…"),
      icon: Maximize2,
      keys: "Shift+Enter",
      disabled: !writable,
      run: () =>
        column &&
        openDialog(
          <LongText title={headingOf(column)} value={typedForm(value?.data)} onSave={write} />,
        ),
    },
    confirm: {
      name: t("Confirm this value", "确认此值"),
      icon: Check,
      keys: "Mod+Enter",
      disabled: !writable || !value?.flag,
      run: () =>
        changed(
          table,
          call("post", "/api/tables/{table}/confirm", {
            ...which,
            row: row?.id ?? 0,
            column: column?.name ?? "",
          }),
        ),
    },
    approve: {
      name: t("Approve the rows", "整行确认"),
      icon: CheckCheck,
      disabled: height === 1 ? row?.status !== "review" : !height,
      run: async () =>
        changed(
          table,
          call("post", "/api/tables/{table}/rows/approve", { ...which, body: await ids() }),
        ),
    },
    count: {
      name: t("Count it anyway", "仍然计入"),
      icon: Check,
      disabled: row?.status !== "duplicate" && row?.status !== "skipped",
      run: () => rule("done"),
    },
    setAside: {
      name: t("Set aside", "排除"),
      icon: CircleMinus,
      disabled: table.parent !== null || (row?.status !== "done" && row?.status !== "review"),
      run: () => rule("skipped"),
    },
    unrule: {
      name: t("Let Sheaf decide its status", "恢复自动判定"),
      icon: RotateCcw,
      disabled: !row?.overruled,
      run: () => rule(),
    },
    typeRow: {
      name: t("Type its row", "手工录入"),
      icon: PencilLine,
      disabled: row?.status !== "failed" || !row.source?.file_id,
      run: () =>
        addRow(
          call("post", "/api/tables/{table}/rows/for-file", {
            ...which,
            file: row?.source?.file_id ?? 0,
          }),
        ),
    },
    merge: {
      name: t("Merge cells", "合并单元格"),
      icon: TableCellsMerge,
      disabled: height * names.length < 2,
      run: async () =>
        changed(
          table,
          call("post", "/api/tables/{table}/merge", { ...which, body: await cells() }),
        ),
    },
    unmerge: {
      name: t("Unmerge", "取消合并"),
      icon: TableCellsSplit,
      disabled: !merged,
      run: async () =>
        changed(
          table,
          call("post", "/api/tables/{table}/unmerge", { ...which, body: await cells() }),
        ),
    },
    addRow: {
      name: t("Add a row", "添加行"),
      icon: Plus,
      keys: "Alt+N",
      disabled: table.parent !== null && !owner,
      run: () => addRow(call("post", "/api/tables/{table}/rows", { ...which, parent: owner })),
    },
    addColumn: {
      name: t("Add a column…", "添加列…"),
      icon: Columns3,
      run: () => openDialog(<ColumnDialog table={table} onAdded={showLastColumn} />),
    },
    deleteRows: {
      name: t("Delete the rows", "删除行"),
      icon: Trash2,
      danger: true,
      disabled: !height || view.deleted,
      run: deleteRows,
    },
    restoreRows: {
      name: t("Restore the rows", "恢复行"),
      icon: RotateCcw,
      disabled: !height || !view.deleted,
      run: async () =>
        changed(
          table,
          call("post", "/api/tables/{table}/rows/restore", { ...which, body: await ids() }),
        ),
    },
    undo: { name: t("Undo", "撤销"), icon: Undo2, keys: "Mod+Z", disabled: !table.undo, run: undo },
    redo: {
      name: t("Redo", "重做"),
      icon: Redo2,
      keys: "Mod+Shift+Z",
      disabled: !table.redo,
      run: () => changed(table, call("post", "/api/tables/{table}/redo", which)),
    },
    filter: {
      name: t("Filter…", "筛选…"),
      icon: ListFilter,
      run: () =>
        openDialog(<FilterDialog table={table} view={view} columns={columns} first={column} />),
    },
  } satisfies Record<string, Action>;
  const offered = (...actions: Action[]) => actions.filter(({ disabled }) => !disabled);
  const menu: MenuItem[] = [
    ...offered(named.confirm, named.approve, named.count, named.typeRow, named.restoreRows),
    "-",
    ...offered(named.copy, named.clear, named.expand, named.merge, named.unmerge),
    "-",
    ...offered(named.addRow, named.setAside, named.unrule, named.deleteRows),
  ];
  return { named, menu, row, column, value, writable, height, ids, write, fill, paste };
}

export type Actions = ReturnType<typeof actionsOf>;

export function columnMenu({ table, view, columns }: Context, column: Column): MenuItem[] {
  const which = { table: table.id, column: column.name };
  const sorted = view.sort?.find((sort) => sort.column === column.name);
  const sort = (descending: boolean) =>
    changeView(table.id, {
      sort: sorted?.descending === descending ? [] : [{ column: column.name, descending }],
    });
  const index = table.columns.indexOf(column);
  const move = (by: number) =>
    call("post", "/api/tables/{table}/columns/move", { ...which, index: index + by });
  const looking: MenuItem[] = [
    {
      name: t("Sort up", "升序"),
      icon: ArrowUp,
      checked: sorted?.descending === false,
      run: () => sort(false),
    },
    {
      name: t("Sort down", "降序"),
      icon: ArrowDown,
      checked: sorted?.descending === true,
      run: () => sort(true),
    },
    {
      name: t("Filter…", "筛选…"),
      icon: ListFilter,
      run: () =>
        openDialog(<FilterDialog table={table} view={view} columns={columns} first={column} />),
    },
  ];
  if (!isOwn(column)) return looking;
  return [
    ...looking,
    "-",
    {
      name: t("Change the column…", "修改列…"),
      icon: Pencil,
      run: () => openDialog(<ColumnDialog table={table} column={column} />),
    },
    { name: t("Move left", "左移"), icon: ArrowLeft, disabled: index === 0, run: () => move(-1) },
    {
      name: t("Move right", "右移"),
      icon: ArrowRight,
      disabled: index === table.columns.length - 1,
      run: () => move(1),
    },
    {
      name: t("Merge equal neighbours", "合并相同的相邻单元格"),
      icon: TableCellsMerge,
      run: () => call("post", "/api/tables/{table}/columns/merge-equal", { ...which, body: view }),
    },
    "-",
    {
      name: t("Remove the column", "移除列"),
      icon: EyeOff,
      run: () => call("post", "/api/tables/{table}/columns/remove", which),
    },
  ];
}
