/** How rows, columns and values look in the grid. */
import { AlignLeft, Barcode, Braces, Calendar, CircleDot, CircleChevronDown, FileText, Hash, List, Sigma, SquareCheck, Sparkles } from "lucide-react";
import type { Value } from "../../api/types";
import type { CellLook } from "../../grid/slick";
import { say, t } from "../../i18n";
import { classes } from "../../ui/controls";
import { statusName } from "../../ui/status";
import { shown, titled } from "../../ui/values";
import { baseName } from "../files/tree";
import type { Column, Row, Table } from "./tables";

export const STATUS = "@status";
export const FILE = "@file";

export const isOwn = ({ name }: Column) => name !== STATUS && name !== FILE;

export const headingOf = (column: Column) => titled(column.titles, column.name);

/** The table's columns, after those of the status and the file where they have something to say. */
export function columnsOf(table: Table, hasFiles: boolean): Column[] {
  const added = (name: string, title: string, width: number): Column => ({ name, id: -1, position: -1, width, titles: { en: title, zh: title } });
  const hasStatus = table.parent === null && (hasFiles || Object.entries(table.counts).some(([status, rows]) => rows && status !== "done"));
  return [...(hasStatus ? [added(STATUS, t("Status", "状态"), 92)] : []), ...(hasFiles ? [added(FILE, t("File", "文件"), 140)] : []), ...table.columns];
}

const KINDS = {
  text: { icon: AlignLeft, width: 190 },
  identifier: { icon: Barcode, width: 180 },
  number: { icon: Hash, width: 116 },
  date: { icon: Calendar, width: 116 },
  choice: { icon: CircleChevronDown, width: 110 },
  yesno: { icon: SquareCheck, width: 110 },
  list: { icon: List, width: 240 },
  any: { icon: Braces, width: 150 },
};

export const kindChoices = () =>
  [
    ["text", t("Text", "文本")],
    ["number", t("Number", "数字")],
    ["date", t("Date", "日期")],
    ["identifier", t("Code, kept exactly as typed", "编号（原样保留）")],
    ["choice", t("Choice", "选项")],
    ["yesno", t("Yes or no", "是否")],
    ["list", t("List", "列表")],
  ] as const;

export function iconOf(column: Column) {
  if (!isOwn(column)) return column.name === STATUS ? CircleDot : FileText;
  return column.formula ? Sigma : column.ask ? Sparkles : KINDS[column.kind ?? "any"].icon;
}

/** About how many pixels a heading needs, with its icon. */
const headingWidth = (text: string) => 52 + [...text].reduce((sum, character) => sum + (character > "\u2e80" ? 13 : 6.6), 0);

export const widthOf = (column: Column) => column.width ?? Math.round(Math.max(KINDS[column.kind ?? "any"].width, Math.min(240, headingWidth(headingOf(column)))));

const TONES = ["blue", "teal", "violet", "green", "amber"];

function pillsOf({ data }: Value, column: Column) {
  if (Array.isArray(data)) return data.slice(0, 12).map((each) => ({ text: shown(each) }));
  if (column.kind === "yesno") return [{ text: shown(data, "yesno"), tone: data === "yes" || data === true ? "blue" : "" }];
  const text = shown(data);
  const option = column.options?.indexOf(text) ?? -1;
  if (column.kind === "choice") return [{ text, tone: TONES[(option < 0 ? text.charCodeAt(0) : option) % TONES.length] }];
}

export function lookOf(row: Row, column: Column): CellLook {
  const { source, status } = row;
  if (column.name === STATUS) return { text: statusName(status), pills: [{ text: statusName(status), tone: status }], note: say(row.reason) };
  if (column.name === FILE) {
    const pages = source?.pages && t(` (p. ${source.pages[0]})`, `（第 ${source.pages[0]} 页）`);
    return { text: source ? baseName(source.member ?? source.file) + (pages ?? "") : "", classes: "dim", note: source?.file.includes("/") ? source.file : undefined };
  }
  const value = row.cells[column.name] ?? { data: null };
  const kind = value.kind ?? column.kind;
  return {
    text: shown(value.data, kind),
    pills: value.data == null ? undefined : pillsOf(value, column),
    classes: classes(kind, typeof value.data === "number" && "number", value.flag ? "flagged" : value.edited && !!source && "edited", status !== "done" && status !== "review" && "dim"),
    note: say(value.flag),
  };
}

/** What an edit starts from: nothing grouped or translated. */
export const typedForm = (data: unknown) => (typeof data === "string" ? data : shown(data));
