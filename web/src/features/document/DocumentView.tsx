import {
  ChevronDown,
  ChevronUp,
  FileWarning,
  LayoutPanelTop,
  Minus,
  MousePointerClick,
  Plus,
  Search,
  Type,
  X,
} from "lucide-react";
import {
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type ReactNode,
  type RefObject,
} from "react";
import { useGet, useSettled } from "../../api/live";
import type { Evidence, File } from "../../api/types";
import { say, t } from "../../i18n";
import { useCommands } from "../../shell/commands";
import { useSelection } from "../../shell/selection";
import { Button, composing, Empty, Notice, Pending } from "../../ui/controls";
import { fileName } from "../files/tree";
import { PageView, type Mark, type Showing } from "./PageView";

interface Props {
  file: number;
  /** The first is scrolled into view. */
  marks?: Evidence[];
  /** Drawn more faintly: other readings, or other fields. */
  hints?: Mark[];
  /** Given, a click or a box on the page picks its text. */
  onPick?: (evidence: Evidence) => unknown;
  /** Zoom in at least this far, in pixels a point, so that a marked value can be read. */
  leastZoom?: number;
  /** What to offer if the file cannot be read. */
  otherwise?: ReactNode;
}

const MARGIN = 14;
const MOST_FITTED_ZOOM = 1.5;
const ZOOM = { least: 0.2, most: 5, step: 1.25, actual: 96 / 72 };

export function DocumentView(props: Props) {
  const file = useGet("/api/files/{file}", { file: props.file }, { topics: ["files"], keep: true });
  const [id, name] = file.data ? [file.data.id, fileName(file.data)] : [];
  useEffect(() => {
    useSelection.setState({ file: id && name ? { id, name } : undefined });
    return () => useSelection.setState({ file: undefined });
  }, [id, name]);
  return (
    <div className="pane-body document">
      {file.data ? <Pages {...props} stored={file.data} /> : <Pending query={file} />}
    </div>
  );
}

