import { ArrowDown, ArrowUp, ChevronRight, Trash2 } from "lucide-react";
import type { Value } from "../../api/types";
import { TagsInput } from "../../form/inputs";
import { withEntry } from "../../form/schema";
import { t } from "../../i18n";
import { Button, Check, classes, Field, Group, Select } from "../../ui/controls";
import { Flag, shown, titled } from "../../ui/values";
import type { TemplateField } from "./templates";

interface Props {
  field: TemplateField;
  /** What the preview read for it. */
  value?: Value;
  open: boolean;
  onToggle: () => void;
  onChange: (field: TemplateField) => void;
  onMove: (by: number) => void;
  onRemove: () => void;
}

const types = () =>
  [
    ["string", t("Text", "文本")],
    ["identifier", t("Code", "编号")],
    ["number", t("Number", "数字")],
    ["date", t("Date", "日期")],
    ["enum", t("Choice", "选项")],
    ["yesno", t("Yes or no", "是否")],
    ["list", t("List", "列表")],
  ] as const;

export function FieldRow({ field, value, open, onToggle, onChange, onMove, onRemove }: Props) {
  const set = (name: keyof TemplateField, next: unknown) =>
    onChange(withEntry(field, name, next || undefined));
  const words = (name: "options" | "labels" | "avoid", label: string, hint?: string) => (
    <Group label={label} hint={hint}>
      <TagsInput
        label={label}
        value={field[name] ?? []}
        onChange={(next) => set(name, next.length && next)}
      />
    </Group>
  );
  return (
    <li className={classes("template-field", open && "open")}>
      <button className="template-field-head" aria-expanded={open} onClick={onToggle}>
        <ChevronRight className={classes("chevron", open && "open")} />
        <strong className="clip">
          {titled(field.title, field.name) || t("Unnamed", "未命名")}
        </strong>
        <span className="badge">
          {types().find(([type]) => type === (field.type ?? "string"))?.[1] ?? field.type}
        </span>
        <span className={classes("grow clip template-value", value?.flag && "doubted")}>
          {shown(value?.data, value?.kind) || "—"}
        </span>
      </button>
      {open && (
        <div className="stack template-field-body">
          <Flag value={value} />
          <div className="two-up">
            <Field label={t("Field name", "字段名")}>
              <input
                autoFocus={!field.name}
                value={field.name}
                onChange={(event) => onChange({ ...field, name: event.target.value })}
              />
            </Field>
            <Field label={t("Type", "类型")}>
              <Select
                value={field.type ?? "string"}
                choices={types()}
                onChange={(type) => set("type", type)}
              />
            </Field>
          </div>
          <Field label={t("What it means", "含义")}>
            <input
              value={field.desc ?? ""}
              placeholder={t(
                "Such as: the amount paid, without fees",
                "例如：转账金额，不含手续费",
              )}
              onChange={(event) => set("desc", event.target.value)}
            />
          </Field>
          {field.type === "enum" && words("options", t("Choices", "可选值"))}
          <div className="two-up">
            {words("labels", t("Labels on the page", "页面上的标签"))}
            {words("avoid", t("Labels to avoid", "要避开的标签"))}
          </div>
          <div className="row tight">
            <Check
              label={t("Flag it when it is missing", "缺失时标记待核对")}
              checked={!!field.required}
              onChange={(on) => set("required", on)}
            />
            <span className="grow" />
            <Button icon={ArrowUp} label={t("Move up", "上移")} onClick={() => onMove(-1)} />
            <Button icon={ArrowDown} label={t("Move down", "下移")} onClick={() => onMove(1)} />
            <Button icon={Trash2} label={t("Remove this field", "删除此字段")} onClick={onRemove} />
          </div>
        </div>
      )}
    </li>
  );
}
