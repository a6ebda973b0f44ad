import { X } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../i18n";
import { Button } from "../../ui/controls";

interface Props {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  onClose?: () => void;
  children: ReactNode;
}

/** What stands to the right of the canvas. */
export function SidePanel({ title, lead, actions, onClose, children }: Props) {
  return (
    <section className="side-panel" aria-label={title}>
      <div className="side-panel-head row tight">
        {lead}
        <h2 className="grow clip">{title}</h2>
        {actions}
        {onClose && <Button icon={X} label={t("Close the panel", "关闭面板")} onClick={onClose} />}
      </div>
      <div className="scroll padded" tabIndex={0}>
        <div className="stack">{children}</div>
      </div>
    </section>
  );
}
