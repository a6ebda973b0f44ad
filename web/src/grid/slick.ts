/** The only module that knows SlickGrid. It draws the cells in view; `Grid` does the rest. */
import "slickgrid/dist/styles/css/slick.grid.css";
import { SlickGrid, type Column, type ItemMetadata } from "slickgrid";
import { holds, rangeOf, type Place, type Range, type Selected } from "./range";

export interface CellLook {
  text: string;
  classes?: string;
  /** Shown on hover, after the full text. */
  note?: string;
  /** Drawn as pills in place of the text. */
  pills?: { text: string; tone?: string }[];
  /** A small sign after the text, drawn by its tone, and its name. */
  sign?: { tone: string; name: string };
}

export interface DrawnColumn {
  id: string;
  width: number;
  head: HTMLElement;
  foot: HTMLElement;
}

export interface Source {
  length: number;
  merges: Range[];
  selected?: Selected;
  /** Column -1 is the gutter. Nothing, while its row is on its way. */
  cell: (place: Place) => CellLook | undefined;
  onView: (top: number, bottom: number) => void;
  onResize: (id: string, width: number) => void;
  onDrawn: () => void;
}

export const ROW_HEIGHT = 32;
const GUTTER = "gutter:";

type Row = { index: number };

export class Canvas {
  private readonly grid: SlickGrid<Row>;
  private readonly observer: ResizeObserver;
  private columns: DrawnColumn[] = [];
  private spans = new Map<number, ItemMetadata>();
  private merges: Range[] = [];
  private length = 0;

  constructor(
    host: HTMLElement,
    private readonly source: () => Source,
  ) {
    const data = {
      getLength: () => source().length,
      getItem: (index: number) => ({ index }),
      getItemMetadata: (row: number) => this.spans.get(row) ?? null,
    };
    this.grid = new SlickGrid<Row>(host, data, [], {
      rowHeight: ROW_HEIGHT,
      enableHtmlRendering: false,
      enableCellNavigation: false,
      enableColumnReorder: false,
      enableTextSelectionOnCells: true, // Or it blocks selection in its own way; CSS does that here.
      createFooterRow: true,
      showFooterRow: true,
      footerRowHeight: ROW_HEIGHT,
      forceSyncScrolling: true,
      defaultFormatter: (row, cell) => draw(source().cell({ row, column: cell - 1 })),
    });
    this.grid.onFooterRowCellRendered.subscribe((_, { node, column }) =>
      node.replaceChildren(this.columns.find(({ id }) => id === column.id)?.foot ?? ""),
    );
    this.grid.onColumnsResized.subscribe((_, { triggeredByColumn: id }) =>
      source().onResize(id, this.grid.getColumnById(id)?.width ?? 0),
    );
    this.grid.onScroll.subscribe(() => source().onDrawn());
    this.grid.onRendered.subscribe(() => {
      const { top, bottom } = this.grid.getRenderedRange();
      source().onView(top, bottom);
      this.paintSelection();
    });
    // On a click SlickGrid resets the page's selection, which takes the caret out of the text box.
    host.addEventListener(
      "click",
      (event) => this.placeOf(event.target) && event.stopPropagation(),
      true,
    );
    this.observer = new ResizeObserver(() => this.grid.resizeCanvas());
    this.observer.observe(host);
  }

  destroy() {
    this.observer.disconnect();
    this.grid.destroy();
  }

