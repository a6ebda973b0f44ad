import { call } from "../../api/client";
import { useGet } from "../../api/live";
import type { File } from "../../api/types";
import { openTab } from "../../shell/layout";

export interface Folder {
  path: string;
  folders: Map<string, Folder>;
  files: File[];
  count: number;
}

export interface TreeRow {
  key: string;
  name: string;
  depth: number;
  /** The path of the folder that holds it. */
  within: string;
  folder?: Folder;
  file?: File;
}

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const joined = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);
export const fileName = (file: File) => baseName(file.member ?? file.name);

export const useFiles = () => useGet("/api/files", {}, { topics: ["files"] });

export const useStatuses = () => useGet("/api/statuses", {}, { topics: ["table:", "tables"] }).data;

export const openFile = (file: File) => openTab("document", file.id, fileName(file));

export const rename = (file: File, name: string) =>
  call("patch", "/api/files/{file}", { file: file.id, body: { name } });

export function buildTree(files: File[], made: string[]): Folder {
  const root: Folder = { path: "", folders: new Map(), files: [], count: 0 };
  function reach(path: string, added: number) {
    let folder = root;
    for (const name of path ? path.split("/") : []) {
      const inner = folder.folders.get(name) ?? {
        path: joined(folder.path, name),
        folders: new Map(),
        files: [],
        count: 0,
      };
      folder.folders.set(name, inner);
      inner.count += added;
      folder = inner;
    }
    return folder;
  }
  // An archive is shown as a folder of its members.
  for (const file of files)
    reach(file.member ? file.name : folderOf(file.name), 1).files.push(file);
  for (const path of made) reach(path, 0);
  return root;
}

export function visibleRows(root: Folder, closed: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];
  function add({ path: within, folders, files }: Folder, depth: number) {
    for (const [name, folder] of folders) {
      rows.push({ key: `/${folder.path}`, name, depth, within, folder });
      if (!closed.has(folder.path)) add(folder, depth + 1);
    }
    for (const file of files)
      rows.push({ key: String(file.id), name: file.member ?? fileName(file), depth, within, file });
  }
  add(root, 0);
  return rows;
}

const filesIn = (folder: Folder): File[] => [
  ...[...folder.folders.values()].flatMap(filesIn),
  ...folder.files,
];

export const filesOf = (rows: TreeRow[]) => [
  ...new Set(rows.flatMap(({ file, folder }) => (folder ? filesIn(folder) : (file ?? [])))),
];

/** The folder of the tree that something is dragged over; elsewhere, the top level. */
export const folderAt = ({ target }: { target: EventTarget | null }) =>
  (target instanceof Element && target.closest<HTMLElement>("[data-folder]")?.dataset.folder) || "";
