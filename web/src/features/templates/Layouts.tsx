import { Trash2 } from "lucide-react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import { count, t } from "../../i18n";
import { Button } from "../../ui/controls";
import { confirm } from "../../ui/dialogs";
import { baseName } from "../files/tree";

/** What corrections have taught this template. */
export function Layouts({ template }: { template: string }) {
  const layouts = useGet("/api/layouts", { template }, { topics: ["templates", "layouts"] }).data;
  if (!layouts?.length) return null;
  const forget = (layout: number) =>
    confirm(
      t("Forget this layout?", "忘记此版式？"),
      t("Corrected rows stay as they are.", "已更正的行不受影响。"),
      t("Forget", "忘记"),
      () => call("delete", "/api/layouts/{layout}", { layout }),
    );
  return (
    <section className="stack tight">
      <h2 className="field-label">
        {t("Layouts learned from your corrections", "从你的更正中学到的版式")}
      </h2>
      <ul className="card list">
        {layouts.map(({ id, files, fields }) => (
          <li key={id}>
            <span className="grow clip">
              {files.map(baseName).join(", ") || t("Imported", "导入的版式")}
            </span>
            <span className="hint">{count(Object.keys(fields).length, "field", "个字段")}</span>
            <Button
              icon={Trash2}
              label={t("Forget this layout", "忘记此版式")}
              onClick={() => forget(id)}
            />
          </li>
        ))}
      </ul>
    </section>
  );
}
