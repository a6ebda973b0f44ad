import { FolderDown, LoaderCircle } from "lucide-react";
import { useEffect, useState } from "react";
import { number, t } from "../../i18n";
import { attempt } from "../../ui/toasts";
import { folderAt } from "./tree";
import { uploadDropped, useUploads } from "./upload";

/** Files may be dropped anywhere in the window. This also shows how far adding them has got. */
export function DropTarget() {
  const [over, setOver] = useState<string>();
  const progress = useUploads((uploads) => uploads.progress);
  useEffect(() => {
    const listening = new AbortController();
    function on(
      type: "dragover" | "dragleave" | "drop",
      handle: (event: DragEvent, data: DataTransfer) => void,
    ) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event, event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    }
    on("dragover", (event) => setOver(folderAt(event)));
    on("dragleave", (event) => event.relatedTarget ?? setOver(undefined));
    on("drop", (event, data) => {
      setOver(undefined);
      attempt(() => uploadDropped(data, folderAt(event)));
    });
    return () => listening.abort();
  }, []);
  return (
    <>
      {progress && (
        <span className="activity" role="status">
          <LoaderCircle className="spin" />
          {number(progress.done)} / {number(progress.total)}
          <span className="clip muted">
            {t(`Adding ${progress.name}`, `正在添加 ${progress.name}`)}
          </span>
        </span>
      )}
      {over !== undefined && (
        <div className="drop-cover">
          <span>
            <FolderDown />
            {over
              ? t(`Drop to add to ${over}`, `松开即添加到 ${over}`)
              : t("Drop to add files or folders", "松开即添加文件或文件夹")}
          </span>
        </div>
      )}
    </>
  );
}
