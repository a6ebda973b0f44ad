import { Table2 } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { call } from "../../api/client";
import type { Evidence, Page } from "../../api/types";
import { t } from "../../i18n";
import { Button } from "../../ui/controls";
import { attempt } from "../../ui/toasts";
import { showImported } from "../table/tables";
import { useCentred, type Showing } from "./PageView";

type Block = Page["blocks"][number];
type Table = NonNullable<Page["tables"]>[number];

export const blockName = (kind: Block["kind"]) =>
  ({
    paragraph: t("Text", "正文"),
    heading: t("Heading", "标题"),
    list_item: t("List", "列表"),
    table: t("Table", "表格"),
    header: t("Header", "页眉"),
    footer: t("Footer", "页脚"),
  })[kind];

export function OpenAsTable(place: { file: number; page: number; table: number }) {
  async function open() {
    showImported(await call("post", "/api/tables/from-page", { body: place }));
  }
  return (
    <Button className="open-as-table" icon={Table2} onClick={open}>
      {t("Open as a table", "作为表格打开")}
    </Button>
  );
}

const UNSPACED_END = /[\p{Script=Han}\u3000-\u303f\uff00-\uffef]$/u;

// The server counts characters, where JavaScript counts UTF-16 units.
const length = (text: string) => [...text].length;

/** A page as flowing text: how Word files and sheets are shown. */
export function Blocks({ page, showing }: { page: Page; showing: Showing }) {
  const { file, marks, focus, onPick } = showing;
  const centred = useCentred<HTMLElement>(showing);

  /** The characters of a line that `evidence` cites. `offset` is the line's place in its block. */
  function spanOf(
    evidence: Evidence,
    block: number,
    offset: number,
    [text, box]: Page["lines"][number],
  ) {
    if (evidence.span)
      return (
        evidence.block === block &&
        ([
          Math.max(0, evidence.span[0] - offset),
          Math.min(length(text), evidence.span[1] - offset),
        ] as const)
      );
    const [x0, top, x1, bottom] = evidence.box ?? [0, 0, 0, 0];
    const middle = (box[1] + box[3]) / 2;
    return (
      x0 < box[2] && x1 > box[0] && top < middle && middle < bottom && ([0, length(text)] as const)
    );
  }
  function linesOf(block: Block, number: number) {
    let offset = 0;
    return page.lines.slice(block.start, block.stop).map((line, index) => {
      const characters = [...line[0]];
      const parts: ReactNode[] = [];
      let at = 0;
      const spans = marks.map((mark) => ({
        mark,
        span: spanOf(mark.evidence, number, offset, line) || ([0, 0] as const),
      }));
      for (const {
        mark,
        span: [start, end],
      } of spans.sort((a, b) => a.span[0] - b.span[0])) {
        if (start < at || end <= start) continue;
        parts.push(
          characters.slice(at, start).join(""),
          <mark
            key={start}
            className={`mark ${mark.tone}`}
            ref={mark.evidence === focus ? centred : undefined}
          >
            {characters.slice(start, end).join("")}
          </mark>,
        );
        at = end;
      }
      offset += characters.length + 1;
      return (
        <span key={index} data-line={block.start + index}>
          {parts}
          {characters.slice(at).join("")}
          {!UNSPACED_END.test(line[0]) && " "}
        </span>
      );
    });
  }
  function onMouseUp(event: MouseEvent) {
    const element = (event.target as Element).closest<HTMLElement>("[data-line]");
    if (!onPick || !element || event.button !== 0) return;
    const line = Number(element.dataset.line);
    const [start, end] = selectedIn(element) ?? [0, length(page.lines[line]?.[0] ?? "")];
    attempt(async () => {
      const evidence = await call("get", "/api/files/{file}/pages/{page}/lines/{line}", {
        file,
        page: page.number,
        line,
        start,
        end,
      });
      if (evidence) await onPick(evidence);
    });
  }
  return (
    <div onMouseUp={onMouseUp}>
      {page.blocks.map((block, number) => {
        const lines = linesOf(block, number);
        const table = block.table == null ? undefined : page.tables?.[block.table];
        return (
          <div
            key={number}
            className={`block ${block.kind}`}
            data-level={block.level}
            data-name={blockName(block.kind)}
          >
            {table ? <Cells table={table} line={(index) => lines[index - block.start]} /> : lines}
            {block.table != null && (
              <OpenAsTable file={file} page={page.number} table={block.table} />
            )}
          </div>
        );
      })}
    </div>
  );
}

function selectedIn(line: HTMLElement) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed || !line.contains(selection.anchorNode)) return;
  const before = selection.getRangeAt(0).cloneRange();
  before.collapse(true);
  before.setStart(line, 0);
  const start = length(before.toString());
  return [start, start + length(selection.getRangeAt(0).toString())] as const;
}

function Cells({ table, line }: { table: Table; line: (index: number) => ReactNode }) {
  const rows: ReactNode[][] = [];
  for (const [row, column, rowSpan, colSpan, , , lines = []] of table.cells) {
    (rows[row] ??= []).push(
      <td
        key={column}
        rowSpan={rowSpan}
        colSpan={colSpan}
        className={row < (table.header_rows ?? 0) ? "head" : undefined}
      >
        {lines.map(line)}
      </td>,
    );
  }
  return (
    <table>
      <tbody>
        {Array.from(rows, (cells, index) => (
          <tr key={index}>{cells}</tr>
        ))}
      </tbody>
    </table>
  );
}