  setColumns(gutter: Omit<DrawnColumn, "id">, columns: DrawnColumn[]) {
    this.columns = [{ ...gutter, id: GUTTER }, ...columns];
    const described = this.columns.map(({ id, width, head }): Column<Row> => ({
      id,
      field: "index",
      name: head,
      width,
      minWidth: 40,
      resizable: id !== GUTTER,
      pinned: id === GUTTER ? "left" : undefined,
    }));
    this.grid.setColumns(described);
    const host = this.grid.getContainerNode();
    for (const row of host.querySelectorAll(".slick-footerrow")) row.role = "row";
    for (const cell of host.querySelectorAll(".slick-footerrow-column")) cell.role = "gridcell";
    // Focus rests in the grid's text box, so nothing of SlickGrid's own may take it.
    for (const stop of host.querySelectorAll("[tabindex]")) stop.removeAttribute("tabindex");
    for (const bar of host.querySelectorAll(
      ".slick-docking-horizontal-scroller, .slick-resizable-handle",
    ))
      bar.ariaHidden = "true";
  }

  /** Rows are rebuilt only when the table's shape changes; otherwise, just the cells that differ. */
  redraw() {
    const { merges, length, cell } = this.source();
    if (JSON.stringify(merges) !== JSON.stringify(this.merges)) {
      this.setMerges(merges);
    } else if (length === this.length) {
      for (const [node, place] of this.drawnCells()) {
        const content = draw(cell(place));
        if (!content.isEqualNode(node.firstChild)) node.replaceChildren(content);
      }
      return;
    }
    this.length = length;
    this.grid.invalidate();
  }

  private *drawnCells() {
    for (const node of this.grid.getContainerNode().querySelectorAll(".slick-cell")) {
      const place = this.placeOf(node);
      if (place) yield [node, place] as const;
    }
  }

  /** SlickGrid visits every row to find spans, so they are on only in a table that has some. */
  private setMerges(merges: Range[]) {
    this.merges = merges;
    this.spans = new Map();
    for (const { top, left, bottom, right } of merges) {
      const columns = this.spans.get(top)?.columns ?? {};
      columns[left + 1] = { rowspan: bottom - top + 1, colspan: right - left + 1 };
      this.spans.set(top, { columns });
    }
    this.grid.setOptions({ enableCellRowSpan: merges.length > 0 }, true, true);
    this.grid.remapAllColumnsRowSpan();
  }

  /** Only the cells that are drawn are touched, however large the selection. */
  paintSelection() {
    const { selected, onDrawn } = this.source();
    const range = selected && rangeOf(selected);
    for (const [node, place] of this.drawnCells()) {
      const inGutter = place.column < 0;
      const inside = !!range && holds(range, inGutter ? { ...place, column: range.left } : place);
      node.classList.toggle("chosen", inside);
      node.classList.toggle(
        "current",
        place.row === selected?.at.row && place.column === selected.at.column,
      );
      node.ariaSelected = inside && !inGutter ? "true" : null;
    }
    onDrawn();
  }

  reveal({ row, column }: Place) {
    this.grid.scrollCellIntoView(row, column + 1);
  }

  get current() {
    return this.grid.getContainerNode().querySelector(".slick-cell.current");
  }

  placeOf(target: EventTarget | null): Place | undefined {
    const cell = target instanceof Element ? target.closest(".slick-cell") : null;
    const row = cell?.closest<HTMLElement>(".slick-row")?.dataset.row;
    return cell && row ? { row: Number(row), column: Number(cell.ariaColIndex) - 2 } : undefined;
  }

  get rowsInView() {
    return this.grid.getViewportRowCount() - 1;
  }
}

function draw(look: CellLook | undefined) {
  const content = document.createElement("div");
  content.className = look ? `cell ${look.classes ?? ""}` : "cell waiting";
  if (!look) return content;
  if (look.note) content.dataset.note = look.note;
  for (const { text, tone } of look.pills ?? []) {
    content.append(
      Object.assign(document.createElement("span"), {
        className: `badge ${tone ?? ""}`,
        textContent: text,
      }),
    );
  }
  if (!look.pills) content.textContent = look.text;
  if (look.sign)
    content.append(
      Object.assign(document.createElement("span"), {
        className: `sign ${look.sign.tone}`,
        role: "img",
        ariaLabel: look.sign.name,
      }),
    );
  return content;
}
