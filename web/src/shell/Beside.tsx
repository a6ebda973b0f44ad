import type { ReactNode } from "react";
import { t } from "../i18n";
import { Splitter } from "../ui/Splitter";
import { setPane, useLayout } from "./layout";

/** The right half of a split tab, which holds the document. */
export function Beside({ children }: { children: ReactNode }) {
  const size = useLayout((layout) => layout.beside.size);
  return (
    <>
      <Splitter
        label={t("Width of the document", "文档宽度")}
        side="right"
        size={size}
        least={240}
        most={1400}
        onResize={(size) => setPane("beside", { size })}
      />
      <div className="pane-body beside" style={{ width: size }}>
        {children}
      </div>
    </>
  );
}
