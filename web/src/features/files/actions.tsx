import {
  Download,
  FilePlus,
  FolderInput,
  FolderPlus,
  FolderUp,
  NotebookPen,
  Pencil,
  Play,
  Trash2,
} from "lucide-react";
import { call, download, send } from "../../api/client";
import { count, t } from "../../i18n";
import { closeTab } from "../../shell/layout";
import { Palette } from "../../shell/Palette";
import { ask, askToRename, openDialog } from "../../ui/dialogs";
import type { Action, MenuItem } from "../../ui/menu";
import { toast } from "../../ui/toasts";
import { openJob } from "../home/JobDialog";
import {
  baseName,
  fileName,
  filesOf,
  joined,
  openFile,
  rename,
  type Folder,
  type TreeRow,
} from "./tree";
import { chooseFiles } from "./upload";

export function addActions(folder = ""): Action[] {
  const create = t("Create", "创建");
  const newFolder = () =>
    ask({
      title: t("New folder", "新建文件夹"),
      action: create,
      run: (name) => call("post", "/api/folders", { body: { name: joined(folder, name) } }),
    });
  const writeNote = async (name: string) =>
    openFile(
      await call("post", "/api/notes", {
        body: { name: joined(folder, name), text: `# ${name}\n` },
      }),
    );
  return [
    {
      name: t("Add files…", "添加文件…"),
      icon: FilePlus,
      keys: "Mod+O",
      run: () => chooseFiles(false, folder),
    },
    {
      name: t("Add a folder…", "添加文件夹…"),
      icon: FolderUp,
      run: () => chooseFiles(true, folder),
    },
    { name: t("New folder…", "新建文件夹…"), icon: FolderPlus, run: newFolder },
    {
      name: t("New note…", "新建笔记…"),
      icon: NotebookPen,
      run: () => ask({ title: t("New note", "新建笔记"), action: create, run: writeNote }),
    },
  ];
}

async function relocate({ file, folder }: TreeRow, path: string) {
  if (folder) await call("patch", "/api/folders", { body: { old: folder.path, new: path } });
  else if (file) await rename(file, path);
}

/** An archive's members take their names from the archive. */
const movable = (row: TreeRow) => !row.file?.member;

const holds = (folder: Folder | undefined, path: string) =>
  !!folder && `${path}/`.startsWith(`${folder.path}/`);

export async function move(rows: TreeRow[], into: string) {
  const carried = (row: TreeRow) => rows.some(({ folder }) => holds(folder, row.within));
  for (const row of rows) {
    if (movable(row) && !carried(row) && !holds(row.folder, into))
      await relocate(row, joined(into, baseName(row.name)));
  }
}

export function renameRow(row: TreeRow) {
  if (movable(row)) askToRename(row.name, (name) => relocate(row, joined(row.within, name)));
}

export async function bin(rows: TreeRow[]) {
  const ids = filesOf(rows).map(({ id }) => id);
  await call("post", "/api/files/bin", { body: ids });
  for (const { folder } of rows)
    if (folder) await call("delete", "/api/folders", { name: folder.path });
  for (const id of ids) closeTab(`document:${id}`);
  const files = count(ids.length, "file", "个文件");
  toast(t(`Moved ${files} to the bin`, `已将 ${files}移到回收站`), {
    name: t("Undo", "撤销"),
    run: () => call("post", "/api/files/restore", { body: ids }),
  });
}

const allFolders = (folder: Folder): Folder[] => [
  folder,
  ...[...folder.folders.values()].flatMap(allFolders),
];

export function rowMenu(row: TreeRow, chosen: TreeRow[], root: Folder): MenuItem[] {
  const { file, folder } = row;
  const group = t("Move to", "移动到");
  const places = () =>
    allFolders(root).map(({ path }) => ({
      group,
      name: path || t("The top level", "最上层"),
      icon: FolderInput,
      run: () => move(chosen, path),
    }));
  return [
    {
      name: t("Run a job…", "运行任务…"),
      icon: Play,
      run: () => openJob({ files: filesOf(chosen).map(({ id }) => id) }),
    },
    "-",
    ...(folder ? addActions(folder.path).map((action) => ({ ...action, keys: undefined })) : []),
    "-",
    {
      name: t("Rename…", "重命名…"),
      icon: Pencil,
      keys: "F2",
      disabled: !movable(row),
      run: () => renameRow(row),
    },
    {
      name: t("Move to…", "移动到…"),
      icon: FolderInput,
      disabled: !movable(row),
      run: () => openDialog(<Palette only label={group} commands={places()} />),
    },
    file && {
      name: t("Save a copy", "另存副本"),
      icon: Download,
      run: async () =>
        download(
          await send("get", "/api/files/{file}/original", { file: file.id }),
          fileName(file),
        ),
    },
    "-",
    {
      name: t("Move to the bin", "移到回收站"),
      icon: Trash2,
      keys: "Del",
      danger: true,
      run: () => bin(chosen),
    },
  ];
}
