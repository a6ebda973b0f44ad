/** How rows, columns and values look in the grid. */
import {
  AlignLeft,
  Barcode,
  Braces,
  Calendar,
  CircleChevronDown,
  FileText,
  Hash,
  List,
  Sigma,
  SquareCheck,
  Sparkles,
} from "lucide-react";
import type { Value } from "../../api/types";
import type { CellLook } from "../../grid/slick";
import { say, t } from "../../i18n";
import { classes } from "../../ui/controls";
import { statusName } from "../../ui/status";
import { shown, titled } from "../../ui/values";
import { baseName } from "../files/tree";
import type { Column, Row } from "./tables";

export const FILE = "@file";

export const isOwn = ({ name }: Column) => name !== FILE;

export const headingOf = (column: Column) => titled(column.titles, column.name);

export const fileColumn = (): Column => ({
  name: FILE,
  id: -1,
  position: -1,
  titles: { en: "File", zh: "文件" },
});

const ICONS = {
  text: AlignLeft,
  identifier: Barcode,
  number: Hash,
  date: Calendar,
  choice: CircleChevronDown,
  yesno: SquareCheck,
  list: List,
  any: Braces,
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
  if (!isOwn(column)) return FileText;
  return column.formula ? Sigma : column.ask ? Sparkles : ICONS[column.kind ?? "any"];
}

const WIDTH = {
  least: 96,
  most: 230,
  mostForHeading: 190,
  mostForFile: 150,
  padding: 24,
  icon: 22,
  step: 8,
};

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

/** As a person set it, or else enough for its heading and these rows. */
export function widthOf(column: Column, rows: Row[]) {
  if (column.width) return column.width;
  ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;
  // Every digit is as wide as a zero in the grid.
  const room = (text: string) =>
    ruler.measureText(text.slice(0, 60).replace(/\d/g, "0")).width + WIDTH.padding;
  const heading = Math.min(WIDTH.mostForHeading, room(headingOf(column)) + WIDTH.icon);
  const cells = rows
    .map((row) => lookOf(row, column))
    .map(({ text, pills }) => room(text) + (pills?.length ?? 0) * 12);
  const forTotal = column.kind === "number" ? WIDTH.icon : 0;
  const wanted = Math.max(
    WIDTH.least,
    heading,
    Math.min(isOwn(column) ? WIDTH.most : WIDTH.mostForFile, Math.max(0, ...cells) + forTotal),
  );
  return Math.ceil(wanted / WIDTH.step) * WIDTH.step;
}

export const gutterOf = (position: number, row?: Row): CellLook => ({
  text: String(position + 1),
  classes: "gutter",
  ...(row &&
    (row.source || row.status !== "done") && {
      sign: { tone: row.status, name: statusName(row.status) },
      note: `${statusName(row.status)}\n${say(row.reason)}`.trim(),
    }),
});

const TONES = ["blue", "teal", "violet", "green", "amber"];

function pillsOf({ data }: Value, column: Column) {
  if (Array.isArray(data)) return data.slice(0, 12).map((each) => ({ text: shown(each) }));
  if (column.kind === "yesno")
    return [{ text: shown(data, "yesno"), tone: data === "yes" || data === true ? "blue" : "" }];
  const text = shown(data);
  const option = column.options?.indexOf(text) ?? -1;
  if (column.kind === "choice")
    return [{ text, tone: TONES[(option < 0 ? text.charCodeAt(0) : option) % TONES.length] }];
}

export function lookOf(row: Row, column: Column): CellLook {
  const { source, status } = row;
  if (column.name === FILE) {
    const pages = source?.pages && t(` (p. ${source.pages[0]})`, `（第 ${source.pages[0]} 页）`);
    return {
      text: source ? baseName(source.member ?? source.file) + (pages ?? "") : "",
      classes: "dim",
      note: source?.file.includes("/") ? source.file : undefined,
    };
  }
  const value = row.cells[column.name] ?? { data: null };
  const kind = value.kind ?? column.kind;
  return {
    text: shown(value.data, kind),
    pills: value.data == null ? undefined : pillsOf(value, column),
    classes: classes(
      (kind === "number" || typeof value.data === "number") && "number",
      value.flag ? "flagged" : value.edited && !!source && "edited",
      status !== "done" && status !== "review" && "dim",
    ),
    note: say(value.flag),
  };
}

/** What an edit starts from: a number is not grouped. */
export const typedForm = (data: unknown, kind?: Value["kind"]) =>
  shown(data, kind === "number" ? undefined : kind);
