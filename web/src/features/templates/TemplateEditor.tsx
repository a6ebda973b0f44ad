import { FileSearch, FileText, Play, RotateCcw, WandSparkles } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import { refresh, useAsk, useGet, useSettled } from "../../api/live";
import type { Value } from "../../api/types";
import { AddButton, JsonInput } from "../../form/inputs";
import { isObject } from "../../form/schema";
import { count, say, t } from "../../i18n";
import { useCommands } from "../../shell/commands";
import { useDraft } from "../../shell/drafts";
import type { Tab } from "../../shell/layout";
import { Palette } from "../../shell/Palette";
import { Beside } from "../../shell/Beside";
import { Button, Empty, Notice, Pending, Segments } from "../../ui/controls";
import { openDialog } from "../../ui/dialogs";
import { toast } from "../../ui/toasts";
import { DocumentView } from "../document/DocumentView";
import { fileName, folderOf, useFiles } from "../files/tree";
import { useUploads } from "../files/upload";
import { openJob } from "../home/JobDialog";
import { FieldRow } from "./FieldRow";
import { Layouts } from "./Layouts";
import { draftKey, type Template, type TemplateField } from "./templates";

type Part = "fields" | "items";

export function TemplateEditor({ tab: { id: name } }: { tab: Tab }) {
  const saved = useGet("/api/templates/{name}", { name }, { topics: ["templates"] });
  const [draft, setDraft] = useDraft<Template>(draftKey(name));
  const template = draft ?? saved.data;
  return template ? (
    <Editor
      name={name}
      template={template}
      unsaved={!!draft}
      isNew={!saved.data}
      onChange={setDraft}
    />
  ) : (
    <Pending query={saved} />
  );
}

interface Props {
  name: string;
  template: Template;
  unsaved: boolean;
  isNew: boolean;
  onChange: (template: Template | undefined) => void;
}

