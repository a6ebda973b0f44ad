import { Plus, Upload } from "lucide-react";
import { call } from "../../api/client";
import { refresh } from "../../api/live";
import { t } from "../../i18n";
import { ask } from "../../ui/dialogs";
import type { Action } from "../../ui/menu";
import { pickJson } from "../files/upload";
import { openWorkflow } from "./editing";

/** Ask for a name that no workflow has, and save `flow` under it. */
export function askForWorkflow(flow: object, value = "") {
  async function save(name: string) {
    const taken = (await call("get", "/api/workflows", {})).some((each) => each.name === name);
    if (taken)
      throw new Error(
        t(
          `There is already a workflow named ${name}. Choose another name.`,
          `已有名为 ${name} 的工作流，请换一个名称。`,
        ),
      );
    await call("post", "/api/workflows", { name, body: { ...flow, name } });
    await refresh(["workflows"]);
    openWorkflow(name);
  }
  ask({ title: t("New workflow", "新建工作流"), value, action: t("Create", "创建"), run: save });
}

async function importWorkflow() {
  const picked = await pickJson();
  if (picked) askForWorkflow(picked.data, picked.stem);
}

export const makeActions = (): Action[] => [
  { name: t("New workflow…", "新建工作流…"), icon: Plus, run: () => askForWorkflow({ nodes: [] }) },
  { name: t("Import a workflow…", "导入工作流…"), icon: Upload, run: importWorkflow },
];
