import { useVirtualizer } from "@tanstack/react-virtual";
import {
  ChevronRight,
  FileImage,
  FileSpreadsheet,
  FileText,
  Folder as FolderIcon,
  NotebookText,
} from "lucide-react";
import {
  useEffect,
  useMemo,
  useRef,
  useState,
  type DragEvent,
  type KeyboardEvent,
  type MouseEvent,
} from "react";
import type { File } from "../../api/types";
import { number, say, t } from "../../i18n";
import { useSelection } from "../../shell/selection";
import { classes } from "../../ui/controls";
import { openMenu } from "../../ui/menu";
import { StatusIcon, type Status } from "../../ui/status";
import { attempt } from "../../ui/toasts";
import { bin, move, renameRow, rowMenu } from "./actions";
import {
  buildTree,
  fileName,
  folderAt,
  openFile,
  useStatuses,
  visibleRows,
  type TreeRow,
} from "./tree";

const ROW_HEIGHT = 28;
const DRAGGED = "application/x-sheaf-files";

export function iconOf(file: File) {
  if (file.is_note) return NotebookText;
  if (/\.(png|jpe?g|tiff?|webp|bmp|heic|gif)$/i.test(fileName(file))) return FileImage;
  return /\.(xlsx?|csv|ods)$/i.test(fileName(file)) ? FileSpreadsheet : FileText;
}

export function FileTree({ files, folders }: { files: File[]; folders: string[] }) {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const [range, setRange] = useState({ at: "", anchor: "", keys: new Set<string>() });
  const [target, setTarget] = useState<string>();
  const root = useMemo(() => buildTree(files, folders), [files, folders]);
  const rows = useMemo(() => visibleRows(root, closed), [root, closed]);
  const statuses = useStatuses();
  const shown = useSelection((selection) => selection.file?.id);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const indexOf = (key: string) =>
    Math.max(
      0,
      rows.findIndex((row) => row.key === key),
    );
  const at = indexOf(range.at);
  const shownAt = rows.findIndex(({ file }) => file && file.id === shown);
  useEffect(() => {
    if (shownAt >= 0) list.scrollToIndex(shownAt);
  }, [list, shownAt]);
  const chosenWith = (row: TreeRow) =>
    range.keys.has(row.key) ? rows.filter(({ key }) => range.keys.has(key)) : [row];

  function select(index: number, { shiftKey = false, ctrlKey = false, metaKey = false } = {}) {
    const key = rows[index]?.key;
    if (!key) return;
    list.scrollToIndex(index);
    if (shiftKey) {
      const from = indexOf(range.anchor);
      const between = rows.slice(Math.min(from, index), Math.max(from, index) + 1);
      return setRange({
        at: key,
        anchor: range.anchor,
        keys: new Set(between.map((row) => row.key)),
      });
    }
    setRange({
      at: key,
      anchor: key,
      keys: ctrlKey || metaKey ? toggled(range.keys, key) : new Set([key]),
    });
  }
  function activate({ file, folder }: TreeRow) {
    if (file) openFile(file);
    if (folder) setClosed(toggled(closed, folder.path));
  }
  function onClick(event: MouseEvent, row: TreeRow, index: number) {
    select(index, event);
    if (!event.shiftKey && !event.ctrlKey && !event.metaKey) activate(row);
  }
  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    if (!row) return;
    const isOpen = row.folder && !closed.has(row.folder.path);
    const go = (index: number) => select(index, { shiftKey: event.shiftKey });
    const action: (() => unknown) | undefined = {
      ArrowDown: () => go(at + 1),
      ArrowUp: () => go(at - 1),
      Home: () => go(0),
      End: () => go(rows.length - 1),
      ArrowRight: () => (isOpen === false ? activate(row) : go(at + 1)),
      ArrowLeft: () => (isOpen ? activate(row) : row.within && go(indexOf(`/${row.within}`))),
      Enter: () => activate(row),
      F2: () => renameRow(row),
      Delete: () => bin(chosenWith(row)),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    attempt(action);
  }
  function onContextMenu(event: MouseEvent) {
    // The keyboard's menu key aims at the tree itself.
    const index = Number(
      (event.target as Element).closest<HTMLElement>("[data-index]")?.dataset.index ?? at,
    );
    const row = rows[index];
    if (!row) return;
    if (!range.keys.has(row.key)) select(index);
    openMenu(event, rowMenu(row, chosenWith(row), root));
  }
  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes(DRAGGED)) return;
    event.preventDefault();
    setTarget(folderAt(event));
  }
  const items = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      className="scroll tree"
      role="tree"
      tabIndex={0}
      data-first
      aria-label={t("Files", "文件")}
      aria-multiselectable
      aria-activedescendant={items.some(({ index }) => index === at) ? `tree-${at}` : undefined}
      onKeyDown={onKeyDown}
      onContextMenu={onContextMenu}
      onDragEnter={onDragOver}
      onDragOver={onDragOver}
      onDragEnd={() => setTarget(undefined)}
      onDrop={(event) => {
        const row = rows.find(({ key }) => key === event.dataTransfer.getData(DRAGGED));
        if (row) attempt(() => move(chosenWith(row), folderAt(event)));
        setTarget(undefined);
      }}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index] as TreeRow;
          const { file, folder } = row;
          const many = range.keys.size > 1 && range.keys.has(row.key);
          return (
            <div
              key={row.key}
              id={`tree-${index}`}
              role="treeitem"
              className={classes(
                "entry",
                (many || (file && file.id === shown)) && "current",
                index === at && "cursor",
                folder && folder.path === target && "target",
              )}
              style={{ top: start, paddingLeft: row.depth * 12 }}
              title={[row.name, say(file?.reason)].filter(Boolean).join("\n")}
              aria-level={row.depth + 1}
              aria-selected={range.keys.has(row.key)}
              aria-expanded={folder && !closed.has(folder.path)}
              data-index={index}
              data-folder={folder?.path ?? row.within}
              draggable
              onDragStart={(event) => event.dataTransfer.setData(DRAGGED, row.key)}
              onClick={(event) => onClick(event, row, index)}
            >
              <RowContent
                row={row}
                open={!closed.has(folder?.path ?? "")}
                status={file && statuses?.[file.id]}
              />
            </div>
          );
        })}
      </div>
    </div>
  );
}

function RowContent({
  row: { name, file, folder },
  open,
  status,
}: {
  row: TreeRow;
  open: boolean;
  status?: Status;
}) {
  const Icon = file ? iconOf(file) : FolderIcon;
  const unread = file?.state === "failed" || file?.state === "skipped" ? file.state : undefined;
  return (
    <span className="entry-name">
      <Icon />
      <span className={classes("clip", file && "grow")}>{name}</span>
      {folder && (
        <>
          <ChevronRight className={classes("chevron", open && "open")} />
          <span className="grow" />
          <span className="hint">{number(folder.count)}</span>
        </>
      )}
      {file && !file.is_note && <StatusIcon status={status ?? unread} />}
    </span>
  );
}

function toggled(set: ReadonlySet<string>, key: string) {
  const changed = new Set(set);
  if (!changed.delete(key)) changed.add(key);
  return changed;
}