function Editor({ name, template, unsaved, isNew, onChange }: Props) {
  const files =
    useFiles().data?.files.filter(
      (file) =>
        file.content && !file.is_note && file.state !== "skipped" && file.state !== "failed",
    ) ?? [];
  const added = new Set(useUploads((uploads) => uploads.added));
  const [chosen, setChosen] = useState<number>();
  const [open, setOpen] = useState<[Part, number]>();
  const [asJson, setAsJson] = useState(false);
  const sample =
    files.find(({ id }) => id === chosen) ??
    files.find((file) => file.name.includes(name)) ??
    files.find(({ id }) => added.has(id)) ??
    files.toSorted((a, b) => b.id - a.id)[0];
  const settled = useSettled(template, 350);
  const named = (fields: TemplateField[] = []) => fields.filter((field) => field.name);
  const tried = { ...settled, fields: named(settled.fields), items: named(settled.items) };
  const preview = useAsk(
    "/api/preview",
    { body: { template: tried, file: sample?.id ?? 0 } },
    { enabled: !!sample && tried.fields.length > 0, keep: true, version: `${sample?.revision}` },
  );
  const read: Record<Part, Record<string, Value>> = {
    fields: preview.data?.fields ?? {},
    items: preview.data?.items?.[0] ?? {},
  };
  const marked = open && read[open[0]][template[open[0]]?.[open[1]]?.name ?? ""]?.evidence;

  async function save() {
    await call("post", "/api/templates", { body: { ...template, template_name: name } });
    await refresh(["templates"]);
    onChange(undefined);
  }
  async function run() {
    if (unsaved) await save();
    openJob({ name });
  }
  async function suggest() {
    const found = await call("post", "/api/suggest", { body: [sample?.id ?? 0] });
    const fresh = (part: Part) =>
      (found[part] ?? []).filter(
        (field) => !template[part]?.some((own) => own.name === field.name),
      );
    onChange({
      ...template,
      fields: [...template.fields, ...fresh("fields")],
      items: [...(template.items ?? []), ...fresh("items")],
    });
    toast(
      t("Suggested: ", "已建议 ") +
        count(fresh("fields").length + fresh("items").length, "new field", "个新字段"),
      { name: t("Undo", "撤销"), run: () => onChange(template) },
    );
  }
  function chooseSample() {
    const label = t("Preview on", "选择预览文档");
    const commands = files.map((file) => ({
      group: label,
      name: fileName(file),
      hint: folderOf(file.name),
      icon: FileText,
      run: () => setChosen(file.id),
    }));
    openDialog(<Palette only label={label} commands={commands} />);
  }
  useCommands([
    {
      group: t("Templates", "模板"),
      name: t("Save the template", "保存模板"),
      keys: "Mod+S",
      disabled: !unsaved,
      run: save,
    },
  ]);

  function fieldsOf(part: Part, title: string, add: string) {
    const fields = template[part] ?? [];
    function change(next: TemplateField[], opened?: number) {
      onChange({ ...template, [part]: next });
      setOpen(opened === undefined ? undefined : [part, opened]);
    }
    return (
      <section className="stack tight">
        <h2 className="field-label">{title}</h2>
        {fields.length > 0 && (
          <ul className="card">
            {fields.map((field, index) => {
              const isOpen = open?.[0] === part && open[1] === index;
              return (
                <FieldRow
                  key={index}
                  field={field}
                  value={read[part][field.name]}
                  open={isOpen}
                  onToggle={() => setOpen(isOpen ? undefined : [part, index])}
                  onChange={(next) => change(fields.with(index, next), index)}
                  onMove={(by) =>
                    fields[index + by] &&
                    change(fields.toSpliced(index, 1).toSpliced(index + by, 0, field), index + by)
                  }
                  onRemove={() => change(fields.toSpliced(index, 1))}
                />
              );
            })}
          </ul>
        )}
        <AddButton name={add} onClick={() => change([...fields, { name: "" }], fields.length)} />
      </section>
    );
  }
  const sound = (next: unknown): next is Template =>
    isObject(next) &&
    [next.fields, next.items ?? []].every(
      (fields) =>
        Array.isArray(fields) &&
        fields.every((field) => isObject(field) && typeof field.name === "string"),
    );
  return (
    <div className="split">
      <div className="pane-body">
        <div className="toolbar">
          <Segments
            label={t("Edit as", "编辑方式")}
            value={asJson}
            onChange={setAsJson}
            choices={[
              [false, t("Form", "表单")],
              [true, "JSON"],
            ]}
          />
          <Button tone="quiet" icon={WandSparkles} disabled={!sample} onClick={suggest}>
            {t("Suggest fields", "建议字段")}
          </Button>
          <Button
            icon={FileSearch}
            label={t("Preview on another document", "换一份文档预览")}
            disabled={!sample}
            onClick={chooseSample}
          />
          <span className="grow" />
          {unsaved && !isNew && (
            <Button
              icon={RotateCcw}
              label={t("Discard the changes", "放弃修改")}
              onClick={() => onChange(undefined)}
            />
          )}
          {unsaved && (
            <Button keys="Mod+S" disabled={!template.fields.length} onClick={save}>
              {t("Save", "保存")}
            </Button>
          )}
          <Button tone="primary" icon={Play} disabled={!template.fields.length} onClick={run}>
            {unsaved ? t("Save and run…", "保存并运行…") : t("Run…", "运行…")}
          </Button>
        </div>
        {(preview.error || preview.data?.reason) && (
          <div className="template-notice">
            <Notice tone="warning">{preview.error?.message ?? say(preview.data?.reason)}</Notice>
          </div>
        )}
        <div className="scroll padded">
          <div className="stack">
            {asJson ? (
              <JsonInput
                label="JSON"
                rows={32}
                value={template}
                onChange={(next) => sound(next) && onChange(next)}
              />
            ) : (
              <>
                {!template.fields.length && (
                  <Notice>
                    {t(
                      "Name each value that you want as a column, or let Sheaf suggest fields from the document on the right.",
                      "为想要的每一列添加一个字段，或让 Sheaf 根据右侧的文档给出建议。",
                    )}
                  </Notice>
                )}
                {fieldsOf(
                  "fields",
                  t("Fields, and what they read here", "字段及其在此文档中的取值"),
                  t("Add a field", "添加字段"),
                )}
                {fieldsOf(
                  "items",
                  t("Columns of the line items", "明细行的列"),
                  t("Add a line-item column", "添加明细列"),
                )}
                <Layouts template={name} />
              </>
            )}
          </div>
        </div>
      </div>
      <Beside>
        {sample ? (
          <DocumentView
            file={sample.id}
            marks={marked ? [marked] : []}
            hints={Object.values(read.fields).flatMap(({ evidence }) =>
              evidence && evidence !== marked ? { evidence, tone: "found" as const } : [],
            )}
          />
        ) : (
          <Empty
            icon={FileText}
            title={t("No document to preview on", "没有可预览的文档")}
            text={t(
              "Drop one into the window to see what this template reads from it.",
              "把一份文档拖入窗口，即可看到此模板读出的内容。",
            )}
          />
        )}
      </Beside>
    </div>
  );
}
