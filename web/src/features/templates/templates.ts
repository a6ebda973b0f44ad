import { call } from "../../api/client";
import { useGet } from "../../api/live";
import type { FieldModel, TemplateModel } from "../../api/schema";
import { t } from "../../i18n";
import { setDraft } from "../../shell/drafts";
import { openTab } from "../../shell/layout";
import { ask } from "../../ui/dialogs";

export type Template = TemplateModel;
export type TemplateField = FieldModel;

export const useTemplates = () => useGet("/api/templates", {}, { topics: ["templates"] });

export const draftKey = (name: string) => `template:${name}`;

/** Ask for a name that no template has, and open `template` under it, not yet saved. */
export function askForTemplate(template: object, value = "") {
  async function open(name: string) {
    const taken = (await call("get", "/api/templates", {})).some((each) => each.name === name);
    if (taken)
      throw new Error(
        t(
          `There is already a template named ${name}. Choose another name.`,
          `已有名为 ${name} 的模板，请换一个名称。`,
        ),
      );
    setDraft(draftKey(name), {
      fields: [],
      ...template,
      name: undefined,
      title: undefined,
      template_name: name,
    });
    openTab("template", name, name);
  }
  const text = t(
    "A template lists the fields to read from one kind of document.",
    "模板列出要从某一类文档中读取的字段。",
  );
  ask({
    title: t("New template", "新建模板"),
    text,
    value,
    action: t("Create", "创建"),
    run: open,
  });
}

export const newTemplate = () => askForTemplate({});
