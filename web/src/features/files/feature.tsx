import "./files.css";
import { Plus, Trash2 } from "lucide-react";
import { call } from "../../api/client";
import { t } from "../../i18n";
import type { Feature } from "../../shell/feature";
import { openTab } from "../../shell/layout";
import { matches } from "../../shell/Palette";
import { Section } from "../../shell/Section";
import { Button } from "../../ui/controls";
import { openMenu } from "../../ui/menu";
import { addActions } from "./actions";
import { Bin } from "./Bin";
import { DropTarget } from "./DropTarget";
import { FileTree, iconOf } from "./FileTree";
import { fileName, folderOf, openFile, useFiles } from "./tree";

const MOST_FOUND = 12;

function Files() {
  const { data: tree, error } = useFiles();
  const actions = (
    <>
      <Button icon={Trash2} label={t("Bin", "回收站")} onClick={() => openTab("bin")} />
      <Button
        icon={Plus}
        label={t("Add", "添加")}
        onClick={(event) => openMenu(event, addActions())}
      />
    </>
  );
  return (
    <Section name={t("Files", "文件")} actions={actions} fills>
      {tree?.files.length || tree?.folders.length ? (
        <FileTree {...tree} />
      ) : (
        <p className="hint">
          {error?.message ??
            (tree &&
              t(
                "Drop files or folders anywhere in this window.",
                "把文件或文件夹拖到窗口任意位置。",
              ))}
        </p>
      )}
    </Section>
  );
}

export default {
  order: 30,
  Sidebar: Files,
  TopBar: DropTarget,
  tabs: { bin: { icon: Trash2, name: () => t("Bin", "回收站"), View: Bin } },
  commands: () =>
    [
      ...addActions(),
      { name: t("Open the bin", "打开回收站"), icon: Trash2, run: () => openTab("bin") },
    ].map((action) => ({ ...action, group: t("Files", "文件") })),
  async find(text) {
    const { files } = await call("get", "/api/files", {});
    return files
      .filter((file) => matches(`${file.name} ${file.member ?? ""}`, text))
      .slice(0, MOST_FOUND)
      .map((file) => ({
        group: t("Files", "文件"),
        name: fileName(file),
        hint: folderOf(file.name),
        icon: iconOf(file),
        run: () => openFile(file),
      }));
  },
} satisfies Feature;