function Pages({
  stored,
  file,
  marks = [],
  hints = [],
  onPick,
  leastZoom = 0,
  otherwise,
}: Props & { stored: File }) {
  const version = `${stored.content}.${stored.revision}`;
  const outline = useGet(
    "/api/files/{file}/pages",
    { file: stored.id },
    { version, keep: stored.is_note },
  );
  const scroller = useRef<HTMLDivElement>(null);
  const room = useWidth(scroller);
  const [chosenZoom, setZoom] = useState<number>();
  const [modes, setModes] = useState({ structure: false, text: false, pick: true });
  const [current, setCurrent] = useState(1);
  const finding = useFinding(stored.id, version);
  const pages = outline.data?.pages ?? [];
  const fitted = Math.min(
    MOST_FITTED_ZOOM,
    (room - 2 * MARGIN) / Math.max(1, ...pages.map(({ width }) => width)),
  );
  const zoom = chosenZoom ?? Math.max(fitted, leastZoom, ZOOM.least);
  const zoomBy = (factor: number) =>
    setZoom(Math.max(ZOOM.least, Math.min(ZOOM.most, zoom * factor)));
  const flows = pages.every(({ kind }) => kind === "flow");
  const toggle = (mode: keyof typeof modes) => ({
    "aria-pressed": modes[mode],
    onClick: () => setModes({ ...modes, [mode]: !modes[mode] }),
  });

  const own = stored.id === file; // False for a moment, while the next file is fetched.
  const focus = finding.current ?? (own ? marks[0] : undefined);
  const showing: Showing = {
    file: stored.id,
    version,
    zoom,
    ...modes,
    focus,
    onPick: modes.pick && own ? onPick : undefined,
    marks: [
      ...(own ? [...marks.map((evidence): Mark => ({ evidence, tone: "value" })), ...hints] : []),
      ...finding.found.map((evidence): Mark => ({
        evidence,
        tone: evidence === finding.current ? "value" : "found",
      })),
    ],
  };
  const goTo = (page?: number | null) =>
    scroller.current?.querySelector(`[data-page="${page}"]`)?.scrollIntoView();
  useEffect(() => {
    // A page that is far away has no marks yet. Once it is near, its mark centres itself.
    const page = scroller.current?.querySelector(`[data-page="${focus?.page}"]`);
    if (!page?.querySelector(".mark")) page?.scrollIntoView();
  }, [focus?.page, outline.data]);

  function onScroll() {
    const line =
      (scroller.current?.getBoundingClientRect().top ?? 0) +
      (scroller.current?.clientHeight ?? 0) / 3;
    const all = [...(scroller.current?.querySelectorAll("[data-page]") ?? [])];
    setCurrent(
      all.findIndex((page) => page.getBoundingClientRect().bottom > line) + 1 || all.length,
    );
  }
  return (
    <>
      <div className="toolbar">
        <span className="grow clip document-name" title={stored.name}>
          {fileName(stored)}
        </span>
        {onPick && (
          <Button
            icon={MousePointerClick}
            label={t("Click or box text to fill the cell", "点击或框选文字来填写单元格")}
            {...toggle("pick")}
          />
        )}
        <Button
          icon={Search}
          label={t("Find in the document", "在文档中查找")}
          keys="Mod+Shift+F"
          aria-pressed={finding.open}
          onClick={finding.toggle}
        />
        <Button
          icon={LayoutPanelTop}
          label={t("Show the structure", "显示版面结构")}
          {...toggle("structure")}
        />
        {!flows && (
          <Button
            icon={Type}
            label={t("Show the text as read", "显示识别出的文字")}
            {...toggle("text")}
          />
        )}
      </div>
      {finding.bar}
      <div
        className="scroll pages"
        ref={scroller}
        tabIndex={0}
        role="region"
        aria-label={t("Pages", "页面")}
        onScroll={onScroll}
      >
        {outline.data?.warnings.map((warning, index) => (
          <Notice key={index} tone="warning">
            {say(warning)}
          </Notice>
        ))}
        {pages.map((size) => (
          <PageView key={`${stored.id}.${size.number}`} size={size} showing={showing} />
        ))}
        {outline.error ? (
          <Empty
            icon={FileWarning}
            title={t("This file could not be read", "无法读取此文件")}
            text={outline.error.message}
          >
            {otherwise}
          </Empty>
        ) : (
          !outline.data && (
            <Pending
              query={outline}
              text={t(`Reading ${fileName(stored)}…`, `正在读取 ${fileName(stored)}…`)}
            />
          )
        )}
      </div>
      {!flows && (
        <div className="page-controls row tight">
          {pages.length > 1 && (
            <label className="row tight page-number">
              <input
                type="number"
                aria-label={t("Page", "页码")}
                min={1}
                max={pages.length}
                key={current}
                defaultValue={current}
                onKeyDown={(event) =>
                  event.key === "Enter" && goTo(event.currentTarget.valueAsNumber)
                }
              />
              / {pages.length}
            </label>
          )}
          <Button
            icon={Minus}
            label={t("Zoom out", "缩小")}
            onClick={() => zoomBy(1 / ZOOM.step)}
          />
          <Button
            tone="quiet"
            title={t("Fit the width", "适合宽度")}
            onClick={() => setZoom(zoom === fitted ? ZOOM.actual : leastZoom ? fitted : undefined)}
          >
            {`${Math.round((100 * zoom) / ZOOM.actual)}%`}
          </Button>
          <Button icon={Plus} label={t("Zoom in", "放大")} onClick={() => zoomBy(ZOOM.step)} />
        </div>
      )}
    </>
  );
}

function useWidth(element: RefObject<HTMLElement | null>) {
  const [width, setWidth] = useState(600);
  useLayoutEffect(() => {
    const measured = element.current;
    if (!measured) return;
    const observer = new ResizeObserver(() => setWidth(measured.clientWidth));
    observer.observe(measured);
    setWidth(measured.clientWidth);
    return () => observer.disconnect();
  }, [element]);
  return width;
}

function useFinding(file: number, version: string) {
  const [open, setOpen] = useState(false);
  const [text, setText] = useState("");
  const [at, setAt] = useState(0);
  const sought = useSettled(text.trim(), 150);
  const query = useGet(
    "/api/files/{file}/find",
    { file, text: sought },
    { enabled: open && !!sought, version },
  );
  const found = (open && query.data) || [];
  const step = (by: number) => setAt((at + by + found.length) % found.length || 0);
  const toggle = () => setOpen(!open);
  const name = t("Find in the document", "在文档中查找");
  useCommands([
    { group: t("Document", "文档"), name, icon: Search, keys: "Mod+Shift+F", run: toggle },
  ]);
  const bar = open && (
    <div className="toolbar">
      <input
        autoFocus
        aria-label={t("Text to find", "要查找的文字")}
        placeholder={name}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setAt(0);
        }}
        onKeyDown={(event) => {
          if (composing(event)) return;
          if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
          if (event.key === "Escape") toggle();
        }}
      />
      <span className="hint found-count" role="status">
        {query.data && `${Math.min(at + 1, found.length)} / ${found.length}`}
      </span>
      <Button icon={ChevronUp} label={t("Previous match", "上一处")} onClick={() => step(-1)} />
      <Button icon={ChevronDown} label={t("Next match", "下一处")} onClick={() => step(1)} />
      <Button icon={X} label={t("Stop finding", "结束查找")} onClick={toggle} />
    </div>
  );
  return { open, toggle, found, current: found[at], bar };
}
