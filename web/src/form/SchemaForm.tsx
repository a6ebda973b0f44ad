import "./form.css";
import { X } from "lucide-react";
import { useState } from "react";
import { language, t } from "../i18n";
import { Button, Check, Field, Group, Select, type Choices } from "../ui/controls";
import { AddButton, AnyInput, asText, JsonInput, PairsInput, TagsInput } from "./inputs";
import { isObject, resolve, withEntry, wording, type Json, type Schema } from "./schema";

interface FormProps {
  schema: Schema;
  root?: Schema;
  value: Json;
  onChange: (value: Json) => void;
  /** Known values for a text setting, by its name, such as the workspace's templates. */
  choices?: Record<string, Choices<unknown>>;
  unfolded?: boolean;
}

const LONG_TEXT = /^(code|prompt|body|text|instructions?|system|draft)$/;
const MAIN = /^(rule|points|text|value)$/;
const MINOR = /^(when|ask)$/;
const CODE = /^(code|rule|expression|when|until|over|pattern)$/;

// A longer form shows this many settings, and folds away the others that are not in use.
const FIRST_SETTINGS = 2;
const LONG_FORM = 5;

/** A form for any object's JSON schema. It checks nothing: the server does. */
export function SchemaForm({
  schema,
  root = schema,
  value,
  onChange,
  choices,
  unfolded,
}: FormProps) {
  const [usedAtFirst] = useState(() => Object.keys(value));
  const names = Object.keys(schema.properties ?? {});
  const folds = (name: string, index: number) =>
    !unfolded &&
    names.length >= LONG_FORM &&
    !usedAtFirst.includes(name) &&
    !schema.required?.includes(name) &&
    !MAIN.test(name) &&
    (index >= FIRST_SETTINGS || MINOR.test(name));
  const folded = names.filter(folds);
  const setting = (name: string) => (
    <Setting
      key={name}
      name={name}
      schema={resolve(schema.properties?.[name] ?? {}, root, value[name])}
      root={root}
      known={choices?.[name]}
      required={!!schema.required?.includes(name)}
      value={value[name]}
      onChange={(next) => onChange(withEntry(value, name, next))}
    />
  );
  return (
    <div className="stack">
      {names.filter((name) => !folded.includes(name)).map(setting)}
      {folded.length > 0 && (
        <details>
          <summary>{t("More settings", "更多设置")}</summary>
          <div className="stack">{folded.map(setting)}</div>
        </details>
      )}
    </div>
  );
}

interface SettingProps {
  name: string;
  schema: Schema;
  root: Schema;
  known?: Choices<unknown>;
  required: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** A text in both languages. The window's own is the one that is edited. */
const isWording = (value: unknown): value is Json =>
  isObject(value) && Object.keys(value).sort().join() === "en,zh";

function Setting(props: SettingProps) {
  const { name, schema, root, value, onChange } = props;
  const words = wording(name, schema);
  if (isWording(value)) {
    const reword = (text: unknown) => onChange({ ...value, [language()]: text ?? "" });
    return (
      <Setting
        {...props}
        schema={{ ...schema, type: "string" }}
        value={value[language()]}
        onChange={reword}
      />
    );
  }
  const shown = value ?? schema.default;
  const type = schema.type;
  // A parameter such as {{ limit }} may stand in for a value of any type.
  const parameter = typeof shown === "string" && shown.includes("{{") && type !== "string";
  if (!parameter && type === "boolean") {
    return (
      <div className="field">
        <Check label={words.label} checked={!!shown} onChange={onChange} />
        {words.hint && <p className="hint">{words.hint}</p>}
      </div>
    );
  }
  if (!parameter && type === "array") {
    return (
      <Group {...words}>
        <List {...props} label={words.label} value={Array.isArray(shown) ? shown : []} />
      </Group>
    );
  }
  if (!parameter && type === "object" && !props.known) {
    const object = isObject(shown) ? shown : {};
    const inner = schema.additionalProperties;
    if (schema.properties) {
      const change = (next: Json) => onChange(Object.keys(next).length ? next : undefined);
      return (
        <details open={props.required || undefined}>
          <summary title={words.hint}>{words.label}</summary>
          <div className="nested">
            <SchemaForm schema={schema} root={root} value={object} onChange={change} />
          </div>
        </details>
      );
    }
    return (
      <Group {...words}>
        <PairsInput
          value={object}
          textOnly={isObject(inner) && inner.type === "string"}
          onChange={onChange}
        />
      </Group>
    );
  }
  return (
    <Field {...words}>
      <Scalar {...props} />
    </Field>
  );
}

function Scalar({ name, schema, known, required, value, onChange }: SettingProps) {
  const options = known ?? schema.enum?.map((each) => [each, asText(each)] as const);
  const shown = value ?? schema.default ?? undefined;
  if (options && !isObject(value)) {
    const missing: Choices<unknown> =
      shown === undefined || options.some(([each]) => each === shown)
        ? []
        : [[shown, asText(shown)]];
    const none: Choices<unknown> =
      shown === undefined || (!required && schema.default == null) ? [[undefined, "—"]] : [];
    return <Select value={shown} choices={[...none, ...missing, ...options]} onChange={onChange} />;
  }
  if (isObject(value)) return <JsonInput value={value} onChange={onChange} />;
  const placeholder = asText(schema.default);
  if (schema.type !== "string")
    return (
      <AnyInput
        value={value}
        numeric={schema.type === "number" || schema.type === "integer"}
        placeholder={placeholder}
        onChange={onChange}
      />
    );
  const text = asText(value);
  const common = {
    placeholder,
    value: text,
    spellCheck: false,
    className: CODE.test(name) ? "mono" : undefined,
  };
  const change = ({ target }: { target: { value: string } }) => onChange(target.value || undefined);
  if (LONG_TEXT.test(name) || text.includes("\n"))
    return <textarea rows={4} {...common} onChange={change} />;
  if (CODE.test(name))
    return <textarea rows={1} {...common} className="mono growing" onChange={change} />;
  return <input type={schema.format === "date" ? "date" : "text"} {...common} onChange={change} />;
}

function List({
  schema,
  root,
  label,
  value,
  onChange,
}: Omit<SettingProps, "value"> & { label: string; value: unknown[] }) {
  const item = resolve(schema.items ?? {}, root, value[0]);
  if (item.type === "string")
    return (
      <TagsInput
        label={label}
        words={schema.format === "list"}
        value={value.map(asText)}
        onChange={onChange}
      />
    );
  if (!item.properties) return <JsonInput label={label} value={value} onChange={onChange} />;
  return (
    <div className="stack tight">
      {value.map((each, index) => (
        <div key={index} className="nested">
          <Button
            className="nested-remove"
            icon={X}
            label={t(`Remove number ${index + 1}`, `移除第 ${index + 1} 项`)}
            onClick={() => onChange(value.toSpliced(index, 1))}
          />
          <SchemaForm
            schema={item}
            root={root}
            value={isObject(each) ? each : { rule: each }}
            onChange={(next) => onChange(value.with(index, next))}
          />
        </div>
      ))}
      <AddButton onClick={() => onChange([...value, {}])} />
    </div>
  );
}
