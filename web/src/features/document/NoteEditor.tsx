import { useCallback, useEffect, useRef, useState } from "react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import type { File } from "../../api/types";
import { t } from "../../i18n";
import { Pending } from "../../ui/controls";
import { report } from "../../ui/toasts";
import { DocumentView } from "./DocumentView";

const SAVE_MILLISECONDS = 500;

export function NoteEditor({ file: { id, name } }: { file: File }) {
  const stored = useGet("/api/notes/{file}", { file: id }, { topics: ["files"] });
  const [typed, setTyped] = useState<string>();
  const unsaved = useRef<string>(undefined);
  const save = useCallback(() => {
    const text = unsaved.current;
    unsaved.current = undefined;
    if (text !== undefined)
      call("post", "/api/notes", { body: { name, text, file: id } }).catch(report);
  }, [id, name]);
  useEffect(() => {
    const timer = setTimeout(save, SAVE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [typed, save]);
  useEffect(() => save, [save]);
  if (typed !== undefined && typed === stored.data) setTyped(undefined); // Follow other windows again.

  if (stored.data === undefined) return <Pending query={stored} />;
  return (
    <div className="split">
      <div className="pane-body note">
        <div className="toolbar hint">
          <span className="grow">Markdown</span>
          <span role="status">
            {typed === undefined ? t("Saved", "已保存") : t("Saving…", "正在保存…")}
          </span>
        </div>
        <textarea
          className="mono"
          aria-label={t("The note's text", "笔记内容")}
          value={typed ?? stored.data}
          onBlur={save}
          onChange={(event) => {
            unsaved.current = event.target.value;
            setTyped(event.target.value);
          }}
        />
      </div>
      <DocumentView file={id} />
    </div>
  );
}
