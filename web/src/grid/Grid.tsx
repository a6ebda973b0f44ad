import "./grid.css";
import {
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
  type ReactNode,
  type Ref,
} from "react";
import { createPortal } from "react-dom";
import { keysOf } from "../shell/commands";
import { classes, composing } from "../ui/controls";
import { attempt } from "../ui/toasts";
import { corner, extent, only, type Place, type Selected } from "./range";
import { Canvas, type Source } from "./slick";

export interface GridColumn {
  id: string;
  width: number;
  head: ReactNode;
  foot: ReactNode;
}

export interface GridHandle {
  focus: () => void;
  edit: () => void;
}

interface Props extends Omit<Source, "onDrawn"> {
  ref: Ref<GridHandle>;
  label: string;
  /** Read aloud for the cell in use. */
  description: string;
  gutter: Omit<GridColumn, "id">;
  columns: GridColumn[];
  /** Changes whenever `cell` would answer differently. */
  version: unknown;
  onSelect: (selected: Selected) => void;
  /** What editing the cell in use starts from; undefined if it cannot be edited. */
  editable: string | undefined;
  /** The one given when an edit begins is called, as rows may move while a person types. */
  onEdit: (text: string) => unknown;
  /** By keys such as "Mod+Z", when no cell is being edited. They come before the grid's own. */
  keys: Record<string, (() => unknown) | undefined>;
  onPaste: (text: string) => unknown;
  onMenu: (event: MouseEvent | Element) => void;
}

