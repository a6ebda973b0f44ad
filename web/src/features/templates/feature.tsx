import "./templates.css";
import { CopyPlus, Download, LayoutTemplate, Plus, Trash2, Upload } from "lucide-react";
import { call, downloadJson } from "../../api/client";
import { t } from "../../i18n";
import { setDraft } from "../../shell/drafts";
import type { Feature } from "../../shell/feature";
import { closeTab, openTab, useActiveTab } from "../../shell/layout";
import { matches } from "../../shell/Palette";
import { Entry, Section } from "../../shell/Section";
import { Button } from "../../ui/controls";
import { confirm } from "../../ui/dialogs";
import { openMenu, type Action, type MenuItem } from "../../ui/menu";
import { titled } from "../../ui/values";
import { pickJson } from "../files/upload";
import { TemplateEditor } from "./TemplateEditor";
import { askForTemplate, draftKey, newTemplate, useTemplates } from "./templates";

async function importTemplate() {
  const picked = await pickJson();
  if (picked)
    askForTemplate(
      await call("post", "/api/template-check", { body: picked.data }),
      String(picked.data.template_name ?? picked.stem),
    );
}

const makeActions = (): Action[] => [
  { name: t("New template…", "新建模板…"), icon: Plus, run: newTemplate },
  { name: t("Import a template…", "导入模板…"), icon: Upload, run: importTemplate },
];

function remove(name: string) {
  const text = t(
    "Its tables stay. A built-in template returns to how it came.",
    "相关表格会保留。内置模板将恢复原样。",
  );
  confirm(
    t(`Delete the template ${name}?`, `删除模板“${name}”？`),
    text,
    t("Delete", "删除"),
    async () => {
      await call("delete", "/api/templates/{name}", { name });
      setDraft(draftKey(name), undefined);
      closeTab(`template:${name}`);
    },
  );
}

const menuOf = (name: string, saved: boolean): MenuItem[] => [
  {
    name: t("Duplicate…", "复制…"),
    icon: CopyPlus,
    run: async () => askForTemplate(await call("get", "/api/templates/{name}", { name })),
  },
  {
    name: t("Export as JSON", "导出为 JSON"),
    icon: Download,
    run: async () => downloadJson(await call("get", "/api/templates/{name}", { name }), name),
  },
  saved && { name: t("Delete…", "删除…"), icon: Trash2, danger: true, run: () => remove(name) },
];

function Templates() {
  const active = useActiveTab();
  const actions = (
    <Button
      icon={Plus}
      label={t("Add a template", "添加模板")}
      onClick={(event) => openMenu(event, makeActions())}
    />
  );
  return (
    <Section name={t("Templates", "模板")} actions={actions} folded>
      {useTemplates().data?.map(({ name, title, saved }) => (
        <Entry
          key={name}
          icon={LayoutTemplate}
          name={titled(title, name)}
          current={active.kind === "template" && active.id === name}
          onOpen={() => openTab("template", name, titled(title, name))}
          menu={menuOf(name, saved)}
        />
      ))}
    </Section>
  );
}

export default {
  order: 40,
  Sidebar: Templates,
  tabs: { template: { icon: LayoutTemplate, View: TemplateEditor } },
  commands: () => makeActions().map((action) => ({ ...action, group: t("Templates", "模板") })),
  find: async (text) =>
    (await call("get", "/api/templates", {}))
      .filter(({ name, title }) => matches(`${name} ${titled(title, "")}`, text))
      .map(({ name, title }) => ({
        group: t("Templates", "模板"),
        name: titled(title, name),
        icon: LayoutTemplate,
        run: () => openTab("template", name, titled(title, name)),
      })),
} satisfies Feature;
