import { useState, type ReactNode } from "react";
import { refresh } from "../../api/live";
import { t } from "../../i18n";
import { Button } from "../../ui/controls";

export function Heading({
  title,
  text,
  children,
}: {
  title: string;
  text?: string;
  children?: ReactNode;
}) {
  return (
    <div className="row settings-heading">
      <div className="grow">
        <h2>{title}</h2>
        {text && <p className="muted">{text}</p>}
      </div>
      {children}
    </div>
  );
}

interface Props<T> {
  saved: T;
  onSave: (value: T) => Promise<unknown>;
  children: (value: T, onChange: (value: T) => void) => ReactNode;
}

/** For settings that must not take effect half typed. */
export function SavedForm<T>({ saved, onSave, children }: Props<T>) {
  const [draft, setDraft] = useState<T>();
  async function save() {
    await onSave(draft ?? saved);
    await refresh(["settings"]);
    setDraft(undefined);
  }
  return (
    <div className="card padded stack">
      {children(draft ?? saved, setDraft)}
      <div className="row end">
        <Button
          tone={draft === undefined ? undefined : "primary"}
          disabled={draft === undefined}
          onClick={save}
        >
          {t("Save", "保存")}
        </Button>
      </div>
    </div>
  );
}
