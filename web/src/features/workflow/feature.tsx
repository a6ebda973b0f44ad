import "./workflow.css";
import { ReactFlowProvider } from "@xyflow/react";
import { Plus, Trash2, Workflow } from "lucide-react";
import { call } from "../../api/client";
import { t } from "../../i18n";
import { setDraft } from "../../shell/drafts";
import type { Feature } from "../../shell/feature";
import { useLayout } from "../../shell/layout";
import { matches } from "../../shell/Palette";
import { Entry, Section } from "../../shell/Section";
import { Button, Pending } from "../../ui/controls";
import { confirm } from "../../ui/dialogs";
import { openMenu } from "../../ui/menu";
import { titled } from "../../ui/values";
import { draftKey, openWorkflow, useEditing, useWorkflows } from "./editing";
import { Editor } from "./Editor";
import { makeActions } from "./making";

const FIRST = "invoice";

function useOpenName() {
  const name = useLayout((layout) => layout.workflow);
  const { data } = useWorkflows();
  return data && (name && data.some((each) => each.name === name) ? name : FIRST);
}

function Pane() {
  const name = useOpenName();
  const workflows = useWorkflows();
  return name ? <Opened key={name} name={name} /> : <Pending query={workflows} />;
}

function Opened({ name }: { name: string }) {
  const editing = useEditing(name);
  if (!editing.flow) return <Pending query={editing.saved} />;
  return (
    <ReactFlowProvider>
      <Editor name={name} editing={{ ...editing, flow: editing.flow }} />
    </ReactFlowProvider>
  );
}

function remove(name: string) {
  const text = t(
    "Its versions go too. Tables and past runs stay, and a built-in job returns to how it came.",
    "它的各个版本也会删除。表格和运行记录会保留，内置任务将恢复原样。",
  );
  confirm(
    t(`Delete the workflow ${name}?`, `删除工作流“${name}”？`),
    text,
    t("Delete", "删除"),
    async () => {
      await call("delete", "/api/workflows/{name}", { name });
      setDraft(draftKey(name), undefined);
    },
  );
}

function Workflows() {
  const open = useOpenName();
  const shown = useLayout(({ bottom }) => bottom.open && bottom.page === "workflow");
  const actions = (
    <Button
      icon={Plus}
      label={t("Add a workflow", "添加工作流")}
      onClick={(event) => openMenu(event, makeActions())}
    />
  );
  return (
    <Section name={t("Workflows", "工作流")} actions={actions}>
      {useWorkflows().data?.map(({ name, title, version }) => (
        <Entry
          key={name}
          icon={Workflow}
          name={titled(title, name)}
          current={shown && name === open}
          onOpen={() => openWorkflow(name)}
          menu={
            version
              ? [
                  {
                    name: t("Delete…", "删除…"),
                    icon: Trash2,
                    danger: true,
                    run: () => remove(name),
                  },
                ]
              : undefined
          }
        />
      ))}
    </Section>
  );
}

export default {
  order: 50,
  Sidebar: Workflows,
  bottom: { id: "workflow", icon: Workflow, name: () => t("Workflow", "工作流"), View: Pane },
  commands: () => makeActions().map((action) => ({ ...action, group: t("Workflows", "工作流") })),
  find: async (text) =>
    (await call("get", "/api/workflows", {}))
      .filter(({ name, title }) => matches(`${name} ${titled(title, "")}`, text))
      .map(({ name, title }) => ({
        group: t("Workflows", "工作流"),
        name: titled(title, name),
        icon: Workflow,
        run: () => openWorkflow(name),
      })),
} satisfies Feature;
