import { Copy, Pencil } from "lucide-react";
import { useEffect, useRef, useState, type MouseEvent } from "react";
import { call, type Reply } from "../../api/client";
import { useGet } from "../../api/live";
import type { Evidence } from "../../api/types";
import { t } from "../../i18n";
import { copyText } from "../../ui/clipboard";
import { classes } from "../../ui/controls";
import { ask } from "../../ui/dialogs";
import { openMenu } from "../../ui/menu";
import { Blocks } from "./Blocks";
import { Picture } from "./Picture";

export interface Mark {
  evidence: Evidence;
  tone: "value" | "other" | "found";
  label?: string;
}

/** What every page of one view shares. */
export interface Showing {
  file: number;
  version: string;
  zoom: number;
  structure: boolean;
  text: boolean;
  marks: Mark[];
  focus?: Evidence;
  onPick?: (evidence: Evidence) => unknown;
}

export type PageSize = Reply<"/api/files/{file}/pages">["pages"][number];

/** A page is fetched and drawn only while it is near the part in view. */
export function PageView({ size, showing }: { size: PageSize; showing: Showing }) {
  const { file, version, zoom } = showing;
  const element = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(size.number === (showing.focus?.page ?? 1));
  const asBlocks = size.kind === "flow" || showing.text;
  useEffect(() => {
    const page = element.current as HTMLElement;
    // Blocks stay once drawn: their height is not known beforehand, so the view would jump.
    const observer = new IntersectionObserver(
      (seen) => setNear((was) => !!seen.at(-1)?.isIntersecting || (was && asBlocks)),
      { root: page.parentElement, rootMargin: "100%" },
    );
    observer.observe(page);
    return () => observer.disconnect();
  }, [asBlocks]);
  const { data: page } = useGet(
    "/api/files/{file}/pages/{page}",
    { file, page: size.number },
    { enabled: near, version, keep: true },
  );
  const marks = showing.marks.filter(({ evidence }) => evidence.page === size.number);

  function lineAt(event: MouseEvent) {
    const line = Number(
      (event.target as Element).closest<HTMLElement>("[data-line]")?.dataset.line,
    );
    const text = page?.lines[line]?.[0];
    return text === undefined ? undefined : { line, text };
  }
  function correct({ line, text }: { line: number; text: string }) {
    ask({
      title: t("Correct this line", "更正这一行"),
      text: t(
        "Later runs and searches read your text. The original file is not changed.",
        "之后的任务和搜索将使用更正后的文字，原始文件不会改动。",
      ),
      label: t("Text", "文字"),
      value: text,
      action: t("Correct", "更正"),
      run: (text) =>
        call("put", "/api/files/{file}/pages/{page}/lines/{line}", {
          file,
          page: size.number,
          line,
          body: { text },
        }),
    });
  }
  function onContextMenu(event: MouseEvent) {
    const found = lineAt(event);
    if (!found) return;
    const copied = getSelection()?.toString() || found.text;
    openMenu(event, [
      { name: t("Copy", "复制"), icon: Copy, run: () => copyText(copied) },
      { name: t("Correct this line…", "更正这一行…"), icon: Pencil, run: () => correct(found) },
    ]);
  }
  return (
    <div
      ref={element}
      data-page={size.number}
      className={classes(
        "page",
        asBlocks ? "flow" : "paper",
        showing.onPick && "picking",
        showing.structure && "structure",
      )}
      style={
        asBlocks
          ? { minHeight: page ? undefined : size.height }
          : { width: size.width * zoom, height: size.height * zoom }
      }
      onContextMenu={onContextMenu}
    >
      {near &&
        (asBlocks ? (
          page && <Blocks page={page} showing={{ ...showing, marks }} />
        ) : (
          <Picture size={size} page={page} showing={{ ...showing, marks }} />
        ))}
    </div>
  );
}

/** A ref for the mark in focus, which scrolls to it when the place or the zoom changes. */
export function useCentred<E extends HTMLElement>({ focus, zoom }: Showing) {
  const element = useRef<E>(null);
  const place = JSON.stringify(focus);
  useEffect(() => {
    element.current?.scrollIntoView({ block: "center", inline: "center" });
  }, [place, zoom]);
  return element;
}
