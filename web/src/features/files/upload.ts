import { create } from "zustand";
import { call } from "../../api/client";
import { count, t } from "../../i18n";
import { openTab } from "../../shell/layout";
import { report } from "../../ui/toasts";
import { joined } from "./tree";

interface Picked {
  path: string;
  file: File;
}

interface Uploads {
  progress?: { done: number; total: number; name: string };
  /** The files that were added last, which the first screen offers to work on. */
  added: number[];
}

export const useUploads = create<Uploads>(() => ({ added: [] }));

// A browser has six connections to a server: the rest keep the window answering.
const AT_ONCE = 3;

async function upload(picked: Picked[], folder: string, unreadable: string[] = []) {
  const added: number[][] = [];
  const faults = [...unreadable];
  const waiting = picked.entries();
  let done = 0;
  async function work() {
    for (const [index, { path, file }] of waiting) {
      useUploads.setState({ progress: { done, total: picked.length, name: file.name } });
      try {
        const files = await call("post", "/api/files", { name: joined(folder, path), body: file });
        added[index] = files.map(({ id }) => id);
      } catch (error) {
        faults.push(`${path}: ${(error as Error).message}`);
      }
      done += 1;
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  useUploads.setState({ progress: undefined, added: added.flat() });
  if (added.length) openTab("home");
  if (faults.length)
    report(
      `${count(faults.length, "file", "个文件")}${t(" could not be added. ", "未能添加。")}${faults.slice(0, 3).join("; ")}`,
    );
  else if (!picked.length) report(t("That folder holds no files.", "该文件夹中没有文件。"));
}

async function walk(entry: FileSystemEntry, picked: Picked[], unreadable: string[]) {
  try {
    if (entry.isFile) {
      const file = await new Promise<File>((got, failed) =>
        (entry as FileSystemFileEntry).file(got, failed),
      );
      picked.push({ path: entry.fullPath.slice(1), file });
      return;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const next = () =>
      new Promise<FileSystemEntry[]>((got, failed) => reader.readEntries(got, failed));
    // A browser lists a folder a hundred entries at a time.
    for (let entries = await next(); entries.length; entries = await next()) {
      for (const inner of entries) await walk(inner, picked, unreadable);
    }
  } catch (error) {
    unreadable.push(`${entry.fullPath.slice(1)}: ${(error as Error).message}`);
  }
}

const inOrder = (picked: Picked[]) =>
  picked.sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));

export async function uploadDropped(data: DataTransfer, folder: string) {
  // The browser empties `data` at the first await.
  const items = [...data.items].map((item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  const picked: Picked[] = [];
  const unreadable: string[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, picked, unreadable);
    else if (file) picked.push({ path: file.name, file });
  }
  await upload(inOrder(picked), folder, unreadable);
}

/** The system's dialog for choosing files. It gives none if the user cancels. */
export function pick(
  options: Partial<Pick<HTMLInputElement, "multiple" | "webkitdirectory" | "accept">>,
) {
  const input = Object.assign(
    document.createElement("input"),
    { type: "file", hidden: true },
    options,
  );
  document.body.append(input);
  return new Promise<File[]>((chosen) => {
    input.onchange = input.oncancel = () => {
      chosen([...(input.files ?? [])]);
      input.remove();
    };
    input.click();
  });
}

export function chooseFiles(wholeFolder: boolean, folder = "") {
  pick({ multiple: true, webkitdirectory: wholeFolder })
    .then(async (files) => {
      const picked = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      if (picked.length) await upload(inOrder(picked), folder);
    })
    .catch(report);
}

export async function pickJson() {
  const [file] = await pick({ accept: ".json" });
  return (
    file && {
      stem: file.name.replace(/\.json$/i, ""),
      data: await call("post", "/api/json", { name: file.name, body: file }),
    }
  );
}