export function Grid({ ref, ...props }: Props) {
  const { columns, gutter, selected, length, merges, onSelect } = props;
  const frame = useRef<HTMLDivElement>(null);
  const host = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const canvas = useRef<Canvas>(null);
  const latest = useRef(props);
  const [editing, setEditing] = useState<Pick<Props, "editable" | "onEdit">>();
  const [slots] = useState(() => new Map<string, { head: HTMLElement; foot: HTMLElement }>());
  const slotsOf = (id: string) =>
    slots.get(id) ??
    (slots
      .set(id, { head: document.createElement("div"), foot: document.createElement("div") })
      .get(id) as never);

  useLayoutEffect(() => {
    latest.current = props;
  });
  useLayoutEffect(() => {
    /** The text box lies over the cell in use, so an input method's candidates appear there. */
    function onDrawn() {
      const cell = canvas.current?.current?.getBoundingClientRect();
      const origin = cell && frame.current?.getBoundingClientRect();
      if (!cell || !origin || !box.current) return;
      Object.assign(box.current.style, {
        left: `${cell.left - origin.left - 1}px`,
        top: `${cell.top - origin.top - 1}px`,
        width: `${cell.width + 1}px`,
        minHeight: `${cell.height + 1}px`,
      });
    }
    const made = (canvas.current = new Canvas(host.current as HTMLElement, () => ({
      ...latest.current,
      onDrawn,
    })));
    return () => made.destroy();
  }, []);
  const shape = JSON.stringify([gutter.width, columns.map(({ id, width }) => [id, width])]);
  useLayoutEffect(() => {
    const { gutter, columns } = latest.current;
    const drawn = ({ id, width }: { id: string; width: number }) => ({
      id,
      width,
      ...(slots.get(id) as { head: HTMLElement; foot: HTMLElement }),
    });
    canvas.current?.setColumns(drawn({ ...gutter, id: "" }), columns.map(drawn));
  }, [shape, slots]);
  useLayoutEffect(() => canvas.current?.redraw(), [props.version, length, shape]);
  useEffect(() => {
    const wholeRows =
      selected &&
      selected.at.column === 0 &&
      selected.to.column === latest.current.columns.length - 1;
    if (selected) canvas.current?.reveal(wholeRows ? selected.at : selected.to);
    canvas.current?.paintSelection();
  }, [selected]);

  function edit() {
    if (!box.current || !selected || props.editable === undefined) return;
    box.current.value = props.editable;
    box.current.focus({ preventScroll: true });
    setEditing(props);
  }
  function finish(keep: boolean) {
    const text = box.current?.value ?? "";
    if (box.current) box.current.value = "";
    setEditing(undefined);
    return keep && editing && text !== editing.editable ? editing.onEdit(text) : undefined;
  }
  useImperativeHandle(ref, () => ({
    edit,
    focus: () => box.current?.focus({ preventScroll: true }),
  }));

  function move(rows: number, across: number, extend = false) {
    if (!length || !columns.length) return;
    if (!selected) return onSelect(only({ row: 0, column: 0 }));
    const from = extent(extend ? selected.to : selected.at, merges);
    const within = (value: number, count: number) => Math.max(0, Math.min(count - 1, value));
    const to = {
      row: within((rows > 0 ? from.bottom : from.top) + rows, length),
      column: within((across > 0 ? from.right : from.left) + across, columns.length),
    };
    onSelect(extend ? { at: selected.at, to } : only(corner(to, merges)));
  }
  function movement(keys: string) {
    const page = canvas.current?.rowsInView ?? 1;
    const far = keys.startsWith("Mod+") ? Infinity : 1;
    const steps: Record<string, [number, number]> = {
      ArrowUp: [-far, 0],
      ArrowDown: [far, 0],
      ArrowLeft: [0, -far],
      ArrowRight: [0, far],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [far > 1 ? -far : 0, -Infinity],
      End: [far > 1 ? far : 0, Infinity],
    };
    const step = steps[keys.replace(/^(Mod\+)?(Shift\+)?/, "")];
    return step && (() => move(...step, keys.includes("Shift+")));
  }
  function finishThen(next: () => unknown) {
    const saving = finish(true);
    next();
    return saving;
  }
  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (composing(event)) return;
    const keys = keysOf(event.nativeEvent);
    const column = selected?.at.column ?? -1;
    const whileEditing: Props["keys"] = {
      Enter: () => finishThen(() => move(1, 0)),
      Tab: () => finishThen(() => move(0, 1)),
      "Shift+Tab": () => finishThen(() => move(0, -1)),
      "Alt+Enter": () => document.execCommand("insertText", false, "\n"),
      Escape: () => finish(false),
    };
    const otherwise: Props["keys"] = {
      Enter: edit,
      F2: edit,
      // At a row's ends Tab leaves the grid, so that it is no trap.
      Tab: column >= 0 && column < columns.length - 1 ? () => move(0, 1) : undefined,
      "Shift+Tab": column > 0 ? () => move(0, -1) : undefined,
      "Mod+A": () =>
        length &&
        onSelect({
          at: { row: 0, column: 0 },
          to: { row: length - 1, column: columns.length - 1 },
        }),
      "Shift+F10": () => props.onMenu(event.currentTarget),
    };
    const action = editing
      ? whileEditing[keys]
      : (props.keys[keys] ?? otherwise[keys] ?? movement(keys));
    if (!action) return;
    event.preventDefault();
    attempt(action);
  }
  function onPointerDown(down: PointerEvent) {
    const start = canvas.current?.placeOf(down.target);
    if (!start) return;
    attempt(() => finish(true));
    box.current?.focus({ preventScroll: true });
    const inGutter = start.column < 0;
    if (down.button === 2 && (down.target as Element).closest(".chosen")) return;
    const at = down.shiftKey && selected ? selected.at : start;
    const reach = (to: Place) =>
      onSelect(
        inGutter
          ? { at: { row: at.row, column: 0 }, to: { row: to.row, column: columns.length - 1 } }
          : { at, to: { row: to.row, column: Math.max(0, to.column) } },
      );
    reach(start);
    const dragging = new AbortController();
    const over = (event: Event) => {
      const to =
        frame.current?.contains(event.target as Node) && canvas.current?.placeOf(event.target);
      if (to) reach(to);
    };
    // Only a real move extends it: a cell may scroll under a pointer that is still.
    addEventListener(
      "pointermove",
      (event) =>
        event.buttons !== 1
          ? dragging.abort()
          : Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 5 &&
            over(event),
      { signal: dragging.signal },
    );
    addEventListener("pointerup", () => dragging.abort(), { signal: dragging.signal });
  }
  function showFullText(event: MouseEvent) {
    const content = (event.target as Element).closest<HTMLElement>(".cell");
    const place = canvas.current?.placeOf(content);
    if (!content || !place) return;
    const text = props.cell(place)?.text ?? "";
    content.title = [
      (content.scrollWidth > content.clientWidth || text.includes("\n")) && text,
      content.dataset.note,
    ]
      .filter(Boolean)
      .join("\n\n");
  }
  const inCell = (event: MouseEvent) => canvas.current?.placeOf(event.target);
  return (
    <div
      ref={frame}
      className="grid"
      onPointerDown={onPointerDown}
      onMouseDown={(event) => inCell(event) && event.preventDefault()}
      onDoubleClick={(event) => inCell(event) && edit()}
      onContextMenu={(event) =>
        (inCell(event) || (event.target === box.current && !editing)) && props.onMenu(event)
      }
      onMouseOver={showFullText}
    >
      <div ref={host} className="grid-host" aria-label={props.label} />
      {/* Focus rests here even when no cell is being edited, or an input method would lose its first keys. */}
      <textarea
        ref={box}
        className={classes("grid-box", editing && "editing")}
        rows={1}
        data-first
        aria-label={props.description}
        spellCheck={false}
        readOnly={!editing && props.editable === undefined}
        onKeyDown={onKeyDown}
        onInput={() => setEditing(editing ?? props)}
        onBlur={() => document.hasFocus() && attempt(() => finish(true))}
        onPaste={(event) => {
          if (editing) return;
          event.preventDefault();
          const text = event.clipboardData.getData("text/plain");
          if (text) attempt(() => props.onPaste(text)); // A copied picture must not clear the cells.
        }}
      />
      {[{ ...gutter, id: "" }, ...columns].flatMap(({ id, head, foot }) => [
        createPortal(head, slotsOf(id).head, `head${id}`),
        createPortal(foot, slotsOf(id).foot, `foot${id}`),
      ])}
    </div>
  );
}
