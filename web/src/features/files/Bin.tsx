import { FileText, RotateCcw, Table2, Trash2 } from "lucide-react";
import { call } from "../../api/client";
import { useGet } from "../../api/live";
import { count, t } from "../../i18n";
import { Button, Empty, Pending } from "../../ui/controls";
import { confirm } from "../../ui/dialogs";
import { useTables } from "../table/tables";

const MOST_LISTED = 500;

async function restore(files: number[], tables: number[]) {
  await call("post", "/api/files/restore", { body: files });
  for (const table of tables) await call("post", "/api/tables/{table}/restore", { table });
}

function erase(files: number[], tables: number[]) {
  const things = count(files.length + tables.length, "item", "项");
  const text = t(
    "Sheaf's copy of a file goes, with its text, its rows and all that quotes it. This cannot be undone. The files in your own folders are not touched.",
    "将删除 Sheaf 保存的文件副本及其文字、对应的行和所有引用，且无法撤销。你自己文件夹中的文件不受影响。",
  );
  confirm(
    t(`Delete ${things} for good?`, `永久删除 ${things}？`),
    text,
    t("Delete for good", "永久删除"),
    async () => {
      if (files.length) await call("post", "/api/files/delete", { body: files });
      for (const table of tables)
        await call("delete", "/api/tables/{table}", { table, forever: true });
    },
  );
}

export function Bin() {
  const tree = useGet("/api/files", { binned: true }, { topics: ["files"] });
  const tables = useTables(true).data ?? [];
  if (!tree.data) return <Pending query={tree} />;
  const items = [
    ...tables.map(({ id, name }) => ({
      key: `table ${id}`,
      Icon: Table2,
      name,
      files: [],
      tables: [id],
    })),
    ...tree.data.files.map(({ id, name, member }) => ({
      key: `file ${id}`,
      Icon: FileText,
      name: member ? `${name}/${member}` : name,
      files: [id],
      tables: [],
    })),
  ];
  if (!items.length)
    return (
      <Empty
        icon={Trash2}
        title={t("The bin is empty", "回收站是空的")}
        text={t(
          "Deleted files and tables wait here until you restore them or delete them for good.",
          "删除的文件和表格会先放在这里，可以恢复或永久删除。",
        )}
      />
    );
  const all = [items.flatMap((item) => item.files), items.flatMap((item) => item.tables)] as const;
  return (
    <div className="scroll">
      <div className="page-column stack">
        <div className="row">
          <h2 className="grow">{count(items.length, "item", "项")}</h2>
          <Button onClick={() => restore(...all)}>{t("Restore all", "全部恢复")}</Button>
          <Button onClick={() => erase(...all)}>{t("Empty the bin…", "清空回收站…")}</Button>
        </div>
        <ul className="card list">
          {items.slice(0, MOST_LISTED).map(({ key, Icon, name, files, tables }) => (
            <li key={key}>
              <Icon className="muted" />
              <span className="grow clip">{name}</span>
              <Button
                icon={RotateCcw}
                label={t(`Restore ${name}`, `恢复 ${name}`)}
                onClick={() => restore(files, tables)}
              />
              <Button
                icon={Trash2}
                label={t(`Delete ${name} for good`, `永久删除 ${name}`)}
                onClick={() => erase(files, tables)}
              />
            </li>
          ))}
          {items.length > MOST_LISTED && (
            <li className="muted">
              {t("And ", "还有 ") + count(items.length - MOST_LISTED, "other", "项")}
            </li>
          )}
        </ul>
      </div>
    </div>
  );
}
